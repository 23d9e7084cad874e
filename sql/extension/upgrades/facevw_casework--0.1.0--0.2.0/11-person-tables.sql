
\ir casework/06-person-tables.sql
ALTER TABLE tracks ADD mark text, ALTER mark SET STATISTICS 0;
ALTER TABLE watches ADD person_id text, ADD min_likeness float8, ADD embedding real[], ADD width integer,
    ALTER min_likeness SET STATISTICS 0, ALTER embedding SET STATISTICS 0, ALTER width SET STATISTICS 0;
ALTER TYPE casework.candidate ADD ATTRIBUTE min_likeness float8, ADD ATTRIBUTE expected_strangers float8;

-- These take another argument now, so they cannot be replaced in place.
DROP FUNCTION casework.search, casework.appearances, casework.best_per_person, casework.companions, casework.watch;

