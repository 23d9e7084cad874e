-- How strangers score under the face models that facevw supports, which gives a list false-positive
-- rates before anybody has calibrated. docs/models.md says what they were measured on.

-- A line is for two faces of at least these widths, since small faces of strangers look alike. It holds
-- the similarities that one pair of strangers in 10, 100, 1,000 and 10,000 reaches.
-- "make bench ONLY=models" prints them.
CREATE FUNCTION facevw_internal.stranger_scores(model text, width integer, other_width integer) RETURNS float8[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN model IS DISTINCT FROM 'dlib_face_recognition_resnet_model_v1' THEN NULL::float8[]
            WHEN width >= 48 AND other_width >= 48 THEN '{0.8868, 0.9166, 0.9335, 0.9435}'
            WHEN width >= 28 AND other_width >= 28 AND greatest(width, other_width) >= 48 THEN '{0.8884, 0.9179, 0.9348, 0.9445}'
            WHEN width >= 28 AND other_width >= 28 THEN '{0.8906, 0.9200, 0.9360, 0.9451}'
            WHEN greatest(width, other_width) >= 48 THEN '{0.8949, 0.9234, 0.9396, 0.9496}'
            WHEN greatest(width, other_width) >= 28 THEN '{0.8975, 0.9259, 0.9413, 0.9518}'
            ELSE '{0.9063, 0.9339, 0.9492, 0.9597}' END;
COMMENT ON FUNCTION facevw_internal.stranger_scores IS 'internal: what strangers score under a model, or NULL if that is not known';

-- The rate's logarithm runs straight between two measured scores, and on beyond the first and the last.
CREATE FUNCTION facevw_internal.rate_at(scores float8[], similarity float8) RETURNS float8
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    step integer := 1 + width_bucket(similarity, scores[2:3]);
BEGIN
    RETURN CASE WHEN similarity <> 'NaN'
                THEN 10 ^ -greatest(0, step + (least(similarity, 1) - scores[step]) / (scores[step + 1] - scores[step])) END;
END $$;
COMMENT ON FUNCTION facevw_internal.rate_at IS 'internal: the share of pairs of strangers that reach a similarity';

CREATE FUNCTION facevw_stranger_rate(
    model text, similarity float8, width integer DEFAULT NULL, other_width integer DEFAULT NULL)
RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN facevw_internal.rate_at(facevw_internal.stranger_scores(model, width, other_width), similarity);
COMMENT ON FUNCTION facevw_stranger_rate IS
    'the share of pairs of strangers, with faces of these widths, that reach a similarity under a model that facevw knows';

-- The client stores a face with a quarter of its width on each side.
CREATE FUNCTION facevw_internal.face_width(picture bytea) RETURNS integer LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN (facevw_inspect(picture)).width * 2 / 3;
COMMENT ON FUNCTION facevw_internal.face_width IS 'internal: the width of the face in a probe''s picture';

-- The first two cases keep the power from an underflow, which PostgreSQL raises as an error.
CREATE FUNCTION facevw_internal.model_fpir(model text, similarity float8, probe_width integer, width integer, tracks bigint)
RETURNS float8 LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    rate float8 := facevw_internal.rate_at(facevw_internal.stranger_scores(model, probe_width, width), similarity);
BEGIN
    RETURN CASE WHEN rate = 1 THEN 1 WHEN tracks * ln(1 - rate) < -40 THEN 1 ELSE 1 - (1 - rate) ^ tracks END;
END $$;
COMMENT ON FUNCTION facevw_internal.model_fpir IS 'internal: the chance that one of so many strangers scores as much';

CREATE FUNCTION facevw_internal.rate_source(calibrated_score text, model text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN calibrated_score IS NOT NULL THEN 'calibration'
            WHEN facevw_internal.stranger_scores(model, NULL, NULL) IS NOT NULL THEN 'model' END;
COMMENT ON FUNCTION facevw_internal.rate_source IS 'internal: where a gallery''s false-positive rates come from, or NULL';
