-- The first paper's variants: each feature, other grids, and one vocabulary for all regions.
CREATE TABLE variants AS
SELECT format('%s/%s/%s', method, grid, global_index) AS name, method, grid, global_index
FROM unnest('{lbp,ldp,intensity}'::text[]) method,
     (VALUES (4, false), (4, true), (1, false), (3, false), (8, false)) options (grid, global_index);

SELECT count(DISTINCT trained.tag) AS distinct_tags
FROM variants,
     facevw_train(name, 'SELECT image FROM frames', method => method, grid => grid,
                  global_index => global_index,
                  vocabulary => CASE WHEN global_index THEN 160 ELSE 10 * grid * grid END) trained;

CREATE TABLE variant_tracks AS
SELECT name, person, track, facevw_track(name, image) AS words
FROM variants, frames GROUP BY name, person, track;

-- Words come from every region of the grid, or from the one global vocabulary.
SELECT name, count(DISTINCT word >> 20) AS regions, max(word >> 20) AS last_region
FROM variant_tracks, unnest(words[2:]) word GROUP BY name ORDER BY name COLLATE "C";

-- Tracks of one person share far more words than tracks of two.
SELECT name, avg(hits) FILTER (WHERE same) > 3 * avg(hits) FILTER (WHERE NOT same) AS separates
FROM (SELECT name, probe.person = target.person, facevw_rank(target.words, facevw_query(probe.words))
      FROM variant_tracks probe JOIN variant_tracks target USING (name)
      WHERE probe.track <> target.track) pairs (name, same, hits)
GROUP BY name ORDER BY name COLLATE "C";

SELECT max(cardinality(facevw_words(name, test_png(64, 64, '90')))) AS blank_has_the_tag_alone
FROM variants;

SELECT error_of($$SELECT facevw_train('fine', 'SELECT image FROM frames', method => 'ldp', grid => 9)$$);

DROP TABLE variant_tracks;
SELECT count(*) AS dropped FROM variants, facevw_drop_codebook(name);
DROP TABLE variants;
