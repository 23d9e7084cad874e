-- Looking through a case without a probe, and all that a page shows of an answer.

CREATE VIEW casework.duties AS
SELECT c.name AS case_name, duty, c.case_id < 0 AS is_gallery
FROM unnest('{manager,investigator,reviewer,auditor,reader}'::text[]) duty, view_cases(ARRAY[duty]) c;
COMMENT ON VIEW casework.duties IS 'the caller''s own duties';

-- Choosing among a few of a person's tracks gives a clear face, however many they have.
CREATE FUNCTION clearest_of(track_ids bigint[]) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT id FROM unnest(track_ids[:16]) id
            ORDER BY (SELECT facevw_internal.frame_rank(image, quality, confidence, box) FROM frames
                      WHERE frame_id = (SELECT frame_id FROM tracks WHERE track_id = id)) DESC, id LIMIT 1);
END $$;
COMMENT ON FUNCTION clearest_of IS 'the track that stands for these';

-- Persons whom somebody has worked on come first, then those who were seen most often.
CREATE FUNCTION everybody(it cases, skip integer, wanted integer) RETURNS bigint[] LANGUAGE plpgsql STABLE
SET work_mem = '64MB' SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    RETURN ARRAY(
        WITH links AS MATERIALIZED (
            SELECT person_id COLLATE "C", track_id, link <> 'suggested' AS is_firm FROM links_of(it.case_id)
        ), people AS MATERIALIZED (
            SELECT bool_or(is_firm) AS is_firm, count(*) AS tracks, min(track_id) AS first_id, person_id FROM links GROUP BY person_id
        ), shown AS (
            SELECT * FROM people ORDER BY is_firm DESC, tracks DESC, first_id OFFSET skip LIMIT wanted
        )
        (SELECT clearest_of(array_agg(track_id ORDER BY track_id)) FROM shown JOIN links USING (person_id, is_firm)
         GROUP BY is_firm, tracks, first_id ORDER BY is_firm DESC, tracks DESC, first_id)
        UNION ALL
        (SELECT track_id FROM tracks WHERE case_id = it.case_id AND num_nulls(mark) <> 0 AND track_id NOT IN (SELECT track_id FROM links)
         ORDER BY name OFFSET (SELECT greatest(skip - count(*), 0) FROM people) LIMIT (SELECT wanted - count(*) FROM shown)));
END $$;
COMMENT ON FUNCTION everybody IS 'a page of one track for each person, and then of the tracks that have none';

CREATE FUNCTION casework.browse(
    case_name text, purpose text, authorisation text, person text DEFAULT NULL, source text DEFAULT NULL,
    marked boolean DEFAULT false, skip integer DEFAULT 0, candidates integer DEFAULT 100)
RETURNS SETOF casework.candidate LANGUAGE plpgsql ROWS 100 AS $$
#variable_conflict use_variable
DECLARE
    q question := begin_question(case_name, 'browse', purpose, authorisation);
    wanted integer := require_count(candidates);
    who persons;
    listed bigint[];
BEGIN
    q := with_gallery(q); -- in a later statement, which sees a case that begin_question has adopted
    IF num_nonnulls(person, source, nullif(marked, false)) > 1 OR (skip BETWEEN 0 AND 1e9) IS NOT TRUE THEN
        PERFORM refuse('invalid_parameter_value', 'this is no part of a case',
                       'Give at most one of person, source and marked, and a skip from 0 to 1e9.');
    ELSIF person IS NOT NULL THEN
        who := find_person(q.it, person);
        q := with_details(q, about_person(who));
        listed := (in_order_of_time(ARRAY(SELECT track_id FROM links_of(who.case_id, ARRAY[who.person_id]))))[skip + 1:skip + wanted];
    ELSIF source IS NOT NULL THEN
        q := with_filters(q, ARRAY[source]);
        listed := ARRAY(SELECT track_id FROM tracks WHERE source_id = (q.source_ids)[1] ORDER BY start_seconds, track_id OFFSET skip LIMIT wanted);
    ELSIF marked THEN
        listed := ARRAY(SELECT track_id FROM tracks WHERE case_id = (q.it).case_id AND mark IS NOT NULL ORDER BY track_id OFFSET skip LIMIT wanted);
    ELSE
        listed := everybody(q.it, skip, wanted);
    END IF;
    RETURN QUERY SELECT * FROM answer(with_results(
        with_details(q, jsonb_build_object('candidates', wanted, 'skip', skip, 'marked', nullif(marked, false))), listed));
END $$;
COMMENT ON FUNCTION casework.browse IS 'a page of everybody in a case, or of the tracks of a person or a source, or of the marked ones; logged';

