-- Routines that only facevw itself calls stand apart from the public names, and may change.

CREATE SCHEMA facevw_internal;
GRANT USAGE ON SCHEMA facevw_internal TO PUBLIC;
COMMENT ON SCHEMA facevw_internal IS 'internal: routines that only facevw calls';

