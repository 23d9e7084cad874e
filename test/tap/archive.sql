-- Turns a table "frames" of drawn faces into a database that stores every type of facevw, made by
-- every method, and a case with rows in every table of facevw_casework. archive.differences lists
-- the stored values that the running build does not reproduce.
SET client_min_messages = warning;
SET jit = off;

-- "archive" sorts before "face tools", so its rows are restored before any codebook.
CREATE SCHEMA archive;
CREATE SCHEMA "face tools";
CREATE EXTENSION facevw SCHEMA "face tools";
SET search_path = archive, "face tools";

-- Rights are changed both before and after facevw_casework is installed.
CREATE ROLE analyst LOGIN;
GRANT USAGE ON SCHEMA archive, "face tools" TO analyst;
REVOKE SELECT ON facevw_codebooks FROM PUBLIC;
GRANT SELECT ON facevw_codebooks TO analyst;
CREATE EXTENSION facevw_casework;
GRANT EXECUTE ON FUNCTION facevw_train TO analyst;
REVOKE SELECT ON casework.watch_list FROM facevw_auditor;

CREATE FUNCTION pg_temp.embedding_of(person text, shot text) RETURNS real[] LANGUAGE sql
RETURN ARRAY(SELECT round(hashtext(person || i) / 2e9 + hashtext(shot || i) / 2e10, 3)
             FROM generate_series(1, 32) i);

CREATE TABLE frames AS
SELECT track, frame, image, pg_temp.embedding_of(left(track, 8), track || frame) AS embedding
FROM public.frames;
ALTER TABLE frames ADD PRIMARY KEY (track, frame);
DROP TABLE public.frames;

SELECT facevw_train('whitened', 'SELECT track, image FROM frames');
-- Five of its 28 projections, repeated, serve as well here and compress to a fifth.
UPDATE facevw_codebook_store SET (model, digest, tag) = (
    SELECT small, sha256(small), -(('x' || encode(sha256(small), 'hex'))::bit(32)::integer & 2147483647)
    FROM (SELECT 64 * (308 + 4)) one (size), LATERAL (SELECT length(model) - 28 * size) before (start),
         LATERAL (SELECT substr(model, 1, start)
                         || string_agg(substr(model, start + 1 + patch % 5 * size, size), '' ORDER BY patch)
                  FROM generate_series(0, 27) patch) joined (small));
SELECT facevw_train('embedding', 'SELECT track, embedding FROM frames', seed => 5);
SELECT facevw_train(name, 'SELECT track, image FROM frames', method, vocabulary, 5, grid, name = 'global')
FROM (VALUES ('lbp', 'lbp', 128, 4), ('ldp', 'ldp', 72, 3), ('intensity', 'intensity', 64, 4),
             ('global', 'lbp', 64, 4), ('sift', 'sift', 32, 2)) books (name, method, vocabulary, grid);
SELECT facevw_calibrate('embedding', $$
    SELECT n AS track, n AS person, pg_temp.embedding_of('stranger' || n || '/', '') AS embedding
    FROM generate_series(1, 30) n$$);

-- A user's tables: a trigger, a CHECK on the tag, generated columns, a policy and materialized views.

SELECT tag FROM facevw_codebooks WHERE name = 'lbp' \gset
CREATE TABLE photos (
    track text PRIMARY KEY,
    image bytea,
    words facewords CHECK (words[1] = :tag),
    probe facequery GENERATED ALWAYS AS (facevw_query(words)) STORED,
    edges facedescriptor GENERATED ALWAYS AS (facevw_edge_histogram(image)) STORED
);
CREATE FUNCTION encode_photo() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.words := facevw_words('lbp', NEW.image);
    RETURN NEW;
END $$ SET search_path FROM CURRENT;
CREATE TRIGGER encode BEFORE INSERT OR UPDATE OF image ON photos
FOR EACH ROW EXECUTE FUNCTION encode_photo();
CREATE INDEX ON photos USING gin (words facevw_ops);
INSERT INTO photos SELECT track, image FROM frames WHERE frame = 1;

ALTER TABLE photos ENABLE ROW LEVEL SECURITY;
CREATE POLICY first_takes ON photos TO analyst USING (track LIKE '%1');
GRANT SELECT ON photos TO analyst;

CREATE MATERIALIZED VIEW tracks AS
SELECT track, facevw_track('whitened', image) AS words, facevw_signature('whitened', image) AS signature
FROM frames GROUP BY track;
CREATE INDEX ON tracks USING gin (words facevw_ops);
CREATE MATERIALIZED VIEW candidates AS
SELECT p.track AS photo, s.* FROM photos p, facevw_search('tracks', 'whitened', p.image, 3) s;

