-- The steps of a logged question: begin_question, then the STABLE functions with_..., then answer.
-- Those in between go into one statement, so that they share a snapshot: a retraining that commits
-- meanwhile changes neither the codebook nor the words.

CREATE TYPE probe AS (track_id bigint, query query, signature signature, embedding real[], width integer);
COMMENT ON TYPE probe IS 'a photo or a track to compare with; a person has one for each of their tracks';

CREATE TYPE question AS (
    it cases, entry log, about particulars, book codebooks,
    query query, signature signature, embedding real[], probe_track_id bigint,
    source_ids bigint[], seen_from timestamptz, seen_until timestamptz,
    source_names text[], named_ids bigint[], results results[], probes probe[], index_share float8
);
COMMENT ON TYPE question IS 'a question while it is answered';

CREATE FUNCTION begin_question(case_name text, action text, purpose text, authorisation text)
RETURNS question LANGUAGE plpgsql AS $$
DECLARE
    q question;
BEGIN
    q.it := find_case(case_name, '{investigator}');
    IF (q.it).kind IS NOT NULL AND (q.it).method IS NULL THEN
        q.it := lock_case(case_name, '{investigator}'); -- which adopts a restored case of 0.1.0
    END IF;
    q.entry := new_entry(q.it, action, require_text(purpose, 'purpose'), NULL, require_text(authorisation, 'authorisation reference'));
    q.about := subject('{}');
    PERFORM announce(q.entry, case_name);
    RETURN q;
END $$;
COMMENT ON FUNCTION begin_question IS 'checks the right to ask, and tells the server log';

CREATE FUNCTION with_gallery(q question) RETURNS question LANGUAGE plpgsql STABLE AS $$
DECLARE
    it cases := (SELECT c FROM cases c WHERE case_id = (q.it).case_id);
    book codebooks := find_codebook(it.codebook);
BEGIN
    IF it.tracks = 0 OR book.name IS NULL THEN
        PERFORM refuse('object_not_in_prerequisite_state',
                       format('case "%s" has no tracks, or no codebook, to search with', it.name),
                       'facevw ingest --case and facevw load --case add tracks.');
    END IF;
    IF (q.about).details ->> 'probe_model' <> coalesce(it.model, '') THEN
        PERFORM facevw_internal.check_model(model_of(it), (q.about).details ->> 'probe_model');
    END IF;
    q.entry.summary := jsonb_build_object(
        'codebook', book.name, 'tag', book.tag, 'codebook_digest', book.digest, 'method', book.method,
        'grid', CASE WHEN NOT book.global_index THEN book.grid END, 'case_tracks', it.tracks, 'model', it.model,
        'similarity_of', CASE it.kind WHEN 'image' THEN 'signatures' ELSE 'embeddings' END);
    q.it := it;
    q.book := book;
    q.index_share := CASE WHEN it.kind = 'embedding' AND it.tracks > 1000 AND to_regclass('tracks_by_embedding_' || it.dimensions) IS NOT NULL
                          THEN share_of_index(it) END;
    RETURN with_details(q, jsonb_build_object(
        'marked_tracks', (SELECT nullif(count(*), 0) FROM tracks WHERE case_id = it.case_id AND mark IS NOT NULL)));
END $$;
COMMENT ON FUNCTION with_gallery IS 'finds the case''s codebook, and notes it for the log';

CREATE FUNCTION with_details(q question, details jsonb) RETURNS question LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    q.about.details := (q.about).details || jsonb_strip_nulls(details);
    RETURN q;
END $$;
COMMENT ON FUNCTION with_details IS 'notes arguments for the log';

-- Only the caller knows the file of a photo. Reports cast these details, so they are checked here.
CREATE FUNCTION with_origin(q question, origin jsonb, is_photo boolean) RETURNS question LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF origin IS NULL THEN
        RETURN q;
    ELSIF NOT is_photo OR jsonb_typeof(origin) <> 'object' OR origin - '{file,sha256,box,seconds,model}'::text[] <> '{}'
          OR origin ->> 'sha256' !~ '^[0-9a-f]{64}$' OR NOT abs((origin ->> 'seconds')::float8) < 1e9 THEN
        PERFORM refuse('invalid_parameter_value', 'the origin is malformed, or the probe is a track or a person',
                       'It describes a photo, with the keys file, sha256 (in lower-case hex), box, seconds and model.');
    END IF;
    RETURN with_details(q, jsonb_build_object(
        'probe_file', origin ->> 'file', 'probe_file_sha256', origin ->> 'sha256', 'probe_box', (origin ->> 'box')::box,
        'probe_seconds', (origin ->> 'seconds')::float8, 'probe_model', origin ->> 'model'));
