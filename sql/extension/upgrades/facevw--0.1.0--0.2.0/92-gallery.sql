\ir gallery/80-faces.sql
\ir gallery/81-encoding.sql
\ir gallery/82-examinations.sql
\ir gallery/83-strangers.sql
\ir gallery/84-track-table.sql
\ir gallery/85-triggers.sql
\ir gallery/86-adding.sql
\ir gallery/87-searching.sql
\ir gallery/88-moving.sql

-- See core/95-privileges.sql.
DO $$
BEGIN
    IF NOT pg_catalog.has_function_privilege('public', 'facevw_cosine_distance(real[], real[])', 'EXECUTE') THEN
        GRANT EXECUTE ON FUNCTION facevw_cosine_distance(real[], real[]) TO PUBLIC;
    END IF;
END $$;

