-- Refitting the filter that SIFT's matches pass. It is a naive Bayes classifier with one feature, the
-- match's shift, which is taken to be normally distributed among correct matches and among wrong
-- ones. The fitted limit is the shift at which both classes are equally likely.

CREATE TYPE facesift_filter AS (
    max_shift double precision,
    correct_matches bigint, correct_mean double precision, correct_variance double precision,
    wrong_matches bigint, wrong_mean double precision, wrong_variance double precision
);
COMMENT ON TYPE facesift_filter IS 'a naive Bayes filter: its limit on the shift, and its two classes';

-- The state is that of var_samp for the correct matches, then for the wrong ones.
CREATE FUNCTION facevw_internal.sift_filter_step(
    state double precision[], shift double precision, correct boolean)
RETURNS double precision[] LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF shift NOT BETWEEN 0 AND 1.4143 THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('a shift must be from 0 to the square root of 2, not %s', shift),
            HINT = 'Pass the column shift of facevw_sift_matches.';
    ELSIF correct THEN
        RETURN float8_accum(state[1:3], shift) || state[4:6];
    END IF;
    RETURN state[1:3] || float8_accum(state[4:6], shift);
END $$;
COMMENT ON FUNCTION facevw_internal.sift_filter_step IS 'internal: adds a labelled match to facevw_sift_filter';

CREATE FUNCTION facevw_internal.sift_filter_final(state double precision[])
RETURNS facesift_filter LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    fit @extschema@.facesift_filter := ROW(NULL,
        state[1], float8_avg(state[1:3]), float8_var_samp(state[1:3]),
        state[4], float8_avg(state[4:6]), float8_var_samp(state[4:6]));
    a double precision;
    b double precision;
    c double precision;
BEGIN
    -- Equal shifts can leave a variance of rounding errors.
    IF coalesce(fit.correct_variance < 1e-20 OR fit.wrong_variance < 1e-20, true) THEN
        RAISE data_exception USING
            MESSAGE = format('too few different shifts among %s correct and %s wrong matches',
                             fit.correct_matches, fit.wrong_matches),
            HINT = 'Label at least two matches of each kind, with different shifts.';
    END IF;

    -- Twice the log odds of "correct" are a * shift^2 + b * shift + c. The limit is the root at which
    -- they turn negative.
    a := 1 / fit.wrong_variance - 1 / fit.correct_variance;
    b := 2 * (fit.correct_mean / fit.correct_variance - fit.wrong_mean / fit.wrong_variance);
    c := fit.wrong_mean ^ 2 / fit.wrong_variance - fit.correct_mean ^ 2 / fit.correct_variance
        + ln(fit.wrong_variance / fit.correct_variance) + 2 * ln(state[1] / state[4]);
    IF fit.correct_mean < fit.wrong_mean AND b * b > 4 * a * c THEN
        -- The two forms are equal. Each is used where the other would lose digits to cancellation.
        fit.max_shift := CASE WHEN b < 0 THEN 2 * c / (sqrt(b * b - 4 * a * c) - b)
                              ELSE (sqrt(b * b - 4 * a * c) + b) / (-2 * a) END;
    END IF;
    IF coalesce(fit.max_shift <= 0, true) THEN
        RAISE data_exception USING MESSAGE = 'no limit on the shift tells these matches apart',
            HINT = 'Correct matches should shift less than wrong ones. Check the labels.';
    END IF;
    RETURN fit;
END $$;

CREATE AGGREGATE facevw_sift_filter(shift double precision, correct boolean) (
    SFUNC = facevw_internal.sift_filter_step, STYPE = double precision[], INITCOND = '{0,0,0,0,0,0}',
    FINALFUNC = facevw_internal.sift_filter_final, PARALLEL = SAFE
);
COMMENT ON AGGREGATE facevw_sift_filter(double precision, boolean) IS
    'fits the naive Bayes filter to labelled matches';
