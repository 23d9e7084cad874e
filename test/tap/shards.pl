# facevw_search over three clusters: a head with a partition of its own, and two shards.
use strict;
use warnings;

use Faces qw(start_node);
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my $head = start_node('head');
my @shards = map { start_node("shard$_") } 1, 2;
my $columns = '(track integer, camera integer, words facewords, signature facesignature)';

sub on_head
{
	my ($sql) = @_;
	return $head->safe_psql('postgres', $sql);
}

sub messages_of
{
	my ($sql) = @_;
	my (undef, undef, $messages) = $head->psql('postgres', $sql);
	return $messages;
}

sub search
{
	my ($relation, $options) = @_;
	$options //= 'candidates => 10';
	return "SELECT s.* FROM probes, facevw_search('$relation', 'faces', embedding, $options) s;";
}

sub plan_of
{
	my ($sql) = @_;
	return messages_of(<<"SQL") =~ s/'[{].*?[}]'//gr;
LOAD 'auto_explain';
SET auto_explain.log_min_duration = 0;
SET auto_explain.log_nested_statements = on;
SET auto_explain.log_verbose = on;
SET auto_explain.log_level = notice;
$sql
SQL
}

# 360 people of five tracks. Every tenth track is a copy of its neighbour, so ties span the shards.
on_head(<<"SQL");
CREATE EXTENSION facevw;
CREATE EXTENSION postgres_fdw;
CREATE TABLE frames AS
SELECT track, track / 5 AS person,
       ARRAY(SELECT hashtext(track / 5 || ' ' || i) + hashtext(track - (track % 10 = 1)::int || '.' || i) / 2.0
             FROM generate_series(1, 32) i)::real[] AS embedding
FROM generate_series(0, 1799) track;
CREATE TABLE probes AS SELECT embedding FROM frames WHERE track IN (2, 13, 1504);
SELECT facevw_train('faces', 'TABLE frames', vocabulary => 100000);
SELECT facevw_calibrate('faces', 'SELECT * FROM frames WHERE track < 600 AND track % 5 = 0');
CREATE TABLE whole $columns;
INSERT INTO whole SELECT track, track % 3, facevw_track('faces', embedding), facevw_signature('faces', embedding)
FROM frames GROUP BY track;
CREATE TABLE tracks $columns PARTITION BY LIST (camera);
CREATE TABLE tracks_0 PARTITION OF tracks FOR VALUES IN (0);
CREATE INDEX ON tracks_0 USING gin (words facevw_ops);
CREATE TABLE tracks_empty PARTITION OF tracks FOR VALUES IN (3) PARTITION BY HASH (track);
CREATE ROLE examiner;
GRANT SELECT ON probes, whole TO examiner;
SQL

for my $number (1, 2)
{
	my $shard = $shards[ $number - 1 ];
	my ($host, $port, $user) = ($shard->host, $shard->port, on_head('SELECT current_user'));

	on_head(<<"SQL");
CREATE SERVER shard$number FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '$host', port '$port',
    dbname 'postgres', extensions 'facevw', async_capable 'true', fetch_size '2000', batch_size '500');
CREATE USER MAPPING FOR PUBLIC SERVER shard$number OPTIONS (user '$user', password_required 'false');
CREATE FOREIGN TABLE tracks_$number PARTITION OF tracks FOR VALUES IN ($number)
SERVER shard$number OPTIONS (schema_name 'public', table_name 'tracks');
SQL
	like(messages_of("SELECT facevw_copy_codebook('faces', 'shard$number')"),
		qr/does not have facevw/, 'a shard needs the extension');
	$shard->safe_psql('postgres', <<"SQL");
CREATE EXTENSION facevw;
CREATE TABLE tracks $columns;
ALTER DATABASE postgres SET session_preload_libraries = auto_explain;
ALTER DATABASE postgres SET auto_explain.log_min_duration = 0;
SQL
}
on_head('INSERT INTO tracks TABLE whole');
$_->safe_psql('postgres', 'CREATE INDEX ON tracks USING gin (words facevw_ops); ANALYZE tracks') for @shards;

my $codebook = <<'SQL';
SELECT c, facevw_words(name, array_fill(1::real, '{32}')), (SELECT array_agg(s ORDER BY score) FROM facevw_calibration_store s)
FROM facevw_codebooks c
SQL
on_head(q{SELECT facevw_copy_codebook('faces', srvname) FROM pg_foreign_server, generate_series(1, 2)});
is($_->safe_psql('postgres', $codebook), on_head($codebook), 'a codebook and its calibration are copied, once')
  for @shards;
$shards[0]->safe_psql('postgres', q{SELECT facevw_train('other', 'SELECT ARRAY[1, 2]::real[] AS embedding')});
on_head(q{SELECT facevw_train('other', 'SELECT ARRAY[2, 1]::real[] AS embedding')});
like(messages_of(q{SELECT facevw_copy_codebook('other', 'shard1')}),
	qr/has a different codebook "other"/, 'a different codebook is never replaced');
like(messages_of(q{SELECT facevw_copy_codebook('none', 'shard1')}), qr/does not exist/, 'nor is a missing one copied');

