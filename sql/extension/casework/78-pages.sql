-- What reports and hand-overs share. All of the users' text goes through html().

CREATE FUNCTION html(value text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN replace(replace(replace(replace(value, '&', '&amp;'), '<', '&lt;'), '>', '&gt;'), '"', '&quot;');
COMMENT ON FUNCTION html IS 'text that stays text in a page';

CREATE FUNCTION fact(label text, value text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN coalesce('<dt>' || html(label) || '</dt><dd><bdi>' || html(value) || '</bdi></dd>', '');
COMMENT ON FUNCTION fact IS 'a line of a list of facts; nothing for NULL';

CREATE FUNCTION play_time(seconds float8) RETURNS text LANGUAGE sql STABLE
RETURN to_char(make_interval(secs => seconds), 'HH24:MI:SS.FF1');
COMMENT ON FUNCTION play_time IS 'a position in a video';

CREATE FUNCTION camera_time(s sources, seconds float8) RETURNS text LANGUAGE sql STABLE
RETURN to_char(s.recording_start + make_interval(secs => coalesce(seconds, 0)), 'YYYY-MM-DD HH24:MI:SS ')
       || coalesce(offset_text(s.utc_offset), s.time_zone);
COMMENT ON FUNCTION camera_time IS 'what the camera''s clock showed at a position in a source';

CREATE FUNCTION source_facts(s sources, start_seconds float8, end_seconds float8) RETURNS text LANGUAGE sql STABLE
RETURN concat(
    fact('Source', s.name), fact('SHA-256', encode(s.sha256, 'hex')),
    fact('In the source', play_time(start_seconds) || ' to ' || play_time(end_seconds)),
    fact('Camera', s.camera), fact('Location', s.location), fact('Camera''s time', camera_time(s, start_seconds)),
    fact('Clock correction', CASE WHEN s.recording_start IS NOT NULL THEN format(
        '%s seconds; basis: %s', trim_scale(extract(epoch FROM s.clock_correction)), coalesce(s.correction_basis, 'none given')) END),
    fact('True time', coalesce(local_time(true_time(s.started_at, start_seconds), s.time_zone, s.utc_offset), 'not known')));
COMMENT ON FUNCTION source_facts IS 'where and when a part of a source was recorded';

CREATE FUNCTION probe_facts(details jsonb) RETURNS text LANGUAGE sql STABLE
RETURN concat(
    fact('Probe track', details ->> 'track'), fact('Probe file', details ->> 'probe_file'),
    fact('Its SHA-256', details ->> 'probe_file_sha256'),
    (SELECT fact('Probe face', width(face) || ' pixels wide, left ' || (face[1])[0] || ', top ' || (face[1])[1])
     FROM CAST(details ->> 'probe_box' AS box) face),
    fact('Probe time', play_time((details ->> 'probe_seconds')::float8)),
    fact('Picture''s SHA-256', details ->> 'probe_picture_sha256'));
COMMENT ON FUNCTION probe_facts IS 'where a probe came from';

-- As in the views, nothing of a review shows before its second verdict.
CREATE FUNCTION statements_on(a reviews)
RETURNS TABLE (kind text, reviewer text, statement text, note text, given_at timestamptz) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM (
        SELECT 'Verdict', reviewer, verdict, note, given_at FROM verdicts WHERE (search, place) = (a.search, a.place)
        UNION ALL SELECT 'Withdrawn verdict' AS kind, reviewer, verdict, note, given_at FROM withdrawn_verdicts
                  WHERE (case_id, search, place) = (a.case_id, a.search, a.place)
        UNION ALL SELECT 'Observation' AS kind, reviewer, feature, observation, given_at FROM observations
                  WHERE (case_id, search, place) = (a.case_id, a.search, a.place)) said
    WHERE finding_of(a.search, a.place) IS NOT NULL;
END;
COMMENT ON FUNCTION statements_on IS 'all that the reviewers of a ticket have said';

CREATE FUNCTION review_facts(a reviews, holds boolean) RETURNS text LANGUAGE sql STABLE
RETURN concat(
    fact('Review', format('%s, as candidate %s of search %s%s', coalesce(finding_of(a.search, a.place), 'in review'), a.place, a.search,
                          CASE WHEN NOT holds THEN '. It no longer holds: a track has other frames than the reviewers saw' END)),
    (SELECT string_agg(fact(kind, format('%s, by %s on %s%s', statement, reviewer, local_time(given_at, 'UTC'), ': ' || note)),
                       '' ORDER BY given_at) FROM statements_on(a)));
COMMENT ON FUNCTION review_facts IS 'one review, with its verdicts and observations';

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
.changed { flex-basis: 100%; margin: 0; padding: 4px 12px; background: #fff6dc; overflow-wrap: anywhere }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; vertical-align: top; padding: 2px 12px 2px 0; border-top: 1px solid #c9cfd8; overflow-wrap: anywhere }
footer { border-top: 1px solid #c9cfd8; padding-top: 8px; font-size: 11px }
@media print { body { margin: 0; padding: 0; font-size: 11px } figure img, figure svg { width: 110px; height: 110px } }
$css$;
COMMENT ON FUNCTION report_style IS 'the report''s style sheet';

CREATE FUNCTION page(title text, body text) RETURNS text LANGUAGE sql STABLE
RETURN format($page$<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>%1$s</title><style>%2$s</style></head>
<body><h1><bdi>%1$s</bdi></h1>
<p class="notice">A score identifies nobody. A candidate is confirmed only when two reviewers, each
without the score or the other's verdict, have found the same person. A person who is not listed may
still be in the footage.</p>
%3$s
</body></html>$page$, html(title), report_style(), body);
COMMENT ON FUNCTION page IS 'a page that needs no other file';

