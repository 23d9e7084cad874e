-- Legal holds and dates of expiry, each of a case, a source or a track.

CREATE TYPE scope AS (source_id bigint, track_id bigint);
COMMENT ON TYPE scope IS 'a source, a track, or with neither the whole case';

CREATE FUNCTION find_scope(it cases, source text, track text) RETURNS scope LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF it.state = 'erased' THEN
        PERFORM find_case(it.name, '{manager}');
    ELSIF num_nonnulls(source, track) = 2 THEN
        PERFORM refuse('invalid_parameter_value', 'both a source and a track were given', 'Give one of them.');
    END IF;
    RETURN ROW(CASE WHEN source IS NOT NULL THEN find_source(it, source) END,
               CASE WHEN track IS NOT NULL THEN (find_track(it, track)).track_id END);
END $$;
COMMENT ON FUNCTION find_scope IS 'the part of a case that the caller means';

CREATE FUNCTION set_keeping(
    case_name text, source text, track text, action text, new_hold text, new_keep_until timestamptz)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    it cases := lock_case(case_name, '{manager}', false);
    part scope := find_scope(it, source, track);
    changed bigint;
BEGIN
    EXECUTE format('UPDATE %s SET %s WHERE %s AND ($2 IS NULL OR hold IS NULL)',
        CASE WHEN track IS NOT NULL THEN 'tracks' WHEN source IS NOT NULL THEN 'sources' ELSE 'cases' END,
        CASE action WHEN 'set retention' THEN 'keep_until = $1' ELSE 'hold = $2' END,
        CASE WHEN track IS NOT NULL THEN 'track_id = $3' WHEN source IS NOT NULL THEN 'source_id = $4'
             ELSE 'case_id = $5' END)
    USING new_keep_until, new_hold, part.track_id, part.source_id, it.case_id;
    GET DIAGNOSTICS changed = ROW_COUNT;
    -- If a second hold took the place of the first, releasing either would lift both.
    IF changed = 0 THEN
        PERFORM refuse('object_in_use', 'this is already on hold',
                       'Release the hold and place one with both reasons, in one transaction.');
    END IF;
    PERFORM log_change(it, action,
        jsonb_build_object('source', source, 'track', track, 'hold', new_hold, 'keep_until', new_keep_until),
        part.source_id, array_remove(ARRAY[part.track_id], NULL));
END $$;
COMMENT ON FUNCTION set_keeping IS 'sets a hold or a date of expiry';

CREATE FUNCTION casework.place_hold(case_name text, reason text, source text DEFAULT NULL, track text DEFAULT NULL)
RETURNS void LANGUAGE sql
RETURN set_keeping(case_name, source, track, 'place hold', require_text(reason, 'reason'), NULL);
COMMENT ON FUNCTION casework.place_hold IS 'blocks the erasure of a case, a source or a track';

CREATE FUNCTION casework.release_hold(case_name text, source text DEFAULT NULL, track text DEFAULT NULL)
RETURNS void LANGUAGE sql
RETURN set_keeping(case_name, source, track, 'release hold', NULL, NULL);
COMMENT ON FUNCTION casework.release_hold IS 'lifts the hold on a case, a source or a track';

CREATE FUNCTION casework.set_retention(
    case_name text, keep_until timestamptz, source text DEFAULT NULL, track text DEFAULT NULL)
RETURNS void LANGUAGE sql
RETURN set_keeping(case_name, source, track, 'set retention', NULL, keep_until);
COMMENT ON FUNCTION casework.set_retention IS 'sets when casework.erase_expired erases a case, a source or a track';

CREATE FUNCTION linked_tracks(of_case integer, of_person text) RETURNS bigint[] LANGUAGE sql STABLE STRICT
RETURN ARRAY(SELECT track_id FROM person_tracks WHERE link <> 'rejected' AND person_id = (
    SELECT person_id FROM persons WHERE case_id = of_case AND of_person = ANY (person_id || merged_ids)));
COMMENT ON FUNCTION linked_tracks IS 'the tracks with the last of which a person, and the searches for them, would be erased';

CREATE FUNCTION hold_on(it cases, part scope) RETURNS text LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_custom_plan SET join_collapse_limit = 1 SET enable_hashjoin = off SET enable_mergejoin = off AS $$
DECLARE
    in_source bigint := coalesce(part.source_id, (SELECT source_id FROM tracks WHERE track_id = part.track_id));
BEGIN
    RETURN coalesce(it.hold, (
        SELECT min(hold) FROM sources WHERE CASE WHEN in_source IS NULL THEN case_id = it.case_id ELSE source_id = in_source END), (
        SELECT min(hold) FROM (SELECT * FROM tracks WHERE case_id = it.case_id AND hold IS NOT NULL OFFSET 0) held
        WHERE in_source IS NULL OR source_id = part.source_id OR track_id = part.track_id), (
        -- A verdict goes with its probe, and with either half of a track that was split since.
        SELECT min(coalesce(s.hold, held.hold))
        FROM verdicts v JOIN results r ON (r.entry, r.place) = (v.search, v.place)
        JOIN particulars p ON p.entry = r.entry
        JOIN frames shown ON shown.frame_id = r.frame_id
        LEFT JOIN frames probe ON probe.frame_id = p.frame_id
        JOIN tracks held ON held.track_id IN (r.track_id, shown.track_id)
        JOIN sources s ON s.source_id = held.source_id
        JOIN tracks going ON going.track_id = ANY (p.track_ids || ARRAY[probe.track_id, r.track_id, shown.track_id]
            || CASE WHEN coalesce(s.hold, held.hold) IS NOT NULL THEN linked_tracks(it.case_id, p.details ->> 'person_id') END)
        WHERE v.case_id = it.case_id AND (going.track_id = part.track_id OR going.source_id = part.source_id)),
        CASE WHEN it.case_id < 0 THEN hold_in_cases(it, part) END);
END $$;
COMMENT ON FUNCTION hold_on IS 'the reason of a hold on this part, on what holds it or on what would go with it';

CREATE FUNCTION refuse_if_held(it cases, part scope) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    SELECT refuse('object_in_use', format('a legal hold blocks the erasure: %s', reason),
                  'casework.release_hold lifts it. The views cases, sources and tracks show the holds.')
    FROM hold_on(it, part) reason WHERE reason IS NOT NULL;
END;
COMMENT ON FUNCTION refuse_if_held IS 'raises an error if a hold covers any of this part';

