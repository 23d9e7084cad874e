-- A verdict belongs to a pair and to the pictures that were seen, and what leaves is logged.
\i sql/helpers/casework.sql
CREATE FUNCTION pg_temp.decide(verdict text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    FOR n IN 1..2 LOOP
        EXECUTE 'SET LOCAL SESSION AUTHORIZATION regress_reviewer_' || n;
        PERFORM casework.review(ticket, verdict) FROM casework.review_queue;
    END LOOP;
END $$;
CREATE FUNCTION pg_temp.ask(probe text) RETURNS text LANGUAGE sql
RETURN (SELECT min(search) FROM casework.search('theft', 'p', 'W-1', CASE probe WHEN 'photo' THEN picture_of(2) END,
    CASE probe WHEN 'photo' THEN embedding_of(2) END, nullif(probe, 'photo'), 20));
CREATE FUNCTION pg_temp.send(asked text, candidate text) RETURNS integer LANGUAGE sql
RETURN (SELECT casework.request_review(search, ARRAY[place]) FROM casework.results WHERE search = asked AND track = candidate);
CREATE FUNCTION pg_temp.standing(asked text) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(track || ' ' || status, ', ' ORDER BY track) FROM casework.results WHERE search = asked AND status <> 'unreviewed');
CREATE FUNCTION pg_temp.disclosed(asked text) RETURNS SETOF text LANGUAGE sql AS $$
SELECT m[1] || ': ' || regexp_replace(m[2], ', as candidate \d+ of search \w+| on \d.* UTC', '')
FROM regexp_matches(casework.report(asked), '<dt>(Review|Verdict|Withdrawn verdict|Observation)</dt><dd><bdi>([^<]*)', 'g') m $$;

-- A reviewer sees every frame, and nothing that names a track.
SELECT pg_temp.ask('photo') AS first \gset
SELECT pg_temp.send(:'first', 'gate/2');
SET SESSION AUTHORIZATION regress_reviewer_1;
SELECT ticket FROM casework.review_queue \gset
SELECT side, nth, picture ~ '^data:image/png' AS is_picture FROM casework.review_frames(:'ticket');
SELECT (SELECT count(*) FROM casework.frames) AS frames, (SELECT count(*) FROM casework.tracks) AS tracks;

-- A verdict can be amended until the other is in, and nothing shows before that.
SELECT replace(error_of(format('SELECT casework.amend_verdict(%L, ''same'', ''r'')', :'ticket')), :'ticket', 'R');
SELECT casework.observe(:'ticket', 'ears', 'the lobes differ'), casework.review(:'ticket', 'same');
SELECT error_of(format('SELECT casework.amend_verdict(%L, ''different'', '' '')', :'ticket'));
SELECT casework.amend_verdict(:'ticket', 'different', 'a slip of the hand');
SELECT verdict, note FROM casework.open_verdicts;
SET SESSION AUTHORIZATION regress_reviewer_2;
SELECT count(*) AS others_verdicts FROM casework.open_verdicts;
RESET SESSION AUTHORIZATION;
SELECT (SELECT count(*) FROM casework.observations) + (SELECT count(*) FROM casework.withdrawn_verdicts)
       + (SELECT count(*) FROM casework.log l WHERE l::text ~ 'lobes|slip|different') AS visible;
SELECT pg_temp.disclosed(:'first');
SELECT pg_temp.send(pg_temp.ask('photo'), 'gate/2') AS second_ticket;
SELECT pg_temp.decide('different');
SET SESSION AUTHORIZATION regress_reviewer_1;
SELECT replace(error_of(format(call, :'ticket')), :'ticket', 'R')
FROM (VALUES ($$SELECT casework.amend_verdict(%L, 'same', 'r')$$), ($$SELECT casework.observe(%L, 'a', 'b')$$)) late (call);
SELECT count(*) AS pictures FROM casework.review_frames(:'ticket');
RESET SESSION AUTHORIZATION;
SELECT reviewer, feature, observation, verdict FROM casework.observations JOIN casework.withdrawn_verdicts USING (reviewer);

-- The same photo is the same probe.
SELECT pg_temp.ask('photo') AS again \gset
SELECT pg_temp.standing(:'again'), pg_temp.send(:'again', 'gate/2');
SELECT pg_temp.disclosed(:'again');
SELECT pg_temp.standing(pg_temp.ask('shop/2')) AS another_probe;

-- So is the same face of a file, however it was cut; its neighbour is not.
CREATE FUNCTION pg_temp.ask_file(picture integer, face box) RETURNS text LANGUAGE sql
RETURN (SELECT min(search) FROM casework_internal.search_gallery('theft', picture_of(picture), embedding_of(3), 1, 'p', 'W-1',
            jsonb_build_object('file', '/a.png', 'sha256', repeat('a', 64), 'box', face, 'seconds', 0)));
SELECT pg_temp.send(pg_temp.ask_file(3, '(0,0),(50,50)'), 'gate/3');
SELECT pg_temp.ask_file(4, '(2,2),(54,54)') AS recut, pg_temp.ask_file(5, '(45,0),(95,50)') AS neighbour \gset
SELECT pg_temp.standing(:'recut') AS recut, pg_temp.standing(:'neighbour') AS neighbour;
SELECT casework.report(:'recut') ~ '/a.png.*>a{64}<.*52 pixels wide, left 2, top 2.*00:00:00.0' AS origin_is_reported;

