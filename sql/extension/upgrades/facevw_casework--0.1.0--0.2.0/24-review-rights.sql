-- The new tables get what 90-privileges.sql gives all, and lose what default privileges gave away.
DO $tables$
DECLARE
    relation regclass;
    content name;
    grantee text;
BEGIN
    FOREACH relation IN ARRAY '{shown_frames, observations, withdrawn_verdicts, cameras, kept_out,
                                persons, person_tracks, gallery_grants}'::regclass[] LOOP
        PERFORM pg_extension_config_dump(relation, '');
        EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY', relation);
        EXECUTE format('CREATE POLICY own_cases ON %s TO facevw_casework '
                       'USING (array_position((SELECT my_cases()), case_id) IS NOT NULL)', relation);
        FOR content IN SELECT attname FROM pg_attribute WHERE attrelid = relation AND attnum > 0
                       AND attname !~ '_id$|^(kind|entry|search|place)$' LOOP
            EXECUTE format('ALTER TABLE %s ALTER %I SET STATISTICS 0', relation, content);
        END LOOP;
        FOR grantee IN SELECT DISTINCT CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END
                       FROM pg_class, aclexplode(relacl) a WHERE oid = relation AND a.grantee <> relowner LOOP
            EXECUTE format('REVOKE ALL ON %s FROM %s', relation, grantee);
        END LOOP;
    END LOOP;
END $tables$;
GRANT SELECT, INSERT, DELETE ON shown_frames, observations, withdrawn_verdicts, kept_out TO facevw_casework;
GRANT SELECT, INSERT, UPDATE, DELETE ON cameras TO facevw_casework;
\ir casework/95-review-duties.sql

