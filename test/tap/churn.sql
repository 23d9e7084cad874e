-- A small table whose index gets every kind of GIN page, and searches that check themselves.
CREATE EXTENSION IF NOT EXISTS facevw;
CREATE EXTENSION pageinspect;
SELECT extnamespace::regnamespace AS core FROM pg_extension WHERE extname = 'facevw' \gset
SET search_path = public, :core;

-- Eight common words, whose lists become trees, and rare ones, which split the entry tree. The words
-- of 600 draws take more than one page of the pending list.
CREATE FUNCTION random_words(draws integer) RETURNS integer[] LANGUAGE sql
RETURN -7 || ARRAY(SELECT DISTINCT 1 + floor(random() * CASE WHEN i <= 6 THEN 8 ELSE 2000 END)::integer
                   FROM generate_series(1, draws) i ORDER BY 1);

CREATE FUNCTION random_probe() RETURNS facequery LANGUAGE sql
RETURN (SELECT facevw_query('{-7,0}' || array_agg(word), 2 || array_agg(1 + floor(random() * 3)::integer),
                            5 + floor(random() * 10)::integer)
        FROM unnest((random_words(40))[2:]) word);

-- Truncation takes a lock, for which a standby's search would wait while replay waits for the search.
CREATE TABLE tracks (id serial, kind text, note integer, words facewords)
WITH (fillfactor = 80, autovacuum_enabled = off, vacuum_truncate = off, toast.vacuum_truncate = off);

-- A crowd gives word 0 a posting tree of several leaves. When it has gone, VACUUM deletes those
-- between the old rows at the table's two ends, and later splits use their pages again.
CREATE PROCEDURE gather_crowd() LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO tracks (kind, words) SELECT 'crowd', '{-7,0,1}' FROM generate_series(1, 20000);
END;
CREATE PROCEDURE disperse_crowd() LANGUAGE sql
BEGIN ATOMIC
    DELETE FROM tracks WHERE kind = 'crowd';
END;
CREATE PROCEDURE add_old_rows() LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO tracks (kind, words)
    SELECT 'old', '{-7,0}' || (random_words(CASE WHEN n % 100 = 0 THEN 400 ELSE 20 END))[2:]
    FROM generate_series(1, 400) n;
END;

SELECT setseed(0.3);
CALL add_old_rows();
CALL gather_crowd();
CALL add_old_rows();
CREATE INDEX tracks_words ON tracks USING gin (words facevw_ops) WITH (gin_pending_list_limit = 256);
CALL disperse_crowd();
VACUUM ANALYZE tracks;
INSERT INTO tracks (kind, words) SELECT 'old', random_words(draws) FROM unnest('{20, 600, 20}'::integer[]) draws;

CREATE VIEW page_kinds (kind) AS
SELECT DISTINCT CASE WHEN flags @> '{data, deleted}' THEN 'deleted posting'
                     WHEN flags @> '{list}' THEN 'pending'
                     WHEN flags = '{data}' THEN 'inner posting'
                     WHEN flags = '{}' THEN 'inner entry'
                     ELSE 'other' END
FROM generate_series(1, pg_relation_size('tracks_words'::text) / current_setting('block_size')::integer - 1) block,
     gin_page_opaque_info(get_raw_page('tracks_words', block));

-- Sets the planner up for one way of searching, and gives its query.
CREATE FUNCTION prepare_search(way text) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT 'SELECT id FROM tracks WHERE words @@ $1 ORDER BY '
               || CASE way WHEN 'ordered' THEN 'words <#> $1, id LIMIT $2' ELSE 'id' END
        FROM set_config('enable_seqscan', 'off', true) a,
             set_config('enable_bitmapscan', (way = 'bitmap')::text, true) b,
             set_config('enable_indexscan', (way <> 'bitmap')::text, true) c
        WHERE num_nonnulls(a, b, c) = 3);

CREATE FUNCTION plan_of(way text) RETURNS text LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    plan text;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT yaml) ' || prepare_search(way) INTO plan USING random_probe(), 40;
    RETURN CASE WHEN plan ~ 'FacevwScan.*Order By' THEN 'ordered'
                WHEN plan ~ 'FacevwScan' THEN 'unordered'
                WHEN plan ~ 'Bitmap Index Scan' THEN 'bitmap'
                ELSE plan END;
END $$;

-- Raises an error unless the index gives what brute force does. STABLE, so the two share a snapshot.
CREATE FUNCTION check_search(way text, probe facequery, depth integer DEFAULT 40) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET jit = off SET enable_seqscan = on AS $$
DECLARE
    least_rank integer := facevw_query_min_rank(probe);
    expected integer[] := ARRAY(
        SELECT id FROM tracks WHERE facevw_rank(words, probe) + 0 >= least_rank
        ORDER BY CASE way WHEN 'ordered' THEN -facevw_rank(words, probe) END, id
        LIMIT CASE way WHEN 'ordered' THEN depth END);
    given integer[];
BEGIN
    EXECUTE format('SELECT ARRAY(%s)', prepare_search(way)) INTO given USING probe, depth;
    IF given <> expected OR expected = '{}' THEN
        RAISE 'the % search differs from brute force', way USING DETAIL = format(
            'Probe %s lacks %s and adds %s of %s rows.', probe,
            ARRAY(SELECT unnest(expected) EXCEPT SELECT unnest(given) LIMIT 20),
            ARRAY(SELECT unnest(given) EXCEPT SELECT unnest(expected) LIMIT 20), cardinality(expected));
    END IF;
    RETURN true;
END $$;

-- Every row is ranked on every word, and the scan compares each rank in the index with the row's.
CREATE FUNCTION check_all_postings() RETURNS boolean LANGUAGE sql
RETURN check_search('ordered', facevw_query(-7 || ARRAY(SELECT generate_series(0, 2000))), 1000000);
