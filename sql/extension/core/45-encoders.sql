-- From frames to words and queries.

CREATE FUNCTION facevw_track_words_final(internal) RETURNS facewords
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION facevw_track_words_final IS 'internal: finishes facevw_track';

CREATE FUNCTION facevw_track_query_final(internal) RETURNS facequery
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION facevw_track_query_final IS 'internal: finishes facevw_track_query';

CREATE FUNCTION facevw_track_signature_final(internal) RETURNS facesignature
AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION facevw_track_signature_final IS 'internal: finishes facevw_signature';

-- Encoders read the codebook's table, so they are STABLE. Each exists for every type of frame.
-- The aggregates share a state, so a track's words and signature together cost no more than one.
-- Their COST is far below the truth, which would start the JIT where it can gain nothing.
DO $overloads$
DECLARE
    frame text;
BEGIN
    FOREACH frame IN ARRAY ARRAY['image bytea', 'image faceimage', 'embedding real[]',
                                 'embedding double precision[]', 'embedding numeric[]'] LOOP
        EXECUTE pg_catalog.format($define$
            CREATE FUNCTION facevw_words(codebook text, %1$s) RETURNS facewords
            AS 'MODULE_PATHNAME' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 100;
            COMMENT ON FUNCTION facevw_words(text, %1$s) IS 'the words of one frame';

            CREATE FUNCTION facevw_query(codebook text, %1$s, min_rank integer DEFAULT 1)
            RETURNS facequery
            AS 'MODULE_PATHNAME', 'facevw_frame_query' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 200;
            COMMENT ON FUNCTION facevw_query(text, %1$s, integer) IS 'one frame as a probe';

            CREATE FUNCTION facevw_track_step(internal, text, %1$s) RETURNS internal
            AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 100;
            COMMENT ON FUNCTION facevw_track_step(internal, text, %1$s)
            IS 'internal: adds a frame to a track';

            CREATE FUNCTION facevw_track_step(internal, text, %1$s, integer) RETURNS internal
            AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE COST 100;
            COMMENT ON FUNCTION facevw_track_step(internal, text, %1$s, integer)
            IS 'internal: adds a frame to a probe';

            CREATE AGGREGATE facevw_track(codebook text, %1$s) (
                %2$s, FINALFUNC = facevw_track_words_final);
            COMMENT ON AGGREGATE facevw_track(text, %1$s) IS 'the words of a track''s frames';

            CREATE AGGREGATE facevw_signature(codebook text, %1$s) (
                %2$s, FINALFUNC = facevw_track_signature_final);
            COMMENT ON AGGREGATE facevw_signature(text, %1$s) IS 'the signature of a track''s frames';

            CREATE AGGREGATE facevw_track_query(codebook text, %1$s) (
                %2$s, FINALFUNC = facevw_track_query_final);
            COMMENT ON AGGREGATE facevw_track_query(text, %1$s) IS 'a track''s frames as a probe';

            CREATE AGGREGATE facevw_track_query(codebook text, %1$s, min_rank integer) (
                %2$s, FINALFUNC = facevw_track_query_final);
            COMMENT ON AGGREGATE facevw_track_query(text, %1$s, integer)
            IS 'a track''s frames as a probe, with a minimum rank';
        $define$, frame, 'SFUNC = facevw_track_step, STYPE = internal, SSPACE = 30000, PARALLEL = SAFE');
    END LOOP;
END $overloads$;

CREATE FUNCTION facevw_query(codebook text, images bytea[], min_rank integer DEFAULT 1)
RETURNS facequery
AS 'MODULE_PATHNAME', 'facevw_frames_query' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 200;
COMMENT ON FUNCTION facevw_query(text, bytea[], integer) IS 'several frames of one person as a probe';

