-- From a camera's clock to the true time.
--
-- AT TIME ZONE takes a name such as CET for an abbreviation, which knows no summer time. The setting
-- "timezone" takes it for the zone, so these functions go through that.

CREATE FUNCTION instant_in(reading text, zone text) RETURNS timestamptz LANGUAGE plpgsql STABLE STRICT
SET timezone = 'UTC' AS $$
BEGIN
    PERFORM set_config('timezone', zone, true);
    RETURN reading::timestamptz;
END $$;
COMMENT ON FUNCTION instant_in IS 'the moment that a text means in a zone';

CREATE FUNCTION offset_in(moment timestamptz, zone text) RETURNS interval LANGUAGE plpgsql STABLE STRICT
SET timezone = 'UTC' AS $$
BEGIN
    PERFORM set_config('timezone', zone, true);
    RETURN make_interval(secs => extract(timezone FROM moment));
END $$;
COMMENT ON FUNCTION offset_in IS 'how far a zone is ahead of UTC at a moment';

CREATE FUNCTION offset_text(ahead interval) RETURNS text LANGUAGE sql STABLE
RETURN CASE WHEN ahead < '0' THEN to_char(-ahead, '-HH24:MI') ELSE to_char(ahead, '+HH24:MI') END;
COMMENT ON FUNCTION offset_text IS 'an offset from UTC, as in +02:00';

-- PostgreSQL would read 'UTC+2' as two hours west.
CREATE FUNCTION require_zone(zone text) RETURNS text LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_timezone_names WHERE name = zone) THEN
        PERFORM refuse('invalid_parameter_value', format('unknown time zone "%s"', zone),
                       'Give a name from pg_timezone_names, such as Europe/Berlin or UTC.');
    END IF;
    RETURN zone;
END $$;
COMMENT ON FUNCTION require_zone IS 'the name of a time zone, or an error';

CREATE FUNCTION stated_offset(reading text) RETURNS interval LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    IF NOT isfinite(reading::timestamp) THEN
        PERFORM refuse('invalid_parameter_value', 'the recording start is infinite',
                       'Give the time that the camera''s clock showed.');
    ELSIF instant_in(reading, 'UTC') <> instant_in(reading, 'Etc/GMT-1') THEN
        RETURN NULL;
    ELSIF reading !~* '\d\s*([-+]\d{1,2}(:?\d\d){0,2}|Z|UTC|GMT)\s*$' THEN
        PERFORM refuse('invalid_parameter_value', format('the recording start "%s" has a zone that is no offset', reading),
                       'A name such as CET may mean winter time or the zone. Give it as time_zone, or end with an offset such as +02.');
    END IF;
    RETURN reading::timestamp - (instant_in(reading, 'UTC') AT TIME ZONE 'UTC');
END $$;
COMMENT ON FUNCTION stated_offset IS 'the offset from UTC with which a clock''s reading ends, or NULL';

-- Of the offsets that the zone has a day before and a day after, exactly one must fit.
CREATE FUNCTION clock_offset(s sources) RETURNS interval LANGUAGE plpgsql STABLE AS $$
DECLARE
    as_utc timestamptz := s.recording_start AT TIME ZONE 'UTC';
    fitting interval[];
BEGIN
    IF s.recording_start IS NULL OR s.utc_offset IS NOT NULL THEN
        RETURN s.utc_offset;
    ELSIF s.time_zone IS NULL THEN
        PERFORM refuse('invalid_parameter_value', 'a recording start needs a time zone',
                       'Give time_zone, the zone of the camera''s clock.');
    END IF;
    fitting := ARRAY(SELECT DISTINCT ahead
                     FROM unnest('{-24 hours,24 hours}'::interval[]) step, offset_in(as_utc + step, s.time_zone) ahead
                     WHERE offset_in(as_utc - ahead, s.time_zone) = ahead);
    IF cardinality(fitting) <> 1 THEN
        PERFORM refuse('invalid_parameter_value',
                       format('source "%s" starts at %s, which daylight saving %s in %s', s.name, s.recording_start,
                              CASE cardinality(fitting) WHEN 0 THEN 'skips' ELSE 'repeats' END, s.time_zone),
                       format('End its recording_start with the offset that the clock had: %s or %s.',
                              offset_text(offset_in(as_utc - interval '24 hours', s.time_zone)),
                              offset_text(offset_in(as_utc + interval '24 hours', s.time_zone))));
    END IF;
    RETURN fitting[1];
END $$;
COMMENT ON FUNCTION clock_offset IS 'how far a source''s clock was set ahead of UTC, or an error if that is in doubt';

CREATE FUNCTION true_start(s sources) RETURNS timestamptz LANGUAGE sql STABLE
RETURN ((s.recording_start - clock_offset(s)) AT TIME ZONE 'UTC') + make_interval(secs => extract(epoch FROM s.clock_correction));
COMMENT ON FUNCTION true_start IS 'when a source really starts';

CREATE FUNCTION true_time(started_at timestamptz, seconds float8) RETURNS timestamptz LANGUAGE sql STABLE
RETURN started_at + make_interval(secs => coalesce(seconds, 0));
COMMENT ON FUNCTION true_time IS 'when a position in a source was recorded, given the source''s true start';

-- A source may have an offset and no zone.
CREATE FUNCTION local_time(moment timestamptz, zone text, otherwise interval DEFAULT '0') RETURNS text LANGUAGE sql STABLE
RETURN (SELECT to_char((moment AT TIME ZONE 'UTC') + ahead, 'YYYY-MM-DD HH24:MI:SS ') || offset_text(ahead) || coalesce(' ' || zone, '')
        FROM coalesce(offset_in(moment, zone), otherwise, '0') ahead);
COMMENT ON FUNCTION local_time IS 'a time as people read it, with its offset and zone';

