-- What each role may use. The functions then check the caller's duty in the case.
--
-- Only the objects that this script has made are touched. A GRANT on an older one would make an
-- administrator's own grants on it count as the extension's, and pg_dump would leave them out.

DO $rights$
DECLARE
    everybody CONSTANT text := 'facevw_manager, facevw_investigator, facevw_reviewer, facevw_auditor, facevw_reader';
    -- Default privileges may have given something away already.
    by_default CONSTANT text := (
        SELECT concat_ws(', ', 'PUBLIC', string_agg(grantee::regrole::text, ', ')) FROM pg_default_acl, aclexplode(defaclacl)
        WHERE grantee NOT IN (0, defaclrole) AND defaclrole = role_named(current_user));
    object record;
    allowed record;
BEGIN
    FOR object IN
        SELECT kind, identity, concat_ws(' in ', kind, schema) AS place, substring(identity FROM '(\w+)"?(?:\(|$)') AS name
        FROM pg_extension e JOIN pg_depend d ON (refobjid, deptype) = (e.oid, 'e'), pg_identify_object(classid, objid, 0),
             regexp_replace(replace(type, 'view', 'table'), 'function|procedure', 'routine') kind
        WHERE extname = 'facevw_casework' AND kind IN ('schema', 'table', 'sequence', 'routine')
          AND d.xmin = e.xmin -- it has joined the extension in this transaction
    LOOP
        EXECUTE format('REVOKE ALL ON %s %s FROM %s', object.kind, object.identity, by_default);
        FOR allowed IN SELECT * FROM (VALUES
            ('facevw_casework', 'USAGE', 'schema', '{%}'),
            ('facevw_casework', 'USAGE', 'sequence in casework_store', '{%}'),
            ('facevw_casework', 'EXECUTE', 'routine in casework_store', '{%}'),
            ('facevw_casework', 'SELECT', 'table in casework_store', '{records}'),
            ('facevw_casework', 'SELECT, INSERT', 'table in casework_store', '{log}'),
            ('facevw_casework', 'SELECT, INSERT, UPDATE', 'table in casework_store', '{cases, members}'),
            ('facevw_casework', 'SELECT, INSERT, DELETE', 'table in casework_store', '{separations, particulars,
                named_sources, results, verdicts, shown_frames, observations, withdrawn_verdicts, kept_out}'),
            ('facevw_casework', 'SELECT, INSERT, UPDATE, DELETE', 'table in casework_store', '{sources, tracks, frames,
                tips, reviews, cameras, watches, persons, person_tracks}'),

            (everybody, 'USAGE', 'schema', '{casework, casework_internal}'),
            (everybody, 'SELECT', 'table in casework', '{%}'),
            (everybody, 'EXECUTE', 'routine in casework_store', '{view_%}'),
            ('facevw_casework, ' || everybody, 'EXECUTE', 'routine in casework', '{face, spreadsheet_text}'),

            ('facevw_reader', 'EXECUTE', 'routine in casework', '{show_search, show_probe, show_candidates}'),
            ('facevw_auditor', 'EXECUTE', 'routine in casework', '{log_head, log_problems, verify_log, show_search,
                show_probe, show_candidates, report}'),
            ('facevw_manager', 'EXECUTE', 'routine in casework', '{open_case, close_case, reopen_case, assign, unassign,
                unwatch, place_hold, release_hold, set_retention, erase_case, erase_source, erase_track, erase_searches,
                erase_person, erase_expired, admit_source, purge, log_head, log_problems, verify_log,
                open_references, grant_references, revoke_references}'),
            ('facevw_manager', 'EXECUTE', 'routine in casework_internal', '{purge_step}'),
            ('facevw_reviewer', 'EXECUTE', 'routine in casework', '{review, amend_verdict, observe, review_pictures,
                review_frames, split_track, keep_apart}'),
            ('facevw_investigator', 'EXECUTE', 'routine in casework', '{add_tracks, add_face, describe_camera,
                describe_source, describe_track, split_track, keep_apart, mark_track,
                search, search_references, appearances, best_per_person, group_tracks, in_both, companions,
                add_person, describe_person, link_track, unlink_track, merge_persons, split_person, suggest_persons,
                watch, unwatch, check_watch_list, settle_hit, request_review, report,
                browse, show_track, show_source, show_search, show_probe, show_candidates}'),
            ('facevw_investigator', 'EXECUTE', 'routine in casework_internal', '{open_gallery, gallery_model, check_file,
                add_file, add_faces, name_photo, search_gallery, coverage, log_sheet, find_frame, hand_over, log_manifest,
                frames_to_move, finish_move}')
        ) rights (roles, privileges, place, names) WHERE place = object.place AND object.name LIKE ANY (names::text[])
        LOOP
            EXECUTE format('GRANT %s ON %s %s TO %s', allowed.privileges, object.kind, object.identity, allowed.roles);
        END LOOP;
    END LOOP;
END $rights$;
