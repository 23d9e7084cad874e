-- What it takes to show a candidate: where it shares words with the probe, and where it is in its source.

-- The whitened method's patches are two cells wide and high, overlap, and stand for their mirror
-- twins too.
CREATE FUNCTION facevw_internal.heat_cells(regions integer[], method text, grid integer)
RETURNS TABLE (x integer, y integer, side integer, heat float8) LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH region (number, hits) AS (
        SELECT regions[i][1], regions[i][2] FROM generate_subscripts(regions, 1) i
    )
    SELECT number % grid AS x, number / grid AS y, grid AS side, hits::float8 AS heat
    FROM region WHERE method <> 'whitened' AND grid > 0
    UNION ALL
    SELECT x, y, 8 AS side, avg(hits) AS heat
    FROM region, generate_series(0, 7) x, generate_series(0, 7) y
    WHERE method = 'whitened' AND y - number / 4 IN (0, 1) AND least(x, 7 - x) - number % 4 IN (0, 1)
    GROUP BY x, y;
END;
COMMENT ON FUNCTION facevw_internal.heat_cells IS 'internal: the hits in each cell of a square grid over the face';

CREATE FUNCTION facevw_internal.shared_words(frames regclass, probe_image bytea, tracks text[])
RETURNS TABLE (track text, heat jsonb) LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY EXECUTE format($sql$
        SELECT t.track::text, jsonb_agg(cell)
        FROM @extschema@.facevw_codebooks b, facevw_internal.encode_probe(b.name, b.method, ARRAY[$2], NULL) probe, %s t,
             facevw_internal.heat_cells(
                 ARRAY(SELECT ARRAY[region, hits] FROM @extschema@.facevw_explain(t.words::integer[], probe.query)),
                 b.method, CASE WHEN NOT b.global_index THEN b.grid END) cell
        WHERE b.name = $1 AND b.method <> 'embedding' AND t.track = ANY ($3) GROUP BY 1$sql$, @extschema@.facevw_collection(frames))
    USING @extschema@.facevw_collection(frames), probe_image, tracks;
END $$;
COMMENT ON FUNCTION facevw_internal.shared_words IS 'internal: heat_cells for some tracks of a table that is searched by pixels';

CREATE FUNCTION facevw_internal.sighting(track text, stream integer, seconds float8, box box) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE
RETURN jsonb_build_object('track', track, 'stream', stream, 'seconds', seconds,
                          'box', ARRAY[(box[1])[0], (box[1])[1], width(box), height(box)]);
COMMENT ON FUNCTION facevw_internal.sighting IS 'internal: where a stored face is in its source, as JSON';

CREATE FUNCTION facevw_internal.show_source(frames regclass, sha256 text, from_seconds float8, to_seconds float8)
RETURNS TABLE (path text, source_sha256 text, faces jsonb) LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY EXECUTE format($sql$
        SELECT source, $1, (
            SELECT coalesce(jsonb_agg(facevw_internal.sighting(
                track, coalesce((to_jsonb(f) ->> 'stream')::integer, 1), time, box) ORDER BY time), '[]') -- 0.1.0 had no streams
            FROM %1$s f WHERE examination = ANY (ARRAY(SELECT id FROM %2$s WHERE sha256 = $1)) AND track_start <= $3 AND track_end >= $2)
        FROM %2$s WHERE sha256 = $1 GROUP BY source ORDER BY min(id)$sql$, frames, facevw_internal.sources_of(frames))
    USING sha256, from_seconds, to_seconds;
END $$;
COMMENT ON FUNCTION facevw_internal.show_source IS 'internal: casework.show_source, for each path of a table''s file';
