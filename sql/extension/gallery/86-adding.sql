-- What "facevw ingest" calls to fill a table. casework_internal has the same functions for a case.

CREATE FUNCTION facevw_internal.open_gallery(frames regclass, method text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    sources text := facevw_internal.name_beside(frames, '_sources');
    wanted record;
    is_new boolean;
BEGIN
    IF (SELECT octet_length(relname || '_sources') > 63 FROM pg_class WHERE oid = frames) THEN
        RAISE name_too_long USING MESSAGE = format('the name %s is too long to add "_sources" to it', frames),
            HINT = 'Choose a shorter one.';
    END IF;
    PERFORM facevw_internal.require_plain_table(frames);
    PERFORM pg_advisory_xact_lock(facevw_internal.lock_key(frames, 'files'));
    method := coalesce(facevw_internal.check_method(facevw_internal.method_of(frames), method), 'embedding');

    is_new := facevw_internal.columns_beside(frames, '_sources') IS NULL;
    IF is_new THEN
        EXECUTE format($sql$
            CREATE TABLE %1$s (
                id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY, source text NOT NULL, sha256 text, bytes bigint,
                status text NOT NULL, problem text, copy_of integer REFERENCES %1$s ON DELETE CASCADE,
                tracks integer NOT NULL DEFAULT 0, repeats text[] NOT NULL DEFAULT '{}',
                format text, codec text, width integer, height integer, frame_rate real, times_are_counted boolean,
                frames_read bigint, frames_examined bigint, examined numrange, unreadable nummultirange,
                smallest_face integer, settings jsonb NOT NULL, versions jsonb,
                ingested_at timestamptz NOT NULL DEFAULT now(), ingested_by name DEFAULT session_user,
                awaits_refresh boolean NOT NULL DEFAULT false);
            CREATE INDEX ON %1$s (sha256);
            CREATE INDEX ON %1$s (copy_of);
            CREATE INDEX ON %1$s USING hash (source);
            CREATE TRIGGER facevw_hand_over BEFORE DELETE ON %1$s
            FOR EACH ROW EXECUTE FUNCTION @extschema@.facevw_hand_over_tracks()$sql$, sources);
    END IF;

    FOR wanted IN
        SELECT name, type, atttypid::regtype AS present
        FROM (VALUES ('time', 'float8'::regtype), ('box', 'box'), ('embedding', 'real[]'), ('sha256', 'text'),
                     ('model', 'text'), ('confidence', 'real'), ('track_start', 'float8'), ('track_end', 'float8'),
                     ('examination', 'integer'), ('stream', 'integer'), ('face_quality', 'real'),
                     ('face_yaw', 'real')) columns (name, type),
             LATERAL (SELECT min(atttypid) FROM pg_attribute WHERE attrelid = frames AND attname = name) a (atttypid)
    LOOP
        IF wanted.present IS NULL THEN
            EXECUTE format('ALTER TABLE %s ADD %I %s %s', frames, wanted.name, wanted.type,
                           CASE wanted.name WHEN 'stream' THEN 'DEFAULT 1' END);
        ELSIF wanted.present <> wanted.type THEN
            RAISE datatype_mismatch USING HINT = 'Rename the column, or use another table.', MESSAGE =
                format('column %s of %s has the type %s, and needs %s', wanted.name, frames, wanted.present, wanted.type);
        END IF;
    END LOOP;

    -- A copy that has taken the table's place has its columns, but no triggers.
    is_new := is_new OR NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = frames AND tgname = 'facevw_follow_insert');
    IF is_new THEN
        EXECUTE format($sql$
            ALTER TABLE %1$s ADD FOREIGN KEY (examination) REFERENCES %2$s ON DELETE CASCADE;
            CREATE INDEX ON %1$s (examination, time);
            CREATE INDEX ON %1$s (track) WHERE embedding IS NULL;
            CREATE OR REPLACE TRIGGER facevw_follow_insert AFTER INSERT ON %1$s REFERENCING NEW TABLE new_rows %3$s;
            CREATE OR REPLACE TRIGGER facevw_follow_update AFTER UPDATE ON %1$s
                REFERENCING OLD TABLE old_rows NEW TABLE new_rows %3$s;
            CREATE OR REPLACE TRIGGER facevw_follow_delete AFTER DELETE ON %1$s REFERENCING OLD TABLE old_rows %3$s;
            CREATE OR REPLACE TRIGGER facevw_follow_truncate AFTER TRUNCATE ON %1$s %3$s$sql$,
            frames, sources, format('EXECUTE FUNCTION @extschema@.facevw_follow_frames(%L)', method));
    END IF;
    -- Naming no track spares a complete gallery the pass over all its frames.
    PERFORM @extschema@.facevw_refresh(frames, CASE
        WHEN NOT is_new AND 'mean_embedding' = ANY (facevw_internal.columns_beside(frames, '_tracks')) THEN '{}'::text[] END);
END $$;
COMMENT ON FUNCTION facevw_internal.open_gallery IS 'internal: gives a table of frames whatever it lacks to be a gallery';