-- Golden values. Each table has a view that computes it afresh.

CREATE VIEW fresh_sifts AS
SELECT track, facevw_sift(image) AS sift FROM frames WHERE track LIKE 'person01/%' AND frame = 1;
CREATE TABLE sifts AS TABLE fresh_sifts;
ALTER TABLE sifts ADD PRIMARY KEY (track);

-- SIFT's words come from the stored keypoints, since only that step is exact.
CREATE VIEW fresh_encodings AS
SELECT name AS codebook, track, facevw_track(name, image) AS words,
       facevw_track_query(name, image, 2) AS probe,
       facevw_signature(name, image) FILTER (WHERE name = 'whitened') AS signature
FROM frames, unnest('{whitened, lbp, ldp, intensity, global}'::text[]) name
WHERE track LIKE 'person01/%' GROUP BY name, track
UNION ALL
SELECT 'embedding', track, facevw_track('embedding', embedding), facevw_track_query('embedding', embedding),
       facevw_signature('embedding', embedding)
FROM frames WHERE track LIKE 'person01/%' GROUP BY track
UNION ALL
SELECT 'raw', track, NULL, NULL, facevw_raw_signature(array_agg(embedding))
FROM frames WHERE track LIKE 'person01/%' GROUP BY track
UNION ALL
SELECT 'sift', track, facevw_words('sift', sift), facevw_query('sift', sift), NULL FROM sifts;
CREATE TABLE encodings AS TABLE fresh_encodings;
ALTER TABLE encodings ADD PRIMARY KEY (codebook, track);

CREATE VIEW fresh_descriptors AS
SELECT facevw_descriptor_kind(descriptor) AS kind, track, descriptor
FROM (SELECT track, unnest(ARRAY[facevw_nn(image), facevw_msm(image), facevw_best_shot(image)])
      FROM frames WHERE track LIKE 'person01/%' GROUP BY track
      UNION ALL
      SELECT track, unnest(ARRAY[facevw_scalable_color(image), facevw_edge_histogram(image),
                                 facevw_dct(image), facevw_tamura(image), facevw_gabor(image)])
      FROM frames WHERE track LIKE 'person01/%' AND frame = 1) made (track, descriptor);
CREATE TABLE descriptors AS TABLE fresh_descriptors;
ALTER TABLE descriptors ADD PRIMARY KEY (kind, track);

-- A dump holds only text. The cast shows the bytes in the data files, which pg_upgrade keeps.
CREATE CAST (facequery AS bytea) WITHOUT FUNCTION;
CREATE VIEW fresh_forms AS
SELECT facequery_send(probe) AS sent, probe::bytea AS on_disk
FROM (VALUES ('3 of {-7,10,1048587:5}'::facequery)) one (probe);
CREATE TABLE forms AS TABLE fresh_forms;
ALTER TABLE forms ADD PRIMARY KEY (sent);

CREATE VIEW fresh_scores (question, score) AS
SELECT concat_ws(' ', 'rank', codebook, a.track, b.track), facevw_rank(a.words, b.probe)::float8
FROM encodings a JOIN encodings b USING (codebook)
UNION ALL
SELECT concat_ws(' ', 'similarity', codebook, a.track, b.track), facevw_similarity(a.signature, b.signature)
FROM encodings a JOIN encodings b USING (codebook)
UNION ALL
SELECT concat_ws(' ', kind, a.track, b.track), facevw_compare(kind, a.descriptor, b.descriptor)
FROM descriptors a JOIN descriptors b USING (kind)
UNION ALL
SELECT concat_ws(' ', 'keypoints', a.track, b.track), facevw_sift_distance(a.sift, b.sift) FROM sifts a, sifts b
UNION ALL
SELECT concat_ws(' ', 'search', p.track, s.place, s.track, s.hits), s.similarity
FROM photos p, facevw_search('tracks', 'whitened', p.image, 3) s
UNION ALL
SELECT 'fpir ' || step, facevw_fpir('embedding', 'similarity', step / 10.0, 5) FROM generate_series(1, 6) step;
CREATE TABLE scores AS SELECT * FROM fresh_scores WHERE score IS NOT NULL;
ALTER TABLE scores ADD PRIMARY KEY (question);

-- What is computed in floating point may differ by its rounding.
CREATE VIEW differences (what) AS
SELECT concat_ws(' ', 'encoding', codebook, track)
FROM encodings golden LEFT JOIN fresh_encodings fresh USING (codebook, track)
WHERE golden::text IS DISTINCT FROM fresh::text
UNION ALL
SELECT concat_ws(' ', 'descriptor', kind, track)
FROM descriptors golden LEFT JOIN fresh_descriptors fresh USING (kind, track)
WHERE EXISTS (
    SELECT FROM unnest(facevw_descriptor_values(golden.descriptor)) WITH ORDINALITY a (value, place)
    FULL JOIN unnest(facevw_descriptor_values(fresh.descriptor)) WITH ORDINALITY b (value, place) USING (place)
    WHERE coalesce(abs(a.value - b.value) > (kind NOT IN ('nn', 'best_shot'))::integer, true))
