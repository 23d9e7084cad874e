-- Evaluation of a method or a codebook, from frames.
SET extra_float_digits = -11;

-- Pairs of people share a label, so that the figures are not perfect. One track is damaged, one is
-- blank, and one has a damaged frame beside its good ones.
CREATE TABLE labelled AS
SELECT track, CASE WHEN track LIKE '%3' THEN person / 2 * 2 ELSE person END AS person,
       person % 2 AS subgroup,
       CASE track WHEN 'p0/t1' THEN substr(image, 1, 99) WHEN 'p1/t1' THEN test_png(64, 64, '9')
                  ELSE image END AS image
FROM frames
UNION ALL VALUES ('p2/t1', 2, 0, 'GIF89a'::bytea);

SELECT subgroup, probes, unanswered, unusable_frames, map, error_rate, query_ms > 0 AND build_seconds > 0 AS timed
FROM facevw_evaluate('TABLE labelled', method => 'lbp', vocabulary => 160, shortlist => 0);
SELECT probes, unanswered, without_mates, map
FROM facevw_evaluate('TABLE labelled', method => 'lbp', vocabulary => 160, shortlist => 0, protocol => 'ten-fold')
WHERE subgroup IS NULL;
SELECT count(*) AS codebooks_left, to_regclass('pg_temp.facevw_gallery') FROM facevw_codebooks;

-- The outcomes are those of facevw_search on an indexed table.
CREATE VIEW usable AS SELECT * FROM labelled WHERE (facevw_inspect(image)).usable;
SELECT name FROM facevw_train('stored', 'SELECT track, image FROM usable', method => 'lbp', vocabulary => 160);
CREATE TABLE tracks AS
SELECT track, facevw_track('stored', image) AS words, facevw_track_query('stored', image) AS query
FROM usable GROUP BY track;
CREATE INDEX ON tracks USING gin (words facevw_ops);
CREATE TABLE searched AS SELECT * FROM facevw_score_outcomes(
    $$SELECT p.track AS probe, s.track AS candidate, s.hits AS score
      FROM tracks p, facevw_search('tracks', 'stored', p.query, 100, shortlist => 0) s$$,
    'TABLE labelled');
CREATE FUNCTION differing(outcomes facevw_outcome[]) RETURNS bigint LANGUAGE sql AS $$
    SELECT count(*) FROM (SELECT to_jsonb(s) - '{query_ms, build_seconds, unusable_frames}'::text[] FROM searched s
        EXCEPT SELECT to_jsonb(o) - '{query_ms, build_seconds, unusable_frames}'::text[] FROM unnest(outcomes) o) d$$;
SELECT differing(array_agg(o)) FROM facevw_outcomes('TABLE labelled', 'lbp', vocabulary => 160, shortlist => 0) o;

-- Like every method with signatures, this one is re-ranked by default: its scores are similarities.
SELECT max(mate_score) BETWEEN 0.5 AND 1 AS reranked FROM facevw_outcomes('TABLE labelled', codebook => 'stored');

BEGIN READ ONLY;
SELECT differing(array_agg(o)), count(query_ms) AS timed
FROM facevw_outcomes('TABLE labelled', codebook => 'stored', shortlist => 0) o;
SELECT error_of($$SELECT facevw_evaluate('TABLE labelled', method => 'lbp')$$);
COMMIT;

-- A search finds blurred tracks, and they are the likeliest false positives, so they count.
CREATE TABLE blurred AS
SELECT person * 2 + take AS track, person, test_png(64, 64, format(
           '128 + 100 * sin((x + %s) / (9 + %s / 4.0::float8)) * cos(y / 11::float8)', take, person)) AS image
FROM generate_series(1, 20) person, generate_series(0, 1) take;
SELECT count(*) AS flagged FROM blurred, facevw_inspect(image) WHERE problem LIKE '%blurred%';
SELECT probes, unanswered FROM facevw_evaluate('TABLE blurred', codebook => 'stored');
SELECT people, tracks FROM facevw_calibrate('stored', 'TABLE blurred');

-- Under ten folds a codebook learns from nine, which hold too few frames for these words.
\pset tuples_only on
\pset format unaligned
CREATE SEQUENCE runs;
SELECT error_of('SELECT facevw_evaluate(' || arguments || ')') FROM unnest(ARRAY[
    $$'TABLE frames', 'lbp', vocabulary => 60 * 16$$,
    $$'TABLE frames', 'lbp', vocabulary => 60 * 16, protocol => 'ten-fold'$$,
    $$'TABLE frames', 'lbp', codebook => 'stored'$$,
    $$'TABLE frames', codebook => 'unknown'$$,
    $$'SELECT track, image FROM frames', 'lbp'$$,
    $$'SELECT track, person FROM frames', 'lbp'$$,
    $$'SELECT nextval(''runs'') AS track, person, image FROM frames', codebook => 'stored'$$
    ]) arguments;

CREATE ROLE regress_validator;
GRANT SELECT ON frames TO regress_validator;
SET ROLE regress_validator;
SELECT error_of($$SELECT facevw_evaluate('TABLE frames', codebook => 'stored')$$);
SELECT error_of($$SELECT facevw_evaluate('TABLE labelled', codebook => 'stored')$$);
SELECT error_of($$SELECT facevw_evaluate('TABLE frames', method => 'lbp')$$);
RESET ROLE;

DROP OWNED BY regress_validator;
DROP ROLE regress_validator;
DROP FUNCTION differing;
DROP SEQUENCE runs;
DROP VIEW usable;
DROP TABLE blurred, labelled, tracks, searched;
SELECT facevw_drop_codebook('stored');
