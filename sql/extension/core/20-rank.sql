-- The rank and its operators.

CREATE FUNCTION facevw_internal.rank_support(internal) RETURNS internal
AS 'MODULE_PATHNAME', 'facevw_rank_support' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION facevw_internal.rank_support IS 'planner support: the cost of ranking a row';

CREATE FUNCTION facevw_internal.matches_selectivity(internal, oid, internal, integer) RETURNS float8
AS 'MODULE_PATHNAME', 'facevw_matches_selectivity' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION facevw_internal.matches_selectivity IS 'planner support: the share of rows that @@ keeps';

CREATE FUNCTION facevw_internal.matches_join_selectivity(internal, oid, internal, smallint, internal)
    RETURNS float8
AS 'MODULE_PATHNAME', 'facevw_matches_join_selectivity' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION facevw_internal.matches_join_selectivity IS
    'planner support: the share of pairs that @@ keeps';

CREATE FUNCTION facevw_rank(words integer[], query facequery) RETURNS integer
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT facevw_internal.rank_support;
COMMENT ON FUNCTION facevw_rank(integer[], facequery) IS
    'the sum of the weights of the words that a track shares with a probe';

CREATE FUNCTION facevw_distance(words integer[], query facequery) RETURNS integer
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT facevw_internal.rank_support;

CREATE FUNCTION facevw_matches(words integer[], query facequery) RETURNS boolean
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT facevw_internal.rank_support;

CREATE FUNCTION facevw_explain(words integer[], query facequery)
    RETURNS TABLE (region integer, hits integer)
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE ROWS 16;
COMMENT ON FUNCTION facevw_explain(integer[], facequery) IS
    'a track''s rank, split among the regions in which the probe has words';

CREATE OPERATOR <#> (LEFTARG = integer[], RIGHTARG = facequery, FUNCTION = facevw_distance);
COMMENT ON OPERATOR <#> (integer[], facequery) IS 'the negative rank: the best track sorts first';

CREATE OPERATOR @@ (
    LEFTARG = integer[],
    RIGHTARG = facequery,
    FUNCTION = facevw_matches,
    RESTRICT = facevw_internal.matches_selectivity,
    JOIN = facevw_internal.matches_join_selectivity
);
COMMENT ON OPERATOR @@ (integer[], facequery) IS 'the rank reaches the probe''s minimum';

