-- Reference galleries of named people. A gallery is a case with a negative number, so it has members,
-- a log, retention and erasure as any case has, and its row is locked before those of cases.
--
-- A search from a case is saved in that case. The functions that reach across run as the owner.

CREATE FUNCTION casework.open_references(gallery text, metadata jsonb DEFAULT NULL) RETURNS void LANGUAGE sql
RETURN new_case(-nextval('cases_case_id_seq')::integer, gallery, metadata);
COMMENT ON FUNCTION casework.open_references IS 'opens a reference gallery, with the caller as its manager';

CREATE FUNCTION lock_references(gallery text, duties text[]) RETURNS cases LANGUAGE plpgsql AS $$
DECLARE
    it cases := lock_case(gallery, duties);
BEGIN
    IF it.case_id > 0 THEN
        PERFORM refuse('wrong_object_type', format('"%s" is a case, not a reference gallery', gallery),
                       'casework.open_references opens a gallery.');
    END IF;
    RETURN it;
END $$;
COMMENT ON FUNCTION lock_references IS 'lock_case, for a reference gallery';

CREATE FUNCTION require_same_model(refs cases, it cases) RETURNS void LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT refuse('data_exception', format('gallery "%s" is searched by %s, and case "%s" by %s', refs.name,
                      coalesce(model_of(refs), refs.method, 'nothing yet'), it.name, coalesce(model_of(it), it.method, 'nothing yet')),
                  'Both need embeddings of one model. "facevw models move" changes the model of either.')
    WHERE 'image' IN (refs.kind, it.kind) OR model_of(refs) <> model_of(it) OR refs.dimensions <> it.dimensions;
END;
COMMENT ON FUNCTION require_same_model IS 'raises an error if a case''s tracks cannot be compared with a gallery''s';

CREATE FUNCTION set_grant(refs cases, case_name text, is_granted boolean) RETURNS void LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    it cases := (SELECT c FROM cases c WHERE name = case_name AND case_id > 0);
BEGIN
    IF is_granted AND it.case_id IS NOT NULL THEN
        PERFORM require_same_model(refs, it);
        INSERT INTO gallery_grants VALUES (refs.case_id, it.case_id, true)
        ON CONFLICT (case_id, granted_id) DO UPDATE SET active = true;
    ELSE
        UPDATE gallery_grants SET active = false WHERE (case_id, granted_id) = (refs.case_id, it.case_id) AND active;
    END IF;
    IF NOT FOUND THEN
        PERFORM refuse('undefined_object', format('there is no case "%s"%s', case_name, CASE WHEN NOT is_granted THEN ' with this grant' END),
                       'casework.galleries lists the grants.');
    END IF;
    PERFORM append(new_entry(side, CASE WHEN is_granted THEN 'grant references' ELSE 'revoke references' END,
                             summary => jsonb_build_object('gallery', refs.name, 'case', it.name)))
    FROM unnest(ARRAY[refs, it]) side;
END $$;
COMMENT ON FUNCTION set_grant IS 'grants or revokes a locked gallery, and logs that on both sides';

CREATE FUNCTION casework.grant_references(gallery text, case_name text) RETURNS void LANGUAGE sql
RETURN set_grant(lock_references(gallery, '{manager}'), case_name, true);
COMMENT ON FUNCTION casework.grant_references IS 'lets a case''s investigators search a reference gallery';

CREATE FUNCTION casework.revoke_references(gallery text, case_name text) RETURNS void LANGUAGE sql
RETURN set_grant(lock_references(gallery, '{manager}'), case_name, false);
COMMENT ON FUNCTION casework.revoke_references IS 'ends a case''s searches of a gallery; it keeps its saved results';

CREATE FUNCTION granted_galleries() RETURNS integer[] LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
BEGIN
    RETURN ARRAY(SELECT case_id FROM gallery_grants WHERE array_position((SELECT my_cases()), granted_id) IS NOT NULL);
END $$;
COMMENT ON FUNCTION granted_galleries IS 'the galleries whose pictures may be in the saved results of the caller''s cases';

-- A second face is taken for a bystander's only if it is clearly smaller.
CREATE FUNCTION casework_internal.name_photo(gallery text, sha256 text, person text, metadata jsonb) RETURNS text
LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    it cases := lock_references(gallery, '{investigator}');
    photo sources := source_with_hash(it, decode(sha256, 'hex'));
    who persons := (SELECT p FROM persons p WHERE p.case_id = it.case_id AND p.label = person);
    shown tracks[];
    widths float8[];
    holder text;
BEGIN
    SELECT array_agg(t ORDER BY size DESC), array_agg(size ORDER BY size DESC) INTO shown, widths
    FROM tracks t, coalesce((SELECT width(box) FROM frames WHERE frame_id = t.frame_id), 0) size
    WHERE t.source_id = photo.source_id AND t.mark IS NULL;
    holder := (SELECT (SELECT label FROM persons WHERE person_id = l.person_id) FROM person_tracks l
               WHERE l.track_id = (shown[1]).track_id AND l.link = 'investigator');
    IF shown IS NULL THEN
        RETURN 'the gallery has no face from it';
    ELSIF widths[1] <= 1.5 * widths[2] THEN
        RETURN 'it shows several faces of about one size; crop it to the person';
    ELSIF holder <> person THEN
        RETURN format('the gallery has this photo as person "%s"', holder);
    END IF;
    PERFORM link(it, CASE WHEN who.person_id IS NULL THEN new_person(it, person, NULL) ELSE who END, shown[1]);
    UPDATE tracks SET mark = 'bystander' WHERE track_id = ANY (ARRAY(SELECT track_id FROM unnest(shown[2:])));
    IF photo.metadata IS DISTINCT FROM metadata THEN
        PERFORM casework.describe_source(gallery, photo.name, metadata => metadata);
    END IF;
    RETURN NULL;
