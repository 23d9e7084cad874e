-- By default a search loses no track in silence: not to the short list, a filter or an unfilled row.
\pset format unaligned
SET jit = off;

-- Each probe has one mate, at a cosine of about a third.
CREATE FUNCTION noise(seed integer) RETURNS real[] LANGUAGE sql IMMUTABLE
RETURN ARRAY(SELECT hashint4(seed * 128 + i) / 2e9::float8 FROM generate_series(1, 128) i);
CREATE TABLE probes AS
SELECT n, ARRAY(SELECT own + 2.8 * other FROM unnest(noise(n), noise(-n)) v (own, other))::real[] AS embedding
FROM generate_series(1, 40) n;
CREATE TABLE faces (id bigint PRIMARY KEY, camera integer, embedding real[]);
INSERT INTO faces SELECT n, n % 9, noise(n) FROM generate_series(1, 200) n;
SELECT method FROM facevw_train('deep', 'SELECT embedding FROM faces');
SELECT facevw_attach('faces', 'deep');

-- Forty copies of one track tie for the last places, and a track without frames is never listed.
INSERT INTO faces SELECT 300 - n, n % 9, noise(1) FROM generate_series(1, 40) n;
INSERT INTO faces VALUES (0, 0, NULL);

CREATE FUNCTION by_hand(probe real[], cameras integer[], places integer)
RETURNS TABLE (place integer, track bigint, hits integer, similarity real) LANGUAGE sql
BEGIN ATOMIC
    SELECT row_number() OVER (ORDER BY score DESC, shared DESC, id), id, shared, score
    FROM facevw_query('deep', probe) query, facevw_signature_of('deep', probe) sought,
         faces, facevw_rank(words, query) shared, facevw_similarity(signature, sought) score
    WHERE camera = ANY (cameras) AND score IS NOT NULL ORDER BY 1 LIMIT places;
END;
CREATE VIEW one_camera AS SELECT id AS track, words, signature AS other_name FROM faces WHERE camera = 4;
CREATE VIEW agreement AS
SELECT count(*) AS searches,
       count(*) FILTER (WHERE ARRAY(SELECT s::text FROM facevw_search('faces', 'deep', embedding, places) s)
                            = ARRAY(SELECT s::text FROM by_hand(embedding, '{0,1,2,3,4,5,6,7,8}', places) s)) AS whole,
       count(*) FILTER (WHERE ARRAY(SELECT s::text FROM facevw_search('one_camera', 'deep', embedding, places) s)
                            = ARRAY(SELECT s::text FROM by_hand(embedding, '{4}', places) s)) AS through_a_view,
       count(*) FILTER (WHERE ARRAY(SELECT s::text FROM facevw_search_among(
                                  ARRAY(SELECT id FROM faces WHERE camera < 2), 'faces', 'deep', embedding, places) s)
                            = ARRAY(SELECT s::text FROM by_hand(embedding, '{0,1}', places) s)) AS among
FROM probes, unnest('{1, 10, 500}'::integer[]) places WHERE n <= 10;
TABLE agreement;
BEGIN;
SET LOCAL enable_seqscan = off;
TABLE agreement;
CREATE VIEW scans AS SELECT pg_get_indexdef(indexrelid, 1, true) AS key, pg_stat_get_xact_numscans(indexrelid) AS n
FROM pg_index WHERE indrelid = 'faces'::regclass;
CREATE TABLE before AS TABLE scans;
SELECT track FROM facevw_search('faces', 'deep', noise(7), 1);
SELECT key AS used_index FROM before JOIN scans USING (key) WHERE scans.n > before.n AND key <> 'id' ORDER BY 1;
ROLLBACK;

-- The short list by hits remains for those who ask for it, and loses mates.
SELECT shortlist, count(*) FILTER (WHERE n::text IN (
           SELECT track FROM facevw_search('faces', 'deep', embedding, shortlist => shortlist))) AS mates_found
FROM probes, unnest('{NULL, 100}'::integer[]) shortlist WHERE n > 1 GROUP BY 1 ORDER BY 1;
SELECT embedding AS probe, translate(embedding::text, '{}', '[]') AS brackets FROM probes WHERE n = 7 \gset

-- Without signatures too, tracks that share no word fill the list, unless hits are demanded.
CREATE VIEW words_alone AS SELECT id AS track, words FROM faces WHERE camera = 0;
SELECT (SELECT count(*) FROM words_alone) AS tracks,
       (SELECT count(*) FROM facevw_search('words_alone', 'deep', :'probe', 50)) AS listed,
       (SELECT bool_and(hits >= 1) FROM facevw_search('words_alone', 'deep', :'probe', 50, min_rank => 1)) AS by_hits,
       (SELECT bool_and(hits >= 1) FROM facevw_search('faces', 'deep', :'probe', 500, min_rank => 1)) AS reranked;

-- The filter takes parameters and joins, and the key keeps its type. Many keys are applied another way.
PREPARE seen_by (integer, float8[]) AS
SELECT s.place, s.track, pg_typeof(s.track), f.camera
FROM facevw_search_among(ARRAY(SELECT id FROM faces WHERE camera = $1), 'faces', 'deep', $2, 2) s
JOIN faces f ON f.id = s.track ORDER BY place;
EXECUTE seen_by (7, :'probe');
EXECUTE seen_by (99, :'probe');
SELECT ARRAY(SELECT s::text FROM facevw_search_among(
           ARRAY(SELECT id FROM faces WHERE camera = 7 UNION ALL SELECT generate_series(1000, 21000)),
           'faces', 'deep', :'probe') s)
     = ARRAY(SELECT s::text FROM by_hand(:'probe', '{7}', 10) s) AS many_keys;

