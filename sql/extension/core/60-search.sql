-- The whole search in one call.

-- SIFT's soft count runs on a smaller scale than a signature's similarity.
CREATE FUNCTION facevw_fuse(signature_similarity real, sift_similarity real) RETURNS real
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (signature_similarity + 2::real * sift_similarity) / 3::real;
COMMENT ON FUNCTION facevw_fuse IS 'one similarity from those of the signatures and the keypoints';

CREATE FUNCTION facevw_internal.add_words(probe facequery, added integer[]) RETURNS facequery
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
COMMENT ON FUNCTION facevw_internal.add_words IS 'internal: a probe with words added, each at its mean weight';

-- The rank raises the error for mixed codebooks.
CREATE FUNCTION facevw_expand(probe facequery, confirmed integer[]) RETURNS facequery
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE WHEN facevw_rank(confirmed, probe) >= 0 THEN facevw_internal.add_words(probe, confirmed[2:]) END;
COMMENT ON FUNCTION facevw_expand IS 'a probe with the words of a confirmed track added';

-- The form that filters and joins: the caller's own query gives the keys, and so their type.
CREATE FUNCTION facevw_search_among(
    tracks anyarray, relation regclass, codebook text, probe anycompatible, candidates integer DEFAULT 10,
    shortlist integer DEFAULT NULL, confirmed text[] DEFAULT '{}', track_column name DEFAULT NULL,
    words_column name DEFAULT NULL, signature_column name DEFAULT NULL, sift_column name DEFAULT NULL,
    min_rank integer DEFAULT NULL, probe_signature facesignature DEFAULT NULL,
    probe_sift facesift DEFAULT NULL)
RETURNS TABLE (place integer, track anyelement, hits integer, similarity real)
AS 'MODULE_PATHNAME', 'facevw_search' LANGUAGE C STABLE COST 1000 ROWS 10;
COMMENT ON FUNCTION facevw_search_among IS 'those of the given tracks most like a probe, best first';

-- One for each type of probe, since users' views and untyped parameters in binary form need them.
CREATE FUNCTION facevw_search(
    relation regclass, codebook text, probe facequery, candidates integer DEFAULT 10,
    shortlist integer DEFAULT NULL, confirmed text[] DEFAULT '{}', track_column name DEFAULT NULL,
    words_column name DEFAULT NULL, signature_column name DEFAULT NULL, sift_column name DEFAULT NULL,
    probe_signature facesignature DEFAULT NULL, probe_sift facesift DEFAULT NULL)
RETURNS TABLE (place integer, track text, hits integer, similarity real)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE COST 1000 ROWS 10;
COMMENT ON FUNCTION facevw_search(
    regclass, text, facequery, integer, integer, text[], name, name, name, name, facesignature, facesift)
    IS 'the tracks most like a probe, best first';

CREATE FUNCTION facevw_search(
    relation regclass, codebook text, probe bytea, candidates integer DEFAULT 10,
    shortlist integer DEFAULT NULL, confirmed text[] DEFAULT '{}', track_column name DEFAULT NULL,
    words_column name DEFAULT NULL, signature_column name DEFAULT NULL, sift_column name DEFAULT NULL,
    min_rank integer DEFAULT NULL)
RETURNS TABLE (place integer, track text, hits integer, similarity real)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE COST 1000 ROWS 10;
COMMENT ON FUNCTION facevw_search(
    regclass, text, bytea, integer, integer, text[], name, name, name, name, integer)
    IS 'the tracks most like a probe, best first';

CREATE FUNCTION facevw_search(
    relation regclass, codebook text, probe faceimage, candidates integer DEFAULT 10,
    shortlist integer DEFAULT NULL, confirmed text[] DEFAULT '{}', track_column name DEFAULT NULL,
    words_column name DEFAULT NULL, signature_column name DEFAULT NULL, sift_column name DEFAULT NULL,
    min_rank integer DEFAULT NULL)
RETURNS TABLE (place integer, track text, hits integer, similarity real)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE COST 1000 ROWS 10;

CREATE FUNCTION facevw_search(
    relation regclass, codebook text, probe bytea[], candidates integer DEFAULT 10,
    shortlist integer DEFAULT NULL, confirmed text[] DEFAULT '{}', track_column name DEFAULT NULL,
    words_column name DEFAULT NULL, signature_column name DEFAULT NULL, sift_column name DEFAULT NULL,
    min_rank integer DEFAULT NULL)
RETURNS TABLE (place integer, track text, hits integer, similarity real)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE COST 1000 ROWS 10;

CREATE FUNCTION facevw_search(
    relation regclass, codebook text, probe real[], candidates integer DEFAULT 10,
    shortlist integer DEFAULT NULL, confirmed text[] DEFAULT '{}', track_column name DEFAULT NULL,
    words_column name DEFAULT NULL, signature_column name DEFAULT NULL, sift_column name DEFAULT NULL,
    min_rank integer DEFAULT NULL)
RETURNS TABLE (place integer, track text, hits integer, similarity real)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE COST 1000 ROWS 10;

CREATE FUNCTION facevw_search(
    relation regclass, codebook text, probe float8[], candidates integer DEFAULT 10,
    shortlist integer DEFAULT NULL, confirmed text[] DEFAULT '{}', track_column name DEFAULT NULL,
    words_column name DEFAULT NULL, signature_column name DEFAULT NULL, sift_column name DEFAULT NULL,
    min_rank integer DEFAULT NULL)
RETURNS TABLE (place integer, track text, hits integer, similarity real)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE COST 1000 ROWS 10;

CREATE FUNCTION facevw_search(
    relation regclass, codebook text, probe numeric[], candidates integer DEFAULT 10,
    shortlist integer DEFAULT NULL, confirmed text[] DEFAULT '{}', track_column name DEFAULT NULL,
    words_column name DEFAULT NULL, signature_column name DEFAULT NULL, sift_column name DEFAULT NULL,
    min_rank integer DEFAULT NULL)
RETURNS TABLE (place integer, track text, hits integer, similarity real)
AS 'MODULE_PATHNAME' LANGUAGE C STABLE COST 1000 ROWS 10;
