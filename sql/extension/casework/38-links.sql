-- Which tracks belong to a person. Links by review are derived whenever they are read, so they end
-- as soon as their verdicts no longer hold.
--
-- A "picture" here is a track's number or, for a photo that served as a probe, a negative number.

CREATE FUNCTION find_person(it cases, person text) RETURNS persons LANGUAGE plpgsql STABLE AS $$
DECLARE
    stored persons;
BEGIN
    SELECT * INTO stored FROM persons WHERE case_id = it.case_id AND label = person;
    IF NOT FOUND THEN
        PERFORM refuse('undefined_object', format('case "%s" has no person "%s"', it.name, person),
                       'casework.persons lists them.');
    END IF;
    RETURN stored;
END $$;
COMMENT ON FUNCTION find_person IS 'a person of the case, or an error';

-- No index leads from a photo to its other reviews, nor from a track to a review of 0.1.0.
CREATE FUNCTION tracks_around(of_case integer, pictures bigint[]) RETURNS bigint[] LANGUAGE plpgsql STABLE STRICT
SET plan_cache_mode = force_generic_plan SET enable_nestloop = on AS $$
BEGIN
    RETURN (WITH RECURSIVE near (id) AS (
                SELECT unnest(pictures)
                UNION SELECT (SELECT track_id FROM frames WHERE frame_id = shown[1])
                FROM near, frames_of(id) own, reviews_showing(of_case, own) a, unnest('{t,f}'::boolean[]) side, frames_shown(a, side) shown)
            SELECT coalesce(array_agg(id), '{}') FROM near
            HAVING count(*) FILTER (WHERE id > 0) = count(*) AND NOT EXISTS (SELECT FROM reviews WHERE case_id = of_case AND NOT shows_all));
END $$;
COMMENT ON FUNCTION tracks_around IS 'these tracks and all that reviews connect with them; NULL if that may be any of the case';

CREATE FUNCTION judged_pairs(of_case integer, pictures bigint[]) RETURNS TABLE (picture bigint, other bigint, is_same boolean)
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan SET enable_nestloop = on AS $$
DECLARE
    around bigint[] := tracks_around(of_case, pictures);
BEGIN
    RETURN QUERY
    WITH decided AS (
        SELECT * FROM reviewed_pairs(of_case, around) WHERE status IN ('confirmed', 'excluded')
    ), photos AS MATERIALIZED (
        SELECT search, about, (about).details ->> 'probe_file_sha256' AS file,
               -1 - ('x' || encode(substr(sha256((about).image), 1, 7), 'hex'))::bit(56)::bigint AS number
        FROM (SELECT DISTINCT search FROM decided WHERE probe_track_id IS NULL) asked,
             LATERAL (SELECT about FROM particulars about WHERE entry = asked.search OFFSET 0) its
    ), faces AS MATERIALIZED (
        -- Two cuts of one face of a file get one number.
        SELECT search, least(number, (SELECT min(twin.number) FROM photos twin
                                      WHERE CASE WHEN twin.file = p.file THEN is_same_photo(twin.about, p.about) END)) AS number
        FROM photos p
    ), reviewed AS (
        SELECT coalesce(probe_track_id, number) AS probe, track_id AS candidate, status FROM decided LEFT JOIN faces USING (search)
    ), pairs (one, another, is_same) AS (
        SELECT probe, candidate, status = 'confirmed' FROM reviewed
        UNION ALL SELECT track_id, other_id, false FROM separations WHERE around IS NULL AND case_id = of_case
        UNION ALL SELECT track_id, other_id, false FROM separations
                  WHERE around IS NOT NULL AND (track_id = ANY (around) OR other_id = ANY (around)) AND case_id + 0 = of_case
    )
    SELECT p.one, p.another, p.is_same FROM pairs p UNION SELECT p.another, p.one, p.is_same FROM pairs p;
END $$;
COMMENT ON FUNCTION judged_pairs IS
    'the pairs that are confirmed or kept apart, both ways round: those around these pictures or, with NULL, all';

-- A link is as strong as its weakest step, so only a chain of reviews from the person's first track confirms.
-- A chain stops at a track that an investigator has taken from this person, or given to another.
CREATE FUNCTION known_pictures(of_case integer, person_ids text[])
RETURNS TABLE (person_id text, picture bigint, link text, place integer) LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    WITH RECURSIVE linked AS (
        SELECT * FROM person_tracks WHERE person_ids IS NULL AND case_id = of_case AND link IN ('investigator', 'rejected')
        UNION ALL
        SELECT l.* FROM (SELECT DISTINCT unnest(person_ids)) given (id), LATERAL (SELECT * FROM person_tracks WHERE person_id = id OFFSET 0) l
    ), judged AS MATERIALIZED (
        SELECT * FROM judged_pairs(of_case, CASE WHEN person_ids IS NOT NULL THEN ARRAY(SELECT track_id FROM linked WHERE link = 'investigator') END)
    ), reached (person_id, picture, place, is_from_first, is_reviewed) AS (
        SELECT person_id, track_id, place, place = min(place) OVER (PARTITION BY person_id), false FROM linked WHERE link = 'investigator'
        UNION
        SELECT r.person_id, j.other, NULL, r.is_from_first, true FROM reached r JOIN judged j USING (picture)
        WHERE is_same AND (SELECT bool_or(l.link = CASE l.person_id WHEN r.person_id THEN 'rejected' ELSE 'investigator' END)
                           FROM person_tracks l WHERE l.track_id = j.other) IS NOT TRUE
    )
    SELECT person_id, picture, CASE WHEN bool_or(is_from_first AND is_reviewed) THEN 'confirmed' ELSE 'investigator' END, min(place)
    FROM reached GROUP BY 1, 2
    UNION SELECT person_id, other, 'barred', NULL FROM reached JOIN judged USING (picture) WHERE NOT is_same
    UNION SELECT person_id, track_id, 'barred', NULL FROM linked WHERE link = 'rejected';
