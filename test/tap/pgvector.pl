# pgvector's type works wherever an embedding does, through its cast to real[].
use strict;
use warnings;

use Faces qw(start_node);
use Test::More;

my $node = start_node('main');
plan skip_all => 'pgvector is not installed'
  if !$node->safe_psql('postgres', q{SELECT count(*) FROM pg_available_extensions WHERE name = 'vector'});

$node->safe_psql('postgres', <<'SQL');
CREATE EXTENSION facevw;
CREATE EXTENSION vector;
CREATE TABLE arrays AS
SELECT track, track / 2 AS person,
       ARRAY(SELECT hashtext(track / 2 || ' ' || i) / 1e9 + hashtext(track || ' ' || frame || '.' || i) / 2e9
             FROM generate_series(1, 32) i)::real[] AS embedding
FROM generate_series(0, 239) track, generate_series(1, 2) frame;
CREATE TABLE vectors AS SELECT track, person, embedding::vector(32) FROM arrays;
SELECT facevw_train('faces', 'TABLE arrays');
CREATE TABLE tracks AS
SELECT track, facevw_track('faces', embedding) AS words, facevw_signature('faces', embedding) AS signature
FROM arrays GROUP BY track;
SQL

for my $query (
	q{SELECT digest FROM facevw_train('from FRAMES', 'TABLE FRAMES')},
	q{SELECT facevw_words('faces', embedding) FROM FRAMES},
	q{SELECT facevw_query('faces', embedding), facevw_query('faces', embedding, min_rank => 9) FROM FRAMES LIMIT 3},
	q{SELECT facevw_track('faces', embedding), facevw_signature('faces', embedding) FROM FRAMES},
	q{SELECT facevw_track_query('faces', embedding), facevw_track_query('faces', embedding, 9) FROM FRAMES},
	q{SELECT * FROM facevw_search('tracks', 'faces', (SELECT embedding FROM FRAMES LIMIT 1))},
	q{SELECT * FROM facevw_search_among('{0, 1, 2}'::integer[], 'tracks', 'faces', (SELECT embedding FROM FRAMES LIMIT 1))},
	q{BEGIN; SELECT facevw_attach('FRAMES', 'faces'); SELECT words, signature FROM FRAMES ORDER BY 1; ROLLBACK},
	q{SELECT people FROM facevw_calibrate('faces', 'TABLE FRAMES'); SELECT rates FROM facevw_calibration_store},
	q{SELECT probes, map FROM facevw_evaluate('SELECT * FROM FRAMES WHERE track < 40')})
{
	my ($expected, $got) = map { $node->safe_psql('postgres', $query =~ s/FRAMES/$_/gr) } qw(arrays vectors);
	ok($expected && $got eq $expected, $query);
}

$node->safe_psql('postgres', 'CREATE INDEX exact ON vectors USING facevw ((embedding::real[]))');
my $probe = $node->safe_psql('postgres', 'SELECT embedding FROM vectors WHERE track = 9 LIMIT 1');
my $theirs = "SELECT track FROM vectors ORDER BY embedding <=> '$probe' LIMIT 10";
my $ours = "SELECT track FROM vectors ORDER BY embedding::real[] <=> '$probe'::vector LIMIT 10";
like($node->safe_psql('postgres', "EXPLAIN $ours"), qr/Index Name: exact/, 'a vector column is indexed through its cast');
like($node->safe_psql('postgres', "EXPLAIN $theirs"), qr/Sort Key: .*'::vector/, "pgvector's operator stays its own");
is($node->safe_psql('postgres', $ours), $node->safe_psql('postgres', $theirs), 'and both give the same list');

done_testing();
