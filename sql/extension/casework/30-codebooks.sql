-- A case is a gallery, with a method, a model and a codebook of its own, so nothing that happens in
-- one case changes another's answers. The core's gallery layer says how tracks are encoded and when
-- a codebook is replaced. These functions run as the owner, since they need rights on the core.

CREATE FUNCTION refresh_tracks(it cases, track_ids bigint[]) RETURNS void LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    UPDATE tracks t SET (frames, start_seconds, end_seconds, frame_id, words, signature, embedding, raw_signature) = (
        SELECT cardinality(own.faces), own.start_seconds, own.end_seconds, own.best, e.*, raw_signature(e.embedding)
        FROM (SELECT min(f.start_seconds) AS start_seconds, max(f.end_seconds) AS end_seconds,
                     (array_agg(f.frame_id ORDER BY facevw_internal.frame_rank(f.image, f.quality, f.confidence, f.box) DESC,
                                f.frame))[1] AS best,
                     array_agg(facevw_internal.face(image => CASE it.kind WHEN 'image' THEN f.image END,
                                                    embedding => f.embedding, quality => f.quality)) AS faces
              FROM frames f WHERE f.track_id = t.track_id) own,
             facevw_internal.encode_track(it.codebook, it.method, own.faces) e)
    WHERE t.track_id = ANY (track_ids);
END $$;
COMMENT ON FUNCTION refresh_tracks IS 'brings tracks into line with their frames';

CREATE FUNCTION drop_if_unused(automatic text) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    SELECT drop_codebook(name) FROM codebooks
    WHERE name = automatic AND name ~ '^casework-(image|embedding)-[0-9a-f]{16}$'
      AND name NOT IN (SELECT codebook FROM cases WHERE codebook = automatic
                       UNION ALL SELECT codebook FROM galleries WHERE codebook = automatic);
END;
COMMENT ON FUNCTION drop_if_unused IS 'drops a codebook that casework has trained, once no case has it';

