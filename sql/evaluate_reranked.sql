-- Evaluation and calibration of embeddings, by hits and re-ranked.
SET extra_float_digits = -11;

-- Noisy enough for the two rankings to differ. Four tracks cannot be encoded, nor two more frames.
CREATE TABLE embedded AS
SELECT person * 3 + take AS track, person, ARRAY(
           SELECT hashint4(person * 32 + i) % 100 + hashint4(-(person * 3 + take) * 32 - i) % 90
           FROM generate_series(1, 32) i)::float8[] AS embedding
FROM generate_series(0, 299) person, generate_series(1, 3) take;
UPDATE embedded SET embedding[5] = ('{NaN, -Infinity, NULL}'::float8[])[track] WHERE track <= 3;
UPDATE embedded SET embedding = array_fill(0, '{32}') WHERE track = 4;
INSERT INTO embedded VALUES (1, 0, '{}'), (2, 0, NULL);
CREATE VIEW few AS SELECT * FROM embedded WHERE person < 40;
SELECT method FROM facevw_train('deep', 'SELECT track, embedding FROM few WHERE track > 4');
CREATE TABLE tracks AS
SELECT track, person, facevw_track('deep', embedding) AS words,
       facevw_track_query('deep', embedding) AS query, facevw_signature('deep', embedding) AS signature
FROM embedded WHERE track > 4 GROUP BY track, person;

SELECT probes, unanswered, unusable_frames,
       map = (SELECT map FROM facevw_evaluate('TABLE few', codebook => 'deep')) AS as_stored,
       map > (SELECT map FROM facevw_evaluate('TABLE few', shortlist => 0)) AS beats_hits, query_ms > 0 AS timed
FROM facevw_evaluate('TABLE few');

-- facevw_search, on a gallery without the probe, or without its person.
CREATE TABLE withheld (track integer);
CREATE VIEW gallery AS SELECT * FROM tracks WHERE person < 40 AND track NOT IN (TABLE withheld);
CREATE FUNCTION search(probe tracks, enrolled boolean, shortlist integer)
RETURNS TABLE (place integer, track text, hits integer, similarity real) LANGUAGE sql AS $$
    DELETE FROM withheld;
    INSERT INTO withheld SELECT t.track FROM tracks t
    WHERE t.track = probe.track OR t.person = probe.person AND NOT enrolled;
    SELECT * FROM facevw_search('gallery', 'deep', probe.query, 3, shortlist, probe_signature => probe.signature)$$;
SELECT shortlist, count(*) AS probes,
       count(*) FILTER (WHERE o.mate_score IS NOT DISTINCT FROM found.similarity
                           OR shortlist IS NULL AND o.strangers_ahead >= 3) AS same_mate_score,
       count(*) FILTER (WHERE coalesce(o.strangers_ahead + 1 = found.place, o.strangers_ahead >= 3 OR o.mates_tied = 0))
           AS same_place,
       count(*) FILTER (WHERE o.stranger_score IS NOT DISTINCT FROM (SELECT max(similarity) FROM search(p, false, shortlist)))
           AS same_stranger_score
FROM unnest('{3, NULL}'::integer[]) shortlist
CROSS JOIN facevw_outcomes('TABLE few', codebook => 'deep', shortlist => shortlist) o
JOIN tracks p ON p.track::text = o.probe
LEFT JOIN LATERAL (SELECT * FROM search(p, true, shortlist) s WHERE (s.track::integer - 1) / 3 = p.person
                   ORDER BY place LIMIT 1) found ON true
GROUP BY 1 ORDER BY 1;

-- All tracks tie, and only the first or last six have mates. Names earn no place on the shortlist.
SELECT direction, abs(reranked.map - chance.map) < 0.1 AS as_by_chance
FROM unnest('{1, -1}'::integer[]) direction,
     format('SELECT %s * n AS track, greatest(n, 6) AS person, embedding
             FROM generate_series(1, 60) n, few WHERE track = 5', direction) tied,
     facevw_evaluate(tied, codebook => 'deep', shortlist => 5) reranked,
     facevw_evaluate(tied, codebook => 'deep', shortlist => 0) chance;

-- Calibrated on 150 people and searched by 150 others, among 9 and among 90 of them. The standard
-- error of a rate near 0.3 from two such samples is about 0.05.
SELECT scores, people FROM facevw_calibrate('deep', 'SELECT * FROM embedded WHERE person >= 150');
CREATE TABLE left_out AS
SELECT p.track, (c.person - p.person + 150) % 150 AS nth, facevw_rank(c.words, p.query) AS hits,
       facevw_similarity(p.signature, c.signature) AS similarity
FROM tracks p, tracks c WHERE p.person < 150 AND c.person < 150 AND p.person <> c.person;
SELECT kind, people, promised BETWEEN 0.2 AND 0.3 AS near_wanted, abs(observed - promised) < 0.1 AS agrees
FROM unnest('{hits, similarity}'::text[]) kind, unnest('{9, 90}'::integer[]) people,
     facevw_threshold('deep', kind, 0.3, 3 * people, people) threshold,
     facevw_fpir('deep', kind, threshold, 3 * people, people) promised,
     LATERAL (SELECT count(DISTINCT track) / 446.0 AS observed FROM left_out
              WHERE nth <= people AND CASE kind WHEN 'hits' THEN hits ELSE similarity END >= threshold) o
ORDER BY 1, 2;

\pset tuples_only on
\pset format unaligned
SELECT error_of('SELECT facevw_evaluate(' || arguments || ')') FROM unnest(ARRAY[
    $$'SELECT *, NULL::bytea AS image FROM few'$$,
    $$'SELECT *, NULL::bytea AS image FROM few', codebook => 'deep'$$,
    $$'TABLE few', method => 'lbp'$$,
    $$'SELECT track, person, embedding[:9] FROM few', codebook => 'deep'$$,
    $$'TABLE few', shortlist => -1$$]) arguments;

DROP FUNCTION search;
DROP VIEW few, gallery;
DROP TABLE embedded, tracks, withheld, left_out;
SELECT facevw_drop_codebook('deep');
