-- The triggers that facevw ingest puts on its tables.

CREATE FUNCTION facevw_follow_frames() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    collection text := @extschema@.facevw_collection(TG_RELID::regclass);
    changed text[];
BEGIN
    IF to_regclass(collection) IS NULL THEN
        RAISE undefined_table USING
            MESSAGE = format('the track table %s of %s does not exist', collection, TG_RELID::regclass),
            HINT = 'If the frames were renamed or moved, do the same to their track table. '
                   'If it was dropped, facevw_refresh makes it again.';
    ELSIF EXISTS (SELECT FROM pg_inherits WHERE inhrelid = TG_RELID OR inhparent = TG_RELID) THEN
        RAISE feature_not_supported USING
            MESSAGE = format('%s takes part in partitioning or inheritance', TG_RELID::regclass),
            DETAIL = 'A change through a parent or a child would not reach its track table.',
            HINT = 'Detach it, or drop its triggers and call facevw_refresh after each change.';
    END IF;

    IF TG_OP = 'INSERT' THEN
        changed := ARRAY(SELECT DISTINCT track::text FROM new_rows WHERE embedding IS NOT NULL);
    ELSIF TG_OP = 'DELETE' THEN
        changed := ARRAY(SELECT DISTINCT track::text FROM old_rows WHERE embedding IS NOT NULL);
    ELSIF TG_OP = 'UPDATE' THEN
        changed := ARRAY(
            SELECT DISTINCT track::text
            FROM (SELECT track, embedding, -1 AS step FROM old_rows
                  UNION ALL SELECT track, embedding, 1 FROM new_rows) both_ways
            WHERE embedding IS NOT NULL GROUP BY track, embedding HAVING sum(step) <> 0);
    END IF;
    -- After TRUNCATE it is NULL, which stands for all tracks.
    IF changed IS DISTINCT FROM '{}' THEN
        PERFORM @extschema@.facevw_refresh(TG_RELID::regclass, changed);
    END IF;
    RETURN NULL;
END $$;
COMMENT ON FUNCTION facevw_follow_frames IS
    'statement trigger: calls facevw_refresh for the tracks whose embeddings have changed';

CREATE FUNCTION facevw_hand_over_tracks() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
    frames regclass;
BEGIN
    -- By the foreign key, since either table may have been renamed.
    FOR frames IN
        SELECT conrelid FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid
        WHERE confrelid = TG_RELID AND attname IN ('track', 'embedding', 'examination')
        GROUP BY conrelid HAVING count(DISTINCT attname) = 3
    LOOP
        -- The client's lock, so that no running ingest is about to count on these tracks.
        PERFORM pg_advisory_xact_lock(x'66616365'::integer, frames::oid::integer);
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
