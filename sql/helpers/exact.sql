-- What the tests of the exact index share.
\set ECHO none
\pset format unaligned
SET client_min_messages = warning;
SET jit = off;
SET max_parallel_workers_per_gather = 0;

-- Values from -1 to 1 that follow from the seed alone.
CREATE FUNCTION pg_temp.noise(seed integer, size integer) RETURNS real[] LANGUAGE sql IMMUTABLE
RETURN ARRAY(SELECT hashint8(seed * 4096::bigint + i) / 2147483648::float8 FROM generate_series(1, size) i);

CREATE FUNCTION pg_temp.blend(a real[], b real[], share_of_b float8) RETURNS real[] LANGUAGE sql IMMUTABLE
RETURN ARRAY(SELECT x * (1 - share_of_b) + y * share_of_b FROM unnest(a, b) u (x, y));

-- Like a face model's: all lie close together, and each five are one person.
CREATE FUNCTION pg_temp.face(id integer) RETURNS real[] LANGUAGE sql IMMUTABLE
RETURN pg_temp.blend(pg_temp.noise(0, 70),
                     pg_temp.blend(pg_temp.noise(-1 - id / 5, 70), pg_temp.noise(id, 70), 0.3), 0.4);

CREATE FUNCTION pg_temp.plan_of(query text, options text DEFAULT 'COSTS false') RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE format('EXPLAIN (FORMAT json, %s) %s', options, query) INTO plan;
    RETURN plan;
END $$;

-- The plan's nodes from the top down.
CREATE FUNCTION pg_temp.nodes_of(query text) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(CASE WHEN node->>'Parallel Aware' = 'true' THEN 'Parallel ' ELSE '' END
                          || coalesce(node->>'Custom Plan Provider', node->>'Node Type'), ', ')
        FROM jsonb_path_query(pg_temp.plan_of(query), 'strict $.** ? (exists (@."Node Type"))') node);

-- The exact scan's node, after running the query.
CREATE FUNCTION pg_temp.scan_of(query text) RETURNS jsonb LANGUAGE sql
RETURN jsonb_path_query_first(pg_temp.plan_of(query, 'ANALYZE'),
                              'strict $.** ? (@."Custom Plan Provider" == "FacevwExactScan")');

-- The rows in their order, or the error.
CREATE FUNCTION pg_temp.answer(query text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    found_rows text[];
BEGIN
    EXECUTE format('SELECT ARRAY(SELECT q::text FROM (%s) q)', query) INTO found_rows;
    RETURN found_rows;
EXCEPTION WHEN OTHERS THEN
    RETURN ARRAY[SQLSTATE || ': ' || SQLERRM];
END $$;

-- Runs the query through the index and without it. Gives the number of rows, or the error.
CREATE FUNCTION pg_temp.both_ways(query text, node text DEFAULT 'FacevwExactScan') RETURNS text
LANGUAGE plpgsql SET enable_seqscan = off SET facevw.enable_scan = on AS $$
DECLARE
    nodes text := pg_temp.nodes_of(query);
    indexed text[] := pg_temp.answer(query);
    expected text[];
BEGIN
    SET LOCAL enable_seqscan = on;
    SET LOCAL facevw.enable_scan = off;
    expected := pg_temp.answer(query);
    RETURN CASE WHEN strpos(nodes, node) = 0 THEN 'WRONG PLAN: ' || nodes
                WHEN indexed <> expected THEN format('WRONG ROWS: %s, not %s', indexed[:12], expected[:12])
                WHEN expected[1] ~ '^\w{5}: ' THEN expected[1]
                ELSE cardinality(expected) || ' rows' END;
END $$;
\set ECHO all
