-- Copying a codebook to a shard.

CREATE FUNCTION facevw_copy_codebook(codebook text, server name) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    book @extschema@.facevw_codebook_store;
    rival text;
BEGIN
    PERFORM facevw_internal.codebook_named(codebook);
    SELECT * INTO STRICT book FROM @extschema@.facevw_codebook_store s WHERE s.name = codebook;

    EXECUTE format('IMPORT FOREIGN SCHEMA %s LIMIT TO (facevw_codebook_store, facevw_calibration_store)
                    FROM SERVER %I INTO pg_temp', '@extschema@', server);
    IF to_regclass('pg_temp.facevw_codebook_store') IS NULL THEN
        RAISE undefined_table USING MESSAGE = format('server "%s" does not have facevw', server),
            HINT = format('Run CREATE EXTENSION facevw SCHEMA %s there.', '@extschema@');
    END IF;

    SELECT s.name INTO rival FROM pg_temp.facevw_codebook_store s
    WHERE (s.name = book.name OR s.tag = book.tag) AND s.digest <> book.digest;
    IF FOUND THEN
        RAISE duplicate_object USING
            MESSAGE = format('server "%s" has a different codebook "%s" with that name or tag', server, rival),
            HINT = 'Drop it there, or train under another name or with another seed.';
    END IF;

    IF NOT EXISTS (SELECT FROM pg_temp.facevw_codebook_store s WHERE s.name = book.name) THEN
        INSERT INTO pg_temp.facevw_codebook_store SELECT book.*;
    END IF;
    IF EXISTS (SELECT FROM @extschema@.facevw_calibration_store s WHERE s.codebook = book.name) THEN
        DELETE FROM pg_temp.facevw_calibration_store s WHERE s.codebook = book.name;
        INSERT INTO pg_temp.facevw_calibration_store
        SELECT * FROM @extschema@.facevw_calibration_store s WHERE s.codebook = book.name;
    END IF;
    DROP FOREIGN TABLE pg_temp.facevw_codebook_store, pg_temp.facevw_calibration_store;
END $$;
REVOKE EXECUTE ON FUNCTION facevw_copy_codebook FROM PUBLIC;
COMMENT ON FUNCTION facevw_copy_codebook IS 'copies a codebook and its calibration to a postgres_fdw server';

