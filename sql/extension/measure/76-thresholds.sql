-- Reading a calibration: from a score to a false-positive identification rate, and back.

CREATE FUNCTION facevw_internal.gallery_rates(
    tracks_of_person integer[], thresholds float8[], rates float8[], gallery_size bigint,
    gallery_people bigint)
RETURNS float8[]
AS 'MODULE_PATHNAME', 'facevw_gallery_rates' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION facevw_internal.gallery_rates IS 'internal: the rate of each stored threshold in a gallery';

CREATE FUNCTION facevw_fpir_curve(
    codebook text, kind text, gallery_size bigint, gallery_people bigint DEFAULT NULL)
RETURNS TABLE (threshold float8, fpir float8)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 300 SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    book @extschema@.facevw_codebooks := facevw_internal.codebook_named(codebook);
    stored @extschema@.facevw_calibration_store;
BEGIN
    IF kind IS NULL OR kind NOT IN ('hits', 'similarity') THEN
        RAISE invalid_parameter_value USING MESSAGE = format('unknown kind of score %L', kind),
            HINT = 'The kinds are ''hits'' and ''similarity''.';
    ELSIF gallery_size IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'gallery_size must not be NULL',
            HINT = 'It is the number of tracks that are searched.';
    END IF;

    SELECT * INTO stored FROM @extschema@.facevw_calibration_store s
    WHERE s.codebook = book.name AND s.digest = decode(book.digest, 'hex') AND s.score = kind;
    IF NOT FOUND THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('codebook "%s" is not calibrated for %s', codebook, kind),
            HINT = 'Call facevw_calibrate. Only a method with signatures has a similarity.';
    END IF;

    RETURN QUERY
    SELECT CASE kind WHEN 'hits' THEN ceil(step.score) ELSE step.score END, step.rate
    FROM unnest(stored.thresholds, facevw_internal.gallery_rates(
             stored.tracks_of_person, stored.thresholds, stored.rates, gallery_size,
             coalesce(gallery_people, gallery_size))) step (score, rate);
END $$;
COMMENT ON FUNCTION facevw_fpir_curve IS
    'a codebook''s calibrated thresholds, each with its false-positive identification rate';

CREATE FUNCTION facevw_fpir(
    codebook text, kind text, score float8, gallery_size bigint, gallery_people bigint DEFAULT NULL)
RETURNS float8
LANGUAGE sql STABLE PARALLEL SAFE COST 10000
BEGIN ATOMIC
    SELECT CASE WHEN score <> 'NaN' THEN coalesce(min(fpir) FILTER (WHERE threshold <= score), 1) END
    FROM facevw_fpir_curve(codebook, kind, gallery_size, gallery_people);
END;
COMMENT ON FUNCTION facevw_fpir IS
    'the share of searches for an absent person in which somebody reaches this score';

CREATE FUNCTION facevw_threshold(
    codebook text, kind text, fpir float8, gallery_size bigint, gallery_people bigint DEFAULT NULL)
RETURNS float8
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 10000 SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    lowest_threshold float8;
    lowest_rate float8;
BEGIN
    PERFORM facevw_internal.check_fpir(fpir);
    SELECT min(c.threshold) FILTER (WHERE c.fpir <= facevw_threshold.fpir), min(c.fpir)
    INTO lowest_threshold, lowest_rate
    FROM @extschema@.facevw_fpir_curve(codebook, kind, gallery_size, gallery_people) c;
    IF lowest_threshold IS NULL THEN
        RAISE data_exception USING
            MESSAGE = format('the calibration has too few people for an FPIR of %s among %s tracks',
                             fpir, gallery_size),
            DETAIL = format('The lowest rate that it supports is %s.', ceil(lowest_rate * 1e4) / 1e4),
            HINT = 'Calibrate on more people, search fewer tracks, or give gallery_people.';
    END IF;
    RETURN lowest_threshold;
END $$;
COMMENT ON FUNCTION facevw_threshold IS
    'the lowest score at which searches for absent people return somebody at this rate at most';

