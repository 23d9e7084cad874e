-- Comparison, byte for byte, for each of the four base types. DISTINCT, UNION and EXCEPT need it, and
-- logical replication needs it to find a row in a table without a key. The order says nothing about
-- likeness. Each type is stored as bytea is, so bytea's own routines do the work.

CREATE FUNCTION facevw_internal.facequery_eq(facequery, facequery) RETURNS boolean
AS 'byteaeq' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facequery_ne(facequery, facequery) RETURNS boolean
AS 'byteane' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facequery_lt(facequery, facequery) RETURNS boolean
AS 'bytealt' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facequery_le(facequery, facequery) RETURNS boolean
AS 'byteale' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facequery_gt(facequery, facequery) RETURNS boolean
AS 'byteagt' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facequery_ge(facequery, facequery) RETURNS boolean
AS 'byteage' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facequery_cmp(facequery, facequery) RETURNS integer
AS 'byteacmp' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facequery_hash(facequery) RETURNS integer
AS 'hashvarlena' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE OPERATOR = (LEFTARG = facequery, RIGHTARG = facequery, FUNCTION = facevw_internal.facequery_eq,
    COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES);
CREATE OPERATOR <> (LEFTARG = facequery, RIGHTARG = facequery, FUNCTION = facevw_internal.facequery_ne,
    COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel);
CREATE OPERATOR < (LEFTARG = facequery, RIGHTARG = facequery, FUNCTION = facevw_internal.facequery_lt,
    COMMUTATOR = >, NEGATOR = >=, RESTRICT = scalarltsel, JOIN = scalarltjoinsel);
CREATE OPERATOR <= (LEFTARG = facequery, RIGHTARG = facequery, FUNCTION = facevw_internal.facequery_le,
    COMMUTATOR = >=, NEGATOR = >, RESTRICT = scalarlesel, JOIN = scalarlejoinsel);
CREATE OPERATOR > (LEFTARG = facequery, RIGHTARG = facequery, FUNCTION = facevw_internal.facequery_gt,
    COMMUTATOR = <, NEGATOR = <=, RESTRICT = scalargtsel, JOIN = scalargtjoinsel);
CREATE OPERATOR >= (LEFTARG = facequery, RIGHTARG = facequery, FUNCTION = facevw_internal.facequery_ge,
    COMMUTATOR = <=, NEGATOR = <, RESTRICT = scalargesel, JOIN = scalargejoinsel);
CREATE OPERATOR CLASS facequery_ops DEFAULT FOR TYPE facequery USING hash AS
    OPERATOR 1 =, FUNCTION 1 facevw_internal.facequery_hash;
CREATE OPERATOR CLASS facequery_ops DEFAULT FOR TYPE facequery USING btree AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 facevw_internal.facequery_cmp;

CREATE FUNCTION facevw_internal.facesignature_eq(facesignature, facesignature) RETURNS boolean
AS 'byteaeq' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facesignature_ne(facesignature, facesignature) RETURNS boolean
AS 'byteane' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facesignature_lt(facesignature, facesignature) RETURNS boolean
AS 'bytealt' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facesignature_le(facesignature, facesignature) RETURNS boolean
AS 'byteale' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facesignature_gt(facesignature, facesignature) RETURNS boolean
AS 'byteagt' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facesignature_ge(facesignature, facesignature) RETURNS boolean
AS 'byteage' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facesignature_cmp(facesignature, facesignature) RETURNS integer
AS 'byteacmp' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facesignature_hash(facesignature) RETURNS integer
AS 'hashvarlena' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE OPERATOR = (LEFTARG = facesignature, RIGHTARG = facesignature, FUNCTION = facevw_internal.facesignature_eq,
    COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES);
CREATE OPERATOR <> (LEFTARG = facesignature, RIGHTARG = facesignature, FUNCTION = facevw_internal.facesignature_ne,
    COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel);
CREATE OPERATOR < (LEFTARG = facesignature, RIGHTARG = facesignature, FUNCTION = facevw_internal.facesignature_lt,
    COMMUTATOR = >, NEGATOR = >=, RESTRICT = scalarltsel, JOIN = scalarltjoinsel);
CREATE OPERATOR <= (LEFTARG = facesignature, RIGHTARG = facesignature, FUNCTION = facevw_internal.facesignature_le,
    COMMUTATOR = >=, NEGATOR = >, RESTRICT = scalarlesel, JOIN = scalarlejoinsel);
CREATE OPERATOR > (LEFTARG = facesignature, RIGHTARG = facesignature, FUNCTION = facevw_internal.facesignature_gt,
    COMMUTATOR = <, NEGATOR = <=, RESTRICT = scalargtsel, JOIN = scalargtjoinsel);
CREATE OPERATOR >= (LEFTARG = facesignature, RIGHTARG = facesignature, FUNCTION = facevw_internal.facesignature_ge,
    COMMUTATOR = <=, NEGATOR = <, RESTRICT = scalargesel, JOIN = scalargejoinsel);
CREATE OPERATOR CLASS facesignature_ops DEFAULT FOR TYPE facesignature USING hash AS
    OPERATOR 1 =, FUNCTION 1 facevw_internal.facesignature_hash;
CREATE OPERATOR CLASS facesignature_ops DEFAULT FOR TYPE facesignature USING btree AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 facevw_internal.facesignature_cmp;

