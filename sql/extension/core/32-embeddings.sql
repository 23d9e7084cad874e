-- Embeddings: the cosine distance, and a track's embedding.

CREATE FUNCTION facevw_cosine_distance(real[], real[]) RETURNS double precision
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION facevw_cosine_distance(real[], real[]) IS 'implementation of the <=> operator';

CREATE OPERATOR <=> (
    LEFTARG = real[], RIGHTARG = real[], FUNCTION = facevw_cosine_distance, COMMUTATOR = <=>);
COMMENT ON OPERATOR <=> (real[], real[]) IS 'the cosine distance, from 0 to 2';

CREATE FUNCTION facevw_internal.embedding_step(internal, real[]) RETURNS internal
AS 'MODULE_PATHNAME', 'facevw_embedding_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 50;
COMMENT ON FUNCTION facevw_internal.embedding_step IS 'internal: adds a frame to a track''s embedding';

CREATE FUNCTION facevw_internal.embedding_final(internal) RETURNS real[]
AS 'MODULE_PATHNAME', 'facevw_embedding_final' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 50;
COMMENT ON FUNCTION facevw_internal.embedding_final IS 'internal: finishes facevw_embedding';

CREATE AGGREGATE facevw_embedding(embedding real[]) (
    SFUNC = facevw_internal.embedding_step, STYPE = internal, SSPACE = 4096,
    FINALFUNC = facevw_internal.embedding_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE facevw_embedding(real[]) IS
    'a track''s embedding: the mean direction of its frames'', at length 1';
