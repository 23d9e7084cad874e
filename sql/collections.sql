-- facevw_refresh keeps a track table and a codebook current, in any schema.
\pset format unaligned
CREATE SCHEMA "Case 7";
CREATE TABLE "Case 7".seen (track text, embedding real[]);
SELECT facevw_collection('"Case 7".seen') AS collection \gset
\echo :collection

CREATE PROCEDURE "Case 7".add_tracks(first integer, last integer) LANGUAGE sql AS $$
    INSERT INTO "Case 7".seen
    SELECT 't' || t, ARRAY(SELECT 1 + hashint4(t * 64 + d) / 2e9 FROM generate_series(1, 32) d)
    FROM generate_series(first, last) t
$$;
PREPARE refresh AS SELECT * FROM facevw_refresh('"Case 7".seen');

-- Nothing to encode, then one track, then a thousand times as many. No score changes.
INSERT INTO "Case 7".seen VALUES ('no embedding', NULL);
EXECUTE refresh;
CALL "Case 7".add_tracks(1, 1);
EXECUTE refresh;
EXECUTE refresh;
CREATE TABLE "Case 7".first AS SELECT words, signature, mean_embedding FROM :collection;
CALL "Case 7".add_tracks(2, 1000);
EXECUTE refresh;
SELECT track AS as_it_was FROM :collection NATURAL JOIN "Case 7".first;

-- The codebook has learned nothing, so its similarity is the cosine but for rounding.
SELECT every(abs(facevw_similarity(t.signature, f.signature) - (1 - (t.mean_embedding <=> f.mean_embedding))) < 0.005)
FROM :collection t, "Case 7".first f;

-- What users attach to a track outlasts its encoding.
ALTER TABLE :collection ADD person text;
UPDATE :collection SET person = 'known' WHERE track IN ('t6', 't8', 't9');
CREATE TABLE "Case 7".notes (track text REFERENCES :collection ON DELETE CASCADE);
INSERT INTO "Case 7".notes VALUES ('t6'), ('t8'), ('t9');
PREPARE attached AS SELECT track, person FROM :collection JOIN "Case 7".notes USING (track) ORDER BY 1;

-- New tracks, named and not; a removed track; a track with one more frame.
CALL "Case 7".add_tracks(1001, 1010);
SELECT * FROM facevw_refresh('"Case 7".seen', '{t1001,t1002,t8}');
SELECT gin_clean_pending_list('"Case 7".seen_tracks_words_idx') AS pending_pages;
DELETE FROM "Case 7".seen WHERE track = 't5';
UPDATE "Case 7".seen SET track = 't6' WHERE track = 't7';
EXECUTE refresh;

PREPARE outdated AS
SELECT count(*) AS tracks, count(*) FILTER (WHERE (t.words, mean_embedding) IS DISTINCT FROM (fresh.words, mean)) AS outdated
FROM :collection t FULL JOIN (
    SELECT track, facevw_track(:'collection', embedding) AS words, facevw_embedding(embedding) AS mean FROM "Case 7".seen
    WHERE embedding IS NOT NULL GROUP BY 1) fresh USING (track);
EXECUTE outdated;

EXECUTE attached;
SELECT track FROM facevw_search(:'collection', :'collection',
    (SELECT embedding FROM "Case 7".seen WHERE track = 't1009'), 1);

-- A track table of 0.1.0 has a trained codebook and no embeddings. The triggers leave it so. A full
-- refresh adds them, and replaces the codebook unless that is calibrated.
BEGIN;
ALTER TABLE :collection DROP mean_embedding;
SELECT facevw_drop_codebook(:'collection');
SELECT frames FROM facevw_train(:'collection', 'SELECT embedding FROM "Case 7".seen');
SELECT * FROM facevw_refresh('"Case 7".seen', '{t1}');
SAVEPOINT trained;
EXECUTE refresh;
EXECUTE outdated;
EXECUTE attached;
ROLLBACK TO trained;
SELECT people FROM facevw_calibrate(:'collection', $$SELECT *, track AS person FROM "Case 7".seen WHERE track ~ '^t1..$' $$);
EXECUTE refresh;
EXECUTE outdated;
SELECT people FROM facevw_calibrations WHERE codebook = :'collection';
ROLLBACK;

-- A gallery of pixels trains on its own tracks, again at each fourfold growth, until it is calibrated.
BEGIN;
CREATE TABLE "Case 7".crops (track text, frame integer, source text, image bytea);
SELECT facevw_internal.open_gallery('"Case 7".crops', 'intensity');
CREATE FUNCTION "Case 7".grow_to(wanted integer) RETURNS integer LANGUAGE sql AS $$
    INSERT INTO "Case 7".crops (track, image)
    SELECT n, test_face(n, 0) FROM generate_series((SELECT count(*) + 1 FROM "Case 7".crops)::integer, wanted) n;
    SELECT count(*) FROM "Case 7".crops_tracks WHERE in_training
$$;
SELECT n AS tracks, "Case 7".grow_to(n) AS trained_on FROM unnest('{1,3,4,15,24}'::integer[]) n;
SELECT people FROM facevw_calibrate(facevw_collection('"Case 7".crops'), 'SELECT *, track AS person FROM "Case 7".crops');
SELECT "Case 7".grow_to(96) AS trained_on;
SELECT track, false_positive_rate < 1 AS has_rate
FROM facevw_internal.search_gallery('"Case 7".crops', test_face(90, 0), NULL, 1);
SELECT error_of(format($$SELECT facevw_internal.open_gallery('"Case 7".crops', %L)$$, method))
FROM unnest('{embedding,unknown}'::text[]) method;
ROLLBACK;

