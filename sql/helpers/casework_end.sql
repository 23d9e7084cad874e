\set ECHO none
RESET SESSION AUTHORIZATION;
SET client_min_messages = warning;
DROP EXTENSION facevw_casework CASCADE;
DROP ROUTINE embedding_of, picture_of, judge;
REVOKE SELECT ON frames FROM PUBLIC;
DO $$ BEGIN PERFORM facevw_drop_codebook(name) FROM facevw_codebooks WHERE name LIKE 'casework%'; END $$;
DROP OWNED BY facevw_casework;
DROP ROLE regress_manager_1, regress_investigator_1, regress_reviewer_1, regress_reviewer_2,
          regress_reviewer_3, regress_auditor_1, regress_reader_1;
