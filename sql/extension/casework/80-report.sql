-- A logged question as one HTML page.

CREATE FUNCTION heat_map(r results, summary jsonb, hottest float8) RETURNS text LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT format('<figure><svg class="heat" viewBox="0 0 %1$s %1$s"><image width="%1$s" height="%1$s" '
                  'preserveAspectRatio="none" href="%2$s"/>%3$s</svg><figcaption>Shared words</figcaption></figure>',
                  min(side), view_picture(NULL, r.frame_id, true),
                  string_agg(format('<rect x="%s" y="%s" width="1" height="1" opacity="%s"/>',
                                    x, y, round((0.75 * heat / hottest)::numeric, 2)), '' ORDER BY y, x))
    FROM facevw_internal.heat_cells(r.regions, summary ->> 'method', (summary ->> 'grid')::integer)
    HAVING count(*) > 0;
END;
COMMENT ON FUNCTION heat_map IS 'a figure of where a candidate shares words with the probe';

CREATE FUNCTION source_of(r results) RETURNS sources LANGUAGE sql STABLE
RETURN (SELECT s FROM sources s WHERE source_id = (SELECT source_id FROM tracks WHERE track_id = r.track_id));
COMMENT ON FUNCTION source_of IS 'a candidate''s source as it is described now';

CREATE FUNCTION changes_since(r results) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT nullif(concat_ws('; ',
            CASE WHEN r.seen_at IS DISTINCT FROM true_time(s.started_at, r.start_seconds)
                 THEN 'the time was ' || coalesce(local_time(r.seen_at, r.time_zone, s.utc_offset), 'not known') END,
            CASE WHEN r.camera IS DISTINCT FROM s.camera THEN 'the camera was ' || coalesce(r.camera, 'not known') END,
            CASE WHEN r.location IS DISTINCT FROM s.location THEN 'the location was ' || coalesce(r.location, 'not known') END,
            (SELECT 'this picture has moved to track ' || name FROM tracks
             WHERE track_id = (SELECT track_id FROM frames WHERE frame_id = r.frame_id) AND track_id <> r.track_id)), '')
        FROM source_of(r) s);
COMMENT ON FUNCTION changes_since IS 'how a candidate differs now from the answer that was given, or NULL';

CREATE FUNCTION candidate_card(r results, summary jsonb, has_probe_image boolean, hottest float8)
RETURNS text LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT format(E'<article><h3>%s <span class="%s">%s</span></h3><div class="faces">%s%s%s</div><dl>%s</dl>%s</article>\n',
        CASE WHEN r.person IS NULL THEN format('Candidate %s', r.place)
             ELSE format('Candidate %s, of group %s', r.place, r.person) END,
        replace(status, ' ', '-'), status,
        CASE WHEN has_probe_image AND r.hits IS NOT NULL THEN
            '<figure><svg viewBox="0 0 100 100"><use href="#probe"/></svg><figcaption>Probe</figcaption></figure>' END,
        '<figure><img alt="Candidate" src="' || view_picture(NULL, r.frame_id, false)
            || '"><figcaption>Candidate</figcaption></figure>',
        heat_map(r, summary, hottest),
        concat(fact('Track', r.track), source_facts(source_of(r), r.start_seconds, r.end_seconds),
               fact('Face size', r.face_pixels || ' pixels'),
               (SELECT fact('Quality', concat_ws(', ', round(quality::numeric, 2), facevw_internal.quality_remark(quality)))
                FROM frames WHERE frame_id = r.frame_id AND quality IS NOT NULL),
               fact('Score', r.hits || ' hits' || coalesce(', similarity ' || round(r.similarity::numeric, 3), '')),
               fact('False positives', CASE
                   WHEN r.fpir IS NOT NULL AND summary ->> 'fpir_from' = 'model' THEN format(
                       'about %s %% of searches of %s tracks for an absent person give this score, going by the '
                       'model''s results on public footage; the scores are not calibrated on this material',
                       trim_scale(ceil(r.fpir::numeric * 1e5) / 1e3), summary -> 'fpir_tracks')
                   WHEN r.fpir IS NOT NULL THEN format(
                       'at most %s %% of searches of %s tracks for an absent person give this score',
                       trim_scale(ceil(r.fpir::numeric * 1e5) / 1e3), summary -> 'fpir_tracks')
                   WHEN r.hits IS NOT NULL THEN 'not known: the scores are uncalibrated' END),
               (SELECT string_agg(review_facts(review, holds), '' ORDER BY holds DESC, (review).search)
                FROM reviews_of_pair(r.entry, r.place))),
        '<p class="changed">Changed since the search: <bdi>' || html(changes_since(r)) || '</bdi></p>')
    FROM status_of(r.entry, r.place) status;
END;
COMMENT ON FUNCTION candidate_card IS 'one candidate beside the probe, with its facts and verdicts';

