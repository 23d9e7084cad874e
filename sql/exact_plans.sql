-- Where the planner uses the exact index, and what EXPLAIN says of it.
\i sql/helpers/exact.sql

CREATE TABLE faces (id integer PRIMARY KEY, camera integer, place integer, embedding real[])
WITH (autovacuum_enabled = off);
CREATE INDEX ON faces (place);
CREATE INDEX faces_exact ON faces USING facevw (embedding);
INSERT INTO faces SELECT id, id % 100, id % 10, pg_temp.face(id) FROM generate_series(1, 20000) id;
INSERT INTO faces SELECT -id, 0, 0, NULL FROM generate_series(1, 5) id;
CREATE TABLE watches AS SELECT id, pg_temp.face(id * 7) AS probe FROM generate_series(1, 50) id;
CREATE TABLE cameras AS SELECT camera, camera % 4 AS site FROM generate_series(0, 99) camera;

CREATE FUNCTION pg_temp.with_probe(query text) RETURNS text LANGUAGE sql
RETURN replace(query, '$d', format('embedding <=> %L', pg_temp.face(1234)));

CREATE VIEW plans AS
SELECT query, pg_temp.nodes_of(pg_temp.with_probe(query)) AS nodes FROM unnest(ARRAY[
    'SELECT id FROM faces ORDER BY $d LIMIT 10',
    'SELECT id FROM faces ORDER BY $d, id LIMIT 10',
    'SELECT id FROM faces WHERE camera < 30 ORDER BY $d LIMIT 10',
    'SELECT id FROM faces WHERE id = 3 ORDER BY $d LIMIT 10',
    'SELECT id FROM faces ORDER BY $d DESC LIMIT 10',
    'SELECT id FROM faces ORDER BY $d NULLS FIRST LIMIT 10',
    'SELECT id FROM faces WHERE $d < 0.1',
    'SELECT id FROM faces WHERE $d > 0.1',
    'SELECT f.id FROM faces f, watches WHERE embedding <=> probe < 0.1']) query;

-- With default settings, the plans are the same before and after ANALYZE.
CREATE TABLE first_plans AS TABLE plans;
TABLE first_plans;
ANALYZE faces, watches, cameras;
TABLE plans EXCEPT TABLE first_plans;

-- Of a wide radius the planner knows that it takes most rows.
SELECT pg_temp.nodes_of(pg_temp.with_probe('SELECT id FROM faces WHERE $d < 1.5')) AS wide_radius;
SELECT strpos(pg_temp.nodes_of(pg_temp.with_probe(
    'SELECT id FROM faces JOIN cameras USING (camera) WHERE site = 1 ORDER BY $d LIMIT 10')), 'Facevw') > 0 AS joined;

SET plan_cache_mode = force_generic_plan;
PREPARE best (real[], integer) AS SELECT id FROM faces WHERE camera <> $2 ORDER BY embedding <=> $1 LIMIT 3;
EXPLAIN (COSTS false) EXECUTE best ('{1}', 1);
EXECUTE best (pg_temp.face(1234), 34);
EXECUTE best (pg_temp.face(77), 34);
RESET plan_cache_mode;

-- Every row is ruled out at some level or fetched, and few get past each level.
CREATE FUNCTION pg_temp.levels(query text, OUT passes integer, OUT total integer, OUT refined integer,
                               OUT fetched integer, OUT is_sieved boolean, OUT kilobytes integer)
LANGUAGE sql BEGIN ATOMIC
    SELECT "Index Passes", "Rows Ruled Out by Coarse Code" + coalesce("Rows Ruled Out by B-tree", 0)
                           + "Rows Ruled Out by Fine Code" + "Rows Fetched",
           "Rows Ruled Out by Fine Code" + "Rows Fetched", "Rows Fetched", "Rows Ruled Out by B-tree" > 0,
           "Peak Memory Usage"
    FROM jsonb_to_record(pg_temp.scan_of(pg_temp.with_probe(query))) node (
        "Index Passes" integer, "Rows Ruled Out by Coarse Code" integer, "Rows Ruled Out by B-tree" integer,
        "Rows Ruled Out by Fine Code" integer, "Rows Fetched" integer, "Peak Memory Usage" integer);
END;
SELECT passes, total, refined < 1000 AS few_refined, fetched < 40 AS few_fetched
FROM pg_temp.levels('SELECT id FROM faces ORDER BY $d LIMIT 10');
SELECT passes, total, fetched < 40 AS few_fetched, is_sieved
FROM pg_temp.levels('SELECT id FROM faces WHERE place = 3 ORDER BY $d LIMIT 10');
SELECT pg_temp.both_ways(pg_temp.with_probe('SELECT id FROM faces WHERE place = 3 ORDER BY $d, id LIMIT 50'),
                         'Bitmap Index Scan') AS sieved;
SELECT passes, total FROM pg_temp.levels('SELECT f.id FROM faces f, watches WHERE embedding <=> probe < 0.1');

-- An index that was filled row by row is the very one that a build makes.
CREATE TABLE grown AS
SELECT pg_relation_size('faces_exact') AS size, * FROM pg_temp.levels('SELECT id FROM faces ORDER BY $d LIMIT 10');
REINDEX INDEX faces_exact;
SELECT size = pg_relation_size('faces_exact') AS same_size, grown.refined = built.refined AS same_work
FROM grown, pg_temp.levels('SELECT id FROM faces ORDER BY $d LIMIT 10') built;

