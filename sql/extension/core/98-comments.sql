-- The comments that follow from what an object is for. Like PostgreSQL's own, they are made here.

SET LOCAL search_path = pg_catalog, pg_temp;

DO $comments$
DECLARE
    object record;
BEGIN
    FOR object IN
        SELECT DISTINCT type, identity, comment FROM (
            SELECT 'pg_proc'::regclass, unnest(ARRAY[typinput, typoutput, typreceive, typsend])::oid, 'I/O' FROM pg_type
            UNION ALL SELECT 'pg_proc', oprcode, format('implementation of the %s operator', oprname) FROM pg_operator
            UNION ALL SELECT 'pg_proc', aggfinalfn, 'internal: finishes ' || proname FROM pg_aggregate JOIN pg_proc ON oid = aggfnoid
            -- An overload for another type of frame says what the one for bytea says.
            UNION ALL SELECT p.tableoid, p.oid, obj_description(b.oid, 'pg_proc')
                      FROM pg_proc p JOIN pg_proc b USING (proname, pronamespace, pronargs)
                      WHERE 'bytea'::regtype = ANY (b.proargtypes) AND obj_description(p.oid, 'pg_proc') IS NULL
            -- These are the objects of 58-equality.sql.
            UNION ALL SELECT tableoid, oid, 'compares the bytes' FROM pg_operator WHERE oprname ~ '^([<>]=?|<>|=)$'
            UNION ALL SELECT 'pg_proc', amproc, 'compares or hashes the bytes' FROM pg_amproc WHERE amprocnum = 1
            UNION ALL SELECT tableoid, oid, 'compares or hashes the bytes' FROM pg_opclass WHERE opcname !~ '^facevw_'
            UNION ALL SELECT tableoid, oid, 'the family of the operator class ' || opfname FROM pg_opfamily
        ) derived (classid, objid, comment)
        JOIN pg_depend USING (classid, objid) JOIN pg_extension e ON (e.oid, extname) = (refobjid, 'facevw'),
             pg_identify_object(classid, objid, 0)
        WHERE deptype = 'e'
    LOOP
        EXECUTE format('COMMENT ON %s %s IS %L', object.type, object.identity, object.comment);
    END LOOP;
END $comments$;

