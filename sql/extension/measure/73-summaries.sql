-- From outcomes to figures. Each function gives rows for all probes, with a NULL subgroup, and then
-- for each subgroup.

CREATE FUNCTION facevw_internal.grouped_outcomes(outcomes text) RETURNS SETOF facevw_outcome
LANGUAGE plpgsql STABLE AS $$
DECLARE
    columns text[] := ARRAY(SELECT json_object_keys(
        pg_catalog.to_json(pg_catalog.json_populate_record(NULL::@extschema@.facevw_outcome, '{}'))));
    outcome @extschema@.facevw_outcome;
    previous_probe text;
BEGIN
    PERFORM facevw_internal.columns_of(outcomes, 'outcomes', columns);
    FOR outcome IN EXECUTE pg_catalog.format('SELECT %s FROM %s q ORDER BY probe',
        pg_catalog.array_to_string(columns, ', '), facevw_internal.subquery(outcomes))
    LOOP
        IF outcome.probe = previous_probe THEN
            RAISE invalid_parameter_value USING
                MESSAGE = pg_catalog.format('probe "%s" has more than one outcome', outcome.probe),
                HINT = 'Give the outcomes of one evaluation at a time.';
        END IF;
        previous_probe := outcome.probe;
        RETURN NEXT outcome;
        IF outcome.subgroup IS NOT NULL THEN
            outcome.subgroup := NULL;
            RETURN NEXT outcome;
        END IF;
    END LOOP;
END $$;
COMMENT ON FUNCTION facevw_internal.grouped_outcomes IS
    'internal: each outcome under its own subgroup, and under NULL for the whole';

CREATE TYPE facevw_figures AS (
    subgroup text, probes integer, people integer, unanswered integer, without_mates integer,
    map float8, precision_at_10 float8, error_rate float8, query_ms float8, build_seconds float8,
    unusable_frames integer
);
COMMENT ON TYPE facevw_figures IS 'the means of an evaluation''s outcomes';

CREATE FUNCTION facevw_summary(outcomes text) RETURNS SETOF facevw_figures
LANGUAGE sql STABLE ROWS 5
BEGIN ATOMIC
    SELECT subgroup, count(*) FILTER (WHERE mates > 0),
           count(DISTINCT person) FILTER (WHERE mates > 0),
           count(*) FILTER (WHERE mates > 0 AND candidates = 0), count(*) FILTER (WHERE mates = 0),
           avg(average_precision ORDER BY probe), avg(precision_at_10 ORDER BY probe),
           avg(error ORDER BY probe), avg(query_ms), avg(build_seconds), sum(unusable_frames)
    FROM facevw_internal.grouped_outcomes(outcomes)
    GROUP BY subgroup ORDER BY subgroup NULLS FIRST;
END;
COMMENT ON FUNCTION facevw_summary IS 'mAP, p@10, error rate and times, from a query for outcomes';

CREATE FUNCTION facevw_evaluate_scores(
    scores text, labels text, protocol text DEFAULT 'leave-one-out', seed integer DEFAULT 0)
RETURNS SETOF facevw_figures
LANGUAGE sql STABLE ROWS 5
BEGIN ATOMIC
    SELECT * FROM facevw_summary(format('SELECT * FROM %s.facevw_score_outcomes(%L, %L, %L, %L::integer)',
        '@extschema@', scores, labels, protocol, seed));
END;
COMMENT ON FUNCTION facevw_evaluate_scores IS
    'mAP, p@10 and error rate of a query for probe, candidate and score';

CREATE FUNCTION facevw_evaluate(
    frames text, method text DEFAULT NULL, vocabulary integer DEFAULT NULL,
    grid integer DEFAULT NULL, global_index boolean DEFAULT NULL, codebook text DEFAULT NULL,
    shortlist integer DEFAULT NULL, protocol text DEFAULT 'leave-one-out', seed integer DEFAULT 0)
RETURNS SETOF facevw_figures
LANGUAGE sql VOLATILE ROWS 5
BEGIN ATOMIC
    SELECT * FROM facevw_summary(format(
        'SELECT * FROM pg_catalog.unnest(%L::%s.facevw_outcome[])',
        ARRAY(SELECT o FROM facevw_outcomes(
            frames, method, vocabulary, grid, global_index, codebook, shortlist, protocol, seed) o),
        '@extschema@'));
