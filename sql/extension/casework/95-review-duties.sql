-- Who may call what, of review, cameras and what leaves the database.

REVOKE ALL ON FUNCTION casework.amend_verdict, casework.observe, casework.review_frames, casework.describe_camera,
    casework.describe_source, casework.log_sheet, casework.hand_over, casework.log_manifest FROM PUBLIC;
GRANT EXECUTE ON FUNCTION casework.amend_verdict, casework.observe, casework.review_frames TO facevw_reviewer;
GRANT EXECUTE ON FUNCTION casework.describe_camera, casework.describe_source, casework.log_sheet, casework.hand_over,
    casework.log_manifest TO facevw_investigator;
GRANT SELECT ON casework.withdrawn_verdicts, casework.observations, casework.open_verdicts, casework.cameras, casework.coverage
TO facevw_manager, facevw_investigator, facevw_reviewer, facevw_auditor, facevw_reader;
GRANT EXECUTE ON FUNCTION view_withdrawn_verdicts, view_observations, view_open_verdicts, view_cameras, view_coverage
TO facevw_manager, facevw_investigator, facevw_reviewer, facevw_auditor, facevw_reader;
