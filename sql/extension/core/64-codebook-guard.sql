-- A codebook cannot go while stored words use it. The check waits for the commit, so that one
-- transaction can drop a codebook, train its successor and encode the rows again.

CREATE VIEW facevw_internal.words_columns AS
SELECT attrelid::regclass AS relation, attname AS words
FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
WHERE relkind IN ('r', 'm') AND relispopulated AND NOT pg_is_other_temp_schema(relnamespace)
  AND (atttypid = 'facewords'::regtype OR atttypid = 'integer[]'::regtype AND EXISTS (
           SELECT FROM pg_index, unnest(indkey::smallint[], indclass::oid[]) keys (number, class), pg_opclass
           WHERE (indrelid, number, class, opcname) = (attrelid, attnum, pg_opclass.oid, 'facevw_ops')));
COMMENT ON VIEW facevw_internal.words_columns IS 'internal: the columns in which words are stored';

-- It reads every role's tables, so it runs with the rights of the extension's owner.
CREATE FUNCTION facevw_internal.refuse_orphaned_words() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
    successor integer := (SELECT tag FROM @extschema@.facevw_codebook_store WHERE name = OLD.name);
    has_other_name boolean := EXISTS (SELECT FROM @extschema@.facevw_codebook_store WHERE tag = OLD.tag);
    attached regclass[] := ARRAY(SELECT facevw_internal.attached_tables(OLD.name));
    dependent regclass := attached[1];
    words name;
    is_used boolean := successor IS NULL AND attached <> '{}';
BEGIN
    IF NOT is_used AND successor IS DISTINCT FROM OLD.tag THEN
        PERFORM facevw_internal.stop_writers(attached);
        FOR dependent, words IN
            SELECT * FROM facevw_internal.words_columns
            WHERE NOT has_other_name OR attached && (relation || ARRAY(SELECT pg_partition_ancestors(relation)))
            ORDER BY relation
        LOOP
            is_used := facevw_internal.run_as_owner(dependent, format(
                'SELECT FROM ONLY %s WHERE (%I)[1] = %s LIMIT 1', dependent, words, OLD.tag)) > 0;
            EXIT WHEN is_used;
        END LOOP;
    END IF;
    IF is_used THEN
        RAISE dependent_objects_still_exist USING
            MESSAGE = format('codebook "%s" is still in use in %s', OLD.name, dependent),
            HINT = 'Drop those words first, or encode them again in the same transaction. '
                   'facevw_retrain does that for the tables of facevw_attach.';
    END IF;
    RETURN NULL;
END $$;
COMMENT ON FUNCTION facevw_internal.refuse_orphaned_words IS 'internal: keeps a codebook that is in use';

CREATE CONSTRAINT TRIGGER keep_while_in_use AFTER DELETE ON facevw_codebook_store
DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION facevw_internal.refuse_orphaned_words();
COMMENT ON TRIGGER keep_while_in_use ON facevw_codebook_store IS 'stored words keep their codebook';
