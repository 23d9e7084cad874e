-- Every role against every table, view and function.
\i sql/helpers/casework.sql
\o /dev/null
SELECT search AS secret_search FROM casework.search('other', 'secret', 'secret', picture_of(1), embedding_of(1)) LIMIT 1 \gset
SELECT casework.request_review(:'secret_search'), casework.watch('other', 'secret', 'secret', 'secret', track => 'secret/1');
SELECT ticket AS secret_ticket FROM casework.review_queue LIMIT 1 \gset
SELECT casework.request_review(search, '{1}') FROM casework.search('theft', 'p', 'W-1', track => 'gate/1', candidates => 1);
SELECT casework.watch('theft', 'p', 'W-1', 'first', track => 'gate/1');
SELECT casework.add_person('theft', 'first', '{gate/1}'), casework.add_person('other', 'secret', '{secret/1}'),
       casework.mark_track('theft', 'shop/3', 'bystander'), casework.mark_track('other', 'secret/2', 'bystander'),
       casework.add_tracks('other', 'secret-1.mp4', walk('secret/0', 1, 1));
SELECT casework.check_watch_list('theft', 'p', 'W-1');
SELECT casework.open_references('custody'), casework.add_tracks('custody', 'photo', walk('known', 1, 0) || walk('secret', 2, 0)),
       casework.grant_references('custody', 'theft');
SELECT casework.search_references('theft', 'p', 'W-1', 'custody', embedding => embedding_of(1), candidates => 1);
SELECT casework.open_references('secrets'), casework.grant_references('secrets', 'other'), casework.grant_references('custody', 'other');
CREATE ROLE regress_all IN ROLE facevw_manager, facevw_investigator, facevw_reviewer, facevw_auditor, facevw_reader;
\o

CREATE VIEW routines AS
SELECT *, oid::regprocedure AS name FROM pg_proc WHERE pronamespace::regnamespace::text LIKE 'casework%';
CREATE VIEW people AS
SELECT 'regress_' || unnest('{manager_1,investigator_1,reviewer_1,auditor_1,reader_1,all}'::text[]) AS person;