-- An examination whose frames have all been deleted no longer counts. A copy of a known file gets a
-- record of its own. A filling table's statistics would mislead the planner, so it is held to the indexes.
CREATE FUNCTION facevw_internal.check_file(frames regclass, record jsonb, OUT state text, OUT note text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(facevw_internal.lock_key(frames, 'files'));
    EXECUTE format($sql$
        WITH original AS (
            SELECT * FROM %2$s s WHERE sha256 = $1 ->> 'sha256' AND facevw_internal.is_examined(to_jsonb(s), $1)
            AND (tracks = 0 AND repeats = '{}' OR (SELECT true FROM %1$s f WHERE examination = s.id LIMIT 1)
                 OR (SELECT true FROM %1$s f WHERE track = ANY (s.repeats) LIMIT 1)) LIMIT 1
        ), noted AS (
            INSERT INTO %2$s (source, sha256, bytes, settings, status, copy_of)
            SELECT $1 ->> 'source', sha256, bytes, settings, 'copy', id FROM original o
            WHERE (SELECT true FROM %2$s WHERE (source, sha256, settings) = ($1 ->> 'source', o.sha256, o.settings)
                   AND status <> 'unreadable' LIMIT 1) IS NULL
            RETURNING id)
        SELECT 'known', (SELECT 'has the same content as ' || source || ', which is ingested already' FROM noted)
        FROM original$sql$, frames, facevw_internal.name_beside(frames, '_sources'))
    INTO state, note USING record;
    state := coalesce(state, 'new');
END $$;
COMMENT ON FUNCTION facevw_internal.check_file IS 'internal: whether a file is "new" or "known", with a note for the user';

-- The staged tracks are named by the first twelve digits of the file's hash, and a number.
CREATE FUNCTION facevw_internal.add_file(frames regclass, record jsonb, OUT tracks integer)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    sources text := facevw_internal.name_beside(frames, '_sources');
    hash text := record ->> 'sha256';
    model text := record #>> '{versions,model}';
    prefix text := left(encode(sha256(convert_to(hash || (record ->> 'settings'), 'UTF8')), 'hex'), 12);
    id integer;
    earlier facevw_internal.face[];
    repeats text[];
    left_out text[];
BEGIN
    -- This record takes the place of those of earlier attempts that hold no frames.
    EXECUTE format($sql$
        WITH replaced AS (
            DELETE FROM %2$s s WHERE source = $1 ->> 'source' AND settings = $1 -> 'settings'
            AND coalesce(sha256 = $1 ->> 'sha256', sha256 IS NULL)
            AND (SELECT true FROM %1$s f WHERE examination = s.id LIMIT 1) IS NULL)
        INSERT INTO %2$s (%3$s) SELECT %3$s FROM jsonb_populate_record(NULL::%2$s, $1) RETURNING id$sql$,
        frames, sources, (SELECT string_agg(quote_ident(key), ', ') FROM jsonb_object_keys(record) key))
    INTO id USING record;
    tracks := 0;
    IF NOT EXISTS (TABLE pg_temp.facevw_staged) THEN
        RETURN;
    END IF;
    PERFORM facevw_internal.gallery_model(frames, model);

    EXECUTE format('SELECT array_agg(facevw_internal.face(track, embedding => embedding, box => box, stream => stream,
                                     track_start => track_start, track_end => track_end))
                    FROM %s WHERE examination = ANY (ARRAY(SELECT id FROM %s WHERE sha256 = $1))', frames, sources)
    INTO earlier USING hash;
    SELECT coalesce(array_agg(DISTINCT r.earlier), '{}'), coalesce(array_agg(r.later), '{}') INTO repeats, left_out
    FROM facevw_internal.repeated_tracks(earlier, ARRAY(
        SELECT facevw_internal.face(track, embedding => embedding, box => box, stream => stream,
                                    track_start => track_start, track_end => track_end)
        FROM pg_temp.facevw_staged WHERE earlier IS NOT NULL)) r;
    DELETE FROM pg_temp.facevw_staged WHERE track = ANY (left_out);

    -- Names follow from the content and the settings, unless an earlier examination's tracks bear them.
    IF EXISTS (SELECT FROM unnest(earlier) WHERE starts_with(track, prefix)) THEN
        prefix := left(md5(prefix || id), 12);
    END IF;
    EXECUTE format('INSERT INTO %s (track, frame, source, image, embedding, time, box, track_start, track_end,
                                    confidence, stream, face_quality, face_yaw, sha256, model, examination)
                    SELECT overlay(track PLACING $1 FROM 1), frame, $2, image, embedding, time, box, track_start, track_end,
                           confidence, stream, quality, yaw, $3, $4, $5 FROM pg_temp.facevw_staged', frames)
    USING prefix, record ->> 'source', hash, model, id;
    tracks := (SELECT count(DISTINCT track) FROM pg_temp.facevw_staged);
    EXECUTE format('UPDATE %s SET tracks = $1, repeats = $2 WHERE id = $3', sources) USING tracks, repeats, id;
END $$;
COMMENT ON FUNCTION facevw_internal.add_file IS
    'internal: stores the record and the staged faces of a file that check_file has just called new';

