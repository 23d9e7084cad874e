-- Removing erased data from the files. VACUUM leaves rows' bytes in free space and words in GIN's
-- entry tree, so the tables are written anew.

CREATE FUNCTION was_erased_since(of_case integer, later_action text) RETURNS boolean LANGUAGE sql STABLE
RETURN coalesce((SELECT max(ended_at) FROM log WHERE case_id = of_case AND action = 'erase'), '-infinity')
     > coalesce((SELECT max(ended_at) FROM log WHERE case_id = of_case AND action = later_action), '-infinity');
COMMENT ON FUNCTION was_erased_since IS 'whether a case has an erasure that no such entry follows';

CREATE FUNCTION cases_erased_since(later_action text) RETURNS integer[] LANGUAGE sql STABLE
RETURN ARRAY(SELECT id FROM unnest(my_cases('{manager}')) id WHERE was_erased_since(id, later_action));
COMMENT ON FUNCTION cases_erased_since IS 'the caller''s cases of which was_erased_since holds';

-- An age below zero is that of a row so old that the counter has wrapped around.
CREATE FUNCTION is_gone_for_all(case_ids integer[], marker xid) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    newest integer := least(age(marker), (
        SELECT min(age(xmin)) FROM log
        WHERE case_id = ANY (case_ids) AND action IN ('erase', 'finish erasure') AND age(xmin) >= 0));
BEGIN
    PERFORM pg_stat_clear_snapshot();
    RETURN NOT EXISTS (
        SELECT FROM (SELECT unnest(ARRAY[backend_xmin, backend_xid]) FROM pg_stat_activity
                     WHERE datname = current_database() OR datname IS NULL
                     UNION ALL SELECT xmin FROM pg_replication_slots
                     UNION ALL SELECT transaction FROM pg_prepared_xacts) held (oldest)
        WHERE age(oldest) >= newest);
END $$;
COMMENT ON FUNCTION is_gone_for_all IS 'whether every snapshot is newer than these cases'' erasures, and than a transaction';

-- A search that ran beside an erasure may have saved a result of the erased track.
CREATE FUNCTION finish_erasures(case_ids integer[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    it cases;
    logged log;
BEGIN
    -- Restored cases of 0.1.0 may share a codebook that has learned from the erased faces.
    PERFORM adopt_case(case_id) FROM (SELECT case_id FROM cases WHERE case_id = ANY (case_ids) OR kind IS NOT NULL AND method IS NULL
                                      ORDER BY case_id FOR NO KEY UPDATE) locked;
    FOREACH it IN ARRAY ARRAY(SELECT c FROM cases c WHERE case_id = ANY (case_ids)) LOOP
        logged := new_entry(it, 'finish erasure');
        logged.erased := sweep(it.case_id,
            ARRAY(SELECT entry FROM particulars p WHERE case_id = it.case_id AND (it.state = 'erased'
                  OR cardinality(track_ids) > (SELECT count(*) FROM tracks WHERE track_id = ANY (p.track_ids)))),
            ARRAY(SELECT source_id FROM named_sources WHERE case_id = it.case_id
                  EXCEPT SELECT source_id FROM sources WHERE case_id = it.case_id),
            ARRAY(SELECT track_id FROM results WHERE case_id = it.case_id
                  EXCEPT SELECT track_id FROM tracks WHERE case_id = it.case_id OR case_id < 0),
            ARRAY(SELECT frame_id FROM results WHERE case_id = it.case_id
                  UNION SELECT frame_id FROM particulars WHERE case_id = it.case_id
                  EXCEPT SELECT frame_id FROM frames WHERE case_id = it.case_id OR case_id < 0));
        PERFORM append(logged);
        -- The average of a few faces is close to each of them.
        IF it.tracks = 0 AND it.codebook IS NOT NULL OR facevw_internal.is_provisional(it.codebook, it.trained_tracks) THEN
            PERFORM switch_codebook(it, NULL);
        END IF;
    END LOOP;
    PERFORM drop_unused_codebooks();
END $$;
COMMENT ON FUNCTION finish_erasures IS 'sweeps again, and replaces codebooks that learned from few tracks';

CREATE FUNCTION rewrite_tables() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    statements text[] := ARRAY(
        SELECT format('CLUSTER %1$s USING %2$I; ANALYZE %1$s', conrelid::regclass, conname)
        FROM pg_constraint WHERE contype = 'p' AND connamespace = 'casework_store'::regnamespace
        AND conrelid <> ALL ('{log,tips,members}'::regclass[]) ORDER BY conrelid);
    statement text;
BEGIN
    FOREACH statement IN ARRAY statements LOOP
        EXECUTE statement;
    END LOOP;
    EXECUTE format('CLUSTER %s.facevw_codebook_store USING facevw_codebook_store_pkey',
                   (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'facevw'));
END $$;
COMMENT ON FUNCTION rewrite_tables IS 'writes tables, codebooks and indexes to new files, without their dead rows';

-- A procedure that commits can have neither its owner's rights nor a SET clause, so the work is here.
-- It learns from the log how far it has come, and a caller cannot make it skip a step.
CREATE FUNCTION casework_internal.purge_step(marker xid) RETURNS boolean LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    case_ids integer[];
BEGIN
    PERFORM require_read_committed();
    LOCK cases IN SHARE UPDATE EXCLUSIVE MODE; -- one purge at a time
    case_ids := cases_erased_since('purge');
    IF case_ids = '{}' AND NOT current_setting('is_superuser')::boolean THEN
        RETURN true;
    ELSIF NOT is_gone_for_all(case_ids, marker) THEN
        RETURN false;
    ELSIF case_ids && cases_erased_since('finish erasure') THEN
        PERFORM finish_erasures(case_ids);
        RETURN false;
    END IF;

    -- All work in a case reads this table, so this waits for it to end, and holds new work back.
    LOCK cases;
    IF case_ids && cases_erased_since('finish erasure') THEN
        RETURN false;
    END IF;
    PERFORM rewrite_tables();
    PERFORM append(new_entry(c, 'purge')) FROM unnest(ARRAY(SELECT c FROM cases c WHERE case_id = ANY (case_ids))) c;
    RETURN true;
END $$;
COMMENT ON FUNCTION casework_internal.purge_step IS 'internal: takes the next step of casework.purge, and says if it was the last';

CREATE PROCEDURE casework.purge(patience interval DEFAULT '1 minute') LANGUAGE plpgsql AS $$
DECLARE
    marker pg_catalog.xid := pg_catalog.xid(pg_catalog.pg_current_xact_id());
    waited interval := '0';
BEGIN
    LOOP
        COMMIT;
        SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
        SET LOCAL search_path = pg_catalog, pg_temp;
        EXIT WHEN casework_internal.purge_step(marker);
        COMMIT;
        SET LOCAL search_path = pg_catalog, pg_temp;
        IF waited > patience THEN
            RAISE object_in_use USING MESSAGE = 'an older transaction can still see the erased data',
                HINT = 'End it, or let the standby or replication slot catch up, and purge again.';
        END IF;
        PERFORM pg_sleep_for('50 ms');
        waited := waited + '50 ms';
    END LOOP;
END $$;
COMMENT ON PROCEDURE casework.purge IS 'removes what was erased in the caller''s cases from the data files';

