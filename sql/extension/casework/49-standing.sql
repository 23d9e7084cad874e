-- How a pair of probe and track stands. A review belongs to the pictures that were seen, not to the
-- search that led to it: it counts in every answer with the same pair, while the tracks keep those frames.

CREATE FUNCTION frames_of(of_track bigint) RETURNS bigint[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(SELECT frame_id FROM frames WHERE track_id = of_track ORDER BY 1);
END $$;
COMMENT ON FUNCTION frames_of IS 'a track''s frames, in the order of their numbers';

CREATE FUNCTION probe_track_of(about particulars) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN CASE WHEN about.frame_id IS NOT NULL THEN about.track_ids[1] END;
COMMENT ON FUNCTION probe_track_of IS 'the track that was a question''s probe, or NULL for a photo';

CREATE FUNCTION frames_shown(a reviews, of_probe boolean) RETURNS bigint[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF a.shows_all THEN
        RETURN ARRAY(SELECT frame_id FROM shown_frames WHERE (ticket, is_probe) = (a.ticket, of_probe) ORDER BY 1);
    END IF;
    RETURN ARRAY(SELECT frame_id FROM particulars WHERE of_probe AND entry = a.search AND frame_id IS NOT NULL
                 UNION ALL SELECT frame_id FROM results WHERE NOT of_probe AND (entry, place) = (a.search, a.place));
END $$;
COMMENT ON FUNCTION frames_shown IS 'the frames that a ticket shows of its probe or its candidate';

-- A split says that the frames show two people, and nobody knows which of them the reviewers meant.
-- A review of one frame follows that frame.
CREATE FUNCTION track_shown(a reviews, of_probe boolean) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
    shown bigint[] := frames_shown(a, of_probe);
BEGIN
    RETURN (SELECT track_id FROM frames WHERE frame_id = shown[1] AND (NOT a.shows_all OR frames_of(track_id) = shown));
END $$;
COMMENT ON FUNCTION track_shown IS 'the track for which one side of a ticket still stands, or NULL';

CREATE FUNCTION finding_of(of_search text, of_place integer) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT CASE WHEN count(*) < 2 THEN NULL WHEN every(verdict = 'same') THEN 'confirmed'
                    WHEN every(verdict = 'different') THEN 'excluded' ELSE 'inconclusive' END
        FROM verdicts WHERE (search, place) = (of_search, of_place));
COMMENT ON FUNCTION finding_of IS 'what one ticket''s two verdicts come to, or NULL before the second';

-- Other settings of the client cut the same face of a file a little differently.
CREATE FUNCTION is_same_photo(p particulars, other particulars) RETURNS boolean LANGUAGE sql STABLE
RETURN p.frame_id IS NULL AND other.frame_id IS NULL AND (
    p.image = other.image
    OR p.details -> 'probe_file_sha256' = other.details -> 'probe_file_sha256'
       AND p.details -> 'probe_seconds' = other.details -> 'probe_seconds'
       AND (p.details ->> 'probe_box')::box @> center((other.details ->> 'probe_box')::box)
       AND (other.details ->> 'probe_box')::box @> center((p.details ->> 'probe_box')::box));
COMMENT ON FUNCTION is_same_photo IS 'whether two questions had the same picture, or the same face of a file, as their probe';

CREATE FUNCTION is_current(r results, p particulars) RETURNS boolean LANGUAGE sql STABLE
RETURN r.frame_id = ANY (frames_of(r.track_id)) AND (p.frame_id IS NULL OR p.frame_id = ANY (frames_of(probe_track_of(p))));
COMMENT ON FUNCTION is_current IS 'whether the pictures of a saved candidate and its probe are still in their tracks';

CREATE FUNCTION reviews_showing(of_case integer, frame_ids bigint[]) RETURNS SETOF reviews LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM reviews WHERE ticket = ANY (ARRAY(SELECT ticket FROM shown_frames WHERE frame_id = ANY (frame_ids)))
    UNION ALL
    SELECT * FROM reviews a WHERE case_id = of_case AND NOT shows_all
                              AND (frames_shown(a, false) || frames_shown(a, true)) && frame_ids;
END;
COMMENT ON FUNCTION reviews_showing IS 'the tickets that show any of these frames, on either side';

-- Any frame in common is enough to be listed, so that no split can hide a verdict.
CREATE FUNCTION reviews_of_pair(of_search text, of_place integer) RETURNS TABLE (review reviews, holds boolean)
LANGUAGE plpgsql STABLE ROWS 1 AS $$
DECLARE
    r results;
    p particulars;
    candidate bigint[];
    probe bigint[];
    is_swapped boolean;
BEGIN
    SELECT * INTO r FROM results WHERE (entry, place) = (of_search, of_place) AND hits IS NOT NULL;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    candidate := frames_of(r.track_id) || r.frame_id;
    FOR review IN SELECT * FROM reviews_showing(r.case_id, candidate) LOOP
        SELECT * INTO p FROM particulars WHERE entry = of_search;
        probe := frames_of(probe_track_of(p)) || p.frame_id;
        is_swapped := NOT (frames_shown(review, false) && candidate AND (
            frames_shown(review, true) && probe
            OR is_same_photo(p, (SELECT other FROM particulars other WHERE entry = review.search)) IS TRUE));
        CONTINUE WHEN is_swapped AND NOT (frames_shown(review, true) && candidate AND frames_shown(review, false) && probe);
        holds := (is_current(r, p) AND track_shown(review, is_swapped) = r.track_id
                  AND (p.frame_id IS NULL OR track_shown(review, NOT is_swapped) = probe_track_of(p))) IS TRUE;
        RETURN NEXT;
    END LOOP;
END $$;
COMMENT ON FUNCTION reviews_of_pair IS 'every review of a candidate with its probe, from any search, and whether it still holds';

-- Two reviews that both hold can only come from 0.1.0. If they disagree, neither wins.
CREATE FUNCTION status_of(search text, place integer) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT CASE count(DISTINCT finding) FILTER (WHERE holds)
        WHEN 0 THEN CASE WHEN count(*) = 0 THEN 'unreviewed' WHEN bool_or(holds) THEN 'in review' ELSE 'outdated' END
        WHEN 1 THEN min(finding) FILTER (WHERE holds)
        ELSE 'inconclusive' END
    FROM reviews_of_pair(search, place), finding_of((review).search, (review).place) finding);
