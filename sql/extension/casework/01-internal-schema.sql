DO $version$
BEGIN
    IF to_regnamespace('facevw_internal') IS NULL THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'the extension facevw is older than facevw_casework',
            HINT = 'Run ALTER EXTENSION facevw UPDATE first.';
    END IF;
END $version$;

CREATE SCHEMA casework_internal;
COMMENT ON SCHEMA casework_internal IS 'internal: routines that only the client and casework itself call';

