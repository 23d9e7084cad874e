-- Signatures, for re-ranking.

CREATE TYPE facesignature;
CREATE FUNCTION facevw_internal.facesignature_in(cstring) RETURNS facesignature
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facesignature_out(facesignature) RETURNS cstring
AS 'byteaout' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facesignature_recv(internal) RETURNS facesignature
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facesignature_send(facesignature) RETURNS bytea
AS 'byteasend' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE TYPE facesignature (
    INPUT = facevw_internal.facesignature_in, OUTPUT = facevw_internal.facesignature_out,
    RECEIVE = facevw_internal.facesignature_recv, SEND = facesignature_send, STORAGE = external
);
COMMENT ON TYPE facesignature IS 'a compact dense descriptor of a track';

CREATE FUNCTION facevw_similarity(facesignature, facesignature) RETURNS real
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 50;
COMMENT ON FUNCTION facevw_similarity IS 'from -1 to 1, larger is more alike; NULL if either is blank';

CREATE FUNCTION facevw_internal.has_signatures(method text) RETURNS boolean
AS 'MODULE_PATHNAME', 'facevw_has_signatures' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION facevw_internal.has_signatures IS
    'internal: whether facevw_signature works with a method';

