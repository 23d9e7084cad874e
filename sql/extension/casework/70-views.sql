-- Flat views with built-in column types. They read through functions, whose plans EXPLAIN does not
-- show: a scan of a table would count the rows that a policy removed.
--
-- A view passes NULL for an argument only_COLUMN. If a query holds that column to some values, the
-- planner passes those instead: see src/pg/view_filters.c. They are then looked up one by one, since
-- with "= ANY" the planner reads all of a case that it takes for small.

CREATE FUNCTION pass_filters(internal) RETURNS internal AS 'MODULE_PATHNAME', 'facevw_pass_filters' LANGUAGE C STRICT;
COMMENT ON FUNCTION pass_filters IS 'planner support for the functions that have an argument only_COLUMN';

CREATE FUNCTION each_once(names text[]) RETURNS TABLE (one text) LANGUAGE sql IMMUTABLE
BEGIN ATOMIC
    SELECT DISTINCT unnest(names);
END;
COMMENT ON FUNCTION each_once IS 'the values of a filter, without repeats';

CREATE FUNCTION tracks_named(of_case integer, names text[]) RETURNS SETOF tracks LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT t.* FROM each_once(names), LATERAL (SELECT * FROM tracks WHERE case_id = of_case AND name = one OFFSET 0) t;
END;
COMMENT ON FUNCTION tracks_named IS 'those of a case''s tracks that have one of these names';

CREATE FUNCTION view_cases(duties text[]) RETURNS SETOF cases LANGUAGE sql STABLE ROWS 5
BEGIN ATOMIC
    SELECT * FROM cases WHERE case_id = ANY ((SELECT my_cases(duties))::integer[]);
END;

CREATE FUNCTION view_awaits_purge(of_case integer) RETURNS boolean LANGUAGE sql STABLE
RETURN was_erased_since(of_case, 'purge');

CREATE VIEW casework.cases AS
SELECT name AS case_name, state, kind AS searched_by, tracks, opened_at, hold, keep_until, metadata::text,
       view_awaits_purge(case_id) AS awaits_purge, method, model
FROM view_cases('{manager,investigator,reviewer,auditor,reader}');
COMMENT ON VIEW casework.cases IS 'the caller''s cases';

CREATE FUNCTION view_members(of_case integer) RETURNS SETOF members LANGUAGE sql STABLE ROWS 5
BEGIN ATOMIC
    SELECT * FROM members m WHERE case_id = of_case AND is_in_force(m);
END;

CREATE VIEW casework.members AS
SELECT c.name AS case_name, m.member::text AS person, m.duty
FROM view_cases('{manager,auditor}') c, view_members(c.case_id) m;
COMMENT ON VIEW casework.members IS 'who has which duty in a case';

CREATE FUNCTION view_sources(of_case integer, only_name text[]) RETURNS SETOF sources LANGUAGE sql STABLE ROWS 50
BEGIN ATOMIC
    SELECT * FROM sources WHERE only_name IS NULL AND case_id = of_case
    UNION ALL SELECT s.* FROM each_once(only_name), LATERAL (SELECT * FROM sources WHERE case_id = of_case AND name = one OFFSET 0) s;
END;

CREATE FUNCTION view_source_status(examinations jsonb) RETURNS text LANGUAGE plpgsql IMMUTABLE
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    recorded facevw_internal.examination[] := ARRAY(
        SELECT ROW(NULL, e ->> 'status', e -> 'settings', NULL)::facevw_internal.examination
        FROM jsonb_array_elements(examinations) e WHERE e ? 'status');
BEGIN
    RETURN coalesce((SELECT status FROM facevw_internal.examined_files(recorded)), 'not recorded');
END $$;

CREATE FUNCTION view_source_tracks(of_source bigint) RETURNS integer LANGUAGE sql STABLE
RETURN (SELECT count(*) FROM tracks WHERE source_id = of_source);

CREATE VIEW casework.sources AS
SELECT c.name AS case_name, s.name AS source, encode(s.sha256, 'hex') AS sha256, s.camera, s.location,
       s.recording_start, s.time_zone, extract(epoch FROM s.clock_correction)::float8 AS clock_correction_seconds,
       s.started_at, s.hold, s.keep_until, s.metadata::text, s.examinations::text,
       extract(epoch FROM s.utc_offset)::float8 AS utc_offset_seconds, s.correction_basis,
       view_source_status(s.examinations) AS status, view_source_tracks(s.source_id) AS tracks
