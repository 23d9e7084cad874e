-- Collections: a table of embedded frames, with a track table, index and codebook kept for it.

CREATE FUNCTION facevw_collection(frames regclass) RETURNS text
LANGUAGE sql STABLE STRICT PARALLEL SAFE
RETURN (SELECT format('%s.%I', relnamespace::regnamespace, relname || '_tracks')
        FROM pg_class WHERE oid = frames);
COMMENT ON FUNCTION facevw_collection IS
    'the name of the track table that facevw_refresh keeps for a table of frames, and of its codebook';

-- Searches go on meanwhile, and see the old codebook with the old words until the commit.
-- Frames that a policy hides would pass for deleted, so row_security makes that an error.
CREATE FUNCTION facevw_refresh(frames regclass, new_tracks text[] DEFAULT NULL)
RETURNS TABLE (encoded bigint, retrained boolean)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
    -- A codebook serves until there are so many tracks for each one that it was trained on. A
    -- calibrated one stays, since its calibration would go with it.
    most_growth CONSTANT numeric := 1.5;
    -- A sum ignores the order of rows, and the binary form all settings. Its first 8 bytes are left
    -- out, since they hold the type's OID, which a restore may change.
    digest_sql CONSTANT text := $sql$sum(('x' || encode(sha256(
        substr(record_send(ROW(embedding)), 9)), 'hex'))::bit(64)::bigint)$sql$;
    collection text := @extschema@.facevw_collection(frames);
    codebook_tag integer;
    stored_tag integer;
    present bigint;
    trained bigint;
BEGIN
    IF collection IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'frames must name a table',
            HINT = 'It needs the columns track and embedding.';
    ELSIF (SELECT octet_length(relname || '_tracks') > 63 FROM pg_class WHERE oid = frames) THEN
        RAISE name_too_long USING MESSAGE = format('the name %s is too long', frames),
            HINT = 'The track table''s name adds "_tracks" to it.';
    ELSIF current_setting('transaction_isolation') <> 'read committed' THEN
        RAISE invalid_transaction_state USING MESSAGE = 'facevw_refresh needs READ COMMITTED',
            HINT = 'It must see the codebook and the tracks that the last refresh committed.';
    END IF;

    -- The client's lock: "face" in ASCII, and the table.
    PERFORM pg_advisory_xact_lock(x'66616365'::integer, frames::oid::integer);
    -- Not to_regclass, whose cache may be older than the lock.
    IF NOT EXISTS (SELECT FROM pg_class f JOIN pg_class t USING (relnamespace)
                   WHERE f.oid = frames AND t.relname = (f.relname || '_tracks')::name) THEN
        EXECUTE format('CREATE TABLE %s (track text PRIMARY KEY, frames integer NOT NULL,
                            digest numeric NOT NULL, in_training boolean NOT NULL,
                            words @extschema@.facewords NOT NULL,
                            signature @extschema@.facesignature NOT NULL)', collection);
        -- Every search would read the whole pending list.
        EXECUTE format('CREATE INDEX ON %s USING gin (words @extschema@.facevw_ops)
                        WITH (fastupdate = off)', collection);
    END IF;
    codebook_tag := (SELECT tag FROM @extschema@.facevw_codebooks WHERE name = collection);
    -- One row shows whether the table was encoded under another name, and so needs a full pass.
    EXECUTE format('SELECT words[1] FROM %s ORDER BY track LIMIT 1', collection) INTO stored_tag;

    IF new_tracks IS NOT NULL AND codebook_tag = coalesce(stored_tag, codebook_tag) THEN
        EXECUTE format('DELETE FROM %s t WHERE track = ANY ($1) AND NOT EXISTS (
                            SELECT FROM %s f WHERE f.track::text = t.track AND embedding IS NOT NULL)',
            collection, frames) USING new_tracks;
        retrained := false;
    ELSE
        EXECUTE format($query$
            WITH wanted AS (
                SELECT track::text, %3$s AS digest FROM %1$s
                WHERE track IS NOT NULL AND embedding IS NOT NULL GROUP BY 1
            ), gone AS (
                DELETE FROM %2$s t WHERE NOT EXISTS (SELECT FROM wanted w WHERE w.track = t.track)
            )
            SELECT count(*), count(*) FILTER (WHERE t.in_training),
                   array_agg(w.track) FILTER (WHERE t.track IS NULL)
            FROM wanted w LEFT JOIN %2$s t ON (t.track, t.digest, t.words[1]) = (w.track, w.digest, $1)
            $query$, frames, collection, digest_sql)
        INTO present, trained, new_tracks USING codebook_tag;
        retrained := present > 0 AND (codebook_tag IS NULL OR present > most_growth * trained
            AND NOT EXISTS (SELECT FROM @extschema@.facevw_calibrations WHERE codebook = collection));
    END IF;

    IF retrained THEN
        IF codebook_tag IS NOT NULL THEN
            PERFORM @extschema@.facevw_drop_codebook(collection);
        END IF;
        PERFORM @extschema@.facevw_train(collection, format(
            'SELECT track, embedding FROM %s WHERE track IS NOT NULL AND embedding IS NOT NULL',
            frames));
    END IF;

    -- Rows are updated, so that users' own columns and the rows that refer to them stay.
    EXECUTE format('INSERT INTO %s (track, frames, digest, in_training, words, signature)
                    SELECT track, count(*), %s, $3, @extschema@.facevw_track($2, embedding::real[]),
                           @extschema@.facevw_signature($2, embedding::real[])
                    FROM %s WHERE embedding IS NOT NULL AND %s GROUP BY track
                    ON CONFLICT (track) DO UPDATE SET (frames, digest, in_training, words, signature) =
                        (excluded.frames, excluded.digest, excluded.in_training, excluded.words,
                         excluded.signature)',
        collection, digest_sql, frames,
        CASE WHEN retrained THEN 'track IS NOT NULL' ELSE 'track::text = ANY ($1)' END)
    USING new_tracks, collection, retrained;
    GET DIAGNOSTICS encoded = ROW_COUNT;
    RETURN NEXT;
END $$;
COMMENT ON FUNCTION facevw_refresh IS
    'brings the track table, index and codebook of a table of embedded frames up to date';
