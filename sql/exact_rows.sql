-- The exact index gives the rows of a sequential scan, in their order.
\i sql/helpers/exact.sql

CREATE TABLE faces (id integer PRIMARY KEY, camera integer, place integer, embedding real[]);
CREATE INDEX ON faces (place);
CREATE INDEX ON faces USING facevw (embedding);
INSERT INTO faces SELECT id, id % 100, id % 50, pg_temp.face(id) FROM generate_series(1, 6000) id;

-- Duplicates, near-duplicates, huge and tiny values, opposites and NULLs.
INSERT INTO faces
SELECT 6000 + n, n % 100, n % 50, CASE n % 6
    WHEN 0 THEN pg_temp.face(7)
    WHEN 1 THEN pg_temp.blend(pg_temp.face(7), pg_temp.noise(n, 70), 1e-7)
    WHEN 2 THEN ARRAY(SELECT x * 1e38 FROM unnest(pg_temp.face(n)) x)::real[]
    WHEN 3 THEN ARRAY(SELECT sign(x) * 2e-45 + x * 1e-41 FROM unnest(pg_temp.face(n)) x)::real[]
    WHEN 4 THEN ARRAY(SELECT -x FROM unnest(pg_temp.face(n)) x) END
FROM generate_series(1, 3000) n;
CREATE TABLE watches AS
SELECT id, pg_temp.face(id * 7) AS probe, 0.02 + id % 3 * 0.05 AS radius FROM generate_series(1, 40) id;
INSERT INTO watches VALUES (41, NULL, 0.1), (42, pg_temp.face(1), NULL), (43, pg_temp.face(2), 3);
ANALYZE faces, watches;

