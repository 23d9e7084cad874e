-- Scoring, saving and showing the tracks that answer a question.

-- A calibration holds for the codebook's own scores, so the rate is read from those, whatever ranks the list.
-- Without one, the rate comes from what is known of the model.
CREATE FUNCTION with_results(q question, track_ids bigint[], people integer[] DEFAULT NULL)
RETURNS question LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    logged log := q.entry;
    book codebooks := q.book;
    score text := book.calibrated_score;
    rate_from text := CASE WHEN q.query IS NOT NULL THEN facevw_internal.rate_source(score, (q.it).model) END;
    probe_width integer := CASE rate_from WHEN 'model' THEN facevw_internal.face_width((q.about).image) END;
    gallery_size bigint;
    thresholds float8[];
    rates float8[];
BEGIN
    IF rate_from IS NOT NULL THEN
        gallery_size := greatest(count_searched(q), 1) * coalesce(cardinality(q.probes), 1);
        logged.summary := logged.summary || jsonb_build_object(
            'fpir_from', rate_from, 'fpir_score', coalesce(score, 'similarity'), 'fpir_tracks', gallery_size);
    END IF;
    IF rate_from = 'calibration' THEN
        SELECT array_agg(threshold ORDER BY threshold), array_agg(fpir ORDER BY threshold)
        INTO thresholds, rates FROM fpir_curve(book.name, score, gallery_size);
    END IF;

    -- OFFSET 0 keeps each look-up on its index, whatever the length of the list.
    q.results := ARRAY(
        SELECT ROW(logged.entry, listed.place, t.case_id, t.track_id, t.frame_id, listed.person, t.name, s.name,
                   s.sha256, s.camera, s.location, s.time_zone,
                   true_time(s.started_at, t.start_seconds),
                   t.start_seconds, t.end_seconds, least(width(f.box), height(f.box)), t.hits, t.likeness, t.likeness,
                   CASE WHEN rate_from = 'model' THEN facevw_internal.model_fpir(
                       (q.it).model, t.likeness, probe_width, width(f.box)::integer, gallery_size)
                   WHEN rates IS NOT NULL THEN coalesce(rates[width_bucket(
                       CASE score WHEN 'hits' THEN t.hits ELSE similarity(q.signature, t.signature) END::float8, thresholds)], 1) END,
                   CASE t.kind WHEN 'image' THEN region_hits(t.words, q.query) END, f.image_sha256,
                   gen_random_uuid())::results
        FROM unnest(track_ids, people) WITH ORDINALITY listed (track_id, person, place),
             LATERAL (SELECT *, hits(words, q.query), CASE WHEN cardinality(q.probes) > 1 THEN best_likeness(q.probes, embedding, signature)
                                 ELSE likeness(q.embedding, q.signature, embedding, signature) END AS likeness
                      FROM tracks WHERE track_id = listed.track_id OFFSET 0) t,
             LATERAL (SELECT * FROM sources WHERE source_id = t.source_id OFFSET 0) s,
             LATERAL (SELECT box, image_sha256 FROM frames WHERE frame_id = t.frame_id OFFSET 0) f);
    q.entry.summary := logged.summary || jsonb_build_object('candidates', cardinality(q.results));
    RETURN q;
END $$;
COMMENT ON FUNCTION with_results IS 'scores the tracks that answer a question, and says where each was seen';

CREATE FUNCTION as_candidates(saved results[], details jsonb) RETURNS SETOF casework.candidate LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT entry, place, person, track, source, camera, location, seen_at, start_seconds, end_seconds, face_pixels, hits,
           similarity, likeness, fpir, (details -> 'min_likeness')::float8, (details -> 'expected_strangers')::float8
    FROM unnest(saved) ORDER BY place;
END;
COMMENT ON FUNCTION as_candidates IS 'the results of a question as users get them';

CREATE FUNCTION answer(q question) RETURNS SETOF casework.candidate
LANGUAGE plpgsql ROWS 10 AS $$
DECLARE
    logged log := q.entry;
BEGIN
    WITH saved AS (INSERT INTO results AS r SELECT * FROM unnest(q.results) RETURNING digest_of(r))
    SELECT ARRAY(TABLE saved) INTO logged.records;
    IF q.source_names IS NOT NULL THEN
        WITH named AS (
            INSERT INTO named_sources AS n
            SELECT logged.entry, place, logged.case_id, source_id, name
            FROM unnest(q.source_names, q.named_ids) WITH ORDINALITY given (name, source_id, place)
            RETURNING digest_of(n) AS digest)
        SELECT logged.records || ARRAY(TABLE named) INTO logged.records;
    END IF;
    PERFORM append(logged, q.about);
    RETURN QUERY SELECT * FROM as_candidates(q.results, (q.about).details);
END $$;
COMMENT ON FUNCTION answer IS 'saves the results, logs the question, and returns them';

CREATE FUNCTION find_search(search text, duties text[]) RETURNS log LANGUAGE plpgsql STABLE AS $$
DECLARE
    logged log;
BEGIN
    SELECT * INTO logged FROM log
    WHERE entry = search AND summary ? 'candidates' AND array_position(my_cases(duties), case_id) > 0;
    IF NOT FOUND THEN
        PERFORM refuse('undefined_object', format('you have no search "%s"', search),
                       'casework.searches lists those of your cases.');
    END IF;
    RETURN logged;
END $$;
COMMENT ON FUNCTION find_search IS 'a logged question of a case in which the caller has a duty, or an error';

CREATE FUNCTION casework.show_search(search text) RETURNS SETOF casework.candidate
LANGUAGE plpgsql STABLE ROWS 10 AS $$
DECLARE
    logged log := find_search(search, seeing_duties());
    saved results[] := ARRAY(SELECT r FROM results r WHERE entry = search);
    details jsonb := (SELECT p.details FROM particulars p WHERE entry = search);
    kept bigint := cardinality(saved);
BEGIN
    IF kept < (logged.summary -> 'candidates')::bigint THEN
        RAISE WARNING 'erased since the search: % of % candidates',
            (logged.summary -> 'candidates')::bigint - kept, logged.summary -> 'candidates';
    END IF;
    RETURN QUERY SELECT * FROM as_candidates(saved, details);
END $$;
COMMENT ON FUNCTION casework.show_search IS 'the answer to a logged question, exactly as it was given';

CREATE FUNCTION casework.show_track(case_name text, purpose text, authorisation text, track text)
RETURNS TABLE (frame integer, seconds float8, image bytea) LANGUAGE plpgsql ROWS 10 AS $$
DECLARE
    q question := begin_question(case_name, 'show track', purpose, authorisation);
    id bigint := (find_track(q.it, track)).track_id;
    BEGIN
    PERFORM append(q.entry, subject(jsonb_build_object('track', track), track_ids => ARRAY[id]));
    RETURN QUERY SELECT f.frame, f.seconds, f.image FROM frames f WHERE f.track_id = id ORDER BY 1;
END $$;
COMMENT ON FUNCTION casework.show_track IS 'the pictures of a track; logged, since they can be searched elsewhere';

