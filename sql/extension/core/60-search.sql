-- The whole search in one call.

-- SIFT's soft count runs on a smaller scale than a signature's similarity.
CREATE FUNCTION facevw_fuse(signature_similarity real, sift_similarity real) RETURNS real
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (signature_similarity + 2::real * sift_similarity) / 3::real;
COMMENT ON FUNCTION facevw_fuse IS 'one similarity from those of the signatures and the keypoints';

CREATE FUNCTION facevw_add_words(probe facequery, added integer[]) RETURNS facequery
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
    WITH own (word, weight) AS (
        SELECT * FROM unnest((facevw_query_words(probe))[2:], facevw_query_weights(probe))
    ), merged (word, weight) AS (
        SELECT word, sum(weight)::integer
        FROM (TABLE own
              UNION ALL
              SELECT unnest(added), (SELECT coalesce(avg(weight), 1)::integer FROM own)) words
        GROUP BY word
    )
    SELECT facevw_query(facevw_query_tag(probe) || array_agg(word ORDER BY word),
                        coalesce(array_agg(weight ORDER BY word), '{}'), facevw_query_min_rank(probe))
    FROM merged;
END;
COMMENT ON FUNCTION facevw_add_words IS 'internal: a probe with words added, each at its mean weight';

-- The rank raises the error for mixed codebooks.
CREATE FUNCTION facevw_expand(probe facequery, confirmed integer[]) RETURNS facequery
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE WHEN facevw_rank(confirmed, probe) >= 0 THEN facevw_add_words(probe, confirmed[2:]) END;
COMMENT ON FUNCTION facevw_expand IS 'a probe with the words of a confirmed track added';

DO $overloads$
DECLARE
    probe_type text;
BEGIN
    FOREACH probe_type IN ARRAY
        ARRAY['facequery', 'bytea', 'faceimage', 'bytea[]', 'real[]', 'double precision[]', 'numeric[]']
    LOOP
        EXECUTE pg_catalog.format($define$
            CREATE FUNCTION facevw_search(
                relation regclass, codebook text, probe %1$s, candidates integer DEFAULT 10,
                shortlist integer DEFAULT 100, confirmed text[] DEFAULT '{}',
                track_column name DEFAULT NULL, words_column name DEFAULT NULL,
                signature_column name DEFAULT NULL, sift_column name DEFAULT NULL, %2$s)
            RETURNS TABLE (place integer, track text, hits integer, similarity real)
            AS 'MODULE_PATHNAME', %4$L LANGUAGE C STABLE COST 1000 ROWS 10;
            COMMENT ON FUNCTION facevw_search(
                regclass, text, %1$s, integer, integer, text[], name, name, name, name, %3$s)
            IS 'the tracks most like a probe, best first';
        $define$, VARIADIC probe_type OPERATOR(pg_catalog.||) CASE probe_type
            WHEN 'facequery' THEN ARRAY[
                'probe_signature facesignature DEFAULT NULL, probe_sift facesift DEFAULT NULL',
                'facesignature, facesift', 'facevw_search_by_query']
            ELSE ARRAY['min_rank integer DEFAULT 1', 'integer', 'facevw_search_by_frames'] END);
    END LOOP;
END $overloads$;