UNION ALL
SELECT 'sift ' || track FROM sifts golden LEFT JOIN fresh_sifts fresh USING (track)
WHERE (facevw_sift_distance(golden.sift, fresh.sift, false, 'Infinity')
       + facevw_sift_distance(fresh.sift, golden.sift, false, 'Infinity') < 10
       AND facevw_sift_similarity(golden.sift, fresh.sift) > 0.98 * facevw_sift_similarity(golden.sift, golden.sift)
      ) IS NOT TRUE
UNION ALL
SELECT 'forms of facequery' FROM (TABLE forms EXCEPT TABLE fresh_forms) changed
UNION ALL
SELECT 'score of ' || question FROM scores golden LEFT JOIN fresh_scores fresh USING (question)
WHERE (abs(golden.score - fresh.score) <= 1e-6 * abs(golden.score)) IS NOT TRUE;

-- Two cases, one of embeddings and one of images.

CREATE ROLE investigator_1 LOGIN IN ROLE facevw_investigator;
CREATE ROLE reviewer_1 LOGIN IN ROLE facevw_reviewer;
CREATE ROLE reviewer_2 LOGIN IN ROLE facevw_reviewer;
SELECT casework.use_codebook('embedding'), casework.use_codebook('whitened');
SELECT casework.open_case('theft', '{"file": "Straße 7"}'), casework.open_case('fraud');
SELECT casework.assign('theft', rolname, split_part(rolname, '_', 1))
FROM pg_roles WHERE rolname ~ '^(investigator|reviewer)_' ORDER BY rolname;
SELECT casework.add_tracks('theft', right(track, 6),
    array_agg(casework.face(track, frame, image, embedding, frame / 3.0, box '(10,10),(74,74.5)')))
FROM frames GROUP BY right(track, 6);
SELECT casework.add_tracks('fraud', 'stills', array_agg(casework.face(track, frame, image))) FROM frames;
SELECT casework.search('fraud', 'find', 'W-2', image) FROM photos WHERE track = 'person02/track1';

SELECT embedding FROM frames WHERE track = 'person02/track1' AND frame = 1 \gset
SET SESSION AUTHORIZATION investigator_1;
SELECT casework.describe_source('theft', 'track1', 'G1', 'Südtor', '2024-07-01 12:00', 'Europe/Berlin', '-1.5 s');
SELECT casework.describe_camera('theft', 'G1', correction_basis => 'the speaking clock');
SELECT casework.request_review(search, '{1}')
FROM casework.search('theft', 'find', 'W-1', track => 'person01/track1', sources => '{track1,track2}') LIMIT 1;
SELECT casework.watch('theft', 'find', 'W-1', 'second', embedding => :'embedding');
SELECT casework.check_watch_list('theft', 'find', 'W-1', min_likeness => 0.95);
SELECT casework.keep_apart('theft', 'person03/track1', 'person03/track2');
SET SESSION AUTHORIZATION reviewer_1;
SELECT casework.observe(ticket, 'ears', 'alike'), casework.review(ticket, 'inconclusive'),
       casework.amend_verdict(ticket, 'same', 'a second look') FROM casework.review_queue;
SET SESSION AUTHORIZATION reviewer_2;
SELECT casework.review(ticket, 'same', 'the ear agrees') FROM casework.review_queue;
RESET SESSION AUTHORIZATION;
SELECT casework.add_person('theft', 'Red cap', '{person01/track1}', '{"alias": "Jürgen"}'), casework.open_references('custody'),
       casework.add_tracks('custody', 'photo', ARRAY[casework.face('known', embedding => :'embedding')]),
       casework.add_person('custody', 'C-1', '{known}'), casework.grant_references('custody', 'theft'),
       casework.mark_track('fraud', 'person03/track2', 'bystander');
SELECT casework.search_references('theft', 'find', 'W-1', 'custody', person => 'Red cap');
SELECT casework.settle_hit(case_name, watch, track, 'dismissed') FROM (TABLE casework.watch_hits LIMIT 1) hit;
SELECT casework.erase_track('theft', 'person02/track2', 'a bystander'), casework.place_hold('theft', 'appeal');

CREATE TABLE heads AS SELECT case_name, casework.log_head(case_name) AS head FROM casework.cases;
ALTER TABLE heads ADD PRIMARY KEY (case_name);
