-- facevw_casework calls these for every row, without its owner's rights, and cannot grant them to
-- itself: see casework/12-core.sql. They read nothing but their arguments, so they stay open to all
-- where default privileges close new functions.

DO $$
DECLARE
    routine regprocedure;
BEGIN
    FOR routine IN
        SELECT p.oid FROM pg_catalog.pg_proc p
        JOIN pg_catalog.pg_depend d ON (d.classid, d.objid) = (p.tableoid, p.oid) AND d.deptype = 'e'
        JOIN pg_catalog.pg_extension e ON e.oid = d.refobjid AND e.extname = 'facevw'
        WHERE proname = ANY ('{facevw_distance, facevw_explain, facevw_similarity, facevw_raw_signature,
                               facevw_group, facevw_inspect, facevw_thumbnail}')
          AND NOT pg_catalog.has_function_privilege('public', p.oid, 'EXECUTE')
    LOOP
        EXECUTE pg_catalog.format('GRANT EXECUTE ON FUNCTION %s TO PUBLIC', routine);
    END LOOP;
END $$;

