-- From labelled frames to an outcome for each probe: train, encode and search.

-- Ranks as facevw_search does, but in an array, so that it works in a read-only transaction. It also
-- places the tracks beyond the shortlist, and searches once more without the probe's person.
-- Unnested in the select list, the array is read in place rather than copied for every probe.
CREATE FUNCTION facevw_search_outcome(
    label facevw_internal.label, probe facevw_internal.encoded, gallery facevw_internal.encoded[], shortlist integer)
RETURNS facevw_outcome
LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    above_any_hits CONSTANT float8 := 2147483648;
BEGIN
    RETURN (
        WITH matched AS MATERIALIZED (
            SELECT * FROM (SELECT (c).id, (c).person_id = probe.person_id AS mate,
                                  @extschema@.facevw_rank((c).words, probe.query) AS hits
                           FROM (SELECT unnest(gallery) AS c) tracks
                           WHERE (c).fold <> probe.fold OFFSET 0) scored
            -- Names often follow people, so lots decide a tie for the shortlist's last places.
            WHERE hits > 0 ORDER BY hits DESC, hashint4extended(id, probe.id), id
        ), reranked AS (
            SELECT *, @extschema@.facevw_similarity(probe.signature, (gallery[id]).signature) AS score
            FROM (TABLE matched LIMIT shortlist) best
        ), ranked (mate, merit) AS (
            SELECT mate, above_any_hits + rank() OVER (ORDER BY score NULLS FIRST, hits) FROM reranked
            UNION ALL
            (SELECT mate, hits FROM matched OFFSET shortlist)
        ), best (mate_score, stranger_score) AS (
            SELECT max(hits) FILTER (WHERE mate)::float8, max(hits) FILTER (WHERE NOT mate)::float8
            FROM matched HAVING shortlist = 0
            UNION ALL
            -- Were the person absent, strangers would fill the whole shortlist.
            SELECT (SELECT max(score) FROM reranked WHERE mate),
                   max(@extschema@.facevw_similarity(probe.signature, (gallery[id]).signature))
            FROM (SELECT id FROM matched WHERE NOT mate ORDER BY hits DESC, id LIMIT shortlist) strangers
            HAVING shortlist > 0
        )
        SELECT ROW(label.track, label.person, label.subgroup, label.mates, m.*, best.*, NULL, NULL,
                   probe.unusable_frames)::@extschema@.facevw_outcome
        FROM best, facevw_internal.measure_ranking(
            ARRAY(SELECT merit FROM ranked WHERE mate), ARRAY(SELECT merit FROM ranked WHERE NOT mate),
            label.mates) m);
END $$;
COMMENT ON FUNCTION facevw_search_outcome IS 'internal: how one probe fares against the other folds';

CREATE FUNCTION facevw_fold_outcomes(
    codebook text, frames text, labels facevw_internal.label[], held_out integer, shortlist integer,
    started timestamptz)
RETURNS SETOF facevw_outcome
LANGUAGE plpgsql VOLATILE AS $$
DECLARE
    timed boolean := NOT current_setting('transaction_read_only')::boolean
                     AND pg_catalog.has_database_privilege(current_database(), 'TEMPORARY');
    tracks facevw_internal.encoded[];
    probe facevw_internal.encoded;
    outcome @extschema@.facevw_outcome;
    build_seconds float8;
