-- Codebooks: training and listing them.

-- A model holds averages of faces, so only the owner reads this table. The C code relies on the
-- first four columns and on the primary key.
CREATE TABLE facevw_codebook_store (
    name text COLLATE "C" PRIMARY KEY,
    tag integer NOT NULL,
    digest bytea NOT NULL,
    model bytea NOT NULL,
    method text NOT NULL,
    vocabulary integer NOT NULL,
    grid integer NOT NULL, -- -1 if the method has none; so for dimensions
    global_index boolean NOT NULL,
    dimensions integer NOT NULL,
    seed integer NOT NULL,
    frames integer NOT NULL,
    trained_at timestamptz NOT NULL
);
ALTER TABLE facevw_codebook_store ALTER model SET STORAGE EXTERNAL;
SELECT pg_catalog.pg_extension_config_dump('facevw_codebook_store', '');
COMMENT ON TABLE facevw_codebook_store IS 'stored codebooks; read facevw_codebooks instead';

CREATE VIEW facevw_codebooks AS
SELECT name, tag, encode(digest, 'hex') AS digest, method, vocabulary, nullif(grid, -1) AS grid,
       global_index, nullif(dimensions, -1) AS dimensions, seed, frames, trained_at
FROM facevw_codebook_store;
GRANT SELECT ON facevw_codebooks TO PUBLIC;
COMMENT ON VIEW facevw_codebooks IS 'one row a codebook: its name, tag, digest, method and settings';

CREATE FUNCTION facevw_internal.require_codebook(codebook text) RETURNS void
AS 'MODULE_PATHNAME', 'facevw_require_codebook' LANGUAGE C STABLE PARALLEL SAFE;
COMMENT ON FUNCTION facevw_internal.require_codebook IS 'internal: the error for a missing codebook';

CREATE FUNCTION facevw_internal.require_current(codebook text) RETURNS void
AS 'MODULE_PATHNAME', 'facevw_require_current' LANGUAGE C VOLATILE STRICT;
COMMENT ON FUNCTION facevw_internal.require_current IS
    'internal: a serialization failure if the codebook is not the one that the transaction sees';

CREATE FUNCTION facevw_internal.codebook_named(codebook text) RETURNS facevw_codebooks
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT facevw_internal.require_codebook(codebook);
    SELECT * FROM facevw_codebooks WHERE name = codebook;
END;
COMMENT ON FUNCTION facevw_internal.codebook_named IS 'internal: a codebook''s row, or an error';

CREATE FUNCTION facevw_internal.store_codebook(codebook facevw_codebook_store) RETURNS facevw_codebooks
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF EXISTS (SELECT FROM @extschema@.facevw_codebook_store s
               WHERE s.tag = codebook.tag AND s.digest <> codebook.digest) THEN
        RAISE duplicate_object USING
            MESSAGE = format('a different codebook already has the tag %s', codebook.tag),
            HINT = 'Train again with another seed.';
    END IF;
    INSERT INTO @extschema@.facevw_codebook_store SELECT codebook.*;
    RETURN (SELECT c FROM @extschema@.facevw_codebooks c WHERE c.name = codebook.name);
END $$;
REVOKE EXECUTE ON FUNCTION facevw_internal.store_codebook FROM PUBLIC;
COMMENT ON FUNCTION facevw_internal.store_codebook IS 'internal: stores what facevw_train has learned';

CREATE FUNCTION facevw_train(
    name text, query text, method text DEFAULT NULL, vocabulary integer DEFAULT NULL,
    seed integer DEFAULT 0, grid integer DEFAULT NULL, global_index boolean DEFAULT false)
RETURNS facevw_codebooks
AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE;
REVOKE EXECUTE ON FUNCTION facevw_train FROM PUBLIC;
COMMENT ON FUNCTION facevw_train IS 'trains a codebook on the frames that a query gives, and stores it';

