-- SIFT keypoints and their matches.

CREATE TYPE facesift;
CREATE FUNCTION facevw_internal.facesift_in(cstring) RETURNS facesift
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facesift_out(facesift) RETURNS cstring
AS 'byteaout' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facesift_recv(internal) RETURNS facesift
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facesift_send(facesift) RETURNS bytea
AS 'byteasend' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;

-- Descriptors hardly compress, and every comparison reads them all.
CREATE TYPE facesift (
    INPUT = facevw_internal.facesift_in, OUTPUT = facevw_internal.facesift_out,
    RECEIVE = facevw_internal.facesift_recv, SEND = facesift_send, STORAGE = external
);
COMMENT ON TYPE facesift IS 'an image''s SIFT keypoints';

CREATE FUNCTION facevw_sift(image bytea, min_contrast double precision DEFAULT 0.04)
RETURNS facesift
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 500000;
COMMENT ON FUNCTION facevw_sift(bytea, double precision) IS 'the SIFT keypoints of a face crop';

CREATE FUNCTION facevw_sift_keypoints(sift facesift)
RETURNS TABLE (keypoint integer, x real, y real, scale real, angle real, descriptor smallint[])
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE ROWS 100;
COMMENT ON FUNCTION facevw_sift_keypoints IS 'keypoints in pixels and degrees, highest contrast first';

-- A match's shift is how far apart its two keypoints lie, as a share of the image's side. The default
-- limit is the shift at which the paper's classifier turns from "correct" to "wrong".
CREATE FUNCTION facevw_sift_distance(
    probe facesift, target facesift,
    mutual boolean DEFAULT false, max_shift double precision DEFAULT 0.1824536)
RETURNS double precision
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION facevw_sift_distance IS
    'the mean descriptor distance of the matches kept; max_shift => ''Infinity'' keeps all';

CREATE FUNCTION facevw_sift_similarity(
    probe facesift, target facesift, max_shift double precision DEFAULT 0.1824536)
RETURNS real
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION facevw_sift_similarity IS
    'the soft count of mutual matches, from 0 to 1; larger is more alike';

CREATE FUNCTION facevw_sift_matches(
    probe facesift, target facesift,
    mutual boolean DEFAULT false, max_shift double precision DEFAULT 0.1824536)
RETURNS TABLE (
    probe_keypoint integer, target_keypoint integer, probe_x real, probe_y real,
    target_x real, target_y real, distance double precision, shift double precision)
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000 ROWS 50;
COMMENT ON FUNCTION facevw_sift_matches IS 'the matches kept, with their ends in pixels';

-- Finding keypoints is the slow step, so these two make words from keypoints that are already known.

CREATE FUNCTION facevw_words(codebook text, sift facesift) RETURNS facewords
AS 'MODULE_PATHNAME', 'facevw_sift_words' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 5000;
COMMENT ON FUNCTION facevw_words(text, facesift) IS 'the words of one frame, from its keypoints';

CREATE FUNCTION facevw_query(codebook text, sift facesift, min_rank integer DEFAULT 1)
RETURNS facequery
AS 'MODULE_PATHNAME', 'facevw_sift_query' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 200;
COMMENT ON FUNCTION facevw_query(text, facesift, integer) IS 'one frame''s keypoints as a probe';

