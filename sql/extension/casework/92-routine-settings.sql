-- The functions that users call, and those behind the views, run as facevw_casework. Every function
-- that runs with another's rights gets the same fixed settings.

DO $functions$
DECLARE
    routine record;
BEGIN
    FOR routine IN
        SELECT oid::regprocedure AS name, prosecdef, proname, proargnames, proname LIKE 'view\_%' AS serves_view,
               pronamespace <> 'casework_store'::regnamespace AS is_public
        FROM pg_proc WHERE pronamespace = ANY ('{casework, casework_internal, casework_store}'::regnamespace[])
        AND proname NOT IN ('face', 'spreadsheet_text', 'purge')
    LOOP
        CONTINUE WHEN NOT (routine.is_public OR routine.serves_view OR routine.prosecdef);
        IF routine.serves_view THEN
            EXECUTE format('COMMENT ON FUNCTION %s IS %L', routine.name, 'serves a view of the schema casework');
        END IF;
        IF routine.proargnames::text ~ ',only_' THEN
            EXECUTE format('ALTER FUNCTION %s SUPPORT pass_filters', routine.name);
        END IF;
        IF NOT routine.prosecdef AND routine.proname NOT IN ('use_codebook', 'add_file') THEN
            EXECUTE format('ALTER FUNCTION %1$s OWNER TO facevw_casework; ALTER FUNCTION %1$s SECURITY DEFINER', routine.name);
        END IF;
        -- Below a warning, debug_print_plan would show the caller a stored track's words. Plans are
        -- kept, and may have been made while the tables were empty, so they are held to the indexes.
        EXECUTE format('ALTER FUNCTION %s SET search_path = pg_catalog, casework_store, pg_temp '
                       'SET client_min_messages = warning SET jit = off SET enable_seqscan = off SET row_security = on '
                       'SET standard_conforming_strings = on SET transform_null_equals = off '
                       'SET array_nulls = on', routine.name);
    END LOOP;
END $functions$;