FROM view_cases('{manager,investigator,auditor,reader}') c, view_sources(c.case_id, NULL) s;
COMMENT ON VIEW casework.sources IS 'videos, photos and folders, with where and when they were recorded';

CREATE FUNCTION view_tracks(of_case integer, only_track text[], only_source text[])
RETURNS TABLE (track text, source text, camera text, location text, seen_at timestamptz,
               start_seconds float8, end_seconds float8, frames integer, added_at timestamptz,
               hold text, keep_until timestamptz, metadata text)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT name, source, camera, location, true_time(started_at, start_seconds),
           start_seconds, end_seconds, frames, added_at, hold, keep_until, metadata::text
    FROM (SELECT t.*, s.name AS source, camera, location, started_at
          FROM view_sources(of_case, only_source) s, LATERAL (SELECT * FROM tracks WHERE source_id = s.source_id OFFSET 0) t
          WHERE only_track IS NULL
          UNION ALL SELECT t.*, s.name AS source, camera, location, started_at
          FROM tracks_named(of_case, only_track) t, LATERAL (SELECT * FROM sources WHERE source_id = t.source_id OFFSET 0) s) either;
END;

CREATE VIEW casework.tracks AS
SELECT c.name AS case_name, t.*
FROM view_cases('{manager,investigator,auditor,reader}') c, view_tracks(c.case_id, NULL, NULL) t;
COMMENT ON VIEW casework.tracks IS 'tracks, without anything that could be searched';

CREATE FUNCTION view_frames(of_case integer, only_track text[])
RETURNS TABLE (track text, frame integer, seconds float8, file text, box_left integer, box_top integer,
               box_width integer, box_height integer, image_sha256 text)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT t.name, f.frame, f.seconds, f.file, (f.box[1])[0], (f.box[1])[1], width(f.box), height(f.box),
           encode(f.image_sha256, 'hex')
    FROM (SELECT * FROM tracks WHERE only_track IS NULL AND case_id = of_case UNION ALL SELECT * FROM tracks_named(of_case, only_track)) t,
         LATERAL (SELECT * FROM frames WHERE track_id = t.track_id OFFSET 0) f;
END;

CREATE VIEW casework.frames AS
SELECT c.name AS case_name, f.*
FROM view_cases('{investigator,auditor,reader}') c, view_frames(c.case_id, NULL) f;
COMMENT ON VIEW casework.frames IS 'where each face is in its source';

CREATE FUNCTION data_uri(image bytea) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE get_byte(image, 0) WHEN 255 THEN 'data:image/jpeg;base64,' ELSE 'data:image/png;base64,' END
       || replace(encode(image, 'base64'), E'\n', '');
COMMENT ON FUNCTION data_uri IS 'a PNG or JPEG as a URI on one line';

-- A function in a view's column runs only for queries that ask for the column.
CREATE FUNCTION view_picture(of_entry text, of_frame bigint, is_small boolean) RETURNS text
LANGUAGE sql STABLE COST 5000
BEGIN ATOMIC
    SELECT data_uri(CASE WHEN is_small THEN thumbnail(image) ELSE image END)
    FROM (SELECT image FROM particulars WHERE entry = of_entry
          UNION ALL SELECT image FROM frames WHERE frame_id = of_frame) either;
END;

CREATE FUNCTION view_log(of_case integer, only_entry text[])
RETURNS TABLE (entry text, started_at timestamptz, ended_at timestamptz, actor text, action text,
               purpose text, authorisation text, summary jsonb, details jsonb, digest bytea, parents bytea[])
LANGUAGE sql STABLE ROWS 100
BEGIN ATOMIC
    SELECT entry, started_at, ended_at, actor, action, purpose, authorisation, summary,
           (SELECT CASE WHEN details ? 'sources' THEN details_of(p) ELSE details END FROM particulars p WHERE p.entry = l.entry),
           digest, parents
    FROM (SELECT * FROM log WHERE only_entry IS NULL AND case_id = of_case
          UNION ALL SELECT l.* FROM each_once(only_entry), LATERAL (SELECT * FROM log WHERE entry = one OFFSET 0) l WHERE case_id = of_case) l;
END;

