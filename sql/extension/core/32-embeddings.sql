-- Embeddings: the cosine distance, and a track's embedding.

CREATE FUNCTION facevw_internal.cosine_support(internal) RETURNS internal
AS 'MODULE_PATHNAME', 'facevw_cosine_support' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION facevw_internal.cosine_support IS 'planner support: the cost of a distance';

CREATE FUNCTION facevw_cosine_distance(real[], real[]) RETURNS double precision
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT facevw_internal.cosine_support;

CREATE OPERATOR <=> (
    LEFTARG = real[], RIGHTARG = real[], FUNCTION = facevw_cosine_distance, COMMUTATOR = <=>);
COMMENT ON OPERATOR <=> (real[], real[]) IS 'the cosine distance, from 0 to 2';

-- Drivers send a list of floats as double precision[], which PostgreSQL does not cast to real[] by
-- itself. Once that operator exists, other arrays of numbers are ambiguous unless they have one too:
-- ARRAY[0.5, 1], ARRAY[1, 0], and the smallint[] that psycopg makes of [1, 0]. The planner inlines
-- these functions, so the index serves them all.
CREATE FUNCTION facevw_cosine_distance(real[], float8[]) RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN $1 <=> $2::real[];
CREATE OPERATOR <=> (LEFTARG = real[], RIGHTARG = float8[], FUNCTION = facevw_cosine_distance);
COMMENT ON OPERATOR <=> (real[], float8[]) IS 'the cosine distance, with the probe cast to real[]';

CREATE FUNCTION facevw_cosine_distance(real[], numeric[]) RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN $1 <=> $2::real[];
CREATE OPERATOR <=> (LEFTARG = real[], RIGHTARG = numeric[], FUNCTION = facevw_cosine_distance);
COMMENT ON OPERATOR <=> (real[], numeric[]) IS 'the cosine distance, with the probe cast to real[]';

CREATE FUNCTION facevw_cosine_distance(real[], integer[]) RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN $1 <=> $2::real[];
CREATE OPERATOR <=> (LEFTARG = real[], RIGHTARG = integer[], FUNCTION = facevw_cosine_distance);
COMMENT ON OPERATOR <=> (real[], integer[]) IS 'the cosine distance, with the probe cast to real[]';

CREATE FUNCTION facevw_cosine_distance(real[], smallint[]) RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN $1 <=> $2::real[];
CREATE OPERATOR <=> (LEFTARG = real[], RIGHTARG = smallint[], FUNCTION = facevw_cosine_distance);
COMMENT ON OPERATOR <=> (real[], smallint[]) IS 'the cosine distance, with the probe cast to real[]';

CREATE FUNCTION facevw_internal.embedding_step(internal, real[]) RETURNS internal
AS 'MODULE_PATHNAME', 'facevw_embedding_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 50;
COMMENT ON FUNCTION facevw_internal.embedding_step(internal, real[]) IS 'internal: adds a frame to a track''s embedding';

CREATE FUNCTION facevw_internal.embedding_step(internal, real[], real) RETURNS internal
AS 'MODULE_PATHNAME', 'facevw_embedding_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 50;
COMMENT ON FUNCTION facevw_internal.embedding_step(internal, real[], real) IS 'internal: the same, with a weight';

CREATE FUNCTION facevw_internal.embedding_final(internal) RETURNS real[]
AS 'MODULE_PATHNAME', 'facevw_embedding_final' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 50;

CREATE AGGREGATE facevw_embedding(embedding real[]) (
    SFUNC = facevw_internal.embedding_step, STYPE = internal, SSPACE = 4096,
    FINALFUNC = facevw_internal.embedding_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE facevw_embedding(real[]) IS
    'a track''s embedding: the mean direction of its frames'', at length 1';

CREATE AGGREGATE facevw_embedding(embedding real[], weight real) (
    SFUNC = facevw_internal.embedding_step, STYPE = internal, SSPACE = 4096,
    FINALFUNC = facevw_internal.embedding_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE facevw_embedding(real[], real) IS
    'the same, with each frame weighted by its quality, which is above 0 and at most 1; NULL counts as 1';
