-- Reference galleries: grants, searches, review and erasure.
\i sql/helpers/casework.sql
CREATE ROLE regress_keeper IN ROLE facevw_manager, facevw_investigator;
SET SESSION AUTHORIZATION regress_keeper;
SELECT casework.open_references('custody'), casework.assign('custody', 'regress_keeper', 'investigator');
SELECT sum(casework.add_tracks('custody', 'photo ' || n, walk('photo ' || n, least(n, 1) + n / 20 * n, n), sha256 => sha256(int4send(n))))
FROM generate_series(1, 22) n;
SELECT DISTINCT casework_internal.name_photo('custody', encode(sha256(int4send(n)), 'hex'), 'C-' || greatest(n, 19), jsonb_build_object('taken', n))
FROM generate_series(1, 21) n;
SELECT casework.add_tracks('custody', 'pair', walk('a', 7, 0) || walk('b', 8, 0), sha256 => sha256('pair'));
SELECT casework_internal.name_photo('custody', encode(hash, 'hex'), 'C-9', NULL) FROM unnest(ARRAY[sha256('pair'), sha256(int4send(1)), '']) hash;

SET SESSION AUTHORIZATION regress_investigator_1;
SELECT error_of($$SELECT casework.search_references('theft', 'p', 'W-1', 'custody', track => 'gate/1')$$);
SET SESSION AUTHORIZATION regress_keeper;
SELECT casework.grant_references('custody', 'theft'), casework.grant_references('custody', 'other');
TABLE casework.galleries ORDER BY 1;

-- Nineteen photos of one person take one place. The case sees nothing else of the gallery.
SET SESSION AUTHORIZATION regress_investigator_1;
SELECT count(*), count(DISTINCT track) AS people, min(track) FILTER (WHERE place = 1) AS first, min(search) AS search
FROM casework.search_references('theft', 'Name the suspect', 'W-1', 'custody', track => 'gate/1', candidates => 4) \gset
SELECT :count AS listed, :people AS people, :'first' AS first;
SELECT gallery, person, metadata::jsonb ? 'taken' AS is_described FROM casework.reference_results WHERE place = 1;
TABLE casework.galleries;
SELECT count(*) FROM casework.tracks WHERE case_name = 'custody';
SELECT error_of($$SELECT casework.search('custody', 'p', 'W-1', track => 'a')$$);
SELECT casework.request_review(:'search', '{1}');
SET SESSION AUTHORIZATION regress_reviewer_1;
SELECT candidate_thumbnail IS NOT NULL AS is_shown, casework.review(ticket, 'same') FROM casework.review_queue;
SET SESSION AUTHORIZATION regress_reviewer_2;
SELECT casework.review(ticket, 'same') FROM casework.review_queue;
SET SESSION AUTHORIZATION regress_investigator_1;
SELECT track, status, casework.report(search) LIKE '%C-19%' AS is_reported FROM casework.results WHERE place = 1;
RESET SESSION AUTHORIZATION;
SELECT track FROM casework.search_references('other', 'p', 'W-9', 'custody', embedding => embedding_of(1), candidates => 1);
SELECT case_name, action, actor = 'regress_investigator_1' AS by_investigator, purpose, authorisation
FROM casework.log WHERE action LIKE 'search%' ORDER BY 1, 5;

-- Another model is refused, at the grant or, if the case was empty then, at the search.
SELECT casework.open_case('later'), casework.grant_references('custody', 'later');
SELECT track FROM casework.search_references('later', 'p', 'W-9', 'custody', embedding => embedding_of(21), candidates => 1);
SELECT casework.add_tracks('later', 's', walk('t', 1, 0), model => 'another');
SELECT error_of('SELECT casework.' || call) FROM unnest(ARRAY[
    $$search_references('later', 'p', 'W-9', 'custody', track => 't')$$, $$grant_references('custody', 'later')$$,
    $$grant_references('custody', 'none')$$, $$grant_references('theft', 'other')$$]) call;

-- A purge of the case keeps its saved references, and so does a revoked grant.
SELECT casework.erase_track('theft', 'shop/3', 'r'), casework.revoke_references('custody', 'theft');
CALL casework.purge();
SELECT error_of($$SELECT casework.search_references('theft', 'p', 'W-1', 'custody', track => 'gate/1')$$);
SELECT casework.place_hold('theft', 'trial');

-- Erasing a reference reaches every case, unless one of them has a hold.
SET SESSION AUTHORIZATION regress_keeper;
SELECT error_of($$SELECT casework.erase_person('custody', 'C-19', 'acquitted')$$);
RESET SESSION AUTHORIZATION;
SELECT casework.release_hold('theft');
SELECT case_name, status FROM casework.results WHERE track = 'C-19' ORDER BY 1;
SET SESSION AUTHORIZATION regress_keeper;
SELECT casework.erase_person('custody', 'C-19', 'acquitted');
SELECT casework.set_retention('custody', now(), 'photo 20');
SELECT * FROM casework.erase_expired();
SELECT person FROM casework.persons;
RESET SESSION AUTHORIZATION;
SELECT (SELECT count(*) FROM casework.results WHERE track IN ('C-19', 'C-20')) AS results, (SELECT count(*) FROM casework.verdicts) AS verdicts,
       (SELECT count(*) FROM casework.log WHERE details ~ 'C-19|C-20') AS details;
SET SESSION AUTHORIZATION regress_auditor_1;
SELECT casework.verify_log('theft');
RESET SESSION AUTHORIZATION;
SELECT case_name, problem FROM casework.cases, casework.log_problems(case_name);
DROP ROLE regress_keeper;
\i sql/helpers/casework_end.sql
