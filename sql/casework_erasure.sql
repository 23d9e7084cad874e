-- Holds, retention and erasure. The test tap/casework_purge searches the data files.
\i sql/helpers/casework.sql
CREATE VIEW stored AS
SELECT (SELECT count(*) FROM casework_store.sources WHERE case_id = 1) AS sources,
       (SELECT count(*) FROM casework_store.tracks WHERE case_id = 1) AS tracks,
       (SELECT count(*) FROM casework_store.frames WHERE case_id = 1) AS frames,
       (SELECT count(*) FROM casework_store.watches WHERE case_id = 1) AS watches,
       (SELECT count(image) FROM casework_store.particulars WHERE case_id = 1) AS probes,
       (SELECT count(*) FROM casework_store.results WHERE case_id = 1) AS results,
       (SELECT count(*) FROM casework_store.verdicts WHERE case_id = 1) AS verdicts,
       casework.verify_log('theft');
GRANT SELECT ON stored TO regress_manager_1;

SET SESSION AUTHORIZATION regress_investigator_1;
SELECT search FROM casework.appearances('theft', 'p', 'W-1', picture_of(1), embedding_of(1)) LIMIT 1 \gset
SELECT count(*) FROM casework.appearances('theft', 'p', 'W-1', track => 'shop/1');
SELECT count(*) FROM casework.appearances('theft', 'p', 'W-2', picture_of(2), embedding_of(2));
SELECT casework.watch('theft', 'p', 'W-2', 'second', picture_of(2), embedding_of(2)), casework.request_review(:'search');
SET SESSION AUTHORIZATION regress_reviewer_1;
SELECT count(casework.review(ticket, 'same')) FROM casework.review_queue;
SET SESSION AUTHORIZATION regress_manager_1;
SELECT casework.log_head('theft') AS head \gset
TABLE stored;

-- A watch's probe goes with its authorisation, also from checks under another.
BEGIN;
SET SESSION AUTHORIZATION regress_investigator_1;
SELECT count(*) FROM casework.check_watch_list('theft', 'p', 'W-1');
SET SESSION AUTHORIZATION regress_manager_1;
SELECT casework.unwatch('theft', 'second'), casework.erase_searches('theft', 'W-2', 'authorisation refused');
TABLE stored;
ROLLBACK;

-- A hold keeps the verdicts on its track, and so their probe.
BEGIN;
SET SESSION AUTHORIZATION regress_investigator_1;
SELECT casework.request_review(search, ARRAY[place])
FROM casework.appearances('theft', 'p', 'W-1', track => 'gate/2') WHERE track = 'shop/2';
SET SESSION AUTHORIZATION regress_reviewer_1;
SELECT count(casework.review(ticket, 'same')) FROM casework.review_queue;
SET SESSION AUTHORIZATION regress_manager_1;
SELECT casework.place_hold('theft', 'exhibit', track => 'shop/2');
SELECT error_of($$SELECT casework.place_hold('theft', 'another court', track => 'shop/2')$$);
SELECT split_part(error_of('SELECT casework.' || call), E'\n', 1) FROM (VALUES
    ($$erase_track('theft', 'gate/2', 'r')$$),
    ($$erase_source('theft', 'gate.mp4', 'r')$$)) bad (call);
SELECT casework.erase_track('theft', 'gate/1', 'r') AS others_can_go;
ROLLBACK;

-- A hold covers what holds its subject, and what its subject holds, also after a split.
SELECT casework.place_hold('theft', 'appeal', source => 'shop.mp4'), casework.place_hold('theft', 'exhibit', track => 'gate/3');
SET SESSION AUTHORIZATION regress_investigator_1;
SELECT casework.split_track('theft', 'gate/3', '{2}');
SET SESSION AUTHORIZATION regress_manager_1;
SELECT split_part(error_of('SELECT casework.' || call), E'\n', 1) FROM (VALUES
    ($$erase_case('theft', 'r')$$),
    ($$erase_source('theft', 'gate.mp4', 'r')$$),
    ($$erase_track('theft', 'shop/1', 'r')$$),
    ($$erase_track('theft', 'gate/3 (2)', 'r')$$),
    ($$erase_searches('theft', 'W-2', 'r')$$),
    ($$erase_track('theft', 'gate/1', '')$$),
    ($$erase_track('theft', NULL, 'r')$$),
    ($$erase_source('theft', NULL, 'r')$$)) bad (call);
TABLE stored;
SELECT casework.set_retention('theft', '2000-01-01', track => name) FROM unnest('{gate/3,gate/4}'::text[]) name;
SELECT casework.set_retention('theft', '2999-01-01', source => 'gate.mp4');
SELECT * FROM casework.erase_expired();
TABLE stored;
SELECT casework.release_hold('theft', source => 'shop.mp4'), casework.release_hold('theft', track => 'gate/3'),
       casework.release_hold('theft', track => 'gate/3 (2)');

