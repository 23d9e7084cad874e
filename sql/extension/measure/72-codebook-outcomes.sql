-- From labelled frames to an outcome for each probe: train, encode and search.

CREATE FUNCTION facevw_internal.search_rows(
    tracks bigint[], gallery facevw_internal.encoded[], codebook text, probe facequery,
    probe_signature facesignature, candidates integer, shortlist integer, confirmed text[] DEFAULT '{}')
RETURNS TABLE (place integer, track bigint, hits integer, similarity real)
AS 'MODULE_PATHNAME', 'facevw_search' LANGUAGE C STABLE COST 1000;
COMMENT ON FUNCTION facevw_internal.search_rows IS
    'internal: facevw_search on an array, which a read-only transaction can make; a NULL key leaves a row out';

-- One search places the best tracks, and the others follow in order of hits. A second search, without
-- the probe's person, gives the score of the best stranger.
CREATE FUNCTION facevw_internal.search_outcome(
    codebook text, label facevw_internal.label, probe facevw_internal.encoded,
    gallery facevw_internal.encoded[], shortlist integer)
RETURNS facevw_outcome
LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    above_any_hits CONSTANT float8 := 4294967296;
    id_bits CONSTANT bigint := x'ffffffff'::bigint;
    reranks boolean := shortlist IS DISTINCT FROM 0 AND cardinality(probe.words) > 1;
BEGIN
    RETURN (
        -- Names often follow people, so lots decide a tie for the shortlist's last places.
        WITH tracks AS MATERIALIZED (
            SELECT (c).id, (c).person_id = probe.person_id AS mate,
                   CASE WHEN (c).fold <> probe.fold
                        THEN hashint4extended((c).id, probe.id) & ~id_bits | (c).id END AS lot,
                   CASE WHEN shortlist IS NOT NULL THEN @extschema@.facevw_rank((c).words, probe.query) END AS hits
            FROM (SELECT unnest(gallery) AS c) encoded
        ), listed AS MATERIALIZED (
            SELECT track AS lot, (gallery[track & id_bits]).person_id = probe.person_id AS mate, similarity,
                   above_any_hits - min(place) OVER (PARTITION BY similarity, hits) AS merit
            FROM facevw_internal.search_rows(ARRAY(SELECT lot FROM tracks), gallery, codebook, probe.query,
                probe.signature, coalesce(shortlist, cardinality(gallery)), shortlist)
            WHERE reranks
        ), ranked (mate, merit, score) AS (
            SELECT mate, merit, similarity::float8 FROM listed
            UNION ALL
            SELECT mate, hits, CASE WHEN NOT reranks THEN hits END FROM tracks
            WHERE hits > 0 AND lot IS NOT NULL AND lot NOT IN (SELECT lot FROM listed)
        ), best (mate_score, stranger_score) AS (
            SELECT max(score) FILTER (WHERE mate),
                   CASE WHEN reranks AND shortlist IS NOT NULL THEN (
                       SELECT similarity FROM facevw_internal.search_rows(
                           ARRAY(SELECT CASE WHEN NOT mate AND lot IS NOT NULL THEN id::bigint END FROM tracks),
                           gallery, codebook, probe.query, probe.signature, 1, shortlist))
                   ELSE max(score) FILTER (WHERE NOT mate) END
            FROM ranked
        )
        SELECT ROW(label.track, label.person, label.subgroup, label.mates, m.*, best.*, NULL, NULL,
                   probe.unusable_frames)::@extschema@.facevw_outcome
        FROM best, facevw_internal.measure_ranking(
            ARRAY(SELECT merit FROM ranked WHERE mate), ARRAY(SELECT merit FROM ranked WHERE NOT mate),
            label.mates) m);
END $$;
COMMENT ON FUNCTION facevw_internal.search_outcome IS 'internal: how one probe fares against the other folds';

CREATE FUNCTION facevw_internal.fold_outcomes(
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
        IF shortlist IS NULL THEN
            PERFORM facevw_internal.add_search_indexes('pg_temp.facevw_gallery'::text::regclass, codebook);
        ELSE
            CREATE INDEX ON pg_temp.facevw_gallery USING gin (words @extschema@.facevw_ops);
        END IF;
        ANALYZE pg_temp.facevw_gallery (track);
        build_seconds := facevw_internal.seconds_since(started);
    END IF;

    FOREACH probe IN ARRAY tracks LOOP
        CONTINUE WHEN probe.fold <> held_out;
        outcome := facevw_internal.search_outcome(codebook, labels[probe.id], probe, tracks, shortlist);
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
COMMENT ON FUNCTION facevw_internal.fold_outcomes IS
    'internal: the outcomes of one fold, or of all tracks, with the times of an indexed search';

CREATE FUNCTION facevw_outcomes(
    frames text, method text DEFAULT NULL, vocabulary integer DEFAULT NULL,
    grid integer DEFAULT NULL, global_index boolean DEFAULT NULL, codebook text DEFAULT NULL,
    shortlist integer DEFAULT NULL, protocol text DEFAULT 'leave-one-out', seed integer DEFAULT 0)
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
    ELSIF shortlist < 0 THEN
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
            outcomes := pg_catalog.array_cat(outcomes, ARRAY(SELECT o FROM facevw_internal.fold_outcomes(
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

