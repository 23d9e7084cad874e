-- The index access method for embeddings.

CREATE FUNCTION facevw_internal.index_handler(internal) RETURNS index_am_handler
AS 'MODULE_PATHNAME', 'facevw_index_handler' LANGUAGE C;
COMMENT ON FUNCTION facevw_internal.index_handler IS 'the callbacks of the access method facevw';

CREATE ACCESS METHOD facevw TYPE INDEX HANDLER facevw_internal.index_handler;
COMMENT ON ACCESS METHOD facevw IS 'exact search on embeddings';

CREATE OPERATOR CLASS facevw_cosine_ops DEFAULT FOR TYPE real[] USING facevw AS
    OPERATOR 1 <=> (real[], real[]) FOR ORDER BY pg_catalog.float_ops;
COMMENT ON OPERATOR CLASS facevw_cosine_ops USING facevw IS 'indexes embeddings for <=>';