-- Reading all rows in order, or all that many probes find, stays within work_mem.
SET enable_seqscan = off;
SET work_mem = '1MB';
SELECT kilobytes <= 1024 AS fits FROM pg_temp.levels('SELECT id FROM faces ORDER BY $d');
SELECT kilobytes <= 1024 AS fits
FROM pg_temp.levels('SELECT f.id FROM faces f, watches WHERE embedding <=> probe < 0.3');
RESET work_mem;
RESET enable_seqscan;

SET max_parallel_workers_per_gather = 2;
SET min_parallel_index_scan_size = 0;
SET min_parallel_table_scan_size = 0;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SELECT pg_temp.both_ways(pg_temp.with_probe(query), 'Parallel FacevwExactScan') AS in_parallel FROM unnest(ARRAY[
    'SELECT id FROM faces ORDER BY $d, id LIMIT 10',
    'SELECT id FROM faces WHERE camera < 30 ORDER BY $d, id LIMIT 10000',
    'SELECT count(*), sum(id) FROM faces WHERE $d < 0.2']) query;
SELECT total FROM pg_temp.levels('SELECT id FROM faces ORDER BY $d LIMIT 10');
SET max_parallel_workers_per_gather = 0;

-- A hidden row is neither returned nor counted, and raises no error.
CREATE ROLE regress_examiner;
GRANT SELECT ON faces TO regress_examiner;
ALTER TABLE faces ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_cameras ON faces USING (camera = current_setting('regress.camera')::integer);
SET ROLE regress_examiner;
SET regress.camera = 7;
SELECT pg_temp.both_ways(pg_temp.with_probe('SELECT id FROM faces ORDER BY $d, id LIMIT 300')) AS nearest,
       pg_temp.both_ways(pg_temp.with_probe('SELECT id FROM faces WHERE $d < 0.25 ORDER BY id + 0')) AS within;
SET enable_seqscan = off;
SELECT key, value FROM jsonb_each(pg_temp.scan_of(pg_temp.with_probe('SELECT id FROM faces ORDER BY $d LIMIT 1')))
WHERE key LIKE 'Rows%';
RESET enable_seqscan;
SET regress.camera = 1000;
SELECT pg_temp.both_ways('SELECT id FROM faces ORDER BY embedding <=> ''{1,2}'' LIMIT 1') AS all_hidden;
RESET ROLE;

-- WHERE CURRENT OF works even if a policy's condition makes the index the cheapest way to the row.
BEGIN;
CREATE TABLE single AS SELECT 1 AS id, '{1,2}'::real[] AS embedding;
CREATE INDEX ON single USING facevw (embedding);
ANALYZE single;
GRANT SELECT, UPDATE ON single TO regress_examiner;
ALTER TABLE single ENABLE ROW LEVEL SECURITY;
CREATE POLICY alike ON single USING (embedding <=> '{1,1}' < 0.5);
SET LOCAL ROLE regress_examiner;
SET LOCAL random_page_cost = 100;
DECLARE place CURSOR FOR SELECT id FROM single FOR UPDATE;
MOVE place;
UPDATE single SET id = 2 WHERE CURRENT OF place RETURNING id;
ROLLBACK;

-- Partitions, with their columns in any order, and partial and expression indexes.
CREATE TABLE parts (id integer, model integer, embedding real[], doubles float8[]) PARTITION BY RANGE (id);
CREATE TABLE parts_1 PARTITION OF parts FOR VALUES FROM (0) TO (1000);
CREATE TABLE parts_2 (doubles float8[], embedding real[], model integer, id integer);
ALTER TABLE parts ATTACH PARTITION parts_2 FOR VALUES FROM (1000) TO (3000);
CREATE INDEX ON parts USING facevw (embedding) WHERE model = 1;
CREATE INDEX ON parts USING facevw ((doubles::real[]));
INSERT INTO parts SELECT id, id % 2, CASE id % 2 WHEN 1 THEN pg_temp.face(id) ELSE '{1,2}' END, pg_temp.face(id)
FROM generate_series(0, 1999) id;
ANALYZE parts;
SELECT pg_temp.both_ways(pg_temp.with_probe(query), node) AS outcome FROM (VALUES
    ('SELECT id FROM parts WHERE model = 1 ORDER BY $d, id LIMIT 20', 'Merge Append, FacevwExactScan, FacevwExactScan'),
    ('SELECT id FROM parts ORDER BY $d, id LIMIT 20', 'Seq Scan, Seq Scan'),
    ('SELECT id FROM parts ORDER BY doubles::real[] <=> pg_temp.face(999), id LIMIT 20', 'FacevwExactScan, FacevwExactScan'),
    ('SELECT w.id, p.id FROM watches w JOIN parts p ON embedding <=> probe < 0.1 AND model = 1 ORDER BY 1, 2',
     'FacevwLookahead')) cases (query, node);

DROP VIEW plans;
DROP TABLE faces, watches, cameras, first_plans, grown, parts;
DROP ROLE regress_examiner;
