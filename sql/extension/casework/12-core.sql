-- The functions that call the core's public ones. The planner inlines the small ones.
--
-- Those that need rights on the core run as their owner. A GRANT here would make all present rights
-- on its object count as the extension's own, and pg_dump would leave an administrator's out.
-- What the others call is listed in the core's 95-privileges.sql.

SELECT pg_catalog.set_config('search_path', concat('casework_store, ', extnamespace::regnamespace, ', pg_temp'), true)
FROM pg_extension WHERE extname = 'facevw';

CREATE VIEW codebooks AS
SELECT name, tag, digest, method, grid, global_index, dimensions,
       facevw_internal.has_signatures(method) AS has_signatures, facevw_internal.calibrated_score(name)
FROM facevw_codebooks;
COMMENT ON VIEW codebooks IS 'what casework needs to know of each codebook';

CREATE FUNCTION find_codebook(codebook text) RETURNS codebooks LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
BEGIN
    RETURN (SELECT b FROM codebooks b WHERE name = codebook);
END $$;
COMMENT ON FUNCTION find_codebook IS 'the codebook of this name, or NULL';

CREATE FUNCTION hits(words integer[], probe query) RETURNS integer LANGUAGE sql IMMUTABLE
RETURN -(words <#> probe::facequery);
COMMENT ON FUNCTION hits IS 'the weighted count of shared words';

CREATE FUNCTION distance(a real[], b real[]) RETURNS float8 LANGUAGE sql IMMUTABLE
RETURN a <=> b;
COMMENT ON FUNCTION distance IS 'the <=> operator';

CREATE FUNCTION similarity(a signature, b signature) RETURNS real LANGUAGE sql IMMUTABLE
RETURN facevw_similarity(a::facesignature, b::facesignature);
COMMENT ON FUNCTION similarity IS 'facevw_similarity';

CREATE FUNCTION raw_signature(embeddings real[]) RETURNS signature LANGUAGE sql IMMUTABLE
RETURN facevw_raw_signature(embeddings);
COMMENT ON FUNCTION raw_signature IS 'facevw_raw_signature';

CREATE FUNCTION region_hits(words integer[], probe query) RETURNS integer[] LANGUAGE sql IMMUTABLE
RETURN (SELECT pg_catalog.array_agg(ARRAY[region, hits])
        FROM facevw_explain(words, probe::facequery));
COMMENT ON FUNCTION region_hits IS 'facevw_explain, as an array';

CREATE FUNCTION leaders(signatures signature[], least_likeness float8, apart integer[])
RETURNS integer[] LANGUAGE sql IMMUTABLE
RETURN facevw_group(signatures::facesignature[], least_likeness, apart);
COMMENT ON FUNCTION leaders IS 'facevw_group';

CREATE FUNCTION thumbnail(image bytea) RETURNS bytea LANGUAGE sql IMMUTABLE
RETURN facevw_thumbnail(image);
COMMENT ON FUNCTION thumbnail IS 'facevw_thumbnail';

CREATE FUNCTION image_problem(image bytea) RETURNS text LANGUAGE sql IMMUTABLE
RETURN (SELECT problem FROM facevw_inspect(image) WHERE contrast IS NULL);
COMMENT ON FUNCTION image_problem IS 'why an image cannot be read as a face crop, or NULL';

CREATE FUNCTION fpir_curve(codebook text, score text, gallery bigint)
RETURNS TABLE (threshold float8, fpir float8) LANGUAGE sql STABLE SECURITY DEFINER
BEGIN ATOMIC
    SELECT * FROM facevw_fpir_curve(codebook, score, gallery, NULL::bigint);
END;
COMMENT ON FUNCTION fpir_curve IS 'facevw_fpir_curve';

-- The core's queries can use the indexes of these rows only if they have their condition.
CREATE VIEW pixel_tracks AS SELECT track_id, words, signature::facesignature FROM tracks WHERE kind = 'image';
COMMENT ON VIEW pixel_tracks IS 'the tracks that are searched by their words';
-- The core makes sure that a search misses no row for want of these.
CREATE INDEX tracks_unfilled ON tracks (track_id) WHERE kind = 'image' AND (words IS NULL OR signature::facesignature IS NULL);

CREATE FUNCTION best_by_words(track_ids bigint[], codebook text, probe query, signature signature, wanted integer)
RETURNS bigint[] LANGUAGE sql STABLE SECURITY DEFINER
RETURN facevw_internal.best_among(track_ids, 'pixel_tracks', codebook, probe, signature, wanted);
COMMENT ON FUNCTION best_by_words IS 'facevw_search_among';

CREATE FUNCTION drop_codebook(codebook text) RETURNS void LANGUAGE sql
RETURN facevw_drop_codebook(codebook);
COMMENT ON FUNCTION drop_codebook IS 'facevw_drop_codebook';

SET LOCAL search_path = casework_store, pg_temp;

