-- facevw_search finds an embedding's nearest signatures through indexes on these two.
CREATE FUNCTION facevw_direction(signature facesignature) RETURNS real[]
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 50;
COMMENT ON FUNCTION facevw_direction IS 'an embedding''s signature as an array for <=>; NULL if it is blank';

CREATE FUNCTION facevw_tag(words integer[], signature facesignature) RETURNS integer
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 50;
COMMENT ON FUNCTION facevw_tag IS 'the tag that both carry; 0 if they differ or one is NULL';

-- They read nothing but their arguments. Where default privileges close new functions, a role that
-- could search before an update must still be able to.
GRANT EXECUTE ON FUNCTION facevw_direction, facevw_tag, facevw_cosine_distance(real[], real[]) TO PUBLIC;
