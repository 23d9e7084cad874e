-- The sift method: a short list from the index, re-ranked by matching keypoints.
SET client_min_messages = warning;

-- Each person is a landscape of bumps. A shot moves it by a few pixels.
CREATE TABLE shots AS
SELECT person, format('p%s/%s', person, shot) AS track, test_png(64, 64, format(
    '128 + 30 * (sin((x + %2$s) * (0.21 + %1$s * 0.05::float8) + y * 0.1::float8)
               + sin(y * (0.53 - %1$s * 0.06::float8) - (x + %2$s) * 0.17::float8 + %1$s)
               + sin((x + %2$s) * (y + %1$s * 9) / 200.0::float8))', person, shot * 2)) AS image
FROM generate_series(0, 4) person, generate_series(1, 3) shot;

SELECT method, grid, frames, vocabulary > 16 AS has_words
FROM facevw_train('keys', $$SELECT image FROM shots WHERE track NOT LIKE '%3'$$, method => 'sift');

CREATE TABLE stills AS
SELECT person, track, sift, facevw_words('keys', sift) AS words FROM shots, facevw_sift(image) sift;
CREATE INDEX ON stills USING gin (words facevw_ops);

-- Hits, distance and similarity each put a probe's own person first.
SELECT count(*) AS probes,
       count(*) FILTER (WHERE p.person = best.by_hits) AS by_hits,
       count(*) FILTER (WHERE p.person = best.by_distance) AS by_distance,
       count(*) FILTER (WHERE p.person = best.by_similarity) AS by_similarity
FROM stills p, facevw_query('keys', p.sift) q,
     LATERAL (SELECT (array_agg(person ORDER BY words <#> q))[1] AS by_hits,
                     (array_agg(person ORDER BY facevw_sift_distance(p.sift, sift)))[1] AS by_distance,
                     (array_agg(person ORDER BY facevw_sift_similarity(p.sift, sift) DESC))[1] AS by_similarity
              FROM (SELECT * FROM stills WHERE words @@ q AND track <> p.track
                    ORDER BY words <#> q, track LIMIT 6) short_list) best;

-- An image and its keypoints give the same words. A probe has more words than are stored.
SELECT facevw_words('keys', image) = words AS same_words,
       facevw_query('keys', image, 5)::text = facevw_query('keys', sift, 5)::text AS same_query,
       asked @> words AND cardinality(asked) > cardinality(words) AS asks_for_more
FROM shots JOIN stills USING (track), facevw_query_words(facevw_query('keys', sift)) asked
WHERE track = 'p1/3';

-- A word's region is the cell that holds its keypoint.
SELECT bool_and(ARRAY(SELECT DISTINCT word >> 20 FROM unnest(words[2:]) word ORDER BY 1)
              = ARRAY(SELECT DISTINCT (floor(y / 16) * 4 + floor(x / 16))::integer
                      FROM facevw_sift_keypoints(sift) WHERE keypoint <= 64 ORDER BY 1)) AS cells_agree
FROM stills WHERE track NOT LIKE '%3';

-- A track is the union of its frames.
SELECT (SELECT facevw_track('keys', image) FROM shots WHERE person = 2)::integer[]
       = ARRAY(SELECT DISTINCT unnest(words) FROM stills WHERE person = 2 ORDER BY 1) AS is_union;

SELECT cardinality(facevw_words('keys', test_png(64, 64, '7'))) AS tag_alone,
       (SELECT count(*) FROM stills WHERE words @@ (SELECT facevw_query('keys', test_png(64, 64, '7')))) AS found;

SELECT vocabulary FROM facevw_train('global', 'SELECT image FROM shots LIMIT 4', method => 'sift',
                                    vocabulary => 20, global_index => true);
SELECT max(word) < 20 AS one_region FROM stills, unnest(facevw_words('global', sift)) word;

-- A remembered probe is reused only for the same codebook, keypoints and minimum rank.
SELECT count(DISTINCT facevw_query(codebook, sift, min_rank)::text) AS different
FROM (SELECT codebook, sift, min_rank
      FROM (VALUES (1, 'keys', 'p0/1', 1), (2, 'keys', 'p0/1', 1), (3, 'keys', 'p0/1', 2),
                   (4, 'keys', 'p0/2', 2), (5, 'global', 'p0/2', 2)) v (turn, codebook, track, min_rank)
      JOIN stills USING (track) ORDER BY turn) calls;

SELECT error_of($$SELECT facevw_train('bad', 'SELECT test_png(64, 64, g::text) AS image FROM generate_series(1, 4) g',
                                      method => 'sift')$$);
SELECT error_of($$SELECT facevw_train('bad', 'SELECT image FROM shots', method => 'sift', grid => 9)$$);
SELECT method FROM facevw_train('patterns', 'SELECT image FROM shots', method => 'lbp');
SELECT error_of($$SELECT facevw_words('patterns', sift) FROM stills$$);

DROP TABLE shots, stills;
SELECT facevw_drop_codebook(name) FROM unnest('{keys,global,patterns}'::text[]) name;
