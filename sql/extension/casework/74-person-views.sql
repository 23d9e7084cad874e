-- The views of persons, watch hits and reference galleries. They are built as those of 70-views.sql are.

CREATE FUNCTION persons_named(of_case integer, labels text[]) RETURNS SETOF persons LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM persons WHERE labels IS NULL AND case_id = of_case
    UNION ALL SELECT p.* FROM each_once(labels), LATERAL (SELECT * FROM persons WHERE case_id = of_case AND label = one OFFSET 0) p;
END;
COMMENT ON FUNCTION persons_named IS 'a case''s persons: those with one of these labels or, with NULL, all';

CREATE FUNCTION sightings(of_case integer, labels text[], names text[])
RETURNS TABLE (person_id text, link text, is_disputed boolean, track text, source text, camera text, location text,
               seen_at timestamptz, start_seconds float8, end_seconds float8)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT l.person_id, l.link, l.is_disputed, t.name, s.name, s.camera, s.location,
           true_time(s.started_at, t.start_seconds), t.start_seconds, t.end_seconds
    FROM links_of(of_case, CASE WHEN labels IS NOT NULL THEN ARRAY(SELECT person_id FROM persons_named(of_case, labels)) END,
                  CASE WHEN names IS NOT NULL THEN ARRAY(SELECT track_id FROM tracks_named(of_case, names)) END) l,
         LATERAL (SELECT * FROM tracks WHERE track_id = l.track_id OFFSET 0) t,
         LATERAL (SELECT * FROM sources WHERE source_id = t.source_id OFFSET 0) s;
END;
COMMENT ON FUNCTION sightings IS 'links_of, for persons and tracks by name, with where and when each track was seen';

CREATE FUNCTION view_timelines(of_case integer, only_person text[] DEFAULT NULL, only_track text[] DEFAULT NULL)
RETURNS TABLE (person text, link text, is_disputed boolean, track text, source text, camera text, location text,
               seen_at timestamptz, start_seconds float8, end_seconds float8)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT (SELECT label FROM persons WHERE person_id = s.person_id), link, is_disputed, track, source, camera, location,
           seen_at, start_seconds, end_seconds
    FROM sightings(of_case, only_person, only_track) s ORDER BY 1, 8, 5, 9, 4;
END;

CREATE VIEW casework.timelines AS
SELECT c.name AS case_name, t.* FROM view_cases('{investigator,auditor,reader}') c, view_timelines(c.case_id) t;
COMMENT ON VIEW casework.timelines IS 'where and when each person''s tracks were seen, and who has linked them';

CREATE FUNCTION view_persons(of_case integer, only_person text[] DEFAULT NULL)
RETURNS TABLE (person text, confirmed_tracks integer, investigator_tracks integer, suggested_tracks integer,
               first_seen timestamptz, last_seen timestamptz, added_at timestamptz, metadata text)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT min(label), count(*) FILTER (WHERE link = 'confirmed'), count(*) FILTER (WHERE link = 'investigator'),
           count(*) FILTER (WHERE link = 'suggested'), min(seen_at), max(seen_at), min(added_at), min(metadata)
    FROM (SELECT person_id, label, NULL AS link, NULL AS seen_at, added_at, metadata::text FROM persons_named(of_case, only_person)
          UNION ALL SELECT person_id, NULL AS label, link, seen_at, NULL AS added_at, NULL AS metadata
                    FROM sightings(of_case, only_person, NULL)) either
    GROUP BY person_id;
END;

CREATE VIEW casework.persons AS
SELECT c.name AS case_name, p.* FROM view_cases('{manager,investigator,auditor,reader}') c, view_persons(c.case_id) p;
COMMENT ON VIEW casework.persons IS 'the persons of a case or a reference gallery, with the number of their tracks by kind of link';

CREATE FUNCTION view_labels(of_case integer) RETURNS TABLE (person text) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT label FROM persons WHERE case_id = of_case;
END;

CREATE VIEW casework.labels AS
SELECT c.name AS case_name, l.* FROM view_cases('{manager,investigator,auditor,reader}') c, view_labels(c.case_id) l;
COMMENT ON VIEW casework.labels IS 'the persons'' labels alone, which are quick to list and to search';

CREATE FUNCTION view_marks(of_case integer) RETURNS TABLE (track text, mark text) LANGUAGE sql STABLE ROWS 50
BEGIN ATOMIC
    SELECT name, mark FROM tracks WHERE case_id = of_case AND mark IS NOT NULL;
END;

