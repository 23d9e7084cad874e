-- Dropping and replacing a codebook.

CREATE FUNCTION facevw_drop_codebook(name text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM facevw_internal.lock_codebook(name);
    PERFORM facevw_internal.require_codebook(name);
    DELETE FROM @extschema@.facevw_codebook_store s WHERE s.name = facevw_drop_codebook.name;
END $$;
REVOKE EXECUTE ON FUNCTION facevw_drop_codebook FROM PUBLIC;
COMMENT ON FUNCTION facevw_drop_codebook IS 'removes a codebook that no stored words use';

-- Others keep the old codebook until the commit, so writers wait only for the encoding.
CREATE FUNCTION facevw_retrain(
    codebook text, query text, method text DEFAULT NULL, vocabulary integer DEFAULT NULL,
    seed integer DEFAULT 0, grid integer DEFAULT NULL, global_index boolean DEFAULT NULL)
RETURNS facevw_codebooks LANGUAGE plpgsql AS $$
DECLARE
    book @extschema@.facevw_codebooks := facevw_internal.codebook_named(codebook);
BEGIN
    IF method IS NULL THEN
        method := book.method;
        grid := coalesce(grid, book.grid);
        global_index := coalesce(global_index, book.global_index);
    END IF;
    PERFORM @extschema@.facevw_drop_codebook(codebook);
    book := @extschema@.facevw_train(codebook, query, method, vocabulary, seed, grid, global_index);
    PERFORM facevw_internal.stop_writers(ARRAY(SELECT facevw_internal.attached_tables(codebook)));
    PERFORM facevw_internal.encode_stale_rows(relation, codebook)
    FROM facevw_internal.attached_tables(codebook) relation;
    RETURN book;
END $$;
COMMENT ON FUNCTION facevw_retrain IS 'replaces a codebook under its name, and encodes its live tables again';
