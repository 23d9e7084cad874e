-- A table as a gallery. Beside a table of frames NAME stand NAME_tracks, a codebook of that name and,
-- after "facevw ingest", NAME_sources. They belong to the user, and 0.1.0 may have made them.
--
-- Locks are taken in this order: the gallery's files, its codebook, and its tracks in the order of
-- their names. Writers share the codebook, so they wait for each other only on the same track.

CREATE FUNCTION facevw_internal.name_beside(frames regclass, ending text) RETURNS text
LANGUAGE sql STABLE STRICT PARALLEL SAFE
RETURN (SELECT format('%s.%I', relnamespace::regnamespace, relname || ending) FROM pg_class WHERE oid = frames);
COMMENT ON FUNCTION facevw_internal.name_beside IS 'internal: the qualified name of a table beside the frames';

CREATE FUNCTION facevw_collection(frames regclass) RETURNS text
LANGUAGE sql STABLE STRICT PARALLEL SAFE
RETURN facevw_internal.name_beside(frames, '_tracks');
COMMENT ON FUNCTION facevw_collection IS
    'the name of the track table that facevw_refresh keeps for a table of frames, and of its codebook';

-- This reads the catalog, since the cache behind to_regclass may be older than an advisory lock.
CREATE FUNCTION facevw_internal.columns_beside(frames regclass, ending text) RETURNS name[] LANGUAGE sql STABLE
RETURN (SELECT array_agg(attname) FROM pg_class f JOIN pg_class t USING (relnamespace) JOIN pg_attribute ON attrelid = t.oid
        WHERE f.oid = frames AND t.relname = (f.relname || ending)::name);
COMMENT ON FUNCTION facevw_internal.columns_beside IS 'internal: that table''s columns, or NULL if it does not exist';

CREATE FUNCTION facevw_internal.quality_sql(frames regclass) RETURNS text LANGUAGE sql STABLE
RETURN CASE WHEN 'face_quality' = ANY (facevw_internal.columns_beside(frames, '')) THEN 'face_quality' ELSE 'NULL' END
       || '::real';
COMMENT ON FUNCTION facevw_internal.quality_sql IS 'internal: an expression for a frame''s quality, which a table may lack';

CREATE FUNCTION facevw_internal.lock_key(frames regclass, part text) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN hashtext('facevw ' || part)::bigint << 32 | frames::oid::bigint;
COMMENT ON FUNCTION facevw_internal.lock_key IS 'internal: the advisory lock on a gallery''s files or codebook';

-- The method is the argument of the triggers, so it follows the table through renames and dumps.
CREATE FUNCTION facevw_internal.method_of(frames regclass) RETURNS text LANGUAGE sql STABLE
RETURN coalesce(
    (SELECT encode(rtrim(tgargs, '\x00'::bytea), 'escape') FROM pg_trigger
     WHERE tgrelid = frames AND tgname = 'facevw_follow_insert' AND tgnargs = 1),
    CASE WHEN facevw_internal.columns_beside(frames, '_tracks') IS NOT NULL THEN coalesce(
        (SELECT method FROM facevw_codebooks WHERE name = facevw_collection(frames)), 'embedding') END);
COMMENT ON FUNCTION facevw_internal.method_of IS 'internal: a gallery''s method, or NULL if the table is no gallery yet';

