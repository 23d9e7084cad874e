-- Erasing a case, a source, a track or searches.

CREATE FUNCTION sweep(of_case integer, entries text[], source_ids bigint[], gone_tracks bigint[], frame_ids bigint[])
RETURNS bytea[] LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    digests bytea[];
BEGIN
    WITH gone AS (
        DELETE FROM particulars p
        WHERE entry = ANY (entries) OR source_id = ANY (source_ids) OR frame_id = ANY (frame_ids)
           OR track_ids[1] = ANY (gone_tracks) OR track_ids[2] = ANY (gone_tracks)
        RETURNING entry, digest_of(p) AS digest)
    SELECT array_agg(entry), array_agg(digest) INTO entries, digests FROM gone;
    WITH gone_names AS (
        DELETE FROM named_sources n WHERE entry = ANY (entries) OR source_id = ANY (source_ids) RETURNING digest_of(n)
    ), gone_results AS (
        DELETE FROM results r WHERE (entry = ANY (entries) OR track_id = ANY (gone_tracks) OR frame_id = ANY (frame_ids))
                                AND case_id + 0 = of_case -- a reference may be in the results of several cases
        RETURNING digest_of(r))
    SELECT digests || ARRAY(TABLE gone_names UNION ALL TABLE gone_results) INTO digests;
    RETURN digests || sweep_reviews(of_case);
END $$;
COMMENT ON FUNCTION sweep IS 'deletes the records of these entries and those about these things, and gives their digests';

CREATE FUNCTION erase_parts(it cases, parts scope[], reason text) RETURNS integer LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    logged log := new_entry(it, 'erase', require_text(reason, 'reason'));
    is_whole boolean := EXISTS (SELECT FROM unnest(parts) p WHERE p IS NULL);
    source_ids bigint[] := ARRAY(SELECT source_id FROM sources WHERE case_id = it.case_id AND is_whole
                                 UNION ALL SELECT source_id FROM unnest(parts) WHERE source_id IS NOT NULL);
    track_ids bigint[] := ARRAY(SELECT track_id FROM unnest(parts) WHERE track_id IS NOT NULL);
    frame_ids bigint[];
    source_hashes text[];
    waiting bigint[] := waiting_for_persons(it.case_id);
BEGIN
    PERFORM keep_out(logged, source_ids, track_ids) WHERE NOT is_whole;
    DELETE FROM kept_out WHERE case_id = it.case_id AND is_whole;
    WITH gone AS (DELETE FROM tracks WHERE source_id = ANY (source_ids) OR track_id = ANY (track_ids) RETURNING track_id, frame_id)
    SELECT ARRAY(SELECT track_id FROM gone), ARRAY(SELECT int8send(frame_id) FROM gone) INTO track_ids, logged.erased;
    WITH gone AS (DELETE FROM sources WHERE source_id = ANY (source_ids) RETURNING encode(sha256, 'hex'))
    SELECT ARRAY(TABLE gone) INTO source_hashes;
    WITH gone AS (DELETE FROM frames WHERE track_id = ANY (track_ids) RETURNING frame_id)
    SELECT ARRAY(TABLE gone) INTO frame_ids;
    logged.erased := logged.erased || unlink_erased(it.case_id, track_ids, is_whole);
    DELETE FROM separations WHERE track_id = ANY (track_ids) OR other_id = ANY (track_ids);
    DELETE FROM watches WHERE case_id = it.case_id AND (is_whole OR track_id = ANY (track_ids));
    DELETE FROM cameras WHERE case_id = it.case_id AND is_whole;
    UPDATE cases SET tracks = tracks - cardinality(track_ids) WHERE case_id = it.case_id;
    UPDATE cases SET state = 'erased', metadata = NULL, keep_until = NULL WHERE case_id = it.case_id AND is_whole;

    logged.erased := logged.erased || sweep(
        it.case_id, ARRAY(SELECT entry FROM particulars WHERE case_id = it.case_id AND is_whole), source_ids, track_ids, frame_ids);
    PERFORM erase_from_cases(it, track_ids, frame_ids) WHERE it.case_id < 0;
    logged.summary := jsonb_build_object('whole_case', is_whole, 'tracks', cardinality(track_ids),
                                         'source_sha256', source_hashes);
    PERFORM append(logged);
    PERFORM restore_hits(it, waiting, track_ids) WHERE waiting <> '{}';
    RETURN cardinality(track_ids);
END $$;
COMMENT ON FUNCTION erase_parts IS 'erases parts of a locked case, and gives the number of tracks';

CREATE FUNCTION lock_to_erase(case_name text) RETURNS cases LANGUAGE plpgsql AS $$
DECLARE
    it cases := find_case(case_name, '{manager}', false);