END $$;
COMMENT ON FUNCTION status_of IS 'what the reviewers have found; only two verdicts of "same" confirm';

CREATE FUNCTION still_holds(a reviews) RETURNS boolean LANGUAGE sql STABLE
RETURN track_shown(a, false) IS NOT NULL AND (frames_shown(a, true) = '{}' OR track_shown(a, true) IS NOT NULL);
COMMENT ON FUNCTION still_holds IS 'whether both sides of a ticket are as the reviewers saw them';

CREATE FUNCTION reviewed_pairs(of_case integer, track_ids bigint[] DEFAULT NULL)
RETURNS TABLE (ticket text, search text, place integer, probe_track_id bigint, track_id bigint, status text)
LANGUAGE sql STABLE ROWS 10
BEGIN ATOMIC
    SELECT (a).ticket, (a).search, (a).place, track_shown(a, true), track_shown(a, false),
           CASE WHEN NOT (a).shows_all AND status_of((a).search, (a).place) = 'inconclusive' THEN 'inconclusive' ELSE finding END
    FROM (SELECT a FROM reviews a WHERE track_ids IS NULL AND case_id = of_case
          UNION ALL SELECT DISTINCT a FROM unnest(track_ids) id, frames_of(id) own, reviews_showing(of_case, own) a
                    WHERE case_id + 0 = of_case) listed, finding_of((a).search, (a).place) finding
    WHERE finding IS NOT NULL AND still_holds(a);
END;
COMMENT ON FUNCTION reviewed_pairs IS 'the finished reviews that still hold, of all or these tracks; the probe''s track is NULL for a photo';

