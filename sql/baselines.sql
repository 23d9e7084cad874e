-- The papers' baselines, as users call them. Their arithmetic is in the unit tests.
CREATE TABLE described AS
SELECT person, track, facevw_nn(image) AS nn, facevw_msm(image) AS msm,
       facevw_best_shot(image) AS best_shot, facevw_scalable_color(still) AS scalable_color,
       facevw_edge_histogram(still) AS edge_histogram, facevw_dct(still) AS dct,
       facevw_tamura(still) AS tamura, facevw_gabor(still) AS gabor
FROM frames JOIN (SELECT track, image FROM frames WHERE frame = 1) firsts (track, still) USING (track)
GROUP BY person, track, still;

SELECT facevw_descriptor_kind(d) AS kind, cardinality(facevw_descriptor_values(d)) AS length,
       d::text::facedescriptor::text = d::text AS text_round_trip
FROM described,
     unnest(ARRAY[nn, msm, best_shot, scalable_color, edge_histogram, dct, tamura, gabor]) d
WHERE track = 'p0/t1';

-- Each finds another track of the same person first, and treats both sides alike.
CREATE TABLE scores AS
SELECT a.track AS probe, b.track AS target, a.person = b.person AS same, kind, score
FROM described a, described b, LATERAL (VALUES
    ('nn', facevw_nn_similarity(a.nn, b.nn)),
    ('msm', facevw_msm_similarity(a.msm, b.msm)),
    ('best_shot', facevw_best_shot_similarity(a.best_shot, b.best_shot)),
    ('edge_histogram', -facevw_edge_histogram_distance(a.edge_histogram, b.edge_histogram)),
    ('dct', -facevw_dct_distance(a.dct, b.dct)),
    ('tamura', -facevw_tamura_distance(a.tamura, b.tamura)),
    ('gabor', -facevw_gabor_distance(a.gabor, b.gabor))) kinds (kind, score);

SELECT kind, count(*) FILTER (WHERE same) AS right_of_30
FROM (SELECT DISTINCT ON (kind, probe) kind, same FROM scores WHERE probe <> target
      ORDER BY kind, probe, score DESC, same) firsts
GROUP BY kind ORDER BY kind;

SELECT kind, round(min(one.score) FILTER (WHERE one.probe = one.target)::numeric, 2) AS own_score,
       max(abs(one.score - other.score)) < 1e-6 AS symmetric
FROM scores one JOIN scores other USING (kind)
WHERE (one.probe, one.target) = (other.target, other.probe) GROUP BY kind ORDER BY kind;

-- Two areas in the first and third of four grey values, against the first and fourth:
-- the odd bins each add 15 at the three steps up to the one that merges them.
SELECT facevw_scalable_color_distance(facevw_scalable_color(test_png(64, 64, 'least(x / 24, 1) * 130')),
                                      facevw_scalable_color(test_png(64, 64, 'least(x / 24, 1) * 250'))) AS colour;

-- NN, worked out from the frames' own values.
WITH single AS MATERIALIZED (
    SELECT track, facevw_descriptor_values(facevw_nn(image)) AS features
    FROM frames WHERE person < 3 GROUP BY track, frame
), pairs AS (
    SELECT a.track AS probe, b.track AS target,
           min((SELECT sum((x - y) ^ 2) FROM unnest(a.features, b.features) v (x, y))) AS distance
    FROM single a, single b GROUP BY 1, 2
)
SELECT count(*) AS pairs, max(abs(score - (1 - distance / (32 * 255 * 255)))) < 1e-7 AS agree
FROM pairs JOIN scores USING (probe, target) WHERE kind = 'nn';

-- A track's score is that of its best part, whichever side stays the same and however it is stored.
CREATE TABLE people AS SELECT person, facevw_nn(image) AS nn FROM frames GROUP BY person;
SELECT count(*) AS pairs, bool_and(facevw_nn_similarity(a.nn, b.nn) = best) AS agree
FROM (SELECT substr(probe, 2, 1)::integer, substr(target, 2, 1)::integer, max(score)
      FROM scores WHERE kind = 'nn' GROUP BY 1, 2) parts (one, other, best)
