-- The texts of a hand-over, and the list of its exhibits. The client cuts their pictures from the sources.

CREATE TYPE exhibit AS (number integer, person text, link text, is_disputed boolean, track_id bigint);
COMMENT ON TYPE exhibit IS 'a track in a hand-over';

-- A join here might read the tracks of all cases.
CREATE FUNCTION parts_of(of_track bigint, OUT t tracks, OUT s sources, OUT f frames) LANGUAGE plpgsql STABLE AS $$
BEGIN
    SELECT * INTO t FROM tracks WHERE track_id = of_track;
    SELECT * INTO s FROM sources WHERE source_id = t.source_id;
    SELECT * INTO f FROM frames WHERE frame_id = t.frame_id;
END $$;
COMMENT ON FUNCTION parts_of IS 'a track, its source and its best frame';

-- A suggestion is only the model's guess, so it stays behind.
CREATE FUNCTION exhibits_of(of_case integer, of_person text) RETURNS exhibit[] LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH linked AS (
        SELECT (SELECT label FROM persons WHERE person_id = l.person_id), l.link, l.is_disputed, l.track_id
        FROM links_of(of_case, nullif(ARRAY[of_person], '{NULL}')) l WHERE l.link <> 'suggested'
    ), chosen AS (
        TABLE linked
        UNION SELECT NULL AS label, 'confirmed' AS link, false, id
              FROM reviewed_pairs(of_case), unnest(ARRAY[probe_track_id, track_id]) id
              WHERE of_person IS NULL AND status = 'confirmed' AND (SELECT t.case_id FROM tracks t WHERE t.track_id = id) = of_case
                AND id NOT IN (SELECT track_id FROM linked)
    )
    SELECT ARRAY(
        SELECT ROW(row_number() OVER in_order, label, link, is_disputed, (t).track_id)::exhibit
        FROM chosen, parts_of(track_id)
        WINDOW in_order AS (ORDER BY label COLLATE "C", true_time((s).started_at, (t).start_seconds), (s).name COLLATE "C", (t).start_seconds, (t).name)
        ORDER BY 1);
END;
COMMENT ON FUNCTION exhibits_of IS 'the tracks of a person or, for NULL, of all persons and all that review has confirmed';

CREATE FUNCTION has_footage(s sources, shown frames) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN s.sha256 IS NOT NULL AND shown.seconds IS NOT NULL;
COMMENT ON FUNCTION has_footage IS 'whether a frame can be cut from its source again';

-- Below, a table is a JSON array of objects, whose keys are its columns.
CREATE FUNCTION timeline_table(exhibits exhibit[]) RETURNS json LANGUAGE sql STABLE
RETURN (SELECT json_agg(line ORDER BY exhibit) FROM (
    SELECT e.number AS exhibit, e.person, e.link, e.is_disputed, (t).name AS track,
           local_time(true_time((s).started_at, (t).start_seconds), (s).time_zone, (s).utc_offset) AS true_time, (s).camera, (s).location,
           camera_time(s, (t).start_seconds) AS camera_time, trim_scale(extract(epoch FROM (s).clock_correction)) AS clock_correction_seconds,
           (s).correction_basis, (s).name AS source, encode((s).sha256, 'hex') AS sha256, (t).start_seconds, (t).end_seconds,
           (f).seconds AS frame_seconds, has_footage(s, f) AS has_pictures
    FROM unnest(exhibits) e, parts_of(e.track_id)) line);
COMMENT ON FUNCTION timeline_table IS 'where and when each exhibit was recorded';

CREATE FUNCTION verdict_table(tickets reviews[]) RETURNS json LANGUAGE sql STABLE
RETURN (SELECT json_agg(line ORDER BY search, place, given_at) FROM (
    SELECT a.search, a.place, p.details ->> 'track' AS probe_track, p.details ->> 'probe_file' AS probe_file,
           encode(sha256(p.image), 'hex') AS probe_picture_sha256, r.track, finding_of(a.search, a.place) AS finding,
           still_holds(a), said.*
    FROM unnest(tickets) a, LATERAL (SELECT * FROM results WHERE (entry, place) = (a.search, a.place) OFFSET 0) r,
         LATERAL (SELECT * FROM particulars WHERE entry = a.search OFFSET 0) p, statements_on(a) said) line);
COMMENT ON FUNCTION verdict_table IS 'all verdicts and observations of these tickets';

