-- From frames to words, signatures and queries.
--
-- Encoders read the codebook's table, so they are STABLE. Their COST is far below the truth, which
-- would start the JIT where it can gain nothing. Each exists for five types of frame: with fewer, an
-- untyped value or ARRAY[0.1, 0.2] would be ambiguous.

CREATE FUNCTION facevw_words(codebook text, image bytea) RETURNS facewords
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 100;
CREATE FUNCTION facevw_words(codebook text, image faceimage) RETURNS facewords
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 100;
CREATE FUNCTION facevw_words(codebook text, embedding real[]) RETURNS facewords
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 100;
CREATE FUNCTION facevw_words(codebook text, embedding float8[]) RETURNS facewords
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 100;
CREATE FUNCTION facevw_words(codebook text, embedding numeric[]) RETURNS facewords
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION facevw_words(text, bytea) IS 'the words of one frame';

CREATE FUNCTION facevw_query(codebook text, image bytea, min_rank integer DEFAULT 1) RETURNS facequery
AS 'MODULE_PATHNAME', 'facevw_frame_query' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 200;
CREATE FUNCTION facevw_query(codebook text, image faceimage, min_rank integer DEFAULT 1) RETURNS facequery
AS 'MODULE_PATHNAME', 'facevw_frame_query' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 200;
CREATE FUNCTION facevw_query(codebook text, embedding real[], min_rank integer DEFAULT 1) RETURNS facequery
AS 'MODULE_PATHNAME', 'facevw_frame_query' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 200;
CREATE FUNCTION facevw_query(codebook text, embedding float8[], min_rank integer DEFAULT 1) RETURNS facequery
AS 'MODULE_PATHNAME', 'facevw_frame_query' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 200;
CREATE FUNCTION facevw_query(codebook text, embedding numeric[], min_rank integer DEFAULT 1) RETURNS facequery
AS 'MODULE_PATHNAME', 'facevw_frame_query' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 200;
CREATE FUNCTION facevw_query(codebook text, images bytea[], min_rank integer DEFAULT 1) RETURNS facequery
AS 'MODULE_PATHNAME', 'facevw_frame_query' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 200;
COMMENT ON FUNCTION facevw_query(text, bytea, integer) IS 'one frame as a probe';
COMMENT ON FUNCTION facevw_query(text, bytea[], integer) IS 'several frames of one person as a probe';

CREATE FUNCTION facevw_signature_of(codebook text, frame anycompatible) RETURNS facesignature
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION facevw_signature_of IS 'the signature of one frame, or of an array of images';

CREATE FUNCTION facevw_internal.encode(
    codebook text, frame anycompatible, OUT words facewords, OUT signature facesignature)
AS 'MODULE_PATHNAME', 'facevw_encode' LANGUAGE C STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION facevw_internal.encode IS 'internal: the words and signature of a row''s frames';
