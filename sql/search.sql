-- facevw_search.
\pset format unaligned

SELECT name FROM facevw_train('lbp', 'SELECT image FROM frames', method => 'lbp', vocabulary => 160);
CREATE TABLE tracks AS SELECT track, facevw_track('lbp', image) AS words FROM frames GROUP BY track;
INSERT INTO tracks VALUES ('blank', facevw_words('lbp', test_png(64, 64, '0')));
SELECT test_face(4, 99) AS photo \gset

-- A new shot finds the person's tracks, with or without the index.
SELECT * FROM facevw_search('tracks', 'lbp', :'photo', candidates => 5);
CREATE INDEX ON tracks USING gin (words facevw_ops);
SET enable_seqscan = off;
SELECT * FROM facevw_search('tracks', 'lbp', :'photo', candidates => 5);
RESET enable_seqscan;

-- Other probes, and a minimum rank.
SELECT track FROM facevw_search('tracks', 'lbp', ARRAY[test_face(2, 98), test_face(2, 99)], 3);
SELECT track FROM facevw_search('tracks', 'lbp',
    (SELECT facevw_query(words) FROM tracks WHERE track = 'p7/t1'), 3);
SELECT count(*) FROM facevw_search('tracks', 'lbp', :'photo', 100, min_rank => 12);

-- A blank matches nothing, not even another blank.
SELECT * FROM facevw_search('tracks', 'lbp', test_png(64, 64, '0'));

-- Any view will do. Names stay names, and ties follow the key's own order.
CREATE VIEW "odd ""view""; --" AS
SELECT n AS "id%s", words AS "w, x" FROM tracks, generate_series(9, 11) n WHERE track = 'p4/t1';
SELECT place, track FROM facevw_search('"odd ""view""; --"', 'lbp', :'photo',
    track_column => 'id%s', words_column => 'w, x');

-- One connection confirms tracks by keys of different types.
SELECT track FROM facevw_search('tracks', 'lbp', :'photo', 2, confirmed => '{p4/t1}');

-- Every confirmed track counts alike: 200 of them add 200 times the mean weight to a word.
CREATE VIEW copies AS SELECT generate_series(0, 200) AS track, ARRAY[tag, 5] AS words FROM facevw_codebooks;
SELECT track, hits FROM facevw_codebooks, facevw_search('copies', name, facevw_query(ARRAY[tag, 5, 6], '{2,4}'),
                                                        confirmed => ARRAY(SELECT generate_series(1, 200)::text));
DROP VIEW copies;

SELECT track FROM facevw_search('"odd ""view""; --"', 'lbp', :'photo', confirmed => '{10}',
    track_column => 'id%s', words_column => 'w, x');

-- A kept plan follows the planner's settings, the table's columns and the caller's policies.
CREATE FUNCTION index_scans() RETURNS bigint LANGUAGE sql
RETURN pg_stat_get_xact_numscans('tracks_words_idx'::regclass);
PREPARE best AS SELECT track, similarity IS NOT NULL AS reranked FROM facevw_search('tracks', 'lbp', :'photo', 1);
BEGIN;
SET LOCAL enable_seqscan = off;
SELECT index_scans() AS scans \gset
EXECUTE best;
SELECT index_scans() > :scans AS used_index, index_scans() AS scans \gset
SET LOCAL enable_seqscan = on;
SET LOCAL enable_bitmapscan = off;
SET LOCAL facevw.enable_scan = off;
EXECUTE best;
SELECT :'used_index' AS used_index, index_scans() > :scans AS used_it_again;
ALTER TABLE tracks ADD signature facesignature;
UPDATE tracks t SET signature = facevw_signature_of('lbp', ARRAY(SELECT image FROM frames WHERE track = t.track));
EXECUTE best;
CREATE ROLE regress_searcher;
GRANT SELECT ON tracks TO regress_searcher;
ALTER TABLE tracks ENABLE ROW LEVEL SECURITY;
CREATE POLICY one_track ON tracks USING (track = 'p4/t3');
EXECUTE best;
SET LOCAL ROLE regress_searcher;
EXECUTE best;
ROLLBACK;

-- A kept plan serves neither another role nor a table that has grown since.
BEGIN;
CREATE SCHEMA closed;
CREATE ROLE regress_outsider;
CREATE VIEW closed.tracks AS TABLE tracks;
GRANT SELECT ON closed.tracks TO regress_outsider;
SELECT format('SELECT facevw_search(%s, %L, %L)', 'closed.tracks'::regclass::oid, 'lbp', :'photo') AS search \gset
SELECT error_of(:'search') AS for_the_owner;
SET LOCAL ROLE regress_outsider;
SELECT error_of(:'search') AS for_an_outsider;
RESET ROLE;
CREATE TABLE growing AS SELECT track, words FROM tracks WHERE track = 'p4/t3';
CREATE INDEX growing_words ON growing USING gin (words facevw_ops);
ANALYZE growing;
SELECT track FROM facevw_search('growing', 'lbp', :'photo');
SELECT pg_stat_get_xact_numscans('growing_words'::regclass) AS index_scans;
INSERT INTO growing SELECT i, words[:1] FROM growing, generate_series(1, 20000) i;
SELECT FROM pg_sleep(1);
SELECT track FROM facevw_search('growing', 'lbp', :'photo');
SELECT pg_stat_get_xact_numscans('growing_words'::regclass) AS index_scans;
ROLLBACK;

-- More different searches within a search than there are kept plans.
CREATE VIEW nested AS
SELECT * FROM tracks WHERE track IN (
    SELECT s.track FROM generate_series(1, 40) n, facevw_search('tracks', 'lbp', :'photo', n) s WHERE place = 2);
SELECT * FROM facevw_search('nested', 'lbp', :'photo');

SELECT name FROM facevw_train('other', 'SELECT image FROM frames', method => 'lbp', seed => 1);
SELECT regexp_replace(error_of(format('SELECT facevw_search(%s)', replace(arguments, 'photo', quote_literal(:'photo')))),
                      '-\d+', 'TAG', 'g') AS error
FROM (VALUES ($$'tracks', 'other', photo$$),
             ($$'tracks', 'other', facevw_query('lbp', photo)$$),
             ($$'tracks', 'missing', photo$$),
             ($$'tracks', 'lbp', NULL$$),
             ($$'tracks', 'lbp', photo, 0$$),
             ($$'tracks', 'lbp', photo, min_rank => 0$$),
             ($$'1', 'lbp', photo$$),
             ($$'frames', 'lbp', photo$$)) calls (arguments);

DROP VIEW "odd ""view""; --", nested;
DROP FUNCTION index_scans;
DROP TABLE tracks;
SELECT count(facevw_drop_codebook(name)) AS dropped FROM facevw_codebooks;