-- By the true time if any candidate has a time, and else by the position in the source.
CREATE FUNCTION timeline(search text) RETURNS text LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH mark AS (
        SELECT r.place, r.source, s.time_zone, seen.at AS seen_at,
               CASE WHEN count(seen.at) OVER () > 0 THEN extract(epoch FROM seen.at)::float8 ELSE r.start_seconds END AS at
        FROM results r, source_of(r) s, true_time(s.started_at, r.start_seconds) seen (at) WHERE r.entry = search
    ), span AS (
        SELECT min(at) AS low, max(at) AS high, count(*) - count(at) AS untimed,
               CASE count(DISTINCT time_zone) WHEN 1 THEN min(time_zone) ELSE 'UTC' END AS zone,
               min(seen_at) AS earliest, max(seen_at) AS latest
        FROM mark
    ), spot AS (
        -- Marks that would cover each other become one.
        SELECT source, coalesce(round(20 * (at - low) / nullif(high - low, 0)) * 5, 50) AS percent, min(at) AS at,
               string_agg(place::text, ', ' ORDER BY place) AS places, min(place) AS best, count(*) AS marks,
               bool_or(status_of(search, place) = 'confirmed') AS is_confirmed
        FROM mark, span WHERE at IS NOT NULL GROUP BY 1, 2
    ), lane AS (
        SELECT source, min(at) AS at,
               string_agg(format('<b style="left:%s%%" class="%s" title="Candidates %s">%s</b>', percent,
                                 CASE WHEN is_confirmed THEN 'confirmed' END, places,
                                 best || CASE WHEN marks > 1 THEN '+' ELSE '' END), '' ORDER BY percent) AS marks
        FROM spot GROUP BY source
    )
    SELECT concat('<h2>Timeline</h2>',
        '<div class="timeline">'
            || (SELECT string_agg(format('<bdi>%s</bdi><div class="lane">%s</div>', html(source), marks), ''
                                  ORDER BY at, source) FROM lane)
            || format('<span></span><div class="axis"><span>%s</span><span>%s</span></div></div>',
                      html(coalesce(local_time(earliest, zone), play_time(low))),
                      html(coalesce(local_time(latest, zone), play_time(high)))),
        '<p>Candidates without a known time: ' || nullif(untimed, 0) || '.</p>')
    FROM span WHERE low IS NOT NULL OR untimed > 0;
END;
COMMENT ON FUNCTION timeline IS 'when each source shows a candidate';

-- The pictures leave for the purpose for which they were asked.
CREATE FUNCTION log_printing(asked log, action text, details jsonb DEFAULT NULL) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    it cases := (SELECT c FROM cases c WHERE case_id = asked.case_id);
    printing log := new_entry(it, action, asked.purpose, jsonb_build_object('search', asked.entry), asked.authorisation);
BEGIN
    PERFORM announce(printing, it.name);
    PERFORM append(printing, subject(details));
END $$;
COMMENT ON FUNCTION log_printing IS 'logs that a question''s answer leaves the database as a page';

CREATE FUNCTION casework.report(search text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    logged log := find_search(search, '{investigator,auditor}');
    it cases := (SELECT c FROM cases c WHERE case_id = logged.case_id);
    about particulars := (SELECT p FROM particulars p WHERE entry = search);
    returned integer := logged.summary -> 'candidates';
    kept integer := (SELECT count(*) FROM results WHERE entry = search);
    hottest float8;
BEGIN
    IF kept > 2000 THEN
        PERFORM refuse('program_limit_exceeded', format('%s candidates are over a report''s limit of 2000', kept),
                       'Ask about fewer sources, or read casework.results.');
    END IF;
    PERFORM log_printing(logged, 'report');
    SELECT greatest(max(heat), 1) INTO hottest
    FROM results, facevw_internal.heat_cells(regions, logged.summary ->> 'method', (logged.summary ->> 'grid')::integer)
    WHERE entry = search;

    RETURN page(format('Candidate list, case %s: %s', it.name, search), format($body$<header><dl>%s</dl>%s</header>
%s
<h2>Candidates</h2>
%s
<footer>Printed by <bdi>%s</bdi> on %s. Digest of the log entry: %s</footer>$body$,
        concat(fact('Question', logged.action || ' ' || search),
               fact('Asked by', logged.actor || ' on ' || local_time(logged.started_at, 'UTC')),
               fact('Purpose', logged.purpose), fact('Authorisation', logged.authorisation),
               fact('Method', format('%s, codebook tag %s', logged.summary ->> 'method', logged.summary -> 'tag')),
               fact('Model', logged.summary ->> 'model'), fact('Similarity of', view_scale(search)),
               fact('Tracks in the case', logged.summary ->> 'case_tracks'),
               probe_facts(about.details),
               (SELECT string_agg(fact(CASE key WHEN 'candidates' THEN 'Asked for'
                                       ELSE upper(left(key, 1)) || replace(substr(key, 2), '_', ' ') END, value), '' ORDER BY key)
                FROM jsonb_each_text(details_of(about)) WHERE key !~ '^(track$|probe_(file|box|seconds|picture))'),
               fact('Changed since', (SELECT nullif(count(changes_since(r)), 0) || ' of the candidates, which are marked. '
                                             'Times, cameras and locations are given as they are known now'
                                      FROM results r WHERE entry = search)),
               fact('Erased since', CASE WHEN about.entry IS NULL THEN 'the probe, the filters and all candidates'
                                         WHEN kept < returned THEN format('%s of %s candidates', returned - kept, returned) END)),
        '<figure><svg viewBox="0 0 100 100"><image id="probe" width="100" height="100" href="'
            || data_uri(about.image) || '"/></svg><figcaption>Probe</figcaption></figure>',
        timeline(search),
        coalesce((SELECT string_agg(candidate_card(r, logged.summary, about.image IS NOT NULL, hottest), ''
                                    ORDER BY CASE logged.action WHEN 'appearances' THEN true_time((source_of(r)).started_at, r.start_seconds) END, place)
                  FROM results r WHERE entry = search), '<p>None.</p>'),
        html(session_user), local_time(clock_timestamp(), 'UTC'), encode(logged.digest, 'hex')));
END $$;
COMMENT ON FUNCTION casework.report IS 'a logged question as one self-contained HTML page; logged';

