-- Cameras, and what was and was not examined.

CREATE FUNCTION view_cameras(of_case integer) RETURNS SETOF cameras LANGUAGE sql STABLE ROWS 10
BEGIN ATOMIC
    SELECT * FROM cameras WHERE case_id = of_case;
END;

CREATE VIEW casework.cameras AS
SELECT c.name AS case_name, m.name AS camera, m.location, m.time_zone,
       extract(epoch FROM m.clock_correction)::float8 AS clock_correction_seconds, m.correction_basis
FROM view_cases('{manager,investigator,auditor,reader}') c, view_cameras(c.case_id) m;
COMMENT ON VIEW casework.cameras IS 'the cameras that have been described';

-- casework.add_tracks takes any JSON as an examination, so only what looks like a number is read as one.
CREATE FUNCTION view_coverage(of_case integer, only_source text[] DEFAULT NULL)
RETURNS TABLE (source text, sha256 text, camera text, location text, started_at timestamptz, examination integer,
               status text, problem text, examined_from float8, examined_to float8, unreadable text,
               frames_read bigint, frames_examined bigint, smallest_face integer, settings text, model text, versions text)
LANGUAGE sql STABLE ROWS 50
BEGIN ATOMIC
    SELECT s.name, encode(s.sha256, 'hex'), s.camera, s.location, s.started_at, nth::integer,
           coalesce(e ->> 'status', 'not recorded'), e ->> 'problem', span[1]::float8, span[2]::float8,
           nullif(e ->> 'unreadable', '{}'), substring(e ->> 'frames_read' FROM '^\d{1,18}$')::bigint,
           substring(e ->> 'frames_examined' FROM '^\d{1,18}$')::bigint,
           substring(e ->> 'smallest_face' FROM '^\d{1,9}$')::integer, e ->> 'settings', e #>> '{versions,model}', e ->> 'versions'
    FROM view_sources(of_case, only_source) s LEFT JOIN jsonb_array_elements(s.examinations) WITH ORDINALITY listed (e, nth) ON true,
         regexp_match(e ->> 'examined', '^\[(-?\d{1,12}(?:\.\d{1,9})?),(-?\d{1,12}(?:\.\d{1,9})?)\]$') span;
END;

CREATE VIEW casework.coverage AS
SELECT c.name AS case_name, v.* FROM view_cases('{manager,investigator,auditor,reader}') c, view_coverage(c.case_id) v;
COMMENT ON VIEW casework.coverage IS 'each examination of each source: what was looked at, and what could not be';

