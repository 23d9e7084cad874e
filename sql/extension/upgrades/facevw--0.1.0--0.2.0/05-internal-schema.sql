\ir core/05-internal-schema.sql

-- Untyped images reach the bytea forms of these through a cast. An overload stays if a user's view or
-- column depends on it. A dump of that view restores without it, since the cast leads to the one that remains.
DO $$
DECLARE
    routine text;
BEGIN
    FOREACH routine IN ARRAY ARRAY[
        'facevw_inspect(faceimage)', 'facevw_crop(faceimage, box)', 'facevw_align(faceimage, point, point)',
        'facevw_thumbnail(faceimage)', 'facevw_sift(faceimage, float8)', 'facevw_nn(faceimage)',
        'facevw_msm(faceimage)', 'facevw_best_shot(faceimage)', 'facevw_baseline_step(internal, faceimage)',
        'facevw_scalable_color(faceimage)', 'facevw_edge_histogram(faceimage)', 'facevw_dct(faceimage)',
        'facevw_tamura(faceimage)', 'facevw_gabor(faceimage)']
    LOOP
        BEGIN
            EXECUTE pg_catalog.format('DROP ROUTINE %s', routine);
        EXCEPTION WHEN dependent_objects_still_exist THEN
        END;
    END LOOP;
END $$;
DROP FUNCTION facevw_search_outcome;

-- A moved routine keeps its OID, so the types, indexes, views and grants that use it go on working.
DO $$
DECLARE
    routine record;
BEGIN
    FOR routine IN
        SELECT p.oid::regprocedure AS id, p.proname::text AS name FROM pg_proc p
        JOIN pg_depend d ON (d.classid, d.objid, d.deptype) = (p.tableoid, p.oid, 'e')
        JOIN pg_extension e ON (e.oid, e.extname, e.extnamespace) = (d.refobjid, 'facevw', p.pronamespace)
        WHERE proname ~ '^face[a-z]+_(in|out|recv|eq|ne|lt|le|gt|ge|cmp|hash)$|^faceimage_send$|^facevw_gin_|_final$'
           OR substr(proname::text, 8) = ANY ('{rank_support, matches_selectivity, matches_join_selectivity,
                  codebook_named, store_codebook, has_signatures, sift_filter_step, baseline_step,
                  add_words, refuse_unscored, sharpest_sift, keys_sql, add_confirmed, shards,
                  subquery, columns_of, refuse, labels, limit_labels, usable_frames, encode_labelled,
                  measure_ranking, seconds_since, fold_outcomes, grouped_outcomes, found_within, check_fpir,
                  drop_calibration, fit_curve, measure_calibration, store_calibration, gallery_rates}')
    LOOP
        EXECUTE pg_catalog.format('ALTER ROUTINE %s SET SCHEMA facevw_internal', routine.id);
        IF starts_with(routine.name, 'facevw_') THEN
            EXECUTE pg_catalog.format('ALTER ROUTINE %s RENAME TO %I', routine.id, substr(routine.name, 8));
        END IF;
    END LOOP;
END $$;

ALTER TYPE facevw_label SET SCHEMA facevw_internal;
ALTER TYPE facevw_internal.facevw_label RENAME TO label;
ALTER TYPE facevw_encoded SET SCHEMA facevw_internal;
ALTER TYPE facevw_internal.facevw_encoded RENAME TO encoded;

