-- Opens the case "demo", with a login for each duty.
CREATE EXTENSION facevw;
CREATE EXTENSION facevw_casework;

CREATE ROLE manager LOGIN IN ROLE facevw_manager;
CREATE ROLE investigator LOGIN IN ROLE facevw_investigator;
CREATE ROLE reviewer_1 LOGIN IN ROLE facevw_reviewer;
CREATE ROLE reviewer_2 LOGIN IN ROLE facevw_reviewer;
CREATE ROLE auditor LOGIN IN ROLE facevw_auditor;
CREATE ROLE reader LOGIN IN ROLE facevw_reader;

\connect - manager
SELECT casework.open_case('demo');
SELECT casework.assign('demo', login, split_part(login, '_', 1))
FROM unnest(ARRAY['investigator', 'reviewer_1', 'reviewer_2', 'auditor', 'reader']) AS login;
