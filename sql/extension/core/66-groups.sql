-- Grouping tracks by person.

CREATE FUNCTION facevw_raw_signature(embeddings real[]) RETURNS facesignature
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 200;
COMMENT ON FUNCTION facevw_raw_signature IS
    'the mean direction of one embedding or of an array of them; it depends on no codebook';

CREATE FUNCTION facevw_group(
    signatures facesignature[], min_similarity float8, apart integer[] DEFAULT '{}')
RETURNS integer[]
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100000;
COMMENT ON FUNCTION facevw_group IS
    'for each signature, the position of the first in its group; pairs in apart are never joined';

