-- facewords and facequery.

CREATE FUNCTION facevw_check_words(words integer[]) RETURNS boolean
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION facevw_check_words(integer[]) IS
    'true if the array is valid as facewords; otherwise an error that says why not';

CREATE DOMAIN facewords AS integer[] CONSTRAINT well_formed CHECK (facevw_check_words(VALUE));
COMMENT ON DOMAIN facewords IS
    'a track''s visual words in ascending order, after its codebook''s negative tag';

CREATE TYPE facequery;

CREATE FUNCTION facevw_internal.facequery_in(cstring) RETURNS facequery
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facequery_out(facequery) RETURNS cstring
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facequery_recv(internal) RETURNS facequery
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facequery_send(facequery) RETURNS bytea
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE TYPE facequery (
    INPUT = facevw_internal.facequery_in,
    OUTPUT = facevw_internal.facequery_out,
    RECEIVE = facevw_internal.facequery_recv,
    SEND = facequery_send,
    ALIGNMENT = int4,
    STORAGE = external
);
COMMENT ON TYPE facequery IS 'a probe: a codebook''s tag, weighted words and a minimum rank';

CREATE FUNCTION facevw_query(
    words integer[], weights integer[] DEFAULT NULL, min_rank integer DEFAULT 1
) RETURNS facequery
AS 'MODULE_PATHNAME', 'facevw_query_from_words' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION facevw_query(integer[], integer[], integer) IS
    'stored words as a probe, by default each of weight 1';

CREATE FUNCTION facevw_query_tag(query facequery) RETURNS integer
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION facevw_query_tag(facequery) IS 'the tag of a probe''s codebook';

CREATE FUNCTION facevw_query_words(query facequery) RETURNS facewords
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION facevw_query_words(facequery) IS 'a probe''s tag and words';

CREATE FUNCTION facevw_query_weights(query facequery) RETURNS integer[]
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION facevw_query_weights(facequery) IS 'the weight of each of a probe''s words';

CREATE FUNCTION facevw_query_min_rank(query facequery) RETURNS integer
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION facevw_query_min_rank(facequery) IS
    'the rank that a row must reach to match a probe';

