-- Adding and correcting tracks, and the questions that investigators ask.
\i sql/helpers/casework.sql
SET SESSION AUTHORIZATION regress_investigator_1;
\set ask '''theft'', ''p'', ''W-1'''

SELECT place, track, location, seen_at FROM casework.appearances(:ask, embedding => embedding_of(1));
SELECT person, track FROM casework.group_tracks(:ask);
SELECT person, track FROM casework.in_both(:ask, 'gate.mp4', 'shop.mp4');
SELECT person, track, hits FROM casework.companions(:ask, track => 'gate/1');
SELECT person, track FROM casework.companions(:ask, track => 'gate/1', within_seconds => 2);

-- A photo's origin goes into the log.
SELECT search AS from_photo FROM casework.search(:ask, embedding => embedding_of(1), candidates => 1, origin =>
    '{"file": "a.mp4", "box": "(1,2),(41,52)", "seconds": "1.5", "model": "dlib_face_recognition_resnet_model_v1"}') \gset
SELECT arguments FROM casework.searches WHERE search = :'from_photo';
SELECT error_of(format($$SELECT casework.search('theft', 'p', 'W-1', embedding => embedding_of(1), origin => %L)$$, origin))
FROM unnest(ARRAY['[]', '{"name": 1}', '{"sha256": "ab"}', '{"seconds": "NaN"}', '{"box": "1"}', '{"model": "other"}']) origin;
SELECT error_of($$SELECT casework.search('theft', 'p', 'W-1', track => 'gate/1', origin => '{}')$$);

-- The watch list reports each track once.
SELECT casework.watch(:ask, 'first', embedding => embedding_of(1)), casework.watch(:ask, 'third', track => 'gate/3');
SELECT track FROM casework.check_watch_list(:ask);
SELECT casework.add_tracks('theft', 'bus.mp4', walk('bus/1', 3, 0) || walk('bus/2', 5, 10));
SELECT track FROM casework.check_watch_list(:ask);
SELECT track FROM casework.check_watch_list(:ask);

-- A correction makes a track new: another person's face had hidden this one.
BEGIN;
SELECT casework.add_tracks('theft', 'bus.mp4', ARRAY[
    casework.face('mixed', 1, embedding => embedding_of(1)), casework.face('mixed', 2, embedding => embedding_of(9))]);
SELECT track FROM casework.check_watch_list(:ask);
SELECT casework.split_track('theft', 'mixed', '{2}');
SELECT track FROM casework.check_watch_list(:ask);
SELECT track FROM casework.check_watch_list(:ask);
ROLLBACK;

-- Twins who are in the picture together stay apart.
SELECT casework.add_tracks('theft', 'twins.mp4', walk('twins/1', 6, 0) || walk('twins/2', 6, 4) || walk('twins/3', 6, 30));
SELECT count(DISTINCT person) AS people, count(DISTINCT person) FILTER (WHERE track < 'twins/3') AS together
FROM casework.group_tracks(:ask, sources => '{twins.mp4}');
SELECT track FROM casework.companions(:ask, track => 'twins/1');

-- A missed face makes a mixed track, which is split. Splits hold, however alike the parts are.
SELECT casework.add_face('theft', 'bus.mp4', 'bus/2', picture_of(7), embedding_of(7), 16);
SELECT frame, seconds, image = picture_of(7) AS is_new FROM casework.show_track(:ask, 'bus/2');
SET SESSION AUTHORIZATION regress_reviewer_1;
SELECT casework.split_track('theft', 'bus/2', '{3}'), casework.split_track('theft', 'bus/1', '{2}');
SELECT casework.keep_apart('theft', 'gate/2', 'shop/2');
SET SESSION AUTHORIZATION regress_investigator_1;
SELECT track, start_seconds, end_seconds FROM casework.appearances(:ask, embedding => embedding_of(7));
SELECT count(DISTINCT person) AS people FROM casework.group_tracks(:ask) WHERE track IN ('bus/1', 'bus/1 (2)');
SELECT count(DISTINCT person) AS people FROM casework.group_tracks(:ask) WHERE track IN ('gate/2', 'shop/2');