BEGIN
    -- One by one: array_agg's result would be copied several times without a pause for cancel.
    FOR probe IN SELECT * FROM facevw_internal.encode_labelled(codebook, frames, labels) LOOP
        tracks[probe.id] := probe;
    END LOOP;
    IF (tracks[1]).signature IS NULL THEN
        shortlist := 0;
    END IF;
    IF timed THEN
        CREATE TEMPORARY TABLE facevw_gallery AS
        SELECT t.id AS track, t.words, t.signature
        FROM pg_catalog.unnest(tracks) t WHERE t.fold IS DISTINCT FROM held_out;
        CREATE INDEX ON pg_temp.facevw_gallery USING gin (words @extschema@.facevw_ops);
        ANALYZE pg_temp.facevw_gallery (track);
        build_seconds := facevw_internal.seconds_since(started);
    END IF;

    FOREACH probe IN ARRAY tracks LOOP
        CONTINUE WHEN probe.fold <> held_out;
        outcome := @extschema@.facevw_search_outcome(labels[probe.id], probe, tracks, shortlist);
        outcome.build_seconds := build_seconds;
        IF timed AND pg_catalog.cardinality(probe.words) > 1 THEN
            started := clock_timestamp();
            PERFORM FROM @extschema@.facevw_search('pg_temp.facevw_gallery'::text::regclass, codebook,
                probe.query, shortlist => shortlist, probe_signature => probe.signature);
            outcome.query_ms := 1000::float8 * facevw_internal.seconds_since(started);
        END IF;
        RETURN NEXT outcome;
    END LOOP;
END $$;
COMMENT ON FUNCTION facevw_fold_outcomes IS
    'internal: the outcomes of one fold, or of all tracks, with the times of an indexed search';

CREATE FUNCTION facevw_outcomes(
    frames text, method text DEFAULT NULL, vocabulary integer DEFAULT NULL,
    grid integer DEFAULT NULL, global_index boolean DEFAULT NULL, codebook text DEFAULT NULL,
    shortlist integer DEFAULT 100, protocol text DEFAULT 'leave-one-out', seed integer DEFAULT 0)
RETURNS SETOF facevw_outcome
LANGUAGE plpgsql VOLATILE AS $$
DECLARE
    usable text := facevw_internal.usable_frames(frames, CASE WHEN codebook IS NULL THEN method
        ELSE (facevw_internal.codebook_named(codebook)).method END);
    labels facevw_internal.label[];
    outcomes @extschema@.facevw_outcome[];
    used_codebook text := coalesce(codebook, 'evaluation ' || gen_random_uuid()::text);
    held_out integer;
    started timestamptz;
BEGIN
    IF codebook IS NOT NULL AND pg_catalog.num_nonnulls(method, vocabulary, grid, global_index) > 0 THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'a stored codebook takes no training options',
            HINT = 'Give either codebook, or method and its options.';
    ELSIF (shortlist >= 0) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = 'shortlist must be 0 or more',
            HINT = 'It is the number of tracks to re-rank; 0 ranks by hits alone.';
    END IF;
    SELECT facevw_internal.limit_labels(
        pg_catalog.array_agg(l ORDER BY l.id), 20000, 'an evaluation from frames')
    INTO labels
    FROM facevw_internal.labels(frames, protocol, seed) l;

    -- Under ten folds, each codebook learns from nine. No codebook ever sees a person label.
    FOR held_out IN
        SELECT DISTINCT CASE WHEN protocol = 'ten-fold' AND codebook IS NULL THEN l.fold END
        FROM pg_catalog.unnest(labels) l ORDER BY 1
    LOOP
        BEGIN
            started := clock_timestamp();
            IF codebook IS NULL THEN
                PERFORM @extschema@.facevw_train(used_codebook,
                    pg_catalog.format('SELECT * FROM (%s) f WHERE track::text <> ALL (%L::text[])', usable,
                           ARRAY(SELECT l.track FROM pg_catalog.unnest(labels) l WHERE l.fold = held_out)),
                    method => method, vocabulary => vocabulary, grid => grid,
                    global_index => global_index, seed => seed);
            END IF;
            outcomes := pg_catalog.array_cat(outcomes, ARRAY(SELECT o FROM @extschema@.facevw_fold_outcomes(
                used_codebook, frames, labels, held_out, shortlist, started) o));

            -- Rolls back the codebook and the gallery; variables keep their values.
            RAISE SQLSTATE 'FVW00';
        EXCEPTION WHEN SQLSTATE 'FVW00' THEN
        END;
    END LOOP;
    RETURN QUERY SELECT * FROM pg_catalog.unnest(outcomes) o ORDER BY o.probe COLLATE "C";
END $$;
COMMENT ON FUNCTION facevw_outcomes IS
    'how each labelled track fares as a probe, with a method or a stored codebook';

