# This build opens and reproduces every set in test/releases, and ALTER EXTENSION UPDATE makes of
# each released version what a fresh installation is. "make release-set" renews an unreleased set.
use strict;
use warnings;

use Archive qw(definitions difference archive_works);
use Faces qw(start_node);
use File::Basename qw(basename);
use PostgreSQL::Test::Utils;
use Test::More;

my @extensions = qw(facevw facevw_casework);
my $releases = "$ENV{FACEVW_PROJECT}/test/releases";
my $installed = (run_command([qw(pg_config --sharedir)]))[0] . '/extension';
my $node = start_node('releases');
my $current = $node->safe_psql('postgres', q{SELECT default_version FROM pg_available_extensions WHERE name = 'facevw'});

sub unpacked
{
	my ($file) = @_;
	my ($text, $errors) = run_command([ qw(xz --decompress --stdout), $file ]);
	die "$errors\n" if $errors;
	return "$text\n";
}

# Into the database "restored". The roles go first, since the dump makes them.
sub restore
{
	my ($dump) = @_;
	$node->safe_psql('postgres', <<'SQL');
SET client_min_messages = warning;
DROP DATABASE IF EXISTS restored;
SELECT 'DROP ROLE ' || oid::regrole FROM pg_roles WHERE oid >= 16384 \gexec
CREATE DATABASE restored;
SQL
	$node->safe_psql('restored', $dump);
	return;
}

sub restore_with_version
{
	my ($dump, $version) = @_;
	($dump =~ s/^(CREATE EXTENSION IF NOT EXISTS facevw.*);$/$1 VERSION '$version';/gm) == @extensions
	  or die "the dump does not create both extensions\n";
	return restore($dump);
}

# The tables that facevw ingest filled are searched, and follow a change.
sub collection_works
{
	my ($name) = @_;
	is($node->safe_psql('restored', <<'SQL'), "complete|3\ncopy|1\nunreadable|1\n2.mp4\n2", "$name: the ingested tables work");
BEGIN;
SET search_path = archive, "face tools";
SELECT status, count(*) FROM footage_sources GROUP BY 1 ORDER BY 1;
SELECT DISTINCT right(found.source, 5)
FROM footage probe, facevw_search('footage_tracks', 'archive.footage_tracks', probe.embedding, 1) s
JOIN footage found USING (track) WHERE probe.source LIKE '%/2.mp4';
DELETE FROM footage_sources WHERE source LIKE '%/3.mp4';
SELECT count(*) FROM footage_tracks;
ROLLBACK;
SQL
	return;
}

sub updated_definitions
{
	$node->safe_psql('restored', "ALTER EXTENSION $_ UPDATE") for @extensions;
	return definitions($node, 'restored');
}