for my $options ('candidates => 1, shortlist => 0', 'shortlist => 20', 'candidates => 3000',
	q{shortlist => 10, confirmed => '{3, 4, 10}'})
{
	my $expected = on_head(search('whole', $options));
	ok($expected && on_head(search('tracks', $options)) eq $expected, "the rows of one server with $options");
}
like(messages_of(search('tracks', q{confirmed => '{3, x}'})), qr/track "x" is not in/, 'a malformed key is named');

for my $statistics ('SELECT', 'ANALYZE tracks')
{
	on_head($statistics);
	my $plan = plan_of(search('tracks', q{shortlist => 20, confirmed => '{3, 4}'}));
	is(scalar(() = $plan =~ /Remote SQL: .*@@.* ORDER BY .*<#>.* LIMIT 22/g), 6, 'each shard sends its best rows');
	like($plan, qr/Remote SQL: .*track = ANY/, 'and looks up confirmed tracks');
  SKIP:
	{
		skip 'PostgreSQL 14 asks one shard after another', 1 if on_head('SHOW server_version_num') < 150_000;
		is(scalar(() = $plan =~ /Async Foreign Scan.*\n.*\n\s*Remote SQL: .* LIMIT 22/g), 6, 'all at the same time');
	}
}
like(slurp_file($_->logfile), qr/Custom Scan \(FacevwScan\)/, 'a shard runs the fast scan') for @shards;

# The exact index on each shard, under a partitioned table of embeddings.
$_->safe_psql('postgres', 'CREATE TABLE faces (track integer, embedding real[]); CREATE INDEX ON faces USING facevw (embedding)')
  for @shards;
on_head(<<'SQL');
CREATE TABLE faces (track integer, embedding real[]) PARTITION BY HASH (track);
CREATE FOREIGN TABLE faces_1 PARTITION OF faces FOR VALUES WITH (MODULUS 2, REMAINDER 0) SERVER shard1 OPTIONS (table_name 'faces');
CREATE FOREIGN TABLE faces_2 PARTITION OF faces FOR VALUES WITH (MODULUS 2, REMAINDER 1) SERVER shard2 OPTIONS (table_name 'faces');
INSERT INTO faces SELECT track, embedding FROM frames;
SQL
my $probe = on_head('SELECT embedding FROM frames WHERE track = 10');
for my $search (
	[ "ORDER BY embedding <=> '$probe', track LIMIT 10", 'Order By' ],
	[ 'ORDER BY embedding <=> (SELECT embedding FROM frames WHERE track = 10), track LIMIT 10', 'Order By' ],
	[ "WHERE embedding <=> '$probe' < 0.4 ORDER BY track", 'Radius' ])
{
	my ($clauses, $line) = @{$search};
	for my $statistics ('SELECT', 'ANALYZE faces')
	{
		on_head($statistics);
		my @logged = map { -s $_->logfile } @shards;
		is(on_head("SELECT track FROM faces $clauses"), on_head("SELECT track FROM frames $clauses"), 'the embeddings of one server');
		like(slurp_file($shards[$_]->logfile, $logged[$_]), qr/FacevwExactScan.*$line:/s, "a shard's exact index serves $line") for 0, 1;
	}
}

my $examiner = 'SET ROLE examiner;';
my $all_rows = on_head(search('whole'));
on_head('GRANT SELECT ON tracks_0, tracks_1, tracks_2 TO examiner');
like(messages_of($examiner . search('tracks')), qr/permission denied for table tracks\b/,
	'rights to the partitions are not enough');
on_head('GRANT SELECT ON tracks TO examiner');
like(plan_of($examiner . search('tracks', 'shortlist => 20')), qr/Remote SQL: .* LIMIT/, 'with both, the shards rank');

my %changes = (
	"the parent's privileges suffice" => 'REVOKE SELECT ON tracks_1 FROM examiner;',
	"so does the parent's schema" => 'CREATE SCHEMA closed; ALTER TABLE tracks_2 SET SCHEMA closed;',
	"a partition's policy does not apply" => 'ALTER TABLE tracks_0 ENABLE ROW LEVEL SECURITY;');
is(on_head("BEGIN; $changes{$_} $examiner" . search('tracks')), $all_rows, $_) for sort keys %changes;

my $policies = join q{}, map { "ALTER TABLE $_ ENABLE ROW LEVEL SECURITY; CREATE POLICY even ON $_ USING (track % 2 = 0);" }
  qw(tracks whole);
my $even_rows = on_head("BEGIN; $policies $examiner" . search('whole'));
isnt($even_rows, $all_rows, 'a policy hides rows');
is(on_head("BEGIN; $policies $examiner" . search('tracks')), $even_rows, "the parent's policy applies on the shards");

like(
	messages_of(q{BEGIN; INSERT INTO tracks VALUES (-1, 2, facevw_words('other', ARRAY[1, 2]::real[]));} . search('tracks')),
	qr/different codebooks/, "another codebook's words on a shard are an error");

$shards[1]->stop;
my (undef, $rows, $error) = $head->psql('postgres', search('tracks'));
like($error, qr/could not connect to server "shard2"/, 'a shard that is down is an error');
is($rows, q{}, 'and never a shorter list');

done_testing();
