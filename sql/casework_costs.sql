-- Each call reads about as many rows in full cases as in nearly empty ones, before and after ANALYZE.
\i sql/helpers/casework.sql
SELECT casework.open_case('small');
GRANT facevw_manager, facevw_auditor TO regress_investigator_1;
SELECT count(casework.assign(name, 'regress_investigator_1', duty))
FROM unnest('{theft,small}'::text[]) name, unnest('{investigator,manager,auditor}'::text[]) duty;
SELECT casework.add_tracks('small', 's', walk('a', 1, 0) || walk('b', 2, 0));
SELECT casework.add_person('theft', 'P', '{gate/1}'), casework.watch('theft', 'p', 'W-1', 'w', track => 'gate/2');
SELECT count(*) FROM casework.check_watch_list('theft', 'p', 'W-1');
SELECT search, casework.request_review(search) FROM casework.search('theft', 'p', 'W-1', person => 'P', candidates => 1) \gset
CALL judge('same');

CREATE TABLE calls (step serial, call text, person text DEFAULT 'investigator_1');
INSERT INTO calls (call) VALUES
    ($$casework.add_tracks('theft', 'new', walk('n1', 1, 0) || walk('n2', 2, 0), sha256 => '\xab')$$),
    ($$casework_internal.check_file('theft', '{"sha256": "ab"}')$$),
    ($$casework.add_face('theft', 'new', 'n1', embedding => embedding_of(3))$$),
    ($$casework.split_track('theft', 'n1', '{3}')$$),
    ($$casework.keep_apart('theft', 'n1', 'n2')$$),
    ($$casework.describe_source('theft', 'new', camera => 'c')$$),
    ($$casework.describe_track('theft', 'n1', '{}')$$),
    ($$casework.show_track('theft', 'p', 'W-1', 'n1')$$),
    ($$casework.show_source('theft', 'p', 'W-1', 'new', 0, 9)$$),
    ($$casework.show_candidates(search) FROM casework.browse('theft', 'p', 'W-1', source => 'new', candidates => 1)$$),
    ($$casework.place_hold('theft', 'r', track => 'n1'), casework.release_hold('theft', track => 'n1')$$),
    ($$casework.check_watch_list('theft', 'p', 'W-1')$$),
    ($$casework.settle_hit('theft', 'w', 'shop/2', 'dismissed')$$),
    ($$casework.add_person('theft', 'Q', '{n1}'), casework.merge_persons('theft', 'P', 'Q')$$),
    ($$casework.unlink_track('theft', 'P', 'n1'), casework.mark_track('theft', 'n1', 'bystander')$$),
    ($$casework.appearances('theft', 'p', 'W-1', person => 'P', sources => '{shop.mp4}')$$),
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
CREATE TABLE filters AS
SELECT unnest(names::text[]) AS name, key, value FROM (VALUES
    ('{sources,coverage,tracks}', 'source', 'gate.mp4'), ('{tracks,frames,timelines}', 'track', 'gate/1'),
    ('{watch_hits}', 'track', 'shop/2'), ('{persons,timelines}', 'person', 'P'), ('{log}', 'entry', :'search'),
    ('{searches,results,verdicts}', 'search', :'search')) f (names, key, value);
INSERT INTO calls (call) SELECT format('count(v::text) FROM casework.%s v WHERE %s = %L', name, key, value) FROM filters;
SELECT casework.assign('small', 'regress_reviewer_1', 'reviewer');
INSERT INTO calls (call, person)
SELECT format($$casework.%s FROM casework.review_queue WHERE case_name = 'small'$$, call), 'reviewer_1'
FROM unnest(ARRAY['review_frames(ticket)', 'review_pictures(ticket)', $$observe(ticket, 'ears', 'agree')$$, $$review(ticket, 'same')$$]) call;

CREATE FUNCTION rows_read() RETURNS numeric LANGUAGE sql
RETURN (SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE relnamespace = 'casework_store'::regnamespace);

-- Makes all the calls as an ordinary role, and undoes them.
CREATE FUNCTION costs() RETURNS numeric[] LANGUAGE plpgsql AS $$
DECLARE
    made calls;
    before numeric;
    costs numeric[];
BEGIN
    FOREACH made IN ARRAY ARRAY(SELECT c FROM calls c ORDER BY step) LOOP
        before := rows_read();
        EXECUTE 'SET LOCAL SESSION AUTHORIZATION regress_' || made.person;
        EXECUTE 'SELECT ' || made.call;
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
           SELECT casework.face(n || '/' || i, 1, picture_of(n), embedding_of(n + 10, i), i) FROM generate_series(1, 2) i)))
FROM unnest('{theft,other}'::text[]) name, generate_series(1, 200) n;
SELECT count(*) FROM unnest('{theft,other}'::text[]) name, generate_series(1, 40) n,
                     casework.search(name, 'p', 'W-1', track => n || '/1');
SELECT sum(casework.request_review(search, '{1}')) FROM casework.searches WHERE case_name = 'theft' AND probe_track LIKE '1_/1';
CALL judge('same');
SELECT casework.suggest_persons('theft', 'p', 'W-1'), (SELECT count(*) FROM casework.check_watch_list('theft', 'p', 'W-1'));
VACUUM casework_store.tips;
EXECUTE grown;
ANALYZE;
EXECUTE grown;

-- A filter that reaches a view's function gives the rows that it gives on a copy of the view.
CREATE FUNCTION rows_of(name text, condition text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    listed text[];
BEGIN
    EXECUTE format('SELECT ARRAY(SELECT v::text FROM %s v WHERE %s ORDER BY 1)', name, condition) INTO listed;
    RETURN listed;
END $$;
SELECT format('CREATE TEMPORARY TABLE %I AS TABLE casework.%1$I', name) FROM filters GROUP BY name ORDER BY name \gexec
SELECT form, every(rows_of('casework.' || name, condition) = rows_of(name, condition)) AS same,
       every(rows_of(name, condition) <> '{}') AS found
FROM filters, unnest(ARRAY['%2$L = %1$s', '%s IN (%L, %2$L, NULL, ''1/1'')', '%s = ANY (''{}'')', '%s = (SELECT %L)',
                           '%s = (SELECT NULL)', '%s = ALL (''{}'') AND %1$s < ''1''', '(%s = %L OR %1$s = ''1/1'')', '%s = case_name']) form,
     format(form, key, value) condition
GROUP BY form ORDER BY form;

DROP TABLE calls, filters;
DROP ROUTINE costs, rows_read, rows_of;
\i sql/helpers/casework_end.sql
