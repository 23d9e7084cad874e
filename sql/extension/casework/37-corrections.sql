-- Correcting tracks: missed faces, mixed tracks and look-alikes.

CREATE FUNCTION revise(id bigint) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    UPDATE tracks SET revision = nextval('tracks_track_id_seq') WHERE track_id = id;
END;
COMMENT ON FUNCTION revise IS 'makes a corrected track new to the watch list';

CREATE FUNCTION casework.add_face(
    case_name text, source text, track text, image bytea DEFAULT NULL, embedding float8[] DEFAULT NULL,
    seconds float8 DEFAULT NULL, box box DEFAULT NULL, stream integer DEFAULT 1)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    it cases := lock_case(case_name, '{investigator}');
    in_source bigint := find_source(it, source);
    stored tracks := (SELECT t FROM tracks t WHERE case_id = it.case_id AND name = track);
    faces facevw_internal.face[] := ARRAY[facevw_internal.face(
        track, (SELECT coalesce(max(frame), 0) + 1 FROM frames WHERE track_id = stored.track_id),
        NULL, image, embedding::real[], seconds, box, stream => stream)];
    id bigint;
BEGIN
    IF stored.source_id <> in_source THEN
        PERFORM refuse('duplicate_object', format('track "%s" is in another source', track),
                       'Name a track of this source, or a new one.');
    END IF;
    it := with_kind(it, faces, NULL);
    id := coalesce(stored.track_id, new_track(it, in_source, track));
    PERFORM store_faces(it, in_source, ARRAY[id], faces);
    PERFORM revise(id);
    PERFORM finish_tracks(it, ARRAY[id], (stored.track_id IS NULL)::integer);
    PERFORM log_change(it, 'add face', jsonb_build_object('track', track, 'seconds', seconds),
                       track_ids => ARRAY[id]);
END $$;
COMMENT ON FUNCTION casework.add_face IS 'adds a face that was missed, to a track or as a new one';

CREATE FUNCTION casework.split_track(case_name text, track text, moved_frames integer[]) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    it cases := lock_case(case_name, '{investigator,reviewer}');
    whole tracks := find_track(it, track);
    part bigint;
    part_name text;
    moved integer;
BEGIN
    part := new_track(it, whole.source_id, track);
    UPDATE frames SET track_id = part WHERE track_id = whole.track_id AND frame = ANY (moved_frames);
    GET DIAGNOSTICS moved = ROW_COUNT;
    IF moved IN (0, whole.frames) OR moved <> cardinality(moved_frames) THEN
        PERFORM refuse('invalid_parameter_value',
                       format('%s are not some of the frames of track "%s"', moved_frames, track),
                       'Name each frame to move once, and leave at least one. casework.frames lists them.');
    END IF;
    UPDATE tracks SET hold = whole.hold, keep_until = whole.keep_until WHERE track_id = part
    RETURNING name INTO part_name;
    INSERT INTO separations
    SELECT it.case_id, part, whole.track_id
    UNION SELECT it.case_id, part, CASE whole.track_id WHEN track_id THEN other_id ELSE track_id END
          FROM separations WHERE whole.track_id IN (track_id, other_id);
    PERFORM revise(whole.track_id);
    PERFORM finish_tracks(it, ARRAY[whole.track_id, part], 1);
    PERFORM log_change(it, 'split track',
                       jsonb_build_object('track', track, 'frames', moved_frames, 'into', part_name),
                       track_ids => ARRAY[whole.track_id, part]);
    RETURN part_name;
END $$;
COMMENT ON FUNCTION casework.split_track IS 'moves frames of another person to a new track, and gives its name';

CREATE FUNCTION casework.keep_apart(case_name text, track text, other_track text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    it cases := lock_case(case_name, '{investigator,reviewer}');
    pair bigint[] := ARRAY[(find_track(it, track)).track_id, (find_track(it, other_track)).track_id];
BEGIN
    IF pair[1] = pair[2] THEN
        PERFORM refuse('invalid_parameter_value', 'a track cannot be kept apart from itself',
                       'casework.split_track divides a track.');
    END IF;
    INSERT INTO separations VALUES (it.case_id, pair[1], pair[2]) ON CONFLICT DO NOTHING;
    PERFORM log_change(it, 'keep apart', jsonb_build_object('tracks', ARRAY[track, other_track]),
                       track_ids => pair);
END $$;
COMMENT ON FUNCTION casework.keep_apart IS 'records that two tracks show different people, for all later grouping';

