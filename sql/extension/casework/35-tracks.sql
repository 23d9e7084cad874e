-- Adding sources and tracks.

CREATE FUNCTION casework.face(
    track text, frame integer DEFAULT 1, image bytea DEFAULT NULL, embedding float8[] DEFAULT NULL,
    seconds float8 DEFAULT NULL, box box DEFAULT NULL, file text DEFAULT NULL,
    track_start float8 DEFAULT NULL, track_end float8 DEFAULT NULL)
RETURNS casework.frame LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ROW(track, frame, image, embedding, seconds, box, file, track_start, track_end)::casework.frame;
COMMENT ON FUNCTION casework.face IS 'one frame for casework.add_tracks';

CREATE FUNCTION ensure_source(it cases, source text) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO sources (case_id, name) VALUES (it.case_id, require_text(source, 'source name'))
    ON CONFLICT (case_id, name) DO NOTHING;
    RETURN find_source(it, source);
END $$;
COMMENT ON FUNCTION ensure_source IS 'a source of the case, made if it is new';

-- The same name alone does not make the same person, so a name that is taken gets a number.
CREATE FUNCTION new_track(it cases, in_source bigint, wanted text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    id bigint;
    number integer := 1;
BEGIN
    WHILE id IS NULL LOOP
        INSERT INTO tracks (case_id, source_id, kind, name)
        VALUES (it.case_id, in_source, it.kind,
                require_text(wanted, 'track name') || CASE number WHEN 1 THEN '' ELSE format(' (%s)', number) END)
        ON CONFLICT DO NOTHING RETURNING track_id INTO id;
        number := number + 1;
    END LOOP;
    RETURN id;
END $$;
COMMENT ON FUNCTION new_track IS 'a track without frames yet';

-- The same picture in another source is other evidence: it was found in another place.
CREATE FUNCTION fingerprint_of(in_source bigint, face facevw_internal.face) RETURNS bytea LANGUAGE sql STABLE
RETURN sha256(convert_to(format('%s %L %L', in_source, face.track, coalesce(face.source, face.frame::text)), 'UTF8')
              || coalesce(float8send(face.time), '') || coalesce(array_send(face.embedding), '')
              || coalesce(face.image, ''));
COMMENT ON FUNCTION fingerprint_of IS 'tells one frame from another';

CREATE FUNCTION with_kind(it cases, faces facevw_internal.face[], model text) RETURNS cases LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    it.kind := coalesce(it.kind, (SELECT CASE WHEN every(f.embedding IS NOT NULL) THEN 'embedding' ELSE 'image' END
                                  FROM unnest(faces) f));
    IF it.kind = 'embedding' THEN
        it.model := facevw_internal.check_model(it.model, model);
        it.dimensions := coalesce(it.dimensions, cardinality((faces[1]).embedding));
    END IF;
    RETURN it;
END $$;
COMMENT ON FUNCTION with_kind IS 'the case as it is with these faces: its first ones decide what it is searched by';

-- A track that cannot be encoded as the case's others are would never be found.
CREATE FUNCTION problem_of(kind text, face facevw_internal.face) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE
    WHEN face.frame IS NULL THEN 'has no number'
    WHEN kind = 'embedding' AND face.embedding IS NULL THEN 'has no embedding'
    WHEN kind = 'image' AND face.image IS NULL THEN 'has no image'
    WHEN greatest(abs(face.time), abs(face.track_start), abs(face.track_end)) >= 1e9
        THEN 'has a time that is not within 1e9 seconds'
    WHEN face.image IS NOT NULL THEN 'is bad: ' || image_problem(face.image) END;
COMMENT ON FUNCTION problem_of IS 'why a case cannot use a frame, or NULL';

-- track_ids holds the numbers of the faces' tracks, in the order of their names.
CREATE FUNCTION store_faces(it cases, in_source bigint, track_ids bigint[], faces facevw_internal.face[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    stored bigint;
BEGIN
    PERFORM refuse('data_exception', format('frame %s of track "%s" %s', f.frame, f.track, problem_of(it.kind, f)),
                   format('Case "%s" is searched by %s. facevw ingest gives both images and embeddings.', it.name, it.kind))
    FROM unnest(faces) f WHERE problem_of(it.kind, f) IS NOT NULL;

    INSERT INTO frames (track_id, case_id, frame, seconds, start_seconds, end_seconds, box, file,
                        fingerprint, image_sha256, embedding, image, confidence, stream, quality, yaw)
    SELECT track_ids[dense_rank() OVER (ORDER BY f.track COLLATE "C")], it.case_id, f.frame, f.time,
           least(f.time, CASE WHEN lag(true) OVER in_time IS NULL THEN f.track_start END),
           greatest(f.time, CASE WHEN lead(true) OVER in_time IS NULL THEN f.track_end END),
           f.box, f.source, fingerprint_of(in_source, f), sha256(f.image), f.embedding, f.image, f.confidence,
           coalesce(f.stream, 1), f.quality, f.yaw
    FROM unnest(faces) f WINDOW in_time AS (PARTITION BY f.track COLLATE "C" ORDER BY f.time, f.frame)
    ON CONFLICT DO NOTHING;
    GET DIAGNOSTICS stored = ROW_COUNT;
    IF stored < cardinality(faces) THEN
        PERFORM refuse('unique_violation', format('track "%s" has a frame twice', f.track),
                       'Give each frame of a track a number of its own.')
        FROM (SELECT track FROM unnest(faces) f GROUP BY track
              ORDER BY count(*) - least(count(DISTINCT frame), count(DISTINCT fingerprint_of(in_source, f))) DESC LIMIT 1) f;
    END IF;
END $$;
COMMENT ON FUNCTION store_faces IS 'adds frames to tracks';

CREATE FUNCTION new_faces(it cases, in_source bigint, faces facevw_internal.face[])
RETURNS facevw_internal.face[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    -- A track that ended well before all of these cannot be repeated by any.
    earlier facevw_internal.face[] := ARRAY(
        SELECT facevw_internal.face(t.name, embedding => f.embedding, box => f.box, stream => f.stream,
                                    track_start => t.start_seconds, track_end => t.end_seconds)
        FROM tracks t, LATERAL (SELECT embedding, box, stream FROM frames WHERE track_id = t.track_id OFFSET 0) f
        WHERE t.source_id = in_source AND t.end_seconds > (SELECT min(track_end) - 10 FROM unnest(faces)));
BEGIN
    -- Under row-level security an index takes only plain values, so the fingerprint is computed apart.
    RETURN ARRAY(
        SELECT f FROM unnest(faces) f, LATERAL (SELECT fingerprint_of(in_source, f) AS wanted OFFSET 0) computed
        WHERE (SELECT true FROM frames WHERE case_id = it.case_id AND fingerprint = wanted) IS NULL
          AND (cardinality(earlier) = 0 OR (f.track IN (SELECT later FROM facevw_internal.repeated_tracks(earlier, faces))) IS NOT TRUE));
END $$;
COMMENT ON FUNCTION new_faces IS 'leaves out the frames that a source has, and the tracks that repeat one of its own';

CREATE FUNCTION casework_internal.add_faces(
    case_name text, source text, faces facevw_internal.face[], model text, sha256 bytea, examination jsonb,
    OUT tracks integer, OUT frames integer)
LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    it cases := lock_case(case_name, '{investigator}');
    in_source bigint := (source_with_hash(it, sha256)).source_id;
    logged log := new_entry(it, 'add tracks');
    track_ids bigint[] := '{}';
BEGIN
    IF sha256 IS NOT NULL AND (in_source IS NULL OR cardinality(faces) > 0) AND is_kept_out(it, encode(sha256, 'hex')) THEN
        PERFORM refuse('object_not_in_prerequisite_state',
                       format('%s was erased from case "%s"', CASE WHEN in_source IS NULL THEN 'this file' ELSE 'a track of this file' END, case_name),
                       'The case''s manager can let it in again with casework.admit_source.');
    END IF;
    IF in_source IS NULL THEN
        -- Recorders use their file names again.
        IF (SELECT s.sha256 FROM sources s WHERE s.case_id = it.case_id AND s.name = source) <> sha256 THEN
            source := format('%s (%s)', source, left(encode(sha256, 'hex'), 12));
        END IF;
        in_source := ensure_source(it, source);
    END IF;
    UPDATE sources s
    SET sha256 = coalesce(s.sha256, sha256),
        examinations = s.examinations || CASE WHEN examination IS NULL THEN '[]' ELSE jsonb_build_array(examination) END
    WHERE s.source_id = in_source;

    IF cardinality(faces) > 0 THEN
        -- Whether a track is taken tells something about the faces that are there.
        PERFORM announce(logged, case_name);
        it := with_kind(it, faces, model);
        faces := new_faces(it, in_source, faces);
        track_ids := ARRAY(SELECT new_track(it, in_source, name)
                           FROM (SELECT DISTINCT f.track COLLATE "C" FROM unnest(faces) f ORDER BY 1) names (name));
    END IF;
    tracks := cardinality(track_ids);
    frames := coalesce(cardinality(faces), 0);
    IF tracks > 0 THEN
        PERFORM store_faces(it, in_source, track_ids, faces);
        PERFORM finish_tracks(it, track_ids, tracks);
    END IF;
    PERFORM append(logged, subject(jsonb_build_object('source', source, 'sha256', encode(sha256, 'hex'), 'tracks', tracks), in_source));
END $$;
COMMENT ON FUNCTION casework_internal.add_faces IS 'internal: casework.add_tracks, for faces with all that the client knows of them';

CREATE FUNCTION casework.add_tracks(
    case_name text, source text, faces casework.frame[], model text DEFAULT NULL,
    sha256 bytea DEFAULT NULL, examination jsonb DEFAULT NULL)
RETURNS integer LANGUAGE sql
RETURN (casework_internal.add_faces(case_name, source, ARRAY(
    SELECT facevw_internal.face(f.track, f.frame, f.file, f.image, f.embedding, f.seconds, f.box, f.track_start, f.track_end)
    FROM unnest(faces) f), model, sha256, examination)).tracks;
COMMENT ON FUNCTION casework.add_tracks IS
    'adds a source''s tracks, leaving out frames that the source has; gives the number of new tracks';