CREATE FUNCTION csv_field(value text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE WHEN value ~ '^-?[0-9.]+$' THEN value
            ELSE coalesce('"' || replace(casework.spreadsheet_text(value), '"', '""') || '"', '') END;
COMMENT ON FUNCTION csv_field IS 'a number, or text that stays text in a spreadsheet';

CREATE FUNCTION as_csv(lines json) RETURNS text LANGUAGE sql IMMUTABLE
RETURN concat((SELECT string_agg(key, ',' ORDER BY n) || E'\r\n' FROM json_object_keys(lines -> 0) WITH ORDINALITY k (key, n)),
    (SELECT string_agg((SELECT string_agg(csv_field(value), ',' ORDER BY ordinality) FROM json_each_text(line) WITH ORDINALITY)
                       || E'\r\n', '' ORDER BY n)
     FROM json_array_elements(lines) WITH ORDINALITY l (line, n)));
COMMENT ON FUNCTION as_csv IS 'a table as CSV; nothing if it has no rows';

CREATE FUNCTION as_html(lines json, columns text[]) RETURNS text LANGUAGE sql IMMUTABLE
RETURN coalesce(
    '<table><tr>' || (SELECT string_agg('<th>' || replace(name, '_', ' '), '' ORDER BY n) FROM unnest(columns) WITH ORDINALITY c (name, n))
    || (SELECT string_agg(E'\n<tr>' || (SELECT string_agg(format('<td><bdi>%s</bdi>', html(line ->> name)), '' ORDER BY n)
                                        FROM unnest(columns) WITH ORDINALITY c (name, n)), '' ORDER BY nth)
        FROM json_array_elements(lines) WITH ORDINALITY l (line, nth)) || '</table>', '<p>None.</p>');
COMMENT ON FUNCTION as_html IS 'some columns of a table, for a page';

CREATE FUNCTION exhibit_card(e exhibit) RETURNS text LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT format(E'<article><h3>Exhibit %s <span class="%s">%s</span></h3>%s<dl>%s</dl></article>\n',
        e.number, e.link, CASE e.link WHEN 'confirmed' THEN 'confirmed by two reviewers' ELSE 'linked by an investigator, not confirmed' END,
        '<figure><img alt="Face" src="' || data_uri((f).image) || '"></figure>',
        concat(fact('Person', e.person), fact('Disputed', CASE WHEN e.is_disputed THEN 'a review or a correction speaks against this link' END),
               fact('Track', (t).name), source_facts(s, (t).start_seconds, (t).end_seconds),
               fact('Face size', least(width((f).box), height((f).box)) || ' pixels'),
               fact('Files', CASE WHEN has_footage(s, f) THEN format('originals/%1$s.* and viewing/%1$s.*', e.number)
                                  ELSE 'none: the track was not ingested from a file' END)))
    FROM parts_of(e.track_id);
END;
COMMENT ON FUNCTION exhibit_card IS 'one exhibit, with its picture and facts';

-- Unless a pair was confirmed, one of its faces may be a stranger's, so its pictures stay behind.
CREATE FUNCTION review_card(a reviews) RETURNS text LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT format(E'<article><div class="faces">%s</div><dl>%s</dl></article>\n',
        CASE WHEN finding_of(a.search, a.place) = 'confirmed' AND still_holds(a) THEN format(
            '<figure><img alt="Probe" src="%s"><figcaption>Probe</figcaption></figure>'
            '<figure><img alt="Candidate" src="%s"><figcaption>Candidate</figcaption></figure>',
            data_uri(p.image), view_picture(NULL, r.frame_id, false)) END,
        concat(probe_facts(p.details), fact('Candidate track', r.track), review_facts(a, still_holds(a))))
    FROM results r JOIN particulars p USING (entry) WHERE (entry, r.place) = (a.search, a.place);
END;
COMMENT ON FUNCTION review_card IS 'one review, with its pair';

CREATE FUNCTION hand_over_texts(q question, exhibits exhibit[], person persons) RETURNS TABLE (name text, content text)
LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
DECLARE
    it cases := q.it;
    logged log := q.entry;
    tickets reviews[] := CASE WHEN person.person_id IS NULL THEN ARRAY(SELECT a FROM reviews a WHERE case_id = it.case_id)
        ELSE ARRAY(SELECT a FROM reviews_showing(it.case_id, ARRAY(SELECT unnest(frames_of(track_id)) FROM unnest(exhibits))) a) END;
    timeline json := timeline_table(exhibits);
    coverage json := (SELECT json_agg(c ORDER BY source COLLATE "C", examination) FROM view_coverage(it.case_id) c);
    about json := json_build_object(
        'case', it.name, 'person', person.label, 'purpose', logged.purpose, 'authorisation', logged.authorisation,
        'made_by', logged.actor, 'made_on', local_time(logged.started_at, 'UTC'), 'exhibits', cardinality(exhibits),
        'suggestions_left_out', (SELECT count(*) FROM links_of(it.case_id, nullif(ARRAY[person.person_id], '{NULL}')) WHERE link = 'suggested'),
        'method', it.method, 'model', it.model, 'codebook_digest', logged.summary -> 'codebook_digest',
        'facevw', (SELECT extversion FROM pg_extension WHERE extname = 'facevw_casework'),
        'postgresql', current_setting('server_version'), 'log_entry', logged.entry, 'log_head', head_of(it.case_id));
BEGIN
    RETURN QUERY VALUES
        ('report.html', page(format('Hand-over, case %s%s', it.name, ': ' || person.label), concat(
            '<dl>', (SELECT string_agg(fact(upper(left(key, 1)) || replace(substr(key, 2), '_', ' '), value), '' ORDER BY ordinality)
                     FROM json_each_text(about) WITH ORDINALITY), '</dl>',
            '<h2>Timeline</h2>', as_html(timeline, '{exhibit,person,true_time,camera,location,link}'),
            '<h2>Exhibits</h2>', coalesce((SELECT string_agg(exhibit_card(e), '' ORDER BY number) FROM unnest(exhibits) e), '<p>None.</p>'),
            '<h2>Reviews</h2>', coalesce((SELECT string_agg(review_card(a), '' ORDER BY search, place) FROM unnest(tickets) a), '<p>None.</p>'),
            '<h2>What was and was not examined</h2><p>', html(casework_internal.coverage(it.name)), '</p>',
            as_html(coverage, '{source,status,problem,examined_from,examined_to,unreadable,smallest_face,settings}'),
            '<h2>Models and versions</h2>',
            as_html((SELECT json_agg(v) FROM (SELECT DISTINCT versions FROM view_coverage(it.case_id) WHERE versions IS NOT NULL) v),
                    '{versions}'))) || E'\n'),
        ('timeline.csv', as_csv(timeline)), ('verdicts.csv', as_csv(verdict_table(tickets))),
        ('coverage.csv', as_csv(coverage)), ('about.json', jsonb_pretty(about::jsonb) || E'\n');
END $$;
COMMENT ON FUNCTION hand_over_texts IS 'the files of a hand-over that the server writes';

CREATE FUNCTION known_faces(own tracks, of_stream integer, margin float8) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT string_agg(concat_ws(' ', f.seconds, round((f.box[1])[0]), round((f.box[1])[1]), round(width(f.box)), round(height(f.box)),
                                    (t.track_id = own.track_id)::integer) || E'\n', '')
        FROM tracks t, LATERAL (SELECT * FROM frames WHERE track_id = t.track_id OFFSET 0) f
        WHERE t.source_id = own.source_id AND t.start_seconds <= own.end_seconds + margin + 1
          AND t.end_seconds >= own.start_seconds - margin - 1 AND f.stream = of_stream AND (f.seconds, f.box) IS NOT NULL);
