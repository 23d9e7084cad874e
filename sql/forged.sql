-- Forged values and rows give errors, by whichever way they come in.
\pset format unaligned
\pset tuples_only on
BEGIN;

CREATE CAST (bytea AS facequery) WITHOUT FUNCTION;
CREATE CAST (bytea AS facesignature) WITHOUT FUNCTION;
CREATE CAST (bytea AS facesift) WITHOUT FUNCTION;
CREATE CAST (bytea AS facedescriptor) WITHOUT FUNCTION;
CREATE CAST (facequery AS bytea) WITHOUT FUNCTION;

-- Copies that are cut short, too long, or have one of their first 32-bit integers replaced.
CREATE FUNCTION forgeries(value bytea) RETURNS SETOF bytea LANGUAGE sql
BEGIN ATOMIC
    SELECT substr(value, 1, size) FROM unnest(ARRAY[0, 3, 4, 15, 16, 19, length(value) - 1]) size
    UNION SELECT value || '\x00'
    UNION SELECT overlay(value PLACING edge FROM place)
          FROM generate_series(1, least(29, length(value)), 4) place,
               unnest('{\\x00000000,\\x02000000,\\xffffffff,\\xffffff7f}'::bytea[]) edge;
END;

-- The SQLSTATE and message, without numbers.
CREATE FUNCTION outcome_of(statement text) RETURNS text LANGUAGE sql
RETURN regexp_replace(split_part(error_of(statement), E'\n', 1), '(?<= )-?\d+', 'N', 'g');

CREATE TABLE photos AS SELECT track, image FROM frames WHERE person < 4 AND frame = 1;
SELECT image AS photo FROM photos ORDER BY track LIMIT 1 \gset
SELECT count(facevw_train(method, 'TABLE photos', method, 128))
FROM unnest('{lbp,ldp,intensity,sift,whitened}'::text[]) method;
SELECT method FROM facevw_train('embedding', 'SELECT ARRAY[1, 2, 3]::real[] AS embedding');

CREATE TABLE tracks AS
SELECT ARRAY[-7, i % 5, 5 + i % 7]::facewords AS words FROM generate_series(1, 200) i;
CREATE INDEX ON tracks USING gin (words facevw_ops);
SET LOCAL enable_seqscan = off;

CREATE TABLE genuine (type, value) AS VALUES
    ('facequery', '{-7,1,6:3}'::facequery::bytea),
    ('facesignature', (SELECT facesignature_send(facevw_signature('lbp', :'photo'::bytea)))),
    ('facesift', facesift_send(facevw_sift(:'photo'::bytea))),
    ('facedescriptor', (SELECT facedescriptor_send(facevw_msm(image)) FROM photos));

-- A binary cast goes past the input functions, so every use must check.
SELECT type, use, array_agg(DISTINCT left(outcome, 5) ORDER BY left(outcome, 5))
FROM genuine JOIN (VALUES
    ('facequery', '%s::text'),
    ('facequery', 'facequery_send(%s)'),
    ('facequery', 'facevw_query_weights(%s)'),
    ('facequery', 'facevw_rank(''{-7,1,6}'', %s)'),
    ('facequery', 'facevw_explain(''{-7,1,6}'', %s)'),
    ('facequery', 'count(*) FROM tracks WHERE words @@ %s'),
    ('facequery', 'count(*) FROM tracks WHERE words @@ (SELECT %s)'),
    ('facequery', '* FROM tracks WHERE words @@ (SELECT %1$s) ORDER BY words <#> (SELECT %1$s) LIMIT 3'),
    ('facesignature', 'facevw_similarity(%s, %s)'),
    ('facesift', 'facevw_sift_similarity(%s, %s)'),
    ('facesift', 'facevw_sift_matches(%s, %s)'),
    ('facesift', 'facevw_sift_keypoints(%s)'),
    ('facesift', 'facevw_words(''sift'', %s)'),
    ('facedescriptor', 'facevw_msm_similarity(%s, %s)'),
    ('facedescriptor', 'facevw_descriptor_values(%s)')) uses (type, use) USING (type),
    forgeries(value) forged,
    outcome_of('SELECT ' || format(use, format('%L::bytea::%s', forged, type),
                                   format('%L::bytea::%s', value, type))) outcome
WHERE outcome <> 'no error'
GROUP BY type, use ORDER BY type, use;

-- Whatever the cast lets through is a value that the input function takes too.
SELECT DISTINCT outcome_of(format('SELECT %L::bytea::facequery::text::facequery', forged)) AS outcome
FROM genuine, forgeries(value) forged WHERE type = 'facequery' ORDER BY outcome;

-- Binary COPY: a whole value, one that is cut short, one that is too long, and a later version.
CREATE TABLE copied (facequery facequery, facesignature facesignature, facesift facesift,
                     facedescriptor facedescriptor);
UPDATE genuine SET value = facequery_send(value::facequery) WHERE type = 'facequery';
SELECT type, outcome_of(format('COPY copied (%s) FROM PROGRAM %L (FORMAT binary)', type,
           format('echo "%s" | base64 -d', encode('PGCOPY\012\377\015\012\000'::bytea || int8send(0)
               || int2send(1::smallint) || int4send(length(sent)) || sent || int2send(-1::smallint), 'base64'))))
FROM genuine, unnest(ARRAY[value, substr(value, 1, length(value) - 1), value || '\x00',
                           set_byte(value, 0, 2)]) WITH ORDINALITY copies (sent, place)
ORDER BY type, place;

-- A codebook row whose digest and tag are made to fit.
CREATE FUNCTION outcome_with(model bytea, frame text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM facevw_codebook_store WHERE name = 'forged';
    INSERT INTO facevw_codebook_store VALUES ('forged',
        -(('x' || encode(sha256(model), 'hex'))::bit(32)::integer & 2147483647), sha256(model), model,
        'lbp', 0, 0, false, 0, 0, 0, now());
    RETURN outcome_of(format('SELECT facevw_query(''forged'', %s)', frame));
END $$;

SELECT outcome, string_agg(DISTINCT method, ', ' ORDER BY method)
FROM facevw_codebook_store, forgeries(model) forged,
     outcome_with(forged, CASE method WHEN 'embedding' THEN '''{3,1,2}''::real[]'
                                      ELSE format('%L::bytea', :'photo') END) outcome
GROUP BY outcome ORDER BY outcome;

-- A calibration's arrays, of which the first row is sound: 20 people have 22 rates a threshold.
SELECT outcome_of(format('SELECT facevw_internal.gallery_rates(%L, %L, %L, 100, 50)',
           array_fill(tracks, ARRAY[people]), thresholds, array_fill(rate, ARRAY[rates])))
FROM (VALUES (20, 1, '{2,1}', 44, 0.5::float8), (19, 1, '{2,1}', 44, 0.5), (20, 0, '{2,1}', 44, 0.5),
             (20, 1, '{1,2}', 44, 0.5), (20, 1, '{NaN,1}', 44, 0.5), (20, 1, '{2,NULL}', 44, 0.5),
             (20, 1, '{2,1}', 43, 0.5), (20, 1, '{2,1}', 44, -0.5), (20, 1, '{2,1}', 44, 'NaN'))
     calibrations (people, tracks, thresholds, rates, rate);

ROLLBACK;
