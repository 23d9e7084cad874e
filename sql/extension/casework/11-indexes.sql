-- With these indexes, each call reads only its own rows, however full its case or any other is.
-- A table has at most one complete index that starts with case_id. Between two, a plan that is made
-- while the table is small might choose the one that reads the whole case.

CREATE INDEX ON members (case_id);
CREATE UNIQUE INDEX ON sources (sha256, case_id) WHERE sha256 IS NOT NULL;
CREATE INDEX ON sources (keep_until, case_id) WHERE keep_until IS NOT NULL;
CREATE INDEX ON tracks (source_id, end_seconds) WHERE end_seconds IS NOT NULL;
CREATE INDEX tracks_on_hold ON tracks (case_id) WHERE hold IS NOT NULL;
CREATE INDEX tracks_by_expiry ON tracks (case_id, keep_until) WHERE keep_until IS NOT NULL;
CREATE INDEX tracks_by_tag ON tracks ((words[1])); -- the core asks whether a dropped codebook is in use
CREATE INDEX tracks_marked ON tracks (case_id) WHERE mark IS NOT NULL;
CREATE INDEX tracks_shuffled ON tracks (case_id, hashtext(name)) WHERE mark IS NULL; -- see sample_widths
CREATE INDEX tracks_by_revision ON tracks (case_id, greatest(revision, track_id)) INCLUDE (track_id)
    WHERE mark IS NULL; -- see with_news and best_first
CREATE INDEX ON separations (case_id);
CREATE INDEX ON separations (other_id);
CREATE INDEX ON log (case_id, action, ended_at);
CREATE INDEX ON particulars (source_id) WHERE source_id IS NOT NULL;
CREATE INDEX ON particulars (frame_id) WHERE frame_id IS NOT NULL;
-- An entry is about two tracks at most. A GIN index would not be used under row-level security.
CREATE INDEX particulars_by_track ON particulars ((track_ids[1])) WHERE track_ids[1] IS NOT NULL;
CREATE INDEX particulars_by_other_track ON particulars ((track_ids[2])) WHERE track_ids[2] IS NOT NULL;
CREATE INDEX ON named_sources (case_id);
CREATE INDEX ON named_sources (source_id);
CREATE INDEX ON results (case_id);
CREATE INDEX ON results (track_id);
CREATE INDEX ON results (frame_id);
CREATE INDEX ON reviews (case_id);
CREATE INDEX ON verdicts (case_id);

-- An exact index holds embeddings of one length. These are the lengths of the usual face models;
-- a case of another length is searched by comparing each of its tracks. Were the condition written
-- with "=", the planner would expect one row in 200 to pass, and fetch 200 times as many as it needs.
DO $$
DECLARE
    length integer;
BEGIN
    FOREACH length IN ARRAY '{128,192,256,512,1024,2048}'::integer[] LOOP
        EXECUTE format('CREATE INDEX tracks_by_embedding_%1$s ON tracks USING facevw (embedding)
                        WHERE array_position(ARRAY[%1$s], cardinality(embedding)) IS NOT NULL', length);
    END LOOP;
END $$;
