-- The logged search, its review, and the log.
\i sql/helpers/casework.sql
SET SESSION AUTHORIZATION regress_investigator_1;

-- The camera's clock was 90 seconds fast, and on summer time.
SELECT track, camera, location, seen_at, start_seconds, end_seconds, frames FROM casework.tracks ORDER BY 1;

CREATE TEMPORARY TABLE answer AS
SELECT * FROM casework.search('theft', 'find the suspect', 'W-1', picture_of(1), embedding_of(1), candidates => 4);
SELECT search FROM answer LIMIT 1 \gset
SELECT place, track, face_pixels, likeness > 0.95 AS alike, fpir FROM answer;
SELECT question, actor, purpose, authorisation, method, case_tracks, candidates, arguments::jsonb - 'probe_picture_sha256' AS arguments,
       codebook_tag = (SELECT tag FROM facevw_codebooks WHERE name = codebook) AS has_tag
FROM casework.searches;

-- The core ranks alike.
RESET SESSION AUTHORIZATION;
SELECT count(*) AS same_rows FROM answer NATURAL JOIN (
    SELECT row_number() OVER (ORDER BY distance, track) AS place, track, (1 - distance)::real AS similarity
    FROM (SELECT name AS track, facevw_embedding(f.embedding) <=> embedding_of(1) AS distance
          FROM casework_store.tracks JOIN casework_store.frames f USING (track_id) WHERE name !~ 'secret' GROUP BY 1) t) ranked;
SET SESSION AUTHORIZATION regress_investigator_1;

SELECT track FROM casework.search('theft', 'p', 'W-1', track => 'gate/1', candidates => 2) ORDER BY 1;
SELECT track FROM casework.search('theft', 'p', 'W-1', NULL, embedding_of(1), candidates => 1, cameras => '{S1}',
    sources => '{gate.mp4,shop.mp4}');
SELECT track FROM casework.search('theft', 'p', 'W-1', NULL, ARRAY[embedding_of(1), embedding_of(1, 1)],
    seen_from => '2024-07-01 09:59:33Z', seen_until => '2024-07-01 11:00Z', source_metadata => '{"indoors": false}');

-- Bad input changes nothing.
SELECT error_of('SELECT casework.search(' || arguments || ')') FROM (VALUES
    ($$'theft', NULL, 'W-1', track => 'gate/1'$$),
    ($$'theft', 'p', ' ', track => 'gate/1'$$),
    ($$'nowhere', 'p', 'W-1', track => 'gate/1'$$),
    ($$'other', 'p', 'W-1', track => 'secret/1'$$),
    ($$'theft', 'p', 'W-1', track => 'secret/1'$$),
    ($$'theft', 'p', 'W-1', picture_of(1)$$),
    ($$'theft', 'p', 'W-1', embedding => '{1,2}'$$),
    ($$'theft', 'p', 'W-1', track => 'gate/1', sources => '{"x'' OR true --"}'$$),
    ($$'theft', 'p', 'W-1', track => 'gate/1', cameras => '{typo}'$$),
    ($$'theft', 'p', 'W-1', track => 'gate/1', candidates => 0$$)) bad (arguments);
SELECT left(error_of(format($$SELECT casework.search('theft', %L, 'W-1', track => 'gate/1')$$, blank)), 29) AS error,
       count(*)
FROM unnest(ARRAY[U&'\00A0', U&' \2003\202F', U&'\3000', U&'\200B\FEFF', U&'\0085\00AD\3164', E'\t\x01']) blank GROUP BY 1;
SELECT count(*) FROM casework.searches;
SELECT count(*) FROM casework.search('theft', U&'\00A0\6355', 'W-1', track => 'gate/1', candidates => 1);

-- Later changes leave the answer as it was.
SELECT casework.describe_source('theft', 'gate.mp4', camera => 'G2', clock_correction => '0');
SELECT casework.add_tracks('theft', 'later.mp4', walk('later/1', 1, 5)), casework.split_track('theft', 'gate/4', '{2}');
SELECT ARRAY(SELECT s FROM casework.show_search(:'search') s)::text = ARRAY(SELECT a FROM answer a)::text AS as_it_was;

-- A source without a start may be from any time.
SELECT track, seen_at FROM casework.search('theft', 'p', 'W-1', track => 'gate/1', seen_from => '2030-01-01');

-- Nothing is reviewed without both pictures.
BEGIN;
SELECT casework.add_tracks('theft', 'numbers', ARRAY[casework.face('unseen', embedding => embedding_of(1, 77))]);
SELECT replace(error_of(format('SELECT casework.request_review(%L)', search)), search, 'S') FROM (
    SELECT search FROM casework.search('theft', 'p', 'W-1', NULL, embedding_of(2), candidates => 1)
    UNION ALL SELECT search FROM casework.search('theft', 'p', 'W-1', track => 'unseen', candidates => 1)
    UNION ALL SELECT search FROM casework.search('theft', 'p', 'W-1', picture_of(1), embedding_of(1, 77), candidates => 1)) s;
