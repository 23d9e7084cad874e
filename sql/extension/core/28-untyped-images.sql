-- The type of an image that arrives without one.

-- Among overloads, an untyped literal or parameter goes to a type of the string category. This one
-- is read as bytea is, so an image may arrive untyped in text or in binary form. The encoders read
-- one that opens with a bracket or a brace as an embedding.
CREATE TYPE faceimage;
CREATE FUNCTION facevw_internal.faceimage_in(cstring) RETURNS faceimage
AS 'byteain' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.faceimage_out(faceimage) RETURNS cstring
AS 'byteaout' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.faceimage_recv(internal) RETURNS faceimage
AS 'bytearecv' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.faceimage_send(faceimage) RETURNS bytea
AS 'byteasend' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE TYPE faceimage (
    INPUT = facevw_internal.faceimage_in, OUTPUT = facevw_internal.faceimage_out,
    RECEIVE = facevw_internal.faceimage_recv, SEND = facevw_internal.faceimage_send,
    LIKE = bytea, CATEGORY = 'S'
);
CREATE CAST (bytea AS faceimage) WITHOUT FUNCTION AS ASSIGNMENT;
CREATE CAST (faceimage AS bytea) WITHOUT FUNCTION AS IMPLICIT;
CREATE CAST (text AS faceimage) WITH INOUT AS IMPLICIT;
CREATE CAST (varchar AS faceimage) WITH INOUT AS IMPLICIT;
COMMENT ON TYPE faceimage IS 'internal: an image that was passed without a type; store images as bytea';
COMMENT ON CAST (bytea AS faceimage) IS 'the same bytes';
COMMENT ON CAST (faceimage AS bytea) IS 'the same bytes';
COMMENT ON CAST (text AS faceimage) IS 'reads the text form of bytea';
COMMENT ON CAST (varchar AS faceimage) IS 'reads the text form of bytea';

