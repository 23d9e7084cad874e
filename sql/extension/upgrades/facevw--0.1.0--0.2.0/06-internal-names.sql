-- Untyped images reach the bytea forms of these through a cast.
CALL facevw_internal.drop_unless_used(
    'facevw_inspect(faceimage)', 'facevw_crop(faceimage, box)', 'facevw_align(faceimage, point, point)',
    'facevw_thumbnail(faceimage)', 'facevw_sift(faceimage, float8)', 'facevw_nn(faceimage)',
    'facevw_msm(faceimage)', 'facevw_best_shot(faceimage)', 'facevw_baseline_step(internal, faceimage)',
    'facevw_scalable_color(faceimage)', 'facevw_edge_histogram(faceimage)', 'facevw_dct(faceimage)',
    'facevw_tamura(faceimage)', 'facevw_gabor(faceimage)');

CALL facevw_internal.make_internal(
    'facequery_eq', 'facequery_ne', 'facequery_lt', 'facequery_le',
    'facequery_gt', 'facequery_ge', 'facequery_cmp', 'facequery_hash',
    'facesignature_eq', 'facesignature_ne', 'facesignature_lt', 'facesignature_le',
    'facesignature_gt', 'facesignature_ge', 'facesignature_cmp', 'facesignature_hash',
    'facesift_eq', 'facesift_ne', 'facesift_lt', 'facesift_le',
    'facesift_gt', 'facesift_ge', 'facesift_cmp', 'facesift_hash',
    'facedescriptor_eq', 'facedescriptor_ne', 'facedescriptor_lt', 'facedescriptor_le',
    'facedescriptor_gt', 'facedescriptor_ge', 'facedescriptor_cmp', 'facedescriptor_hash',
    'facequery_in', 'facequery_out', 'facequery_recv', 'facesift_in', 'facesift_out', 'facesift_recv',
    'facedescriptor_in', 'facedescriptor_out', 'facedescriptor_recv',
    'facevw_rank_support', 'facevw_matches_selectivity', 'facevw_matches_join_selectivity',
    'facevw_gin_extract_value', 'facevw_gin_extract_query', 'facevw_gin_compare_partial',
    'facevw_gin_consistent', 'facevw_sift_filter_step', 'facevw_sift_filter_final',
    'facevw_baseline_step', 'facevw_nn_final', 'facevw_msm_final', 'facevw_best_shot_final',
    'facevw_subquery', 'facevw_columns_of', 'facevw_refuse', 'facevw_labels', 'facevw_limit_labels',
    'facevw_usable_frames', 'facevw_encode_labelled', 'facevw_measure_ranking', 'facevw_seconds_since',
    'facevw_grouped_outcomes', 'facevw_found_within', 'facevw_check_fpir', 'facevw_drop_calibration',
    'facevw_fit_curve', 'facevw_measure_calibration', 'facevw_store_calibration', 'facevw_gallery_rates');

ALTER TYPE facevw_label SET SCHEMA facevw_internal;
ALTER TYPE facevw_internal.facevw_label RENAME TO label;
ALTER TYPE facevw_encoded SET SCHEMA facevw_internal;
ALTER TYPE facevw_internal.facevw_encoded RENAME TO encoded;

