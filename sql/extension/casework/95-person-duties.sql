
-- Rights for persons, watches and reference galleries. The update from 0.1.0 runs this file too.

GRANT SELECT, INSERT, UPDATE, DELETE ON persons, person_tracks TO facevw_casework;
GRANT UPDATE ON watches TO facevw_casework;

-- Reviews, reports and thumbnails show the references in a case's saved results.
CREATE POLICY granted ON sources FOR SELECT TO facevw_casework
USING (case_id < 0 AND array_position((SELECT granted_galleries()), case_id) IS NOT NULL);
CREATE POLICY granted ON tracks FOR SELECT TO facevw_casework
USING (case_id < 0 AND array_position((SELECT granted_galleries()), case_id) IS NOT NULL);
CREATE POLICY granted ON frames FOR SELECT TO facevw_casework
USING (case_id < 0 AND array_position((SELECT granted_galleries()), case_id) IS NOT NULL);

GRANT SELECT ON casework.persons, casework.timelines, casework.marks, casework.watch_hits, casework.galleries,
    casework.reference_results
TO facevw_manager, facevw_investigator, facevw_reviewer, facevw_auditor, facevw_reader;
GRANT EXECUTE ON FUNCTION view_persons, view_timelines, view_marks, view_hits, view_grants, view_references,
    view_watched_person
TO facevw_manager, facevw_investigator, facevw_reviewer, facevw_auditor, facevw_reader;

GRANT EXECUTE ON FUNCTION casework.erase_person, casework.open_references, casework.grant_references,
    casework.revoke_references
TO facevw_manager;

GRANT EXECUTE ON FUNCTION casework.add_person, casework.describe_person, casework.link_track, casework.unlink_track,
    casework.merge_persons, casework.split_person, casework.mark_track, casework.suggest_persons, casework.settle_hit,
    casework.name_photo, casework.search_references
TO facevw_investigator;
