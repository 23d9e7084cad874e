-- Reading the queries that users give to evaluation and calibration. They run with the caller's
-- rights and search_path, so no function that runs one may set either.
--
-- Another role may have put an overload on that path or in our schema. It would win any call whose
-- argument types do not match ours exactly, and run with the caller's rights. So the functions in
-- this folder cast such arguments, or qualify the name with pg_catalog.

CREATE FUNCTION facevw_internal.subquery(query text) RETURNS text
AS 'MODULE_PATHNAME', 'facevw_subquery' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION facevw_internal.subquery IS
    'internal: a query in parentheses, even if it ends with a semicolon or a comment';

CREATE FUNCTION facevw_internal.columns_of(query text, argument text, required text[]) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    advice text :=
        pg_catalog.format('Give one SELECT with the columns %s.', pg_catalog.array_to_string(required, ', '));
    columns text[];
    wanted text;
BEGIN
    IF query IS NULL THEN
        RAISE null_value_not_allowed USING
            MESSAGE = pg_catalog.format('%s must not be NULL', argument), HINT = advice;
    ELSIF query !~ '[\s(]' THEN
        RAISE invalid_parameter_value USING
            MESSAGE = pg_catalog.format('%s must be a query, not "%s"', argument, query),
            HINT = 'For a whole table, write ''TABLE name''.';
    END IF;

    -- The join gives one row of NULLs without running the query.
    EXECUTE pg_catalog.format('SELECT ARRAY(SELECT json_object_keys(pg_catalog.to_json(blank.*)))
                    FROM (SELECT q.* FROM (SELECT) one LEFT JOIN %s q ON false) blank',
                   facevw_internal.subquery(query))
    INTO columns;
    FOREACH wanted IN ARRAY required LOOP
        IF wanted <> ALL (columns) THEN
            RAISE undefined_column USING
                MESSAGE = pg_catalog.format('the query for %s has no column "%s"', argument, wanted),
                HINT = advice;
        END IF;
    END LOOP;
    RETURN columns;
END $$;
COMMENT ON FUNCTION facevw_internal.columns_of IS
    'internal: the names of a query''s columns, which must include the required ones';

CREATE FUNCTION facevw_internal.refuse(message text, hint text) RETURNS integer
LANGUAGE plpgsql VOLATILE PARALLEL SAFE COST 1 AS $$
BEGIN
    RAISE invalid_parameter_value USING MESSAGE = message, HINT = hint;
END $$;
COMMENT ON FUNCTION facevw_internal.refuse IS 'internal: raises an error from within a query';