END $$;
COMMENT ON FUNCTION with_origin IS 'notes where a photo came from, and which model made its embedding';

CREATE FUNCTION with_probe(q question, image bytea, embeddings real[], track text) RETURNS question
LANGUAGE plpgsql STABLE AS $$
DECLARE
    about particulars := q.about;
    images bytea[] := ARRAY[image];
    stored tracks;
    shown frames;
BEGIN
    IF track IS NOT NULL AND num_nonnulls(image, embeddings) = 0 THEN
        stored := find_track(q.it, track);
        q.probe_track_id := stored.track_id;
        about.track_ids := ARRAY[stored.track_id];
        about.frame_id := stored.frame_id;
        SELECT * INTO shown FROM frames WHERE frame_id = stored.frame_id;
        about.image := shown.image;
        SELECT about.details || jsonb_build_object(
                   'track', track, 'probe_file', concat_ws('/', name, CASE WHEN sha256 IS NULL THEN shown.file END),
                   'probe_file_sha256', encode(sha256, 'hex'), 'probe_box', shown.box, 'probe_seconds', shown.seconds)
        INTO about.details FROM sources WHERE source_id = stored.source_id;
        embeddings := ARRAY[stored.embedding];
        images := ARRAY(SELECT f.image FROM frames f WHERE f.track_id = stored.track_id AND stored.kind = 'image');
    ELSIF track IS NULL AND (CASE (q.it).kind WHEN 'image' THEN image IS NOT NULL
                                  ELSE cardinality(embeddings) > 0 END) THEN
        IF (q.it).kind = 'embedding' AND image IS NOT NULL AND image_problem(image) IS NOT NULL THEN
            PERFORM refuse('data_exception', image_problem(image), 'Reviewers are shown this image.');
        END IF;
        embeddings := CASE array_ndims(embeddings) WHEN 1 THEN ARRAY[embeddings] ELSE embeddings END;
        about.image := image;
        about.embeddings := embeddings;
    ELSE
        PERFORM refuse('invalid_parameter_value',
                       format('the probe must be either an %s or a track', (q.it).kind),
                       format('Case "%s" is searched by %s. facevw search --case takes a photo.',
                              (q.it).name, (q.it).kind));
    END IF;
    SELECT * INTO q.query, q.signature, q.embedding FROM encode_probe(q.it, images, embeddings);
    q.probes := ARRAY[ROW(q.probe_track_id, q.query, q.signature, q.embedding, width(shown.box))::probe];
    about.details := jsonb_strip_nulls(about.details || jsonb_build_object('probe_picture_sha256', encode(sha256(about.image), 'hex')));
    q.about := about;
    RETURN q;
END $$;
COMMENT ON FUNCTION with_probe IS 'encodes the probe, and notes it for the log';

-- A person's first track stands for them in the log and before reviewers. Each of their tracks is a
-- probe of its own, since the mean of a frontal face and a profile may be like neither.
CREATE FUNCTION with_probe_or_person(q question, image bytea, embedding float8[], track text, person text)
RETURNS question LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    who persons;
    own bigint[];
BEGIN
    IF person IS NULL THEN
        RETURN with_probe(q, image, embedding::real[], track);
    END IF;
    who := find_person(q.it, person);
    own := firm_tracks(who);
    IF num_nonnulls(image, embedding, track) > 0 THEN
        PERFORM refuse('invalid_parameter_value', 'both a person and another probe were given', 'Give one of them.');
    ELSIF own = '{}' THEN
        PERFORM refuse('object_not_in_prerequisite_state', format('person "%s" has no track that is more than suggested', person),
                       'casework.link_track gives them one.');
    END IF;
    q := with_probe(with_details(q, about_person(who) || jsonb_build_object('person_tracks', cardinality(own))),
                    NULL, NULL, (SELECT name FROM tracks WHERE track_id = own[1]));
    q.probes := q.probes || ARRAY(
        SELECT ROW(id, CASE t.kind WHEN 'image' THEN (encode_probe(q.it, ARRAY(SELECT f.image FROM frames f WHERE f.track_id = id), NULL)).query END,
                   t.signature, t.embedding, (SELECT width(box) FROM frames WHERE frame_id = t.frame_id))::probe
        FROM unnest(own[2:]) id, LATERAL (SELECT * FROM tracks WHERE track_id = id OFFSET 0) t);
    RETURN q;