CREATE FUNCTION facevw_internal.facesift_eq(facesift, facesift) RETURNS boolean
AS 'byteaeq' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facesift_ne(facesift, facesift) RETURNS boolean
AS 'byteane' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facesift_lt(facesift, facesift) RETURNS boolean
AS 'bytealt' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facesift_le(facesift, facesift) RETURNS boolean
AS 'byteale' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facesift_gt(facesift, facesift) RETURNS boolean
AS 'byteagt' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facesift_ge(facesift, facesift) RETURNS boolean
AS 'byteage' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facesift_cmp(facesift, facesift) RETURNS integer
AS 'byteacmp' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facesift_hash(facesift) RETURNS integer
AS 'hashvarlena' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE OPERATOR = (LEFTARG = facesift, RIGHTARG = facesift, FUNCTION = facevw_internal.facesift_eq,
    COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES);
CREATE OPERATOR <> (LEFTARG = facesift, RIGHTARG = facesift, FUNCTION = facevw_internal.facesift_ne,
    COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel);
CREATE OPERATOR < (LEFTARG = facesift, RIGHTARG = facesift, FUNCTION = facevw_internal.facesift_lt,
    COMMUTATOR = >, NEGATOR = >=, RESTRICT = scalarltsel, JOIN = scalarltjoinsel);
CREATE OPERATOR <= (LEFTARG = facesift, RIGHTARG = facesift, FUNCTION = facevw_internal.facesift_le,
    COMMUTATOR = >=, NEGATOR = >, RESTRICT = scalarlesel, JOIN = scalarlejoinsel);
CREATE OPERATOR > (LEFTARG = facesift, RIGHTARG = facesift, FUNCTION = facevw_internal.facesift_gt,
    COMMUTATOR = <, NEGATOR = <=, RESTRICT = scalargtsel, JOIN = scalargtjoinsel);
CREATE OPERATOR >= (LEFTARG = facesift, RIGHTARG = facesift, FUNCTION = facevw_internal.facesift_ge,
    COMMUTATOR = <=, NEGATOR = <, RESTRICT = scalargesel, JOIN = scalargejoinsel);
CREATE OPERATOR CLASS facesift_ops DEFAULT FOR TYPE facesift USING hash AS
    OPERATOR 1 =, FUNCTION 1 facevw_internal.facesift_hash;
CREATE OPERATOR CLASS facesift_ops DEFAULT FOR TYPE facesift USING btree AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 facevw_internal.facesift_cmp;

CREATE FUNCTION facevw_internal.facedescriptor_eq(facedescriptor, facedescriptor) RETURNS boolean
AS 'byteaeq' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facedescriptor_ne(facedescriptor, facedescriptor) RETURNS boolean
AS 'byteane' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facedescriptor_lt(facedescriptor, facedescriptor) RETURNS boolean
AS 'bytealt' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facedescriptor_le(facedescriptor, facedescriptor) RETURNS boolean
AS 'byteale' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facedescriptor_gt(facedescriptor, facedescriptor) RETURNS boolean
AS 'byteagt' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facedescriptor_ge(facedescriptor, facedescriptor) RETURNS boolean
AS 'byteage' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facedescriptor_cmp(facedescriptor, facedescriptor) RETURNS integer
AS 'byteacmp' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION facevw_internal.facedescriptor_hash(facedescriptor) RETURNS integer
AS 'hashvarlena' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
CREATE OPERATOR = (LEFTARG = facedescriptor, RIGHTARG = facedescriptor, FUNCTION = facevw_internal.facedescriptor_eq,
    COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES);
CREATE OPERATOR <> (LEFTARG = facedescriptor, RIGHTARG = facedescriptor, FUNCTION = facevw_internal.facedescriptor_ne,
    COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel);
CREATE OPERATOR < (LEFTARG = facedescriptor, RIGHTARG = facedescriptor, FUNCTION = facevw_internal.facedescriptor_lt,
    COMMUTATOR = >, NEGATOR = >=, RESTRICT = scalarltsel, JOIN = scalarltjoinsel);
CREATE OPERATOR <= (LEFTARG = facedescriptor, RIGHTARG = facedescriptor, FUNCTION = facevw_internal.facedescriptor_le,
    COMMUTATOR = >=, NEGATOR = >, RESTRICT = scalarlesel, JOIN = scalarlejoinsel);
CREATE OPERATOR > (LEFTARG = facedescriptor, RIGHTARG = facedescriptor, FUNCTION = facevw_internal.facedescriptor_gt,
    COMMUTATOR = <, NEGATOR = <=, RESTRICT = scalargtsel, JOIN = scalargtjoinsel);
CREATE OPERATOR >= (LEFTARG = facedescriptor, RIGHTARG = facedescriptor, FUNCTION = facevw_internal.facedescriptor_ge,
    COMMUTATOR = <=, NEGATOR = <, RESTRICT = scalargesel, JOIN = scalargejoinsel);
CREATE OPERATOR CLASS facedescriptor_ops DEFAULT FOR TYPE facedescriptor USING hash AS
    OPERATOR 1 =, FUNCTION 1 facevw_internal.facedescriptor_hash;
CREATE OPERATOR CLASS facedescriptor_ops DEFAULT FOR TYPE facedescriptor USING btree AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 facevw_internal.facedescriptor_cmp;

