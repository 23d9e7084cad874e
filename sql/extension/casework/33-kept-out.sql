-- What was erased stays out of its case until the manager admits it. Only hashes are kept to recognise it by.

-- Adding zero keeps the planner from the index on the case's names.
CREATE FUNCTION source_with_hash(it cases, hash bytea) RETURNS sources LANGUAGE sql STABLE
RETURN (SELECT s FROM sources s WHERE sha256 = hash AND case_id + 0 = it.case_id);
COMMENT ON FUNCTION source_with_hash IS 'the case''s source with this SHA-256, or NULL';

CREATE FUNCTION last_ruling(it cases, hash text) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT action FROM log
        WHERE case_id = it.case_id AND action IN ('erase', 'admit source') AND summary -> 'source_sha256' ? hash
        ORDER BY ended_at DESC LIMIT 1);
COMMENT ON FUNCTION last_ruling IS 'whether a file was last erased whole ("erase") or admitted ("admit source"); NULL if neither';

-- 0.1.0 did not note which file had lost a track. That shows in fewer tracks than were added, where
-- the parts of a split track count once because only one has its first frame.
CREATE FUNCTION is_kept_out(it cases, hash text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
DECLARE
    wanted bytea := decode(hash, 'hex');
    id bigint := (source_with_hash(it, wanted)).source_id;
BEGIN
    IF id IS NULL THEN
        RETURN last_ruling(it, hash) IS NOT DISTINCT FROM 'erase';
    ELSIF (SELECT true FROM kept_out WHERE case_id = it.case_id AND sha256 = wanted) THEN
        RETURN true;
    END IF;
    RETURN (EXISTS (SELECT FROM log WHERE case_id = it.case_id AND action = 'erase') AND last_ruling(it, hash) IS NULL
            AND (SELECT sum((details -> 'tracks')::integer) FROM particulars WHERE source_id = id AND details ? 'sha256')
                > (SELECT count(*) FROM tracks t WHERE source_id = id
                   AND (SELECT true FROM frames WHERE track_id = t.track_id AND frame = 1))) IS TRUE;
END $$;
COMMENT ON FUNCTION is_kept_out IS 'whether a file or one of its tracks has been erased from a case, and the file not admitted since';

CREATE FUNCTION keep_out(logged log, source_ids bigint[], track_ids bigint[]) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    INSERT INTO kept_out
    SELECT logged.case_id, coalesce(s.sha256, f.image_sha256),
           coalesce(s.sha256, sha256(convert_to(logged.entry, 'UTF8') || int8send(t.source_id)))
    FROM tracks t, LATERAL (SELECT sha256 FROM sources WHERE source_id = t.source_id OFFSET 0) s,
         LATERAL (SELECT image_sha256 FROM frames WHERE track_id = t.track_id OFFSET 0) f
    WHERE (t.source_id = ANY (source_ids) OR t.track_id = ANY (track_ids))
      AND CASE WHEN s.sha256 IS NULL THEN f.image_sha256 IS NOT NULL ELSE t.source_id <> ALL (source_ids) END
    ON CONFLICT DO NOTHING;
END $$;
COMMENT ON FUNCTION keep_out IS 'notes the hashes of the sources and tracks that are about to be erased';

CREATE FUNCTION admission_of_crops(it cases, hashes jsonb) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT min((SELECT encode(admission, 'hex') FROM kept_out WHERE case_id = it.case_id AND sha256 = wanted))
        FROM (SELECT decode(hash, 'hex') FROM jsonb_array_elements_text(hashes) hash OFFSET 0) crops (wanted));
COMMENT ON FUNCTION admission_of_crops IS 'what admit_source needs if one of these crops is kept out, or NULL';

CREATE FUNCTION casework.admit_source(case_name text, sha256 text, reason text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    it cases := lock_case(case_name, '{manager}');
    hash text := lower(sha256);
    was_out boolean := CASE WHEN hash ~ '^([0-9a-f]{2})+$' THEN is_kept_out(it, hash) ELSE false END;
BEGIN
    DELETE FROM kept_out WHERE case_id = it.case_id AND encode(admission, 'hex') = hash;
    IF NOT (was_out OR FOUND) THEN
        PERFORM refuse('undefined_object', format('no file with the SHA-256 "%s" is kept out of case "%s"', sha256, case_name),
                       'casework.log shows the hashes of erased sources.');
    END IF;
    PERFORM append(new_entry(it, 'admit source', require_text(reason, 'reason'), jsonb_build_object('source_sha256', ARRAY[hash])));
END $$;
COMMENT ON FUNCTION casework.admit_source IS 'allows an erased file, track or folder to be added to the case again';

