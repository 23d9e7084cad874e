-- The questions about people, which rest on the likeness of their tracks. Each is logged like a search.

CREATE FUNCTION all_tracks(q question) RETURNS bigint[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(SELECT track_id FROM tracks_in(q) ORDER BY name);
END $$;
COMMENT ON FUNCTION all_tracks IS 'tracks_in, in the order of their names';

-- The radius allows for the rounding of a likeness to real.
CREATE FUNCTION reaches(embedding real[], probe real[], bound float8) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN distance(embedding, probe) <= 1.000001 - bound AND likeness(probe, NULL, embedding, NULL) >= bound;
COMMENT ON FUNCTION reaches IS 'whether two embeddings reach a likeness, in the form that the exact index serves';

-- The order holds the planner to the exact index.
CREATE FUNCTION alike_to(q question, one probe, bound float8) RETURNS bigint[] LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_custom_plan SET enable_sort = off AS $$
BEGIN
    IF q.index_share IS NULL THEN
        RETURN ARRAY(SELECT track_id FROM tracks_in(q) WHERE likeness(one.embedding, one.signature, embedding, signature) >= bound);
    END IF;
    RETURN ARRAY(SELECT track_id FROM indexed_gallery((q.it).case_id, (q.it).dimensions, q.index_share, q.source_ids, q.seen_from, q.seen_until)
                 WHERE reaches(embedding, one.embedding, bound) ORDER BY distance(embedding, one.embedding));
END $$;
COMMENT ON FUNCTION alike_to IS 'the tracks that reach a likeness to one probe';

CREATE FUNCTION in_order_of_time(track_ids bigint[]) RETURNS bigint[] LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN ARRAY(
        SELECT id FROM (SELECT DISTINCT unnest(track_ids)) listed (id),
               LATERAL (SELECT * FROM tracks WHERE track_id = id OFFSET 0) t,
               LATERAL (SELECT * FROM sources WHERE source_id = t.source_id OFFSET 0) s
        ORDER BY true_time(s.started_at, t.start_seconds), s.name COLLATE "C", t.start_seconds, t.name);
END $$;
COMMENT ON FUNCTION in_order_of_time IS 'sorts tracks, and lists each once';

-- In the join, all probes share one pass over the index.
CREATE FUNCTION alike(q question) RETURNS bigint[] LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    bound float8 := least_likeness(q);
BEGIN
    IF is_usual(q) THEN
        RETURN ARRAY(SELECT t.track_id FROM unnest(q.probes) one, indexed_gallery((q.it).case_id, 128, 1, NULL, NULL, NULL) t
                     WHERE reaches(t.embedding, one.embedding, bound));
    END IF;
    RETURN ARRAY(SELECT unnest(alike_to(q, one, bound)) FROM unnest(q.probes) one);
END $$;
COMMENT ON FUNCTION alike IS 'all tracks that reach the least likeness to the probe, once for each probe that they reach';

CREATE FUNCTION people_among(q question, track_ids bigint[])
RETURNS TABLE (track_id bigint, person integer, place integer)
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    WITH listed AS (
        SELECT place::integer, track_id, source_id, start_seconds, end_seconds,
               coalesce(raw_signature, signature) AS signature
        FROM unnest(track_ids) WITH ORDINALITY given (id, place),
             LATERAL (SELECT * FROM tracks WHERE track_id = id OFFSET 0) t
    ), rivals (place, other_id) AS (
        SELECT a.place, b.track_id
        FROM listed a, LATERAL (SELECT track_id FROM tracks WHERE source_id = a.source_id
                                AND start_seconds BETWEEN a.start_seconds AND a.end_seconds OFFSET 0) b
        WHERE b.track_id <> a.track_id
        UNION ALL
        SELECT place, other_id FROM listed a, LATERAL (SELECT other_id FROM separations WHERE track_id = a.track_id OFFSET 0) s
    )
    SELECT * FROM by_person((q.it).case_id, track_ids, leaders(
        ARRAY(SELECT signature FROM listed ORDER BY place), coalesce(((q.about).details -> 'group_likeness')::float8, least_likeness(q)),
        ARRAY(SELECT ARRAY[r.place, other.place] FROM rivals r JOIN listed other ON track_id = other_id)));
END $$;
COMMENT ON FUNCTION people_among IS 'groups tracks; people are numbered in the order of their first tracks';

CREATE FUNCTION with_people(q question, track_ids bigint[], least_sources integer DEFAULT 1)
RETURNS question LANGUAGE plpgsql STABLE AS $$
DECLARE
    people integer[];
BEGIN
    WITH grouped AS (
        SELECT p.*, (SELECT source_id FROM tracks WHERE track_id = p.track_id) FROM people_among(q, track_ids) p
    ), kept AS (
        SELECT track_id, place, dense_rank() OVER (ORDER BY person) AS person FROM grouped
        WHERE person IN (SELECT person FROM grouped GROUP BY 1 HAVING count(DISTINCT source_id) >= least_sources)
    )
    SELECT array_agg(track_id ORDER BY person, place), array_agg(person ORDER BY person, place)
    INTO track_ids, people FROM kept;
    -- They are not candidates for a probe, so they get no scores.
    q.query := NULL;
    q.signature := NULL;
    q.embedding := NULL;
    RETURN with_results(q, track_ids, people);
END $$;
COMMENT ON FUNCTION with_people IS 'with_results, for tracks in groups that are each seen in so many sources';

CREATE FUNCTION casework.appearances(
    case_name text, purpose text, authorisation text,
    image bytea DEFAULT NULL, embedding float8[] DEFAULT NULL, track text DEFAULT NULL,
    min_likeness float8 DEFAULT NULL, sources text[] DEFAULT NULL, cameras text[] DEFAULT NULL,
    locations text[] DEFAULT NULL, seen_from timestamptz DEFAULT NULL, seen_until timestamptz DEFAULT NULL,
    source_metadata jsonb DEFAULT NULL, person text DEFAULT NULL)
RETURNS SETOF casework.candidate LANGUAGE plpgsql ROWS 10 AS $$
DECLARE
    q question := begin_question(case_name, 'appearances', purpose, authorisation);
BEGIN
    RETURN QUERY SELECT a.*
    FROM for_finding(with_filters(with_probe_or_person(with_gallery(q), image, embedding, track, person),
                                  sources, cameras, locations, seen_from, seen_until, source_metadata), min_likeness) asked,
         answer(with_results(asked, in_order_of_time(alike(asked)))) a;
END $$;
COMMENT ON FUNCTION casework.appearances IS 'where and when tracks like the probe appear, in order of time; logged';

CREATE FUNCTION probe_track_ids(q question) RETURNS bigint[] LANGUAGE sql IMMUTABLE
RETURN ARRAY(SELECT track_id FROM unnest(q.probes) WHERE track_id IS NOT NULL);
COMMENT ON FUNCTION probe_track_ids IS 'the tracks that serve as the probe';

-- One person can fill any short list, so more tracks are ranked and grouped as needed. Pixels are
-- all ranked at once, since their search by words has a short list of its own.
CREATE FUNCTION with_best_of_each(q question, wanted integer) RETURNS question LANGUAGE plpgsql STABLE AS $$
DECLARE
    depth integer := 10 * wanted;
    own bigint[] := probe_track_ids(q);
    ranked bigint[] := ARRAY(SELECT track_id FROM tracks_in(q), best_likeness(q.probes, embedding, signature) score
                             WHERE (q.it).kind = 'image' AND score IS NOT NULL AND track_id <> ALL (own)
                             ORDER BY score DESC, name);
    best bigint[];
BEGIN
    LOOP
        ranked := CASE (q.it).kind WHEN 'image' THEN ranked ELSE best_for_probes(q, depth + 1) END;
        best := ARRAY(SELECT DISTINCT ON (person) track_id FROM people_among(q, ranked[:depth])
                      ORDER BY person, place LIMIT wanted);
        EXIT WHEN cardinality(best) = wanted OR cardinality(ranked) <= depth;
        depth := 4 * depth;
    END LOOP;
    RETURN with_results(q, best, ARRAY(SELECT generate_subscripts(best, 1)));
END $$;
COMMENT ON FUNCTION with_best_of_each IS 'with_results, for the best track of each of the best people';

CREATE FUNCTION casework.best_per_person(
    case_name text, purpose text, authorisation text,
    image bytea DEFAULT NULL, embedding float8[] DEFAULT NULL, track text DEFAULT NULL,
    candidates integer DEFAULT 10, min_likeness float8 DEFAULT NULL, person text DEFAULT NULL)
RETURNS SETOF casework.candidate LANGUAGE plpgsql ROWS 10 AS $$
DECLARE
    q question := begin_question(case_name, 'best per person', purpose, authorisation);
BEGIN
    q := with_details(q, jsonb_build_object('candidates', require_count(candidates)));
    RETURN QUERY SELECT * FROM answer(with_best_of_each(
        for_grouping(with_probe_or_person(with_gallery(q), image, embedding, track, person), min_likeness), candidates));
END $$;
COMMENT ON FUNCTION casework.best_per_person IS 'a search that lists each person once, by the best track; logged';

-- This is a list for people to review, so it takes the threshold for finding.
CREATE FUNCTION with_shared_people(q question, min_likeness float8, source text, other_source text) RETURNS question
LANGUAGE plpgsql STABLE AS $$
DECLARE
    in_one float8 := count_searched(with_filters(q, ARRAY[source]));
    pairs float8;
BEGIN
    q := with_filters(with_gallery(q), ARRAY[source, other_source]);
    pairs := in_one * (count_searched(q) - in_one);
    q := with_threshold(q, min_likeness, finding_rate(pairs), pairs, NULL);
    RETURN with_people(q, all_tracks(q), 2);
END $$;
COMMENT ON FUNCTION with_shared_people IS 'with_people, for the groups that have tracks in both sources';

CREATE FUNCTION casework.group_tracks(
    case_name text, purpose text, authorisation text, min_likeness float8 DEFAULT NULL,
    sources text[] DEFAULT NULL)
RETURNS SETOF casework.candidate LANGUAGE plpgsql AS $$
DECLARE
    q question := begin_question(case_name, 'group tracks', purpose, authorisation);
BEGIN
    RETURN QUERY SELECT a.* FROM for_grouping(with_filters(with_gallery(q), sources), min_likeness) asked,
                                 answer(with_people(asked, all_tracks(asked))) a;
END $$;
COMMENT ON FUNCTION casework.group_tracks IS 'the case''s tracks, grouped by person; logged';

CREATE FUNCTION casework.in_both(
    case_name text, purpose text, authorisation text, source text, other_source text,
    min_likeness float8 DEFAULT NULL)
RETURNS SETOF casework.candidate LANGUAGE plpgsql ROWS 10 AS $$
DECLARE
    q question := begin_question(case_name, 'in both', purpose, authorisation);
BEGIN
    IF source = other_source THEN
        PERFORM refuse('invalid_parameter_value', 'the two sources are the same',
                       'casework.group_tracks groups the tracks of one source.');
    END IF;
    RETURN QUERY SELECT * FROM answer(with_shared_people(q, min_likeness, source, other_source));
END $$;
COMMENT ON FUNCTION casework.in_both IS 'the tracks of people who appear in both sources, by person; logged';

CREATE FUNCTION sources_around(of_source bigint) RETURNS TABLE (id bigint, shift float8) LANGUAGE plpgsql STABLE ROWS 3 AS $$
DECLARE
    here sources := (SELECT s FROM sources s WHERE source_id = of_source);
BEGIN
    RETURN QUERY VALUES (of_source, 0::float8);
    IF (here.location, here.started_at) IS NOT NULL THEN
        RETURN QUERY SELECT source_id, extract(epoch FROM here.started_at - started_at)::float8 FROM sources
                     WHERE (case_id, location) = (here.case_id, here.location) AND source_id <> of_source AND started_at IS NOT NULL;
    END IF;
END $$;
COMMENT ON FUNCTION sources_around IS 'a source and the others of its location, each with the second at which it shows the source''s start';

-- A look-alike is somebody else only if it is in the same picture at the same time.
CREATE FUNCTION with_companions(q question, within_seconds float8) RETURNS question
LANGUAGE plpgsql STABLE AS $$
DECLARE
    own bigint[] := alike(q);
BEGIN
    RETURN with_people(q, ARRAY(
        SELECT b.track_id
        FROM unnest(own) id, LATERAL (SELECT * FROM tracks WHERE track_id = id OFFSET 0) a,
             sources_around(a.source_id) near (source_id, shift),
             LATERAL (SELECT * FROM tracks WHERE source_id = near.source_id
                      AND start_seconds <= a.end_seconds + shift + within_seconds OFFSET 0) b
        WHERE b.track_id <> a.track_id AND b.track_id <> ALL (probe_track_ids(q)) AND b.mark IS NULL
          AND b.end_seconds >= a.start_seconds + shift - within_seconds
          AND (b.track_id <> ALL (own)
               OR b.source_id = a.source_id AND b.start_seconds <= a.end_seconds AND b.end_seconds >= a.start_seconds)
        GROUP BY b.track_id, b.name ORDER BY b.name));
END $$;
COMMENT ON FUNCTION with_companions IS 'with_people, for the tracks at the time of those like the probe';

CREATE FUNCTION casework.companions(
    case_name text, purpose text, authorisation text,
    image bytea DEFAULT NULL, embedding float8[] DEFAULT NULL, track text DEFAULT NULL,
    within_seconds float8 DEFAULT 0, min_likeness float8 DEFAULT NULL, person text DEFAULT NULL)
RETURNS SETOF casework.candidate LANGUAGE plpgsql ROWS 10 AS $$
DECLARE
    q question := begin_question(case_name, 'companions', purpose, authorisation);
BEGIN
    IF (within_seconds >= 0 AND within_seconds < 1e9) IS NOT TRUE THEN
        PERFORM refuse('invalid_parameter_value', 'within_seconds must be from 0 to 1e9',
                       'It is how long before or after the person a companion may be seen.');
    END IF;
    q := with_details(q, jsonb_build_object('within_seconds', within_seconds));
    -- The person is sought with one threshold, and their companions are grouped with the other.
    RETURN QUERY SELECT a.* FROM with_probe_or_person(with_gallery(q), image, embedding, track, person) asked,
        answer(with_companions(with_details(for_finding(asked, min_likeness), jsonb_build_object(
            'group_likeness', least_likeness(for_grouping(asked, min_likeness)))), within_seconds)) a;
END $$;
COMMENT ON FUNCTION casework.companions IS 'who is in the picture together with the probe''s person; logged';

