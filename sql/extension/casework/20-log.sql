-- The log. An entry's parents are the newest entries that its transaction can see. Concurrent
-- entries are siblings, and the next one covers them both, so writing takes no lock.

CREATE FUNCTION digest_of(record anyelement) RETURNS bytea LANGUAGE plpgsql STABLE
SET timezone = 'UTC' SET extra_float_digits = 1 SET bytea_output = hex AS $$
BEGIN
    RETURN sha256(convert_to(to_json(record)::text, 'UTF8'));
END $$;
COMMENT ON FUNCTION digest_of IS 'the SHA-256 of a row, whatever the session''s settings';

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE insufficient_privilege USING MESSAGE = 'the log is append-only',
        HINT = 'casework.erase_case removes personal data and keeps the log valid.';
END $$;
COMMENT ON FUNCTION refuse_change IS 'keeps the log append-only';
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON log
EXECUTE FUNCTION refuse_change();

CREATE FUNCTION new_entry(
    it cases, action text, purpose text DEFAULT NULL, summary jsonb DEFAULT NULL, authorisation text DEFAULT NULL)
RETURNS log LANGUAGE sql
RETURN ROW(new_id('S'), it.case_id, clock_timestamp(), NULL, session_user, action, purpose, authorisation, summary, '{}', NULL, NULL, NULL)::log;
COMMENT ON FUNCTION new_entry IS 'starts a log entry, which append finishes';

CREATE FUNCTION subject(details jsonb, source_id bigint DEFAULT NULL, track_ids bigint[] DEFAULT NULL)
RETURNS particulars LANGUAGE sql IMMUTABLE
RETURN ROW(NULL, NULL, details, NULL, NULL, source_id, NULL, track_ids, NULL, NULL, NULL)::particulars;
COMMENT ON FUNCTION subject IS 'an entry''s particulars, which are erased with this source or any of these tracks';

CREATE FUNCTION append(new log, about particulars DEFAULT NULL) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF about.details IS NOT NULL THEN
        about.entry := new.entry;
        about.case_id := new.case_id;
        about.salt := gen_random_uuid();
        INSERT INTO particulars SELECT about.*;
        new.records := new.records || digest_of(about);
    END IF;
    new.parents := ARRAY(SELECT digest FROM tips WHERE case_id = new.case_id ORDER BY 1);
    new.ended_at := clock_timestamp();
    new.digest := digest_of(new);
    INSERT INTO log SELECT new.*;
    INSERT INTO tips VALUES (new.case_id, new.digest);

    -- A tip that another transaction is removing is covered twice, which does no harm.
    BEGIN
        DELETE FROM tips WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM tips WHERE case_id = new.case_id AND digest = ANY (new.parents)
            FOR UPDATE SKIP LOCKED));
    EXCEPTION WHEN serialization_failure THEN
        NULL;
    END;
END $$;
COMMENT ON FUNCTION append IS 'finishes an entry, stores its particulars, and chains it to the log';

CREATE FUNCTION log_change(
    it cases, action text, details jsonb, source_id bigint DEFAULT NULL, track_ids bigint[] DEFAULT NULL)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM append(new_entry(it, action), subject(jsonb_strip_nulls(details), source_id, track_ids));
END $$;
COMMENT ON FUNCTION log_change IS 'logs a change, with details that are erased with their subject';

-- The particulars only count the sources of a filter.
CREATE FUNCTION details_of(about particulars) RETURNS jsonb LANGUAGE sql STABLE
RETURN CASE WHEN about.details ? 'sources' THEN about.details || (
           SELECT jsonb_build_object('sources', jsonb_agg(n.source ORDER BY nth))
           FROM generate_series(1, (about.details -> 'sources')::integer) nth
           LEFT JOIN named_sources n ON (n.entry, n.place) = (about.entry, nth))
       ELSE about.details END;
COMMENT ON FUNCTION details_of IS 'an entry''s details as users see them, with null for an erased source';

-- These settings take a superuser. Without the last, the server would add the statement, probe and all.
CREATE FUNCTION announce(entry log, case_name text) RETURNS void LANGUAGE plpgsql SECURITY DEFINER
SET log_min_messages = warning SET log_error_verbosity = terse SET log_min_error_statement = panic AS $$
BEGIN
    RAISE LOG 'facevw_casework: %', jsonb_build_object(
        'entry', entry.entry, 'actor', entry.actor, 'case', case_name, 'action', entry.action,
        'purpose', entry.purpose, 'authorisation', entry.authorisation);
END $$;
COMMENT ON FUNCTION announce IS 'writes a line to the server log, which no rollback removes';

