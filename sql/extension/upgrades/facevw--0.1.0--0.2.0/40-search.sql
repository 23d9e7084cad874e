CALL facevw_internal.make_internal(
    'faceimage_in', 'faceimage_out', 'faceimage_recv', 'faceimage_send',
    'facesignature_in', 'facesignature_out', 'facesignature_recv',
    'facevw_codebook_named', 'facevw_store_codebook', 'facevw_has_signatures',
    'facevw_track_words_final', 'facevw_track_query_final', 'facevw_track_signature_final',
    'facevw_add_words', 'facevw_refuse_unscored', 'facevw_sharpest_sift', 'facevw_keys_sql',
    'facevw_add_confirmed', 'facevw_shards', 'facevw_fold_outcomes');
DROP FUNCTION facevw_search_outcome;

\routines core/40-codebooks.sql
\routines core/42-signatures.sql
\ir core/43-signature-keys.sql
\routines core/45-encoders.sql
\routines core/46-track-aggregates.sql
\routines core/60-search.sql
\routines core/61-search-steps.sql
\ir core/62-live-tables.sql
\routines core/63-dropping-codebooks.sql
\ir core/64-codebook-guard.sql
\routines core/78-copy-codebook.sql

-- The aggregates now share two step functions.
DROP FUNCTION
    facevw_track_step(internal, text, bytea), facevw_track_step(internal, text, bytea, integer),
    facevw_track_step(internal, text, faceimage), facevw_track_step(internal, text, faceimage, integer),
    facevw_track_step(internal, text, real[]), facevw_track_step(internal, text, real[], integer),
    facevw_track_step(internal, text, float8[]), facevw_track_step(internal, text, float8[], integer),
    facevw_track_step(internal, text, numeric[]), facevw_track_step(internal, text, numeric[], integer);
