-- Building and maintaining the exact index, and what it refuses.
\i sql/helpers/exact.sql

SELECT amvalidate(oid) FROM pg_opclass WHERE opcname = 'facevw_cosine_ops';

CREATE TABLE faces (id integer, embedding real[]) WITH (autovacuum_enabled = off);
SELECT error_of(statement) FROM unnest(ARRAY[
    'CREATE INDEX ON faces USING facevw (embedding) WITH (m = 16)',
    'CREATE UNIQUE INDEX ON faces USING facevw (embedding)',
    'CREATE INDEX ON faces USING facevw (embedding, embedding)']) statement;
CREATE INDEX faces_exact ON faces USING facevw (embedding);

CREATE TABLE bad AS
SELECT unnest(ARRAY['{1,2}', '{}', '{{1,2,3}}', '{1,NULL,3}', '{1,NaN,3}', '{1,2,Infinity}', '{0,0,0}',
                    array_fill(1, '{2049}')::text]) AS embedding;
CREATE VIEW bad_searches AS
SELECT pg_temp.both_ways(format('SELECT id FROM faces ORDER BY embedding <=> %L LIMIT 1', embedding)) AS nearest,
       pg_temp.both_ways(format('SELECT id FROM faces WHERE embedding <=> %L < -1', embedding)) AS within,
       pg_temp.both_ways(format('SELECT id FROM faces WHERE random() < 2 ORDER BY embedding <=> %L LIMIT 1',
                                embedding)) AS volatile_filter
FROM bad;

-- A bad probe is an error if there is a row to compare it with, as it is without the index.
INSERT INTO faces VALUES (0, NULL);
SELECT DISTINCT * FROM bad_searches;
INSERT INTO faces VALUES (1, '{1,2,3}');
SELECT nearest, within = nearest AND volatile_filter = nearest AS others_alike FROM bad_searches;

-- A bad row is refused when it is written.
SELECT error_of(format('INSERT INTO faces VALUES (2, %L)', embedding)) FROM bad;
SELECT error_of('UPDATE faces SET embedding = ''{1,2}'' WHERE id = 1');

-- Only rows that are there hold the index to their length.
DELETE FROM faces;
SELECT error_of('INSERT INTO faces VALUES (1, ''{1,2}''), (2, ''{1,2,3,4}'')');
INSERT INTO faces VALUES (1, '{1,2,3,4,5}');
SELECT pg_temp.both_ways('SELECT id FROM faces ORDER BY embedding <=> ''{1,1,1,1,1}''') AS new_length;
BEGIN;
DELETE FROM faces;
SELECT error_of('INSERT INTO faces VALUES (1, ''{1,2}'')') AS while_the_delete_may_roll_back;
ROLLBACK;

-- A build names the bad row. Deleting or correcting it is enough, even in the same transaction.
DROP INDEX faces_exact;
TRUNCATE faces;
INSERT INTO faces VALUES (1, '{1,2}'), (2, '{1,2,3}'), (3, '{0,0,0}'), (4, '{3,2,1}'), (5, '{1}');
\set SHOW_CONTEXT always
CREATE INDEX ON faces USING facevw (embedding);
BEGIN;
DELETE FROM faces WHERE id IN (1, 5);
UPDATE faces SET embedding = '{1,1,1}' WHERE id = 3;
CREATE INDEX faces_exact ON faces USING facevw (embedding);
COMMIT;
INSERT INTO faces VALUES (6, '{1,1,2}');
SELECT pg_temp.both_ways('SELECT id FROM faces ORDER BY embedding <=> ''{1,1,1}'', id') AS after_the_build;

-- VACUUM lets new rows take the place of old ones.
TRUNCATE faces;
INSERT INTO faces SELECT id, pg_temp.face(id) FROM generate_series(1, 3000) id;
SELECT pg_relation_size('faces_exact') AS size \gset
DELETE FROM faces WHERE id % 3 > 0;
VACUUM (INDEX_CLEANUP on) faces;
SELECT reltuples FROM pg_class WHERE oid = 'faces_exact'::regclass;
INSERT INTO faces SELECT id, pg_temp.face(id) FROM generate_series(3001, 5000) id;
SELECT pg_relation_size('faces_exact') = :size AS same_size;

CREATE VIEW all_rows AS
SELECT pg_temp.both_ways('SELECT id FROM faces ORDER BY embedding <=> pg_temp.face(3333), id') AS outcome;
TABLE all_rows;
REINDEX INDEX CONCURRENTLY faces_exact;
TABLE all_rows;
ALTER TABLE faces SET UNLOGGED;
TABLE all_rows;
CREATE TEMPORARY TABLE own_faces AS TABLE faces;
CREATE INDEX ON own_faces USING facevw (embedding);
SELECT pg_temp.both_ways('SELECT id FROM own_faces ORDER BY embedding <=> pg_temp.face(3333), id') AS temporary_table;

DROP VIEW bad_searches, all_rows;
DROP TABLE faces, bad;