ok(-e "$releases/$current/dump.sql.xz", "there is a set for $current");
my ($dump, $fresh);
for my $version (map { basename($_) } glob "$releases/*")
{
	$dump = unpacked("$releases/$version/dump.sql.xz");
	restore($dump);
	$fresh = definitions($node, 'restored');
	archive_works($node, 'restored', "the dump of $version");
	collection_works("the dump of $version");
	next if !-e "$releases/$version/facevw--$version.sql.xz";

	my %scripts = map { ("$installed/$_" => unpacked("$releases/$version/$_.xz")) } map { "$_--$version.sql" } @extensions;
	if ($version eq $current)
	{
		is(difference($scripts{$_} =~ s/\n+\z//r, slurp_file($_) =~ s/\n+\z//r), q{}, basename($_) . ' is as it was released')
		  for sort keys %scripts;
		next;
	}
	append_to_file($_, $scripts{$_}) for keys %scripts;
	restore_with_version($dump, $version);
	is(difference($fresh, updated_definitions()), q{}, "updated from $version, it equals a fresh installation");
	archive_works($node, 'restored', "updated from $version");
	collection_works("updated from $version");
}

# What a user built on 0.1.0's routines, where new functions are closed to PUBLIC.
$node->safe_psql('postgres', 'CREATE DATABASE old; CREATE DATABASE copy; CREATE ROLE measurer');
$node->safe_psql('old', <<'SQL');
CREATE EXTENSION facevw VERSION '0.1.0';
ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC;
GRANT EXECUTE ON FUNCTION facevw_train, facevw_calibrate TO measurer;
CREATE VIEW shots AS SELECT n AS track, n / 2 AS person, ARRAY[n, 9]::real[] AS embedding FROM generate_series(0, 39) n;
CREATE VIEW untyped AS SELECT (facevw_inspect('\x00')).usable, facevw_nn(NULL) IS NOT NULL AS described;
GRANT SELECT ON shots, untyped TO measurer;
SQL
my $usual_work = <<'SQL';
BEGIN;
SET ROLE measurer;
SELECT method FROM facevw_train('model', 'TABLE shots');
SELECT people FROM facevw_calibrate('model', 'TABLE shots');
SELECT probes FROM facevw_evaluate('TABLE shots', codebook => 'model');
TABLE untyped;
ROLLBACK;
SQL
my $usual_result = "embedding\n20\n40\nf|t";
is($node->safe_psql('old', $usual_work), $usual_result, 'this library serves the catalog of 0.1.0');
$node->safe_psql('old', 'ALTER EXTENSION facevw UPDATE');
is($node->safe_psql('old', $usual_work), $usual_result, 'grants and a view on a removed overload survive the update');
$node->safe_psql('copy', (run_command([ 'pg_dump', $node->connstr('old') ]))[0]);
is($node->safe_psql('copy', $usual_work), $usual_result, 'and a dump after it');
$node->safe_psql('postgres', 'DROP DATABASE old; DROP DATABASE copy');

# Cases of 0.1.0 that share automatic codebooks: a calibrated one of embeddings, and one of pixels.
$node->safe_psql('postgres', 'CREATE DATABASE old; CREATE DATABASE copy');
$node->safe_psql('old', <<'SQL');
CREATE EXTENSION facevw VERSION '0.1.0';
CREATE EXTENSION facevw_casework VERSION '0.1.0';
CREATE TABLE shots AS
SELECT n::text AS track, n AS person, ARRAY(SELECT 1 + hashint4(n * 16 + i) / 2e9 FROM generate_series(1, 16) i)::real[] AS embedding,
       convert_to('P', 'UTF8') AS image FROM generate_series(1, 30) n;
SQL
$node->safe_psql('old', $node->safe_psql('restored', <<'SQL'));
SELECT format('UPDATE shots SET image = %L WHERE person = %s;', image, row_number() OVER ()) FROM archive.frames;
SQL
$node->safe_psql('old', <<'SQL');
SELECT casework.open_case(name) FROM unnest('{a,b,c,d}'::text[]) name;
SELECT casework.add_tracks(name, 's', array_agg(casework.face(track, image => image)))
FROM shots, unnest('{c,d}'::text[]) name WHERE length(image) > 1 GROUP BY name;
SELECT casework.add_tracks(name, 's', array_agg(casework.face(track, embedding => embedding)), 'one model', name::bytea)
FROM shots, unnest('{a,b}'::text[]) name GROUP BY name;
SELECT facevw_calibrate(codebook, 'SELECT track, person, embedding FROM shots') FROM casework_store.galleries WHERE kind = 'embedding';
CREATE TABLE answer AS SELECT * FROM casework.search('a', 'p', 'W-1', track => '1', candidates => 3);
SELECT casework.erase_source('b', 's', 'r');
CREATE TABLE heads AS SELECT case_name, casework.log_head(case_name) AS head FROM casework.cases;
GRANT SELECT ON casework.tracks TO measurer;
ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO measurer;
SQL
$node->safe_psql('copy', (run_command([ 'pg_dump', $node->connstr('old') ]))[0]);
like(($node->psql('old', 'ALTER EXTENSION facevw_casework UPDATE'))[2], qr/ALTER EXTENSION facevw UPDATE first/, 'the core goes first');
like(($node->psql('old', <<'SQL'))[2], qr/mine\(\) depends on/, q{an update stops rather than drop a user's routine});
BEGIN;
CREATE FUNCTION mine() RETURNS void RETURN casework.describe_source('a', 's');
ALTER EXTENSION facevw UPDATE;
ALTER EXTENSION facevw_casework UPDATE;
SQL
is($node->safe_psql('copy', q{BEGIN; SELECT count(*) FROM casework.browse('a', 'p', 'W-1'); ROLLBACK}), 30, 'browsing can be the first use of a restored case');
$node->safe_psql('old', "ALTER EXTENSION $_ UPDATE") for @extensions;
is(join(q{ }, (run_command([ 'pg_dump', $node->connstr('old') ]))[0] =~ /^GRANT SELECT ON TABLE (casework\S+) TO measurer/gm),
	'casework.tracks', q{an administrator's grant is still dumped});
is($node->safe_psql('old', q{SELECT has_table_privilege('measurer', 'casework_store.persons', 'SELECT')}), 'f',
	'default privileges open no new table');
is($node->safe_psql($_, <<'SQL'), "t\n3\nsignatures\nembeddings\nerased\n2\n0\n3\na|one model\nt", "$_: each case stands alone") for qw(old copy);
SELECT ARRAY(SELECT to_jsonb(s) - '{min_likeness,expected_strangers}'::text[] FROM casework.show_search((SELECT min(search) FROM answer)) s)
     = ARRAY(SELECT to_jsonb(a) FROM answer a);
SELECT count(*) FROM casework.search('a', 'p', 'W-1', track => '1', candidates => 29) fresh JOIN answer old USING (track, fpir)
JOIN shots USING (track), shots probe WHERE probe.track = '1' AND abs(1 - fresh.similarity - (shots.embedding <=> probe.embedding)) < 1e-6;
SELECT similarity_of FROM casework.searches ORDER BY started_at;
SELECT state FROM casework_internal.check_file('b', '{"sha256": "62"}');
CALL casework.purge();
SELECT count(DISTINCT codebook) FROM casework_store.cases WHERE kind = 'image';
SELECT count(*) FROM facevw_codebooks WHERE name NOT IN (SELECT codebook FROM casework_store.cases WHERE codebook IS NOT NULL);
SELECT count(*) FROM casework.search('d', 'p', 'W-1', track => '1', candidates => 3);
SELECT case_name, model FROM casework.cases WHERE case_name = 'a';
SELECT every(casework.verify_log(case_name, head)) FROM heads;
SQL
$node->safe_psql('postgres', 'DROP DATABASE old; DROP DATABASE copy');

# The checks can fail. Version "mock" is this one with changes, and its update script may undo them.
my %changes = (
	facevw => [
		[ 'ALTER FUNCTION @extschema@.facevw_similarity', 'COST 77', 'COST 50', qr/COST 77/ ],
		[ 'COMMENT ON TYPE @extschema@.facesift IS', q{'mock'}, q{'an image''s SIFT keypoints'}, qr/'mock'/ ]
	],
	facevw_casework => [
		[ 'ALTER TABLE casework_store.frames', 'DISABLE ROW LEVEL SECURITY', 'ENABLE ROW LEVEL SECURITY', qr/frames ENABLE ROW/ ],
		[ 'ALTER TABLE casework_store.cases ALTER hold', q{SET DEFAULT 'held'}, 'DROP DEFAULT', qr/DEFAULT 'held'/ ],
		[ q{}, 'GRANT DELETE ON casework_store.log TO facevw_casework',
			'REVOKE DELETE ON casework_store.log FROM facevw_casework', qr/GRANT \S*DELETE\S* ON TABLE casework_store.log/ ],
		[ q{SELECT pg_extension_config_dump('casework_store.tips',}, q{'WHERE true')}, q{'')}, qr/tips WHERE true/ ]
	]);

sub update_mock
{
	my ($is_complete) = @_;
	for my $extension (@extensions)
	{
		my @steps = @{ $changes{$extension} };
		my %scripts = (
			mock => join(q{}, slurp_file("$installed/$extension--$current.sql"), map { "$_->[0] $_->[1];\n" } @steps),
			"mock--$current" => join(q{}, map { "$_->[0] $_->[2];\n" } $is_complete ? @steps : ()));
		unlink glob "$installed/$extension--mock*";
		append_to_file("$installed/$extension--$_.sql", $scripts{$_}) for keys %scripts;
	}
	restore_with_version($dump, 'mock');
	my $found = difference($fresh, updated_definitions());
	unlink glob "$installed/*--mock*";
	return $found;
}

is(update_mock(1), q{}, 'a complete update script leaves no difference');
my $forgotten = update_mock(0);
like($forgotten, $_->[3], "an update script that forgets is noticed: $_->[1]") for map { @{ $changes{$_} } } @extensions;

is($node->safe_psql('restored', <<'SQL'), 'descriptor encoding forms score sift', 'so is a change to each kind of golden value');
SET search_path = archive, "face tools";
SET jit = off;
UPDATE encodings SET words = words[:cardinality(words) - 1] WHERE codebook = 'whitened';
UPDATE descriptors d SET descriptor = other.descriptor FROM descriptors other WHERE other.kind = d.kind AND other.track <> d.track;
UPDATE sifts s SET sift = other.sift FROM sifts other WHERE other.track <> s.track;
UPDATE forms SET on_disk = substr(on_disk, 5);
SELECT string_agg(DISTINCT split_part(what, ' ', 1), ' ') FROM differences;
SQL

done_testing();
