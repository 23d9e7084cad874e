-- Words from embeddings.
\pset format unaligned

-- A person is a point, and each shot lies near it. Like many models', all share an offset.
CREATE FUNCTION test_embedding(person integer, shot integer, length integer DEFAULT 128) RETURNS real[]
LANGUAGE sql RETURN ARRAY(
    SELECT (0.5 + hashint4(person * 4096 + i) % 100 / 100.0
                + hashint4((person * 100 + shot + 50000) * 4096 + i) % 100 / 250.0)::real
    FROM generate_series(1, length) i);
CREATE TABLE shots AS
SELECT person, format('p%s/t%s', person, shot / 2) AS track, test_embedding(person, shot) AS embedding
FROM generate_series(1, 50) person, generate_series(0, 5) shot;

SELECT method, vocabulary, dimensions, frames FROM facevw_train('model', 'TABLE shots');
CREATE TABLE tracks AS
SELECT person, track, facevw_track('model', embedding) AS words,
       facevw_signature('model', embedding) AS signature
FROM shots GROUP BY person, track;
CREATE INDEX ON tracks USING gin (words facevw_ops);

-- These values are the stored format: if they change, its version must.
SELECT (facevw_words('model', test_embedding(1, 0)))[:6];
SELECT DISTINCT cardinality(words) - 1 AS words FROM tracks;

-- A new shot of each person finds exactly their three tracks, by hits and re-ranked.
SELECT shortlist, count(*) FILTER (WHERE track LIKE format('p%s/%%', wanted)) AS found
FROM unnest('{0,100}'::integer[]) shortlist, generate_series(1, 50) wanted,
     facevw_search('tracks', 'model', test_embedding(wanted, 9), 3, shortlist)
GROUP BY 1 ORDER BY 1;

-- The element type and the scale make no difference.
SELECT facevw_words('model', e::float8[]) = words AS float8,
       facevw_words('model', e::text::numeric[]) = words AS numeric,
       facevw_words('model', ARRAY(SELECT v * 2 ^ 100 FROM unnest(e) v)) = words AS huge,
       facevw_words('model', ARRAY(SELECT v / 2 ^ 100 FROM unnest(e) v)) = words AS tiny
FROM test_embedding(1, 0) e, facevw_words('model', e) words;
SELECT facevw_track('model', NULL::real[]) = ARRAY[tag] AS tag_alone FROM facevw_codebooks GROUP BY tag;

-- A training query's column may have any type with a cast to real[]. The cast may give NULL.
CREATE TYPE pair AS (x real, y real);
CREATE FUNCTION pair_values(pair) RETURNS real[] LANGUAGE sql AS 'SELECT ARRAY[$1.x, $1.y] WHERE $1.x > 0';
CREATE CAST (pair AS real[]) WITH FUNCTION pair_values AS ASSIGNMENT;
SELECT count(DISTINCT digest) AS codebooks, min(frames) AS frames
FROM (VALUES ('ARRAY[n, 2]::real[]', 1), ('ARRAY[n, 2]', 1), ('(n, 2)::pair', -3)) forms (form, first),
     facevw_train(form, format('SELECT %s AS embedding FROM generate_series(%s, 5) n', form, first));
SET client_min_messages = warning;
DROP TYPE pair CASCADE;
RESET client_min_messages;

-- One track is enough to learn from, and its person can still be found.
SELECT frames FROM facevw_train('first clip', $$SELECT * FROM shots WHERE track = 'p7/t0'$$);
SELECT person FROM shots GROUP BY person, track
ORDER BY facevw_track('first clip', embedding) <#> facevw_query('first clip', test_embedding(7, 9)) LIMIT 3;

-- Any length up to the limit, and smaller vocabularies.
SELECT dimensions, c.vocabulary FROM (VALUES (1, NULL), (3, 4), (100, 1000), (512, 64000), (2048, NULL)) v (length, words),
     facevw_train(length::text, format('SELECT test_embedding(n, 0, %s) AS embedding FROM generate_series(1, 30) n', length),
                  vocabulary => words) c;
SELECT length, facevw_rank(facevw_words(name, test_embedding(1, 1, length)), probe)
             > 2 * facevw_rank(facevw_words(name, test_embedding(2, 1, length)), probe) AS tells_apart,
       (SELECT length(facesignature_send(facevw_signature(c.name, test_embedding(1, 1, length))))
        FROM (SELECT name OFFSET 0) c) AS signature_bytes
FROM unnest('{100,512,2048}'::integer[]) length, text(length) name,
     facevw_query(name, test_embedding(1, 2, length)) probe;

SELECT error_of(format($$SELECT facevw_words('3', %s)$$, embedding)) FROM (VALUES
    ($$'{1,2}'::real[]$$), ($$'{}'::real[]$$), ($$'{1,NaN,3}'::real[]$$), ($$'{1,2,-Infinity}'::float8[]$$),
    ($$'{1e300,2,3}'::numeric[]$$), ($$'{1,NULL,3}'::real[]$$), ($$'{{1,2,3}}'::real[]$$),
    ($$'{0,-0,0}'::real[]$$), ($$'\x010203'$$)) calls (embedding);
SELECT error_of(format('SELECT facevw_train(%L, %L)', 'x', query)) FROM (VALUES
    ($$SELECT test_embedding(1, 1, 2049) AS embedding$$),
    ($$SELECT test_embedding(1, 1, n) AS embedding FROM generate_series(4, 5) n$$),
    ($$SELECT NULL::real[] AS embedding$$),
    ($$SELECT '{1,2}'::text[] AS embedding$$),
    ($$SELECT image, '{1}'::real[] AS embedding FROM frames$$)) calls (query);

DROP TABLE tracks, shots;
DROP FUNCTION test_embedding;
SELECT count(facevw_drop_codebook(name)) AS dropped FROM facevw_codebooks;
