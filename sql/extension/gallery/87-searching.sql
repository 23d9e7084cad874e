-- What "facevw search" and "facevw export" call to read a table. casework_internal has the same
-- functions for a case.

CREATE FUNCTION facevw_internal.sources_of(frames regclass) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF num_nulls(facevw_internal.columns_beside(frames, '_sources'), facevw_internal.columns_beside(frames, '_tracks')) > 0 THEN
        RAISE undefined_table USING MESSAGE = 'nothing has been ingested into this table',
            HINT = 'Check the table and the database, or run "facevw ingest" first.';
    END IF;
    RETURN facevw_internal.name_beside(frames, '_sources');
END $$;
COMMENT ON FUNCTION facevw_internal.sources_of IS 'internal: a gallery''s table of sources, or an error';

CREATE FUNCTION facevw_internal.gallery_model(frames regclass, wanted text, OUT model text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
BEGIN
    PERFORM facevw_internal.sources_of(frames); -- raises the error for a table that is no gallery
    IF facevw_internal.method_of(frames) = 'embedding' THEN
        EXECUTE format('SELECT model FROM %s WHERE examination IS NOT NULL ORDER BY examination LIMIT 1', frames) INTO model;
    END IF;
    model := facevw_internal.check_model(model, wanted);
END $$;
COMMENT ON FUNCTION facevw_internal.gallery_model IS
    'internal: the model whose embeddings rank a gallery, or NULL; an error if another is wanted';

-- A calibration holds for the codebook's own scores, so the rate is read from those, whatever ranks the list.
-- Without one, the rate comes from what is known of the model.
CREATE FUNCTION facevw_internal.search_gallery(frames regclass, probe_image bytea, embeddings real[], candidates integer)
RETURNS TABLE (place integer, track text, source text, "time" numeric, score numeric, face_size integer,
               false_positive_rate real, hits integer, track_start numeric, track_end numeric,
               face_left integer, face_top integer, sha256 text, confidence numeric, quality numeric, remark text,
               rate_from text, image text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    sources text := facevw_internal.sources_of(frames);
    tracks text := @extschema@.facevw_collection(frames);
    method text := facevw_internal.method_of(frames);
    calibrated text := facevw_internal.calibrated_score(tracks);
    model text := facevw_internal.gallery_model(frames, NULL);
    rate_from text := facevw_internal.rate_source(calibrated, model);
    probe record;
    present bigint;
BEGIN
    -- Hashes spread evenly, so the 2,000th lowest tells the number of tracks to a few percent, at a fixed cost.
    EXECUTE format('SELECT CASE count(*) WHEN 2000 THEN greatest(2000, 1999 * 2 ^ 32 / (max(hash) + 2 ^ 31 + 1)) ELSE count(*) END
                    FROM (SELECT hashtext(track) AS hash FROM %s ORDER BY 1 LIMIT 2000) lowest', tracks) INTO present;
    IF present = 0 THEN
        RAISE no_data_found USING MESSAGE = format('%s holds no face to search', frames),
            HINT = format('%s says what was examined.', sources);
    END IF;
    probe := facevw_internal.encode_probe(tracks, method, ARRAY[probe_image], embeddings);

    RETURN QUERY EXECUTE format($sql$
        SELECT place::integer, c.track, source, round(time::numeric, 3), round(similarity::numeric, 4), width(box)::integer,
               CASE $8 WHEN 'model' THEN facevw_internal.model_fpir($9, similarity, $10, width(box)::integer, $7)::real
               WHEN 'calibration' THEN @extschema@.facevw_fpir($1, $6, CASE $6 WHEN 'hits' THEN hits
                   ELSE @extschema@.facevw_similarity(signature, $3) END::float8, $7, NULL::bigint)::real END,
               hits, round(track_start::numeric, 3), round(track_end::numeric, 3), (box[1])[0]::integer,
               (box[1])[1]::integer, sha256, round(confidence::numeric, 2), round(quality::numeric, 2),
               facevw_internal.quality_remark(quality), $8, translate(encode(image, 'base64'), E'\n', '')
        FROM (%3$s) c,
             LATERAL (SELECT @extschema@.facevw_rank(words::integer[], $2) AS hits, signature FROM %2$s WHERE track = c.track OFFSET 0) t,
             LATERAL (SELECT source, time, box, track_start, track_end, sha256, confidence, %4$s AS quality, image FROM %1$s
                      WHERE track = c.track ORDER BY facevw_internal.frame_rank(image, %4$s, confidence, box) DESC, frame LIMIT 1) f
        ORDER BY 1$sql$, frames, tracks,
        CASE WHEN method <> 'embedding' THEN
            'SELECT place, track, similarity FROM @extschema@.facevw_search($1::regclass, $1, $2, $5, probe_signature => $3)'
        ELSE format(
            'SELECT row_number() OVER (ORDER BY distance, track) AS place, track, 1 - distance AS similarity
             FROM (SELECT track, mean_embedding OPERATOR(@extschema@.<=>) $4 AS distance FROM %s ORDER BY 2, 1 LIMIT $5) nearest',
            CASE WHEN 'mean_embedding' = ANY (facevw_internal.columns_beside(frames, '_tracks')) THEN tracks
                 -- Until its next refresh, a gallery of 0.1.0 is searched through its frames.
                 ELSE format('(SELECT track, @extschema@.facevw_embedding(embedding::real[]) AS mean_embedding FROM %s
                               WHERE (track, embedding) IS NOT NULL GROUP BY 1) t', frames) END) END,
        facevw_internal.quality_sql(frames))
    USING tracks, probe.query, probe.signature, probe.embedding, candidates, calibrated, present,
          rate_from, model, facevw_internal.face_width(probe_image);
END $$;
COMMENT ON FUNCTION facevw_internal.search_gallery IS 'internal: the tracks most like a probe, each with its best frame';

CREATE FUNCTION facevw_internal.coverage(frames regclass, OUT coverage text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format($sql$
        SELECT concat(
            (SELECT 'Rows without an embedding, as from "facevw load", were not searched. '
             FROM %s WHERE embedding IS NULL AND $1 = 'embedding' ORDER BY track LIMIT 1),
            facevw_internal.describe_coverage(ARRAY(
                SELECT ROW(coalesce(sha256, source), status, settings, smallest_face)::facevw_internal.examination
                FROM %s ORDER BY id)))
        $sql$, frames, facevw_internal.sources_of(frames))
    INTO coverage USING facevw_internal.method_of(frames);
END $$;
COMMENT ON FUNCTION facevw_internal.coverage IS 'internal: says what a search of the gallery has covered';

CREATE FUNCTION facevw_internal.find_frame(frames regclass, track text, frame integer)
RETURNS TABLE (source text, sha256 text, "time" float8, origin text, stream integer)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY EXECUTE format($sql$
        SELECT s.source, f.sha256, f.time, jsonb_pretty(to_jsonb(f) - '{image,embedding,moved_model,moved_embedding}'::text[]),
               coalesce((to_jsonb(f) ->> 'stream')::integer, 1) -- a table of 0.1.0 lacks the column
        FROM (SELECT * FROM %1$s WHERE track = $1 AND $2 IN (0, frame)
              ORDER BY facevw_internal.frame_rank(image, %3$s, confidence, box) DESC, frame LIMIT 1) f
        JOIN %2$s s USING (sha256) ORDER BY s.id$sql$,
        frames, facevw_internal.sources_of(frames), facevw_internal.quality_sql(frames))
    USING track, frame;
END $$;
COMMENT ON FUNCTION facevw_internal.find_frame IS
    'internal: a track''s frame of that number, or for 0 its best, once for each path of its file';

