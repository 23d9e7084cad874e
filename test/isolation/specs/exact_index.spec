# The exact index beside other transactions.

setup
{
    CREATE TABLE faces (id integer, note text, embedding real[]) WITH (autovacuum_enabled = off);
    CREATE INDEX ON faces USING facevw (embedding);
}

teardown
{
    DROP TABLE faces;
}

session one
setup { SET enable_seqscan = off; }
step fill { INSERT INTO faces SELECT n, 'old', ARRAY[100, n] FROM generate_series(1, 3) n; }
step begin1 { BEGIN; }
step serializable1 { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step repeatable1 { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step look1 { SELECT id FROM faces WHERE embedding <=> ARRAY[0,1] < 0.1; }
step add1 { INSERT INTO faces VALUES (10, 'new', ARRAY[0,-1]); }
step nearest1 { SELECT id FROM faces ORDER BY embedding <=> ARRAY[1,0] LIMIT 2; }
step nearest_longer1 { SELECT id FROM faces ORDER BY embedding <=> ARRAY[1,0,0] LIMIT 2; }
step lock1 { SELECT id FROM faces WHERE note = 'old' ORDER BY embedding <=> ARRAY[1,0] LIMIT 2 FOR UPDATE; }
step commit1 { COMMIT; }
step rollback1 { ROLLBACK; }

session two
setup { SET enable_seqscan = off; }
step begin2 { BEGIN; }
step serializable2 { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step look2 { SELECT id FROM faces WHERE embedding <=> ARRAY[0,-1] < 0.1; }
step add2 { INSERT INTO faces VALUES (20, 'new', ARRAY[0,1]); }
step add_longer2 { INSERT INTO faces VALUES (30, 'new', ARRAY[0,1,1]); }
step change2 { UPDATE faces SET note = 'changed' WHERE id = 1; }
step empty2 { DELETE FROM faces; }
step commit2 { COMMIT; }

# Each finds no face like the other's, then adds its own. One must fail.
permutation fill serializable1 serializable2 look1 look2 add1 add2 commit1 commit2

# A row that no longer passes the filter once it is locked gives way to the next.
permutation fill begin2 change2 lock1 commit2

# A row that is not committed yet already sets the length, until it is rolled back.
permutation begin1 add1 add_longer2 rollback1 add_longer2 nearest_longer1

# After the length has changed, an older snapshot still has its rows, and its error.
permutation fill repeatable1 nearest1 empty2 add_longer2 nearest1 nearest_longer1 rollback1 nearest_longer1
