-- What the two papers compare against: three ways to match tracks, and five features of stills.

CREATE TYPE facedescriptor;
CREATE FUNCTION facedescriptor_in(cstring) RETURNS facedescriptor
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facedescriptor_out(facedescriptor) RETURNS cstring
AS 'byteaout' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facedescriptor_recv(internal) RETURNS facedescriptor
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facedescriptor_send(facedescriptor) RETURNS bytea
AS 'byteasend' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE TYPE facedescriptor (
    INPUT = facedescriptor_in, OUTPUT = facedescriptor_out,
    RECEIVE = facedescriptor_recv, SEND = facedescriptor_send, STORAGE = external
);
COMMENT ON TYPE facedescriptor IS 'a track or a still as one of the baselines describes it';
COMMENT ON FUNCTION facedescriptor_in IS 'I/O';
COMMENT ON FUNCTION facedescriptor_out IS 'I/O';
COMMENT ON FUNCTION facedescriptor_recv IS 'I/O';
COMMENT ON FUNCTION facedescriptor_send IS 'I/O';

CREATE FUNCTION facevw_descriptor_kind(descriptor facedescriptor) RETURNS text
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION facevw_descriptor_kind IS 'the name of the baseline that made a descriptor';

CREATE FUNCTION facevw_descriptor_values(descriptor facedescriptor) RETURNS smallint[]
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION facevw_descriptor_values IS 'a descriptor''s vectors, one after the other';

CREATE FUNCTION facevw_baseline_step(internal, bytea) RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 5000;
COMMENT ON FUNCTION facevw_baseline_step(internal, bytea) IS 'internal: adds a frame to a baseline''s track';

CREATE FUNCTION facevw_baseline_step(internal, faceimage) RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 5000;
COMMENT ON FUNCTION facevw_baseline_step(internal, faceimage) IS 'internal: adds a frame to a baseline''s track';

CREATE FUNCTION facevw_describe(kind text, image bytea) RETURNS facedescriptor
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION facevw_describe IS 'internal: a global feature of a still, by name';

CREATE FUNCTION facevw_compare(kind text, probe facedescriptor, target facedescriptor) RETURNS real
AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION facevw_compare IS 'internal: a baseline''s similarity or distance, by name';

DO $kinds$
DECLARE
    kind text;
    subject text;
    measure text;
    form text;
BEGIN
    FOR kind, measure, subject IN VALUES
        ('nn', 'similarity', 'all the frames of a track, compared by the closest pair'),
        ('msm', 'similarity', 'the subspace of a track''s frames'),
        ('best_shot', 'similarity', 'the best frame of a track'),
        ('scalable_color', 'distance', 'MPEG-7''s Scalable Color; NULL for a blank image'),
        ('edge_histogram', 'distance', 'MPEG-7''s Edge Histogram; NULL for a blank image'),
        ('dct', 'distance', 'a histogram of DCT coefficients; NULL for a blank image'),
        ('tamura', 'distance', 'Tamura''s texture features; NULL for a blank image'),
        ('gabor', 'distance', 'Gabor texture features; NULL for a blank image')
    LOOP
        IF measure = 'similarity' THEN
            EXECUTE pg_catalog.format($final$
                CREATE FUNCTION facevw_%1$s_final(internal) RETURNS facedescriptor
                AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
                COMMENT ON FUNCTION facevw_%1$s_final IS 'internal: finishes facevw_%1$s';
            $final$, kind);
        END IF;

        FOREACH form IN ARRAY ARRAY['bytea', 'faceimage'] LOOP
            EXECUTE pg_catalog.format(CASE measure WHEN 'similarity' THEN $track$
                CREATE AGGREGATE facevw_%1$s(image %3$s) (
                    SFUNC = facevw_baseline_step, STYPE = internal, SSPACE = 20000,
                    FINALFUNC = facevw_%1$s_final, PARALLEL = SAFE);
                COMMENT ON AGGREGATE facevw_%1$s(%3$s) IS %2$L;
            $track$ ELSE $still$
                CREATE FUNCTION facevw_%1$s(image %3$s) RETURNS facedescriptor
                LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE RETURN facevw_describe(%1$L, image::bytea);
                COMMENT ON FUNCTION facevw_%1$s(%3$s) IS %2$L;
            $still$ END, kind, subject, form);
        END LOOP;

        EXECUTE pg_catalog.format($compare$
            CREATE FUNCTION facevw_%1$s_%2$s(probe facedescriptor, target facedescriptor)
            RETURNS real
            LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE RETURN facevw_compare(%1$L, probe, target);
            COMMENT ON FUNCTION facevw_%1$s_%2$s IS 'the %2$s of two values of facevw_%1$s';
        $compare$, kind, measure);
    END LOOP;
END $kinds$;
