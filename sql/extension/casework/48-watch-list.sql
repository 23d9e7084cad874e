-- The watch list: probes that new tracks are checked against as they arrive. A hit is a saved result
-- of such a check, and what became of it is in the log, so both are vouched for and erased as any record is.

CREATE FUNCTION warn_unchecked(watch text) RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
    RAISE WARNING 'new footage is not checked against "%", since min_likeness has no default in this case', watch
        USING HINT = 'Give the watch a min_likeness, or call casework.check_watch_list with one.';
END $$;
COMMENT ON FUNCTION warn_unchecked IS 'says that only check_watch_list compares a watch';

CREATE FUNCTION casework.watch(
    case_name text, purpose text, authorisation text, name text,
    image bytea DEFAULT NULL, embedding float8[] DEFAULT NULL, track text DEFAULT NULL,
    person text DEFAULT NULL, min_likeness float8 DEFAULT NULL)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    it cases := lock_case(case_name, '{investigator}');
    q question := begin_question(case_name, 'watch', purpose, authorisation);
BEGIN
    PERFORM require_likeness(min_likeness);
    q := with_details(with_probe_or_person(with_gallery(q), image, embedding, track, person),
                      jsonb_build_object('watch', name, 'min_likeness', min_likeness));
    IF (threshold_for(it, min_likeness, 0.01, '{NULL}', '{NULL}')).min_likeness IS NULL THEN
        PERFORM refuse('invalid_parameter_value', format('min_likeness has no default for the model %s', it.model),
                       'Give the watch one, such as the upper of the "thresholds" in the model''s descriptor.')
        WHERE it.model IS NOT NULL;
        PERFORM warn_unchecked(name);
    END IF;
    INSERT INTO watches (case_id, name, authorisation, track_id, embeddings, image, person_id, min_likeness, embedding, width)
    VALUES (it.case_id, require_text(name, 'name'), authorisation, CASE WHEN person IS NULL THEN q.probe_track_id END,
            (q.about).embeddings, image, (q.about).details ->> 'person_id', min_likeness,
            CASE WHEN q.probe_track_id IS NULL THEN q.embedding END, (probe_widths(q))[1])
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

CREATE FUNCTION watch_probes(it cases) RETURNS TABLE (watch_id bigint, one probe) LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    WITH own AS (SELECT * FROM watches WHERE case_id = it.case_id)
    SELECT watch_id, ROW(t.track_id, NULL, t.signature, t.embedding, (SELECT width(box) FROM frames WHERE frame_id = t.frame_id))::probe
    FROM (SELECT watch_id, track_id FROM own
          UNION ALL SELECT watch_id, picture FROM own
                    JOIN pictures_of(it.case_id, ARRAY(SELECT DISTINCT person_id FROM own)) USING (person_id)) watched,
         LATERAL (SELECT * FROM tracks WHERE track_id = watched.track_id OFFSET 0) t
    WHERE t.case_id = it.case_id
    UNION ALL
    SELECT watch_id, ROW(NULL, NULL, NULL, embedding, width)::probe FROM own WHERE embedding IS NOT NULL
    UNION ALL
    SELECT watch_id, ROW(NULL, NULL, e.signature, e.embedding, CASE WHEN e.embedding IS NOT NULL THEN facevw_internal.face_width(image) END)::probe
    FROM (SELECT * FROM own WHERE num_nonnulls(track_id, person_id, embedding) = 0 OFFSET 0) photo,
         encode_probe(it, ARRAY[image], embeddings) e;
END $$;
COMMENT ON FUNCTION watch_probes IS 'all that a case''s watches are compared by';

CREATE FUNCTION with_watch(q question, watched watches) RETURNS question LANGUAGE plpgsql STABLE AS $$
BEGIN
    q := with_probe_or_person(with_gallery(q), watched.image, watched.embeddings, (SELECT name FROM tracks WHERE track_id = watched.track_id),
                              (SELECT label FROM persons WHERE person_id = watched.person_id));
    q.about.watch_id := watched.watch_id;
    RETURN with_details(q, jsonb_build_object('watch', watched.name, 'watch_authorisation', watched.authorisation));
