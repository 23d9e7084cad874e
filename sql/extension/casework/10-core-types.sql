-- The columns and the index that have the core's types. The core's schema is on the path only here and
-- in 12-core.sql. Another role may have put an overload there, so each call in these two files either
-- matches its routine's types exactly or names its schema.

SELECT pg_catalog.set_config('search_path', concat('casework_store, ', extnamespace::regnamespace, ', pg_temp'), true)
FROM pg_extension WHERE extname = 'facevw';

CREATE DOMAIN signature AS facesignature;
COMMENT ON DOMAIN signature IS 'facesignature';
CREATE DOMAIN query AS facequery;
COMMENT ON DOMAIN query IS 'facequery';

-- The raw signature is the embedding in the form that facevw_group takes.
ALTER TABLE tracks ADD signature signature, ADD raw_signature signature, ADD embedding real[];
ALTER TABLE tracks ADD mark text; -- 'no face' or 'bystander'
ALTER TABLE tracks ALTER embedding SET STORAGE MAIN;
CREATE INDEX tracks_by_image ON tracks USING gin (words facevw_ops)
    WITH (fastupdate = off) WHERE kind = 'image';

SET LOCAL search_path = casework_store, pg_temp;

