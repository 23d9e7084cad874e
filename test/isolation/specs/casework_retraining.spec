# A question that has found its codebook is held up while another takes that codebook's place.

setup
{
    SET client_min_messages = warning;
    CREATE EXTENSION facevw_casework;
    CREATE FUNCTION embedding_of(track integer) RETURNS real[] LANGUAGE sql
    RETURN ARRAY(SELECT hashint4(track / 2 * 100 + i) / 2e9 + hashint4(-track * 100 - i) / 2e10
                 FROM generate_series(1, 128) i);
    DO $$ BEGIN
        PERFORM casework.open_case('theft');
        PERFORM casework.add_tracks('theft', 'gate', array_agg(casework.face(n::text, embedding => embedding_of(n))))
        FROM generate_series(0, 7) n;
        PERFORM casework.watch('theft', 'p', 'W-1', 'first', track => '0');
        PERFORM facevw_train('next', 'SELECT embedding_of(n) AS embedding FROM generate_series(10, 29) n');
    END $$;
}

teardown
{
    DROP EXTENSION facevw_casework;
    DROP FUNCTION embedding_of;
    DROP OWNED BY facevw_casework;
    DO $$ BEGIN PERFORM facevw_drop_codebook(name) FROM facevw_codebooks; END $$;
}

session trainer
step hold { BEGIN; LOCK casework_store.frames; }
step retrain { SELECT casework.use_codebook('next'); COMMIT; }

session investigator
step search { SELECT track FROM casework.search('theft', 'p', 'W-1', track => '0', candidates => 1); }
step appearances { SELECT track FROM casework.appearances('theft', 'p', 'W-1', track => '0'); }
step best { SELECT track FROM casework.best_per_person('theft', 'p', 'W-1', track => '0', candidates => 1); }
step watch { SELECT track FROM casework.check_watch_list('theft', 'p', 'W-1'); }
step logged { SELECT codebook = 'next' AS is_next, casework.verify_log('theft') FROM casework.searches; }

permutation hold search retrain logged
permutation hold appearances retrain logged
permutation hold best retrain logged

# This one waits before its question begins, so it finds the new codebook, and logs that.
permutation hold watch retrain logged
