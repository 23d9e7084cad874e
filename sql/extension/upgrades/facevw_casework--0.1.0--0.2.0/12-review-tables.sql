ALTER TABLE sources ADD utc_offset interval, ADD correction_basis text,
    ALTER utc_offset SET STATISTICS 0, ALTER correction_basis SET STATISTICS 0;
ALTER TABLE reviews ADD shows_all boolean NOT NULL DEFAULT false, ALTER shows_all SET STATISTICS 0;
\ir casework/06-review-tables.sql
\ir casework/07-cameras.sql
DROP FUNCTION casework.describe_source, local_time CASCADE;

