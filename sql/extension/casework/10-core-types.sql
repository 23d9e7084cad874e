-- The columns and the index that have the core's types. The core may be in any schema, and before
-- PostgreSQL 16 a script has no name for that, so here and in 12-core.sql @core@ is replaced.

DO $bind$ BEGIN EXECUTE replace($core$

CREATE DOMAIN signature AS @core@.facesignature;
COMMENT ON DOMAIN signature IS 'facesignature';
CREATE DOMAIN query AS @core@.facequery;
COMMENT ON DOMAIN query IS 'facequery';

-- The raw signature is the embedding in the form that facevw_group takes.
ALTER TABLE tracks ADD signature signature, ADD raw_signature signature, ADD embedding real[];
ALTER TABLE tracks ADD mark text; -- 'no face' or 'bystander'
ALTER TABLE tracks ALTER embedding SET STORAGE MAIN;
CREATE INDEX tracks_by_image ON tracks USING gin (words @core@.facevw_ops)
    WITH (fastupdate = off) WHERE kind = 'image';

$core$, '@core@', (SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'facevw'));
END $bind$;