END $$;
COMMENT ON FUNCTION with_watch IS 'takes a watch as the probe';

-- All watches share one allowance of strangers, which is reckoned on the whole case. So the
-- threshold is the same however the footage is divided into files.
CREATE FUNCTION watch_thresholds(q question, min_likeness float8)
RETURNS TABLE (watch_id bigint, probes probe[], bound float8, rate float8) LANGUAGE plpgsql STABLE SET enable_nestloop = off AS $$
#variable_conflict use_column
DECLARE
    widths integer[] := sample_widths(q);
BEGIN
    RETURN QUERY
    WITH each_watch AS (
        SELECT watch_id, array_agg(one) AS probes, array_agg((one).width ORDER BY (one).width) AS probe_widths,
               sum(count(*)) OVER () AS all_probes,
               coalesce(watch_thresholds.min_likeness, (SELECT w.min_likeness FROM watches w WHERE w.watch_id = p.watch_id)) AS given
        FROM watch_probes(q.it) p GROUP BY watch_id
    ), kinds AS MATERIALIZED (
        SELECT array_agg(watch_id) AS ids, threshold_for(
            q.it, given, finding_rate(count_searched(q) * all_probes::float8), probe_widths, widths) AS chosen
        FROM each_watch GROUP BY given, probe_widths, all_probes
    )
    SELECT watch_id, probes, (chosen).min_likeness, (chosen).rate
    FROM each_watch JOIN (SELECT unnest(ids) AS watch_id, chosen FROM kinds) k USING (watch_id);
END $$;
COMMENT ON FUNCTION watch_thresholds IS 'each watch''s probes, its least likeness, and the share of strangers that reach it';

CREATE FUNCTION with_hits(q question, bound float8, strangers float8, track_ids bigint[]) RETURNS question LANGUAGE sql STABLE
RETURN with_results(with_details(q, jsonb_build_object('min_likeness', bound, 'expected_strangers', round(strangers::numeric, 3))),
                    in_order_of_time(ARRAY(SELECT unnest(track_ids) EXCEPT SELECT track_id FROM unnest(q.probes))));
COMMENT ON FUNCTION with_hits IS 'with_results, for the tracks that a watch has found';

CREATE FUNCTION like_any(probes probe[], bound float8, arrived probe[]) RETURNS bigint[] LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    one probe;
    listed bigint[] := '{}';
BEGIN
    FOREACH one IN ARRAY probes LOOP
        listed := listed || ARRAY(SELECT (new).track_id FROM (SELECT unnest(arrived) AS new) each_track
                                  WHERE likeness(one.embedding, one.signature, (new).embedding, (new).signature) >= bound);
    END LOOP;
    RETURN ARRAY(SELECT unnest(listed) EXCEPT SELECT track_id FROM unnest(probes));
END $$;
COMMENT ON FUNCTION like_any IS 'those of the arrived tracks that reach a likeness to one of the probes';

