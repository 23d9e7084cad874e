-- This ends the setting that 05-internal-schema.sql began.
ALTER DEFAULT PRIVILEGES IN SCHEMA facevw_internal REVOKE EXECUTE ON ROUTINES FROM PUBLIC;

-- A view or a SQL-standard body is bound for good to the functions and operators that it names. If
-- another role had put a closer overload in this schema, it would now run with the rights of every
-- user of facevw. So the script fails if anything of ours depends on a foreign function or operator.
DO $$
DECLARE
    intruder text := (
        WITH member AS (
            SELECT classid, objid FROM pg_depend
            WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'facevw')
        ), part AS (
            TABLE member
            UNION ALL
            SELECT d.classid, d.objid FROM pg_depend d
            WHERE d.deptype IN ('a', 'i') AND (d.refclassid, d.refobjid) IN (TABLE member)
        )
        SELECT pg_describe_object(refclassid, refobjid, 0) FROM pg_depend
        WHERE (classid, objid) IN (TABLE part)
          AND refclassid IN ('pg_proc'::regclass, 'pg_operator'::regclass)
          AND refobjid >= 16384 -- not built in
          AND (refclassid, refobjid) NOT IN (TABLE member)
        LIMIT 1);
BEGIN
    IF intruder IS NOT NULL THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('%s would take the place of a built-in one in facevw', intruder),
            HINT = 'Install facevw in a schema of its own.';
    END IF;
END $$;
