-- Each call reads about as many rows in full cases as in nearly empty ones, before and after ANALYZE.
\i sql/helpers/casework.sql
SELECT casework.open_case('small');
GRANT facevw_manager, facevw_auditor TO regress_investigator_1;
SELECT count(casework.assign(name, 'regress_investigator_1', duty))
FROM unnest('{theft,small}'::text[]) name, unnest('{investigator,manager,auditor}'::text[]) duty;
SELECT casework.add_tracks('small', 's', walk('a', 1, 0) || walk('b', 2, 0));

CREATE TABLE calls (step serial, call text);
INSERT INTO calls (call) VALUES
    ($$casework.add_tracks('theft', 'new', walk('n1', 1, 0) || walk('n2', 2, 0), sha256 => '\xab')$$),
    ($$casework_internal.check_file('theft', '{"sha256": "ab"}')$$),
    ($$casework.add_face('theft', 'new', 'n1', embedding => embedding_of(3))$$),
    ($$casework.split_track('theft', 'n1', '{3}')$$),
    ($$casework.keep_apart('theft', 'n1', 'n2')$$),
    ($$casework.describe_source('theft', 'new', camera => 'c')$$),
    ($$casework.describe_track('theft', 'n1', '{}')$$),
    ($$casework.show_track('theft', 'p', 'W-1', 'n1')$$),
    ($$casework.place_hold('theft', 'r', track => 'n1'), casework.release_hold('theft', track => 'n1')$$),
    ($$casework.erase_track('theft', 'n2', 'r')$$),
    ($$casework.erase_source('theft', 'new', 'r')$$),
    ($$casework.erase_expired()$$),
    ($$casework.request_review(search, '{1}') FROM casework.search('small', 'p', 'W-1', track => 'a')$$),
    ($$casework.appearances('small', 'p', 'W-1', track => 'a')$$),
    ($$casework.companions('small', 'p', 'W-1', track => 'a')$$),
    ($$casework.group_tracks('small', 'p', 'W-1')$$),
    ($$casework.report(search) FROM casework.search('small', 'p', 'W-1', track => 'a', candidates => 1)$$),
    ($$casework.add_person('small', 'A', '{a}'), (SELECT count(*) FROM casework_internal.hand_over('small', 'p', 'W-1'))$$),
    ($$casework.verify_log('small')$$),
    ($$count(v::text) FROM casework.cases v$$);
INSERT INTO calls (call) SELECT format($$count(v::text) FROM casework.%s v WHERE case_name = 'small'$$, name)
FROM unnest('{members,sources,tracks,frames,log,searches,results,verdicts,watch_list,coverage}'::text[]) name;

CREATE FUNCTION rows_read() RETURNS numeric LANGUAGE sql
RETURN (SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE relnamespace = 'casework_store'::regnamespace);

-- Makes all the calls as an ordinary role, and undoes them.
CREATE FUNCTION costs() RETURNS numeric[] LANGUAGE plpgsql AS $$
DECLARE
    statement text;
    before numeric;
    costs numeric[];
BEGIN
    FOREACH statement IN ARRAY ARRAY(SELECT 'SELECT ' || call FROM calls ORDER BY step) LOOP
        before := rows_read();
        SET LOCAL SESSION AUTHORIZATION regress_investigator_1;
        EXECUTE statement;
        RESET SESSION AUTHORIZATION;
        costs := costs || (rows_read() - before);
    END LOOP;
    RAISE 'undo';
EXCEPTION WHEN raise_exception THEN
    RETURN costs;
END $$;
SELECT count(costs()) FROM generate_series(1, 6); -- PostgreSQL keeps a plan from its sixth use on
SELECT costs() AS empty \gset
PREPARE grown AS SELECT call, empty, filled FROM unnest(:'empty'::numeric[], costs()) WITH ORDINALITY c (empty, filled, step)
JOIN calls USING (step) WHERE filled > empty + 150 OR empty = 0;

SELECT sum(casework.add_tracks(name, 'video ' || n, ARRAY(
           SELECT casework.face(n || '/' || i, embedding => embedding_of(n, i), seconds => i) FROM generate_series(1, 2) i)))
FROM unnest('{theft,other}'::text[]) name, generate_series(1, 200) n;
SELECT count(*) FROM unnest('{theft,other}'::text[]) name, generate_series(1, 40) n,
                     casework.search(name, 'p', 'W-1', track => n || '/1');
VACUUM casework_store.tips;
EXECUTE grown;
ANALYZE;
EXECUTE grown;

DROP TABLE calls;
DROP FUNCTION costs, rows_read;
\i sql/helpers/casework_end.sql
