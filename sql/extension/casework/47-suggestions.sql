-- Turning groups into persons. Earlier links stay, so this can be run again after new footage.

CREATE FUNCTION store_suggestions(q question) RETURNS integer LANGUAGE plpgsql SET enable_nestloop = off AS $$
DECLARE
    of_case integer := (q.it).case_id;
    last_number bigint := (SELECT coalesce(max(substring(label FROM '^Person (\d{1,15})$')::bigint), 0)
                           FROM persons WHERE case_id = of_case);
    stored integer;
BEGIN
    WITH grouped AS (
        SELECT g.track_id, g.person, l.person_id AS own_id, first_value(l.person_id) OVER (
                   PARTITION BY g.person ORDER BY l.link = 'suggested', g.place) AS person_id
        FROM people_among(q, all_tracks(q)) g LEFT JOIN links_of(of_case) l USING (track_id)
    ), unlinked AS (
        SELECT g.track_id, g.person, CASE WHEN b.picture IS NULL THEN g.person_id END AS person_id
        FROM grouped g LEFT JOIN known_pictures(of_case, NULL) b ON (b.person_id, b.picture, b.link) = (g.person_id, g.track_id, 'barred')
        WHERE own_id IS NULL
    ), unknown AS (
        SELECT person, new_id('P') AS person_id FROM unlinked WHERE person_id IS NULL GROUP BY person
    ), added AS (
        INSERT INTO persons SELECT person_id, of_case, 'Person ' || last_number + row_number() OVER (ORDER BY person) FROM unknown
    )
    INSERT INTO person_tracks
    SELECT coalesce(u.person_id, unknown.person_id), u.track_id, of_case, 'suggested' FROM unlinked u LEFT JOIN unknown USING (person);
    GET DIAGNOSTICS stored = ROW_COUNT;
    RETURN stored;
END $$;
COMMENT ON FUNCTION store_suggestions IS 'suggests each track without a person for the person of its group, or for a new one';

CREATE FUNCTION casework.suggest_persons(case_name text, purpose text, authorisation text, min_likeness float8 DEFAULT NULL)
RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    it cases := lock_case(case_name, '{investigator}');
    q question := begin_question(case_name, 'suggest persons', purpose, authorisation);
    suggested integer;
BEGIN
    q := for_grouping(with_gallery(q), min_likeness);
    suggested := store_suggestions(q);
    q := with_details(q, jsonb_build_object('suggested_tracks', suggested));
    PERFORM append(q.entry, q.about);
    RETURN suggested;
END $$;
COMMENT ON FUNCTION casework.suggest_persons IS 'groups the tracks, and suggests a person for each that has none; logged';