COMMENT ON FUNCTION known_faces IS 'a line for each stored face around a track: its time, its box, and 1 if it is the track''s own';

-- The tracks are saved as an answer's results are, so the log says what has left, and erasure reaches that.
-- The lock keeps all files to one state of the case.
CREATE FUNCTION casework_internal.hand_over(
    case_name text, purpose text, authorisation text, margin float8 DEFAULT 0, person text DEFAULT NULL)
RETURNS TABLE (entry text, name text, content text, source text, sha256 text, stream integer, "time" float8,
               start_seconds float8, end_seconds float8, smallest_face integer)
LANGUAGE plpgsql AS $$
DECLARE
    it cases := lock_case(case_name, '{investigator}');
    q question := with_gallery(begin_question(case_name, 'hand over', purpose, authorisation));
    chosen persons;
    exhibits exhibit[];
BEGIN
    IF person IS NOT NULL THEN
        chosen := find_person(it, person);
    END IF;
    exhibits := exhibits_of(it.case_id, chosen.person_id);
    IF cardinality(exhibits) > 2000 THEN
        PERFORM refuse('program_limit_exceeded', format('%s tracks are over a hand-over''s limit of 2000', cardinality(exhibits)),
                       'Hand over one person at a time.');
    END IF;
    q := with_details(q, about_person(chosen) || jsonb_build_object('margin', margin));
    PERFORM answer(with_results(q, ARRAY(SELECT track_id FROM unnest(exhibits))));

    RETURN QUERY SELECT (q.entry).entry, x.*, NULL, NULL, NULL::integer, NULL::float8, NULL::float8, NULL::float8, NULL::integer
                 FROM hand_over_texts(q, exhibits, chosen) x;
    RETURN QUERY
    SELECT (q.entry).entry, e.number::text, known_faces(t, (f).stream, margin), (s).name, encode((s).sha256, 'hex'), (f).stream, (f).seconds,
           (t).start_seconds, (t).end_seconds,
           (SELECT min(substring(x ->> 'smallest_face' FROM '^\d{1,9}$')::integer) FROM jsonb_array_elements((s).examinations) x)
    FROM unnest(exhibits) e, parts_of(e.track_id)
    WHERE has_footage(s, f) ORDER BY (s).source_id, e.number;
END $$;
COMMENT ON FUNCTION casework_internal.hand_over IS 'internal: a hand-over''s text files, and then its exhibits by source; logged';

CREATE FUNCTION casework_internal.log_manifest(search text, sha256 text) RETURNS void LANGUAGE sql
RETURN log_printing(find_search(search, '{investigator}'), 'manifest', jsonb_build_object('sha256', sha256));
COMMENT ON FUNCTION casework_internal.log_manifest IS 'internal: logs the hash of a hand-over''s manifest';

