-- Queries of many shapes, drawn from fixed seeds, give the same rows with and without the scans.
\set ECHO none
\i sql/helpers/search.sql
\i sql/helpers/shapes.sql
\set ECHO all

CREATE TABLE trials AS
SELECT ranking, seed, query, plan, fault
FROM rankings, generate_series(1, 600) seed, draw_query(rankings, seed) query,
     fault_of(query, choose(seed, 'setting'));
SELECT ranking, seed, fault, query FROM trials WHERE fault IS NOT NULL ORDER BY 1, 2;

-- Each form of the scan was tried often.
SELECT node ->> 'Custom Plan Provider', node ? 'Order By' AS ordered, node ? 'Best Rows' AS limited
FROM trials, jsonb_path_query(plan, 'strict $.** ? (exists (@."Custom Plan Provider"))') node
GROUP BY 1, 2, 3 HAVING count(DISTINCT seed) >= 15 ORDER BY 1, 2, 3;

-- A volatile filter meets each row once, whether its rank is positive, zero or NULL. With so little
-- memory, the list of the rows that have met it goes to a file.
CREATE TABLE tracks_many AS
SELECT id, CASE id % 5 WHEN 0 THEN NULL WHEN 1 THEN '{-7}' ELSE '{-7,1}' END::facewords AS words
FROM generate_series(1, 10000) id;
CREATE INDEX ON tracks_many USING gin (words facevw_ops);
SET work_mem = '64kB';
SELECT jsonb_path_query_first(plan, '$.**."Custom Plan Provider"'), fault IS NULL
FROM fault_of($$SELECT id FROM tracks_many WHERE noting(id, 0) ORDER BY words <#> '{-7,1}', id$$,
              'enable_sort');
SELECT count(*), count(DISTINCT id) FROM noted;

DROP SCHEMA searching CASCADE;
