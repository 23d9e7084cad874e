-- The main job, shown as it runs.
\pset footer off
\set ECHO queries
\timing on

\echo '\n-- Learn a codebook of visual words.'
SELECT name, method, tag FROM facevw_train('demo', :'training');

\echo '\n-- Turn each track into words and a signature, and index the words.'
CREATE TABLE tracks AS
SELECT track, facevw_track('demo', image) AS words, facevw_signature('demo', image) AS signature
FROM frames GROUP BY track;

CREATE INDEX ON tracks USING gin (words facevw_ops);

ANALYZE tracks;

\echo '\n-- The probe is one image, held back from training and from the tracks.'
SELECT source FROM probe;

\echo '\n-- Search. These are candidates for a person to compare, not identifications.'
SELECT * FROM facevw_search('tracks', 'demo', (SELECT image FROM probe));
