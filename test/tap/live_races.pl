# Writers and searchers go on while a live table's codebook is replaced again and again.
# Such a table also survives a dump.
use strict;
use warnings;

use Faces qw(start_node);
use Test::More;

my $node = start_node('live_races');
$node->safe_psql('postgres', <<'SQL');
CREATE EXTENSION facevw;
CREATE FUNCTION embedding_of(id integer) RETURNS real[] LANGUAGE sql
RETURN ARRAY(SELECT hashint4(id * 100 + i) / 2e9::float8 FROM generate_series(1, 32) i);
CREATE TABLE faces (id serial PRIMARY KEY, embedding real[]);
INSERT INTO faces (embedding) SELECT embedding_of(n) FROM generate_series(1, 50) n;
SELECT facevw_train('deep', 'TABLE faces'), facevw_attach('faces', 'deep');
CREATE SEQUENCE seeds;
CREATE PROCEDURE write(id integer) LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO faces (embedding) VALUES (embedding_of(id));
EXCEPTION WHEN serialization_failure THEN
    ASSERT current_setting('transaction_isolation') = 'repeatable read';
END $$;
SQL

my $chosen = "\\set id random(1, 50)\n";
$node->pgbench(
	'--no-vacuum --client 5 --transactions 60 --random-seed 1', 0, [qr{processed: 300/300}], [],
	'no writer or searcher meets an error, and each search finds its track among ten',
	{
		'retrain@1' => q{SELECT facevw_retrain('deep', 'TABLE faces', seed => nextval('seeds')::integer);},
		'write@3' => $chosen . 'CALL write(100 + :id);',
		'write_in_snapshot@3' => $chosen
		  . "BEGIN ISOLATION LEVEL REPEATABLE READ;\nSELECT count(*) FROM faces;\nCALL write(100 + :id);\nCOMMIT;",
		'search@8' => $chosen
		  . q{SELECT 1 / (count(*) = 10 AND bool_or(place = 1 AND track = (:id)::text))::integer
		      FROM facevw_search('faces', 'deep', embedding_of(:id));},
	});
is( $node->safe_psql('postgres', <<'SQL'), 't|t|t', 'every row has the words of the last codebook');
SELECT bool_and(words = facevw_words('deep', embedding)), count(*) > 50, (SELECT last_value > 5 FROM seeds) FROM faces;
SQL

# The extension's schema needs quoting and is not on the search path.
$node->safe_psql('postgres', 'CREATE DATABASE original; CREATE DATABASE restored');
$node->safe_psql('original', <<'SQL');
CREATE SCHEMA "face tools";
CREATE EXTENSION facevw SCHEMA "face tools";
CREATE TABLE "my faces" AS SELECT n AS track, ARRAY[n, 5, -n]::float8[] AS "the %s" FROM generate_series(1, 20) n;
SELECT "face tools".facevw_train('it''s', 'SELECT "the %s" AS embedding FROM "my faces"');
SELECT "face tools".facevw_attach('"my faces"', 'it''s', 'the %s');
SQL
my $dump = $node->basedir . '/live.dump';
$node->command_ok([ qw(pg_dump --format custom --file), $dump, 'original' ], 'a live table is dumped');
$node->command_ok([ qw(pg_restore --jobs 2 --exit-on-error --dbname restored), $dump ], 'and restored');
is( $node->safe_psql('restored', <<'SQL'), "0\nembedding\n3\n21", 'it is still live, and attaching it again adds nothing');
INSERT INTO "my faces" VALUES (21, '{1, -9, 3}');
SELECT "face tools".facevw_attach('"my faces"', 'it''s', 'the %s');
SELECT method FROM "face tools".facevw_retrain('it''s', 'SELECT "the %s" AS embedding FROM "my faces"');
SELECT count(*) FROM pg_indexes WHERE tablename = 'my faces';
SELECT track FROM "face tools".facevw_search('"my faces"', 'it''s', '[1, -9, 3]', 1);
SQL

done_testing();
