SET LOCAL search_path = casework_store, pg_temp;

\ir casework/01-internal-schema.sql
ALTER TABLE cases ADD method text, ADD model text, ADD dimensions integer, ADD codebook text, ADD trained_tracks bigint;
ALTER TABLE sources ADD utc_offset interval, ADD correction_basis text;
ALTER TABLE tracks ADD embedding real[], ALTER embedding SET STORAGE MAIN, ADD mark text;
ALTER TABLE frames ADD confidence real, ADD stream integer NOT NULL DEFAULT 1, ADD quality real, ADD yaw real,
    ADD moved_model text, ADD moved_embedding real[];
ALTER TABLE watches ADD person_id text, ADD min_likeness float8, ADD embedding real[], ADD width integer;
ALTER TABLE reviews ADD shows_all boolean NOT NULL DEFAULT false;
ALTER TYPE casework.candidate ADD ATTRIBUTE min_likeness float8, ADD ATTRIBUTE expected_strangers float8;
DROP INDEX tracks_by_embedding, log_case_id_idx, sources_case_id_sha256_idx;
GRANT UPDATE ON watches TO facevw_casework;

\routines casework/05-tables.sql
\ir casework/0[6-9]-*.sql