-- The track tables of 0.1.0 lack the column mean_embedding, and get it here.
CREATE FUNCTION facevw_internal.build_track_table(frames regclass, method text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    tracks text := @extschema@.facevw_collection(frames);
BEGIN
    IF facevw_internal.columns_beside(frames, '_tracks') IS NULL THEN
        -- Every search would read the whole pending list, so fastupdate is off.
        EXECUTE format('CREATE TABLE %1$s (track text PRIMARY KEY, frames integer NOT NULL, digest numeric NOT NULL,
                            in_training boolean NOT NULL, words @extschema@.facewords NOT NULL,
                            signature @extschema@.facesignature);
                        CREATE INDEX ON %1$s USING gin (words @extschema@.facevw_ops) WITH (fastupdate = off)', tracks);
    END IF;
    EXECUTE format('ALTER TABLE %s ADD mean_embedding real[], ALTER mean_embedding SET STORAGE MAIN', tracks);
    EXECUTE format('CREATE INDEX ON %s ((words[1]))', tracks); -- for the check that a dropped codebook is not in use
    EXECUTE format('CREATE INDEX ON %s (hashtext(track)) INCLUDE (track)', tracks); -- for search_gallery's count
    EXECUTE format(CASE method WHEN 'embedding' THEN 'CREATE INDEX ON %s USING facevw (mean_embedding)'
                   ELSE 'CREATE INDEX ON %s (in_training) WHERE in_training' END, tracks);
END $$;
COMMENT ON FUNCTION facevw_internal.build_track_table IS 'internal: creates or completes a gallery''s track table';

-- Looks at the tracks "among", or at all if that is NULL. Rows are updated in place, so that users'
-- own columns and the rows that refer to them stay.
--
-- Another writer may create a track while the first pass waits for it. After that pass this
-- transaction holds all its tracks' rows, so the second one sees their final frames.
CREATE FUNCTION facevw_internal.encode_changes(frames regclass, method text, among text[], is_retrained boolean)
RETURNS bigint LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    tracks text := @extschema@.facevw_collection(frames);
    tag integer := (SELECT tag FROM @extschema@.facevw_codebooks WHERE name = tracks);
    input text := CASE method WHEN 'embedding' THEN 'embedding' ELSE 'image' END;
    mean text := CASE WHEN method = 'embedding'
                       AND 'mean_embedding' = ANY (facevw_internal.columns_beside(frames, '_tracks'))
                      THEN ', mean_embedding' END;
    -- The sum ignores the order of rows, and the binary form all settings. Its first 8 bytes are
    -- left out, since they hold the type's OID, which a restore may change.
    grouped text := format($sql$
        SELECT track::text, array_agg(facevw_internal.face(%2$s => %2$s::%3$s, quality => %4$s)) AS faces,
               sum(('x' || encode(sha256(substr(record_send(ROW(%2$s)), 9) || coalesce(float4send(%4$s), '')), 'hex'))
                   ::bit(64)::bigint) AS digest
        FROM %1$s WHERE %2$s IS NOT NULL AND track IS NOT NULL AND ($1 IS NULL OR track::text = ANY ($1)) GROUP BY 1
        $sql$, frames, input, CASE input WHEN 'image' THEN 'bytea' ELSE 'real[]' END, facevw_internal.quality_sql(frames));
    written bigint;
    encoded bigint := 0;
BEGIN
    FOR pass IN 1..2 LOOP
        EXECUTE format('SELECT array_agg(track) FROM (%s) g
                        FULL JOIN (SELECT * FROM %s WHERE $1 IS NULL OR track = ANY ($1)) t USING (track)
                        WHERE $3 OR g.digest IS NULL OR t.words[1] <> $2 OR g.digest <> t.digest
                           OR num_nulls(t.digest %s) > 0', grouped, tracks, mean)
        INTO among USING among, tag, is_retrained AND pass = 1;
        EXIT WHEN among IS NULL;

        EXECUTE format('SELECT FROM %s WHERE track = ANY ($1) ORDER BY track FOR NO KEY UPDATE', tracks) USING among;
        EXECUTE format('DELETE FROM %s WHERE track = ANY (ARRAY(SELECT unnest($1) EXCEPT SELECT track FROM (%s) g))',
                       tracks, grouped) USING among;
        EXECUTE format('INSERT INTO %1$s AS t (track, frames, digest, in_training, words, signature %3$s)
                        SELECT track, cardinality(faces), digest, $4, words, signature %3$s
                        FROM (%2$s ORDER BY 1) g, facevw_internal.encode_track($2, $3, faces) e (words, signature, mean_embedding)
                        ON CONFLICT (track) DO UPDATE SET (in_training, frames, digest, words, signature %3$s) =
                            (SELECT t.in_training OR $4, frames, digest, words, signature %3$s FROM (SELECT excluded.*) e)',
                       tracks, grouped, mean)
        USING among, tracks, method, is_retrained AND method <> 'embedding';
        GET DIAGNOSTICS written = ROW_COUNT;
        encoded := encoded + written;
    END LOOP;
    RETURN encoded;
END $$;
COMMENT ON FUNCTION facevw_internal.encode_changes IS 'internal: brings tracks into line with their frames';

-- Both counts stop early, so their cost does not grow with the gallery. A writer who may not train,
-- or who would have to wait for another, leaves the new codebook to a later one.
CREATE FUNCTION facevw_internal.claim_retraining(frames regclass) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    tracks text := @extschema@.facevw_collection(frames);
    trained bigint;
    due bigint;
    present bigint;
BEGIN
    EXECUTE format('SELECT count(*) FROM (SELECT FROM %s WHERE in_training LIMIT 1000) t', tracks) INTO trained;
    due := facevw_internal.retrain_at(tracks, greatest(trained, 1));
    EXECUTE format('SELECT count(*) FROM (SELECT FROM %s LIMIT $1) t', tracks) INTO present USING coalesce(due, 0);
    RETURN CASE WHEN present = due AND has_function_privilege('@extschema@.facevw_train'::regproc, 'EXECUTE')
                 AND has_function_privilege('@extschema@.facevw_drop_codebook'::regproc, 'EXECUTE')
                THEN pg_try_advisory_xact_lock(facevw_internal.lock_key(frames, 'codebook')) ELSE false END;
END $$;
COMMENT ON FUNCTION facevw_internal.claim_retraining IS 'internal: whether the caller is to replace a codebook of pixels now';

-- Searches go on meanwhile, and see the old codebook with the old words until the commit.
-- Frames that a policy hides would pass for deleted, so row_security makes that an error.
CREATE FUNCTION facevw_refresh(frames regclass, new_tracks text[] DEFAULT NULL)
RETURNS TABLE (encoded bigint, retrained boolean)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
    tracks text := @extschema@.facevw_collection(frames);
    method text := coalesce(facevw_internal.method_of(frames), 'embedding');
    columns name[] := facevw_internal.columns_beside(frames, '_tracks');
    must_build boolean := columns IS NULL OR new_tracks IS NULL AND 'mean_embedding' <> ALL (columns)
                          AND (SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = to_regclass(tracks));
    book @extschema@.facevw_codebooks;
    stored_tag integer;
    frame_length integer;
BEGIN
    IF tracks IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'frames must name a table',
            HINT = 'It needs the columns track and embedding.';
    ELSIF (SELECT octet_length(relname || '_tracks') > 63 FROM pg_class WHERE oid = frames) THEN
        RAISE name_too_long USING MESSAGE = format('the name %s is too long', frames),
            HINT = 'The track table''s name adds "_tracks" to it.';
    ELSIF current_setting('transaction_isolation') <> 'read committed' THEN
        RAISE invalid_transaction_state USING MESSAGE = 'facevw_refresh needs READ COMMITTED',
            HINT = 'It must see the codebook and the tracks that the last refresh committed.';
    END IF;

    IF must_build OR NOT EXISTS (SELECT FROM @extschema@.facevw_codebooks WHERE name = tracks) THEN
        PERFORM pg_advisory_xact_lock(facevw_internal.lock_key(frames, 'codebook'));
    ELSE
        PERFORM pg_advisory_xact_lock_shared(facevw_internal.lock_key(frames, 'codebook'));
    END IF;
    SELECT * INTO book FROM @extschema@.facevw_codebooks WHERE name = tracks;
    IF must_build AND ('mean_embedding' = ANY (facevw_internal.columns_beside(frames, '_tracks'))) IS NOT TRUE THEN
        PERFORM facevw_internal.build_track_table(frames, method);
        -- This codebook was trained by 0.1.0, or for a table that has been dropped.
        IF book.method <> method OR book.method = method AND facevw_internal.calibrated_score(tracks) IS NULL THEN
            PERFORM @extschema@.facevw_drop_codebook(tracks);
            book := NULL;
        END IF;
        new_tracks := NULL;
    END IF;

    encoded := 0;
    IF book.name IS NOT NULL THEN
        -- One row shows whether the table was encoded under another name, and so needs a full pass.
        EXECUTE format('SELECT words[1] FROM %s ORDER BY track LIMIT 1', tracks) INTO stored_tag;
        encoded := facevw_internal.encode_changes(
            frames, method, CASE WHEN book.tag = coalesce(stored_tag, book.tag) THEN new_tracks END, false);
        retrained := CASE WHEN method = 'embedding' THEN false ELSE facevw_internal.claim_retraining(frames) END;
        IF NOT retrained THEN
            RETURN NEXT;
            RETURN;
        END IF;
        PERFORM @extschema@.facevw_drop_codebook(tracks);
    END IF;

    EXECUTE format('SELECT length FROM (SELECT track, %s AS length FROM %s) f WHERE (track, length) IS NOT NULL LIMIT 1',
                   CASE method WHEN 'embedding' THEN 'cardinality(embedding::real[])' ELSE 'length(image)' END, frames)
    INTO frame_length;
    retrained := frame_length IS NOT NULL;
    PERFORM facevw_internal.train_gallery(
        tracks, method, frame_length, format('SELECT track, image FROM %s WHERE track IS NOT NULL', frames))
    WHERE retrained;
    encoded := facevw_internal.encode_changes(frames, method, NULL, true);
    RETURN NEXT;
END $$;
COMMENT ON FUNCTION facevw_refresh IS 'brings the track table, indexes and codebook of a table of frames up to date';

