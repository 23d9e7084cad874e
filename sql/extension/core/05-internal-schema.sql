-- Routines that only facevw itself calls stand apart from the public names, and may change.

CREATE SCHEMA facevw_internal;
GRANT USAGE ON SCHEMA facevw_internal TO PUBLIC;
COMMENT ON SCHEMA facevw_internal IS 'internal: routines that only facevw calls';

-- Where new functions are closed to PUBLIC by default, the right to call a public function must
-- still be all that it takes. The footer ends this setting.
ALTER DEFAULT PRIVILEGES IN SCHEMA facevw_internal GRANT EXECUTE ON ROUTINES TO PUBLIC;

