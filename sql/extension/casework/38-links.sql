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

CREATE FUNCTION judged_pairs(of_case integer) RETURNS TABLE (picture bigint, other bigint, is_same boolean)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    WITH decided AS (
        SELECT * FROM reviewed_pairs(of_case) WHERE status IN ('confirmed', 'excluded')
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
        UNION ALL SELECT track_id, other_id, false FROM separations WHERE case_id = of_case
    )
    SELECT p.one, p.another, p.is_same FROM pairs p UNION SELECT p.another, p.one, p.is_same FROM pairs p;
END $$;
COMMENT ON FUNCTION judged_pairs IS 'the pairs of pictures that are confirmed or kept apart, both ways round';

-- A link is as strong as its weakest step, so only a chain of reviews from the person's first track confirms.
-- A chain stops at a track that an investigator has taken from this person, or given to another.
CREATE FUNCTION pictures_of(of_case integer, person_ids text[])
RETURNS TABLE (person_id text, picture bigint, is_confirmed boolean, place integer) LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    WITH RECURSIVE same AS MATERIALIZED (
        SELECT * FROM judged_pairs(of_case) WHERE is_same
    ), linked AS (
        SELECT * FROM person_tracks WHERE person_ids IS NULL AND case_id = of_case AND link = 'investigator'
        UNION ALL
        SELECT l.* FROM unnest(person_ids) id, LATERAL (SELECT * FROM person_tracks WHERE person_id = id OFFSET 0) l
        WHERE link = 'investigator'
    ), reached (person_id, picture, place, is_from_first, is_reviewed) AS (
        SELECT person_id, track_id, place, place = min(place) OVER (PARTITION BY person_id), false FROM linked
        UNION
        SELECT r.person_id, same.other, NULL, r.is_from_first, true FROM reached r JOIN same USING (picture)
        WHERE (SELECT bool_or(l.link = CASE l.person_id WHEN r.person_id THEN 'rejected' ELSE 'investigator' END)
               FROM person_tracks l WHERE l.track_id = same.other) IS NOT TRUE
    )
    SELECT person_id, picture, bool_or(is_from_first AND is_reviewed), min(place) FROM reached GROUP BY 1, 2;
END $$;
COMMENT ON FUNCTION pictures_of IS 'the pictures that investigators and reviewers have given to these persons, or with NULL to all';

CREATE FUNCTION is_track_of(of_case integer, picture bigint) RETURNS boolean LANGUAGE sql STABLE
RETURN ((SELECT case_id FROM tracks WHERE track_id = picture) = of_case) IS TRUE;
COMMENT ON FUNCTION is_track_of IS 'whether a picture is a track of this case, and neither a photo nor a reference';

CREATE FUNCTION firm_tracks(who persons) RETURNS bigint[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(SELECT picture FROM pictures_of(who.case_id, ARRAY[who.person_id])
                 WHERE is_track_of(who.case_id, picture) ORDER BY place, picture);
END $$;
COMMENT ON FUNCTION firm_tracks IS 'a person''s tracks that are more than suggested, starting with the first';

CREATE FUNCTION barred_pictures(of_case integer) RETURNS TABLE (person_id text, picture bigint)
LANGUAGE plpgsql STABLE SET enable_nestloop = off AS $$
BEGIN
    RETURN QUERY
    SELECT p.person_id, j.other FROM pictures_of(of_case, NULL) p JOIN judged_pairs(of_case) j USING (picture)
    WHERE NOT j.is_same
    UNION SELECT l.person_id, l.track_id FROM person_tracks l WHERE l.case_id = of_case AND l.link = 'rejected';
END $$;
COMMENT ON FUNCTION barred_pictures IS 'for each person, the pictures that somebody has found not to be theirs';

CREATE FUNCTION suggested_links(of_case integer, person_ids text[], track_ids bigint[]) RETURNS SETOF person_tracks
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM person_tracks WHERE num_nonnulls(person_ids, track_ids) = 0 AND case_id = of_case AND link = 'suggested'
    UNION ALL
    SELECT l.* FROM (SELECT DISTINCT unnest(person_ids)) given (id), LATERAL (SELECT * FROM person_tracks WHERE person_id = id OFFSET 0) l
    WHERE link = 'suggested'
    UNION ALL
    SELECT l.* FROM unnest(track_ids) id, LATERAL (SELECT * FROM person_tracks WHERE track_id = id OFFSET 0) l
    WHERE link = 'suggested' AND case_id = of_case;
END;
COMMENT ON FUNCTION suggested_links IS 'what grouping has suggested for these persons, for these tracks, or in the whole case';

CREATE FUNCTION links_of(of_case integer, person_ids text[] DEFAULT NULL, track_ids bigint[] DEFAULT NULL)
RETURNS TABLE (person_id text, track_id bigint, link text, is_disputed boolean)
LANGUAGE plpgsql STABLE SET enable_nestloop = off AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    WITH firm AS (
        SELECT person_id, picture, CASE WHEN is_confirmed THEN 'confirmed' ELSE 'investigator' END AS link
        FROM pictures_of(of_case, NULL) WHERE is_track_of(of_case, picture)
    ), links AS (
        SELECT * FROM firm WHERE (person_id = ANY (person_ids) OR picture = ANY (track_ids)) OR num_nonnulls(person_ids, track_ids) = 0
        UNION ALL
        SELECT person_id, track_id, link FROM suggested_links(of_case, person_ids, track_ids) l
        WHERE NOT EXISTS (SELECT FROM firm WHERE picture = l.track_id)
    )
    SELECT person_id, picture, link, b.picture IS NOT NULL
    FROM links LEFT JOIN barred_pictures(of_case) b USING (person_id, picture)
    WHERE b.picture IS NULL OR link <> 'suggested';
END $$;
COMMENT ON FUNCTION links_of IS 'the tracks of all of a case''s persons, or of some persons or some tracks, with the kind of each link';

-- A track that is firmly a person's goes with that person. The others of its group follow it, unless they are barred.
CREATE FUNCTION by_person(of_case integer, track_ids bigint[], leaders integer[])
RETURNS TABLE (track_id bigint, person integer, place integer) LANGUAGE plpgsql STABLE SET enable_nestloop = off AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    WITH grouped AS (
        SELECT g.*, own.person_id AS own_id,
               first_value(own.person_id) OVER (PARTITION BY leader ORDER BY own.person_id IS NULL, place) AS person_id
        FROM unnest(track_ids, leaders) WITH ORDINALITY g (picture, leader, place)
        LEFT JOIN (SELECT DISTINCT ON (picture) picture, person_id FROM pictures_of(of_case, NULL)
                   ORDER BY picture, is_confirmed DESC, person_id) own USING (picture)
    ), led AS (
        SELECT picture, place, min(place) OVER (PARTITION BY coalesce(
                   own_id, CASE WHEN b.picture IS NULL THEN person_id END, leader::text)) AS first_place
        FROM grouped LEFT JOIN barred_pictures(of_case) b USING (person_id, picture)
    )
    SELECT picture, dense_rank() OVER (ORDER BY first_place)::integer, place::integer FROM led;
END $$;
COMMENT ON FUNCTION by_person IS 'corrects groups by what is known of persons, and numbers them by their first tracks';