END $$;
COMMENT ON FUNCTION with_probe_or_person IS 'with_probe, where the probe may also be a person';

CREATE FUNCTION with_filters(
    q question, source_names text[], cameras text[] DEFAULT NULL, locations text[] DEFAULT NULL,
    seen_from timestamptz DEFAULT NULL, seen_until timestamptz DEFAULT NULL, source_metadata jsonb DEFAULT NULL)
RETURNS question LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF num_nonnulls(source_names, cameras, locations, seen_from, seen_until, source_metadata) = 0 THEN
        RETURN q;
    END IF;
    q.named_ids := ARRAY(SELECT find_source(q.it, name) FROM unnest(source_names) name);
    SELECT array_agg(source_id) INTO q.source_ids FROM sources
    WHERE case_id = (q.it).case_id
      AND (source_names IS NULL OR name = ANY (source_names))
      AND (cameras IS NULL OR camera = ANY (cameras))
      AND (locations IS NULL OR location = ANY (locations))
      AND (source_metadata IS NULL OR metadata @> source_metadata);
    IF q.source_ids IS NULL THEN
        PERFORM refuse('no_data_found', 'no source passes the filters', 'casework.sources lists them.');
    END IF;
    q.source_names := source_names;
    q.seen_from := seen_from;
    q.seen_until := seen_until;
    RETURN with_details(q, jsonb_build_object(
        'sources', cardinality(source_names), 'cameras', cameras, 'locations', locations,
        'seen_from', seen_from, 'seen_until', seen_until, 'source_metadata', source_metadata));
END $$;
COMMENT ON FUNCTION with_filters IS 'narrows a question to some sources and a span of time';

-- A source without a recording start may be from any time.
CREATE FUNCTION passing_tracks(seen_from timestamptz, seen_until timestamptz) RETURNS SETOF tracks LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM tracks t
    WHERE num_nulls(t.mark) <> 0 -- with IS NULL, the planner would expect one row in 200
      AND (seen_from IS NULL AND seen_until IS NULL OR (
          SELECT s.started_at IS NULL
              OR true_time(s.started_at, t.end_seconds) >= coalesce(seen_from, '-infinity')
                 AND true_time(s.started_at, t.start_seconds) <= coalesce(seen_until, 'infinity')
          FROM sources s WHERE s.source_id = t.source_id));
END;
COMMENT ON FUNCTION passing_tracks IS 'the tracks of any case that overlap a span of time, and have no mark';

-- With any filter, the question lists its sources, and the index on the case would only add work.
CREATE FUNCTION tracks_in(q question) RETURNS SETOF tracks LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM passing_tracks(NULL, NULL) WHERE q.source_ids IS NULL AND case_id = (q.it).case_id
    UNION ALL SELECT * FROM passing_tracks(q.seen_from, q.seen_until) WHERE q.source_ids IS NOT NULL AND source_id = ANY (q.source_ids);
END;
COMMENT ON FUNCTION tracks_in IS 'the tracks that a question is about';

CREATE FUNCTION likeness(embedding real[], signature signature, other_embedding real[], other_signature signature)
RETURNS real LANGUAGE sql IMMUTABLE
RETURN CASE WHEN embedding IS NULL THEN similarity(signature, other_signature)
            ELSE (1 - distance(embedding, other_embedding))::real END;
COMMENT ON FUNCTION likeness IS 'the cosine of two embeddings or, in a case of pixels, of two signatures';

CREATE FUNCTION best_likeness(probes probe[], of_embedding real[], of_signature signature) RETURNS real
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    one probe;
    best real;
BEGIN
    FOREACH one IN ARRAY probes LOOP
        best := greatest(best, likeness(one.embedding, one.signature, of_embedding, of_signature));
    END LOOP;
    RETURN best;
END $$;
COMMENT ON FUNCTION best_likeness IS 'a track''s likeness to the probe that is most like it';

