\ir core/3[23]-*.sql
\routines core/4[0-2]-*.sql
\ir core/43-signature-keys.sql
\routines core/4[56]-*.sql core/5[15]-*.sql core/6[01]-*.sql
\ir core/62-live-tables.sql
\routines core/63-dropping-codebooks.sql
\ir core/64-codebook-guard.sql
\routines core/78-copy-codebook.sql measure/*.sql
\ir gallery/*.sql

-- The aggregates now share two step functions.
DROP FUNCTION
    facevw_track_step(internal, text, bytea), facevw_track_step(internal, text, bytea, integer),
    facevw_track_step(internal, text, faceimage), facevw_track_step(internal, text, faceimage, integer),
    facevw_track_step(internal, text, real[]), facevw_track_step(internal, text, real[], integer),
    facevw_track_step(internal, text, float8[]), facevw_track_step(internal, text, float8[], integer),
    facevw_track_step(internal, text, numeric[]), facevw_track_step(internal, text, numeric[], integer);

\ir core/9[89]-*.sql
