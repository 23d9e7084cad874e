SET LOCAL search_path = casework_store, pg_temp;

\ir casework/01-core-version.sql
ALTER TABLE cases ADD method text, ADD model text, ADD dimensions integer, ADD codebook text, ADD trained_tracks bigint,
    ALTER method SET STATISTICS 0, ALTER model SET STATISTICS 0, ALTER dimensions SET STATISTICS 0,
    ALTER codebook SET STATISTICS 0, ALTER trained_tracks SET STATISTICS 0;
ALTER TABLE tracks ADD embedding real[], ALTER embedding SET STORAGE MAIN, ALTER embedding SET STATISTICS 0;
ALTER TABLE frames ADD confidence real, ADD stream integer NOT NULL DEFAULT 1,
    ALTER confidence SET STATISTICS 0, ALTER stream SET STATISTICS 0;
ALTER TABLE frames ADD quality real, ADD yaw real, ADD moved_model text, ADD moved_embedding real[],
    ALTER quality SET STATISTICS 0, ALTER yaw SET STATISTICS 0, ALTER moved_model SET STATISTICS 0,
    ALTER moved_embedding SET STATISTICS 0;
\ir casework/08-kept-out-table.sql
DROP INDEX tracks_by_embedding, log_case_id_idx, sources_case_id_sha256_idx;

DO $policies$
DECLARE
    relation regclass;
BEGIN
    FOR relation IN SELECT polrelid FROM pg_policy JOIN pg_class c ON c.oid = polrelid
                    WHERE polname = 'own_cases' AND relnamespace = 'casework_store'::regnamespace LOOP
        EXECUTE format('ALTER POLICY own_cases ON %s USING (array_position((SELECT my_cases()), case_id) IS NOT NULL)', relation);
    END LOOP;
END $policies$;

\routines casework/05-tables.sql
