-- A table of two models' embeddings, each with its exact index, and searches that check themselves.
-- It follows churn.sql, and a table "samples (embedding)" of real faces, which may be empty.
SELECT extnamespace::regnamespace AS core FROM pg_extension WHERE extname = 'facevw' \gset
SET search_path = public, :core;
SELECT setseed(0.3);

CREATE FUNCTION noise(size integer) RETURNS real[] LANGUAGE sql
RETURN ARRAY(SELECT random() - 0.5 FROM generate_series(1, size));

CREATE FUNCTION blend(a real[], weight_of_a float8, b real[], weight_of_b float8) RETURNS real[] LANGUAGE sql
RETURN ARRAY(SELECT x * weight_of_a + y * weight_of_b FROM unnest(a, b) u (x, y));

-- The models are named after their lengths. Those of 128 values lie close together, as faces do.
CREATE TABLE pool (model integer, n integer, embedding real[], PRIMARY KEY (model, n));
ALTER TABLE pool ALTER embedding SET STORAGE plain;
INSERT INTO pool SELECT 128, row_number() OVER () - 1, embedding FROM samples LIMIT 1500;
INSERT INTO pool SELECT 128, n, blend(array_fill(1, '{128}'), 0.6, noise(128), 1) FROM generate_series(0, 1499) n
ON CONFLICT DO NOTHING;
INSERT INTO pool SELECT 512, n, noise(512) FROM generate_series(0, 1499) n;

CREATE FUNCTION from_pool(wanted integer) RETURNS real[] LANGUAGE sql
RETURN (SELECT embedding FROM pool WHERE model = wanted AND n = (SELECT floor(random() * 1500)::integer));

-- A NULL, a huge or tiny one, a near-duplicate, a weak mate at a cosine of 0.3, or a duplicate.
CREATE FUNCTION random_face(model integer) RETURNS real[] LANGUAGE sql
RETURN CASE floor(random() * 10)
    WHEN 0 THEN NULL
    WHEN 1 THEN blend(from_pool(model), 1e38, array_fill(0, ARRAY[model]), 0)
    WHEN 2 THEN blend(from_pool(model), 1e-30, array_fill(0, ARRAY[model]), 0)
    WHEN 3 THEN blend(from_pool(model), 1, noise(model), 1e-7)
    WHEN 4 THEN blend(from_pool(model), 0.3, from_pool(model), 0.954)
    WHEN 5 THEN blend(from_pool(model), 0.3, noise(model), 0.954)
    ELSE from_pool(model) END;

CREATE TABLE faces (id serial, kind text, note integer, model integer, embedding real[])
WITH (fillfactor = 80, autovacuum_enabled = off, vacuum_truncate = off);
ALTER TABLE faces ALTER embedding SET STORAGE plain;
CREATE INDEX faces_128 ON faces USING facevw (embedding) WHERE model = 128;
CREATE INDEX faces_512 ON faces USING facevw (embedding) WHERE model = 512;

CREATE FUNCTION add_faces(new_kind text, count integer) RETURNS SETOF faces LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO faces (kind, model, embedding)
    SELECT new_kind, model, random_face(model)
    FROM generate_series(1, count) n, LATERAL (SELECT CASE n % 3 WHEN 0 THEN 512 ELSE 128 END) m (model)
    RETURNING *;
END;
SELECT count(*) FROM add_faces('old', 1200);
ANALYZE faces;

-- Raises an error unless the index gives what brute force does. STABLE, so the two share a snapshot.
-- The radius of the search by distance is that of the last row of the list.
CREATE FUNCTION check_faces(wanted integer, probe real[], depth integer DEFAULT 10) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET jit = off SET enable_seqscan = off
SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    scans bigint := pg_stat_get_xact_numscans(format('faces_%s', wanted)::regclass);
    nearest integer[] := ARRAY(
        SELECT id FROM faces WHERE model = wanted ORDER BY embedding <=> probe, id LIMIT depth);
    expected record;
BEGIN
    WITH measured AS MATERIALIZED (SELECT id, embedding <=> probe AS distance FROM faces WHERE model = wanted),
         list AS (SELECT array_agg(id ORDER BY distance, id) AS ids, max(distance) AS radius
                  FROM (TABLE measured ORDER BY distance, id LIMIT depth) best)
    SELECT ids, radius, ARRAY(SELECT id FROM measured WHERE distance <= radius ORDER BY id) AS within
    INTO expected FROM list;

    IF nearest IS DISTINCT FROM expected.ids THEN
        RAISE 'the nearest search differs from brute force' USING DETAIL = format('%s, not %s', nearest[:20], expected.ids[:20]);
    ELSIF expected.within <> ARRAY(SELECT id FROM faces
                                   WHERE model = wanted AND embedding <=> probe <= expected.radius ORDER BY id) THEN
        RAISE 'the search by distance differs from brute force';
    ELSIF probe IS NOT NULL AND pg_stat_get_xact_numscans(format('faces_%s', wanted)::regclass) <> scans + 2 THEN
        RAISE 'the searches did not use the index';
    END IF;
    RETURN true;
END $$;