CREATE TABLE queries (name text, query text);
INSERT INTO queries VALUES
    ('best ten', 'SELECT id, $d FROM faces ORDER BY $d, id LIMIT 10'),
    ('descending key', 'SELECT id FROM faces ORDER BY $d, id DESC LIMIT 10 OFFSET 495'),
    ('with ties', 'SELECT $d FROM faces ORDER BY $d FETCH FIRST 3 ROWS WITH TIES'),
    ('all rows', 'SELECT id, $d FROM faces ORDER BY $d, id'),
    ('filter', 'SELECT id FROM faces WHERE camera = 3 ORDER BY $d, id LIMIT 10'),
    ('misjudged filter', 'SELECT id FROM faces WHERE id % 1000 < 1 ORDER BY $d, id LIMIT 8'),
    ('far rows', 'SELECT id FROM faces WHERE $d > 1 ORDER BY $d, id LIMIT 10'),
    ('subquery in the filter', 'SELECT id FROM faces WHERE id NOT IN (SELECT id FROM watches) ORDER BY $d, id LIMIT 10'),
    ('probe on the left', 'SELECT id FROM faces ORDER BY $p <=> embedding, id LIMIT 10'),
    ('function', 'SELECT id FROM faces ORDER BY facevw_cosine_distance(embedding, $p), id LIMIT 10'),
    ('doubles', 'SELECT id FROM faces ORDER BY embedding <=> $p::float8[], id LIMIT 10'),
    ('locking', 'SELECT id, ctid FROM faces ORDER BY $d, id LIMIT 10 FOR SHARE'),
    ('within', 'SELECT array_agg(id ORDER BY id) FROM faces WHERE $d < 0.2'),
    ('within zero', 'SELECT array_agg(id ORDER BY id) FROM faces WHERE 0::real >= $d'),
    ('similarity', 'SELECT array_agg(id ORDER BY id) FROM faces WHERE 1 - ($d) > 0.8 AND camera < 50'),
    ('any radius', 'SELECT count(*) FROM faces WHERE $d < ''NaN'''),
    ('within, in order', 'SELECT id FROM faces WHERE $d <= 0.2 ORDER BY $d, id LIMIT 5000'),
    ('up to a row', 'SELECT array_agg(id ORDER BY id) FROM faces
                     WHERE $d <= (SELECT $d FROM faces WHERE id = 6001)'),
    ('another probe in the filter',
     'SELECT id FROM faces WHERE embedding <=> pg_temp.face(900) < 0.2 ORDER BY $d, id LIMIT 2000');

CREATE VIEW verdicts AS
SELECT name, string_agg(pg_temp.both_ways(replace(replace(query, '$d', 'embedding <=> $p'), '$p',
                                                  format('(SELECT %s)', probe))), ', ' ORDER BY n) AS outcome
FROM queries, unnest(ARRAY['pg_temp.face(7)', 'pg_temp.face(1234)', 'pg_temp.noise(5, 70)', 'NULL::real[]'])
     WITH ORDINALITY probes (probe, n)
GROUP BY queries.ctid, name ORDER BY queries.ctid;
CREATE TABLE first_verdicts AS TABLE verdicts;
TABLE first_verdicts;

CREATE TABLE joins (name text, query text);
INSERT INTO joins VALUES
    ('inner', 'SELECT w.id, f.id FROM watches w JOIN faces f ON f.embedding <=> w.probe <= w.radius'),
    ('left', 'SELECT w.id, f.id FROM watches w LEFT JOIN faces f ON w.probe <=> f.embedding < 0.05 AND f.id > 100'),
    ('exists', 'SELECT id, 0 FROM watches w WHERE EXISTS (SELECT FROM faces WHERE embedding <=> probe < 1e-9)'),
    ('not exists', 'SELECT id, 0 FROM watches w
                    WHERE NOT EXISTS (SELECT FROM faces f WHERE embedding <=> probe < 0.03 AND f.id <> w.id * 7)'),
    ('self', 'SELECT a.id, b.id FROM faces a JOIN faces b ON a.embedding <=> b.embedding < 0.06 AND a.id < b.id
              WHERE a.id BETWEEN 100 AND 400'),
    ('repeated', 'SELECT n, (SELECT count(*) FROM watches w JOIN faces f ON embedding <=> probe < 0.05 WHERE w.id % 3 = n)
                  FROM generate_series(0, 2) n');
CREATE VIEW join_verdicts AS
SELECT name, pg_temp.both_ways(format('SELECT * FROM (%s OFFSET 0) q (a, b) ORDER BY a, b', query),
                               'FacevwLookahead') AS outcome
FROM joins;
CREATE TABLE first_join_verdicts AS TABLE join_verdicts;
TABLE first_join_verdicts;

SELECT pg_temp.both_ways('SELECT w.id, f.id FROM watches w,
    LATERAL (SELECT id FROM faces ORDER BY embedding <=> probe, id LIMIT 3) f') AS best_of_each_probe;
SELECT pg_temp.both_ways('SELECT f.id FROM faces f, faces p WHERE p.id = 77
    ORDER BY f.embedding <=> p.embedding, f.id LIMIT 10') AS stored_probe;

-- With the least memory, candidates overflow, sorts spill, and probes leave their shared pass.
SET work_mem = '64kB';
SET facevw.max_instructions = plain;
TABLE verdicts EXCEPT TABLE first_verdicts;
TABLE join_verdicts EXCEPT TABLE first_join_verdicts;
RESET work_mem;
RESET facevw.max_instructions;

-- A volatile filter sees each row once, so all rows that it passes come out, and no others.
CREATE SEQUENCE calls;
SET enable_seqscan = off;
SELECT count(*), count(DISTINCT id) AS distinct_rows
FROM (SELECT id FROM faces WHERE nextval('calls') % 3 = 0 ORDER BY embedding <=> pg_temp.face(7) LIMIT 9999) q;
SELECT last_value FROM calls;

-- A cursor keeps its snapshot while rows come and go.
BEGIN;
DECLARE nearest NO SCROLL CURSOR FOR SELECT id FROM faces ORDER BY embedding <=> pg_temp.face(1234), id;
FETCH 2 FROM nearest;
DELETE FROM faces WHERE id < 3000;
INSERT INTO faces SELECT -n, 0, 0, pg_temp.face(1234) FROM generate_series(1, 300) n;
MOVE ALL IN nearest;
\echo :ROW_COUNT
ROLLBACK;
RESET enable_seqscan;

-- Rows that were updated, and others in the slots that VACUUM has freed.
UPDATE faces SET camera = camera + 1 WHERE id % 7 = 0;
UPDATE faces SET embedding = pg_temp.face(id + 1) WHERE id % 11 = 1;
DELETE FROM faces WHERE id % 3 = 2 AND id < 6000;
VACUUM faces;
INSERT INTO faces SELECT -n, n % 100, n % 50, pg_temp.noise(n, 70) FROM generate_series(1, 1500) n;
SELECT count(*) FILTER (WHERE outcome LIKE '%WRONG%') AS wrong, count(*) FROM verdicts;

-- Each length has its own padding and number of rows to a page.
CREATE TABLE sized (id integer, embedding real[]);
CREATE INDEX ON sized USING facevw (embedding);
CREATE FUNCTION pg_temp.try_size(size integer) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    TRUNCATE sized;
    INSERT INTO sized SELECT id, pg_temp.noise(id, size) FROM generate_series(1, 400 - size / 8) id;
    RETURN pg_temp.both_ways(format('SELECT id FROM sized ORDER BY embedding <=> %L, id LIMIT 10', pg_temp.noise(0, size)));
END $$;
SELECT size, pg_temp.try_size(size) FROM unnest('{1, 2, 63, 64, 65, 512, 1000, 2048}'::integer[]) size;

DROP VIEW verdicts, join_verdicts;
DROP TABLE faces, watches, queries, joins, first_verdicts, first_join_verdicts, sized;
DROP SEQUENCE calls;
