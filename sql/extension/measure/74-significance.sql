-- Whether two evaluations differ by more than chance.

CREATE FUNCTION facevw_randomization_test(
    differences float8[], rounds integer DEFAULT 100000, seed integer DEFAULT 0)
RETURNS float8
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100000;
COMMENT ON FUNCTION facevw_randomization_test IS
    'the two-sided p-value of the paired randomization test';

-- One person's probes succeed or fail together, so they are not independent. p_value therefore tests
-- the sum of each person's differences. p_value_by_probe tests each probe's, as the papers do.
CREATE FUNCTION facevw_significance(
    first text, second text, rounds integer DEFAULT 100000, seed integer DEFAULT 0)
RETURNS TABLE (
    subgroup text, probes integer, people integer, first_map float8, second_map float8,
    p_value float8, p_value_by_probe float8)
LANGUAGE sql STABLE ROWS 5
BEGIN ATOMIC
    WITH pairs AS (
        SELECT a.subgroup, a.person, a.probe, a.average_precision AS first_ap,
               b.average_precision AS second_ap,
               sum(a.average_precision - b.average_precision) OVER own AS person_difference,
               row_number() OVER own = 1 AS stands_for_person
        FROM facevw_internal.grouped_outcomes(first) a
        FULL JOIN facevw_internal.grouped_outcomes(second) b
            ON a.probe = b.probe AND ARRAY[a.subgroup] = ARRAY[b.subgroup]
        WHERE CASE WHEN a.person = b.person AND a.mates = b.mates THEN a.mates > 0
                   ELSE 0 = facevw_internal.refuse(
                       format('the two evaluations differ in probe "%s"', coalesce(a.probe, b.probe)),
                       'Evaluate both with the same labels, protocol and seed.') END
        WINDOW own AS (PARTITION BY a.subgroup, a.person ORDER BY a.probe
                       ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING))
    SELECT subgroup, count(*), count(DISTINCT person),
           avg(first_ap ORDER BY probe), avg(second_ap ORDER BY probe),
           facevw_randomization_test(
               array_agg(person_difference ORDER BY person COLLATE "C") FILTER (WHERE stands_for_person),
               rounds, seed),
           facevw_randomization_test(
               array_agg(first_ap - second_ap ORDER BY probe COLLATE "C"), rounds, seed)
    FROM pairs GROUP BY subgroup ORDER BY subgroup NULLS FIRST;
END;
COMMENT ON FUNCTION facevw_significance IS
    'whether two evaluations'' mAP differ by more than chance, from two queries for outcomes';

