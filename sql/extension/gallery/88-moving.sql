-- What "facevw models move" calls to give a table the embeddings of another model. casework_internal
-- has the same functions for a case.
--
-- The new embeddings gather in columns of their own, so the gallery serves its old model until the
-- last step, an interrupted move loses nothing, and deleting a frame deletes both its embeddings.
-- The client calls finish_move, and works through frames_to_move for as long as that finds frames left.

CREATE FUNCTION facevw_internal.check_move(method text, unmovable_track text) RETURNS void
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF method IS DISTINCT FROM 'embedding' THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'the gallery is not searched by embeddings',
            HINT = 'There is nothing to move in an empty gallery, or in one of a pixel method.';
    ELSIF unmovable_track IS NOT NULL THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('track "%s" has a frame without a picture from facevw ingest', unmovable_track),
            HINT = 'A move reads the aligned pictures that ingest stores. Remove the track, or fill a new gallery.';
    END IF;
END $$;
COMMENT ON FUNCTION facevw_internal.check_move IS 'internal: refuses a gallery that cannot be moved to another model';

-- A moved face names its picture by its track and, as its source, the digest that the last call gave.
CREATE FUNCTION facevw_internal.frames_to_move(
    frames regclass, model text, after_track text DEFAULT NULL, moved facevw_internal.face[] DEFAULT '{}')
RETURNS TABLE (track text, digest text, image bytea)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(facevw_internal.lock_key(frames, 'files'));
    EXECUTE format($sql$
        UPDATE %s f SET moved_model = $1, moved_embedding = new.embedding FROM unnest($2) new
        WHERE f.track = ANY ($3) AND f.track = new.track AND encode(sha256(f.image), 'hex') = new.source$sql$, frames)
    USING model, moved, ARRAY(SELECT DISTINCT face.track FROM unnest(moved) face);
    RETURN QUERY EXECUTE format($sql$
        SELECT track, encode(sha256(image), 'hex'), image FROM %s
        WHERE track %s $2 AND embedding IS NOT NULL AND moved_model IS DISTINCT FROM $1 AND image IS NOT NULL
        ORDER BY track FETCH FIRST 200 ROWS WITH TIES$sql$, frames, CASE WHEN after_track IS NULL THEN '>=' ELSE '>' END)
    USING model, coalesce(after_track, '');
END $$;
COMMENT ON FUNCTION facevw_internal.frames_to_move IS 'internal: stores new embeddings, and gives the pictures of the next tracks that lack them';

-- The codebook goes, and with it any calibration, since both belong to the old model. The triggers
-- then make a new one and encode all tracks.
CREATE FUNCTION facevw_internal.finish_move(frames regclass, model text, OUT total bigint, OUT done bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
    sources text := facevw_internal.sources_of(frames); -- raises the error for a table that is no gallery
    tracks text := @extschema@.facevw_collection(frames);
    unmovable text;
    drop_indexes text;
    create_indexes text;
BEGIN
    EXECUTE format('SELECT min(track) FROM %s WHERE embedding IS NOT NULL AND num_nulls(image, examination) > 0', frames)
    INTO unmovable;
    PERFORM facevw_internal.check_move(facevw_internal.method_of(frames), unmovable);
    PERFORM facevw_internal.open_gallery(frames, NULL);
    IF NOT 'moved_model' = ANY (facevw_internal.columns_beside(frames, '')) THEN
        EXECUTE format('ALTER TABLE %s ADD moved_model text, ADD moved_embedding real[]', frames);
    END IF;
    -- Searches are locked out only if nothing seems left, and the frames are then counted again.
    FOR pass IN 1..2 LOOP
        EXECUTE format('SELECT count(*), count(*) FILTER (WHERE moved_model = $1) FROM %s WHERE embedding IS NOT NULL', frames)
        INTO total, done USING model;
        IF done < total THEN
            RETURN;
        END IF;
        EXECUTE format('LOCK %s', frames);
    END LOOP;

    PERFORM @extschema@.facevw_drop_codebook(name) FROM @extschema@.facevw_codebooks WHERE name = tracks;
    -- An exact index holds embeddings of one length, so it is built anew.
    SELECT coalesce(string_agg(format('DROP INDEX %s', oid::regclass), ';'), ''),
           coalesce(string_agg(pg_get_indexdef(oid), ';'), '') INTO drop_indexes, create_indexes
    FROM pg_class JOIN pg_index ON indexrelid = oid
    WHERE indrelid = tracks::regclass AND relam = (SELECT oid FROM pg_am WHERE amname = 'facevw');
    EXECUTE drop_indexes;
    EXECUTE format('UPDATE %s SET embedding = moved_embedding, model = $1, moved_model = NULL, moved_embedding = NULL
                    WHERE embedding IS NOT NULL', frames) USING model;
    PERFORM @extschema@.facevw_refresh(frames, '{}');
    EXECUTE create_indexes;
    EXECUTE format('ALTER TABLE %s DROP moved_model, DROP moved_embedding', frames);
END $$;
COMMENT ON FUNCTION facevw_internal.finish_move IS 'internal: counts the frames, and switches to the new embeddings if all have one';
