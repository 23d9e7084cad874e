-- Looking through a case without a probe, and what a page shows of an answer.
\i sql/helpers/casework.sql
CREATE FUNCTION page(person text DEFAULT NULL, source text DEFAULT NULL, marked boolean DEFAULT false,
                     skip integer DEFAULT 0, candidates integer DEFAULT 100) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(track, ' ' ORDER BY place) FROM casework.browse('theft', 'look', 'W-1', person, source, marked, skip, candidates));
SET SESSION AUTHORIZATION regress_investigator_1;
TABLE casework.duties;

-- Before grouping, everybody is a track. Then those who were worked on come first, and larger groups next.
SELECT page();
SELECT casework.suggest_persons('theft', 'group', 'W-1');
SELECT casework.add_person('theft', 'Red cap', '{shop/3}');
SELECT casework.add_tracks('theft', 'yard.mp4', walk('yard/1', 5, 0) || walk('yard/2', 6, 0) || walk('yard/3', 7, 0),
                           sha256 => sha256('yard'), examination => '{"status": "partial", "settings": {}}');
SELECT casework.mark_track('theft', 'yard/2', 'bystander');
SELECT page();
-- Pages of any length give each once, also across the end of the persons.
SELECT size, string_agg(page(skip => skip, candidates => size), ' ' ORDER BY skip) = page() AS is_whole
FROM generate_series(1, 5) size, generate_series(0, 9, size) skip GROUP BY 1 ORDER BY 1;
SELECT page(person => 'Person 1') AS in_order_of_time, page(person => 'Person 1', skip => 1, candidates => 1) AS second,
       page(source => 'yard.mp4') AS with_the_marked, page(marked => true) AS marked;
\set VERBOSITY sqlstate
SELECT page(person => 'Person 1', marked => true);
SELECT page(skip => -1);
SELECT page(person => 'nobody');
SELECT page(source => 'secret.mp4');
\set VERBOSITY default

-- An answer is shown with what is known of its tracks now, and in parts.
SELECT search FROM casework.search('theft', 'find', 'W-1', track => 'gate/1', candidates => 4) LIMIT 1 \gset
SELECT casework.request_review(:'search', '{1}'), casework.describe_source('theft', 'shop.mp4', camera => 'S2');
SELECT place, track, status, person, link, person_tracks, seconds, changes FROM casework.show_candidates(:'search', 0, 2);
SELECT place FROM casework.show_candidates(:'search', after_place => 3);
SELECT 'data:image/png;base64,' || replace(encode(picture_of(1), 'base64'), E'\n', '') AS whole \gset
SELECT casework.show_probe(:'search') = :'whole' AS probe_is_whole, picture = :'whole' AS candidate_is_whole
FROM casework.show_candidates(:'search', 0, 1);
SET SESSION AUTHORIZATION regress_reader_1;
SELECT casework.show_probe(search) = probe_thumbnail AS reader_gets_thumbnails, picture = thumbnail AS of_both
FROM casework.searches JOIN casework.results USING (search), casework.show_candidates(search, 0, 1) c
WHERE search = :'search' AND results.place = 1;

-- Only a source with a hash has a file to play. Tracks that touch the span come with all their frames.
SET SESSION AUTHORIZATION regress_investigator_1;
SELECT path, source_sha256 = encode(sha256('yard'), 'hex') AS has_hash, jsonb_array_length(faces) AS faces, faces -> 0 -> 'box' AS box
FROM unnest('{3,5}'::float8[]) start, casework.show_source('theft', 'watch', 'W-1', 'yard.mp4', start, 9);
SELECT count(*) FROM casework.show_source('theft', 'watch', 'W-1', 'gate.mp4', 0, 9);
SELECT casework.add_tracks('theft', 'yard.mp4', NULL, sha256 => sha256('yard'), examination => '{"status": "complete", "settings": {"to": 5}}');
SELECT source, status, tracks FROM casework.sources ORDER BY 1;

-- Each look is logged, and what it names is erased with its subject.
SET SESSION AUTHORIZATION regress_manager_1;
SELECT action, count(*) FROM casework.log WHERE action IN ('browse', 'show source') GROUP BY 1 ORDER BY 1;
SELECT casework.erase_source('theft', 'yard.mp4', 'r'), casework.erase_person('theft', 'Person 1', 'r');
SELECT count(*) AS still_named FROM casework.log WHERE details ~ 'yard|Person 1"';
SELECT casework.verify_log('theft');

RESET SESSION AUTHORIZATION;
DROP FUNCTION page;
\i sql/helpers/casework_end.sql
