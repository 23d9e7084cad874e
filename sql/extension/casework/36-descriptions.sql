-- What users say about cameras, sources and tracks.

-- A basis belongs to its correction, so a new correction does not keep the old one's.
CREATE FUNCTION set_clocks(source_ids bigint[], said cameras) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    SELECT refuse('invalid_parameter_value', 'a clock correction in months or years has no fixed length',
                  'Give it in days, or as the difference of two timestamps: the true time minus the camera''s.')
    WHERE date_trunc('month', said.clock_correction) <> '0';
    UPDATE sources s
    SET location = coalesce(said.location, s.location), time_zone = coalesce(said.time_zone, s.time_zone),
        clock_correction = coalesce(said.clock_correction, s.clock_correction),
        correction_basis = coalesce(said.correction_basis,
                                    CASE WHEN (said.clock_correction <> s.clock_correction) IS NOT TRUE THEN s.correction_basis END)
    WHERE s.source_id = ANY (source_ids);
END;
COMMENT ON FUNCTION set_clocks IS 'gives sources what was said of their place and clock; NULL changes nothing';

CREATE FUNCTION casework.describe_camera(
    case_name text, camera text, location text DEFAULT NULL, time_zone text DEFAULT NULL,
    clock_correction interval DEFAULT NULL, correction_basis text DEFAULT NULL)
RETURNS integer LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    it cases := lock_case(case_name, '{investigator}');
    said cameras := ROW(it.case_id, require_text(camera, 'camera name'), location, require_zone(time_zone),
                        clock_correction, correction_basis);
    source_ids bigint[] := ARRAY(SELECT s.source_id FROM sources s WHERE s.case_id = it.case_id AND s.camera = camera);
BEGIN
    INSERT INTO cameras AS c SELECT said.* ON CONFLICT ON CONSTRAINT cameras_pkey DO UPDATE
    SET location = coalesce(location, c.location), time_zone = coalesce(time_zone, c.time_zone),
        clock_correction = coalesce(clock_correction, c.clock_correction),
        correction_basis = coalesce(correction_basis,
                                    CASE WHEN (clock_correction <> c.clock_correction) IS NOT TRUE THEN c.correction_basis END);
    PERFORM set_clocks(source_ids, said);
    UPDATE sources s SET started_at = true_start(s) WHERE s.source_id = ANY (source_ids);
    PERFORM log_change(it, 'describe camera', jsonb_build_object(
        'camera', camera, 'location', location, 'time_zone', time_zone, 'clock_correction', clock_correction,
        'correction_basis', correction_basis));
    RETURN cardinality(source_ids);
END $$;
COMMENT ON FUNCTION casework.describe_camera IS
    'describes a camera''s place and clock for its present and later sources, and gives their number';

CREATE FUNCTION casework.describe_source(
    case_name text, source text, camera text DEFAULT NULL, location text DEFAULT NULL,
    recording_start clock_reading DEFAULT NULL, time_zone text DEFAULT NULL,
    clock_correction interval DEFAULT NULL, metadata jsonb DEFAULT NULL, correction_basis text DEFAULT NULL)
RETURNS void LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    it cases := lock_case(case_name, '{investigator}');
    id bigint := find_source(it, source);
    reading text := recording_start::text;
    stated interval := stated_offset(reading);
BEGIN
    PERFORM set_clocks(ARRAY[id], c) FROM cameras c
    WHERE c.case_id = it.case_id AND c.name = camera
      AND camera IS DISTINCT FROM (SELECT s.camera FROM sources s WHERE s.source_id = id);
    PERFORM set_clocks(ARRAY[id], ROW(it.case_id, camera, location, require_zone(time_zone), clock_correction, correction_basis));
    UPDATE sources s
    SET camera = coalesce(camera, s.camera), metadata = coalesce(metadata, s.metadata),
        recording_start = coalesce(reading::timestamp, s.recording_start),
        utc_offset = CASE WHEN reading IS NULL THEN s.utc_offset ELSE stated END
    WHERE s.source_id = id;
    UPDATE sources s SET started_at = true_start(s) WHERE s.source_id = id;
    PERFORM log_change(it, 'describe source', jsonb_build_object(
        'source', source, 'camera', camera, 'location', location, 'recording_start', reading::timestamp,
        'utc_offset', offset_text(stated), 'time_zone', time_zone, 'clock_correction', clock_correction,
        'correction_basis', correction_basis, 'metadata', metadata), id);
END $$;
COMMENT ON FUNCTION casework.describe_source IS 'says where and when a source was recorded; NULL changes nothing';

CREATE FUNCTION casework.describe_track(case_name text, track text, metadata jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    it cases := lock_case(case_name, '{investigator}');
    id bigint := (find_track(it, track)).track_id;
BEGIN
    UPDATE tracks SET metadata = describe_track.metadata WHERE track_id = id;
    PERFORM log_change(it, 'describe track', jsonb_build_object('track', track, 'metadata', metadata),
                       track_ids => ARRAY[id]);
END $$;
COMMENT ON FUNCTION casework.describe_track IS 'sets a track''s metadata';

