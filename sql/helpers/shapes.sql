-- Small tables, and a generator of queries on them. It needs helpers/search.sql.

CREATE FUNCTION draw_embedding(seed integer) RETURNS real[] LANGUAGE sql IMMUTABLE
RETURN ARRAY(SELECT hashint4(seed * 8 + i) / 2147483648::float8 FROM generate_series(1, 8) i);

-- Some tracks share no word with a probe, some have the same embedding, and some are NULL. Some
-- were updated within their page, and the last were added after the indexes were built.
CREATE TABLE tracks (id integer PRIMARY KEY, camera integer, words facewords, embedding real[], note text)
WITH (fillfactor = 80, autovacuum_enabled = off);
CREATE VIEW drawn_tracks AS
SELECT id, id % 20 AS camera, CASE WHEN id % 9 > 0 THEN draw_words(id, 5, 300) END AS words,
       CASE WHEN id % 9 > 0 THEN draw_embedding(id % 150) END AS embedding
FROM generate_series(1, 240) id;
INSERT INTO tracks SELECT * FROM drawn_tracks WHERE id <= 220;
CREATE INDEX ON tracks USING gin (words facevw_ops);
CREATE INDEX ON tracks USING facevw (embedding);
CREATE INDEX ON tracks (camera);
INSERT INTO tracks SELECT * FROM drawn_tracks WHERE id > 220;
UPDATE tracks SET note = 'updated' WHERE id % 7 = 0;

CREATE TABLE parts (LIKE tracks INCLUDING INDEXES) PARTITION BY HASH (id);
CREATE TABLE parts_a PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE parts_b PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO parts TABLE tracks;

CREATE TABLE cameras AS SELECT camera, camera % 3 AS place FROM generate_series(5, 22) camera;
ALTER TABLE cameras ADD PRIMARY KEY (camera);

-- Probe 4 is NULL.
CREATE TABLE probes (n integer PRIMARY KEY, camera integer, query facequery, face real[]);
INSERT INTO probes
SELECT n, 6 + n / 3, CASE WHEN n < 4 THEN draw_probe(n, 9, 300, 9, n) END,
       CASE WHEN n < 4 THEN draw_embedding(-n) END
FROM generate_series(1, 4) n;
ANALYZE tracks, parts, cameras, probes;

CREATE FUNCTION probe_number(wanted integer) RETURNS probes LANGUAGE plpgsql STABLE
AS $$ BEGIN RETURN probes FROM probes WHERE n = wanted; END $$;

-- A volatile filter whose answer is known, and which notes each pair of a track and a probe.
CREATE UNLOGGED TABLE noted (id integer, n integer);
CREATE FUNCTION noting(id integer, n integer) RETURNS boolean LANGUAGE plpgsql
AS $$ BEGIN INSERT INTO noted VALUES (id, n); RETURN (id + n) % 4 = 0; END $$;

-- Like random() < 0.2, except that the number of rows that pass is known. Its cost puts it after
-- all other clauses.
CREATE SEQUENCE calls MINVALUE 0;
CREATE FUNCTION every_fifth() RETURNS boolean LANGUAGE plpgsql COST 1000
AS $$ BEGIN RETURN nextval('calls') % 5 = 0; END $$;

-- What each index answers. The track is t, and {probe} is a value of the column of probes.
CREATE TABLE rankings (ranking text, probe_column text, distance text, score text, near text);
INSERT INTO rankings VALUES
    ('words', 'query', 't.words <#> {probe}', 'facevw_rank(t.words, {probe})', 't.words @@ {probe}'),
    ('embeddings', 'face', 't.embedding <=> {probe}', '1 - (t.embedding <=> {probe})',
     't.embedding <=> {probe} <= 0.8');

-- A query takes one choice for each slot. A choice may hold the slots that come after its own.
CREATE TABLE choices (place serial, slot text, options text[]);
INSERT INTO choices (slot, options) VALUES
('query', ARRAY[
    '{rows} {ending}', '{rows} {ending}', '{rows} {ending}', '{rows} {ending}',
    '{rows} {best}', '{rows} {best}', '{rows} {best}', '{rows} {best}',
    '{rows} GROUP BY 3, 1, 2 HAVING count(*) > t.id % 2 ORDER BY 3, 1, 2 {limit}',
    'SELECT DISTINCT {distance}, t.camera {from} ORDER BY 1, 2 {limit}',
    'SELECT {distance}, count(*) OVER () {from} ORDER BY 1 {limit}',
    'SELECT {distance}, generate_series(1, t.id % 2) {from} ORDER BY 1 {limit}',
    'SELECT {distance} {from} ORDER BY 1 FETCH FIRST 6 ROWS WITH TIES',
    'SELECT min({distance}) {from}']),
('rows', ARRAY['SELECT t.id, p.n, {distance} {from}']),
('ending', ARRAY['ORDER BY {order}, 1, 2 {limit}']),
('best', ARRAY['ORDER BY {distance}, 1, 2 LIMIT 10', 'ORDER BY {distance}, 1, 2 LIMIT 3 OFFSET 2']),
('from', ARRAY[
    'FROM {probes}, {table} t WHERE {condition} AND {filter}',
    'FROM {probes}, {joined} WHERE {condition} AND {filter}',
    'FROM {probes}, {joined} WHERE {condition} AND {filter} AND {volatile}',
    'FROM {probes}, {joined} WHERE {condition} AND {volatile}',
    'FROM {probes}, {table} t WHERE {condition} AND {volatile}',
    'FROM {probes} LEFT JOIN {table} t ON {condition} AND {filter}',
    'FROM {probes}, LATERAL (SELECT * FROM {table} t WHERE {condition} AND {filter}'
        ' ORDER BY {order}, id {limit}) t',
    'FROM {probes}, {table} t WHERE {condition} AND {sublink}']),
