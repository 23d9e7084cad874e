# Writers of a gallery's frames wait for each other only on the same track, and lose none of its frames.

setup
{
    CREATE TABLE seen (track text, frame integer, source text, image bytea);
    DO $$ BEGIN PERFORM facevw_internal.open_gallery('seen', NULL); END $$;
    INSERT INTO seen (track, embedding) VALUES ('old', ARRAY[1, 1]);
}

teardown
{
    DROP TABLE seen, seen_tracks, seen_sources;
    DO $$ BEGIN PERFORM facevw_drop_codebook('public.seen_tracks'); END $$;
}

session first
setup { BEGIN; }
step add_new { INSERT INTO seen (track, embedding) VALUES ('new', ARRAY[1, 0]); }
step add_old { INSERT INTO seen (track, embedding) VALUES ('old', ARRAY[1, 0]); }
step empty_old { DELETE FROM seen; }
step commit { COMMIT; }

session second
step also_other { INSERT INTO seen (track, embedding) VALUES ('other', ARRAY[0, 1]); }
step also_new { INSERT INTO seen (track, embedding) VALUES ('new', ARRAY[0, 1]); }
step also_old { INSERT INTO seen (track, embedding) VALUES ('old', ARRAY[0, 1]); }
step tracks { SELECT track, frames, mean_embedding FROM seen_tracks ORDER BY 1; }

permutation add_new also_other commit tracks
permutation add_new also_new commit tracks
permutation add_old also_old commit tracks
permutation empty_old also_old commit tracks