END;
COMMENT ON FUNCTION facevw_evaluate IS
    'mAP, p@10, error rate and times of a method or a stored codebook, on labelled frames';

CREATE FUNCTION facevw_internal.found_within(
    places integer, strangers_ahead integer, strangers_tied integer, mates_tied integer)
RETURNS float8
AS 'MODULE_PATHNAME', 'facevw_found_within' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION facevw_internal.found_within IS
    'internal: the chance that a probe has a mate among its first candidates';

CREATE FUNCTION facevw_cmc(outcomes text, places integer DEFAULT 20)
RETURNS TABLE (subgroup text, place integer, found float8)
LANGUAGE plpgsql STABLE ROWS 20 AS $$
BEGIN
    IF places IS NULL OR places NOT BETWEEN 1 AND 100000 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'places must be from 1 to 100000',
            HINT = 'It is the length of the curve.';
    END IF;
    RETURN QUERY
    SELECT o.subgroup, n, avg(facevw_internal.found_within(
               n, o.strangers_ahead, o.strangers_tied, o.mates_tied) ORDER BY o.probe)
    FROM facevw_internal.grouped_outcomes(outcomes) o, generate_series(1, places) n
    WHERE o.mates > 0
    GROUP BY 1, 2 ORDER BY 1 NULLS FIRST, 2;
END $$;
COMMENT ON FUNCTION facevw_cmc IS 'the share of probes that have a mate within each place';

CREATE FUNCTION facevw_internal.check_fpir(fpir float8) RETURNS void
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF (fpir > 0 AND fpir < 1) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('fpir must lie between 0 and 1, not %s', coalesce(fpir::text, 'NULL')),
            HINT = 'It is a share of searches: 0.01 is one in a hundred.';
    END IF;
END $$;
COMMENT ON FUNCTION facevw_internal.check_fpir IS 'internal: raises an error unless the value is a rate';

CREATE FUNCTION facevw_miss_rate(outcomes text, fpir float8)
RETURNS TABLE (
    subgroup text, threshold float8, absent_probes integer, observed_fpir float8,
    enrolled_probes integer, miss_rate float8)
LANGUAGE plpgsql STABLE ROWS 5 AS $$
DECLARE
    least_false_people CONSTANT numeric := 10;
    grouped @extschema@.facevw_outcome[] :=
        ARRAY(SELECT o FROM facevw_internal.grouped_outcomes(outcomes) o);
    people numeric := (SELECT pg_catalog.count(DISTINCT o.person) FROM pg_catalog.unnest(grouped) o);
    probes numeric := (SELECT count(*) FROM pg_catalog.unnest(grouped) o WHERE o.subgroup IS NULL);
    best_rejected float8;
BEGIN
    PERFORM facevw_internal.check_fpir(fpir);
    IF fpir::numeric * people < least_false_people THEN
        RAISE data_exception USING
            MESSAGE = pg_catalog.format('%s people are too few to measure at an FPIR of %s', people, fpir),
            HINT = pg_catalog.format('That takes %s people.', ceil(least_false_people / fpir::numeric));
    END IF;

    -- The rate allows floor(fpir * probes) false positives. The next best stranger's score must be
    -- rejected, and so must every score that ties with it. The threshold is the lowest score above it.
    SELECT o.stranger_score INTO best_rejected FROM pg_catalog.unnest(grouped) o WHERE o.subgroup IS NULL
    ORDER BY 1 DESC NULLS LAST OFFSET floor(fpir::numeric * probes) LIMIT 1;
    SELECT min(score) INTO threshold
    FROM pg_catalog.unnest(grouped) o, pg_catalog.unnest(ARRAY[o.mate_score, o.stranger_score]) score
    WHERE score > best_rejected OR best_rejected IS NULL;

    RETURN QUERY
    SELECT o.subgroup, threshold, count(*)::integer,
           avg(((o.stranger_score >= threshold) IS TRUE)::integer::float8),
           count(*) FILTER (WHERE o.mates > 0)::integer,
           avg(((o.mate_score >= threshold) IS NOT TRUE)::integer::float8) FILTER (WHERE o.mates > 0)
    FROM pg_catalog.unnest(grouped) o GROUP BY 1 ORDER BY 1 NULLS FIRST;
END $$;
COMMENT ON FUNCTION facevw_miss_rate IS
    'the share of enrolled people''s probes that miss them, at a false-positive identification rate';

