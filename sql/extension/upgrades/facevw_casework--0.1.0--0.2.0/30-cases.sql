\ir casework/11-indexes.sql
SELECT adopt_case(case_id) FROM cases ORDER BY case_id;
SELECT drop_unused_codebooks();
