-- Live tables: a trigger keeps each row's words and signature current, and refuses wrong ones.

CREATE FUNCTION facevw_internal.row_name(relation regclass, this_row anyelement) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    -- The primary key, or else the column "track", or else the first.
    key_columns text := (
        SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum)
        FROM (SELECT attname, attnum FROM pg_attribute
              LEFT JOIN pg_constraint ON (conrelid, contype) = (attrelid, 'p')
              WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped
              ORDER BY CASE WHEN attnum = ANY (conkey) THEN -1 WHEN attname = 'track' THEN 0 ELSE attnum END
              FETCH FIRST ROW WITH TIES) chosen);
    key_values text;
BEGIN
    EXECUTE format('SELECT ROW(%s)::text FROM (SELECT ($1).*) r', key_columns) INTO key_values USING this_row;
    RETURN format('row (%s)=%s of %s', key_columns, left(key_values, 200), relation);
END $$;
COMMENT ON FUNCTION facevw_internal.row_name IS 'internal: a row''s key, for an error message';

-- Its arguments are the codebook and the column of frames.
CREATE FUNCTION facevw_encode_row() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    codebook text := TG_ARGV[0];
    tag integer := (SELECT c.tag FROM @extschema@.facevw_codebooks c WHERE c.name = codebook);
    encodes boolean := NEW.words IS NULL AND NEW.signature IS NULL;
    hint text;
BEGIN
    PERFORM facevw_internal.require_current(codebook);

    -- Words that a statement sets itself are checked, never replaced.
    IF TG_OP = 'UPDATE' THEN
        encodes := record_image_eq(ROW(NEW.words, NEW.signature), ROW(OLD.words, OLD.signature));
        IF encodes AND @extschema@.facevw_tag(NEW.words::integer[], NEW.signature) = tag THEN
            EXECUTE format('SELECT record_image_ne(ROW(($1).%1$I), ROW(($2).%1$I))', TG_ARGV[1])
            INTO encodes USING NEW, OLD;
        END IF;
    END IF;

    BEGIN
        IF encodes THEN
            EXECUTE format('SELECT * FROM facevw_internal.encode($1, ($2).%I)', TG_ARGV[1])
            INTO NEW.words, NEW.signature USING codebook, NEW;
        ELSIF NEW.words IS NULL OR NEW.signature IS NULL THEN
            RAISE null_value_not_allowed USING MESSAGE = 'it needs both its words and its signature',
                HINT = 'Leave both columns out, and they are filled in.';
        ELSIF @extschema@.facevw_tag(NEW.words::integer[], NEW.signature) <> tag THEN
            RAISE data_exception USING
                MESSAGE = format('its words or signature are not those of codebook "%s"', codebook),
                HINT = 'Leave both columns out, and they are filled in.';
        END IF;
    EXCEPTION WHEN data_exception OR program_limit_exceeded OR feature_not_supported THEN
        GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
        RAISE USING ERRCODE = SQLSTATE, HINT = coalesce(nullif(hint, ''), 'Correct the value.'),
            MESSAGE = facevw_internal.row_name(TG_RELID::regclass, NEW) || ': ' || SQLERRM;
    END;
    RETURN NEW;
END $$;
GRANT EXECUTE ON FUNCTION facevw_encode_row TO PUBLIC; -- the right to call facevw_attach is enough
COMMENT ON FUNCTION facevw_encode_row IS 'row trigger of facevw_attach: fills in words and signature';

CREATE FUNCTION facevw_internal.attached_tables(codebook text) RETURNS SETOF regclass
LANGUAGE sql STABLE STRICT
BEGIN ATOMIC
    SELECT tgrelid::regclass FROM pg_trigger JOIN pg_class ON pg_class.oid = tgrelid
    WHERE tgfoid = 'facevw_encode_row()'::regprocedure AND tgparentid = 0
      AND NOT pg_is_other_temp_schema(relnamespace)
      AND position(convert_to(codebook, getdatabaseencoding()) || '\x00'::bytea IN tgargs) = 1
    ORDER BY tgrelid;
END;
COMMENT ON FUNCTION facevw_internal.attached_tables IS 'internal: the live tables of a codebook';

-- Whoever attaches, replaces or drops a codebook takes this lock first, and table locks after it.
CREATE FUNCTION facevw_internal.lock_codebook(codebook text) RETURNS void LANGUAGE sql
RETURN pg_advisory_xact_lock(x'626f6f6b'::integer, hashtext(codebook COLLATE "C")); -- "book" in ASCII
COMMENT ON FUNCTION facevw_internal.lock_codebook IS 'internal: locks a codebook''s name until the commit';