-- Two tracks are one pair either way round, until one of them has other frames.
SELECT pg_temp.ask('gate/1') AS forth \gset
SELECT pg_temp.send(:'forth', 'shop/1'), pg_temp.send(:'forth', 'gate/4');
SELECT pg_temp.decide('same');
SELECT pg_temp.ask('shop/1') AS back \gset
SELECT pg_temp.standing(:'forth') AS forth, pg_temp.standing(:'back') AS back;
SELECT casework.split_track('theft', 'shop/1', '{1}'), casework.add_face('theft', 'gate.mp4', 'gate/4', picture_of(7), embedding_of(7));
SELECT pg_temp.ask('gate/1') AS later \gset
SELECT pg_temp.standing(:'forth') AS forth, pg_temp.standing(:'back') AS back, pg_temp.standing(:'later') AS later;
SELECT pg_temp.send(:'back', 'gate/1');
SELECT pg_temp.send(:'later', 'shop/1');
SELECT pg_temp.decide('different');
SELECT pg_temp.standing(:'forth') AS forth, pg_temp.standing(:'later') AS later;
SELECT line, count(*) FROM pg_temp.disclosed(:'later') line GROUP BY 1 ORDER BY line COLLATE "C";

-- A review of 0.1.0 showed one frame, and follows it. Two that disagree confirm nothing.
BEGIN;
SELECT pg_temp.ask('gate/3') AS old, pg_temp.ask('gate/3') AS twin \gset
INSERT INTO casework_store.reviews SELECT 'R' || entry, 1, entry, place FROM casework_store.results WHERE entry = :'old' AND track = 'shop/3';
SELECT pg_temp.decide('same');
RESET SESSION AUTHORIZATION;
SAVEPOINT agreed;
INSERT INTO casework_store.reviews SELECT 'R' || entry, 1, entry, place FROM casework_store.results WHERE entry = :'twin' AND track = 'shop/3';
SELECT pg_temp.decide('different');
RESET SESSION AUTHORIZATION;
SELECT pg_temp.standing(:'old') AS old, pg_temp.standing(:'twin') AS twin;
ROLLBACK TO agreed;
SELECT casework.split_track('theft', 'shop/3', '{1}');
SELECT pg_temp.ask('gate/3') AS new \gset
SELECT pg_temp.standing(:'old') AS old, pg_temp.standing(:'new') AS new;

-- A case's hand-over has its persons and what review has confirmed, and discloses the verdicts that speak against it.
SELECT casework.add_person('theft', 'A', '{gate/1}');
SELECT who, name, regexp_replace(line, '"S\w{16}",\d+,|"[0-9a-f]{64}",|,"20\d\d-[^"]*"$', '', 'g') AS line
FROM unnest('{A,NULL}'::text[]) who, casework_internal.hand_over('theft', 'p', 'W-1', person => who), string_to_table(content, E'\r\n') line
WHERE name = 'timeline.csv' AND line ~ '^\d' OR name = 'verdicts.csv' AND who = 'A' AND line ~ 'reviewer_1' ORDER BY 1, 2, 3;
ROLLBACK;

-- An export needs an investigator, a purpose and an open case.
SELECT casework.add_tracks('theft', 'yard.mp4', walk('yard/1', 5, 0), sha256 => '\xab');
SET SESSION AUTHORIZATION regress_investigator_1;
SELECT source, time FROM casework_internal.find_frame('theft', 'yard/1', 2, 'for the prosecutor', 'W-2', 5);
SELECT error_of($$SELECT casework_internal.find_frame('theft', 'yard/1', 0, '', 'W-2')$$);
SELECT casework_internal.log_sheet(:'later', 'sheet.html'), pg_temp.ask('yard/1') AS by_track \gset
SELECT arguments::jsonb - '{candidates,probe_picture_sha256}'::text[] AS origin FROM casework.searches WHERE search = :'by_track';
RESET SESSION AUTHORIZATION;
SELECT actor, action, purpose, authorisation, coalesce(details::jsonb ->> 'track', details::jsonb ->> 'file') AS what
FROM casework.log WHERE action IN ('export', 'contact sheet') ORDER BY started_at;
SELECT casework.close_case('theft');
SELECT error_of($$SELECT casework_internal.find_frame('theft', 'yard/1', 0, 'p', 'W-2')$$);

-- The log vouches for the new records, and they go with their search.
SELECT casework.verify_log('theft');
BEGIN;
UPDATE casework_store.observations SET observation = 'alike';
UPDATE casework_store.withdrawn_verdicts SET verdict = 'different';
DELETE FROM casework_store.shown_frames WHERE ticket = :'ticket';
SELECT problem, count(*) FROM casework.log_problems('theft') GROUP BY 1 ORDER BY 1;
ROLLBACK;
SELECT casework.erase_searches('theft', 'W-1', 'r');
SELECT (SELECT count(*) FROM casework_store.shown_frames) + (SELECT count(*) FROM casework_store.observations)
       + (SELECT count(*) FROM casework_store.withdrawn_verdicts) AS records_left, casework.verify_log('theft');
DISCARD TEMP;
\i sql/helpers/casework_end.sql
