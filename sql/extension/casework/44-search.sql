-- The logged search.

-- A search through the exact index reads the codes of all cases, each in about a hundredth of the time
-- that comparing a track takes. The planner cannot weigh that before ANALYZE, so it is decided here.
CREATE FUNCTION share_of_index(it cases) RETURNS float8 LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
BEGIN
    RETURN (SELECT it.tracks / sum(tracks)::float8 FROM cases WHERE dimensions = it.dimensions HAVING it.tracks >= 0.01 * sum(tracks));
END $$;
COMMENT ON FUNCTION share_of_index IS 'a case''s share of the exact index, or NULL if it is quicker to compare all its tracks';

-- The condition on the length repeats the index's own, as it must. Before ANALYZE the planner takes any
-- case for small, and would first list all its tracks, so a large case is named in a form that no index serves.
CREATE FUNCTION indexed_gallery(
    of_case integer, dimensions integer, share float8, source_ids bigint[], seen_from timestamptz, seen_until timestamptz)
RETURNS SETOF tracks LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM passing_tracks(seen_from, seen_until)
    WHERE (source_ids IS NULL OR source_id = ANY (source_ids)) AND array_position(ARRAY[dimensions], cardinality(embedding)) IS NOT NULL
      AND CASE WHEN share >= 0.5 THEN array_position(ARRAY[of_case], case_id) IS NOT NULL ELSE case_id = of_case END;
END;
COMMENT ON FUNCTION indexed_gallery IS 'tracks_in, in the form that the exact index serves';

-- The index wants the length and the limit as constants, and planning for them takes half as long as
-- searching 100,000 tracks. So the usual question has a plan of its own, which is kept.
CREATE FUNCTION is_usual(q question) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN q.index_share >= 0.5 AND (q.it).dimensions = 128 AND q.source_ids IS NULL;
COMMENT ON FUNCTION is_usual IS 'whether a question has no filter, and its case has most embeddings of 128 values';

CREATE FUNCTION best_by_index(q question, wanted integer) RETURNS bigint[] LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_sort = off AS $$
DECLARE
    best bigint[];
BEGIN
    IF is_usual(q) AND wanted <= 10 THEN
        RETURN (ARRAY(SELECT track_id FROM indexed_gallery((q.it).case_id, 128, 1, NULL, NULL, NULL)
                      WHERE track_id IS DISTINCT FROM q.probe_track_id ORDER BY distance(embedding, q.embedding), name LIMIT 10))[:wanted];
    END IF;
    EXECUTE 'SELECT ARRAY(SELECT track_id FROM indexed_gallery($1, $2, $3, $4, $5, $6)
                          WHERE track_id IS DISTINCT FROM $7 ORDER BY distance(embedding, $8), name LIMIT $9)'
    INTO best USING (q.it).case_id, (q.it).dimensions, q.index_share, q.source_ids, q.seen_from, q.seen_until,
                    q.probe_track_id, q.embedding, wanted;
    RETURN best;
END $$;
COMMENT ON FUNCTION best_by_index IS 'best_first, through the exact index';

CREATE FUNCTION best_first(q question, wanted integer) RETURNS bigint[] LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    IF (q.it).kind = 'image' THEN
        -- A whole case's numbers come from an index alone.
        RETURN best_by_words(array_remove(CASE WHEN q.source_ids IS NOT NULL THEN ARRAY(SELECT track_id FROM tracks_in(q)) ELSE
                                 ARRAY(SELECT track_id FROM tracks WHERE case_id = (q.it).case_id AND mark IS NULL) END, q.probe_track_id),
                             (q.it).codebook, q.query, q.signature, wanted);
    ELSIF q.index_share IS NOT NULL THEN
        RETURN best_by_index(q, wanted);
    END IF;
    RETURN ARRAY(SELECT track_id FROM tracks_in(q) WHERE track_id IS DISTINCT FROM q.probe_track_id
                 ORDER BY distance(embedding, q.embedding), name LIMIT wanted);
END $$;
COMMENT ON FUNCTION best_first IS 'the tracks most like the probe, as the core ranks them';

-- The best tracks for a person are among the best for one of their tracks.
CREATE FUNCTION best_for_probes(q question, wanted integer) RETURNS bigint[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    one probe;
    listed bigint[] := '{}';
BEGIN
    IF cardinality(q.probes) = 1 THEN
        RETURN best_first(q, wanted);
    END IF;
    FOREACH one IN ARRAY q.probes LOOP
        SELECT one.query, one.signature, one.embedding INTO q.query, q.signature, q.embedding;
        listed := listed || best_first(q, wanted + cardinality(q.probes));
    END LOOP;
    RETURN ARRAY(SELECT id FROM (SELECT unnest(listed) EXCEPT SELECT track_id FROM unnest(q.probes)) others (id),
                        LATERAL (SELECT * FROM tracks WHERE track_id = id OFFSET 0) t
                 ORDER BY best_likeness(q.probes, embedding, signature) DESC NULLS LAST,
                          (SELECT max(hits(t.words, query)) FROM unnest(q.probes) WHERE t.signature IS NULL) DESC, name LIMIT wanted);
END $$;
COMMENT ON FUNCTION best_for_probes IS 'best_first, for a probe or a person';

CREATE FUNCTION require_count(candidates integer) RETURNS integer LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF candidates IS NULL OR candidates NOT BETWEEN 1 AND 10000 THEN
        PERFORM refuse('invalid_parameter_value', 'candidates must be from 1 to 10000',
                       'It is the length of the list.');
    END IF;
    RETURN candidates;
END $$;
COMMENT ON FUNCTION require_count IS 'the length of a list, or an error';

CREATE FUNCTION casework.search(
    case_name text, purpose text, authorisation text,
    image bytea DEFAULT NULL, embedding float8[] DEFAULT NULL, track text DEFAULT NULL,
    candidates integer DEFAULT 10, sources text[] DEFAULT NULL, cameras text[] DEFAULT NULL,
    locations text[] DEFAULT NULL, seen_from timestamptz DEFAULT NULL, seen_until timestamptz DEFAULT NULL,
    source_metadata jsonb DEFAULT NULL, person text DEFAULT NULL, origin jsonb DEFAULT NULL)
RETURNS SETOF casework.candidate LANGUAGE plpgsql ROWS 10 AS $$
DECLARE
    q question := begin_question(case_name, 'search', purpose, authorisation);
BEGIN
    q := with_details(with_origin(q, origin, num_nonnulls(track, person) = 0), jsonb_build_object('candidates', require_count(candidates)));
    RETURN QUERY SELECT a.*
    FROM with_filters(with_probe_or_person(with_gallery(q), image, embedding, track, person),
                      sources, cameras, locations, seen_from, seen_until, source_metadata) asked,
         answer(with_results(asked, best_for_probes(asked, candidates))) a;
END $$;
COMMENT ON FUNCTION casework.search IS 'the case''s tracks most like a probe, best first; logged';