-- Every way to send an embedding gives the same.
SELECT count(*) AS forms, count(DISTINCT found) AS answers FROM (
    SELECT array_agg(s::text) FROM facevw_search('faces', 'deep', :'probe'::real[]) s
    UNION ALL SELECT array_agg(s::text) FROM facevw_search('faces', 'deep', :'probe'::float8[]) s
    UNION ALL SELECT array_agg(s::text) FROM facevw_search('faces', 'deep', :'brackets') s
    UNION ALL SELECT array_agg(s::text) FROM facevw_search('faces', 'deep', :'brackets'::text) s
    UNION ALL SELECT array_agg(s::text) FROM facevw_search_among(ARRAY(SELECT id FROM faces), 'faces', 'deep', :'brackets') s
    UNION ALL SELECT array_agg(s::text) FROM facevw_search('faces', 'deep', facevw_query('deep', :'brackets'),
                                                           probe_signature => facevw_signature_of('deep', :'brackets')) s
) forms (found);
SELECT facevw_track('deep', :'brackets') = facevw_words('deep', :'probe'::real[]) AS same_words;

-- In a table that nothing guards, the error names the row.
SELECT name FROM facevw_train('other', 'SELECT embedding FROM faces WHERE id < 50');
CREATE TABLE loose AS SELECT id AS track, words, signature, embedding FROM faces;
CREATE INDEX ON loose USING gin (words facevw_ops);
CREATE FUNCTION after(change text, search text) RETURNS text LANGUAGE sql
RETURN error_of(format('UPDATE loose SET %s WHERE track = 123; SELECT %s; SELECT 1 / 0', change,
                       replace(search, '...', $$'loose', 'deep', noise(7)$$)));
SELECT split_part(after(change, search), E'\n', 1) AS error FROM (VALUES
    ('words = NULL', 'facevw_search(...)'),
    ('words = NULL', 'facevw_search(..., shortlist => 10)'),
    ('words = NULL', 'facevw_search(..., shortlist => 0)'),
    ('words = NULL', 'facevw_search_among(ARRAY[7, 123], ...)'),
    ('words = NULL', 'facevw_search_among(ARRAY[7, 123], ..., min_rank => 20)'),
    ('words = NULL', 'facevw_search_among(ARRAY[7, 123], ..., shortlist => 10)'),
    ('signature = NULL', 'facevw_search(...)'),
    ('signature = NULL', 'facevw_search_among(ARRAY[7, 123], ...)'),
    ($$signature = facevw_signature_of('other', embedding)$$, 'facevw_search(...)'),
    ($$words = facevw_words('other', embedding)$$, 'facevw_search(...)'),
    ($$words = facevw_words('other', embedding)$$, 'facevw_search_among(ARRAY[7, 123], ..., 1)'),
    ($$words = facevw_words('other', embedding)$$, 'facevw_search(..., shortlist => 10)')) cases (change, search);

-- The quick search learns from the index that no words are missing.
ANALYZE loose;
BEGIN;
SET LOCAL enable_seqscan = off;
SELECT pg_stat_get_xact_tuples_returned('loose'::regclass) AS read_before \gset
SELECT track FROM facevw_search('loose', 'deep', noise(7), 1, shortlist => 10);
SELECT pg_stat_get_xact_tuples_returned('loose'::regclass) - :read_before < 5 AS spares_the_scan;
COMMIT;

-- Rows that the filter leaves out may be anything.
UPDATE loose SET words = facevw_words('other', embedding), signature = NULL WHERE track = 123;
SELECT track FROM facevw_search_among(ARRAY[7, 8], 'loose', 'deep', noise(7), min_rank => 20);
SELECT track FROM facevw_search_among(ARRAY[8, 7, NULL, 8], 'loose', 'deep', noise(7));

ALTER TABLE loose RENAME signature TO first;
ALTER TABLE loose ADD second facesignature;
SELECT error_of(statement) FROM (VALUES
    ($$SELECT facevw_search('loose', 'deep', noise(7))$$),
    ($$SELECT facevw_search('faces', 'deep', '[1, 2]')$$),
    ($$SELECT facevw_search('faces', 'deep', '\x89504e47')$$),
    ($$SELECT facevw_search_among(NULL::bigint[], 'faces', 'deep', noise(7))$$)) calls (statement);

-- Pixels. One track has the probe's signature but none of its words, and all others have a word each.
-- Only among many tracks does the short list apply, and it grows with the candidates.
SELECT method FROM facevw_train('street', 'SELECT track, image FROM frames');
CREATE TABLE sought AS
SELECT facevw_query(ARRAY[tag, 5]) AS query, ARRAY[tag, 5] AS hit, ARRAY[tag, 6] AS miss,
       facevw_signature_of('street', test_face(1, 1)) AS own, facevw_signature_of('street', test_face(2, 1)) AS other
FROM facevw_codebooks WHERE name = 'street';
CREATE VIEW crowd AS
SELECT track, CASE track WHEN 0 THEN miss ELSE hit END AS words, CASE track WHEN 0 THEN own ELSE other END AS signature
FROM sought, generate_series(0, 50000) track;
CREATE VIEW small_crowd AS SELECT * FROM crowd WHERE track < 2000;
SELECT relation, candidates, s.track
FROM sought, (VALUES ('small_crowd'::regclass, 10), ('crowd', 10), ('crowd', 11)) v (relation, candidates),
     facevw_search(relation, 'street', query, candidates, probe_signature => own) s
WHERE place = 1;

SET client_min_messages = warning;
DROP TABLE faces, probes, loose, sought CASCADE;
DROP FUNCTION noise, after;
SELECT count(facevw_drop_codebook(name)) AS dropped FROM facevw_codebooks;
