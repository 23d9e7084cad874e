-- A gallery is a set of tracks that are searched together: a table of "facevw ingest", or a case.
-- The two keep their rows in different tables, and share the rules in this file and the next two.

CREATE TYPE facevw_internal.face AS (
    track text, frame integer, source text, image bytea, embedding real[], time float8, box box,
    track_start float8, track_end float8, confidence real, stream integer, quality real, yaw real
);
COMMENT ON TYPE facevw_internal.face IS 'internal: one frame of a track';

CREATE FUNCTION facevw_internal.face(
    track text DEFAULT NULL, frame integer DEFAULT NULL, source text DEFAULT NULL, image bytea DEFAULT NULL,
    embedding real[] DEFAULT NULL, "time" float8 DEFAULT NULL, box box DEFAULT NULL,
    track_start float8 DEFAULT NULL, track_end float8 DEFAULT NULL, confidence real DEFAULT NULL,
    stream integer DEFAULT 1, quality real DEFAULT NULL, yaw real DEFAULT NULL)
RETURNS facevw_internal.face LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ROW(track, frame, source, image, embedding, "time", box, track_start, track_end, confidence,
           stream, quality, yaw)::facevw_internal.face;
COMMENT ON FUNCTION facevw_internal.face IS 'internal: a face, from those of its parts that are named';

-- The client copies a file's faces into this table, and add_file takes them from there.
CREATE FUNCTION facevw_internal.stage_faces() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF to_regclass('pg_temp.facevw_staged') IS NULL THEN
        CREATE TEMPORARY TABLE facevw_staged (LIKE facevw_internal.face);
        CREATE INDEX ON facevw_staged (track);
        CREATE INDEX ON facevw_staged (source);
    ELSIF pg_relation_size('pg_temp.facevw_staged'::text::regclass) > 0 THEN
        TRUNCATE pg_temp.facevw_staged;
    END IF;
END $$;
COMMENT ON FUNCTION facevw_internal.stage_faces IS 'internal: makes or empties the table pg_temp.facevw_staged';

CREATE FUNCTION facevw_internal.frame_rank(image bytea, quality real, confidence real, box box) RETURNS float8[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ARRAY[(image IS NOT NULL)::integer, coalesce(quality, 0), coalesce(confidence, '-Infinity'), coalesce(area(box), 0)];
COMMENT ON FUNCTION facevw_internal.frame_rank IS
    'internal: highest for the frame that stands for its track: one with a picture, then the best, the clearest, the largest';

CREATE FUNCTION facevw_internal.quality_remark(quality real) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN quality < 0.3::real THEN 'poor' END;
COMMENT ON FUNCTION facevw_internal.quality_remark IS 'internal: marks a face whose scores say little';

-- A file that is examined again with other settings gives many of its tracks again. A later track
-- repeats an earlier one if it lies within its time, at its place, and with its face. Times may
-- differ by a period of sampling, and embeddings by what another detector or scale changes.
--
-- Joining on periods of ten seconds keeps a long video from comparing all pairs of faces.
CREATE FUNCTION facevw_internal.repeated_tracks(earlier facevw_internal.face[], later facevw_internal.face[])
RETURNS TABLE (earlier text, later text) LANGUAGE sql IMMUTABLE SET enable_nestloop = off SET jit = off
BEGIN ATOMIC
    SELECT DISTINCT known.track, found.track
    FROM (SELECT *, generate_series(((track_start - 0.3) / 10)::bigint, ((track_end + 0.3) / 10)::bigint) AS period
          FROM unnest(earlier)) known
    JOIN unnest(later) found ON (found.track_start / 10)::bigint = known.period AND found.stream = known.stream
    WHERE found.track_start >= known.track_start - 0.3 AND found.track_end <= known.track_end + 0.3
      AND CASE WHEN known.box @> center(found.box) AND cardinality(known.embedding) = cardinality(found.embedding)
               THEN (known.embedding <=> found.embedding) <= 0.04::float8 END;
END;
COMMENT ON FUNCTION facevw_internal.repeated_tracks IS 'internal: the pairs of tracks of one file that are the same';

