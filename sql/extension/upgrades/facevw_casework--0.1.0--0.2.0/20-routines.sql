-- Users cannot reach these, so nothing of theirs depends on them. The others are replaced in place.
DROP TYPE question CASCADE;
DROP VIEW codebooks CASCADE;
DROP FUNCTION matches, distance, is_blank, train, kind_of, refresh_tracks, switch_codebook, join_gallery, train_if_due,
    fingerprint_of, check_face, store_faces, is_repeated, gallery, sweep;

\ir casework/12-core.sql
\routines casework/15-access.sql
\routines casework/20-log.sql
\routines casework/22-verification.sql
\routines casework/25-cases.sql
\routines casework/30-codebooks.sql
\ir casework/33-kept-out.sql
\ir casework/34-clocks.sql
\routines casework/35-tracks.sql
\routines casework/36-descriptions.sql
\routines casework/37-corrections.sql
\routines casework/38-links.sql
\routines casework/39-persons.sql
\ir casework/40-questions.sql
\routines casework/41-thresholds.sql
\routines casework/42-answers.sql
\routines casework/44-search.sql
\routines casework/46-people.sql
\routines casework/47-suggestions.sql
\routines casework/48-watch-list.sql
\routines casework/49-references.sql
\ir casework/49-standing.sql
\routines casework/50-review.sql
\routines casework/55-holds.sql
\routines casework/60-erasure.sql
\routines casework/62-erasing-persons.sql
\routines casework/65-purge.sql
\routines casework/70-views.sql
\ir casework/72-review-views.sql
\ir casework/73-source-views.sql
\routines casework/74-person-views.sql
\ir casework/78-pages.sql
\routines casework/80-report.sql
\ir casework/82-hand-over.sql
\routines casework/85-client.sql
\routines casework/86-moving.sql
\ir casework/92-routine-settings.sql

REVOKE ALL ON ALL FUNCTIONS IN SCHEMA casework_store FROM PUBLIC;
GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA casework_store TO facevw_casework;
REVOKE ALL ON FUNCTION casework.admit_source, casework.add_faces, casework.open_gallery, casework.check_file,
    casework.add_file, casework.search_gallery, casework.coverage, casework.find_frame,
    casework.gallery_model, casework.start_move, casework.frames_to_move, casework.keep_moved,
    casework.finish_move FROM PUBLIC;
GRANT EXECUTE ON FUNCTION view_scale TO facevw_manager, facevw_investigator, facevw_reviewer, facevw_auditor, facevw_reader;
GRANT EXECUTE ON FUNCTION casework.admit_source TO facevw_manager;
GRANT EXECUTE ON FUNCTION casework.add_faces, casework.open_gallery, casework.check_file, casework.add_file,
    casework.search_gallery, casework.coverage, casework.find_frame,
    casework.gallery_model, casework.start_move, casework.frames_to_move, casework.keep_moved,
    casework.finish_move TO facevw_investigator;

