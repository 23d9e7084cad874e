-- What reviewers see, and what the others see of their work. A reviewer can read nothing else about
-- tracks, since even a picture's hash or a count of frames would lead from a ticket to a place and a time.

-- A first verdict stays hidden from everybody, or it could be passed on to the second reviewer.
CREATE FUNCTION finished_reviews(of_case integer, searches text[]) RETURNS SETOF reviews LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM (SELECT * FROM reviews WHERE searches IS NULL AND case_id = of_case
                   UNION ALL SELECT a.* FROM each_once(searches), LATERAL (SELECT * FROM reviews WHERE search = one OFFSET 0) a
                             WHERE case_id = of_case) a
    WHERE finding_of(search, place) IS NOT NULL;
END;
COMMENT ON FUNCTION finished_reviews IS 'the tickets that have both verdicts, of all or these searches';

CREATE FUNCTION view_verdicts(of_case integer, only_search text[]) RETURNS SETOF verdicts LANGUAGE sql STABLE ROWS 100
BEGIN ATOMIC
    SELECT v.* FROM finished_reviews(of_case, only_search) a, LATERAL (SELECT * FROM verdicts WHERE (search, place) = (a.search, a.place) OFFSET 0) v;
END;

CREATE VIEW casework.verdicts AS
SELECT c.name AS case_name, search, place, reviewer, verdict, note, given_at
FROM view_cases('{investigator,auditor,reader}') c, view_verdicts(c.case_id, NULL);
COMMENT ON VIEW casework.verdicts IS 'the verdicts of finished reviews';

CREATE FUNCTION view_withdrawn_verdicts(of_case integer, only_search text[]) RETURNS SETOF withdrawn_verdicts LANGUAGE sql STABLE ROWS 10
BEGIN ATOMIC
    SELECT said.* FROM finished_reviews(of_case, only_search) a,
        LATERAL (SELECT * FROM withdrawn_verdicts WHERE (case_id, search, place) = (of_case, a.search, a.place) OFFSET 0) said;
END;

CREATE VIEW casework.withdrawn_verdicts AS
SELECT c.name AS case_name, search, place, reviewer, verdict, note, given_at
FROM view_cases('{investigator,auditor,reader}') c, view_withdrawn_verdicts(c.case_id, NULL);
COMMENT ON VIEW casework.withdrawn_verdicts IS 'the verdicts that were amended, in finished reviews';

CREATE FUNCTION view_observations(of_case integer, only_search text[]) RETURNS SETOF observations LANGUAGE sql STABLE ROWS 100
BEGIN ATOMIC
    SELECT said.* FROM finished_reviews(of_case, only_search) a,
        LATERAL (SELECT * FROM observations WHERE (case_id, search, place) = (of_case, a.search, a.place) OFFSET 0) said;
END;

CREATE VIEW casework.observations AS
SELECT c.name AS case_name, search, place, reviewer, feature, observation, given_at
FROM view_cases('{investigator,auditor,reader}') c, view_observations(c.case_id, NULL);
COMMENT ON VIEW casework.observations IS 'what reviewers have noted of each feature, in finished reviews';

-- In the order of the random tickets, since the order of the rows would give the places away.
CREATE FUNCTION view_queue(of_case integer) RETURNS TABLE (ticket text, search text, frame_id bigint)
LANGUAGE sql STABLE ROWS 10
BEGIN ATOMIC
    SELECT a.ticket, a.search, (SELECT frame_id FROM results r WHERE (r.entry, r.place) = (a.search, a.place))
    FROM reviews a
    WHERE a.case_id = of_case AND finding_of(a.search, a.place) IS NULL AND (own_verdict(a)).entry IS NULL AND NOT knows_candidate(a)
    ORDER BY a.ticket;
END;

CREATE VIEW casework.review_queue AS
SELECT c.name AS case_name, ticket, view_picture(search, NULL, true) AS probe_thumbnail,
       view_picture(NULL, frame_id, true) AS candidate_thumbnail
FROM view_cases('{reviewer}') c, view_queue(c.case_id) WHERE c.state = 'open';
COMMENT ON VIEW casework.review_queue IS 'the comparisons that wait for the caller''s verdict';

CREATE FUNCTION view_open_verdicts(of_case integer)
RETURNS TABLE (ticket text, verdict text, note text, given_at timestamptz) LANGUAGE sql STABLE ROWS 10
BEGIN ATOMIC
    SELECT a.ticket, v.verdict, v.note, v.given_at FROM reviews a, own_verdict(a) v
    WHERE a.case_id = of_case AND v.entry IS NOT NULL AND finding_of(a.search, a.place) IS NULL ORDER BY a.ticket;
END;

CREATE VIEW casework.open_verdicts AS
SELECT c.name AS case_name, v.* FROM view_cases('{reviewer}') c, view_open_verdicts(c.case_id) v WHERE c.state = 'open';
COMMENT ON VIEW casework.open_verdicts IS 'the caller''s verdicts that can still be amended';

CREATE FUNCTION open_review(of_ticket text) RETURNS SETOF reviews LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM reviews a WHERE ticket = of_ticket AND array_position(my_cases('{reviewer}'), case_id) > 0
                              AND finding_of(search, place) IS NULL AND NOT knows_candidate(a);
END;
COMMENT ON FUNCTION open_review IS 'a ticket whose pictures the caller may see, or no row';

CREATE FUNCTION casework.review_pictures(ticket text, OUT probe text, OUT candidate text)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT view_picture(a.search, NULL, false), view_picture(NULL, r.frame_id, false)
    FROM open_review(ticket) a JOIN results r ON (r.entry, r.place) = (a.search, a.place);
END;
COMMENT ON FUNCTION casework.review_pictures IS 'a ticket''s two best pictures at their full size, as data URIs';

CREATE FUNCTION casework.review_frames(ticket text) RETURNS TABLE (side text, nth integer, picture text)
LANGUAGE sql STABLE ROWS 10
BEGIN ATOMIC
    SELECT 'probe' AS side, 1, data_uri(p.image) FROM open_review(ticket) a JOIN particulars p ON p.entry = a.search
    WHERE p.frame_id IS NULL
    UNION ALL
    SELECT CASE WHEN is_probe THEN 'probe' ELSE 'candidate' END,
           row_number() OVER (PARTITION BY is_probe ORDER BY f.frame), data_uri(f.image)
    FROM open_review(ticket) a, unnest('{t,f}'::boolean[]) is_probe, unnest(frames_shown(a, is_probe)) id,
         LATERAL (SELECT frame, image FROM frames WHERE frame_id = id OFFSET 0) f
    WHERE f.image IS NOT NULL
    ORDER BY 1 DESC, 2;
END;
COMMENT ON FUNCTION casework.review_frames IS 'all pictures of a ticket''s probe and candidate, as data URIs';

