-- All that names the core, which may be in any schema. The planner inlines the small functions.
--
-- Those that need rights on the core run as their owner. A GRANT here would make all present rights
-- on its object count as the extension's own, and pg_dump would leave an administrator's out.
-- What the others call is listed in the core's 95-privileges.sql.

DO $bind$ BEGIN EXECUTE replace($core$

CREATE DOMAIN signature AS @core@.facesignature;
COMMENT ON DOMAIN signature IS 'facesignature';
CREATE DOMAIN query AS @core@.facequery;
COMMENT ON DOMAIN query IS 'facequery';

-- A signature's scale depends on its codebook. Thresholds need one that does not, so a track of
-- embeddings also has a raw signature. With pixels, the likeness is the similarity.
ALTER TABLE tracks ADD signature signature, ADD raw_signature signature;
CREATE INDEX tracks_by_image ON tracks USING gin (words @core@.facevw_ops)
    WITH (fastupdate = off) WHERE kind = 'image';
CREATE INDEX tracks_by_embedding ON tracks USING gin (words @core@.facevw_ops)
    WITH (fastupdate = off) WHERE kind = 'embedding';

CREATE VIEW codebooks AS
SELECT g.kind, b.name, b.tag, b.digest, b.method, b.grid, b.global_index, b.dimensions, g.model,
       facevw_internal.has_signatures(b.method) AS has_signatures,
       (SELECT array_agg(c.score) FROM @core@.facevw_calibration_store c
        WHERE c.codebook = b.name) AS calibrated
FROM galleries g JOIN @core@.facevw_codebooks b ON b.name = g.codebook;
COMMENT ON VIEW codebooks IS 'the codebook of each kind';

CREATE FUNCTION matches(words integer[], probe query) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN words OPERATOR(@core@.@@) probe::@core@.facequery;
COMMENT ON FUNCTION matches IS 'the @@ operator';

CREATE FUNCTION distance(words integer[], probe query) RETURNS integer LANGUAGE sql IMMUTABLE
RETURN words OPERATOR(@core@.<#>) probe::@core@.facequery;
COMMENT ON FUNCTION distance IS 'the <#> operator';

CREATE FUNCTION is_blank(probe query) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN cardinality(@core@.facevw_query_weights(probe::@core@.facequery)) = 0;
COMMENT ON FUNCTION is_blank IS 'whether a probe has no words';

CREATE FUNCTION similarity(a signature, b signature) RETURNS real LANGUAGE sql IMMUTABLE
RETURN @core@.facevw_similarity(a::@core@.facesignature, b::@core@.facesignature);
COMMENT ON FUNCTION similarity IS 'facevw_similarity';

CREATE FUNCTION raw_signature(embeddings real[]) RETURNS signature LANGUAGE sql IMMUTABLE
RETURN @core@.facevw_raw_signature(embeddings);
COMMENT ON FUNCTION raw_signature IS 'facevw_raw_signature';

CREATE FUNCTION region_hits(words integer[], probe query) RETURNS integer[] LANGUAGE sql IMMUTABLE
RETURN (SELECT array_agg(ARRAY[region, hits])
        FROM @core@.facevw_explain(words, probe::@core@.facequery));
COMMENT ON FUNCTION region_hits IS 'facevw_explain, as an array';

CREATE FUNCTION leaders(signatures signature[], least_likeness float8, apart integer[])
RETURNS integer[] LANGUAGE sql IMMUTABLE
RETURN @core@.facevw_group(signatures::@core@.facesignature[], least_likeness, apart);
COMMENT ON FUNCTION leaders IS 'facevw_group';

CREATE FUNCTION thumbnail(image bytea) RETURNS bytea LANGUAGE sql IMMUTABLE
RETURN @core@.facevw_thumbnail(image);
COMMENT ON FUNCTION thumbnail IS 'facevw_thumbnail';

CREATE FUNCTION image_problem(image bytea) RETURNS text LANGUAGE sql IMMUTABLE
RETURN (SELECT problem FROM @core@.facevw_inspect(image) WHERE contrast IS NULL);
COMMENT ON FUNCTION image_problem IS 'why an image cannot be read as a face crop, or NULL';

CREATE FUNCTION fpir_curve(codebook text, score text, gallery bigint)
RETURNS TABLE (threshold float8, fpir float8) LANGUAGE sql STABLE SECURITY DEFINER
BEGIN ATOMIC
    SELECT * FROM @core@.facevw_fpir_curve(codebook, score, gallery, NULL::bigint);
END;
COMMENT ON FUNCTION fpir_curve IS 'facevw_fpir_curve';

CREATE FUNCTION encode_tracks(book codebooks, track_ids bigint[])
RETURNS TABLE (track_id bigint, words integer[], signature signature, raw_signature signature)
LANGUAGE sql STABLE SECURITY DEFINER
BEGIN ATOMIC
    SELECT f.track_id, @core@.facevw_track(book.name, f.image),
           @core@.facevw_signature(book.name, f.image) FILTER (WHERE book.has_signatures), NULL
    FROM frames f WHERE book.kind = 'image' AND f.track_id = ANY (track_ids) GROUP BY 1
    UNION ALL
    SELECT f.track_id, @core@.facevw_track(book.name, f.embedding),
           @core@.facevw_signature(book.name, f.embedding),
           @core@.facevw_raw_signature(array_agg(f.embedding))
    FROM frames f WHERE book.kind = 'embedding' AND f.track_id = ANY (track_ids) GROUP BY 1;
END;
COMMENT ON FUNCTION encode_tracks IS 'the words and signatures of stored tracks';

CREATE FUNCTION encode_probe(
    book codebooks, images bytea[], embeddings real[],
    OUT query query, OUT signature signature, OUT raw_signature signature)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
BEGIN
    IF book.kind = 'image' THEN
        SELECT @core@.facevw_track_query(book.name, image),
               @core@.facevw_signature(book.name, image) FILTER (WHERE book.has_signatures)
        INTO query, signature FROM unnest(images) image;
    ELSE
        raw_signature := @core@.facevw_raw_signature(embeddings);
        SELECT @core@.facevw_track_query(book.name, one), @core@.facevw_signature(book.name, one)
        INTO query, signature
        FROM (SELECT ARRAY(SELECT unnest(embeddings[i:i])) AS one
              FROM generate_subscripts(embeddings, 1) i OFFSET 0) each_one;
    END IF;
END $$;
COMMENT ON FUNCTION encode_probe IS 'a probe from images, or from a two-dimensional array of embeddings';

CREATE FUNCTION train(kind text) RETURNS text LANGUAGE sql
RETURN (SELECT name FROM @core@.facevw_train(new_id('casework-' || kind || '-'), format(
    'SELECT track_id AS track, f.%I FROM casework_store.frames f '
    'JOIN casework_store.tracks t USING (track_id) WHERE t.kind = %L ORDER BY track_id, f.frame',
    kind, kind), NULL::text, NULL::integer, 0, NULL::integer, false));
COMMENT ON FUNCTION train IS 'trains a codebook on all tracks of a kind, and gives its name';

CREATE FUNCTION drop_codebook(codebook text) RETURNS void LANGUAGE sql
RETURN @core@.facevw_drop_codebook(codebook);
COMMENT ON FUNCTION drop_codebook IS 'facevw_drop_codebook';

CREATE FUNCTION kind_of(codebook text) RETURNS text LANGUAGE sql STABLE
RETURN CASE (facevw_internal.codebook_named(codebook)).method WHEN 'embedding' THEN 'embedding' ELSE 'image' END;
COMMENT ON FUNCTION kind_of IS 'what a codebook encodes, or an error if there is none of that name';

CREATE FUNCTION rewrite_codebooks() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    CLUSTER @core@.facevw_codebook_store USING facevw_codebook_store_pkey;
END $$;
COMMENT ON FUNCTION rewrite_codebooks IS 'removes dropped codebooks from the data files';

$core$, '@core@', (SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'facevw'));
END $bind$;

