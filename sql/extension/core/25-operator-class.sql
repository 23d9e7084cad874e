-- The GIN operator class.

CREATE FUNCTION facevw_internal.gin_extract_value(integer[], internal, internal) RETURNS internal
AS 'MODULE_PATHNAME', 'facevw_gin_extract_value' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION facevw_internal.gin_extract_value IS 'GIN support: the keys of a row';

CREATE FUNCTION facevw_internal.gin_extract_query(
    integer[], internal, smallint, internal, internal, internal, internal
) RETURNS internal
AS 'MODULE_PATHNAME', 'facevw_gin_extract_query' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION facevw_internal.gin_extract_query IS 'GIN support: the keys of a probe';

CREATE FUNCTION facevw_internal.gin_compare_partial(integer, integer, smallint, internal) RETURNS integer
AS 'MODULE_PATHNAME', 'facevw_gin_compare_partial' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION facevw_internal.gin_compare_partial IS 'GIN support: finds other codebooks'' tags';

CREATE FUNCTION facevw_internal.gin_consistent(
    internal, smallint, integer[], integer, internal, internal, internal
) RETURNS "char"
AS 'MODULE_PATHNAME', 'facevw_gin_consistent' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION facevw_internal.gin_consistent IS 'GIN support: whether a row''s keys reach the minimum';

CREATE OPERATOR CLASS facevw_ops FOR TYPE integer[] USING gin AS
    OPERATOR 1 @@ (integer[], facequery),
    FUNCTION 1 btint4cmp(integer, integer),
    FUNCTION 2 facevw_internal.gin_extract_value,
    FUNCTION 3 facevw_internal.gin_extract_query,
    FUNCTION 5 facevw_internal.gin_compare_partial,
    FUNCTION 6 facevw_internal.gin_consistent,
    STORAGE integer;
COMMENT ON OPERATOR CLASS facevw_ops USING gin IS 'indexes facewords for @@ and <#>';

