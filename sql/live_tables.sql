-- facevw_attach, facevw_retrain, and the codebooks that cannot be dropped.
\pset format unaligned
\set SHOW_CONTEXT never

CREATE ROLE regress_owner;
CREATE ROLE regress_colleague;
CREATE SCHEMA live AUTHORIZATION regress_owner;
GRANT SELECT ON frames, crc_table TO regress_owner;
GRANT EXECUTE ON FUNCTION facevw_train, facevw_drop_codebook TO regress_owner, regress_colleague;
SET ROLE regress_owner;
SET search_path = live, public;
CREATE TABLE photos (id serial PRIMARY KEY, note text, image bytea);
INSERT INTO photos (note, image) SELECT track, image FROM frames WHERE frame = 1 ORDER BY track;
SELECT test_face(4, 99) AS photo \gset

-- A bad image stops the set-up, which names its row and changes nothing.
SELECT method FROM facevw_train('street', 'SELECT image FROM photos', method => 'lbp', vocabulary => 160);
INSERT INTO photos VALUES (99, 'cut short', substr(:'photo'::bytea, 1, 200));
SELECT facevw_attach('photos', 'street');
\set SHOW_CONTEXT errors
SELECT count(facevw_signature_of('street', image)) FROM photos;
\set SHOW_CONTEXT never
DELETE FROM photos WHERE id = 99 RETURNING sha256(image);
SELECT facevw_attach('photos', 'street');
SELECT facevw_attach('photos', 'street') AS again;
SELECT indexdef FROM pg_indexes WHERE tablename = 'photos' ORDER BY 1;

-- New and changed rows get their words. A row without an image is blank until it has one.
CREATE VIEW checked AS
SELECT count(*) AS photos, count(*) FILTER (WHERE words = facevw_words('street', image)
                                              AND signature = facevw_signature_of('street', image)) AS current
FROM photos;
INSERT INTO photos (note, image) VALUES ('new', :'photo'), ('later', NULL);
TABLE checked;
UPDATE photos SET image = test_face(5, 98) WHERE note IN ('later', 'p0/t1');
UPDATE photos SET note = upper(note);
TABLE checked;
SELECT place, note FROM facevw_search('photos', 'street', :'photo', 1) JOIN photos ON id::text = track;

-- Rows that a search could not use are refused.
SELECT name FROM facevw_train('other', 'SELECT image FROM photos', method => 'lbp', vocabulary => 160, seed => 1);
SELECT error_of(statement) FROM (VALUES
    ($$UPDATE photos SET signature = NULL WHERE id = 3$$),
    ($$UPDATE photos SET words = facevw_words('other', image) WHERE id = 3$$),
    ($$UPDATE photos SET signature = facevw_signature_of('other', image) WHERE id = 3$$),
    ($$INSERT INTO photos (id, words) SELECT 98, words FROM photos WHERE id = 3$$),
    ($$INSERT INTO photos (id, image) VALUES (98, 'GIF89a')$$),
    ($$SELECT facevw_attach('photos', 'street', 'picture')$$),
    ($$SELECT facevw_attach('photos', 'missing')$$),
    ($$CREATE TABLE essays (image bytea, words text); SELECT facevw_attach('essays', 'street')$$)) calls (statement);

-- A track's frames may be an array, and the table may be partitioned.
CREATE TABLE clips (track text, person integer, images bytea[]) PARTITION BY LIST (person);
CREATE TABLE all_clips PARTITION OF clips DEFAULT;
SELECT facevw_attach('clips', 'street');
INSERT INTO clips SELECT track, person, array_agg(image) FROM frames WHERE person < 3 GROUP BY 1, 2;
CREATE VIEW clips_checked AS
SELECT count(*) AS current
FROM clips NATURAL JOIN (SELECT track, facevw_track('street', image) AS words FROM frames GROUP BY 1) wanted;
TABLE clips_checked;

-- Retraining keeps the name and the method. The table's own triggers find their functions.
CREATE FUNCTION tidy(note text) RETURNS text LANGUAGE sql RETURN lower(note);
CREATE FUNCTION tidy_note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.note := tidy(NEW.note); RETURN NEW; END $$;
CREATE TRIGGER tidy BEFORE UPDATE ON photos FOR EACH ROW EXECUTE FUNCTION tidy_note();
SELECT tag AS old_tag FROM facevw_codebooks WHERE name = 'street' \gset
SELECT method, tag <> :old_tag AS is_new FROM facevw_retrain('street', 'SELECT image FROM photos', vocabulary => 80);
TABLE checked;
TABLE clips_checked;
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT name FROM facevw_retrain('street', 'SELECT image FROM photos', vocabulary => 160);
ROLLBACK;

-- Stored words keep their codebook, also from a role that cannot see them.
CREATE TABLE copies AS SELECT facevw_words('other', image) AS words FROM photos;
SET ROLE regress_colleague;
SELECT facevw_drop_codebook('street');
SELECT facevw_drop_codebook('other');
SET ROLE regress_owner;
SELECT name FROM facevw_retrain('other', 'SELECT image FROM photos', vocabulary => 80);
BEGIN;
SELECT facevw_drop_codebook('street');
SELECT name FROM facevw_train('street', 'SELECT image FROM photos', method => 'intensity');
COMMIT;

-- One transaction can replace it by hand.
BEGIN;
SELECT name FROM facevw_retrain('other', 'SELECT image FROM photos', vocabulary => 96);
UPDATE copies SET words = facevw_words('other', :'photo');
COMMIT;

-- Any role may attach a table. Its triggers, and the functions that planning calls for its indexes,
-- never get the rights of whoever replaces or drops the codebook.
CREATE FUNCTION owner_only() RETURNS integer LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    ASSERT current_user = 'regress_owner', 'running as ' || current_user;
    RETURN 0;
END $$;
CREATE OR REPLACE FUNCTION tidy(note text) RETURNS text LANGUAGE sql RETURN note || owner_only();
CREATE INDEX ON copies ((words[1] + owner_only()));
ALTER TABLE photos ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
GRANT ALL ON photos, clips TO regress_colleague;
GRANT USAGE ON SCHEMA live TO regress_colleague;
RESET ROLE;
SELECT name, current_user = session_user AS is_back
FROM facevw_retrain('street', 'SELECT image FROM photos', vocabulary => 112);
TABLE clips_checked;
GRANT SELECT ON frames TO regress_colleague;
SET ROLE regress_colleague;
SELECT name FROM facevw_retrain('street', 'SELECT image FROM frames', vocabulary => 128);

RESET ROLE;
RESET search_path;
SET client_min_messages = warning;
DROP OWNED BY regress_owner, regress_colleague CASCADE;
DROP ROLE regress_owner, regress_colleague;
SELECT count(facevw_drop_codebook(name)) AS dropped FROM facevw_codebooks;
