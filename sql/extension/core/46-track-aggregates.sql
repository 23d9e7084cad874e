-- The aggregates over a track's frames, for the five types of frame that the encoders take.
-- They share a state, so a track's words and signature together cost no more than one of them.

CREATE FUNCTION facevw_internal.track_step(internal, text, "any") RETURNS internal
AS 'MODULE_PATHNAME', 'facevw_track_step' LANGUAGE C STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION facevw_internal.track_step(internal, text, "any") IS 'internal: adds a frame to a track';

CREATE FUNCTION facevw_internal.track_step(internal, text, "any", integer) RETURNS internal
AS 'MODULE_PATHNAME', 'facevw_track_step' LANGUAGE C STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION facevw_internal.track_step(internal, text, "any", integer)
    IS 'internal: adds a frame to a probe';

CREATE FUNCTION facevw_internal.track_words_final(internal) RETURNS facewords
AS 'MODULE_PATHNAME', 'facevw_track_words_final' LANGUAGE C STABLE STRICT PARALLEL SAFE;

CREATE FUNCTION facevw_internal.track_signature_final(internal) RETURNS facesignature
AS 'MODULE_PATHNAME', 'facevw_track_signature_final' LANGUAGE C STABLE STRICT PARALLEL SAFE;

CREATE FUNCTION facevw_internal.track_query_final(internal) RETURNS facequery
AS 'MODULE_PATHNAME', 'facevw_track_query_final' LANGUAGE C STABLE STRICT PARALLEL SAFE;

CREATE AGGREGATE facevw_track(codebook text, image bytea) (STYPE = internal, SSPACE = 30000,
    SFUNC = facevw_internal.track_step, FINALFUNC = facevw_internal.track_words_final, PARALLEL = SAFE);
CREATE AGGREGATE facevw_track(codebook text, image faceimage) (STYPE = internal, SSPACE = 30000,
    SFUNC = facevw_internal.track_step, FINALFUNC = facevw_internal.track_words_final, PARALLEL = SAFE);
CREATE AGGREGATE facevw_track(codebook text, embedding real[]) (STYPE = internal, SSPACE = 30000,
    SFUNC = facevw_internal.track_step, FINALFUNC = facevw_internal.track_words_final, PARALLEL = SAFE);
CREATE AGGREGATE facevw_track(codebook text, embedding float8[]) (STYPE = internal, SSPACE = 30000,
    SFUNC = facevw_internal.track_step, FINALFUNC = facevw_internal.track_words_final, PARALLEL = SAFE);
CREATE AGGREGATE facevw_track(codebook text, embedding numeric[]) (STYPE = internal, SSPACE = 30000,
    SFUNC = facevw_internal.track_step, FINALFUNC = facevw_internal.track_words_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE facevw_track(text, bytea) IS 'the words of a track''s frames';

CREATE AGGREGATE facevw_signature(codebook text, image bytea) (STYPE = internal, SSPACE = 30000,
    SFUNC = facevw_internal.track_step, FINALFUNC = facevw_internal.track_signature_final, PARALLEL = SAFE);
CREATE AGGREGATE facevw_signature(codebook text, image faceimage) (STYPE = internal, SSPACE = 30000,
    SFUNC = facevw_internal.track_step, FINALFUNC = facevw_internal.track_signature_final, PARALLEL = SAFE);
CREATE AGGREGATE facevw_signature(codebook text, embedding real[]) (STYPE = internal, SSPACE = 30000,
    SFUNC = facevw_internal.track_step, FINALFUNC = facevw_internal.track_signature_final, PARALLEL = SAFE);
CREATE AGGREGATE facevw_signature(codebook text, embedding float8[]) (STYPE = internal, SSPACE = 30000,
    SFUNC = facevw_internal.track_step, FINALFUNC = facevw_internal.track_signature_final, PARALLEL = SAFE);
CREATE AGGREGATE facevw_signature(codebook text, embedding numeric[]) (STYPE = internal, SSPACE = 30000,
    SFUNC = facevw_internal.track_step, FINALFUNC = facevw_internal.track_signature_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE facevw_signature(text, bytea) IS 'the signature of a track''s frames';

CREATE AGGREGATE facevw_track_query(codebook text, image bytea) (STYPE = internal, SSPACE = 30000,
    SFUNC = facevw_internal.track_step, FINALFUNC = facevw_internal.track_query_final, PARALLEL = SAFE);
CREATE AGGREGATE facevw_track_query(codebook text, image faceimage) (STYPE = internal, SSPACE = 30000,
    SFUNC = facevw_internal.track_step, FINALFUNC = facevw_internal.track_query_final, PARALLEL = SAFE);
CREATE AGGREGATE facevw_track_query(codebook text, embedding real[]) (STYPE = internal, SSPACE = 30000,
    SFUNC = facevw_internal.track_step, FINALFUNC = facevw_internal.track_query_final, PARALLEL = SAFE);
CREATE AGGREGATE facevw_track_query(codebook text, embedding float8[]) (STYPE = internal, SSPACE = 30000,
    SFUNC = facevw_internal.track_step, FINALFUNC = facevw_internal.track_query_final, PARALLEL = SAFE);
CREATE AGGREGATE facevw_track_query(codebook text, embedding numeric[]) (STYPE = internal, SSPACE = 30000,
    SFUNC = facevw_internal.track_step, FINALFUNC = facevw_internal.track_query_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE facevw_track_query(text, bytea) IS 'a track''s frames as a probe';

CREATE AGGREGATE facevw_track_query(codebook text, image bytea, min_rank integer) (
    STYPE = internal, SSPACE = 30000,
    SFUNC = facevw_internal.track_step, FINALFUNC = facevw_internal.track_query_final, PARALLEL = SAFE);
CREATE AGGREGATE facevw_track_query(codebook text, image faceimage, min_rank integer) (
    STYPE = internal, SSPACE = 30000,
    SFUNC = facevw_internal.track_step, FINALFUNC = facevw_internal.track_query_final, PARALLEL = SAFE);
CREATE AGGREGATE facevw_track_query(codebook text, embedding real[], min_rank integer) (
    STYPE = internal, SSPACE = 30000,
    SFUNC = facevw_internal.track_step, FINALFUNC = facevw_internal.track_query_final, PARALLEL = SAFE);
CREATE AGGREGATE facevw_track_query(codebook text, embedding float8[], min_rank integer) (
    STYPE = internal, SSPACE = 30000,
    SFUNC = facevw_internal.track_step, FINALFUNC = facevw_internal.track_query_final, PARALLEL = SAFE);
CREATE AGGREGATE facevw_track_query(codebook text, embedding numeric[], min_rank integer) (
    STYPE = internal, SSPACE = 30000,
    SFUNC = facevw_internal.track_step, FINALFUNC = facevw_internal.track_query_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE facevw_track_query(text, bytea, integer) IS 'a track''s frames as a probe, with a minimum rank';
