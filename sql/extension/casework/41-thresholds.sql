-- The likeness from which a track is listed, or grouped. Each default follows from how often the
-- model's strangers pass, and from the number of comparisons that the question makes.

-- People review the list, so about one stranger may be in it. Among very many tracks that would
-- cost most true appearances, so the rate has a floor, and the list then holds more strangers.
CREATE FUNCTION finding_rate(comparisons float8) RETURNS float8 LANGUAGE sql IMMUTABLE
RETURN 1 / least(greatest(comparisons, 100), 10000);
COMMENT ON FUNCTION finding_rate IS 'the share of strangers that a list of appearances lets through';

-- Nobody reviews a group, so only one track in 200 may meet a stranger who passes.
CREATE FUNCTION grouping_rate(tracks float8) RETURNS float8 LANGUAGE sql IMMUTABLE
RETURN 1 / (200 * greatest(tracks, 50));
COMMENT ON FUNCTION grouping_rate IS 'the share of pairs of strangers that grouping lets through';

CREATE FUNCTION model_of(it cases) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE WHEN it.dimensions = 128 AND coalesce(it.model, 'dlib') ILIKE 'dlib%'
            THEN 'dlib_face_recognition_resnet_model_v1' ELSE it.model END;
COMMENT ON FUNCTION model_of IS 'a case''s model; embeddings of 128 values without a model''s name count as dlib''s';

CREATE FUNCTION count_searched(q question) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF q.source_ids IS NULL THEN
        RETURN (q.it).tracks - coalesce(((q.about).details -> 'marked_tracks')::bigint, 0);
    END IF;
    RETURN (SELECT count(*) FROM tracks_in(q));
END $$;
COMMENT ON FUNCTION count_searched IS 'the number of tracks that a question is about';

-- Strangers with small faces look more alike. The sample is random but repeatable, and comes from an index.
CREATE FUNCTION sample_widths(q question) RETURNS integer[] LANGUAGE plpgsql STABLE SET enable_sort = off AS $$
DECLARE
    frame_ids bigint[];
BEGIN
    IF q.source_ids IS NULL THEN
        frame_ids := ARRAY(SELECT frame_id FROM tracks WHERE case_id = (q.it).case_id AND mark IS NULL
                           ORDER BY hashtext(name) LIMIT 32);
    ELSE
        frame_ids := ARRAY(SELECT frame_id FROM tracks_in(q) ORDER BY hashtext(name) LIMIT 32);
    END IF;
    IF frame_ids = '{}' THEN
        RETURN '{NULL}';
    END IF;
    RETURN ARRAY(SELECT (SELECT width(box)::integer FROM frames WHERE frame_id = id) FROM unnest(frame_ids) id);
END $$;
COMMENT ON FUNCTION sample_widths IS 'the face widths of some of the tracks that a question is about, or one unknown width';

CREATE FUNCTION similarity_at(scores float8[], rate float8) RETURNS float8 LANGUAGE sql IMMUTABLE
RETURN (SELECT scores[step] + (-log(rate) - step) * (scores[step + 1] - scores[step])
        FROM least(greatest(floor(-log(rate))::integer, 1), cardinality(scores) - 1) step);
COMMENT ON FUNCTION similarity_at IS 'the similarity that a share of strangers reaches: the inverse of rate_at';

-- A face without a box was cropped by the user, and counts as a large one.
CREATE FUNCTION threshold_for(it cases, given float8, wanted_rate float8, probe_widths integer[], widths integer[],
                              OUT min_likeness float8, OUT rate float8)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    WITH sizes AS (
        SELECT facevw_internal.stranger_scores(model_of(it), one, other) AS scores, count
        FROM (SELECT coalesce(one, 1000), coalesce(other, 1000), count(*)
              FROM unnest(probe_widths) one, unnest(widths) other GROUP BY 1, 2) pairs (one, other, count)
    ), curves AS (
        SELECT scores, (sum(count) / sum(sum(count)) OVER ())::float8 AS share FROM sizes GROUP BY scores
    ), chosen AS (
        SELECT coalesce(given, CASE it.method WHEN 'whitened' THEN 0.4 END,
                        round(sum(share * similarity_at(scores, wanted_rate))::numeric, 4)) AS bound FROM curves
    )
    SELECT bound, (SELECT sum(share * facevw_internal.rate_at(scores, bound)) FROM curves) INTO min_likeness, rate FROM chosen;
