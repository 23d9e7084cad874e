-- The triggers that "facevw ingest" puts on its tables.

-- A statement fires the triggers of the table that it names, and not of its parents or children.
CREATE FUNCTION facevw_internal.require_plain_table(frames regclass) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF (SELECT relkind <> 'r' FROM pg_class WHERE oid = frames)
       OR EXISTS (SELECT FROM pg_inherits WHERE inhrelid = frames OR inhparent = frames) THEN
        RAISE feature_not_supported USING
            MESSAGE = format('%s must be a plain table, without partitioning or inheritance', frames),
            DETAIL = 'A change through a parent or a child would not reach its track table.',
            HINT = 'Use another table, or do without the triggers and call facevw_refresh after each change.';
    END IF;
END $$;
COMMENT ON FUNCTION facevw_internal.require_plain_table IS 'internal: refuses a table that triggers cannot follow';

CREATE FUNCTION facevw_follow_frames() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    input text := CASE facevw_internal.method_of(TG_RELID) WHEN 'embedding' THEN 'embedding' ELSE 'image' END;
    columns text := format('track, %s, %s AS quality', input, facevw_internal.quality_sql(TG_RELID));
    changed text[];
BEGIN
    IF facevw_internal.columns_beside(TG_RELID, '_tracks') IS NULL THEN
        RAISE undefined_table USING
            MESSAGE = format('the track table %s of %s does not exist',
                             @extschema@.facevw_collection(TG_RELID::regclass), TG_RELID::regclass),
            HINT = 'If the frames were renamed or moved, do the same to their track table. '
                   'If it was dropped, facevw_refresh makes it again.';
    END IF;
    PERFORM facevw_internal.require_plain_table(TG_RELID);

    IF TG_OP <> 'TRUNCATE' THEN
        -- A row that an update has left as it was counts once in each direction.
        EXECUTE format('SELECT ARRAY(SELECT DISTINCT track::text FROM (%2$s) changes
                                     WHERE %1$s IS NOT NULL GROUP BY track, %1$s, quality HAVING sum(step) <> 0)',
            input, concat_ws(' UNION ALL ',
                CASE WHEN TG_OP <> 'INSERT' THEN format('SELECT %s, -1 AS step FROM old_rows', columns) END,
                CASE WHEN TG_OP <> 'DELETE' THEN format('SELECT %s, 1 AS step FROM new_rows', columns) END))
        INTO changed;
    END IF;
    -- After TRUNCATE it is NULL, which stands for all tracks.
    IF changed IS DISTINCT FROM '{}' THEN
        PERFORM @extschema@.facevw_refresh(TG_RELID::regclass, changed);
    END IF;
    RETURN NULL;
END $$;
COMMENT ON FUNCTION facevw_follow_frames IS 'statement trigger: calls facevw_refresh for the tracks whose frames have changed';

CREATE FUNCTION facevw_hand_over_tracks() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
    frames regclass;
BEGIN
    -- The frames are found by the foreign key, since either table may have been renamed.
    FOR frames IN
        SELECT conrelid FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid
        WHERE confrelid = TG_RELID AND attname IN ('track', 'embedding', 'examination')
        GROUP BY conrelid HAVING count(DISTINCT attname) = 3
    LOOP
        -- A running ingest may be about to count on these tracks.
        PERFORM pg_advisory_xact_lock(facevw_internal.lock_key(frames, 'files'));
        EXECUTE format('UPDATE %s f SET examination = heir.id FROM %s heir, unnest(heir.repeats) repeated
                        WHERE heir.sha256 = $1 AND heir.id <> $2
                          AND f.track = repeated AND f.examination = $2',
            frames, TG_RELID::regclass)
        USING OLD.sha256, OLD.id;
    END LOOP;
    RETURN OLD;
END $$;
COMMENT ON FUNCTION facevw_hand_over_tracks IS
    'row trigger: a deleted examination leaves its tracks to another one that found them too';

