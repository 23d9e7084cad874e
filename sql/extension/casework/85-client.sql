-- What the client calls for a case. The schema facevw_internal has the same functions for a table.

CREATE FUNCTION casework_internal.open_gallery(case_name text, method text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    it cases := lock_case(case_name, '{investigator}');
    chosen text := facevw_internal.check_method(it.method, method);
BEGIN
    IF it.method IS NULL AND chosen IS NOT NULL THEN
        UPDATE cases SET method = chosen, kind = CASE chosen WHEN 'embedding' THEN 'embedding' ELSE 'image' END
        WHERE case_id = it.case_id;
        PERFORM append(new_entry(it, 'choose method', summary => jsonb_build_object('method', chosen)));
    END IF;
END $$;
COMMENT ON FUNCTION casework_internal.open_gallery IS 'internal: checks that the caller may add to a case, and sets its method';

CREATE FUNCTION casework_internal.gallery_model(case_name text, wanted text) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    it cases := find_case(case_name, '{investigator}');
BEGIN
    RETURN facevw_internal.check_model(coalesce(it.model, model_of(it)), wanted);
END $$;
COMMENT ON FUNCTION casework_internal.gallery_model IS
    'internal: the model whose embeddings rank a case, or NULL; an error if another is wanted';

-- The record is that of a file, or lists under "crops" the hashes of one track's pictures. For
-- those, add_file has locked the case once: locking it for each track would pile up versions of its row.
CREATE FUNCTION casework_internal.check_file(case_name text, record jsonb, OUT state text, OUT note text) LANGUAGE plpgsql AS $$
DECLARE
    it cases := CASE WHEN record ? 'crops' THEN find_case(case_name, '{investigator}') ELSE lock_case(case_name, '{investigator}') END;
    hash text := record ->> 'sha256';
    stored sources := source_with_hash(it, decode(hash, 'hex'));
    admission text;
BEGIN
    IF EXISTS (SELECT FROM jsonb_array_elements(stored.examinations) e WHERE facevw_internal.is_examined(e, record)) THEN
        state := 'known';
        RETURN;
    END IF;
    admission := CASE WHEN hash IS NULL THEN admission_of_crops(it, record -> 'crops') WHEN is_kept_out(it, hash) THEN hash END;
    state := CASE WHEN admission IS NULL THEN 'new' ELSE 'erased' END;
    note := CASE WHEN stored.source_id IS NULL THEN 'was erased from this case, and stays out'
                 ELSE 'is not examined again, since that would bring back an erased track,' END
            || format(' until the case''s manager calls casework.admit_source(%L, ', case_name) || quote_literal(admission) || ', reason)';
END $$;
COMMENT ON FUNCTION casework_internal.check_file IS 'internal: whether a file is "new", "known" or "erased", with a note for the user';

-- This runs as the caller, who owns the staged faces. It adds whole tracks, about 64 MB at a time.
-- A folder of crops has no hash and no status, since nothing in it was examined.
CREATE FUNCTION casework_internal.add_file(
    case_name text, record jsonb, OUT tracks integer, OUT frames integer, OUT erased_frames integer, OUT notes text)
LANGUAGE plpgsql AS $$
DECLARE
    hash bytea := decode(record ->> 'sha256', 'hex');
    erased text[];
BEGIN
    PERFORM casework_internal.open_gallery(case_name, NULL) WHERE hash IS NULL;
    SELECT coalesce(sum(size), 0), array_agg(track), string_agg(DISTINCT checked.note, '; another part ')
    INTO erased_frames, erased, notes
    FROM (SELECT track, count(*) AS size, jsonb_build_object('crops', jsonb_agg(encode(sha256(image), 'hex'))) AS crops
          FROM pg_temp.facevw_staged WHERE hash IS NULL GROUP BY track) staged, casework_internal.check_file(case_name, crops) checked
    WHERE checked.state = 'erased';
    DELETE FROM pg_temp.facevw_staged WHERE track = ANY (erased);

    SELECT coalesce(sum(added.tracks), 0), coalesce(sum(added.frames), 0) INTO tracks, frames
    FROM (SELECT array_agg(track) AS names
          FROM (SELECT track, div(sum(sum(length(image))) OVER (ORDER BY track), 64e6) AS batch
                FROM pg_temp.facevw_staged GROUP BY track) sized GROUP BY batch ORDER BY batch) batches,
         casework_internal.add_faces(case_name, record ->> 'source',
             ARRAY(SELECT ROW(s.*)::facevw_internal.face FROM pg_temp.facevw_staged s WHERE track = ANY (names)),
             record #>> '{versions,model}', hash, NULL) added;
    PERFORM casework_internal.add_faces(case_name, record ->> 'source', NULL, NULL, hash, record - '{source,sha256}'::text[])
    WHERE record ? 'status' AND octet_length(record ->> 'source') <= 2000;
END $$;
COMMENT ON FUNCTION casework_internal.add_file IS 'internal: stores the record and the staged faces of a file or a folder';

CREATE FUNCTION casework_internal.search_gallery(
    case_name text, probe_image bytea, embeddings real[], candidates integer, purpose text, authorisation text,
    origin jsonb DEFAULT NULL, gallery text DEFAULT NULL)
RETURNS TABLE (place integer, track text, source text, "time" numeric, score numeric, face_size integer,
               false_positive_rate real, hits integer, seen_at timestamptz, camera text, location text, sha256 text,
               search text, quality numeric, remark text, rate_from text, image text)
LANGUAGE plpgsql AS $$
DECLARE
    logged text := CASE WHEN gallery IS NULL
        THEN (SELECT min(c.search) FROM casework.search(
                  case_name, purpose, authorisation, probe_image, embeddings, candidates => candidates, origin => origin) c)
        ELSE (SELECT min(c.search) FROM casework.search_references(
                  case_name, purpose, authorisation, gallery, probe_image, embeddings, candidates => candidates, origin => origin) c) END;
BEGIN
    RETURN QUERY
    SELECT r.place, r.track, r.source, round(r.start_seconds::numeric, 3), round(r.similarity::numeric, 4), r.face_pixels,
           r.fpir::real, r.hits, r.seen_at, r.camera, r.location, encode(r.source_sha256, 'hex'), r.entry,
           round(f.quality::numeric, 2), facevw_internal.quality_remark(f.quality),
           (SELECT summary ->> 'fpir_from' FROM log WHERE entry = logged),
           split_part(view_picture(NULL, r.frame_id, true), ',', 2)
    FROM results r LEFT JOIN frames f USING (frame_id) WHERE r.entry = logged ORDER BY 1;
END $$;
COMMENT ON FUNCTION casework_internal.search_gallery IS 'internal: casework.search or search_references, with each candidate''s picture';

CREATE FUNCTION casework_internal.log_sheet(search text, file text) RETURNS void LANGUAGE sql
RETURN log_printing(find_search(search, '{investigator}'), 'contact sheet', jsonb_build_object('file', file));
COMMENT ON FUNCTION casework_internal.log_sheet IS 'internal: logs that the client writes a contact sheet of a search';

-- A source that was added without an examination, such as a folder of crops, counts as complete.
CREATE FUNCTION casework_internal.coverage(case_name text) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    it cases := find_case(case_name, '{investigator}', false);
BEGIN
    RETURN facevw_internal.describe_coverage(ARRAY(
        SELECT ROW(name, coalesce(e ->> 'status', 'complete'), e -> 'settings',
                   substring(e ->> 'smallest_face' FROM '^\d{1,9}$'))::facevw_internal.examination
        FROM sources LEFT JOIN jsonb_array_elements(examinations) e ON true WHERE case_id = it.case_id));
END $$;
COMMENT ON FUNCTION casework_internal.coverage IS 'internal: says what a search of the case has covered';

CREATE FUNCTION casework_internal.find_frame(
    case_name text, track text, frame integer, purpose text, authorisation text, margin float8 DEFAULT NULL)
RETURNS TABLE (source text, sha256 text, "time" float8, origin text, stream integer) LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    q question := begin_question(case_name, 'export', purpose, authorisation);
    stored tracks := find_track(q.it, track);
    s sources := (SELECT its FROM sources its WHERE its.source_id = stored.source_id);
    f frames := (SELECT its FROM frames its WHERE its.track_id = stored.track_id AND frame IN (0, its.frame) AND its.seconds IS NOT NULL
                 ORDER BY facevw_internal.frame_rank(its.image, its.quality, its.confidence, its.box) DESC, its.frame LIMIT 1);
    details jsonb;
BEGIN
    IF s.sha256 IS NOT NULL AND f.frame_id IS NOT NULL THEN
        details := jsonb_build_object(
            'case_name', case_name, 'track', track, 'frame', f.frame, 'seconds', f.seconds, 'stream', f.stream,
            'file', f.file, 'box_left', (f.box[1])[0], 'box_top', (f.box[1])[1], 'box_width', width(f.box),
            'box_height', height(f.box), 'image_sha256', encode(f.image_sha256, 'hex'), 'source', s.name,
            'sha256', encode(s.sha256, 'hex'), 'face_quality', f.quality, 'face_yaw', f.yaw,
            'margin', margin, 'log_entry', (q.entry).entry);
        PERFORM append(q.entry, subject(details, track_ids => ARRAY[stored.track_id]));
        RETURN QUERY SELECT s.name, encode(s.sha256, 'hex'), f.seconds, jsonb_pretty(details), f.stream;
    END IF;
END $$;
COMMENT ON FUNCTION casework_internal.find_frame IS 'internal: a track''s ingested frame of that number, or for 0 its best; logged as an export';