-- A rate rests on the number of tracks, which is exact in a small table and estimated in a large one.
BEGIN;
CREATE TABLE "Case 7".crowd (track text, frame integer, source text, image bytea);
SELECT facevw_internal.open_gallery('"Case 7".crowd', NULL);
INSERT INTO "Case 7".crowd_sources (source, status, settings) VALUES ('s', 'complete', '{}');
CREATE FUNCTION "Case 7".rate_among(tracks integer) RETURNS numeric LANGUAGE sql AS $$
    INSERT INTO "Case 7".crowd (track, embedding, box, model, examination)
    SELECT n, ARRAY[1, n - 1], '(0,0),(99,99)', 'dlib_face_recognition_resnet_model_v1', 1
    FROM generate_series((SELECT count(*) + 1 FROM "Case 7".crowd)::integer, tracks) n;
    SELECT false_positive_rate FROM facevw_internal.search_gallery('"Case 7".crowd', NULL, '{{1,0}}', 1)
$$;
SELECT "Case 7".rate_among(1) AS alone \gset
SELECT n AS tracks, abs("Case 7".rate_among(n) / :alone / n - 1) < error AS is_near FROM (VALUES (1999, 1e-4), (8000, 0.05)) v (n, error);
ROLLBACK;

-- One photo is enough to start with any method.
BEGIN;
CREATE FUNCTION "Case 7".found_by(method text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE TABLE "Case 7".%s AS SELECT text ''one'' AS track, 1 AS frame, text ''s'' AS source,
                    test_face(1, 0) AS image', method);
    PERFORM facevw_internal.open_gallery('"Case 7".' || method, method);
    RETURN (SELECT track FROM facevw_internal.search_gallery('"Case 7".' || method, test_face(1, 1), NULL, 5));
END $$;
SELECT method, "Case 7".found_by(method) FROM unnest('{whitened,lbp,ldp,intensity,sift}'::text[]) method;
ROLLBACK;

-- A changed embedding counts, to its last bit. The order of rows and the settings do not.
UPDATE "Case 7".seen SET embedding = ARRAY(SELECT -e FROM unnest(embedding) e) WHERE track = 't20';
UPDATE "Case 7".seen SET embedding[1] = embedding[1] * (1 + 2e-7) WHERE track = 't21';
SET extra_float_digits = -10;
EXECUTE refresh;
RESET extra_float_digits;
EXECUTE outdated;
WITH moved AS (DELETE FROM "Case 7".seen
               WHERE ctid = (SELECT min(ctid) FROM "Case 7".seen WHERE track = 't6') RETURNING *)
INSERT INTO "Case 7".seen TABLE moved;
EXECUTE refresh;

-- A rebuilt pair of tables takes the place of the first. Naming no track is enough.
BEGIN;
CREATE TABLE "Case 7".rebuilt AS SELECT * FROM "Case 7".seen WHERE track ~ '^t1.$';
SELECT * FROM facevw_refresh('"Case 7".rebuilt');
DROP TABLE "Case 7".notes, "Case 7".seen, "Case 7".seen_tracks;
ALTER TABLE "Case 7".rebuilt RENAME TO seen;
ALTER TABLE "Case 7".rebuilt_tracks RENAME TO seen_tracks;
SELECT * FROM facevw_refresh('"Case 7".seen', '{}');
EXECUTE outdated;
ROLLBACK;

-- Where the track table would go wrong, the statement fails.
BEGIN;
CREATE TRIGGER follow AFTER DELETE ON "Case 7".seen REFERENCING OLD TABLE old_rows
EXECUTE FUNCTION facevw_follow_frames();
SAVEPOINT followed;
ALTER TABLE "Case 7".seen RENAME TO old;
SELECT error_of($$DELETE FROM "Case 7".old WHERE track = 't1'$$);
ROLLBACK TO followed;
CREATE TABLE "Case 7".child () INHERITS ("Case 7".seen);
SELECT error_of($$DELETE FROM "Case 7".seen WHERE track = 't1'$$);
ROLLBACK TO followed;
CREATE ROLE regress_clerk;
GRANT USAGE ON SCHEMA "Case 7" TO regress_clerk;
GRANT ALL ON "Case 7".seen, :collection TO regress_clerk;
ALTER TABLE "Case 7".seen ENABLE ROW LEVEL SECURITY;
CREATE POLICY one_track ON "Case 7".seen USING (track = 't1');
SET ROLE regress_clerk;
SELECT error_of('EXECUTE refresh');
SELECT error_of('DELETE FROM "Case 7".seen');
RESET ROLE;
CREATE TRIGGER follow_update AFTER UPDATE ON "Case 7".seen REFERENCING OLD TABLE old_rows NEW TABLE new_rows
EXECUTE FUNCTION facevw_follow_frames();
SET ROLE regress_clerk;
UPDATE "Case 7".seen SET track = track RETURNING track AS unchanged;
ROLLBACK;

-- Tracks may be numbered.
ALTER TABLE "Case 7".seen ALTER track TYPE integer USING substring(track FROM '\d+')::integer;
EXECUTE refresh;
SELECT * FROM facevw_refresh('"Case 7".seen', '{8}');

\set VERBOSITY terse
SELECT facevw_refresh(NULL);
BEGIN ISOLATION LEVEL REPEATABLE READ;
EXECUTE refresh;
ROLLBACK;

SET client_min_messages = warning;
DROP SCHEMA "Case 7" CASCADE;
SELECT facevw_drop_codebook(:'collection');