END $$;
COMMENT ON FUNCTION known_pictures IS
    'the pictures that people have given to these persons, or with NULL to all, and those found not to be theirs, which are "barred"';

CREATE FUNCTION pictures_of(of_case integer, person_ids text[]) RETURNS TABLE (person_id text, picture bigint, place integer)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT person_id, picture, place FROM known_pictures(of_case, person_ids) WHERE link <> 'barred';
END;
COMMENT ON FUNCTION pictures_of IS 'known_pictures, without the barred ones';

CREATE FUNCTION firm_tracks(who persons) RETURNS bigint[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(SELECT picture FROM pictures_of(who.case_id, ARRAY[who.person_id])
                 WHERE (SELECT case_id FROM tracks WHERE track_id = picture) = who.case_id ORDER BY place, picture);
END $$;
COMMENT ON FUNCTION firm_tracks IS 'a person''s tracks that are more than suggested, starting with the first';

-- Whether a suggestion stands depends on every person who has a link to a track around it.
CREATE FUNCTION links_of(of_case integer, person_ids text[] DEFAULT NULL, track_ids bigint[] DEFAULT NULL)
RETURNS TABLE (person_id text, track_id bigint, link text, is_disputed boolean)
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan SET enable_nestloop = off AS $$
#variable_conflict use_column
DECLARE
    is_all boolean := num_nonnulls(person_ids, track_ids) = 0;
    own bigint[] := CASE WHEN NOT is_all THEN track_ids || ARRAY(SELECT track_id FROM person_tracks WHERE person_id = ANY (person_ids)) END;
    around bigint[] := tracks_around(of_case, own);
BEGIN
    RETURN QUERY
    WITH known AS MATERIALIZED (
        SELECT * FROM known_pictures(of_case, CASE WHEN around IS NOT NULL THEN ARRAY(
            SELECT person_id FROM person_tracks WHERE track_id = ANY (around) AND case_id + 0 = of_case) END)
    ), firm AS (
        SELECT person_id, picture, link FROM known WHERE link <> 'barred' AND (SELECT case_id FROM tracks WHERE track_id = picture) = of_case
    ), links AS (
        TABLE firm
        UNION ALL
        SELECT person_id, track_id, link
        FROM (SELECT * FROM person_tracks WHERE CASE WHEN is_all THEN case_id = of_case ELSE track_id = ANY (own) END OFFSET 0) l
        WHERE case_id = of_case AND link = 'suggested' AND NOT EXISTS (SELECT FROM firm WHERE picture = l.track_id)
    )
    SELECT person_id, picture, l.link, b.link IS NOT NULL
    FROM links l LEFT JOIN (SELECT * FROM known WHERE link = 'barred') b USING (person_id, picture)
    WHERE (b.link IS NULL OR l.link <> 'suggested') AND (is_all OR person_id = ANY (person_ids) OR picture = ANY (track_ids));
END $$;
COMMENT ON FUNCTION links_of IS 'the tracks of all of a case''s persons, or of some persons or some tracks, with the kind of each link';

-- A track that is firmly a person's goes with that person. The others of its group follow it, unless they are barred.
CREATE FUNCTION by_person(of_case integer, track_ids bigint[], leaders integer[])
RETURNS TABLE (track_id bigint, person integer, place integer) LANGUAGE plpgsql STABLE SET enable_nestloop = off AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    WITH known AS MATERIALIZED (
        SELECT * FROM known_pictures(of_case, NULL)
    ), grouped AS (
        SELECT g.*, own.person_id AS own_id,
               first_value(own.person_id) OVER (PARTITION BY leader ORDER BY own.person_id IS NULL, place) AS person_id
        FROM unnest(track_ids, leaders) WITH ORDINALITY g (picture, leader, place)
        LEFT JOIN (SELECT DISTINCT ON (picture) picture, person_id FROM known WHERE link <> 'barred'
                   ORDER BY picture, link <> 'confirmed', person_id) own USING (picture)
    ), led AS (
        SELECT picture, place, min(place) OVER (PARTITION BY coalesce(
                   own_id, CASE WHEN b.picture IS NULL THEN person_id END, leader::text)) AS first_place
        FROM grouped LEFT JOIN (SELECT person_id, picture FROM known WHERE link = 'barred') b USING (person_id, picture)
    )
    SELECT picture, dense_rank() OVER (ORDER BY first_place)::integer, place::integer FROM led;
END $$;
COMMENT ON FUNCTION by_person IS 'corrects groups by what is known of persons, and numbers them by their first tracks';