-- Only a watch with a hit gets a search of its own in the log. One more entry counts all that was checked.
CREATE FUNCTION check_arrivals(it cases, track_ids bigint[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    q question;
    arrived probe[];
    checked record;
    watched watches;
    hit_ids bigint[];
    watch_count integer := 0;
BEGIN
    IF NOT EXISTS (SELECT FROM watches WHERE case_id = it.case_id) THEN
        RETURN;
    END IF;
    arrived := ARRAY(SELECT ROW(id, NULL, CASE WHEN embedding IS NULL THEN signature END, embedding, NULL)::probe
                     FROM unnest(track_ids) id, LATERAL (SELECT * FROM tracks WHERE track_id = id OFFSET 0) t WHERE mark IS NULL);
    q.it := it;
    q.about := subject('{}');
    FOR checked IN SELECT * FROM watch_thresholds(with_gallery(q), NULL) ORDER BY watch_id LOOP
        IF checked.bound IS NULL THEN
            PERFORM warn_unchecked(name) FROM watches WHERE watch_id = checked.watch_id;
            CONTINUE;
        END IF;
        watch_count := watch_count + 1;
        hit_ids := like_any(checked.probes, checked.bound, arrived);
        CONTINUE WHEN hit_ids = '{}';
        SELECT * INTO watched FROM watches WHERE watch_id = checked.watch_id;
        q.entry := new_entry(it, 'watch hit', 'check new footage against a watch', authorisation => watched.authorisation);
        PERFORM announce(q.entry, it.name);
        PERFORM answer(with_hits(with_watch(q, watched), checked.bound,
                                 checked.rate * cardinality(arrived) * cardinality(checked.probes), hit_ids));
    END LOOP;
    PERFORM append(new_entry(it, 'check arrivals', summary => jsonb_build_object('watches', watch_count, 'tracks', cardinality(arrived))));
END $$;
COMMENT ON FUNCTION check_arrivals IS 'compares new or corrected tracks of a locked case with all its watches';

CREATE FUNCTION last_checked(watched watches) RETURNS bigint LANGUAGE sql STABLE
RETURN (SELECT coalesce(max(last_revision), 0) FROM particulars WHERE (case_id, watch_id) = (watched.case_id, watched.watch_id));
COMMENT ON FUNCTION last_checked IS 'the revision up to which check_watch_list has compared tracks with a watch';

-- Additions lock their case, so its tracks commit in the order of their numbers. Those that were new to
-- some watch when the check began are in revisions, in order; later ones are left to the next check.
CREATE FUNCTION with_news(q question, watched watches, bound float8, rate float8, revisions bigint[]) RETURNS question
LANGUAGE plpgsql STABLE AS $$
DECLARE
    checked bigint := last_checked(watched);
    news integer := cardinality(revisions) - width_bucket(checked, revisions);
    newest bigint := revisions[cardinality(revisions)];
    hit_ids bigint[];
BEGIN
    q := with_watch(q, watched);
    q := CASE WHEN bound IS NULL OR NOT (q.book).has_signatures THEN for_finding(q, bound) -- which says what is lacking
              ELSE with_details(q, jsonb_build_object('min_likeness', bound)) END;
    q.about.last_revision := newest;
    -- Comparing a new track costs as much as 4 tracks of a scan, or 400 of the exact index.
    IF news < (q.it).tracks / (CASE WHEN q.index_share IS NULL THEN 4 ELSE 400 END) THEN
        hit_ids := ARRAY(SELECT track_id FROM tracks WHERE case_id = watched.case_id AND mark IS NULL
                         AND greatest(revision, track_id) BETWEEN checked + 1 AND newest
                         AND best_likeness(q.probes, embedding, signature) >= bound);
    ELSE
        hit_ids := ARRAY(SELECT id FROM unnest(alike(q)) id WHERE (
            SELECT greatest(revision, track_id) BETWEEN checked + 1 AND newest FROM tracks WHERE track_id = id));
    END IF;
    RETURN with_hits(q, bound, rate * cardinality(q.probes) * news, hit_ids);
END $$;
COMMENT ON FUNCTION with_news IS 'with_results, for the tracks like a watched probe that are new since its last check by hand';

CREATE FUNCTION casework.check_watch_list(
    case_name text, purpose text, authorisation text, min_likeness float8 DEFAULT NULL)
RETURNS SETOF casework.candidate LANGUAGE plpgsql ROWS 10 AS $$
DECLARE
    it cases := find_case(case_name, '{investigator}');
    q question;
    checked record;
    oldest bigint := (SELECT min(last_checked(w)) FROM watches w WHERE case_id = it.case_id);
    revisions bigint[] := ARRAY(SELECT greatest(revision, track_id) FROM tracks
                                WHERE case_id = it.case_id AND mark IS NULL AND greatest(revision, track_id) > oldest ORDER BY 1);
BEGIN
    PERFORM require_likeness(min_likeness);
    IF it.kind IS NOT NULL AND it.method IS NULL THEN
        it := lock_case(case_name, '{investigator}'); -- which adopts a restored case of 0.1.0
    END IF;
    q.it := it;
    FOR checked IN SELECT w, t.bound, t.rate FROM watch_thresholds(with_gallery(q), min_likeness) t,
                          LATERAL (SELECT * FROM watches WHERE watch_id = t.watch_id OFFSET 0) found, CAST(ROW(found.*) AS watches) w
                   WHERE EXISTS (SELECT FROM watches WHERE case_id = it.case_id) ORDER BY w.name COLLATE "C" LOOP
        q := begin_question(case_name, 'check watch list', purpose, authorisation);
        RETURN QUERY SELECT * FROM answer(with_news(q, checked.w, checked.bound, checked.rate, revisions));
    END LOOP;
    IF NOT FOUND THEN
        PERFORM refuse('no_data_found', format('case "%s" has an empty watch list', case_name),
                       'casework.watch adds a probe.');
    END IF;
END $$;
COMMENT ON FUNCTION casework.check_watch_list IS
    'tracks added or corrected since the last check that are like a watched probe; logs a search for each probe';

-- A track that a watch finds again, as after a correction, is still one hit.
CREATE FUNCTION hits_of(of_case integer, only_tracks bigint[] DEFAULT NULL)
RETURNS TABLE (watch_id bigint, details jsonb, result results, found_at timestamptz, settled jsonb, settled_in text)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT h.*, s.details, s.entry
    FROM (SELECT DISTINCT ON (p.watch_id, (r.result).track_id) p.watch_id, p.details, r.result,
                 (SELECT ended_at FROM log WHERE entry = p.entry) AS found_at
          FROM (SELECT entry FROM particulars WHERE only_tracks IS NULL AND case_id = of_case AND watch_id IS NOT NULL
                UNION SELECT entry FROM results WHERE track_id = ANY (only_tracks)) listed,
               LATERAL (SELECT * FROM particulars WHERE entry = listed.entry OFFSET 0) p,
               LATERAL (SELECT result FROM results result WHERE entry = p.entry AND p.watch_id IS NOT NULL OFFSET 0) r
          WHERE p.case_id = of_case AND ((r.result).track_id = ANY (only_tracks)) IS NOT FALSE ORDER BY p.watch_id, (r.result).track_id, 4) h
    LEFT JOIN LATERAL (SELECT * FROM (SELECT * FROM particulars WHERE track_ids[1] = (h.result).track_id OFFSET 0) about
                       WHERE watch_id = h.watch_id AND details ? 'outcome' LIMIT 1) s ON true;
END;
COMMENT ON FUNCTION hits_of IS 'each track that a watch has found, or each of these, with the details of the entry that settled it';

CREATE FUNCTION casework.settle_hit(case_name text, watch text, track text, outcome text, note text DEFAULT NULL)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    it cases := lock_case(case_name, '{investigator}');
    id bigint := (find_track(it, track)).track_id;
    hit record;
    about particulars;
BEGIN
    IF outcome IS NULL OR outcome NOT IN ('followed up', 'dismissed') THEN
        PERFORM refuse('invalid_parameter_value', format('unknown outcome "%s"', outcome),
                       'The outcomes are "followed up" and "dismissed".');
    END IF;
    FOR hit IN SELECT * FROM hits_of(it.case_id, ARRAY[id]) WHERE details ->> 'watch' = watch AND settled IS NULL LOOP
        about.watch_id := hit.watch_id;
        about.track_ids := ARRAY[id] || (SELECT track_ids FROM particulars WHERE entry = (hit.result).entry);
        about.details := jsonb_strip_nulls(jsonb_build_object(
            'watch', watch, 'track', track, 'outcome', outcome, 'note', note,
            'watch_authorisation', hit.details -> 'watch_authorisation', 'person_id', hit.details -> 'person_id'));
        PERFORM append(new_entry(it, 'settle hit'), about);
    END LOOP;
    IF NOT FOUND THEN
        PERFORM refuse('undefined_object', format('no hit of "%s" on track "%s" is waiting', watch, track),
                       'casework.watch_hits lists the hits.');
    END IF;
END $$;
COMMENT ON FUNCTION casework.settle_hit IS 'records that a watch''s hit was followed up or dismissed';

