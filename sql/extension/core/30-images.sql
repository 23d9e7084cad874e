-- Checking and cutting images.

DO $overloads$
DECLARE
    form text;
BEGIN
    FOREACH form IN ARRAY ARRAY['bytea', 'faceimage'] LOOP
        EXECUTE pg_catalog.format($define$
            CREATE FUNCTION facevw_inspect(
                image %1$s,
                OUT format text, OUT width integer, OUT height integer, OUT usable boolean,
                OUT problem text, OUT sharpness integer, OUT contrast integer)
            AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 5000;
            COMMENT ON FUNCTION facevw_inspect(%1$s) IS
                'format, upright size and quality of an image, and why it cannot serve as a face crop, if it cannot';

            CREATE FUNCTION facevw_crop(image %1$s, face box) RETURNS bytea
            AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 50000;
            COMMENT ON FUNCTION facevw_crop(%1$s, box) IS 'the face in a box of a whole photo, as a PNG crop';

            CREATE FUNCTION facevw_align(image %1$s, left_eye point, right_eye point) RETURNS bytea
            AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 50000;
            COMMENT ON FUNCTION facevw_align(%1$s, point, point) IS
                'the face with these eyes, turned level, as a PNG crop';

            CREATE FUNCTION facevw_thumbnail(image %1$s) RETURNS bytea
            AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 5000;
            COMMENT ON FUNCTION facevw_thumbnail(%1$s) IS 'an upright PNG of at most 88 pixels a side';
        $define$, form);
    END LOOP;
END $overloads$;