CREATE VIEW casework.marks AS
SELECT c.name AS case_name, m.* FROM view_cases('{manager,investigator,auditor,reader}') c, view_marks(c.case_id) m;
COMMENT ON VIEW casework.marks IS 'the tracks that are marked as no face or as a bystander';

CREATE FUNCTION view_hits(of_case integer, only_track text[] DEFAULT NULL)
RETURNS TABLE (watch text, track text, outcome text, source text, camera text, location text, seen_at timestamptz,
               start_seconds float8, end_seconds float8, likeness real, min_likeness float8, fpir float8,
               found_at timestamptz, search text, place integer, settled_by text, settled_at timestamptz, note text)
LANGUAGE sql STABLE ROWS 100
BEGIN ATOMIC
    SELECT h.details ->> 'watch', t.name, coalesce(h.settled ->> 'outcome', 'waiting'), s.name, s.camera, s.location,
           true_time(s.started_at, t.start_seconds), t.start_seconds, t.end_seconds,
           (h.result).likeness, (h.details -> 'min_likeness')::float8, (h.result).fpir, h.found_at, (h.result).entry,
           (h.result).place, l.actor, l.ended_at, h.settled ->> 'note'
    FROM (SELECT array_agg(track_id) FROM tracks_named(of_case, only_track) HAVING only_track IS NULL OR count(*) > 0) named (ids),
         hits_of(of_case, ids) h
         LEFT JOIN LATERAL (SELECT * FROM log WHERE entry = h.settled_in OFFSET 0) l ON true,
         LATERAL (SELECT * FROM tracks WHERE track_id = (h.result).track_id OFFSET 0) t,
         LATERAL (SELECT * FROM sources WHERE source_id = t.source_id OFFSET 0) s;
END;

CREATE VIEW casework.watch_hits AS
SELECT c.name AS case_name, h.* FROM view_cases('{investigator,auditor,reader}') c, view_hits(c.case_id) h;
COMMENT ON VIEW casework.watch_hits IS 'the tracks that watches have found; each waits until casework.settle_hit is called';

-- The other side of a grant is not among the caller's cases, so this runs as the owner.
CREATE FUNCTION grants_of(of_case integer) RETURNS TABLE (gallery text, case_name text)
LANGUAGE sql STABLE SECURITY DEFINER
BEGIN ATOMIC
    SELECT (SELECT name FROM cases WHERE case_id = g.case_id), (SELECT name FROM cases WHERE case_id = g.granted_id)
    FROM gallery_grants g WHERE active AND of_case IN (g.case_id, g.granted_id) AND of_case = ANY (my_cases());
END;
COMMENT ON FUNCTION grants_of IS 'the grants that a gallery has made, or that a case holds';

CREATE FUNCTION view_grants(of_case integer) RETURNS TABLE (gallery text, case_name text) LANGUAGE sql STABLE ROWS 5
BEGIN ATOMIC
    SELECT * FROM grants_of(of_case)
    UNION ALL SELECT name, NULL AS case_name FROM cases
              WHERE case_id = of_case AND case_id < 0 AND NOT EXISTS (SELECT FROM grants_of(of_case));
END;

CREATE VIEW casework.galleries AS
SELECT DISTINCT g.case_name, g.gallery FROM view_cases('{manager,investigator,auditor,reader}') c, view_grants(c.case_id) g;
COMMENT ON VIEW casework.galleries IS 'the reference galleries, and the cases that may search them';

CREATE FUNCTION view_references(of_case integer, only_search text[] DEFAULT NULL)
RETURNS TABLE (search text, place integer, gallery text, person text, similarity real, fpir float8, metadata text)
LANGUAGE sql STABLE ROWS 100
BEGIN ATOMIC
    SELECT r.entry, r.place, (SELECT details ->> 'gallery' FROM particulars WHERE entry = l.entry), r.track, r.similarity, r.fpir,
           (SELECT metadata::text FROM sources WHERE source_id = (SELECT source_id FROM tracks WHERE track_id = r.track_id))
    FROM (SELECT entry FROM log WHERE only_search IS NULL AND case_id = of_case AND action = 'search references'
          UNION ALL SELECT entry FROM view_log(of_case, coalesce(only_search, '{}')) WHERE action = 'search references') l,
         LATERAL (SELECT * FROM results WHERE entry = l.entry OFFSET 0) r;
END;

CREATE VIEW casework.reference_results AS
SELECT c.name AS case_name, r.* FROM view_cases('{investigator,auditor,reader}') c, view_references(c.case_id) r;
COMMENT ON VIEW casework.reference_results IS 'the references that searches have returned, with what their gallery says of them';

