-- SIFT values made by hand, so that every result can be worked out on paper.

CREATE FUNCTION little_endian(value integer, size integer) RETURNS bytea LANGUAGE sql
RETURN (SELECT string_agg(substr(int4send(value), 5 - i, 1), '' ORDER BY i) FROM generate_series(1, size) i);

-- A 200 x 100 image. A keypoint is {x, y, a, b}: its place in sixteenths, and a descriptor that
-- begins with a and b.
CREATE FUNCTION sift_of(points integer[]) RETURNS facesift LANGUAGE sql
RETURN (
    SELECT ('\x' || encode('\x01000000 c8000000 64000000'::bytea || little_endian(count(*)::integer, 4)
        || coalesce(string_agg(little_endian(points[i][1] * 4096, 2) || little_endian(points[i][2] * 4096, 2)
                               || '\x0004 0040'::bytea, '' ORDER BY i), '')
        || coalesce(string_agg(little_endian(points[i][3], 1) || little_endian(points[i][4], 1)
                               || decode(repeat('00', 126), 'hex'), '' ORDER BY i), ''), 'hex'))::facesift
    FROM generate_subscripts(points, 1) i);

CREATE TABLE pair AS
SELECT sift_of('{{4,4,0,0}, {5,4,9,12}, {8,8,100,0}, {12,12,0,200}}') AS a,
       sift_of('{{4,4,3,4}, {8,10,160,80}, {12,15,0,240}}') AS b,
       sift_of('{}') AS empty;

SELECT keypoint, x, y, scale, angle, descriptor[1:3], cardinality(descriptor)
FROM pair, facevw_sift_keypoints(b);

-- Keypoints 1 to 3 of a are nearest to keypoint 1 of b, at 5, 10 and sqrt(97^2 + 4^2) = 97.08, and
-- the last two are 40 apart. The filter drops the shifts of sqrt(2) / 4 and 3 / 16.
SELECT m.* FROM pair, facevw_sift_matches(a, b, max_shift => 'Infinity') m;
SELECT probe_keypoint, target_keypoint FROM pair, facevw_sift_matches(a, b);
SELECT facevw_sift_distance(a, b) AS "(5 + 10) / 2",
       facevw_sift_distance(a, b, mutual => true) AS "5",
       facevw_sift_distance(a, b, mutual => true, max_shift => 0.19) AS "(5 + 40) / 2",
       facevw_sift_distance(a, b, max_shift => 0.1875) AS "the limit is exclusive",
       round(facevw_sift_distance(a, b, max_shift => 'Infinity')::numeric, 3) AS "152.082 / 4",
       facevw_sift_distance(b, a) AS "(5 + 100) / 2"
FROM pair;

SELECT facevw_sift_similarity(a, b) = (exp(-25 / 40000.0) / sqrt(4 * 3))::real AS one_match,
       facevw_sift_similarity(a, b, max_shift => 0.19)
           = ((exp(-25 / 40000.0) + exp(-1600 / 40000.0)) / sqrt(4 * 3))::real AS two_matches,
       facevw_sift_similarity(a, b) = facevw_sift_similarity(b, a) AS symmetric,
       facevw_sift_similarity(a, a) AS self
FROM pair;

-- Keypoints that share a descriptor count once, so nothing is more like a value than itself.
SELECT facevw_sift_similarity(twins, twins) AS self, facevw_sift_similarity(twins, single) AS without_twins
FROM sift_of('{{4,4,9,9}, {8,8,50,0}, {4,4,9,9}, {15,15,9,9}}') twins, sift_of('{{4,4,9,9}, {8,8,50,0}}') single;

-- Without a match the result is the worst there is, even between two empty values.
SELECT round(facevw_sift_distance(probe, target)::numeric, 4) AS distance,
       facevw_sift_similarity(probe, target) AS similarity,
       (SELECT count(*) FROM facevw_sift_matches(probe, target)) AS matches
FROM pair, LATERAL (VALUES (a, empty), (empty, a), (empty, empty), (a, sift_of('{{15,0,0,0}}'))) v (probe, target);

SELECT error_of(format('SELECT facevw_sift_distance(a, b, max_shift => %L) FROM pair', shift))
FROM unnest('{0,-1,NaN}'::text[]) shift;
SELECT error_of('SELECT facevw_sift_similarity(a, b, 0) FROM pair');

-- The text form, and what it refuses.
SELECT empty, facesift_send(a::text::facesift) = facesift_send(a) AS round_trip FROM pair;
SELECT count(*) FILTER (WHERE error_of(format('SELECT %L::facesift', left(b::text, size))) LIKE '22%')
       = count(*) AS every_cut_is_refused
FROM pair, generate_series(0, length(b::text) - 1) size;
SELECT error_of(format('SELECT %L::facesift', value))
FROM unnest(ARRAY[
    '{1,2}', '\x01zz', '\x010', '\x0100',
    '\x02000000c80000006400000000000000', '\x01000000000000006400000000000000',
    '\x01000000c8000000ffffff7f00000000', '\x01000000c800000064000000ffffffff',
    '\x01000000c80000006400000001040000', '\x01000000c80000006400000001000000',
    '\x01000000c8000000640000000000000000']) value;

-- From images.
SELECT facevw_sift(test_png(60, 50, '128')) AS blank;
SELECT error_of($$SELECT facevw_sift('\x474946383961')$$);
SELECT error_of($$SELECT facevw_sift(test_png(16, 16, 'x * y'))$$);
SELECT image AS photo FROM frames WHERE track = 'p0/t1' AND frame = 1 \gset
SELECT facevw_sift_distance(facevw_sift(:'photo'), facevw_sift(:'photo'::bytea)) AS untyped;

-- A blob 15 shades deep has a contrast of about 3 * 0.115 * 15 / 255 = 0.02.
SELECT min_contrast, EXISTS (SELECT FROM facevw_sift_keypoints(facevw_sift(image, min_contrast))
                             WHERE abs(x - 30.5) < 1 AND abs(y - 21.5) < 1) AS found
FROM test_png(64, 64, '100 + 15 * exp(((x - 30) ^ 2 + (y - 21) ^ 2) / -32)') image,
     unnest('{0.015,0.025}'::float8[]) min_contrast;
SELECT error_of($$SELECT facevw_sift(image, min_contrast => 'NaN') FROM frames$$);

DROP TABLE pair;
DROP FUNCTION sift_of, little_endian;