CREATE FUNCTION switch_codebook(it cases, chosen text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    former text := it.codebook;
BEGIN
    it.method := coalesce((find_codebook(chosen)).method, it.method,
                          CASE it.kind WHEN 'image' THEN 'whitened' ELSE 'embedding' END);
    it.codebook := chosen;
    it.trained_tracks := NULL;
    IF chosen IS NULL AND it.tracks > 0 THEN
        it.trained_tracks := CASE it.kind WHEN 'image' THEN it.tracks END;
        it.codebook := facevw_internal.train_gallery(new_id('casework-' || it.kind || '-'), it.method, it.dimensions, format(
            'SELECT name AS track, image FROM casework_store.tracks t, LATERAL (SELECT image FROM casework_store.frames
             WHERE track_id = t.track_id ORDER BY frame) f WHERE case_id = %s ORDER BY name', it.case_id));
    END IF;
    UPDATE cases SET (method, codebook, trained_tracks) = (it.method, it.codebook, it.trained_tracks)
    WHERE case_id = it.case_id;
    PERFORM refresh_tracks(it, ARRAY(SELECT track_id FROM tracks WHERE case_id = it.case_id));
    PERFORM drop_if_unused(former);
END $$;
COMMENT ON FUNCTION switch_codebook IS 'encodes a locked case again, with the chosen codebook or a new one of its own';

-- A codebook that 0.1.0 trained across cases is handed on only for the sake of its calibration.
CREATE FUNCTION shared_codebook(it cases) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT b.name FROM galleries g JOIN codebooks b ON b.name = g.codebook
        WHERE g.kind = it.kind AND (g.trained_tracks IS NULL OR b.calibrated_score IS NOT NULL)
          AND (b.method <> it.method OR b.dimensions <> it.dimensions OR g.model <> it.model) IS NOT TRUE);
COMMENT ON FUNCTION shared_codebook IS 'the codebook that was chosen for all cases, if it suits this one';

CREATE FUNCTION finish_tracks(it cases, track_ids bigint[], added integer) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    UPDATE cases SET (kind, model, dimensions, tracks) = (it.kind, it.model, it.dimensions, tracks + added)
    WHERE case_id = it.case_id RETURNING * INTO it;
    IF (find_codebook(it.codebook)).name IS NULL THEN
        PERFORM switch_codebook(it, shared_codebook(it));
    ELSIF it.tracks >= facevw_internal.retrain_at(it.codebook, it.trained_tracks) THEN
        PERFORM switch_codebook(it, NULL);
    ELSE
        PERFORM refresh_tracks(it, track_ids);
    END IF;
    PERFORM check_arrivals(it, track_ids);
END $$;
COMMENT ON FUNCTION finish_tracks IS 'counts and encodes tracks whose frames have changed, and shows them to the watches';

CREATE FUNCTION encode_probe(it cases, images bytea[], embeddings real[],
                             OUT query query, OUT signature signature, OUT embedding real[])
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
BEGIN
    SELECT * INTO query, signature, embedding FROM facevw_internal.encode_probe(it.codebook, it.method, images, embeddings);
END $$;
COMMENT ON FUNCTION encode_probe IS 'a probe from images, or from a two-dimensional array of embeddings';

-- In 0.1.0 all cases of a kind shared a model and a codebook, and tracks had no embedding. The update
-- calls this for every case. A restore runs no update, so there the case's first use calls it.
CREATE FUNCTION adopt_case(of_case integer) RETURNS void LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    it cases;
    shared galleries;
BEGIN
    SELECT * INTO it FROM cases WHERE case_id = of_case AND kind IS NOT NULL AND method IS NULL;
    IF FOUND THEN
        SELECT * INTO shared FROM galleries WHERE kind = it.kind;
        UPDATE cases SET model = shared.model, codebook = shared.codebook, method = (find_codebook(shared.codebook)).method,
            dimensions = (SELECT cardinality(embedding) FROM frames WHERE case_id = of_case AND it.kind = 'embedding' LIMIT 1)
        WHERE case_id = of_case RETURNING * INTO it;
        IF it.method IS NULL OR facevw_internal.is_provisional(it.codebook, shared.trained_tracks) THEN
            PERFORM switch_codebook(it, NULL);
        ELSIF it.kind = 'embedding' THEN
            PERFORM refresh_tracks(it, ARRAY(SELECT track_id FROM tracks WHERE case_id = of_case));
        END IF;
    END IF;
END $$;
COMMENT ON FUNCTION adopt_case IS 'gives a locked case of 0.1.0 its own method, model, codebook and embeddings';

CREATE FUNCTION drop_unused_codebooks() RETURNS void LANGUAGE sql
BEGIN ATOMIC
    DELETE FROM galleries g WHERE trained_tracks IS NOT NULL AND facevw_internal.calibrated_score(codebook) IS NULL
    AND NOT EXISTS (SELECT FROM cases c WHERE c.kind = g.kind AND c.method IS NULL);
    SELECT drop_if_unused(name) FROM codebooks;
END;
COMMENT ON FUNCTION drop_unused_codebooks IS 'drops the codebooks that 0.1.0 trained, once no case needs them';

CREATE FUNCTION casework.use_codebook(codebook text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    book codebooks;
    of_kind text;
BEGIN
    PERFORM require_read_committed();
    LOCK cases IN EXCLUSIVE MODE; -- questions go on
    PERFORM facevw_internal.codebook_named(codebook); -- raises the error for an unknown one
    book := find_codebook(codebook);
    of_kind := CASE book.method WHEN 'embedding' THEN 'embedding' ELSE 'image' END;
    PERFORM adopt_case(case_id) FROM cases WHERE kind = of_kind;
    DELETE FROM galleries WHERE kind = of_kind;
    INSERT INTO galleries VALUES (of_kind, book.name);
    PERFORM switch_codebook(c, book.name)
    FROM unnest(ARRAY(SELECT c FROM cases c WHERE kind = of_kind AND (dimensions <> book.dimensions) IS NOT TRUE)) c;
    PERFORM drop_unused_codebooks();
END $$;
COMMENT ON FUNCTION casework.use_codebook IS 'for superusers: encodes all cases that it suits with a codebook';

