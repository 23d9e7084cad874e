-- These call routines that have moved, or have new comments.
\routines core/51-sift-filter.sql
\routines core/55-baselines.sql
\routines measure/68-user-queries.sql
\routines measure/70-labelled-tracks.sql
\routines measure/71-outcomes.sql
\routines measure/72-codebook-outcomes.sql
\routines measure/73-summaries.sql
\routines measure/74-significance.sql
\routines measure/75-calibration.sql
\routines measure/76-thresholds.sql

