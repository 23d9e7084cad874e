-- Thresholds, persons, marks and watches.
\i sql/helpers/casework.sql
CREATE VIEW links AS
SELECT person, string_agg(track || ' ' || link || CASE WHEN is_disputed THEN '!' ELSE '' END, ', ' ORDER BY track) AS tracks
FROM casework.timelines WHERE case_name = 'theft' GROUP BY 1 ORDER BY 1;
CREATE VIEW hits AS
SELECT watch, track, outcome, settled_by, note FROM casework.watch_hits WHERE case_name = 'theft' ORDER BY 1, 2;
GRANT SELECT ON links, hits TO PUBLIC;

-- Finding lets about one stranger through, between two bounds on the rate. Grouping is stricter.
SELECT casework.open_case('n' || n), casework.add_tracks('n' || n, 's', ARRAY(
    SELECT casework.face(i::text, embedding => embedding_of(i + 10), box => '(0,0),(64,64)') FROM generate_series(1, n) i))
FROM unnest('{20,300,1100}'::integer[]) n;
SELECT n, a.track, round(expected_strangers::numeric, 1) AS strangers,
       round(n * facevw_stranger_rate('dlib_face_recognition_resnet_model_v1', min_likeness, 64, 64)::numeric, 1) AS by_the_model,
       min_likeness < (SELECT min(g.min_likeness) FROM casework.group_tracks('n' || n, 'p', 'W-1') g) AS below_grouping
FROM unnest('{20,300,1100}'::integer[]) n, casework.appearances('n' || n, 'p', 'W-1', track => '7') a;
SELECT count(*) FROM casework.appearances('n300', 'empty', 'W-1', embedding => embedding_of(1));
SELECT round(expected_strangers::numeric, 1) AS an_empty_answer_says_it_too FROM casework.searches WHERE purpose = 'empty';
-- The exact index gives all that reach the threshold, for each track of a person.
SELECT casework.add_person('n1100', 'two', '{1,2}');
SELECT count(*) > 100 AS is_long, count(*) = (
    SELECT count(*) FROM generate_series(11, 1110) i
    WHERE least(embedding_of(i) <=> embedding_of(11), embedding_of(i) <=> embedding_of(12)) <= 0.875) AS is_complete
FROM casework.appearances('n1100', 'p', 'W-1', person => 'two', min_likeness => 0.125);

-- A confirmed candidate joins the person, and each link says what it rests on.
SET SESSION AUTHORIZATION regress_investigator_1;
SELECT casework.add_person('theft', 'Red cap', '{gate/1}');
SELECT casework.request_review(search, '{1}') FROM casework.search('theft', 'p', 'W-1', person => 'Red cap', sources => '{shop.mp4}') LIMIT 1;
TABLE links;
CALL judge('same');
SELECT casework.link_track('theft', 'Red cap', 'gate/3');
SELECT casework.suggest_persons('theft', 'p', 'W-1');
TABLE links;
SELECT link, track, camera, seen_at FROM casework.timelines WHERE person = 'Red cap';
SELECT person, confirmed_tracks, investigator_tracks, suggested_tracks, first_seen FROM casework.persons ORDER BY 1;

-- Every track of the person is a probe, however unlike the others. Regrouping keeps them together.
SELECT casework.add_tracks('theft', 'yard.mp4', walk('yard/1', 3, 0) || walk('yard/2', 5, 10) || walk('yard/3', 2, 1));
SELECT track, likeness > 0.9 AS is_like FROM casework.appearances('theft', 'p', 'W-1', person => 'Red cap');
SELECT track FROM casework.search('theft', 'p', 'W-1', person => 'Red cap', candidates => 2) ORDER BY 1;
SELECT track FROM casework.companions('theft', 'p', 'W-1', person => 'Red cap');
SELECT count(*) FROM casework.best_per_person('theft', 'p', 'W-1', person => 'Red cap');
SELECT string_agg(track, ' ' ORDER BY track) FROM casework.group_tracks('theft', 'p', 'W-1') GROUP BY person ORDER BY 1;

