-- Checking and cutting images.

CREATE FUNCTION facevw_inspect(
    image bytea,
    OUT format text, OUT width integer, OUT height integer, OUT usable boolean,
    OUT problem text, OUT sharpness integer, OUT contrast integer)
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 5000;
COMMENT ON FUNCTION facevw_inspect(bytea) IS
    'format, upright size and quality of an image, and why it cannot serve as a face crop, if it cannot';

CREATE FUNCTION facevw_crop(image bytea, face box) RETURNS bytea
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 50000;
COMMENT ON FUNCTION facevw_crop(bytea, box) IS 'the face in a box of a whole photo, as a PNG crop';

CREATE FUNCTION facevw_align(image bytea, left_eye point, right_eye point) RETURNS bytea
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 50000;
COMMENT ON FUNCTION facevw_align(bytea, point, point) IS
    'the face with these eyes, turned level, as a PNG crop';

CREATE FUNCTION facevw_thumbnail(image bytea) RETURNS bytea
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 5000;
COMMENT ON FUNCTION facevw_thumbnail(bytea) IS 'an upright PNG of at most 88 pixels a side';