END $$;
COMMENT ON FUNCTION casework_internal.name_photo IS 'internal: gives an ingested photo to a person of a gallery, or says why it cannot';

-- The lock conflicts only with lock_for_erasure, so no search saves a reference that is being erased.
CREATE FUNCTION granted_gallery(it cases, gallery text) RETURNS cases LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    refs cases;
BEGIN
    SELECT * INTO refs FROM cases c
    WHERE name = gallery AND (SELECT active FROM gallery_grants WHERE (case_id, granted_id) = (c.case_id, it.case_id))
    FOR KEY SHARE;
    IF NOT FOUND THEN
        PERFORM refuse('undefined_object', format('case "%s" has not been granted a gallery "%s"', it.name, gallery),
                       'The gallery''s manager calls casework.grant_references.');
    ELSIF refs.state <> 'open' THEN
        PERFORM refuse('object_not_in_prerequisite_state', format('gallery "%s" is %s', gallery, refs.state),
                       'Its manager can reopen a closed gallery with casework.reopen_case.');
    END IF;
    PERFORM require_same_model(refs, it);
    RETURN refs;
END $$;
COMMENT ON FUNCTION granted_gallery IS 'a gallery that a case may search, or an error';

-- A track that has no person yet is listed under its own name, or it would be missed.
CREATE FUNCTION best_references(q question, wanted integer) RETURNS TABLE (track_id bigint, label text, place bigint)
LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
DECLARE
    depth integer := 4 * wanted;
    ranked bigint[];
    labels text[];
BEGIN
    LOOP
        ranked := best_for_probes(q, depth);
        labels := ARRAY(SELECT coalesce(
            (SELECT (SELECT label FROM persons WHERE person_id = l.person_id) FROM person_tracks l
             WHERE track_id = id AND link = 'investigator'), (SELECT name FROM tracks WHERE track_id = id)) FROM unnest(ranked) id);
        EXIT WHEN cardinality(ranked) < depth OR (SELECT count(DISTINCT one) FROM unnest(labels) one) >= wanted;
        depth := 4 * depth;
    END LOOP;
    RETURN QUERY SELECT ranked[min(nth)], one, row_number() OVER (ORDER BY min(nth))
                 FROM unnest(labels) WITH ORDINALITY listed (one, nth) GROUP BY one ORDER BY 3 LIMIT wanted;
END $$;
COMMENT ON FUNCTION best_references IS 'the best track of each of a gallery''s best people';

CREATE FUNCTION with_references(
    q question, refs cases, image bytea, embedding float8[], track text, person text, wanted integer)
RETURNS question LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
DECLARE
    own cases := q.it;
    track_ids bigint[];
    labels text[];
BEGIN
    q.it := refs;
    q := with_gallery(q);
    refs := q.it;
    -- The probe is found in the case, which may have no tracks, and is encoded as the gallery's tracks are.
    q.it := jsonb_populate_record(refs, jsonb_build_object('case_id', own.case_id, 'name', own.name));
    q := with_probe_or_person(q, image, embedding, track, person);
    q.it := refs;
    SELECT array_agg(track_id ORDER BY place), array_agg(label ORDER BY place) INTO track_ids, labels FROM best_references(q, wanted);
    q := with_results(q, track_ids, ARRAY(SELECT generate_subscripts(track_ids, 1)));
    q.results := ARRAY(SELECT jsonb_populate_record(r, jsonb_build_object('case_id', own.case_id, 'track', labels[r.place]))
                       FROM unnest(q.results) r);
    RETURN q;
END $$;
COMMENT ON FUNCTION with_references IS 'with_results, for the people of a gallery; a result''s "track" is the person''s label';

CREATE FUNCTION log_in_gallery(refs cases, q question) RETURNS void LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    PERFORM append(new_entry(refs, 'search from case', (q.entry).purpose,
                             jsonb_build_object('case', (q.it).name, 'search', (q.entry).entry), (q.entry).authorisation));
END $$;
COMMENT ON FUNCTION log_in_gallery IS 'tells a gallery''s log who has searched it, from which case and why';

CREATE FUNCTION casework.search_references(
    case_name text, purpose text, authorisation text, gallery text, image bytea DEFAULT NULL,
    embedding float8[] DEFAULT NULL, track text DEFAULT NULL, person text DEFAULT NULL, candidates integer DEFAULT 10,
    origin jsonb DEFAULT NULL)
RETURNS SETOF casework.candidate LANGUAGE plpgsql ROWS 10 AS $$
DECLARE
    q question := begin_question(case_name, 'search references', purpose, authorisation);
    refs cases := granted_gallery(q.it, gallery);
BEGIN
    q := with_details(with_origin(q, origin, num_nonnulls(track, person) = 0),
                      jsonb_build_object('gallery', gallery, 'candidates', require_count(candidates)));
    PERFORM log_in_gallery(refs, q);
    RETURN QUERY SELECT * FROM answer(with_references(q, refs, image, embedding, track, person, candidates));
END $$;
COMMENT ON FUNCTION casework.search_references IS 'the people of a reference gallery most like a probe, each once; logged on both sides';