-- Splits, rejections and marks outlast new suggestions.
SELECT casework.split_person('theft', 'Red cap', '{gate/3}', 'Blue coat'), casework.unlink_track('theft', 'Red cap', 'gate/4'),
       casework.mark_track('theft', 'shop/3', 'bystander'), casework.mark_track('theft', 'yard/2', 'no face'),
       casework.describe_person('theft', 'Person 1', 'Tall one');
SELECT casework.suggest_persons('theft', 'p', 'W-1');
SELECT casework.suggest_persons('theft', 'p', 'W-1') AS again;
TABLE links;
SELECT track, mark FROM casework.marks ORDER BY 1;
SELECT count(*) FILTER (WHERE track IN ('shop/3', 'yard/2')) AS marked, count(*) FROM casework.search('theft', 'p', 'W-1', track => 'gate/1');
SELECT casework.merge_persons('theft', 'Red cap', 'Person 3');

-- What review has kept apart cannot be merged or linked, and a link that it contradicts is flagged.
SELECT casework.link_track('theft', 'Tall one', 'gate/2'), casework.link_track('theft', 'Blue coat', 'shop/2');
SELECT casework.request_review(search, ARRAY[place])
FROM casework.search('theft', 'p', 'W-1', track => 'gate/3') WHERE track IN ('gate/2', 'shop/2', 'yard/3');
CALL judge('different');
SELECT error_of('SELECT casework.' || call) FROM unnest(ARRAY[
    $$merge_persons('theft', 'Tall one', 'Blue coat')$$, $$merge_persons('theft', 'Tall one', 'Tall one')$$,
    $$link_track('theft', 'Blue coat', 'yard/3')$$, $$link_track('theft', 'Blue coat', 'gate/1')$$,
    $$link_track('theft', 'Blue coat', 'shop/3')$$, $$unlink_track('theft', 'Blue coat', 'gate/1')$$,
    $$add_person('theft', 'Blue coat')$$, $$add_person('theft', ' ')$$, $$split_person('theft', 'Blue coat', '{}', 'x')$$,
    $$mark_track('theft', 'gate/1', 'bystander')$$, $$mark_track('theft', 'gate/1', 'tree')$$,
    $$search('theft', 'p', 'W-1', person => 'Person 2')$$, $$search('theft', 'p', 'W-1', person => 'nobody')$$,
    $$search('theft', 'p', 'W-1', track => 'gate/1', person => 'Red cap')$$]) call;
TABLE links;

-- Watches are checked as footage arrives. A hit waits until it is settled, and is listed once.
SELECT casework.watch('theft', 'p', 'W-2', 'cap', person => 'Red cap'),
       casework.watch('theft', 'p', 'W-3', 'photo', picture_of(6), embedding_of(6)),
       casework.watch('theft', 'p', 'W-2', 'strict', track => 'gate/2', min_likeness => 0.99999);
SELECT casework.add_tracks('theft', 'road.mp4', walk('road/1', 1, 100) || walk('road/2', 6, 0) || walk('road/3', 2, 70));
TABLE hits;
SELECT error_of($$SELECT casework.unlink_track('theft', 'Red cap', 'gate/1')$$);
SELECT casework.settle_hit('theft', 'photo', 'road/2', 'dismissed', 'too old');
SELECT error_of($$SELECT casework.settle_hit('theft', 'photo', 'road/2', 'followed up')$$);
SELECT track FROM casework.check_watch_list('theft', 'p', 'W-2');
TABLE hits;
SELECT watch, probe_track, probe_person FROM casework.watch_list ORDER BY 1;

-- Erasure takes hits, links and labels along.
SET SESSION AUTHORIZATION regress_manager_1;
SELECT casework.erase_searches('theft', 'W-3', 'refused'), casework.erase_person('theft', 'Red cap', 'cleared');
SELECT casework.erase_track('theft', track, 'r') FROM unnest('{gate/2,yard/3}'::text[]) track;
RESET SESSION AUTHORIZATION;
TABLE hits;
TABLE links;
SELECT count(*) AS traces FROM casework.log WHERE details ~ 'Red cap|Person 3|too old|Tall one';
SELECT casework.verify_log('theft');
SELECT casework.erase_case('theft', 'r') > 0;
SELECT count(*) FROM casework_store.persons p FULL JOIN casework_store.person_tracks l USING (person_id, case_id) WHERE case_id = 1;
\i sql/helpers/casework_end.sql