CREATE VIEW casework.log AS
SELECT c.name AS case_name, entry, started_at, ended_at, actor, action, purpose, authorisation,
       summary::text, details::text, encode(digest, 'hex') AS digest,
       (SELECT string_agg(encode(parent, 'hex'), ',') FROM unnest(parents) parent) AS parents
FROM view_cases('{manager,auditor}') c, view_log(c.case_id, NULL);
COMMENT ON VIEW casework.log IS 'all that was asked and changed in a case';

CREATE FUNCTION view_searches(of_case integer, only_search text[])
RETURNS TABLE (search text, question text, started_at timestamptz, ended_at timestamptz, actor text,
               purpose text, authorisation text, codebook text, codebook_tag integer, method text,
               case_tracks integer, candidates integer, probe_track text, watch text, arguments text,
               erased boolean)
LANGUAGE sql STABLE ROWS 100
BEGIN ATOMIC
    SELECT entry, action, started_at, ended_at, actor, purpose, authorisation, summary ->> 'codebook',
           (summary -> 'tag')::integer, summary ->> 'method', (summary -> 'case_tracks')::integer,
           (summary -> 'candidates')::integer, details ->> 'track', details ->> 'watch', details::text,
           details IS NULL
    FROM view_log(of_case, only_search) WHERE summary ? 'candidates';
END;

-- 0.1.0 always compared signatures, whose scale for embeddings is not the cosine's.
CREATE FUNCTION view_scale(search text) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT coalesce(summary ->> 'similarity_of', 'signatures') FROM log WHERE entry = search);

CREATE VIEW casework.searches AS
SELECT c.name AS case_name, s.*, view_picture(s.search, NULL, true) AS probe_thumbnail, view_scale(s.search) AS similarity_of,
       s.arguments::jsonb ->> 'person' AS probe_person, (s.arguments::jsonb -> 'min_likeness')::float8 AS min_likeness,
       (s.arguments::jsonb -> 'expected_strangers')::float8 AS expected_strangers
FROM view_cases('{investigator,auditor,reader}') c, view_searches(c.case_id, NULL) s;
COMMENT ON VIEW casework.searches IS 'the logged searches and other questions';

CREATE FUNCTION view_results(search text) RETURNS SETOF results LANGUAGE sql STABLE ROWS 10
BEGIN ATOMIC
    SELECT * FROM results WHERE entry = search;
END;

CREATE FUNCTION view_status(search text, place integer) RETURNS text LANGUAGE sql STABLE
RETURN status_of(search, place);

CREATE VIEW casework.results AS
SELECT c.name AS case_name, s.search, s.question, s.watch, r.place, r.person, r.track, r.source,
       encode(r.source_sha256, 'hex') AS source_sha256, r.camera, r.location, r.seen_at, r.start_seconds,
       r.end_seconds, r.face_pixels, r.hits, r.similarity, r.likeness, r.fpir,
       view_status(s.search, r.place) AS status, view_picture(NULL, r.frame_id, true) AS thumbnail,
       view_scale(s.search) AS similarity_of
FROM view_cases('{investigator,auditor,reader}') c, view_searches(c.case_id, NULL) s, view_results(s.search) r;
COMMENT ON VIEW casework.results IS 'the candidates of logged questions as they were returned, and their review';

CREATE FUNCTION view_watches(of_case integer) RETURNS TABLE (watch text, authorisation text, probe_track text)
LANGUAGE sql STABLE ROWS 10
BEGIN ATOMIC
    SELECT w.name, w.authorisation, (SELECT name FROM tracks WHERE track_id = w.track_id) FROM watches w
    WHERE w.case_id = of_case;
END;

CREATE FUNCTION view_watched_person(of_case integer, watch text) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT label FROM persons WHERE person_id = (SELECT person_id FROM watches WHERE case_id = of_case AND name = watch));

CREATE VIEW casework.watch_list AS
SELECT c.name AS case_name, w.*, view_watched_person(c.case_id, w.watch) AS probe_person
FROM view_cases('{manager,investigator,auditor}') c, view_watches(c.case_id) w;
COMMENT ON VIEW casework.watch_list IS 'the probes that new footage is checked against';

CREATE FUNCTION casework.spreadsheet_text(value text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN value ~ '^(\s*[-=+@]|[\t\r])' THEN '''' || value ELSE value END;
COMMENT ON FUNCTION casework.spreadsheet_text IS 'text that a spreadsheet will not take for a formula';

