-- Two people compare each candidate with the probe, knowing neither the score nor the other's verdict.

CREATE FUNCTION casework.request_review(search text, places integer[] DEFAULT NULL) RETURNS integer
LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    logged log := find_search(search, '{investigator}');
    it cases := lock_case((SELECT name FROM cases WHERE case_id = logged.case_id), '{investigator}');
    listed integer[] := ARRAY(SELECT r.place FROM results r WHERE r.entry = search AND r.hits IS NOT NULL);
    unseen integer;
    requested integer;
BEGIN
    places := coalesce(places, listed);
    IF listed = '{}' OR NOT places <@ listed THEN
        PERFORM refuse('invalid_parameter_value',
                       format('search %s has no such candidate for a probe', search),
                       'To review a track of a group, search with another of the group as the probe.');
    END IF;

    -- Reviewers compare pictures, and would otherwise confirm what they have not seen.
    SELECT min(r.place) INTO unseen FROM results r
    WHERE r.entry = search AND r.place = ANY (places) AND r.image_sha256 IS NULL;
    IF NOT EXISTS (SELECT FROM particulars p WHERE p.entry = search AND p.image IS NOT NULL) THEN
        PERFORM refuse('object_not_in_prerequisite_state', format('the probe of search %s has no picture', search),
                       'Search again, and give the image beside the embedding.');
    ELSIF unseen IS NOT NULL THEN
        PERFORM refuse('object_not_in_prerequisite_state', format('candidate %s has no picture', unseen),
                       'Give its track one with casework.add_face and search again, or name other places.');
    END IF;
    INSERT INTO reviews SELECT new_id('R'), it.case_id, search, unnest(places) ON CONFLICT DO NOTHING;
    GET DIAGNOSTICS requested = ROW_COUNT;
    PERFORM append(new_entry(it, 'request review',
                             summary => jsonb_build_object('search', search, 'places', places)));
    RETURN requested;
END $$;
COMMENT ON FUNCTION casework.request_review IS 'sends a search''s candidates, or those at some places, for review';

CREATE FUNCTION casework.review(ticket text, verdict text, note text DEFAULT NULL) RETURNS void
LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    own_cases integer[] := my_cases('{reviewer}');
    asked reviews := (SELECT r FROM reviews r WHERE r.ticket = ticket AND array_position(own_cases, r.case_id) > 0);
    logged log;
    earlier text[];
    own_names text[];
BEGIN
    IF asked.ticket IS NOT NULL THEN
        logged := new_entry(lock_case((SELECT name FROM cases WHERE case_id = asked.case_id), '{reviewer}'), 'review');
    END IF;
    -- An erasure may have taken the ticket while this call waited for the case.
    IF NOT EXISTS (SELECT FROM reviews r WHERE r.ticket = asked.ticket) THEN
        PERFORM refuse('undefined_object', format('you have no ticket "%s"', ticket),
                       'casework.review_queue lists yours.');
    END IF;
    earlier := ARRAY(SELECT reviewer FROM verdicts WHERE search = asked.search AND place = asked.place);
    own_names := names_of(session_user, asked.case_id);

    IF verdict IS NULL OR verdict NOT IN ('same', 'different', 'inconclusive') THEN
        PERFORM refuse('invalid_parameter_value', format('unknown verdict "%s"', verdict),
                       'The verdicts are same, different and inconclusive.');
    ELSIF own_names && earlier THEN
        PERFORM refuse('unique_violation', format('you have reviewed ticket %s already', ticket),
                       'A verdict is final, and the second must come from another person.');
    ELSIF (SELECT actor FROM log WHERE entry = asked.search) = ANY (own_names) THEN
        PERFORM refuse('insufficient_privilege', 'you cannot review your own search',
                       'You have seen its scores.');
    ELSIF cardinality(earlier) = 2 THEN
        PERFORM refuse('object_not_in_prerequisite_state', format('ticket %s has two verdicts already', ticket),
                       'casework.review_queue lists the open ones.');
    END IF;

    INSERT INTO verdicts AS v
    VALUES (logged.entry, asked.case_id, asked.search, asked.place, cardinality(earlier) + 1, logged.actor,
            verdict, note)
    RETURNING ARRAY[digest_of(v)] INTO logged.records;
    logged.summary := jsonb_build_object('search', asked.search, 'place', asked.place);
    PERFORM append(logged);

    INSERT INTO separations
    SELECT * FROM (
        SELECT r.case_id, (SELECT track_id FROM frames WHERE frame_id = (SELECT frame_id FROM particulars WHERE entry = r.entry)),
               (SELECT track_id FROM frames WHERE frame_id = r.frame_id)
        FROM results r WHERE r.entry = asked.search AND r.place = asked.place AND status_of(r.entry, r.place) = 'excluded') pair
    WHERE pair IS NOT NULL
    ON CONFLICT DO NOTHING;
END $$;
COMMENT ON FUNCTION casework.review IS 'gives a verdict on a ticket: same, different or inconclusive';

CREATE FUNCTION status_of(search text, place integer) RETURNS text LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT CASE
        WHEN count(*) < 2 THEN CASE WHEN EXISTS (
            SELECT FROM reviews r WHERE r.search = status_of.search AND r.place = status_of.place)
            THEN 'in review' ELSE 'unreviewed' END
        WHEN every(verdict = 'same') THEN 'confirmed'
        WHEN every(verdict = 'different') THEN 'excluded'
        ELSE 'inconclusive' END
    FROM verdicts v WHERE v.search = status_of.search AND v.place = status_of.place;
END;
COMMENT ON FUNCTION status_of IS 'what the reviewers have found; only two verdicts of "same" confirm';

