\echo Use "CREATE EXTENSION facevw_casework CASCADE" to load this file. \quit

-- Roles and schemas. Roles belong to the cluster, so another database may have made them already.

DO $roles$
DECLARE
    role name;
BEGIN
    FOREACH role IN ARRAY '{facevw_manager, facevw_investigator, facevw_reviewer, facevw_auditor,
                            facevw_reader, facevw_casework}'::name[] LOOP
        IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname OPERATOR(pg_catalog.=) role) THEN
            EXECUTE 'CREATE ROLE ' OPERATOR(pg_catalog.||) role::text;
        END IF;
    END LOOP;
END $roles$;

CREATE SCHEMA casework;
COMMENT ON SCHEMA casework IS 'the functions and views of facevw_casework';
CREATE SCHEMA casework_store;
COMMENT ON SCHEMA casework_store IS 'internal: the tables and helpers of facevw_casework';

-- The core's schema may be open to users, so it stays off the path: see 10-core-types.sql.
SET LOCAL search_path = casework_store, pg_temp;

-- The functions run as facevw_casework, and only the policies keep it to the caller's cases.
DO $check$
BEGIN
    IF EXISTS (SELECT FROM pg_roles r
               WHERE rolname = 'facevw_casework'
                 AND (rolcanlogin OR rolsuper OR rolbypassrls
                      OR EXISTS (SELECT FROM pg_auth_members WHERE r.oid IN (roleid, member)))) THEN
        RAISE invalid_role_specification USING
            MESSAGE = 'role facevw_casework can log in, bypasses policies or has memberships',
            HINT = 'It must be a plain NOLOGIN role that nobody uses.';
    END IF;
END $check$;

