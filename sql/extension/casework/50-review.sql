-- Two people compare each candidate with the probe, knowing neither the score nor the other's verdict.

CREATE FUNCTION open_ticket(request log, asked results, about particulars) RETURNS bytea[] LANGUAGE plpgsql AS $$
DECLARE
    new_ticket text := new_id('R');
    digests bytea[];
BEGIN
    INSERT INTO reviews VALUES (new_ticket, asked.case_id, asked.entry, asked.place, true);
    WITH shown AS (
        INSERT INTO shown_frames AS s
        SELECT request.entry, asked.case_id, new_ticket, is_probe, unnest(frames_of(track_id))
        FROM (VALUES (false, asked.track_id), (true, probe_track_of(about))) sides (is_probe, track_id)
        RETURNING digest_of(s))
    SELECT ARRAY(TABLE shown) INTO digests;
    RETURN digests;
END $$;
COMMENT ON FUNCTION open_ticket IS 'fixes the frames that reviewers will see, and gives the digests of those records';

CREATE FUNCTION casework.request_review(search text, places integer[] DEFAULT NULL) RETURNS integer
LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    logged log := find_search(search, '{investigator}');
    it cases := lock_case((SELECT name FROM cases WHERE case_id = logged.case_id), '{investigator}');
    listed integer[] := ARRAY(SELECT r.place FROM results r WHERE r.entry = search AND r.hits IS NOT NULL);
    unseen integer;
    about particulars := (SELECT p FROM particulars p WHERE p.entry = search);
    request log := new_entry(it, 'request review');
    asked results;
    requested integer := 0;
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
    IF about.image IS NULL THEN
        PERFORM refuse('object_not_in_prerequisite_state', format('the probe of search %s has no picture', search),
                       'Search again, and give the image beside the embedding.');
    ELSIF unseen IS NOT NULL THEN
        PERFORM refuse('object_not_in_prerequisite_state', format('candidate %s has no picture', unseen),
                       'Give its track one with casework.add_face and search again, or name other places.');
    END IF;
    FOR asked IN SELECT * FROM results r WHERE r.entry = search AND r.place = ANY (places) ORDER BY r.place LOOP
        CONTINUE WHEN status_of(search, asked.place) NOT IN ('unreviewed', 'outdated');
        IF NOT is_current(asked, about) OR EXISTS (SELECT FROM reviews a WHERE (a.search, a.place) = (search, asked.place)) THEN
            RAISE WARNING 'candidate % was not sent: its track or the probe''s has been corrected since the search', asked.place
                USING HINT = 'Search again.';
            CONTINUE;
        END IF;
        request.records := request.records || open_ticket(request, asked, about);
        requested := requested + 1;
    END LOOP;
    request.summary := jsonb_build_object('search', search, 'places', places);
    PERFORM append(request);
    RETURN requested;
END $$;
COMMENT ON FUNCTION casework.request_review IS
    'sends candidates for review, unless their pair with the probe has been sent; gives the number of new tickets';

-- Whoever has read a gallery can find a ticket's picture in it, with its name. This runs as the owner,
-- since a duty that has ended counts too.
CREATE FUNCTION knows_candidate(asked reviews) RETURNS boolean LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
DECLARE
    its_case integer := (SELECT case_id FROM tracks
                         WHERE track_id = (SELECT track_id FROM results WHERE (entry, place) = (asked.search, asked.place)));
BEGIN
    IF its_case < 0 THEN
        RETURN EXISTS (SELECT FROM members WHERE case_id = its_case AND member = ANY (names_of(session_user, its_case))
                                             AND duty = ANY (seeing_duties()));
    END IF;
    RETURN false;
END $$;
COMMENT ON FUNCTION knows_candidate IS 'whether a ticket shows a reference from a gallery that the caller can read, or once could';

CREATE FUNCTION lock_ticket(ticket text) RETURNS reviews LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    own_cases integer[] := my_cases('{reviewer}');
    asked reviews := (SELECT r FROM reviews r WHERE r.ticket = ticket AND array_position(own_cases, r.case_id) > 0);
BEGIN
    PERFORM lock_case(name, '{reviewer}') FROM (SELECT name FROM cases WHERE case_id = asked.case_id OFFSET 0) its_case;
    -- An erasure may have taken the ticket while this call waited for the case.
    IF NOT EXISTS (SELECT FROM reviews r WHERE r.ticket = asked.ticket) THEN
        PERFORM refuse('undefined_object', format('you have no ticket "%s"', ticket),
                       'casework.review_queue lists yours.');
    ELSIF (SELECT actor FROM log WHERE entry = asked.search) = ANY (names_of(session_user, asked.case_id)) THEN
        PERFORM refuse('insufficient_privilege', 'you cannot review your own search', 'You have seen its scores.');
    ELSIF knows_candidate(asked) THEN
        PERFORM refuse('insufficient_privilege', 'you cannot review a reference from a gallery that you could read',
                       'Another reviewer must take this ticket.');
    END IF;
    RETURN asked;
END $$;
COMMENT ON FUNCTION lock_ticket IS 'a ticket that the caller may review, with its case locked, or an error';

CREATE FUNCTION review_entry(asked reviews, action text) RETURNS log LANGUAGE plpgsql AS $$
BEGIN
    IF finding_of(asked.search, asked.place) IS NOT NULL THEN
        PERFORM refuse('object_not_in_prerequisite_state', format('ticket %s has two verdicts already', asked.ticket),
                       'casework.review_queue lists the open ones.');
    END IF;
    RETURN new_entry((SELECT c FROM cases c WHERE case_id = asked.case_id), action,
                     summary => jsonb_build_object('search', asked.search, 'place', asked.place));
