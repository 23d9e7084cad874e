-- Where persons, watches and reference galleries meet review, holds and erasure.
\i sql/helpers/casework.sql
SET SESSION AUTHORIZATION regress_investigator_1;

-- Months and years differ in length, so they cannot correct a clock.
SELECT error_of('SELECT casework.' || call) FROM unnest(ARRAY[
    $$describe_source('theft', 'shop.mp4', clock_correction => '1 year')$$,
    $$describe_camera('theft', 'G9', clock_correction => '-1 month')$$,
    $$describe_source('theft', 'shop.mp4', clock_correction => '366 days')$$]) call;
SELECT started_at FROM casework.sources WHERE source = 'shop.mp4';

-- A waiting hit outlasts the track that stood for its person, and a dismissed one does not wait again.
SELECT casework.add_person('theft', 'Red cap', '{gate/2,shop/2}');
SELECT casework.watch('theft', 'p', 'W-1', 'red', person => 'Red cap');
SELECT casework.add_tracks('theft', 'yard.mp4', walk('yard/1', 2, 0) || walk('yard/2', 2, 30));
SELECT casework.settle_hit('theft', 'red', 'yard/2', 'dismissed');
SET SESSION AUTHORIZATION regress_manager_1;
SELECT casework.erase_track('theft', 'gate/2', 'r');
SET SESSION AUTHORIZATION regress_investigator_1;
SELECT watch, track, outcome FROM casework.watch_hits;

-- A person's searches go with their last track, which must not take the verdicts on a held track along.
SELECT casework.add_person('theft', 'Grey coat', '{gate/1}'), casework.add_person('theft', 'Tall', '{gate/3}');
SELECT search, track AS held FROM casework.search('theft', 'p', 'W-1', person => 'Grey coat', candidates => 1) \gset
SELECT casework.request_review(:'search'), casework.merge_persons('theft', 'Tall', 'Grey coat'),
       casework.unlink_track('theft', 'Tall', 'gate/1');
CALL judge('different');
SET SESSION AUTHORIZATION regress_manager_1;
SELECT casework.place_hold('theft', 'trial', track => :'held');
SELECT error_of($$SELECT casework.erase_track('theft', 'gate/3', 'r')$$);
SELECT casework.release_hold('theft', track => :'held');

-- One face of a file is one probe, however it was cut. Here it is confirmed for one person, and excluded for another.
SET SESSION AUTHORIZATION regress_investigator_1;
SELECT casework.add_person('theft', 'Same', '{shop/3}'), casework.add_person('theft', 'Other', '{yard/1}');
SELECT casework.request_review(search) FROM casework.search('theft', 'p', 'W-1', picture_of(5), embedding_of(4), candidates => 1,
    origin => jsonb_build_object('file', 'f.jpg', 'sha256', repeat('a', 64), 'box', '(0,0),(60,60)', 'seconds', 0));
CALL judge('same');
SELECT track, casework.request_review(search) FROM casework.search('theft', 'p', 'W-1', picture_of(6), embedding_of(2, 1), candidates => 1,
    origin => jsonb_build_object('file', 'f.jpg', 'sha256', repeat('a', 64), 'box', '(2,2),(62,62)', 'seconds', 0));
CALL judge('different');
SELECT error_of($$SELECT casework.merge_persons('theft', 'Same', 'Other')$$);

-- A gallery whose people share one source.
RESET SESSION AUTHORIZATION;
SELECT casework.open_references('custody');
SELECT casework.add_tracks('custody', 'crops', walk('a', 1, 0) || walk('b', 2, 0) || walk('c', 3, 0));
SELECT casework.add_person('custody', 'C-1', '{a}'), casework.add_person('custody', 'C-2', '{b}');
SELECT casework.grant_references('custody', 'theft');
GRANT facevw_reader TO regress_reviewer_3;
SELECT casework.assign('custody', 'regress_reviewer_3', 'reader'), casework.unassign('custody', 'regress_reviewer_3');
SET SESSION AUTHORIZATION regress_investigator_1;
SELECT min(search) AS search FROM casework.search_references('theft', 'p', 'W-1', 'custody', track => 'gate/1') \gset
SELECT casework.request_review(:'search', '{1}');

-- Whoever could read the gallery could name the picture, and so does not get its ticket.
SET SESSION AUTHORIZATION regress_reviewer_1;
SELECT ticket FROM casework.review_queue \gset
SET SESSION AUTHORIZATION regress_reviewer_3;
SELECT (SELECT count(*) FROM casework.review_queue) AS tickets, (SELECT count(*) FROM casework.review_frames(:'ticket')) AS pictures,
       error_of(format($$SELECT casework.review(%L, 'same')$$, :'ticket'));

-- The picture that a case has saved is split off. Holds and erasure follow it.
RESET SESSION AUTHORIZATION;
SELECT casework.split_track('custody', 'b', ARRAY[frame])
FROM casework_store.results r JOIN casework_store.frames USING (frame_id) WHERE r.track = 'C-2';
SELECT casework.place_hold('theft', 'trial');
SELECT error_of($$SELECT casework.erase_track('custody', 'b (2)', 'r')$$);
SELECT casework.release_hold('theft'), casework.erase_track('custody', 'b (2)', 'r');
SELECT person FROM casework.reference_results ORDER BY 1;

-- Erasing one person leaves the others of the source.
SELECT casework.erase_person('custody', 'C-1', 'acquitted');
SELECT track FROM casework.tracks WHERE case_name = 'custody' ORDER BY 1;
SELECT person FROM casework.reference_results ORDER BY 1;
SELECT casework.verify_log('theft'), casework.verify_log('custody');

-- A watch ends with the last track that it could look for, although suggested ones keep the person.
SELECT casework.add_person('other', 'Watched', '{secret/1}'), casework.add_tracks('other', 'more', walk('more/1', 1, 0));
SELECT casework.suggest_persons('other', 'p', 'W-1'), casework.watch('other', 'p', 'W-1', 'w', person => 'Watched');
SELECT casework.erase_track('other', 'secret/1', 'r');
SELECT suggested_tracks, (SELECT count(*) FROM casework.watch_list WHERE case_name = 'other') AS watches
FROM casework.persons WHERE person = 'Watched';
\i sql/helpers/casework_end.sql