-- A search by an erased track goes whole; other searches lose that candidate.
SELECT casework.erase_track('theft', 'shop/1', 'a bystander');
TABLE stored;
SET SESSION AUTHORIZATION regress_investigator_1;
SELECT place, track FROM casework.show_search(:'search');
SELECT question, erased FROM casework.searches ORDER BY started_at;
SELECT casework.report(:'search') ~ '2 of 3 candidates' AS report_says_so;
SET SESSION AUTHORIZATION regress_manager_1;

SELECT casework.erase_searches('theft', 'W-2', 'authorisation refused');
TABLE stored;
SET SESSION AUTHORIZATION regress_investigator_1;
SELECT search AS filtered FROM casework.group_tracks('theft', 'p', 'W-1', sources => '{shop.mp4,gate.mp4}') LIMIT 1 \gset
SET SESSION AUTHORIZATION regress_manager_1;
SELECT details FROM casework.log WHERE entry = :'filtered';
SELECT casework.erase_source('theft', 'shop.mp4', 'unlawful footage');
SELECT details FROM casework.log WHERE entry = :'filtered';
TABLE stored;
SELECT casework.set_retention('theft', now()), casework.close_case('theft');
SELECT * FROM casework.erase_expired();
TABLE stored;
SELECT state, tracks, casework.verify_log('theft', :'head') FROM casework.cases;
SELECT count(*) AS names_left FROM casework.log l WHERE l::text ~ 'gate|shop|second';
SELECT error_of($$SELECT casework.reopen_case('theft')$$);

-- An erased file stays out, under any name, until a manager admits it.
BEGIN;
RESET SESSION AUTHORIZATION;
PREPARE add AS SELECT split_part(error_of($$SELECT casework.add_tracks('other', 'b.mp4', walk('b', 1, 0), sha256 => '\xab')$$), E'\n', 1),
                      (casework_internal.check_file('other', '{"sha256": "ab"}')).state;
SELECT casework.add_tracks('other', 'a.mp4', walk('a', 1, 0), sha256 => '\xab'), casework.erase_source('other', 'a.mp4', 'r');
EXECUTE add;
SELECT error_of($$SELECT casework.admit_source('other', 'cd', 'r')$$), casework.admit_source('other', 'AB', 'a new warrant');
EXECUTE add;
SELECT casework.erase_source('other', 'b.mp4', 'r');
EXECUTE add;
ROLLBACK;

-- Nor does another examination bring an erased track back.
BEGIN;
RESET SESSION AUTHORIZATION;
PREPARE checked AS SELECT * FROM casework_internal.check_file('other', '{"sha256": "ab", "settings": {"rate": 2}}');
SELECT casework.add_tracks('other', 'a.mp4', walk('a', 1, 0) || walk('b', 2, 0), NULL, '\xab', '{"status": "outdated", "settings": {}}'),
       casework.split_track('other', 'a', '{2}');
EXECUTE checked;
SELECT casework.erase_track('other', 'b', 'r');
EXECUTE checked;
SELECT split_part(error_of($$SELECT casework.add_tracks('other', 'a.mp4', walk('b', 2, 0), sha256 => '\xab')$$), E'\n', 1);
DELETE FROM casework_store.kept_out; -- as if 0.1.0 had erased it
SELECT state FROM casework_internal.check_file('other', '{"sha256": "ab"}');
SELECT casework.admit_source('other', 'ab', 'a new warrant');
EXECUTE checked;
SELECT casework.erase_track('other', 'a (2)', 'r');
SELECT state FROM casework_internal.check_file('other', '{"sha256": "ab"}');
ROLLBACK;

-- A manager purges, and with nothing to purge rewrites nothing.
SELECT awaits_purge FROM casework.cases;
CALL casework.purge();
SELECT awaits_purge FROM casework.cases;
CREATE TEMPORARY TABLE files AS SELECT relfilenode FROM pg_class WHERE relname = 'tracks_by_embedding_128';
CALL casework.purge();
SELECT count(*) AS same_file FROM files JOIN pg_class USING (relfilenode);
DROP TABLE files;

RESET SESSION AUTHORIZATION;
SELECT action, count(*) FROM casework.log WHERE action IN ('erase', 'purge') GROUP BY 1 ORDER BY 1;
SELECT track FROM casework.search('other', 'p', 'W-3', embedding => embedding_of(1), candidates => 1);
SELECT casework.verify_log('theft', :'head'), casework.verify_log('other');
DROP VIEW stored;
\i sql/helpers/casework_end.sql
