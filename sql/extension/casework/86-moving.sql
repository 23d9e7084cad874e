-- What "facevw models move" calls for a case. The core's gallery/88-moving.sql explains the steps.
--
-- A move reads every picture, as an investigator may, and replaces what every later answer rests on,
-- so it takes a manager too. Saved answers and verdicts stay as they were given.

CREATE FUNCTION lock_for_move(case_name text) RETURNS cases LANGUAGE plpgsql AS $$
BEGIN
    PERFORM find_case(case_name, '{manager}');
    RETURN lock_case(case_name, '{investigator}');
END $$;
COMMENT ON FUNCTION lock_for_move IS 'lock_case, for a caller who is both its manager and its investigator';

CREATE FUNCTION casework_internal.frames_to_move(
    case_name text, model text, after_track text DEFAULT NULL, moved facevw_internal.face[] DEFAULT '{}')
RETURNS TABLE (track text, digest text, image bytea) LANGUAGE plpgsql AS $$
DECLARE
    it cases := lock_for_move(case_name);
    logged log := new_entry(it, 'read for move', summary => jsonb_build_object('model', model));
    about particulars;
    face facevw_internal.face;
BEGIN
    PERFORM announce(logged, case_name);
    FOREACH face IN ARRAY moved LOOP
        UPDATE frames SET moved_model = model, moved_embedding = face.embedding
        WHERE track_id = (SELECT track_id FROM tracks WHERE case_id = it.case_id AND name = face.track)
          AND image_sha256 = decode(face.source, 'hex');
    END LOOP;
    about.track_ids := ARRAY(
        SELECT track_id FROM tracks t WHERE case_id = it.case_id AND name > coalesce(after_track, '')
        AND (SELECT true FROM frames WHERE track_id = t.track_id AND moved_model IS DISTINCT FROM model LIMIT 1)
        ORDER BY name LIMIT 100);
    PERFORM append(logged, about) WHERE about.track_ids <> '{}';
    RETURN QUERY
    SELECT t.name, encode(f.image_sha256, 'hex'), f.image
    FROM tracks t, LATERAL (SELECT * FROM frames WHERE track_id = t.track_id OFFSET 0) f
    WHERE t.track_id = ANY (about.track_ids) AND f.moved_model IS DISTINCT FROM model AND f.image IS NOT NULL ORDER BY t.name;
END $$;
COMMENT ON FUNCTION casework_internal.frames_to_move IS 'internal: stores new embeddings, and gives the pictures of the next tracks that lack them; logged';

CREATE FUNCTION switch_model(it cases) RETURNS void LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    UPDATE cases SET (model, dimensions) = (it.model, it.dimensions) WHERE case_id = it.case_id;
    PERFORM switch_codebook(it, NULL);
END $$;
COMMENT ON FUNCTION switch_model IS 'encodes a locked case again, whose frames have another model''s embeddings';

CREATE FUNCTION casework_internal.finish_move(case_name text, model text, OUT total bigint, OUT done bigint) LANGUAGE plpgsql AS $$
DECLARE
    it cases := lock_for_move(case_name);
    logged log := new_entry(it, 'move model', summary => jsonb_build_object('model', model, 'former_model', it.model));
BEGIN
    PERFORM facevw_internal.check_move(CASE WHEN it.tracks > 0 THEN it.method END, (
        SELECT min(t.name) FROM frames f JOIN tracks t USING (track_id) JOIN sources s USING (source_id)
        WHERE f.case_id = it.case_id AND (f.image IS NULL OR f.box IS NULL OR s.examinations = '[]')));
    PERFORM refuse('object_not_in_prerequisite_state', format('watch "%s" has a threshold or an embedding of the old model', name),
                   'Take it off with casework.unwatch, and add it again after the move.')
    FROM watches WHERE case_id = it.case_id;
    SELECT count(*), count(*) FILTER (WHERE moved_model = model) INTO total, done FROM frames WHERE case_id = it.case_id;
    IF done = total THEN
        UPDATE frames SET embedding = moved_embedding, moved_model = NULL, moved_embedding = NULL WHERE case_id = it.case_id;
        it.model := model;
        it.dimensions := (SELECT cardinality(embedding) FROM frames WHERE case_id = it.case_id LIMIT 1);
        PERFORM switch_model(it);
        PERFORM append(logged);
    END IF;
END $$;
COMMENT ON FUNCTION casework_internal.finish_move IS 'internal: counts the frames, and switches to the new embeddings if all have one; logged';