-- So do two verdicts of "different".
SELECT casework.request_review(search, ARRAY[place]) FROM casework.search(:ask, track => 'gate/1') WHERE track = 'shop/1';
SET SESSION AUTHORIZATION regress_reviewer_1;
SELECT casework.review(ticket, 'different') FROM casework.review_queue;
SET SESSION AUTHORIZATION regress_reviewer_2;
SELECT casework.review(ticket, 'different') FROM casework.review_queue;
SET SESSION AUTHORIZATION regress_investigator_1;
SELECT count(DISTINCT person) AS people FROM casework.group_tracks(:ask) WHERE track IN ('gate/1', 'shop/1');

-- Adding again adds nothing, even after a split; another person under a taken name is a new track.
SELECT casework.add_tracks('theft', 'bus.mp4', walk('bus/1', 3, 0)), casework.add_tracks('theft', 'bus.mp4', walk('gate/1', 8, 50));
SELECT track FROM casework.appearances(:ask, embedding => embedding_of(8));

-- The same frames in a second source are evidence of their own.
BEGIN;
SELECT casework.add_tracks('theft', 'second disk', walk('gate/1', 8, 50));
SELECT track, source FROM casework.appearances(:ask, embedding => embedding_of(8));
ROLLBACK;

-- A file is known by its hash, and a second examination adds only the tracks that were missed.
SELECT casework.add_tracks('theft', source, ARRAY(
    SELECT casework.face(run || '-' || person, 1, NULL, embedding_of(person, run), 1, box '(0,0),(50,50)', NULL, 0, 2)
    FROM unnest(people) person), sha256 => hash::bytea, examination => jsonb_build_object('run', run))
FROM (VALUES (1, 'cam.avi', 'a', ARRAY[11]), (2, 'copy.avi', 'a', '{11,12}'), (3, 'cam.avi', 'b', '{11}'))
     runs (run, source, hash, people);
SELECT source, examinations FROM casework.sources WHERE sha256 IS NOT NULL ORDER BY 1;

-- One person with 150 tracks does not crowd nine look-alikes out.
SELECT casework.add_tracks('theft', 'crowd', ARRAY(
    SELECT casework.face('often/' || n, embedding => embedding_of(20, n)) FROM generate_series(1, 150) n
    UNION ALL
    SELECT casework.face('once/' || n, embedding => ARRAY(
        SELECT a + 0.7 * b FROM unnest(embedding_of(20), embedding_of(20 + n)) pair (a, b)))
    FROM generate_series(1, 9) n));
SELECT split_part(track, '/', 1) AS seen, count(*), min(place)
FROM casework.best_per_person(:ask, embedding => embedding_of(20)) GROUP BY 1 ORDER BY 1;

-- That growth has not changed the codebook.
SELECT count(DISTINCT codebook_tag) AS codebooks FROM casework.searches;
SELECT question, count(*) FROM casework.searches GROUP BY 1 ORDER BY 1;

SELECT error_of('SELECT casework.' || call) FROM (VALUES
    ($$add_tracks('theft', 'x', ARRAY[casework.face('x', image => picture_of(1))])$$),
    ($$add_tracks('theft', 'x', ARRAY[casework.face('x', 1, 'text', embedding_of(1))])$$),
    ($$add_tracks('theft', 'x', ARRAY[casework.face('x', embedding => embedding_of(1), seconds => 'NaN')])$$),
    ($$add_tracks('theft', 'x', walk('x', 1, 100) || walk('x', 2, 100))$$),
    ($$add_tracks('theft', 'x', walk('x', 1, 100), 'a'), casework.add_tracks('theft', 'x', walk('y', 1, 100), 'b')$$),
    ($$split_track('theft', 'gate/1', '{1,2}')$$),
    ($$describe_source('theft', 'bus.mp4', recording_start => '2024-01-01')$$),
    ($$describe_source('theft', 'bus.mp4', time_zone => 'UTC+2')$$),
    ($$group_tracks('theft', 'p', 'W-1', 2)$$),
    ($$group_tracks('theft', '', 'W-1')$$)) bad (call);

