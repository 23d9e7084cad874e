# A live table's codebook is replaced while others write and search.

setup
{
    CREATE FUNCTION embedding_of(id integer) RETURNS real[] LANGUAGE sql
    RETURN ARRAY(SELECT hashint4(id * 100 + i) / 2e9 FROM generate_series(1, 32) i);
    CREATE TABLE faces AS SELECT id AS track, embedding_of(id) AS embedding FROM generate_series(1, 20) id;
    CREATE TABLE more_faces (LIKE faces) PARTITION BY RANGE (track);
    CREATE TABLE early_faces PARTITION OF more_faces FOR VALUES FROM (0) TO (100);
    CREATE TABLE late_faces PARTITION OF more_faces DEFAULT;
    DO $$ BEGIN
        PERFORM facevw_train('deep', 'TABLE faces');
        PERFORM facevw_attach('faces', 'deep'), facevw_attach('more_faces', 'deep');
    END $$;
}

teardown
{
    DROP TABLE faces, more_faces;
    DROP FUNCTION embedding_of;
    DO $$ BEGIN PERFORM facevw_drop_codebook('deep'); END $$;
}

session trainer
step retrain { BEGIN; SELECT name FROM facevw_retrain('deep', 'TABLE faces', seed => 1); }
step swap { BEGIN; SELECT facevw_drop_codebook('deep'); SELECT name FROM facevw_train('deep', 'TABLE faces', seed => 1); }
step retrained { COMMIT; }

session writer
step begin_write { BEGIN; }
step begin_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM faces; }
step write { INSERT INTO faces VALUES (21, embedding_of(21)); }
step write_early { INSERT INTO early_faces VALUES (1, embedding_of(1)); }
step write_late { INSERT INTO late_faces VALUES (100, embedding_of(100)); }
step old_search { SELECT count(*) AS listed FROM facevw_search('faces', 'deep', embedding_of(21), 30); }
step written { COMMIT; }

session searcher
step search { SELECT count(*) AS listed FROM facevw_search('faces', 'deep', embedding_of(21), 30); }

permutation begin_write write retrain search written search retrained search
permutation retrain write search retrained search
permutation begin_snapshot retrain retrained old_search write written search

# The trainer gives way to a writer that takes tables or partitions in the opposite order.
permutation begin_write write_late retrain write(*) write_early(*) written retrained search

# Without encoding the rows again, the commit waits for the writer and then fails.
permutation swap begin_write write retrained written search