JOIN people a ON a.person = one JOIN people b ON b.person = other;

-- Order, repeats, NULLs and blank frames change nothing, and a window may go on after a result.
WITH untidy (image) AS (
    SELECT image FROM frames, generate_series(1, 2) WHERE track = 'p0/t1'
    UNION ALL VALUES (NULL), (test_png(64, 64, '0'))
), running AS (
    SELECT count(*) OVER w AS seen, facevw_nn(image) OVER w AS nn, facevw_msm(image) OVER w AS msm,
           facevw_best_shot(image) OVER w AS best_shot
    FROM untidy WINDOW w AS (ORDER BY image DESC ROWS UNBOUNDED PRECEDING)
)
SELECT (r.nn, r.msm, r.best_shot)::text = (d.nn, d.msm, d.best_shot)::text AS same
FROM running r, described d WHERE seen = 6 AND track = 'p0/t1';

-- An image may arrive untyped, as drivers send it.
SELECT image AS photo FROM frames WHERE track = 'p0/t1' AND frame = 1 \gset
SELECT (facevw_nn(:'photo'), facevw_msm(:'photo'), facevw_gabor(:'photo'))::text
     = (facevw_nn(:'photo'::bytea), facevw_msm(:'photo'::bytea), facevw_gabor(:'photo'::bytea))::text AS same;

-- One frame spans a line.
SELECT cardinality(facevw_descriptor_values(facevw_msm(image))) / 960 AS directions
FROM frames WHERE track = 'p0/t1' AND frame = 1;

-- A blank track is like nothing, not even itself. No rows, or a blank still, give NULL.
SELECT blank.nn, facevw_nn_similarity(blank.nn, blank.nn) AS itself,
       facevw_msm_similarity(blank.msm, d.msm) AS msm,
       facevw_best_shot_similarity(d.best_shot, blank.best_shot) AS best_shot
FROM (SELECT facevw_nn(image) AS nn, facevw_msm(image) AS msm, facevw_best_shot(image) AS best_shot
      FROM test_png(64, 64, '200') image) blank, described d WHERE track = 'p0/t1';
SELECT facevw_nn(image) IS NULL AS no_rows FROM frames WHERE false;
SELECT num_nulls(facevw_scalable_color(image), facevw_edge_histogram(image), facevw_dct(image),
                 facevw_tamura(image), facevw_gabor(image)) AS blank_stills
FROM test_png(64, 64, '200') image;

\pset format unaligned
\pset tuples_only on
SELECT error_of(statement) FROM unnest(ARRAY[
    $$SELECT facevw_nn_similarity(nn, msm) FROM described$$,
    $$SELECT facevw_nn_similarity(gabor, nn) FROM described$$,
    $$SELECT facevw_dct_distance(tamura, tamura) FROM described$$,
    $$SELECT facevw_compare(kind, nn, nn) FROM described, unnest('{nn,nn,msm}'::text[]) kind$$,
    $$SELECT facevw_compare('sift', nn, nn) FROM described$$,
    $$SELECT facevw_describe('nn', image) FROM frames$$,
    $$SELECT facevw_msm(image) FROM (VALUES (test_face(1, 1)), (NULL), ('GIF89a')) v (image)$$,
    $$SELECT facevw_gabor(test_png(16, 16, 'x * y'))$$,
    $$SELECT ''::facedescriptor$$,
    $$SELECT '\x02010000'::facedescriptor$$,
    $$SELECT '\x01630000'::facedescriptor$$,
    $$SELECT '\x01080000'::facedescriptor$$,
    $$SELECT '\x01020b00'::facedescriptor$$,
    $$SELECT left(nn::text, 254)::facedescriptor FROM described$$,
    $$SELECT (tamura::text || '00')::facedescriptor FROM described$$]) statement;

DROP TABLE described, scores, people;
