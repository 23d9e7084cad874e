-- The operator <=> and the aggregate facevw_embedding.
\i sql/helpers/exact.sql

SELECT a, b, a <=> b AS distance
FROM (VALUES ('{1,0}'::real[], '{1,0}'::real[]), ('{1,0}', '{0,2}'), ('{1,0}', '{-3,0}'), ('{3,4}', '{4,3}'),
             ('{5}', '{7}'), ('{3e38,3e38}', '{1e-45,0}'), ('{1e-45,1e-45}', '{3e38,3e38}'),
             ('[5:6]={1,0}', '{1,1}'), ('{1,0}', NULL)) pairs (a, b);

-- It agrees with exact arithmetic, is symmetric, and is zero from an embedding to itself.
SELECT size, bool_and(abs((a <=> b) - exact) < 1e-12) AS is_close, bool_and(a <=> b = b <=> a) AS is_symmetric,
       max(a <=> a) AS from_itself
FROM unnest('{1, 7, 128, 2048}'::integer[]) size, generate_series(1, 5) seed,
     pg_temp.noise(seed, size) a, pg_temp.noise(-seed, size) b,
     LATERAL (SELECT 1 - sum(x * y) / sqrt(sum(x * x) * sum(y * y))
              FROM unnest(a::float8[]::numeric[], b::float8[]::numeric[]) u (x, y)) e (exact)
GROUP BY size ORDER BY size;

-- These digits are the same on every CPU.
SELECT pg_temp.noise(1, 2048) <=> pg_temp.noise(2, 2048) AS distance;

-- A probe may have any type that drivers and literals give.
SELECT e <=> '{4,3}' AS untyped, e <=> '{4,3}'::float8[] AS doubles, e <=> ARRAY[4.0, 3] AS numbers,
       e <=> ARRAY[4, 3] AS integers, e <=> '{4,3}'::smallint[] AS small_integers
FROM (VALUES ('{3,4}'::real[])) one (e);

SELECT error_of(format('SELECT %L::real[] <=> %L::real[]', a, b))
FROM unnest(ARRAY['{1,2}', '{}', '{{1,2,3}}', '{1,NULL,3}', '{1,NaN,3}', '{1,2,-Infinity}', '{0,-0,0}',
                  array_fill(1, '{2049}')::text]) bad,
     LATERAL (VALUES (bad, '{1,2,3}'), ('{1,2,3}', bad)) sides (a, b);

-- Each frame counts alike, whatever its length, and NULLs do not count.
SELECT facevw_embedding(e) FROM (VALUES ('{1000,0}'::real[]), (NULL), ('{0,0.001}')) frames (e);
SELECT facevw_embedding(e, w) AS weighted FROM (VALUES ('{1000,0}'::real[], 0.75::real), ('{0,0.001}', NULL)) frames (e, w);
SELECT error_of(format('SELECT facevw_embedding(''{1,2}'', %L)', bad)) FROM unnest('{0,2,NaN}'::real[]) bad;
SELECT facevw_embedding(e) IS NULL AS of_none FROM (VALUES (NULL::real[])) frames (e);
SELECT facevw_embedding(e ORDER BY id) = facevw_embedding(e ORDER BY id DESC) AS in_any_order
FROM generate_series(1, 500) id, pg_temp.face(id) e;
SELECT facevw_embedding(e) OVER (ORDER BY id) AS running
FROM (VALUES (1, '{1,0}'::real[]), (2, '{0,1}')) frames (id, e);

SELECT error_of(format('SELECT facevw_embedding(e) FROM (VALUES (''{1,2}''::real[]), (%L)) frames (e)', bad))
FROM unnest(ARRAY['{1,2,3}', '{-2,-4}', '{0,0}']) bad;
