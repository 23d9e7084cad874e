-- Calibration: what strangers score with a codebook, stored beside it.

-- There is no foreign key, since a restore may load this table before the codebooks. A trigger
-- removes a dropped codebook's rows, and the digest keeps a row from serving any other codebook.
CREATE TABLE facevw_calibration_store (
    codebook text COLLATE "C",
    score text,
    digest bytea NOT NULL,
    tracks_of_person integer[] NOT NULL,
    thresholds float8[] NOT NULL,
    rates float8[] NOT NULL,
    calibrated_at timestamptz NOT NULL,
    PRIMARY KEY (codebook, score)
);
ALTER TABLE facevw_calibration_store ALTER rates SET STORAGE EXTERNAL;
SELECT pg_catalog.pg_extension_config_dump('facevw_calibration_store', '');
GRANT SELECT ON facevw_calibration_store TO PUBLIC;
COMMENT ON TABLE facevw_calibration_store IS 'stored calibrations; read facevw_calibrations instead';

CREATE FUNCTION facevw_internal.drop_calibration() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    DELETE FROM @extschema@.facevw_calibration_store WHERE codebook = OLD.name;
    RETURN NULL;
END $$;
COMMENT ON FUNCTION facevw_internal.drop_calibration IS 'internal: a calibration goes with its codebook';

CREATE TRIGGER drop_calibration AFTER DELETE ON facevw_codebook_store
FOR EACH ROW EXECUTE FUNCTION facevw_internal.drop_calibration();
COMMENT ON TRIGGER drop_calibration ON facevw_codebook_store IS 'a calibration goes with its codebook';

CREATE VIEW facevw_calibrations AS
SELECT s.codebook, string_agg(s.score, ', ' ORDER BY s.score) AS scores,
       cardinality(s.tracks_of_person) AS people,
       (SELECT sum(n) FROM unnest(s.tracks_of_person) n)::integer AS tracks, s.calibrated_at
FROM facevw_calibration_store s
JOIN facevw_codebook_store c ON c.name = s.codebook AND c.digest = s.digest
GROUP BY s.codebook, s.tracks_of_person, s.calibrated_at;
GRANT SELECT ON facevw_calibrations TO PUBLIC;
COMMENT ON VIEW facevw_calibrations IS 'one row for each calibrated codebook';

CREATE FUNCTION facevw_internal.fit_curve(
    pairs refcursor, tracks_of_person integer[], OUT thresholds float8[], OUT rates float8[])
AS 'MODULE_PATHNAME', 'facevw_fit_curve' LANGUAGE C VOLATILE STRICT;
COMMENT ON FUNCTION facevw_internal.fit_curve IS
    'internal: false-positive rates, from all pairs of strangers in descending order of score';

-- The plan is generic, since a custom one would hold a copy of all tracks for each mention of them.
CREATE FUNCTION facevw_internal.measure_calibration(codebook text, frames text)
RETURNS facevw_calibration_store[]
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    book @extschema@.facevw_codebooks := facevw_internal.codebook_named(codebook);
    tracks facevw_internal.encoded[];
    measured @extschema@.facevw_calibration_store;
    curves @extschema@.facevw_calibration_store[];
    usable record;
    pairs refcursor;
BEGIN
    PERFORM facevw_internal.usable_frames(frames, book.method);
    measured.codebook := codebook;
    measured.digest := decode(book.digest, 'hex');
    measured.calibrated_at := now();

    -- A track without words is left out: it matches nobody, and would only lower the rates. People
    -- are sorted by their number of tracks, so that the stored counts say nothing about their names.
    -- The array grows one track at a time, since copying array_agg's result cannot be cancelled.
    measured.tracks_of_person := '{}';
    FOR usable IN
        SELECT t AS encoded, count(*) OVER person AS own, row_number() OVER person AS nth
        FROM facevw_internal.encode_labelled(codebook, frames, facevw_internal.limit_labels(
                 ARRAY(SELECT l FROM facevw_internal.labels(frames) l), 20000, 'calibration')) t
        WHERE pg_catalog.cardinality(t.words) > 1
        WINDOW person AS (PARTITION BY t.person_id)
        ORDER BY own, t.person_id, t.id
    LOOP
        tracks[coalesce(pg_catalog.cardinality(tracks), 0) + 1] := usable.encoded;
        IF usable.nth = 1 THEN
            measured.tracks_of_person := pg_catalog.array_append(measured.tracks_of_person, usable.own::integer);
        END IF;
    END LOOP;

    -- Every pair gets a similarity here, as if the short list held the whole gallery. A shorter list
    -- can only drop false positives, so the rates are an upper bound for any length.
    FOREACH measured.score IN ARRAY '{hits, similarity}'::text[] LOOP
        EXIT WHEN measured.score = 'similarity' AND (tracks[1]).signature IS NULL;
        OPEN pairs NO SCROLL FOR
        SELECT p.number, c.number, CASE measured.score
            WHEN 'hits' THEN @extschema@.facevw_rank((c.track).words, (p.track).query)::float8
            ELSE coalesce(@extschema@.facevw_similarity((p.track).signature, (c.track).signature), -1) END
        FROM (SELECT pg_catalog.unnest(tracks) AS track,
                     generate_series(0, pg_catalog.cardinality(tracks) - 1) AS number) p,
             LATERAL (SELECT pg_catalog.unnest(tracks) AS track,
                             generate_series(0, pg_catalog.cardinality(tracks) - 1) AS number,
                             (p.track).person_id AS seeker OFFSET 0) c
        WHERE (c.track).person_id <> c.seeker
        ORDER BY 3 DESC, 1, 2;
        SELECT * INTO measured.thresholds, measured.rates
        FROM facevw_internal.fit_curve(pairs, measured.tracks_of_person);
        CLOSE pairs;
        curves := pg_catalog.array_append(curves, measured);
    END LOOP;
    RETURN curves;
END $$;
COMMENT ON FUNCTION facevw_internal.measure_calibration IS 'internal: scores all pairs of strangers';

CREATE FUNCTION facevw_internal.store_calibration(curves facevw_calibration_store[])
RETURNS facevw_calibrations
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    -- The lock makes a drop of the codebook, or another calibration, wait for this one.
    PERFORM FROM @extschema@.facevw_codebook_store c
    WHERE c.name = (curves[1]).codebook AND c.digest = (curves[1]).digest FOR UPDATE;
    IF NOT FOUND THEN
        RAISE undefined_object USING
            MESSAGE = format('codebook "%s" was dropped during calibration', (curves[1]).codebook),
            HINT = 'facevw_codebooks lists the codebooks.';
    END IF;
    DELETE FROM @extschema@.facevw_calibration_store WHERE codebook = (curves[1]).codebook;
    INSERT INTO @extschema@.facevw_calibration_store SELECT * FROM unnest(curves);
    RETURN (SELECT c FROM @extschema@.facevw_calibrations c WHERE c.codebook = (curves[1]).codebook);
END $$;
REVOKE EXECUTE ON FUNCTION facevw_internal.store_calibration FROM PUBLIC;
COMMENT ON FUNCTION facevw_internal.store_calibration IS 'internal: stores what facevw_calibrate has measured';

CREATE FUNCTION facevw_calibrate(codebook text, frames text) RETURNS facevw_calibrations
AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE;
REVOKE EXECUTE ON FUNCTION facevw_calibrate FROM PUBLIC;
COMMENT ON FUNCTION facevw_calibrate IS
    'measures what strangers score on labelled frames, and stores it beside the codebook';

