-- The steps that only some calls of facevw_search take.

-- Placed last, such a track would drop off the list however many hits it has.
CREATE FUNCTION facevw_internal.refuse_unscored(track text) RETURNS real
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RAISE null_value_not_allowed USING
        MESSAGE = format('track "%s" has words but nothing to re-rank it by', track),
        HINT = 'Fill in its signature or sift column, or search with shortlist => 0.';
END $$;
COMMENT ON FUNCTION facevw_internal.refuse_unscored IS 'internal: the error for a candidate without a similarity';

CREATE FUNCTION facevw_internal.sharpest_sift(images bytea[]) RETURNS facesift
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE COST 500000
RETURN (SELECT facevw_sift(image) FROM unnest(images) image, facevw_inspect(image)
        ORDER BY usable DESC NULLS LAST, sharpness DESC, image LIMIT 1);
COMMENT ON FUNCTION facevw_internal.sharpest_sift IS 'internal: the keypoints of a probe of several frames';

-- Keys are named as text. Compared in their own type too, they are found by an index or on a shard.
CREATE FUNCTION facevw_internal.keys_sql(relation regclass, key_column name, keys text[]) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    as_text text := format('key::text = ANY (%L)', keys);
    key_type regtype := (SELECT atttypid FROM pg_attribute WHERE attrelid = relation AND attname = key_column);
BEGIN
    IF key_type <> ALL ('{smallint, integer, bigint, uuid}'::regtype[]) THEN
        RETURN as_text;
    END IF;
    EXECUTE format('SELECT %L::%s[]', keys, key_type);
    RETURN format('key = ANY (%L) AND %s', keys, as_text);
EXCEPTION WHEN data_exception THEN
    RETURN as_text; -- and facevw_search names the key that it does not find
END $$;
COMMENT ON FUNCTION facevw_internal.keys_sql IS 'internal: how facevw_search finds confirmed tracks';

CREATE FUNCTION facevw_internal.add_confirmed(
    INOUT probe facequery, signature facesignature, sift facesift, confirmed text[],
    relation regclass, key_column name, columns_sql text,
    OUT signatures facesignature[], OUT sifts facesift[], OUT confirmed_rows bigint)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    track text;
    words integer[];
    added integer[] := '{}';
    unseen text[] := confirmed;
BEGIN
    signatures := ARRAY[signature];
    sifts := ARRAY[sift];
    FOR track, words, signature, sift IN EXECUTE pg_catalog.format(
        'SELECT key::text, words, signature, sift FROM (SELECT %s FROM %s) t
         WHERE %s AND words IS NOT NULL ORDER BY t.key',
        columns_sql, relation, facevw_internal.keys_sql(relation, key_column, confirmed))
    LOOP
        PERFORM @extschema@.facevw_rank(words, probe); -- raises the error for mixed codebooks
        added := pg_catalog.array_cat(added, words[2:]);
        signatures := pg_catalog.array_append(signatures, signature);
        sifts := pg_catalog.array_append(sifts, sift);
        unseen := pg_catalog.array_remove(unseen, track);
    END LOOP;
    IF pg_catalog.cardinality(unseen) > 0 THEN
        RAISE no_data_found USING
            MESSAGE = pg_catalog.format('confirmed track "%s" is not in %s', unseen[1], relation),
            HINT = 'Name tracks as facevw_search returns them.';
    END IF;

    -- All at once: one by one, each would raise the mean weight, and so count more than the last.
    probe := facevw_internal.add_words(probe, added);
    confirmed_rows := pg_catalog.cardinality(signatures) - 1;
END $$;
COMMENT ON FUNCTION facevw_internal.add_confirmed IS 'internal: a probe, expanded by the confirmed tracks';

-- A query that names a partition meets that partition's privileges and policies, not its parent's.
-- So this gives none unless neither makes a difference, and none if no partition is foreign.
CREATE FUNCTION facevw_internal.shards(relation regclass) RETURNS SETOF regclass
LANGUAGE sql STABLE STRICT ROWS 10
BEGIN ATOMIC
    SELECT unnest(array_agg(tree.relid ORDER BY tree.relid))
    FROM pg_partition_tree(relation) tree
    LEFT JOIN pg_class ON pg_class.oid = tree.relid
    WHERE tree.isleaf AND pg_class.relkind IS DISTINCT FROM 'p'
    HAVING bool_or(pg_class.relkind = 'f')
       AND has_table_privilege(relation, 'SELECT') AND NOT row_security_active(relation)
       AND bool_and((has_table_privilege(tree.relid, 'SELECT') AND NOT row_security_active(tree.relid)
                     AND has_schema_privilege(pg_class.relnamespace, 'USAGE')) IS TRUE);
END;
COMMENT ON FUNCTION facevw_internal.shards IS 'internal: the partitions that facevw_search asks one by one';

