-- What the two papers compare against: three ways to match tracks, and five features of stills.

CREATE TYPE facedescriptor;
CREATE FUNCTION facevw_internal.facedescriptor_in(cstring) RETURNS facedescriptor
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facedescriptor_out(facedescriptor) RETURNS cstring
AS 'byteaout' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facedescriptor_recv(internal) RETURNS facedescriptor
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facedescriptor_send(facedescriptor) RETURNS bytea
AS 'byteasend' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE TYPE facedescriptor (
    INPUT = facevw_internal.facedescriptor_in, OUTPUT = facevw_internal.facedescriptor_out,
    RECEIVE = facevw_internal.facedescriptor_recv, SEND = facedescriptor_send, STORAGE = external
);
COMMENT ON TYPE facedescriptor IS 'a track or a still as one of the baselines describes it';

CREATE FUNCTION facevw_descriptor_kind(descriptor facedescriptor) RETURNS text
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION facevw_descriptor_kind IS 'the name of the baseline that made a descriptor';

CREATE FUNCTION facevw_descriptor_values(descriptor facedescriptor) RETURNS smallint[]
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION facevw_descriptor_values IS 'a descriptor''s vectors, one after the other';

CREATE FUNCTION facevw_compare(kind text, probe facedescriptor, target facedescriptor) RETURNS real
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION facevw_compare IS 'a baseline''s similarity or distance, by name';

-- Tracks. The three aggregates share a step, so a query that uses all of them decodes a frame once.

CREATE FUNCTION facevw_internal.baseline_step(internal, bytea) RETURNS internal
AS 'MODULE_PATHNAME', 'facevw_baseline_step' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 5000;
COMMENT ON FUNCTION facevw_internal.baseline_step(internal, bytea) IS 'internal: adds a frame to a track';

CREATE FUNCTION facevw_internal.nn_final(internal) RETURNS facedescriptor
AS 'MODULE_PATHNAME', 'facevw_nn_final' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE AGGREGATE facevw_nn(image bytea) (
    SFUNC = facevw_internal.baseline_step, STYPE = internal, SSPACE = 20000,
    FINALFUNC = facevw_internal.nn_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE facevw_nn(bytea) IS 'all the frames of a track, compared by the closest pair';
CREATE FUNCTION facevw_nn_similarity(probe facedescriptor, target facedescriptor) RETURNS real
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE RETURN facevw_compare('nn', probe, target);
COMMENT ON FUNCTION facevw_nn_similarity IS 'the similarity of two values of facevw_nn';

CREATE FUNCTION facevw_internal.msm_final(internal) RETURNS facedescriptor
AS 'MODULE_PATHNAME', 'facevw_msm_final' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE AGGREGATE facevw_msm(image bytea) (
    SFUNC = facevw_internal.baseline_step, STYPE = internal, SSPACE = 20000,
    FINALFUNC = facevw_internal.msm_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE facevw_msm(bytea) IS 'the subspace of a track''s frames';
CREATE FUNCTION facevw_msm_similarity(probe facedescriptor, target facedescriptor) RETURNS real
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE RETURN facevw_compare('msm', probe, target);
COMMENT ON FUNCTION facevw_msm_similarity IS 'the similarity of two values of facevw_msm';

CREATE FUNCTION facevw_internal.best_shot_final(internal) RETURNS facedescriptor
AS 'MODULE_PATHNAME', 'facevw_best_shot_final' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE AGGREGATE facevw_best_shot(image bytea) (
    SFUNC = facevw_internal.baseline_step, STYPE = internal, SSPACE = 20000,
    FINALFUNC = facevw_internal.best_shot_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE facevw_best_shot(bytea) IS 'the best frame of a track';
CREATE FUNCTION facevw_best_shot_similarity(probe facedescriptor, target facedescriptor) RETURNS real
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE RETURN facevw_compare('best_shot', probe, target);
COMMENT ON FUNCTION facevw_best_shot_similarity IS 'the similarity of two values of facevw_best_shot';

-- Stills. A blank image has no features, so it gives NULL.

CREATE FUNCTION facevw_describe(kind text, image bytea) RETURNS facedescriptor
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION facevw_describe IS 'a global feature of a still, by name';

CREATE FUNCTION facevw_scalable_color(image bytea) RETURNS facedescriptor
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE RETURN facevw_describe('scalable_color', image);
COMMENT ON FUNCTION facevw_scalable_color(bytea) IS 'MPEG-7''s Scalable Color';
CREATE FUNCTION facevw_scalable_color_distance(probe facedescriptor, target facedescriptor) RETURNS real
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE RETURN facevw_compare('scalable_color', probe, target);
COMMENT ON FUNCTION facevw_scalable_color_distance IS 'the distance of two values of facevw_scalable_color';

CREATE FUNCTION facevw_edge_histogram(image bytea) RETURNS facedescriptor
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE RETURN facevw_describe('edge_histogram', image);
COMMENT ON FUNCTION facevw_edge_histogram(bytea) IS 'MPEG-7''s Edge Histogram';
CREATE FUNCTION facevw_edge_histogram_distance(probe facedescriptor, target facedescriptor) RETURNS real
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE RETURN facevw_compare('edge_histogram', probe, target);
COMMENT ON FUNCTION facevw_edge_histogram_distance IS 'the distance of two values of facevw_edge_histogram';

CREATE FUNCTION facevw_dct(image bytea) RETURNS facedescriptor
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE RETURN facevw_describe('dct', image);
COMMENT ON FUNCTION facevw_dct(bytea) IS 'a histogram of DCT coefficients';
CREATE FUNCTION facevw_dct_distance(probe facedescriptor, target facedescriptor) RETURNS real
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE RETURN facevw_compare('dct', probe, target);
COMMENT ON FUNCTION facevw_dct_distance IS 'the distance of two values of facevw_dct';

CREATE FUNCTION facevw_tamura(image bytea) RETURNS facedescriptor
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE RETURN facevw_describe('tamura', image);
COMMENT ON FUNCTION facevw_tamura(bytea) IS 'Tamura''s texture features';
CREATE FUNCTION facevw_tamura_distance(probe facedescriptor, target facedescriptor) RETURNS real
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE RETURN facevw_compare('tamura', probe, target);
COMMENT ON FUNCTION facevw_tamura_distance IS 'the distance of two values of facevw_tamura';

CREATE FUNCTION facevw_gabor(image bytea) RETURNS facedescriptor
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE RETURN facevw_describe('gabor', image);
COMMENT ON FUNCTION facevw_gabor(bytea) IS 'Gabor texture features';
CREATE FUNCTION facevw_gabor_distance(probe facedescriptor, target facedescriptor) RETURNS real
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE RETURN facevw_compare('gabor', probe, target);
COMMENT ON FUNCTION facevw_gabor_distance IS 'the distance of two values of facevw_gabor';

