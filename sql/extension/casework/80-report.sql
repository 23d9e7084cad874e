-- A logged question as one HTML page. All of the users' text goes through html().

CREATE FUNCTION html(value text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN replace(replace(replace(replace(value, '&', '&amp;'), '<', '&lt;'), '>', '&gt;'), '"', '&quot;');
COMMENT ON FUNCTION html IS 'text that stays text in a page';

CREATE FUNCTION fact(label text, value text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN coalesce('<dt>' || html(label) || '</dt><dd><bdi>' || html(value) || '</bdi></dd>', '');
COMMENT ON FUNCTION fact IS 'a line of a list of facts; nothing for NULL';

CREATE FUNCTION local_time(moment timestamptz, zone text) RETURNS text LANGUAGE sql STABLE
RETURN to_char(moment AT TIME ZONE zone, 'YYYY-MM-DD HH24:MI:SS ') || zone;
COMMENT ON FUNCTION local_time IS 'a time, with its zone';

CREATE FUNCTION play_time(seconds float8) RETURNS text LANGUAGE sql STABLE
RETURN to_char(make_interval(secs => seconds), 'HH24:MI:SS.FF1');
COMMENT ON FUNCTION play_time IS 'a position in a video';

-- The whitened method's patches are two cells wide and high, overlap, and stand for their mirror
-- twins too.
CREATE FUNCTION heat_cells(regions integer[], method text, grid integer)
RETURNS TABLE (x integer, y integer, side integer, heat float8) LANGUAGE sql IMMUTABLE
BEGIN ATOMIC
    WITH region (number, hits) AS (
        SELECT regions[i][1], regions[i][2] FROM generate_subscripts(regions, 1) i
    )
    SELECT number % grid, number / grid, grid, hits::float8 FROM region WHERE method <> 'whitened' AND grid > 0
    UNION ALL
    SELECT x, y, 8, avg(hits)
    FROM region, generate_series(0, 7) x, generate_series(0, 7) y
    WHERE method = 'whitened' AND y - number / 4 IN (0, 1) AND least(x, 7 - x) - number % 4 IN (0, 1)
    GROUP BY x, y;
END;
COMMENT ON FUNCTION heat_cells IS 'the hits in each cell of a square grid over the face';

CREATE FUNCTION heat_map(r results, summary jsonb, hottest float8) RETURNS text LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT format('<figure><svg class="heat" viewBox="0 0 %1$s %1$s"><image width="%1$s" height="%1$s" '
                  'preserveAspectRatio="none" href="%2$s"/>%3$s</svg><figcaption>Shared words</figcaption></figure>',
                  min(side), view_picture(NULL, r.frame_id, true),
                  string_agg(format('<rect x="%s" y="%s" width="1" height="1" opacity="%s"/>',
                                    x, y, round((0.75 * heat / hottest)::numeric, 2)), '' ORDER BY y, x))
    FROM heat_cells(r.regions, summary ->> 'method', (summary ->> 'grid')::integer)
    HAVING count(*) > 0;
END;
COMMENT ON FUNCTION heat_map IS 'a figure of where a candidate shares words with the probe';

CREATE FUNCTION candidate_card(r results, summary jsonb, has_probe_image boolean, hottest float8)
RETURNS text LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT format(E'<article><h3>%s <span class="%s">%s</span></h3><div class="faces">%s%s%s</div><dl>%s</dl></article>\n',
        CASE WHEN r.person IS NULL THEN format('Candidate %s', r.place)
             ELSE format('Candidate %s, of group %s', r.place, r.person) END,
        replace(status, ' ', '-'), status,
        CASE WHEN has_probe_image AND r.hits IS NOT NULL THEN
            '<figure><svg viewBox="0 0 100 100"><use href="#probe"/></svg><figcaption>Probe</figcaption></figure>' END,
        '<figure><img alt="Candidate" src="' || view_picture(NULL, r.frame_id, false)
            || '"><figcaption>Candidate</figcaption></figure>',
        heat_map(r, summary, hottest),
        concat(fact('Track', r.track), fact('Source', r.source), fact('SHA-256', encode(r.source_sha256, 'hex')),
               fact('Camera', r.camera), fact('Location', r.location),
               fact('Time', coalesce(local_time(r.seen_at, r.time_zone), 'not known')),
               fact('In the source', play_time(r.start_seconds) || ' to ' || play_time(r.end_seconds)),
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
               (SELECT string_agg(fact('Verdict', format('%s, by %s on %s%s', v.verdict, v.reviewer,
                                                         local_time(v.given_at, 'UTC'), ': ' || v.note)), '' ORDER BY v.seat)
                FROM verdicts v WHERE (v.search, v.place) = (r.entry, r.place) AND status <> 'in review')))
    FROM status_of(r.entry, r.place) status;
END;
COMMENT ON FUNCTION candidate_card IS 'one candidate beside the probe, with its facts and verdicts';

-- By the clock if any candidate has a time, and else by the position in the source.
CREATE FUNCTION timeline(search text) RETURNS text LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH mark AS (
        SELECT *, CASE WHEN count(seen_at) OVER () > 0 THEN extract(epoch FROM seen_at)::float8
                       ELSE start_seconds END AS at
        FROM results WHERE entry = search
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

CREATE FUNCTION report_style() RETURNS text LANGUAGE sql IMMUTABLE
RETURN $css$
@page { margin: 14mm }
* { box-sizing: border-box; print-color-adjust: exact }
body { font: 13px/1.4 system-ui, sans-serif; color: #1c2430; max-width: 960px; margin: 24px auto; padding: 0 16px }
h1 { font-size: 22px; margin: 0 0 8px; overflow-wrap: anywhere }
h2 { font-size: 16px; margin: 20px 0 8px; break-after: avoid }
h3 { font-size: 14px; margin: 0; flex-basis: 100% }
h3 span { font-size: 12px; padding: 1px 8px; margin-left: 6px; border-radius: 9px; background: #e6e9ee }
.notice { padding: 8px 12px; background: #fff6dc; border-left: 4px solid #d9a400 }
header, article { display: flex; flex-wrap: wrap; gap: 8px 16px; break-inside: avoid }
article { border-top: 1px solid #c9cfd8; padding: 10px 0 }
dl { flex: 1 1 260px; display: grid; grid-template-columns: max-content 1fr; gap: 1px 12px; align-content: start; margin: 0 }
dt, figcaption, .axis, footer { color: #566070 }
dd, .timeline bdi, footer { margin: 0; overflow-wrap: anywhere }
.faces { display: flex; gap: 6px }
figure { margin: 0; text-align: center; font-size: 11px }
figure img, figure svg { display: block; width: 140px; height: 140px; object-fit: contain; background: #f1f3f6 }
.heat image { filter: grayscale(1) }
.heat rect { fill: #ff3c00; shape-rendering: crispEdges }
.timeline { display: grid; grid-template-columns: fit-content(30%) 1fr; gap: 4px 28px; padding-right: 16px }
.lane { position: relative; height: 22px; background: linear-gradient(#c9cfd8, #c9cfd8) center / 100% 2px no-repeat }
.lane b { position: absolute; transform: translateX(-50%); min-width: 22px; padding: 0 3px; border-radius: 11px;
          font-size: 11px; line-height: 22px; text-align: center; background: #dbe1ea }
.axis { display: flex; justify-content: space-between; font-size: 11px }
h3 .confirmed, .lane .confirmed { background: #1d6b3c; color: #fff }
h3 .excluded { background: #8a2a2a; color: #fff }
footer { border-top: 1px solid #c9cfd8; padding-top: 8px; font-size: 11px }
@media print { body { margin: 0; padding: 0; font-size: 11px } figure img, figure svg { width: 110px; height: 110px } }
$css$;
COMMENT ON FUNCTION report_style IS 'the report''s style sheet';

CREATE FUNCTION casework.report(search text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    logged log := find_search(search, '{investigator,auditor}');
    it cases := (SELECT c FROM cases c WHERE case_id = logged.case_id);
    about particulars := (SELECT p FROM particulars p WHERE entry = search);
    printing log := new_entry(it, 'report', summary => jsonb_build_object('search', search));
    returned integer := logged.summary -> 'candidates';
    kept integer := (SELECT count(*) FROM results WHERE entry = search);
    hottest float8;
BEGIN
    IF kept > 2000 THEN
        PERFORM refuse('program_limit_exceeded', format('%s candidates are over a report''s limit of 2000', kept),
                       'Ask about fewer sources, or read casework.results.');
    END IF;
    PERFORM announce(printing, it.name);
    PERFORM append(printing);
    SELECT greatest(max(heat), 1) INTO hottest
    FROM results, heat_cells(regions, logged.summary ->> 'method', (logged.summary ->> 'grid')::integer)
    WHERE entry = search;

    RETURN format($page$<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Case %1$s: %2$s</title><style>%3$s</style></head>
<body><h1>Candidate list, case <bdi>%1$s</bdi></h1>
<p class="notice">A score identifies nobody. A candidate is confirmed only when two reviewers, each
without the score or the other's verdict, have found the same person. A person who is not listed may
still be in the footage.</p>
<header><dl>%4$s</dl>%5$s</header>
%6$s
<h2>Candidates</h2>
%7$s
<footer>Printed by <bdi>%8$s</bdi> on %9$s. Digest of the log entry: %10$s</footer>
</body></html>$page$,
        html(it.name), search, report_style(),
        concat(fact('Question', logged.action || ' ' || search),
               fact('Asked by', logged.actor || ' on ' || local_time(logged.started_at, 'UTC')),
               fact('Purpose', logged.purpose), fact('Authorisation', logged.authorisation),
               fact('Method', format('%s, codebook tag %s', logged.summary ->> 'method', logged.summary -> 'tag')),
               fact('Model', logged.summary ->> 'model'), fact('Similarity of', view_scale(search)),
               fact('Tracks in the case', logged.summary ->> 'case_tracks'),
               (SELECT string_agg(fact(CASE key WHEN 'track' THEN 'Probe track' WHEN 'candidates' THEN 'Asked for'
                                       ELSE upper(left(key, 1)) || replace(substr(key, 2), '_', ' ') END, value),
                                  '' ORDER BY key) FROM jsonb_each_text(details_of(about))),
               fact('Erased since', CASE WHEN about.entry IS NULL THEN 'the probe, the filters and all candidates'
                                         WHEN kept < returned THEN format('%s of %s candidates', returned - kept, returned) END)),
        '<figure><svg viewBox="0 0 100 100"><image id="probe" width="100" height="100" href="'
            || data_uri(about.image) || '"/></svg><figcaption>Probe</figcaption></figure>',
        timeline(search),
        coalesce((SELECT string_agg(candidate_card(r, logged.summary, about.image IS NOT NULL, hottest), '' ORDER BY place)
                  FROM results r WHERE entry = search), '<p>None.</p>'),
        html(printing.actor), local_time(printing.started_at, 'UTC'), encode(logged.digest, 'hex'));
END $$;
COMMENT ON FUNCTION casework.report IS 'a logged question as one self-contained HTML page; logged';