END $$;
COMMENT ON FUNCTION review_entry IS 'starts a log entry about a ticket, or refuses if its review is finished';

CREATE FUNCTION own_verdict(asked reviews) RETURNS verdicts LANGUAGE sql STABLE
RETURN (SELECT v FROM verdicts v WHERE (v.search, v.place) = (asked.search, asked.place)
        AND v.reviewer = ANY (names_of(session_user, asked.case_id)) ORDER BY v.seat LIMIT 1);
COMMENT ON FUNCTION own_verdict IS 'the caller''s verdict on a ticket, or NULL';

CREATE FUNCTION require_verdict(verdict text) RETURNS void LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT refuse('invalid_parameter_value', format('unknown verdict "%s"', verdict),
                  'The verdicts are same, different and inconclusive.')
    WHERE verdict IN ('same', 'different', 'inconclusive') IS NOT TRUE;
END;
COMMENT ON FUNCTION require_verdict IS 'raises an error for anything but a verdict';

CREATE FUNCTION store_verdict(logged log, asked reviews, given text, remark text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO verdicts AS v
    SELECT logged.entry, asked.case_id, asked.search, asked.place, count(*) + 1, logged.actor, given, remark
    FROM verdicts WHERE search = asked.search AND place = asked.place
    RETURNING ARRAY[digest_of(v)] INTO logged.records;
    PERFORM append(logged);
END $$;
COMMENT ON FUNCTION store_verdict IS 'puts a verdict in a ticket''s next seat, and logs it';

CREATE FUNCTION casework.review(ticket text, verdict text, note text DEFAULT NULL) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    asked reviews := lock_ticket(ticket);
BEGIN
    PERFORM require_verdict(verdict);
    IF (own_verdict(asked)).entry IS NOT NULL THEN
        PERFORM refuse('unique_violation', format('you have reviewed ticket %s already', ticket),
                       'The second verdict must come from another person. Until then, casework.amend_verdict changes yours.');
    END IF;
    PERFORM store_verdict(review_entry(asked, 'review'), asked, verdict, note);

    INSERT INTO separations
    SELECT * FROM (SELECT asked.case_id, track_shown(asked, true), track_shown(asked, false)
                   WHERE finding_of(asked.search, asked.place) = 'excluded') pair
    WHERE pair IS NOT NULL
    ON CONFLICT DO NOTHING;
END $$;
COMMENT ON FUNCTION casework.review IS 'gives a verdict on a ticket: same, different or inconclusive';

-- The reason is the new verdict's note. In the log's entry it could give the verdict away.
CREATE FUNCTION casework.amend_verdict(ticket text, verdict text, reason text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    asked reviews := lock_ticket(ticket);
    logged log := review_entry(asked, 'amend verdict');
    earlier verdicts := own_verdict(asked);
BEGIN
    PERFORM require_verdict(verdict);
    IF earlier.entry IS NULL THEN
        PERFORM refuse('object_not_in_prerequisite_state', format('you have given no verdict on ticket %s', ticket),
                       'casework.review gives one.');
    END IF;
    INSERT INTO withdrawn_verdicts SELECT earlier.*;
    DELETE FROM verdicts WHERE search = asked.search AND place = asked.place;
    PERFORM store_verdict(logged, asked, verdict, require_text(reason, 'reason'));
END $$;
COMMENT ON FUNCTION casework.amend_verdict IS 'replaces the caller''s verdict until the other is in; the old one stays on record';

CREATE FUNCTION casework.observe(ticket text, feature text, observation text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    asked reviews := lock_ticket(ticket);
    logged log := review_entry(asked, 'observe');
BEGIN
    INSERT INTO observations AS o
    VALUES (logged.entry, asked.case_id, asked.search, asked.place, logged.actor,
            require_text(feature, 'feature'), require_text(observation, 'observation'))
    RETURNING ARRAY[digest_of(o)] INTO logged.records;
    PERFORM append(logged);
END $$;
COMMENT ON FUNCTION casework.observe IS 'records what the caller sees in one feature of a ticket''s two faces';

CREATE FUNCTION sweep_reviews(of_case integer) RETURNS bytea[] LANGUAGE plpgsql AS $$
DECLARE
    digests bytea[];
BEGIN
    WITH gone AS (
        DELETE FROM reviews a
        WHERE case_id = of_case AND (SELECT true FROM results WHERE entry = a.search AND place = a.place) IS NULL
        RETURNING ticket, search, place
    ), shown AS (
        DELETE FROM shown_frames s USING gone WHERE s.ticket = gone.ticket RETURNING digest_of(s)
    ), given AS (
        DELETE FROM verdicts v USING gone WHERE (v.search, v.place) = (gone.search, gone.place) RETURNING digest_of(v)
    ), withdrawn AS (
        DELETE FROM withdrawn_verdicts w USING gone
        WHERE (w.case_id, w.search, w.place) = (of_case, gone.search, gone.place) RETURNING digest_of(w)
    ), observed AS (
        DELETE FROM observations o USING gone
        WHERE (o.case_id, o.search, o.place) = (of_case, gone.search, gone.place) RETURNING digest_of(o))
    SELECT ARRAY(TABLE shown UNION ALL TABLE given UNION ALL TABLE withdrawn UNION ALL TABLE observed) INTO digests;
    RETURN digests;
END $$;
COMMENT ON FUNCTION sweep_reviews IS 'deletes the reviews of erased results, and gives the digests of their records';