-- The default likeness is that of dlib's model, and not of one that is known to be another.
BEGIN;
SELECT casework.add_tracks('theft', 'x', walk('x', 1, 100), model => 'arcface');
SELECT error_of($$SELECT casework.appearances('theft', 'p', 'W-1', track => 'x')$$);
SELECT count(*) FROM casework.appearances(:ask, track => 'x', min_likeness => 0.9);
ROLLBACK;
SELECT tracks, (SELECT count(*) FROM casework.tracks) AS counted FROM casework.cases;

RESET SESSION AUTHORIZATION;
SELECT track FROM casework.search('other', 'p', 'W-2', embedding => embedding_of(1), candidates => 1);

-- With a calibration, candidates carry the core's rate for the tracks searched.
SELECT people FROM facevw_calibrate((SELECT codebook FROM casework_store.cases WHERE name = 'theft'),
    'SELECT n AS track, n AS person, embedding_of(n) AS embedding FROM generate_series(101, 160) n');
SELECT every(fpir = facevw_fpir(codebook, score, (SELECT facevw_similarity(signature, facevw_signature_of(codebook, embedding_of(1)))
                                                  FROM casework_store.tracks WHERE name = track), 4)) AS as_the_core,
       min(fpir) < 1 AS tells_something
FROM casework.search(:ask, embedding => embedding_of(1), cameras => '{G1}'),
     (SELECT codebook, max(score) AS score FROM facevw_calibration_store GROUP BY 1) calibration;
-- Marked tracks are not searched, so they do not count, with a filter or without.
BEGIN;
SELECT count(casework.mark_track('theft', track, 'bystander')) > 0 AS marked FROM casework.tracks WHERE case_name = 'theft' AND camera IS DISTINCT FROM 'G1';
SELECT ARRAY(SELECT fpir FROM casework.search(:ask, embedding => embedding_of(1)))
     = ARRAY(SELECT fpir FROM casework.search(:ask, embedding => embedding_of(1), cameras => '{G1}')) AS same_rates;
ROLLBACK;
SELECT casework.verify_log('theft');

-- Each case has its own model, length and codebook, and its answers do not follow any other case.
BEGIN;
SELECT count(casework.open_case(name)) FROM unnest('{short,pixels,more pixels,large}'::text[]) name;
SELECT casework.add_tracks('short', 's', ARRAY[casework.face('a', embedding => '{1,2}')], 'tiny'),
       casework.add_tracks('pixels', 's', ARRAY(SELECT casework.face(n::text, image => test_face(n, 0)) FROM generate_series(1, 20) n));
CREATE TEMPORARY VIEW answers AS
SELECT place, track, hits, similarity FROM casework.search('pixels', 'p', 'W-1', test_face(3, 1), candidates => 19)
UNION ALL SELECT place, track, hits, similarity FROM casework.search(:ask, embedding => embedding_of(1), candidates => 19)
UNION ALL SELECT place, track, hits, similarity FROM casework.search('short', 'p', 'W-1', embedding => '{2,1}');
CREATE TEMPORARY TABLE before AS TABLE answers;
SELECT casework_internal.open_gallery('more pixels', 'lbp');
SELECT casework.add_tracks('more pixels', 's', ARRAY(SELECT casework.face(n::text, image => test_face(n, 2)) FROM generate_series(1, 90) n)),
       casework.add_tracks('large', 's', ARRAY(SELECT casework.face(n::text, embedding => embedding_of(n % 50, n % 700))
                                               FROM generate_series(1, 1100) n), 'another');
