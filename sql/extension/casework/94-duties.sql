-- What each role may call. The functions then check the caller's duty in the case.

GRANT USAGE ON SCHEMA casework TO facevw_manager, facevw_investigator, facevw_reviewer, facevw_auditor, facevw_reader;
GRANT SELECT ON ALL TABLES IN SCHEMA casework
TO facevw_manager, facevw_investigator, facevw_reviewer, facevw_auditor, facevw_reader;
GRANT EXECUTE ON FUNCTION casework.face, casework.spreadsheet_text, view_cases, view_awaits_purge, view_members,
    view_sources, view_tracks, view_frames, view_picture, view_log, view_searches, view_scale, view_results,
    view_status, view_verdicts, view_queue, view_watches
TO facevw_casework, facevw_manager, facevw_investigator, facevw_reviewer, facevw_auditor, facevw_reader;

GRANT EXECUTE ON FUNCTION casework.show_search TO facevw_reader;

GRANT EXECUTE ON FUNCTION casework.log_head, casework.log_problems, casework.verify_log, casework.show_search,
    casework.report
TO facevw_auditor;

GRANT EXECUTE ON ROUTINE casework.open_case, casework.close_case, casework.reopen_case, casework.assign,
    casework.unassign, casework.unwatch, casework.place_hold, casework.release_hold, casework.set_retention,
    casework.erase_case, casework.erase_source, casework.erase_track, casework.erase_searches, casework.erase_expired,
    casework.admit_source, casework.purge, casework.purge_step, casework.log_head, casework.log_problems, casework.verify_log
TO facevw_manager;

GRANT EXECUTE ON FUNCTION casework.review, casework.review_pictures, casework.split_track, casework.keep_apart
TO facevw_reviewer;

GRANT EXECUTE ON FUNCTION casework.add_tracks, casework.add_face, casework.describe_track,
    casework.split_track, casework.keep_apart, casework.search, casework.appearances, casework.best_per_person,
    casework.group_tracks, casework.in_both, casework.companions, casework.watch, casework.unwatch,
    casework.check_watch_list, casework.show_track, casework.show_search, casework.request_review, casework.report,
    casework.add_faces, casework.open_gallery, casework.check_file, casework.add_file, casework.search_gallery,
    casework.coverage, casework.find_frame,
    casework.gallery_model, casework.start_move, casework.frames_to_move, casework.keep_moved,
    casework.finish_move
TO facevw_investigator;
