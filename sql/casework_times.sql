-- Cameras' clocks, true times and coverage.
\i sql/helpers/casework.sql
SET SESSION AUTHORIZATION regress_investigator_1;
CREATE FUNCTION pg_temp.start_of(reading text, zone text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM casework.add_tracks('theft', 'yard.mp4', NULL);
    EXECUTE format($sql$SELECT casework.describe_source('theft', 'yard.mp4', recording_start => %s, time_zone => %L)$sql$, reading, zone);
    RAISE '%', (SELECT started_at FROM casework.sources WHERE source = 'yard.mp4');
EXCEPTION WHEN OTHERS THEN
    RETURN SQLERRM;
END $$;
SELECT reading, zone, pg_temp.start_of(reading, zone) FROM (VALUES
    ($$'2024-07-01 12:00+02'$$, NULL), ($$'2024-07-01 12:00+02'$$, 'UTC'), ($$'2024-07-01T12:00:00-03:30'$$, NULL),
    ($$'2024-07-01T12:00Z'$$, 'Europe/Berlin'), ($$timestamptz '2024-07-01 12:00+02'$$, NULL),
    ($$timestamp '2024-07-01 12:00'$$, 'Europe/Berlin'), ($$date '2024-07-01'$$, 'Asia/Tokyo'),
    ($$'2024-07-01 12:00'$$, 'CET'), ($$'2024-01-01 12:00'$$, 'CET'),
    ($$'2024-10-27 02:30+01'$$, 'Europe/Berlin'), ($$'2024-10-27 03:00'$$, 'Europe/Berlin'),
    ($$'2024-10-27 02:30'$$, 'Europe/Berlin'), ($$'2024-03-31 02:30'$$, 'Europe/Berlin'),
    ($$'2024-07-01 12:00 CET'$$, NULL), ($$'2024-07-01 12:00 UTC+2'$$, NULL), ($$'2024-07-01 12:00'$$, NULL),
    ($$'2024-07-01 12:00'$$, 'UTC+2'), ($$'infinity'$$, 'UTC')) given (reading, zone);

-- A report gives times as they are known now, in their true order, and marks what has changed.
SELECT search FROM casework.appearances('theft', 'p', 'W-1', track => 'gate/2') LIMIT 1 \gset
PREPARE times AS
SELECT m[1] FROM regexp_matches(regexp_replace(casework.report(:'search'), '</dt>', ': ', 'g'),
    '((?:Track|Camera''s time|Clock correction|True time|Changed since[a-z ]*): )(?:<dd>)?<bdi>([^<]*)', 'g') parts,
    LATERAL (SELECT ARRAY[parts[1] || parts[2]]) line (m);
EXECUTE times;
SELECT casework.describe_camera('theft', 'S1', clock_correction => '1 hour', correction_basis => 'a till receipt');
EXECUTE times;
SELECT track, seen_at FROM casework.show_search(:'search');

-- A camera's description also holds for its later files, unless they say otherwise.
SELECT casework.describe_camera('theft', 'G2', 'North gate', 'Europe/Berlin', '-10 seconds', 'the speaking clock');
SELECT casework.add_tracks('theft', name, walk(name || '/1', 1, 0) || walk(name || '/2', 5, 3) || walk(name || '/3', 6, 30)),
       casework.describe_source('theft', name, 'G2', recording_start => start, clock_correction => correction)
FROM (VALUES ('side', '2024-07-01 11:58:40', NULL), ('late', '2024-07-02 08:00', interval '1 second')) files (name, start, correction);
SELECT source, location, started_at, correction_basis FROM casework.sources WHERE camera = 'G2' ORDER BY 1;
SELECT * FROM casework.cameras ORDER BY camera;

-- Person 2 is seen with those whom the other camera at the gate shows then, and not with the next day's.
SELECT track FROM casework.companions('theft', 'p', 'W-1', track => 'gate/2') ORDER BY 1;
-- Another camera's view of the same person is no companion.
SELECT track FROM casework.companions('theft', 'p', 'W-1', track => 'gate/1') ORDER BY 1;

SELECT casework.add_tracks('theft', 'side', NULL, examination => e::jsonb) FROM (VALUES
    ('{"status": "partial", "examined": "[0.000,61.500]", "unreadable": "{[3,4]}", "smallest_face": 20, "versions": {"model": "m"}}'),
    ('{"examined": 7, "frames_read": "many"}')) given (e);
SELECT source, examination, status, examined_to, unreadable, smallest_face, model FROM casework.coverage ORDER BY 1, 2;

RESET SESSION AUTHORIZATION;
DEALLOCATE times;
DISCARD TEMP;
SELECT casework.erase_case('theft', 'r');
SELECT count(*) AS cameras_left FROM casework_store.cameras;
\i sql/helpers/casework_end.sql
