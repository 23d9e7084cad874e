-- Storing and reading calibrations. test/unit/test_calibration.c checks the rates themselves.
SET extra_float_digits = -11;
CREATE TABLE strangers AS
SELECT person AS track, person, test_face(person, 1) AS image FROM generate_series(100, 139) person
UNION ALL VALUES (1, 100, test_face(100, 2)), (2, 2, 'GIF89a'), (3, 3, test_png(64, 64, '9'));
SELECT name FROM facevw_train('street', 'TABLE frames', method => 'lbp', vocabulary => 160);

-- The damaged and the blank track do not count, and a second calibration replaces the first.
SELECT people, tracks FROM facevw_calibrate('street', 'TABLE strangers LIMIT 30');
SELECT codebook, scores, people, tracks FROM facevw_calibrate('street', 'TABLE strangers');
SELECT count(*) FROM facevw_calibrations;

-- In a gallery like the calibration's, a well-supported rate is the share that was observed.
CREATE TABLE singles AS SELECT * FROM strangers WHERE track >= 100;
SELECT people FROM facevw_calibrate('street', 'TABLE singles');
BEGIN READ ONLY;
WITH observed AS (SELECT * FROM facevw_outcomes('TABLE singles', codebook => 'street', shortlist => 0))
SELECT threshold, fpir, (SELECT avg((stranger_score >= threshold)::integer::float8) FROM observed)
FROM facevw_fpir_curve('street', 'hits', 39);

SELECT fpir, gallery_size, threshold, facevw_fpir('street', 'hits', threshold, gallery_size) AS at,
       facevw_fpir('street', 'hits', threshold - 1, gallery_size) AS below
FROM (VALUES (0.1, 3), (0.5, 3), (0.5, 30), (0.9, 90)) wanted (fpir, gallery_size),
     facevw_threshold('street', 'hits', fpir, gallery_size) threshold;

-- No score is promised more than the data support.
SELECT score, facevw_fpir('street', 'hits', score, 10)
FROM unnest('{-1, 0, 1000, Infinity, NaN, NULL}'::float8[]) score;
COMMIT;

\pset tuples_only on
\pset format unaligned
DELETE FROM facevw_calibration_store WHERE score = 'similarity';
SELECT error_of('SELECT ' || call) FROM unnest(ARRAY[
    $$facevw_threshold('street', 'hits', 0.01, 1)$$,
    $$facevw_threshold('street', 'hits', 0.5, 1000000)$$,
    $$facevw_threshold('street', 'hits', 5, 10)$$,
    $$facevw_threshold('street', 'similarity', 0.5, 10)$$,
    $$facevw_threshold('street', 'rank', 0.5, 10)$$,
    $$facevw_threshold('unknown', 'hits', 0.5, 10)$$,
    $$facevw_fpir('street', 'hits', 5, NULL)$$,
    $$facevw_fpir('street', 'hits', 5, 0)$$,
    $$facevw_fpir('street', 'hits', 5, 10, gallery_people => 11)$$,
    $$facevw_calibrate('street', 'TABLE frames')$$,
    $$facevw_calibrate('street', 'TABLE strangers OFFSET 41')$$,
    $$facevw_calibrate('street', 'SELECT track, image FROM strangers')$$,
    $$facevw_calibrate('unknown', 'TABLE strangers')$$,
    $$facevw_calibrate('street', NULL)$$,
    $$facevw_internal.gallery_rates(array_fill(1, '{20}'), '{1}', '{0.5}', 1, 1)$$]) call;

-- Anyone reads; one grant allows storing; the query keeps its caller's rights.
CREATE ROLE regress_examiner;
GRANT SELECT ON singles TO regress_examiner;
SET ROLE regress_examiner;
SELECT facevw_fpir('street', 'hits', 0, 10);
SELECT error_of($$SELECT facevw_calibrate('street', 'TABLE singles')$$);
SELECT error_of($$SELECT facevw_internal.store_calibration('{}')$$);
SELECT error_of('DELETE FROM facevw_calibration_store');
RESET ROLE;
GRANT EXECUTE ON FUNCTION facevw_calibrate TO regress_examiner;
SET ROLE regress_examiner;
SELECT people FROM facevw_calibrate('street', 'TABLE singles');
SELECT error_of($$SELECT facevw_calibrate('street', 'TABLE strangers')$$);
RESET ROLE;

-- It goes with its codebook, and a row that comes back from an old dump serves no other.
CREATE TABLE old_dump AS TABLE facevw_calibration_store;
SELECT facevw_drop_codebook('street');
SELECT count(*) FROM facevw_calibration_store;
SELECT name FROM facevw_train('street', 'TABLE frames', method => 'lbp', vocabulary => 320);
INSERT INTO facevw_calibration_store TABLE old_dump;
SELECT count(*) FROM facevw_calibrations;
SELECT error_of($$SELECT facevw_fpir('street', 'hits', 5, 10)$$);

SELECT facevw_drop_codebook('street');
DROP OWNED BY regress_examiner;
DROP ROLE regress_examiner;
DROP TABLE strangers, singles, old_dump;