ROLLBACK;

-- Review.
SELECT casework.request_review(:'search', '{1,2,3}'), casework.request_review(:'search', '{1}');
SELECT error_of(format('SELECT casework.request_review(%L, ''{9}'')', :'search')) ~ '^22023' AS no_such_place;
RESET SESSION AUTHORIZATION;
SELECT min(ticket) FILTER (WHERE place = 1) AS first, min(ticket) FILTER (WHERE place = 2) AS second,
       min(ticket) FILTER (WHERE place = 3) AS third FROM casework_store.reviews \gset
SET SESSION AUTHORIZATION regress_reviewer_1;
SELECT count(*) AS waiting, every(probe_thumbnail ~ '^data:image/png' AND candidate_thumbnail ~ '^data:image/png')
FROM casework.review_queue;
SELECT decode(split_part(probe, ',', 2), 'base64') = picture_of(1) AS whole FROM casework.review_pictures(:'first');
SELECT casework.review(:'first', 'same'), casework.review(:'second', 'same'), casework.review(:'third', 'different');
SELECT replace(error_of(format('SELECT casework.review(%L, %L)', :'first', verdict)), :'first', 'R')
FROM unnest('{same,maybe}'::text[]) verdict;
SELECT count(*) AS waiting FROM casework.review_queue;
SET SESSION AUTHORIZATION regress_reader_1;
SELECT place, status, (SELECT count(*) FROM casework.verdicts) AS visible FROM casework.results WHERE search = :'search';
SET SESSION AUTHORIZATION regress_reviewer_2;
SELECT casework.review(:'first', 'same', 'mole on the left cheek'), casework.review(:'second', 'inconclusive'),
       casework.review(:'third', 'different');
SET SESSION AUTHORIZATION regress_reviewer_3;
SELECT replace(error_of(format('SELECT casework.review(%L, ''same'')', :'second')), :'second', 'R');
SET SESSION AUTHORIZATION regress_reader_1;
SELECT place, status, reviewer, verdict, note
FROM casework.results LEFT JOIN casework.verdicts USING (search, place) WHERE search = :'search' ORDER BY 1, 3;

-- Nobody who has seen scores becomes a reviewer.
RESET SESSION AUTHORIZATION;
GRANT facevw_reviewer TO regress_reader_1;
SET SESSION AUTHORIZATION regress_manager_1;
SELECT casework.unassign('theft', 'regress_reader_1');
SELECT error_of($$SELECT casework.assign('theft', 'regress_reader_1', 'reviewer')$$);
SELECT error_of($$SELECT casework.assign('theft', 'regress_reader_1', 'auditor')$$);
SELECT casework.close_case('theft');
SET SESSION AUTHORIZATION regress_investigator_1;
SELECT error_of($$SELECT casework.search('theft', 'p', 'W-1', track => 'gate/1')$$);

-- The log verifies under any settings, and shows each kind of tampering.
SET SESSION AUTHORIZATION regress_auditor_1;
SELECT casework.log_head('theft') AS head \gset
SET timezone = 'Asia/Tokyo'; SET datestyle = 'German'; SET extra_float_digits = -5; SET bytea_output = escape;
SELECT casework.verify_log('theft', :'head');
SELECT error_of($$SELECT casework.verify_log('theft', 'abc')$$);
RESET SESSION AUTHORIZATION;
SELECT error_of(statement || ' casework_store.log') FROM unnest('{DELETE FROM,TRUNCATE}'::text[]) statement;

CREATE FUNCTION pg_temp.problems_after(tampering text, head text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    SET LOCAL session_replication_role = replica;
    SET LOCAL search_path = casework_store;
    EXECUTE tampering;
    RAISE '%', (SELECT string_agg(DISTINCT problem, '; ') FROM casework.log_problems('theft', head));
EXCEPTION WHEN raise_exception THEN
    RETURN SQLERRM;
END $$;
SELECT pg_temp.problems_after(tampering, :'head') FROM (VALUES
    ($$UPDATE log SET purpose = 'another' WHERE action = 'search'$$),
    ($$DELETE FROM log WHERE action = 'unassign'$$),
    ($$DELETE FROM log WHERE action = 'close case'$$),
    ($$WITH gone AS (DELETE FROM log WHERE action = 'close case' RETURNING *)
       UPDATE tips SET digest = gone.parents[1] FROM gone WHERE tips.digest = gone.digest$$),
    ($$UPDATE results SET hits = hits + 1$$),
    ($$DELETE FROM results WHERE place = 3$$),
    ($$UPDATE particulars SET embeddings = '{1}'$$),
    ($$UPDATE named_sources SET source = 'shop.mp4'$$),
    ($$UPDATE verdicts SET verdict = 'same'$$),
    ($$DELETE FROM frames$$),
    ($$UPDATE frames SET image = '\x00'$$)) attempts (tampering);

DROP TABLE answer;
\i sql/helpers/casework_end.sql