-- What a statement gives a person, or how it fails, with all details. It is then rolled back.
CREATE FUNCTION try(person text, statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    line record;
    lines text := '';
    detail text;
BEGIN
    EXECUTE format('SET LOCAL SESSION AUTHORIZATION %I', person);
    FOR line IN EXECUTE statement LOOP
        lines := lines || line::text || E'\n';
    END LOOP;
    RAISE '%', lines;
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
    RETURN CASE SQLSTATE WHEN 'P0001' THEN SQLERRM ELSE SQLSTATE || ' ' || SQLERRM || detail END;
END $$;

-- Who may call what.
SELECT schema, callers, string_agg(proname, ' ' ORDER BY proname) AS functions
FROM (SELECT pronamespace::regnamespace::text AS schema, proname,
                      (SELECT string_agg(substr(rolname, 8), ',' ORDER BY rolname) FROM pg_roles r
                       WHERE rolname ~ '^facevw_(?!casework)' AND has_function_privilege(r.oid, name, 'EXECUTE')) AS callers
      FROM routines WHERE pronamespace <> 'casework_store'::regnamespace) grants
GROUP BY 1, 2 ORDER BY 1, 2;

-- The store is closed to all.
SELECT left(try(person, format(statement, c.oid::regclass)), 5) AS state, count(DISTINCT c.oid) > 15 AS all_tried
FROM people, pg_class c, unnest('{TABLE %s,EXPLAIN TABLE %s,DELETE FROM %s RETURNING 1}'::text[]) statement
WHERE relnamespace = 'casework_store'::regnamespace AND relkind IN ('r', 'v', 'S') GROUP BY 1;
SELECT left(try(person, format('SELECT %s()', oid::regproc)), 5) AS state
FROM people, routines WHERE pronamespace = 'casework_store'::regnamespace GROUP BY 1;
ANALYZE;
SELECT DISTINCT try(person, $$SELECT count(*) FROM pg_stats WHERE schemaname = 'casework_store'$$) AS statistics FROM people;

-- The rows of each view for: manager, investigator, reviewer, auditor, reader, and one without a case.
CREATE VIEW views AS
SELECT oid::regclass AS name FROM pg_class WHERE relnamespace = 'casework'::regnamespace AND relkind = 'v';
SELECT name, ARRAY(SELECT btrim(try(person, 'SELECT count(*) FROM ' || name), E'()\n') FROM people) AS rows
FROM views ORDER BY name::text;
SELECT name AS writable FROM views, people
WHERE has_table_privilege(person, name, 'INSERT, UPDATE, DELETE, TRUNCATE, TRIGGER');
SELECT DISTINCT atttypid::regtype::text AS column_types FROM pg_attribute, views WHERE attrelid = name ORDER BY 1;

-- Nothing that a person sees, plans included, changes when the other case grows.
CREATE VIEW seen AS
SELECT person, name, statement, try(person, format(statement, name)) AS text
FROM people, views, unnest(ARRAY['TABLE %s', 'EXPLAIN (ANALYZE, TIMING OFF, SUMMARY OFF, BUFFERS OFF) TABLE %s',
                                 'SELECT 1 FROM %s v WHERE 1 / (v::text !~ ''secret'')::integer = 1']) statement;
CREATE TABLE seen_before AS TABLE seen;
SELECT casework.add_tracks('other', 'secret-2.mp4', walk('secret/3', 3, 1) || walk('secret/4', 4, 1)),
       (SELECT count(*) > 0 FROM casework.group_tracks('other', 'secret', 'secret'));
ANALYZE;
SELECT count(*) AS changed FROM (TABLE seen EXCEPT TABLE seen_before) differences;
SELECT count(*) AS tried, count(*) FILTER (WHERE text ~ 'secret|^[0-9A-Z]{5} ') AS leaks_or_errors FROM seen_before;

-- Each function answers for the other case as for one that does not exist.
CREATE VIEW calls AS
SELECT proname, format('SELECT * FROM %s.%s(%s)', pronamespace::regnamespace, proname, (
    SELECT string_agg(CASE WHEN n = 1 THEN '%L' WHEN type = 'text'::regtype THEN '''secret/1''' ELSE 'NULL' END, ', ' ORDER BY n)
    FROM unnest(proargtypes) WITH ORDINALITY a (type, n) WHERE n <= pronargs - pronargdefaults)) AS statement,
    CASE proargnames[1] WHEN 'search' THEN :'secret_search' WHEN 'ticket' THEN :'secret_ticket' ELSE 'other' END AS target
FROM routines
WHERE pronamespace <> 'casework_store'::regnamespace AND prosecdef AND proname NOT IN ('open_case', 'open_references', 'erase_expired', 'purge_step');
SELECT regexp_replace(real, 'function .*', 'function') AS answer, every(real = invented) AS as_if_absent, count(*)
FROM people, calls, replace(try(person, format(statement, target)), target, 'X') real,
     replace(try(person, format(statement, 'absent')), 'absent', 'X') invented
GROUP BY 1 ORDER BY 1;

-- A role alone gives no duty, and a duty ends with the role.
GRANT facevw_investigator, facevw_reader TO regress_reviewer_1;
SELECT try('regress_reviewer_1', $$SELECT casework.search('theft', 'p', 'W-1', track => 'gate/1')$$),
       try('regress_reviewer_1', 'SELECT count(*) FROM casework.results');
GRANT facevw_auditor TO regress_reader_1;
REVOKE facevw_reader FROM regress_reader_1;
SELECT try('regress_reader_1', 'SELECT count(*) FROM casework.results');
SET ROLE regress_all;
SELECT count(*) AS after_set_role FROM casework.tracks WHERE case_name = 'theft';
RESET ROLE;

-- A duty does not pass to another role of the same name, nor a seen score to a new name.
BEGIN;
ALTER ROLE regress_investigator_1 RENAME TO regress_renamed;
CREATE ROLE regress_investigator_1 IN ROLE facevw_investigator;
SELECT try('regress_investigator_1', 'SELECT count(*) FROM casework.tracks'),
       (SELECT count(*) FROM casework.members WHERE duty = 'investigator') AS investigators;
GRANT facevw_reviewer TO regress_renamed;
SELECT error_of($$SELECT casework.assign('theft', 'regress_renamed', 'reviewer')$$);
SELECT casework.assign('theft', 'regress_investigator_1', 'investigator');
SELECT try('regress_investigator_1', 'SELECT count(*) FROM casework.tracks') AS once_assigned;
SELECT error_of($$SELECT casework.assign('theft', 'regress_renamed', 'reviewer')$$);
ROLLBACK;

-- Objects of the caller's that bear the store's or the core's names are not used.
GRANT CREATE ON SCHEMA public TO regress_investigator_1;
SET SESSION AUTHORIZATION regress_investigator_1;
CREATE TEMPORARY TABLE members AS SELECT session_user AS member, 2 AS case_id, 'investigator' AS duty, true AS active;
CREATE TEMPORARY TABLE log (entry text);
CREATE TEMPORARY TABLE tracks (name text);
CREATE DOMAIN pg_temp.query AS integer;
CREATE FUNCTION public.format(text, text) RETURNS text LANGUAGE sql RETURN 'taken over';
CREATE FUNCTION public.my_cases() RETURNS integer[] LANGUAGE sql RETURN '{1,2}'::integer[];
SET search_path = pg_temp, public, pg_catalog;
SET debug_print_plan = on;
SELECT count(*) FROM casework.search('theft', 'p', 'W-1', track => 'gate/1', candidates => 2);
SELECT count(*) FROM casework.search('other', 'p', 'W-1', track => 'secret/1');
SELECT count(*) FROM casework.searches;
RESET debug_print_plan;
RESET search_path;
RESET SESSION AUTHORIZATION;
DROP OWNED BY regress_investigator_1;

-- Rules for all objects. Few functions run as the tables' owner, and users can call none of them.
SELECT proname AS runs_as_owner FROM routines WHERE prosecdef AND proowner <> 'facevw_casework'::regrole ORDER BY 1;
SELECT name AS unsafe FROM routines
WHERE has_function_privilege('public', name, 'EXECUTE')
   OR prosecdef AND NOT proconfig @> '{"search_path=pg_catalog, casework_store, pg_temp",client_min_messages=warning}';
SELECT name AS misplaced FROM routines
WHERE pronamespace = 'casework'::regnamespace AND obj_description(oid, 'pg_proc') LIKE 'internal%';
SELECT relname AS without_policy FROM pg_class
WHERE relnamespace = 'casework_store'::regnamespace AND relkind = 'r' AND NOT relrowsecurity;
SELECT pg_describe_object(classid, objid, 0) AS without_comment FROM pg_depend m
WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'facevw_casework')
  AND obj_description(objid, classid::regclass::name) IS NULL
  AND NOT EXISTS (SELECT FROM pg_depend d WHERE (d.classid, d.objid) = (m.classid, m.objid) AND d.deptype IN ('i', 'a'));

DROP VIEW seen, calls, views, people, routines;
DROP TABLE seen_before;
DROP FUNCTION try;
DROP ROLE regress_all;
\i sql/helpers/casework_end.sql