BEGIN
    PERFORM lock_for_erasure(ARRAY[it.case_id]);
    RETURN lock_case(case_name, '{manager}', false);
END $$;
COMMENT ON FUNCTION lock_to_erase IS 'lock_case, which for a reference gallery also locks the cases that have searched it';

CREATE FUNCTION erase_named(case_name text, source text, track text, reason text) RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
    it cases := lock_to_erase(case_name);
    part scope := find_scope(it, source, track);
BEGIN
    PERFORM refuse_if_held(it, part);
    RETURN erase_parts(it, ARRAY[part], reason);
END $$;
COMMENT ON FUNCTION erase_named IS 'erases one part, unless it is on hold';

-- Three functions, so that a name that is NULL by mistake cannot erase the whole case.
CREATE FUNCTION casework.erase_case(case_name text, reason text) RETURNS integer LANGUAGE sql
RETURN erase_named(case_name, NULL, NULL, reason);
COMMENT ON FUNCTION casework.erase_case IS 'erases all of a case but its name, members and log';

CREATE FUNCTION casework.erase_source(case_name text, source text, reason text) RETURNS integer LANGUAGE sql
RETURN erase_named(case_name, require_text(source, 'source name'), NULL, reason);
COMMENT ON FUNCTION casework.erase_source IS 'erases a source, its tracks and the saved results that show them';

CREATE FUNCTION casework.erase_track(case_name text, track text, reason text) RETURNS integer LANGUAGE sql
RETURN erase_named(case_name, NULL, coalesce(track, require_text(track, 'track name')), reason);
COMMENT ON FUNCTION casework.erase_track IS 'erases a track and the saved results that show it';

CREATE FUNCTION casework.erase_searches(case_name text, authorisation text, reason text) RETURNS void
LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    it cases := lock_case(case_name, '{manager}', false);
    logged log := new_entry(it, 'erase', require_text(reason, 'reason'),
                            jsonb_build_object('authorisation', authorisation));
BEGIN
    IF NOT EXISTS (SELECT FROM log l WHERE l.case_id = it.case_id AND l.authorisation = authorisation) THEN
        PERFORM refuse('undefined_object', format('nothing was asked under "%s"', authorisation),
                       'casework.log shows the authorisation references.');
    END IF;
    PERFORM refuse_if_held(it, NULL);
    DELETE FROM watches w WHERE w.case_id = it.case_id AND w.authorisation = authorisation;
    logged.erased := sweep(it.case_id, ARRAY(
        SELECT l.entry FROM log l WHERE l.case_id = it.case_id AND l.authorisation = authorisation
        UNION ALL
        SELECT p.entry FROM particulars p WHERE p.case_id = it.case_id AND p.details ->> 'watch_authorisation' = authorisation),
        NULL, NULL, NULL);
    PERFORM append(logged);
END $$;
COMMENT ON FUNCTION casework.erase_searches IS 'erases the probes and results of all that was asked under an authorisation';

CREATE FUNCTION expired(of_case integer) RETURNS SETOF scope LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT NULL::bigint, NULL::bigint FROM cases WHERE case_id = of_case AND keep_until <= now()
    UNION ALL SELECT source_id, NULL FROM sources WHERE case_id = of_case AND keep_until <= now()
    UNION ALL SELECT NULL, track_id FROM tracks WHERE case_id = of_case AND keep_until <= now();
END;
COMMENT ON FUNCTION expired IS 'the parts of a case that are past their date';

CREATE FUNCTION casework.erase_expired()
RETURNS TABLE (case_name text, erased_tracks integer, parts_on_hold integer) LANGUAGE plpgsql ROWS 10 AS $$
DECLARE
    it cases;
    free scope[];
    due integer[] := ARRAY(SELECT id FROM unnest(my_cases('{manager}')) id WHERE EXISTS (SELECT FROM expired(id)));
BEGIN
    PERFORM lock_for_erasure(due);
    FOR case_name IN SELECT name FROM cases WHERE case_id = ANY (due) ORDER BY case_id LOOP
        it := lock_case(case_name, '{manager}', false);
        SELECT array_agg(part) FILTER (WHERE reason IS NULL), count(reason) INTO free, parts_on_hold
        FROM expired(it.case_id) part, hold_on(it, part) reason;
        erased_tracks := CASE WHEN free IS NULL THEN 0 ELSE erase_parts(it, free, 'retention expired') END;
        RETURN NEXT;
    END LOOP;
END $$;
COMMENT ON FUNCTION casework.erase_expired IS 'erases what is past its date and not on hold, in the caller''s cases';

