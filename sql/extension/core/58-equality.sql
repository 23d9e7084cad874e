-- Comparison, byte for byte. Logical replication needs it to find a row in a table without a key, and
-- so do DISTINCT, UNION and EXCEPT. The order says nothing about likeness.

DO $types$
DECLARE
    type text;
    comparison text[];
BEGIN
    FOREACH type IN ARRAY '{facequery, facesignature, facesift, facedescriptor}'::text[] LOOP
        -- Name, operator, commutator, negator, estimator and options.
        FOREACH comparison SLICE 1 IN ARRAY ARRAY[
            ['eq', '=', '=', '<>', 'eq', ', HASHES, MERGES'], ['ne', '<>', '<>', '=', 'neq', ''],
            ['lt', '<', '>', '>=', 'scalarlt', ''], ['le', '<=', '>=', '>', 'scalarle', ''],
            ['gt', '>', '<', '<=', 'scalargt', ''], ['ge', '>=', '<=', '<', 'scalarge', '']]
        LOOP
            EXECUTE pg_catalog.format($define$
                CREATE FUNCTION %1$s_%2$s(%1$s, %1$s) RETURNS boolean
                AS 'bytea%2$s' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
                COMMENT ON FUNCTION %1$s_%2$s(%1$s, %1$s) IS 'implementation of the %3$s operator';

                CREATE OPERATOR %3$s (
                    LEFTARG = %1$s, RIGHTARG = %1$s, FUNCTION = %1$s_%2$s,
                    COMMUTATOR = OPERATOR(@extschema@.%4$s), NEGATOR = OPERATOR(@extschema@.%5$s),
                    RESTRICT = %6$ssel, JOIN = %6$sjoinsel %7$s);
                COMMENT ON OPERATOR %3$s (%1$s, %1$s) IS 'compares the bytes';
            $define$, VARIADIC pg_catalog.array_prepend(type, comparison));
        END LOOP;

        EXECUTE pg_catalog.format($define$
            CREATE FUNCTION %1$s_hash(%1$s) RETURNS integer
            AS 'hashvarlena' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
            COMMENT ON FUNCTION %1$s_hash(%1$s) IS 'hash support';
            CREATE OPERATOR CLASS %1$s_ops DEFAULT FOR TYPE %1$s USING hash AS
                OPERATOR 1 =, FUNCTION 1 %1$s_hash(%1$s);
            COMMENT ON OPERATOR CLASS %1$s_ops USING hash IS 'makes = the equality of the type';
            COMMENT ON OPERATOR FAMILY %1$s_ops USING hash IS 'makes = the equality of the type';

            CREATE FUNCTION %1$s_cmp(%1$s, %1$s) RETURNS integer
            AS 'byteacmp' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
            COMMENT ON FUNCTION %1$s_cmp(%1$s, %1$s) IS 'B-tree support';
            CREATE OPERATOR CLASS %1$s_ops DEFAULT FOR TYPE %1$s USING btree AS
                OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
                FUNCTION 1 %1$s_cmp(%1$s, %1$s);
            COMMENT ON OPERATOR CLASS %1$s_ops USING btree IS 'sorts by the bytes';
            COMMENT ON OPERATOR FAMILY %1$s_ops USING btree IS 'sorts by the bytes';
        $define$, type);
    END LOOP;
END $types$;

