-- These take another argument now, so they cannot be replaced in place.
DROP FUNCTION casework.search, casework.appearances, casework.best_per_person, casework.companions, casework.watch,
    casework.add_face, casework.describe_source, new_entry;

-- These are internal, so nothing of a user's depends on them. The others are replaced in place.
DROP TYPE question, scope CASCADE;
DROP VIEW codebooks CASCADE;
DROP FUNCTION heat_cells, local_time CASCADE;
DROP FUNCTION matches, distance, is_blank, train, kind_of, refresh_tracks, switch_codebook, join_gallery, train_if_due,
    fingerprint_of, check_face, store_faces, is_repeated, gallery, saved_answer, sweep, rewrite_codebooks, casework.purge_step;

\ir casework/1[2-9]-*.sql
\ir casework/[2-9]*.sql

-- The views have just let go of these, for those with more arguments.
DROP FUNCTION view_sources(integer), view_tracks(integer), view_frames(integer), view_log(integer),
    view_searches(integer), view_verdicts(integer);
