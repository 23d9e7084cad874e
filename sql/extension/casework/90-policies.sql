-- Policies, and what pg_dump takes along. Users reach the data only through functions that run as
-- facevw_casework. It owns no table, so the policies bind it.
--
-- The policy is written so that no index serves it. Otherwise the planner might read a whole case
-- through an index on case_id, in order to find one row by its key.

DO $tables$
DECLARE
    relation regclass;
    content name;
BEGIN
    FOR relation IN SELECT oid FROM pg_class WHERE relnamespace = 'casework_store'::regnamespace AND relkind IN ('r', 'S') LOOP
        PERFORM pg_extension_config_dump(relation, '');
    END LOOP;

    FOR relation IN SELECT oid FROM pg_class JOIN pg_attribute ON attrelid = oid
                    WHERE relnamespace = 'casework_store'::regnamespace AND relkind = 'r' AND attname = 'case_id' LOOP
        EXECUTE format('ALTER TABLE %1$s ENABLE ROW LEVEL SECURITY;
                        DROP POLICY IF EXISTS own_cases ON %1$s;
                        CREATE POLICY own_cases ON %1$s TO facevw_casework
                        USING (array_position((SELECT my_cases()), case_id) IS NOT NULL)', relation);
        -- The planner needs only the keys, and its samples of anything else would outlive an erasure.
        FOR content IN SELECT attname FROM pg_attribute WHERE attrelid = relation AND attnum > 0
                       AND attname !~ '_id$|^(kind|entry|search|place)$' LOOP
            EXECUTE format('ALTER TABLE %s ALTER %I SET STATISTICS 0', relation, content);
        END LOOP;
    END LOOP;
END $tables$;

-- Reviews, reports and thumbnails show the references in a case's saved results.
CREATE POLICY granted ON sources FOR SELECT TO facevw_casework
USING (case_id < 0 AND array_position((SELECT granted_galleries()), case_id) IS NOT NULL);
CREATE POLICY granted ON tracks FOR SELECT TO facevw_casework
USING (case_id < 0 AND array_position((SELECT granted_galleries()), case_id) IS NOT NULL);
CREATE POLICY granted ON frames FOR SELECT TO facevw_casework
USING (case_id < 0 AND array_position((SELECT granted_galleries()), case_id) IS NOT NULL);

ALTER VIEW records OWNER TO facevw_casework;

