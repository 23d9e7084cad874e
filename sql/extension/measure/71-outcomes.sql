-- From scores to an outcome for each probe.

CREATE TYPE facevw_outcome AS (
    probe text, person text, subgroup text, mates integer, candidates integer,
    average_precision float8, precision_at_10 float8, error float8,
    strangers_ahead integer, strangers_tied integer, mates_tied integer,
    mate_score float8, stranger_score float8, query_ms float8, build_seconds float8,
    unusable_frames integer
);
COMMENT ON TYPE facevw_outcome IS 'how one probe fared in an evaluation';

CREATE FUNCTION facevw_internal.measure_ranking(
    mate_scores float8[], stranger_scores float8[], mates integer,
    OUT candidates integer, OUT average_precision float8, OUT precision_at_10 float8,
    OUT error float8, OUT strangers_ahead integer, OUT strangers_tied integer,
    OUT mates_tied integer)
AS 'MODULE_PATHNAME', 'facevw_measure_ranking' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION facevw_internal.measure_ranking IS
    'internal: the metrics of one probe''s scores, as means over all orders of ties';

CREATE FUNCTION facevw_internal.seconds_since(start timestamptz) RETURNS float8
LANGUAGE sql VOLATILE STRICT PARALLEL SAFE
RETURN date_part('epoch', clock_timestamp() - start);
COMMENT ON FUNCTION facevw_internal.seconds_since IS 'internal: elapsed time';

CREATE FUNCTION facevw_score_outcomes(
    scores text, labels text, protocol text DEFAULT 'leave-one-out', seed integer DEFAULT 0)
RETURNS SETOF facevw_outcome
LANGUAGE plpgsql STABLE AS $$
DECLARE
    tracks facevw_internal.label[];
    ids jsonb;
    people integer[];
    folds integer[];
BEGIN
    PERFORM facevw_internal.columns_of(scores, 'scores', '{probe, candidate, score}'::text[]);
    SELECT pg_catalog.array_agg(l), pg_catalog.jsonb_object_agg(l.track, l.id),
           pg_catalog.array_agg(l.person_id ORDER BY l.id), pg_catalog.array_agg(l.fold ORDER BY l.id)
    INTO tracks, ids, people, folds
    FROM facevw_internal.labels(labels, protocol, seed) l;

    -- The planner often misjudges the size of a user's query, and would then choose a nested loop that
    -- takes quadratic time. So labels are looked up in a jsonb object instead of being joined, and the
    -- one join that remains is FULL, for which PostgreSQL has no nested loop.
    RETURN QUERY EXECUTE pg_catalog.format($query$
        SELECT l.track, l.person, l.subgroup, l.mates, m.*, p.mate_score, p.stranger_score,
               1000::float8 * max(facevw_internal.seconds_since($5)) OVER () / pg_catalog.cardinality($1)::float8,
               NULL::float8, NULL::integer
        FROM (
            SELECT probe, pg_catalog.array_agg(score) FILTER (WHERE mate) AS mate_scores,
                   pg_catalog.array_agg(score) FILTER (WHERE NOT mate) AS stranger_scores,
                   max(score) FILTER (WHERE mate) AS mate_score,
                   max(score) FILTER (WHERE NOT mate) AS stranger_score
            FROM (SELECT probe, candidate, score, $3[probe] = $3[candidate] AS mate
                  FROM (SELECT %2$s AS probe, %3$s AS candidate, nullif(score::float8, 'NaN') AS score
                        FROM %1$s q OFFSET 0) numbered
                  WHERE $4[probe] <> $4[candidate] OFFSET 0) pairs
            GROUP BY probe
            HAVING pg_catalog.count(DISTINCT candidate) = count(*) OR 0 = facevw_internal.refuse(
                pg_catalog.format('probe "%%s" has the same candidate more than once', ($1[probe]).track),
                'Give one score for each pair, such as max(score) with GROUP BY probe, candidate.')
        ) p
        FULL JOIN pg_catalog.unnest($1) l ON l.id = p.probe,
        facevw_internal.measure_ranking(
            coalesce(p.mate_scores, '{}'), coalesce(p.stranger_scores, '{}'), l.mates) m
        ORDER BY l.id$query$,
        VARIADIC ARRAY[facevw_internal.subquery(scores)] OPERATOR(pg_catalog.||) ARRAY(
            SELECT pg_catalog.format($id$coalesce(($2 -> %1$s::text)::integer, facevw_internal.refuse(
                pg_catalog.format('%1$s %%L is not among the labelled tracks', %1$s),
                'Label every track that the scores name.'))$id$, side)
            FROM pg_catalog.unnest('{probe, candidate}'::text[]) side))
    USING tracks, ids, people, folds, clock_timestamp();
END $$;
COMMENT ON FUNCTION facevw_score_outcomes IS
    'how each labelled track fares as a probe, given a query for probe, candidate and score';

