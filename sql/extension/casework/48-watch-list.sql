-- The watch list: probes that new tracks are checked against.

CREATE FUNCTION casework.watch(
    case_name text, purpose text, authorisation text, name text,
    image bytea DEFAULT NULL, embedding float8[] DEFAULT NULL, track text DEFAULT NULL)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    it cases := lock_case(case_name, '{investigator}');
    q question := begin_question(case_name, 'watch', purpose, authorisation);
BEGIN
    q := with_details(with_probe(with_gallery(q), image, embedding::real[], track),
                      jsonb_build_object('watch', name));
    INSERT INTO watches (case_id, name, authorisation, track_id, embeddings, image)
    VALUES (it.case_id, require_text(name, 'name'), authorisation, q.probe_track_id, (q.about).embeddings, image)
    ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN
        PERFORM refuse('duplicate_object', format('"%s" is on the watch list already', name),
                       'casework.unwatch takes it off.');
    END IF;
    PERFORM append(q.entry, q.about);
END $$;
COMMENT ON FUNCTION casework.watch IS 'puts a probe on the case''s watch list; logged';

CREATE FUNCTION casework.unwatch(case_name text, name text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    it cases := lock_case(case_name, '{investigator,manager}');
BEGIN
    DELETE FROM watches w WHERE w.case_id = it.case_id AND w.name = unwatch.name;
    IF NOT FOUND THEN
        PERFORM refuse('undefined_object', format('"%s" is not on the watch list', name),
                       'casework.watch_list shows it.');
    END IF;
    PERFORM log_change(it, 'unwatch', jsonb_build_object('watch', name));
END $$;
COMMENT ON FUNCTION casework.unwatch IS 'takes a probe off the watch list';

-- Additions lock their case, so its tracks commit in the order of their numbers.
CREATE FUNCTION with_watch(q question, watched watches, min_likeness float8) RETURNS question
LANGUAGE plpgsql STABLE AS $$
DECLARE
    checked bigint := (SELECT coalesce(max(last_revision), 0) FROM particulars
                       WHERE case_id = watched.case_id AND watch_id = watched.watch_id);
    about particulars;
BEGIN
    q := with_person(q, watched.image, watched.embeddings, (SELECT name FROM tracks WHERE track_id = watched.track_id),
                     min_likeness);
    q := with_details(q, jsonb_build_object('watch', watched.name, 'watch_authorisation', watched.authorisation));
    about := q.about;
    about.watch_id := watched.watch_id;
    about.last_revision := (SELECT max(coalesce(revision, track_id)) FROM tracks WHERE case_id = watched.case_id);
    q.about := about;
    RETURN with_results(q, array_remove(alike(q, checked), watched.track_id));
END $$;
COMMENT ON FUNCTION with_watch IS 'with_results, for the tracks like a watched probe that are new since its last check';

CREATE FUNCTION casework.check_watch_list(
    case_name text, purpose text, authorisation text, min_likeness float8 DEFAULT NULL)
RETURNS SETOF casework.candidate LANGUAGE plpgsql ROWS 10 AS $$
DECLARE
    it cases := find_case(case_name, '{investigator}');
    watched watches;
    q question;
BEGIN
    FOR watched IN SELECT * FROM watches WHERE case_id = it.case_id ORDER BY name COLLATE "C" LOOP
        q := begin_question(case_name, 'check watch list', purpose, authorisation);
        RETURN QUERY SELECT * FROM answer(with_watch(q, watched, min_likeness));
    END LOOP;
    IF NOT FOUND THEN
        PERFORM refuse('no_data_found', format('case "%s" has an empty watch list', case_name),
                       'casework.watch adds a probe.');
    END IF;
END $$;
COMMENT ON FUNCTION casework.check_watch_list IS
    'tracks added or corrected since the last check that are like a watched probe; logs a search for each probe';