('joined', ARRAY[
    '{table} t', '{table} t',
    '{table} t JOIN cameras c ON c.camera = t.camera AND c.place > 0',
    '{table} t LEFT JOIN cameras c ON c.camera = t.camera',
    'cameras c LEFT JOIN {table} t ON c.camera = t.camera',
    '{table} t, generate_series(1, t.id % 2) g']),
('table', ARRAY[
    'tracks', 'tracks', 'tracks', 'parts', '(TABLE parts_a UNION ALL TABLE parts_b)',
    '(SELECT * FROM tracks WHERE id % 5 > 0)']),
('probes', ARRAY[
    'probes p', 'probes p', '(SELECT * FROM probes WHERE n < 3) p',
    '(SELECT * FROM probes WHERE n = 2) p', '(SELECT * FROM probes WHERE n = 4) p',
    '(SELECT * FROM probes ORDER BY n LIMIT 1) p', '(SELECT * FROM probes ORDER BY n LIMIT 2) p',
    'probe_number(1) p', '(SELECT 0 AS n, 7 AS camera, {fixed} AS {column}) p']),
('condition', ARRAY['true', 'true', '{near}', '{near}', '{near} AND {near another}']),
('filter', ARRAY[
    't.camera < 9', 't.id % 11 = 0', 't.camera = p.camera', 't.id % 4 > p.n',
    '(t.camera = 3 OR p.n = 2)', 't.note IS NULL', 'now() IS NOT NULL']),
('sublink', ARRAY[
    'EXISTS (SELECT FROM cameras c WHERE c.camera = t.camera AND c.place = p.n % 3)',
    'NOT EXISTS (SELECT FROM cameras c WHERE c.camera = t.camera)',
    't.camera NOT IN (SELECT camera FROM cameras)',
    '(SELECT c.place FROM cameras c WHERE c.camera = t.camera) = p.n']),
('volatile', ARRAY['every_fifth()', 'every_fifth()', 'noting(t.id, p.n)', '(SELECT noting(t.id, p.n))']),
('order', ARRAY[
    '{distance}', '{distance}', '{distance} NULLS FIRST', '{distance} DESC',
    '{score} DESC', '{score} DESC NULLS LAST']),
('limit', ARRAY['', 'LIMIT 1', 'LIMIT 10', 'LIMIT 10', 'LIMIT 10 OFFSET 7', 'LIMIT 200', 'LIMIT (SELECT 8)']),
('probe', ARRAY['p.{column}', 'p.{column}', 'p.{column}', '{fixed}']),
('fixed', ARRAY['(probe_number(1)).{column}', '(SELECT {column} FROM probes WHERE n = 3)']),
-- One of these is turned off, to vary the plans.
('setting', ARRAY['enable_bitmapscan', 'enable_sort', 'enable_hashjoin', 'enable_material']);

CREATE FUNCTION choose(seed integer, wanted text) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT options[1 + (hashint4(seed * 64 + place) & 2147483647) % cardinality(options)]
    FROM choices WHERE slot = wanted
$$;

CREATE FUNCTION draw_query(kind rankings, seed integer) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    drawn text := '{query}';
    slot text;
BEGIN
    LOOP
        slot := substring(drawn, '\{([a-z ]+)\}');
        EXIT WHEN slot IS NULL;
        drawn := replace(drawn, '{' || slot || '}', CASE slot
            WHEN 'column' THEN kind.probe_column
            WHEN 'distance' THEN kind.distance
            WHEN 'score' THEN kind.score
            WHEN 'near' THEN kind.near
            WHEN 'near another' THEN replace(kind.near, '{probe}', '{fixed}')
            ELSE choose(seed, slot) END);
    END LOOP;
    RETURN drawn;
END $$;

-- Runs a query with and without the scans, and says what differs.
CREATE FUNCTION fault_of(query text, turned_off text, OUT plan jsonb, OUT fault text)
LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    actual text[];
    expected text[];
    repeated bigint;
BEGIN
    PERFORM setval('calls', 0);
    expected := brute_force(query);

    DELETE FROM noted;
    PERFORM setval('calls', 0), set_config(turned_off, 'off', true);
    plan := plan_of(query);
    actual := rows_of(query);
    PERFORM set_config(turned_off, 'on', true);
    SELECT count(id) - count(DISTINCT (id, n)) FILTER (WHERE id IS NOT NULL) INTO repeated FROM noted;

    -- Which rows every_fifth() keeps depends on the order in which they come.
    IF query ~ 'every_fifth' THEN
        IF query !~ 'GROUP BY|DISTINCT|TIES|generate_series\(1, t.id % 2\) FROM'
           AND cardinality(actual) <> cardinality(expected) THEN
            fault := format('%s rows, not %s', cardinality(actual), cardinality(expected));
        END IF;
    ELSIF actual <> expected THEN
        fault := 'other rows';
    ELSIF repeated > 0 THEN
        fault := format('%s rows met the filter again', repeated);
    END IF;
END $$;
