-- Numbering and encoding the labelled tracks of an evaluation or a calibration.

CREATE TYPE facevw_internal.label AS (
    id integer, track text, person text, subgroup text, person_id integer, fold integer,
    mates integer
);
COMMENT ON TYPE facevw_internal.label IS
    'internal: a numbered track, and how many tracks of its person are in other folds';

CREATE FUNCTION facevw_internal.labels(
    labels text, protocol text DEFAULT 'leave-one-out', seed integer DEFAULT 0)
RETURNS SETOF facevw_internal.label
LANGUAGE plpgsql STABLE AS $$
DECLARE
    columns text[] := facevw_internal.columns_of(labels, 'labels', '{track, person}'::text[]);
    label facevw_internal.label;
    previous_track text;
BEGIN
    IF protocol IS NULL OR protocol NOT IN ('leave-one-out', 'ten-fold') THEN
        RAISE invalid_parameter_value USING MESSAGE = pg_catalog.format('unknown protocol %L', protocol),
            HINT = 'The protocols are ''leave-one-out'' and ''ten-fold''.';
    END IF;

    -- Tracks are numbered in the order of their own type, since a search breaks ties by that order.
    -- They are dealt into folds in the order of a hash, so the folds depend on the names and the seed
    -- alone. With leave-one-out, each track is a fold of its own.
    FOR label IN EXECUTE pg_catalog.format($query$
        SELECT id, track, person, subgroup, person_id, fold,
               count(*) OVER (PARTITION BY person_id) - count(*) OVER (PARTITION BY person_id, fold)
        FROM (SELECT row_number() OVER (ORDER BY track) AS id, track::text, person, subgroup,
                     dense_rank() OVER (ORDER BY person) AS person_id,
                     1 + (row_number() OVER (
                         ORDER BY sha256(int4send($2) || pg_catalog.convert_to(track::text, 'UTF8'))) - 1
                     ) %% $1::bigint AS fold
              FROM (SELECT DISTINCT track, person::text COLLATE "C", %s::text COLLATE "C" AS subgroup
                    FROM %s q) tracks) numbered
        ORDER BY id$query$,
        CASE WHEN 'subgroup' = ANY (columns) THEN 'subgroup' ELSE 'NULL' END,
        facevw_internal.subquery(labels))
    USING CASE protocol WHEN 'ten-fold' THEN 10 ELSE 2147483647 END, coalesce(seed, 0)
    LOOP
        IF label.track IS NULL OR label.person IS NULL THEN
            RAISE null_value_not_allowed USING
                MESSAGE = coalesce('track "' || label.track || '" has no person', 'a track is NULL'),
                HINT = 'Label every track. Someone who appears once needs a label of their own.';
        ELSIF label.track = previous_track THEN
            RAISE invalid_parameter_value USING
                MESSAGE = pg_catalog.format('track "%s" has more than one person or subgroup', label.track),
                HINT = 'A track''s name must be unique among all people.';
        END IF;
        previous_track := label.track;
        RETURN NEXT label;
    END LOOP;
    IF NOT FOUND THEN
        RAISE data_exception USING MESSAGE = 'there are no labelled tracks',
            HINT = 'The query gave no rows.';
    END IF;
END $$;
COMMENT ON FUNCTION facevw_internal.labels IS 'internal: checks and numbers labelled tracks, and deals folds';

CREATE FUNCTION facevw_internal.limit_labels(labels facevw_internal.label[], most integer, job text)
RETURNS facevw_internal.label[] LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF cardinality(labels) > most THEN
        RAISE program_limit_exceeded USING
            MESSAGE = format('%s takes at most %s tracks, not %s', job, most, cardinality(labels)),
            HINT = 'Keep all the people, with fewer tracks of each.';
    END IF;
    RETURN labels;
END $$;
COMMENT ON FUNCTION facevw_internal.limit_labels IS 'internal: refuses too many tracks before any is encoded';

CREATE FUNCTION facevw_internal.usable_frames(frames text, method text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    columns text[] := facevw_internal.columns_of(frames, 'frames', '{track, person}'::text[]);
    frame text := CASE WHEN coalesce(method = 'embedding', 'embedding' = ANY (columns))
                       THEN 'embedding' ELSE 'image' END;
BEGIN
    IF method IS NULL AND 'image' = ANY (columns) AND 'embedding' = ANY (columns) THEN
        RAISE ambiguous_column USING
            MESSAGE = 'the query for frames has both "image" and "embedding"',
            HINT = 'Select only one of them, or name a method.';
    END IF;
    PERFORM facevw_internal.columns_of(frames, 'frames', ARRAY['track', 'person', frame]);

    -- A blurred image is kept, as it is in a search. So is an embedding of the wrong length: it comes
    -- from the wrong model, and the encoder's error should say so.
    RETURN pg_catalog.format(CASE frame
        WHEN 'image' THEN $query$
            SELECT track, (SELECT q.image FROM %s.facevw_inspect(q.image)
                           WHERE sharpness IS NOT NULL AND problem IS DISTINCT FROM 'image is blank') AS image
            FROM (SELECT track, image::bytea FROM %s q) q$query$
        ELSE $query$
            SELECT track, CASE WHEN '0' <> ANY (embedding) AND '-Infinity' < ALL (embedding)
                                    AND 'Infinity' > ALL (embedding) THEN embedding END AS embedding
            FROM (SELECT track, embedding::real[] FROM %2$s q OFFSET 0) q$query$ END,
        '@extschema@', facevw_internal.subquery(frames));
END $$;
COMMENT ON FUNCTION facevw_internal.usable_frames IS
    'internal: a query for tracks and frames alone, with NULL for a frame that cannot be encoded';

CREATE TYPE facevw_internal.encoded AS (
    id integer, person_id integer, fold integer, words integer[], query facequery,
    signature facesignature, unusable_frames integer
);
COMMENT ON TYPE facevw_internal.encoded IS 'internal: a labelled track, ready to be stored and to be a probe';

CREATE FUNCTION facevw_internal.encode_labelled(codebook text, frames text, labels facevw_internal.label[])
RETURNS SETOF facevw_internal.encoded
LANGUAGE plpgsql STABLE AS $$
DECLARE
    method text := (facevw_internal.codebook_named(codebook)).method;
BEGIN
    RETURN QUERY EXECUTE pg_catalog.format($query$
        SELECT CASE WHEN l.track = t.track THEN l.id ELSE facevw_internal.refuse(
                   'the query for frames gives different tracks each time it runs',
                   'Store its rows in a table first.') END,
               l.person_id, l.fold, t.words::integer[], t.query, t.signature, t.unusable::integer
        FROM (SELECT track::text COLLATE "C", %1$s.facevw_track($1, frame) AS words,
                     %1$s.facevw_track_query($1, frame) AS query, %3$s AS signature,
                     count(*) - pg_catalog.count(frame) AS unusable
              FROM (%2$s OFFSET 0) f (track, frame) GROUP BY 1) t
        FULL JOIN pg_catalog.unnest($2) l ON l.track = t.track
        ORDER BY 1$query$, '@extschema@', facevw_internal.usable_frames(frames, method),
        CASE WHEN facevw_internal.has_signatures(method) THEN '@extschema@.facevw_signature($1, frame)'
             ELSE 'NULL::@extschema@.facesignature' END)
    USING codebook, labels;
END $$;
COMMENT ON FUNCTION facevw_internal.encode_labelled IS 'internal: encodes every labelled track';