-- Those who may print a report get its pictures, and a reader gets the views' thumbnails.
CREATE FUNCTION sees_thumbnails(logged log) RETURNS boolean LANGUAGE sql STABLE
RETURN logged.case_id <> ALL (my_cases('{investigator,auditor}'));
COMMENT ON FUNCTION sees_thumbnails IS 'whether the caller is shown an answer''s pictures only at a small size';

-- These two are not STABLE, so that they see a question that the same statement has asked.
CREATE FUNCTION casework.show_probe(search text) RETURNS text LANGUAGE sql
RETURN view_picture(search, NULL, sees_thumbnails(find_search(search, seeing_duties())));
COMMENT ON FUNCTION casework.show_probe IS 'the picture of a logged question''s probe, as a data URI';

CREATE FUNCTION casework.show_candidates(search text, after_place integer DEFAULT 0, candidates integer DEFAULT 100)
RETURNS TABLE (place integer, group_number integer, track text, source text, sha256 text, camera text, location text,
               seen_at timestamptz, start_seconds float8, end_seconds float8, face_pixels integer, similarity real,
               hits integer, fpir float8, fpir_from text, status text, changes text, seconds float8, remark text, mark text,
               person text, link text, is_disputed boolean, person_tracks integer, heat jsonb, picture text)
LANGUAGE plpgsql ROWS 100 AS $$
#variable_conflict use_column
DECLARE
    logged log := find_search(search, seeing_duties());
    is_small boolean := sees_thumbnails(logged);
    page results[] := ARRAY(SELECT r FROM results r WHERE entry = search AND place > after_place
                            ORDER BY place LIMIT require_count(candidates));
BEGIN
    RETURN QUERY
    WITH linked AS MATERIALIZED (
        SELECT DISTINCT ON (track_id) * FROM links_of(logged.case_id, NULL, ARRAY(SELECT track_id FROM unnest(page)))
        ORDER BY track_id, link, person_id
    ), sizes AS MATERIALIZED (
        SELECT person_id, count(*)::integer AS tracks FROM links_of(logged.case_id, ARRAY(SELECT person_id FROM linked)) GROUP BY 1
    )
    SELECT r.place, r.person, r.track, r.source, encode(r.source_sha256, 'hex'), r.camera, r.location, r.seen_at, r.start_seconds,
           r.end_seconds, r.face_pixels, r.similarity, r.hits, r.fpir, logged.summary ->> 'fpir_from',
           CASE WHEN r.hits IS NOT NULL THEN status_of(search, r.place) END, changes_since(r), f.seconds,
           facevw_internal.quality_remark(f.quality), (SELECT mark FROM tracks WHERE track_id = r.track_id),
           (SELECT label FROM persons WHERE person_id = l.person_id), l.link, l.is_disputed, sizes.tracks,
           (SELECT jsonb_agg(cell) FROM facevw_internal.heat_cells(
                r.regions, logged.summary ->> 'method', (logged.summary ->> 'grid')::integer) cell),
           view_picture(NULL, r.frame_id, is_small)
    FROM unnest(page) r LEFT JOIN linked l USING (track_id) LEFT JOIN sizes USING (person_id)
    LEFT JOIN LATERAL (SELECT seconds, quality FROM frames WHERE frame_id = r.frame_id OFFSET 0) f ON true
    ORDER BY 1;
END $$;
COMMENT ON FUNCTION casework.show_candidates IS 'a page of a logged answer, with pictures and with what is known of each track now';

CREATE FUNCTION casework.show_source(
    case_name text, purpose text, authorisation text, source text, from_seconds float8, to_seconds float8)
RETURNS TABLE (path text, source_sha256 text, faces jsonb) LANGUAGE plpgsql ROWS 1 AS $$
DECLARE
    q question := begin_question(case_name, 'show source', purpose, authorisation);
    id bigint := find_source(q.it, source);
BEGIN
    PERFORM append(q.entry, subject(jsonb_build_object('source', source, 'from_seconds', from_seconds, 'to_seconds', to_seconds), id));
    RETURN QUERY SELECT s.name, encode(s.sha256, 'hex'), (
        SELECT coalesce(jsonb_agg(facevw_internal.sighting(t.name, f.stream, f.seconds, f.box) ORDER BY f.seconds), '[]')
        FROM tracks t, LATERAL (SELECT stream, seconds, box FROM frames WHERE track_id = t.track_id OFFSET 0) f
        WHERE t.source_id = s.source_id AND t.start_seconds <= to_seconds AND t.end_seconds >= from_seconds AND f.box IS NOT NULL)
    FROM sources s WHERE s.source_id = id AND s.sha256 IS NOT NULL;
END $$;
COMMENT ON FUNCTION casework.show_source IS 'what it takes to play a part of a source: its path, its hash and the faces there; logged';
