-- Policies, rights on the tables, and what pg_dump takes along. Users reach the data only through
-- functions that run as facevw_casework. It owns no table, so the policies bind it.
--
-- The policy is written so that no index serves it. Otherwise the planner might read a whole case
-- through an index on case_id, in order to find one row by its key.

DO $tables$
DECLARE
    relation regclass;
    content name;
BEGIN
    FOR relation IN SELECT oid FROM pg_class
                    WHERE relnamespace = 'casework_store'::regnamespace AND relkind IN ('r', 'S') LOOP
        PERFORM pg_extension_config_dump(relation, '');
    END LOOP;

    FOREACH relation IN ARRAY '{cases, members, sources, tracks, frames, separations, watches, log, tips,
                                particulars, named_sources, results, reviews, verdicts,
                                cameras, shown_frames, observations, withdrawn_verdicts, kept_out,
                                persons, person_tracks, gallery_grants}'::regclass[] LOOP
        EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY', relation);
        EXECUTE format('CREATE POLICY own_cases ON %s TO facevw_casework '
                       'USING (array_position((SELECT my_cases()), case_id) IS NOT NULL)', relation);
        -- The planner needs only the keys, and its samples of anything else would outlive an erasure.
        FOR content IN SELECT attname FROM pg_attribute WHERE attrelid = relation AND attnum > 0
                       AND attname !~ '_id$|^(kind|entry|search|place)$' LOOP
            EXECUTE format('ALTER TABLE %s ALTER %I SET STATISTICS 0', relation, content);
        END LOOP;
    END LOOP;
END $tables$;

CREATE POLICY opening ON cases FOR INSERT TO facevw_casework WITH CHECK (true);
CREATE POLICY opening ON members FOR INSERT TO facevw_casework
WITH CHECK (member = session_user AND duty = 'manager');

-- Default privileges may have given something away already.
DO $defaults$
DECLARE
    grantee text;
BEGIN
    FOR grantee IN SELECT 'PUBLIC' UNION
                   SELECT a.grantee::regrole::text FROM pg_default_acl, aclexplode(defaclacl) a
                   WHERE a.grantee NOT IN (0, defaclrole) AND defaclrole = (SELECT oid FROM pg_roles
                                                                            WHERE rolname = current_user) LOOP
        EXECUTE format('REVOKE ALL ON SCHEMA casework, casework_store FROM %1$s;'
                       'REVOKE ALL ON ALL TABLES IN SCHEMA casework, casework_store FROM %1$s;'
                       'REVOKE ALL ON ALL SEQUENCES IN SCHEMA casework_store FROM %1$s;'
                       'REVOKE ALL ON ALL ROUTINES IN SCHEMA casework, casework_store FROM %1$s', grantee);
    END LOOP;
END $defaults$;

-- Owners change before the grants, which note the rights that pg_dump need not repeat.
ALTER VIEW records OWNER TO facevw_casework;
GRANT USAGE ON SCHEMA casework, casework_store TO facevw_casework;
GRANT USAGE ON ALL SEQUENCES IN SCHEMA casework_store TO facevw_casework;
GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA casework_store TO facevw_casework;
GRANT SELECT ON records TO facevw_casework;
GRANT SELECT, INSERT ON log TO facevw_casework;
GRANT SELECT, INSERT, UPDATE ON cases, members TO facevw_casework;
GRANT SELECT, INSERT, DELETE ON separations, watches, particulars, named_sources, results, verdicts
TO facevw_casework;
GRANT SELECT, INSERT, UPDATE, DELETE ON sources, tracks, frames, tips, reviews TO facevw_casework;
GRANT SELECT, INSERT, DELETE ON shown_frames, observations, withdrawn_verdicts, kept_out TO facevw_casework;
GRANT SELECT, INSERT, UPDATE, DELETE ON cameras TO facevw_casework;