SELECT count(*) AS unchanged FROM before NATURAL JOIN answers;
SELECT case_name, searched_by, method, model FROM casework.cases ORDER BY 1;
SELECT error_of($$SELECT casework.add_tracks('short', 's', walk('b', 1, 0))$$), error_of($$SELECT casework_internal.open_gallery('pixels', 'lbp')$$);

-- A large case goes through the exact index, to the same rows. Some of its tracks tie.
SELECT ARRAY(SELECT track FROM casework.search('large', 'p', 'W-1', embedding => embedding_of(1), candidates => 30))
     = ARRAY(SELECT name FROM casework_store.tracks WHERE case_id = (SELECT max(case_id) FROM casework_store.cases)
             ORDER BY 0 + (embedding <=> embedding_of(1)), name LIMIT 30) AS is_exact;
SELECT pg_stat_get_xact_numscans('casework_store.tracks_by_embedding_128'::regclass) AS index_scans;
SELECT ARRAY(SELECT track FROM casework.appearances('large', 'p', 'W-1', embedding => embedding_of(1), min_likeness => 0.9) ORDER BY 1)
     = ARRAY(SELECT name COLLATE "default" FROM casework_store.tracks WHERE case_id = (SELECT max(case_id) FROM casework_store.cases)
             AND 1 - (embedding <=> embedding_of(1)) >= 0.9 ORDER BY 1) AS is_exact;
SELECT count(*) AS listed FROM casework.appearances('large', 'p', 'W-1', embedding => embedding_of(1), min_likeness => 0.9);
SELECT pg_stat_get_xact_numscans('casework_store.tracks_by_embedding_128'::regclass) AS index_scans;
-- Each of the other usual lengths has an index too.
SELECT casework.open_case('long'), casework.assign('long', session_user, 'investigator');
SELECT casework.add_tracks('long', 's', ARRAY(SELECT casework.face(n::text, embedding => embedding_of(n) || embedding_of(n, 1))
                                              FROM generate_series(1, 1100) n));
SELECT track FROM casework.search('long', 'p', 'W-1', embedding => embedding_of(7) || embedding_of(7), candidates => 1);
SELECT pg_stat_get_xact_numscans('casework_store.tracks_by_embedding_256'::regclass) AS index_scans;
-- A list of up to ten and a question without filters have plans of their own.
SELECT wanted, ARRAY(SELECT track FROM casework.search('large', 'p', 'W-1', track => '1', candidates => wanted))
     = ARRAY(SELECT track FROM casework.search('large', 'p', 'W-1', track => '1', sources => '{s}', candidates => 30) LIMIT wanted) AS is_same
FROM unnest('{3,10,11}'::integer[]) wanted;
SELECT count(*) AS listed FROM casework.appearances('large', 'p', 'W-1', embedding => embedding_of(1), min_likeness => 0.9, sources => '{s}');
-- A watch's first check takes the index, and a later one compares the few new tracks.
SELECT casework.watch('large', 'p', 'W-1', 'one', embedding => embedding_of(1), min_likeness => 0.9);
SELECT count(*) AS listed FROM casework.check_watch_list('large', 'p', 'W-1');
SELECT casework.add_face('large', 's', 'new', embedding => embedding_of(1, 800));
SELECT track FROM casework.check_watch_list('large', 'p', 'W-1');
SELECT track FROM casework.check_watch_list('large', 'p', 'W-1');
ROLLBACK;

-- The first paper's methods are re-ranked too.
SELECT casework.open_case('stills'), name FROM facevw_train('casework lbp', 'SELECT image FROM frames', 'lbp', 160);
SELECT casework.use_codebook('casework lbp');
SELECT casework.add_tracks('stills', 'album', array_agg(casework.face(track, frame, image))) FROM frames;
SELECT left(track, 2) AS person, count(similarity) FROM casework.search('stills', 'p', 'W-3', test_face(4, 99), candidates => 3)
GROUP BY 1;
SELECT error_of($$SELECT casework.group_tracks('stills', 'p', 'W-3')$$), error_of($$SELECT casework.use_codebook('none')$$);
\i sql/helpers/casework_end.sql