-- Writers wait until the commit, while searches go on and see the old words with the old codebook.
--
-- A writer may hold one of the tables and wait for another that is locked here already. So this lets
-- go of all before that writer would look for a deadlock, and starts again with the table it lacked.
-- Each attempt waits longer than the last, up to half the deadlock_timeout.
CREATE FUNCTION facevw_internal.stop_writers(relations regclass[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    -- Locking a whole table covers the partitions that the caller may not lock by name.
    targets text[] := ARRAY(SELECT 'ONLY ' || tree.relid
                            FROM unnest(relations) relation, pg_partition_tree(relation) tree, pg_class
                            WHERE pg_class.oid = tree.relid AND relkind <> 'f' AND pg_has_role(relowner, 'USAGE'))
                      || relations::text[];
    callers_timeout text := current_setting('lock_timeout');
    attempts CONSTANT integer := 100;
    target text;
    deadline timestamptz;
    milliseconds integer;
BEGIN
    IF relations <> '{}' AND current_setting('transaction_isolation') <> 'read committed' THEN
        RAISE invalid_transaction_state USING MESSAGE = 'changing a live table''s codebook needs READ COMMITTED',
            HINT = 'It must see the rows that others have written since the transaction began.';
    END IF;
    FOR attempt IN 1..attempts LOOP
        deadline := clock_timestamp() + current_setting('deadlock_timeout')::interval / 2 * attempt / attempts;
        milliseconds := NULL;
        BEGIN
            FOREACH target IN ARRAY targets LOOP
                -- A weaker mode would admit SELECT FOR UPDATE, and deadlock with the UPDATE that follows it.
                EXECUTE format('LOCK TABLE %s IN EXCLUSIVE MODE', target)
                        || CASE WHEN milliseconds <= 0 THEN ' NOWAIT' ELSE '' END;
                milliseconds := 1000 * extract(epoch FROM deadline - clock_timestamp());
                PERFORM set_config('lock_timeout', greatest(milliseconds, 1)::text, true);
            END LOOP;
            PERFORM set_config('lock_timeout', callers_timeout, true);
            RETURN;
        EXCEPTION WHEN lock_not_available THEN
            IF milliseconds IS NULL THEN
                RAISE; -- the first table is awaited for as long as the caller's lock_timeout allows
            END IF;
            targets := target || array_remove(targets, target);
        END;
    END LOOP;
    RAISE lock_not_available USING MESSAGE = format('the writers of %s never paused', relations),
        HINT = 'Try again later, or let all transactions write these tables in the same order.';
END $$;
COMMENT ON FUNCTION facevw_internal.stop_writers IS 'internal: waits for live tables'' writers, and holds them';

CREATE FUNCTION facevw_internal.run_as_owner(relation regclass, statement text) RETURNS bigint
AS 'MODULE_PATHNAME', 'facevw_run_as_owner' LANGUAGE C STRICT;
COMMENT ON FUNCTION facevw_internal.run_as_owner IS
    'internal: runs a statement with no more rights than a table''s owner has; returns the number of rows';

-- The table's own triggers fire, so this and its callers keep the caller's search_path.
CREATE FUNCTION facevw_internal.encode_stale_rows(relation regclass, codebook text) RETURNS bigint
LANGUAGE sql
RETURN facevw_internal.run_as_owner(relation, format(
    'UPDATE %s SET words = words WHERE @extschema@.facevw_tag(words::integer[], signature) <> %s',
    (pg_identify_object('pg_class'::regclass, relation, 0)).identity,
    (facevw_internal.codebook_named(codebook)).tag));
COMMENT ON FUNCTION facevw_internal.encode_stale_rows IS
    'internal: passes the rows without a codebook''s words through the trigger';

CREATE FUNCTION facevw_internal.add_row_trigger(relation regclass, codebook text, frame_column name)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
    method text := (facevw_internal.codebook_named(codebook)).method;
    wanted name[] := CASE WHEN frame_column IS NOT NULL THEN ARRAY[frame_column]
                          WHEN method = 'embedding' THEN '{embedding}' ELSE '{image, images}' END;
    frames pg_attribute;
BEGIN
    SELECT * INTO frames FROM pg_attribute WHERE attrelid = relation AND attname = ANY (wanted) ORDER BY attname;
    IF NOT FOUND THEN
        RAISE undefined_column USING MESSAGE = format('%s has no column "%s"', relation, wanted[1]),
            HINT = 'Name the column of images or embeddings with the option frame_column.';
    ELSIF frames.attgenerated <> '' THEN
        RAISE feature_not_supported USING MESSAGE = format('column "%s" is generated', frames.attname),
            HINT = 'A trigger cannot read such a column. Store the frames in a plain one.';
    ELSIF EXISTS (SELECT FROM pg_inherits JOIN pg_class ON oid = inhrelid
                  WHERE inhparent = relation AND NOT relispartition) THEN
        RAISE feature_not_supported USING MESSAGE = format('other tables inherit from %s', relation),
            HINT = 'Its trigger would not fire for their rows. Use partitions instead.';
    ELSIF NOT facevw_internal.has_signatures(method) THEN
        RAISE feature_not_supported USING MESSAGE = format('method %s has no signature', method),
            HINT = 'Keep its words current with a trigger of your own.';
    END IF;

    EXECUTE format('ALTER TABLE %s ADD IF NOT EXISTS words @extschema@.facewords,
                                   ADD IF NOT EXISTS signature @extschema@.facesignature', relation);
    IF EXISTS (SELECT FROM pg_attribute WHERE attrelid = relation AND CASE attname
                   WHEN 'words' THEN atttypid <> ALL (ARRAY['integer[]', '@extschema@.facewords']::regtype[])
                   WHEN 'signature' THEN atttypid <> '@extschema@.facesignature'::regtype END) THEN
        RAISE duplicate_column USING
            MESSAGE = format('%s has a column "words" or "signature" of another type', relation),
            HINT = 'Rename that column.';
    END IF;
    -- Triggers fire in the order of their names, and this one must see the frames as they are stored.
    EXECUTE format('CREATE OR REPLACE TRIGGER zz_facevw_encode BEFORE INSERT OR UPDATE ON %s FOR EACH ROW
                    EXECUTE FUNCTION @extschema@.facevw_encode_row(%L, %L)', relation, codebook, frames.attname);
END $$;
COMMENT ON FUNCTION facevw_internal.add_row_trigger IS 'internal: the columns and trigger of a live table';

CREATE FUNCTION facevw_internal.add_search_indexes(relation regclass, codebook text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    of_embeddings boolean := (facevw_internal.codebook_named(codebook)).method = 'embedding';
    definition text;
BEGIN
    -- With these constraints a search need not look for unfilled rows.
    EXECUTE format('ALTER TABLE %s ALTER words SET NOT NULL, ALTER signature SET NOT NULL', relation);
    FOR definition IN
        SELECT concat(method_and_key, options) FROM (VALUES
            -- Every search would read the whole pending list.
            (true, 'gin (words @extschema@.facevw_ops)', ' WITH (fastupdate = off)'),
            (of_embeddings, 'facevw (@extschema@.facevw_direction(signature))', NULL),
            (of_embeddings, 'btree (@extschema@.facevw_tag((words)::integer[], signature))', NULL)
        ) indexes (is_wanted, method_and_key, options)
        WHERE is_wanted AND NOT EXISTS (
            SELECT FROM pg_index WHERE indrelid = relation AND indisvalid AND indpred IS NULL
               AND strpos(pg_get_indexdef(indexrelid), method_and_key) > 0)
    LOOP
        EXECUTE format('CREATE INDEX ON %s USING %s', relation, definition);
    END LOOP;
END $$;
COMMENT ON FUNCTION facevw_internal.add_search_indexes IS 'internal: the indexes that a live table lacks';

CREATE FUNCTION facevw_attach(relation regclass, codebook text, frame_column name DEFAULT NULL)
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    encoded bigint;
BEGIN
    PERFORM facevw_internal.lock_codebook(codebook);
    PERFORM facevw_internal.add_row_trigger(relation, codebook, frame_column);
    PERFORM facevw_internal.stop_writers(ARRAY[relation]);
    encoded := facevw_internal.encode_stale_rows(relation, codebook);
    PERFORM facevw_internal.add_search_indexes(relation, codebook);
    RETURN encoded;
END $$;
COMMENT ON FUNCTION facevw_attach IS
    'gives a table words, signatures and indexes, and keeps them current; returns the rows encoded';