END $$;
COMMENT ON FUNCTION threshold_for IS
    'the given or the default likeness, and the share of strangers that reach it; NULL where that is not known';

CREATE FUNCTION require_likeness(min_likeness float8) RETURNS void LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT refuse('invalid_parameter_value', 'min_likeness must be above 0 and at most 1',
                  'It is a cosine: the higher, the fewer tracks count as one person''s.')
    WHERE NOT (min_likeness > 0 AND min_likeness <= 1);
END;
COMMENT ON FUNCTION require_likeness IS 'raises an error for a likeness that is out of range';

CREATE FUNCTION with_threshold(q question, min_likeness float8, rate float8, comparisons float8, probe_widths integer[])
RETURNS question LANGUAGE plpgsql STABLE AS $$
DECLARE
    book codebooks := q.book;
    widths integer[] := sample_widths(q);
    chosen record;
BEGIN
    IF NOT book.has_signatures THEN
        PERFORM refuse('feature_not_supported', format('method %s has no signatures', book.method),
                       'This question needs a codebook of another method.');
    END IF;
    PERFORM require_likeness(min_likeness);
    chosen := threshold_for(q.it, min_likeness, rate, coalesce(probe_widths, widths), widths);
    IF chosen.min_likeness IS NULL THEN
        PERFORM refuse('invalid_parameter_value',
                       format('min_likeness has no default for %s', CASE book.method
                           WHEN 'embedding' THEN coalesce((q.it).model, 'embeddings') || ' of length ' || book.dimensions
                           ELSE book.method END),
                       'Give the likeness that separates people in your own labelled tracks.');
    END IF;
    RETURN with_details(q, jsonb_build_object('min_likeness', chosen.min_likeness,
                                              'expected_strangers', round((chosen.rate * comparisons)::numeric, 3)));
END $$;
COMMENT ON FUNCTION with_threshold IS 'sets the least likeness, and notes how many strangers will reach it';

CREATE FUNCTION probe_widths(q question) RETURNS integer[] LANGUAGE sql STABLE
RETURN ARRAY(SELECT coalesce(width, CASE WHEN embedding IS NOT NULL THEN facevw_internal.face_width((q.about).image) END)
             FROM unnest(q.probes));
COMMENT ON FUNCTION probe_widths IS 'the widths of the probe''s faces';

CREATE FUNCTION for_finding(q question, min_likeness float8) RETURNS question LANGUAGE plpgsql STABLE AS $$
DECLARE
    comparisons float8 := count_searched(q) * cardinality(q.probes);
BEGIN
    RETURN with_threshold(q, min_likeness, finding_rate(comparisons), comparisons, probe_widths(q));
END $$;
COMMENT ON FUNCTION for_finding IS 'with_threshold, for a list of the tracks like the probe';

CREATE FUNCTION for_grouping(q question, min_likeness float8) RETURNS question LANGUAGE plpgsql STABLE AS $$
DECLARE
    searched float8 := count_searched(q);
BEGIN
    RETURN with_threshold(q, min_likeness, grouping_rate(searched), searched * (searched - 1) / 2, NULL);
END $$;
COMMENT ON FUNCTION for_grouping IS 'with_threshold, for comparing all tracks with each other';

CREATE FUNCTION least_likeness(q question) RETURNS float8 LANGUAGE sql IMMUTABLE
RETURN ((q.about).details -> 'min_likeness')::float8;
COMMENT ON FUNCTION least_likeness IS 'what with_threshold has set';

