\ir core/05-internal-schema.sql

-- Two tools for the steps below, which the footer drops.

-- A moved routine keeps its OID, so the types, indexes, views and grants that use it go on working.
CREATE PROCEDURE facevw_internal.make_internal(VARIADIC names text[])
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    routine record;
BEGIN
    FOR routine IN
        SELECT p.oid::regprocedure AS id, p.proname AS name FROM pg_proc p
        JOIN pg_depend d ON (d.classid, d.objid, d.deptype) = (p.tableoid, p.oid, 'e')
        JOIN pg_extension e ON (e.oid, e.extname, e.extnamespace) = (d.refobjid, 'facevw', p.pronamespace)
        WHERE p.proname = ANY (names)
    LOOP
        EXECUTE format('ALTER ROUTINE %s SET SCHEMA facevw_internal', routine.id);
        IF starts_with(routine.name, 'facevw_') THEN
            EXECUTE format('ALTER ROUTINE %s RENAME TO %I', routine.id, substr(routine.name, 8));
        END IF;
    END LOOP;
END $$;

-- An overload stays if a user's view or column depends on it. A dump of that view restores without
-- it, since a cast leads to the overload that remains.
CREATE PROCEDURE facevw_internal.drop_unless_used(VARIADIC routines text[]) LANGUAGE plpgsql AS $$
DECLARE
    routine text;
BEGIN
    FOREACH routine IN ARRAY routines LOOP
        BEGIN
            EXECUTE pg_catalog.format('DROP ROUTINE %s', routine);
        EXCEPTION WHEN dependent_objects_still_exist THEN
        END;
    END LOOP;
END $$;

