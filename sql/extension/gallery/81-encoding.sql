-- How a gallery encodes its tracks and probes, and when it replaces its codebook.
--
-- A gallery has one method. With the method "embedding" its tracks are ranked by the cosine of their
-- embeddings, through the exact index. With any other, they are found by the words of their pixels.

CREATE FUNCTION facevw_internal.check_method(kept text, given text) RETURNS text
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM facevw_internal.has_signatures(given); -- raises the error for an unknown method
    IF kept <> given THEN
        RAISE data_exception USING MESSAGE = format('the tracks are searched by the method %s, not %s', kept, given),
            HINT = 'Leave the method out, or use another table or case.';
    END IF;
    RETURN coalesce(kept, given);
END $$;
COMMENT ON FUNCTION facevw_internal.check_method IS 'internal: a gallery''s method; an error if another is asked for';

CREATE FUNCTION facevw_internal.check_model(kept text, given text) RETURNS text
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF kept <> given THEN
        RAISE data_exception USING MESSAGE = format('the embeddings are of model "%s", not "%s"', given, kept),
            HINT = 'Embeddings of two models cannot be compared. Use another table or case, or "facevw models move".';
    END IF;
    RETURN coalesce(kept, given);
END $$;
COMMENT ON FUNCTION facevw_internal.check_model IS 'internal: a gallery''s model; an error if another is given';

-- A gallery of embeddings needs its codebook only to count hits, and as the name of its calibration.
-- That codebook is trained on two opposite vectors, so it learns nothing and never has to change.
--
-- A gallery of pixels may start with one photo, which is too little to train on. Shifted copies
-- then count as tracks of their own, until the gallery has grown.
CREATE FUNCTION facevw_internal.train_gallery(codebook text, method text, dimensions integer, images_query text)
RETURNS text LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF method = 'embedding' THEN
        RETURN (@extschema@.facevw_train(codebook, format(
            'SELECT array_fill(side, ARRAY[%s]) AS embedding FROM (VALUES (1), (-1)) s (side)', dimensions))).name;
    END IF;
    BEGIN
        RETURN (@extschema@.facevw_train(codebook, images_query, method)).name;
    EXCEPTION WHEN data_exception THEN
        RETURN (@extschema@.facevw_train(codebook, format(
            'SELECT @extschema@.facevw_crop(image, box(point(0, 0), point(width, height)) + point(shift, shift)) AS image
             FROM (%s LIMIT 1000) given, @extschema@.facevw_inspect(image), generate_series(0, 7) shift', images_query), method)).name;
    END;
END $$;
COMMENT ON FUNCTION facevw_internal.train_gallery IS 'internal: makes a gallery''s codebook, and gives its name';

-- A codebook of pixels that has learned from few tracks is replaced each time the gallery has grown
-- fourfold. After 1,000 tracks it stays, so adding never has to encode a large gallery again. A
-- calibrated one stays too, since its calibration would go with it.
CREATE FUNCTION facevw_internal.is_provisional(codebook text, trained_tracks bigint) RETURNS boolean
LANGUAGE sql STABLE
RETURN (trained_tracks < 1000
        AND NOT EXISTS (SELECT FROM facevw_calibrations c WHERE c.codebook = is_provisional.codebook)) IS TRUE;
COMMENT ON FUNCTION facevw_internal.is_provisional IS 'internal: whether a gallery''s codebook is still to be replaced';

CREATE FUNCTION facevw_internal.retrain_at(codebook text, trained_tracks bigint) RETURNS bigint
LANGUAGE sql STABLE
RETURN CASE WHEN facevw_internal.is_provisional(codebook, trained_tracks) THEN 4 * trained_tracks END;
COMMENT ON FUNCTION facevw_internal.retrain_at IS 'internal: the number of tracks at which it is replaced, or NULL';

CREATE FUNCTION facevw_internal.encode_track(codebook text, method text, faces facevw_internal.face[])
RETURNS TABLE (words facewords, signature facesignature, embedding real[]) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT facevw_track(codebook, f.embedding), facevw_signature(codebook, f.embedding),
           facevw_embedding(f.embedding, f.quality)
    FROM unnest(faces) f HAVING method = 'embedding'
    UNION ALL
    SELECT facevw_track(codebook, f.image),
           facevw_signature(codebook, f.image) FILTER (WHERE facevw_internal.has_signatures(method)), NULL AS embedding
    FROM unnest(faces) f HAVING method <> 'embedding';
END;
COMMENT ON FUNCTION facevw_internal.encode_track IS 'internal: all that a gallery stores to search a track by';

-- The embeddings are the rows of a two-dimensional array.
CREATE FUNCTION facevw_internal.encode_probe(
    codebook text, method text, images bytea[], embeddings real[],
    OUT query facequery, OUT signature facesignature, OUT embedding real[])
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF method = 'embedding' THEN
        SELECT @extschema@.facevw_track_query(codebook, one), @extschema@.facevw_signature(codebook, one),
               @extschema@.facevw_embedding(one)
        INTO query, signature, embedding
        FROM (SELECT ARRAY(SELECT unnest(embeddings[i:i])) AS one FROM generate_subscripts(embeddings, 1) i OFFSET 0) each_one;
    ELSE
        SELECT @extschema@.facevw_track_query(codebook, image),
               @extschema@.facevw_signature(codebook, image) FILTER (WHERE facevw_internal.has_signatures(method))
        INTO query, signature FROM unnest(images) image;
    END IF;
    -- An empty list would say that the person is not there.
    IF cardinality(@extschema@.facevw_query_weights(query)) = 0 THEN
        RAISE data_exception USING MESSAGE = 'the probe has nothing usable in it',
            HINT = 'facevw_inspect says what is wrong with an image.';
    END IF;
END $$;
COMMENT ON FUNCTION facevw_internal.encode_probe IS 'internal: all that a gallery is searched with';

CREATE FUNCTION facevw_internal.calibrated_score(codebook text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN (SELECT CASE WHEN c.scores LIKE '%similarity%' THEN 'similarity' ELSE 'hits' END
            FROM @extschema@.facevw_calibrations c WHERE c.codebook = calibrated_score.codebook);
END $$;
COMMENT ON FUNCTION facevw_internal.calibrated_score IS
    'internal: the codebook''s score that false-positive rates are read from; NULL without a calibration';

CREATE FUNCTION facevw_internal.best_among(
    track_ids bigint[], tracks regclass, codebook text, probe facequery, signature facesignature, wanted integer)
RETURNS bigint[] LANGUAGE sql STABLE
RETURN ARRAY(SELECT track FROM facevw_search_among(
    track_ids, tracks, codebook, probe, wanted, track_column => 'track_id', probe_signature => signature) ORDER BY place);
COMMENT ON FUNCTION facevw_internal.best_among IS 'internal: facevw_search_among, for a table whose key is track_id';

