# The database of archive.sql, and the checks that a copy of it is whole.
package Archive;

use strict;
use warnings;

use Exporter qw(import);
use Faces qw(load_synthetic);
use PostgreSQL::Test::Utils;
use Test::More;

our @EXPORT_OK = qw(fill_archive contents definitions difference archive_works);

sub fill_archive
{
	my ($node) = @_;
	load_synthetic($node, 4, 2, 2);
	$node->safe_psql('postgres', slurp_file("$ENV{FACEVW_PROJECT}/test/tap/archive.sql"));
	return;
}

# A line for each table and materialized view, the extensions' own included, and for each sequence.
# Of a login only the name counts, since its numbers belong to one cluster.
sub contents
{
	my ($node, $database) = @_;
	return $node->safe_psql($database, <<'SQL');
SELECT format('SELECT %1$L, count(*), md5(string_agg(line, $$ $$ ORDER BY line))
               FROM %1$s t, regexp_replace(t::text, $$\d{15,}/\d+/$$, $$$$) line', oid::regclass)
FROM pg_class WHERE relkind IN ('r', 'm') AND oid >= 16384 ORDER BY oid::regclass::text \gexec
SELECT 'sequence', sequencename, last_value FROM pg_sequences ORDER BY 2;
SQL
}

# Every object's definition, owner, rights, policies and comment. Only --binary-upgrade shows those of
# an extension's members, and it adds numbers that differ between databases.
sub definitions
{
	my ($node, $database) = @_;
	my ($dump, $errors) = run_command([ qw(pg_dump --schema-only --binary-upgrade), $node->connstr($database) ]);
	die "pg_dump failed: $errors\n" if $errors;

	$dump =~ s/^(?:--|\\|SELECT pg_catalog\.binary_upgrade_(?:set_|create_empty)|SET relfrozenxid|WHERE oid = ).*\n//gm;
	# Objects that depend on one another come in an order that follows their age.
	return join "\n\n", sort(grep { $_ ne q{} } split /\n{2,}/, $dump), $node->safe_psql($database, <<'SQL');
SELECT extname, extversion, extnamespace::regnamespace, extrelocatable,
       ARRAY(SELECT concat(t::regclass, ' ', rows) FROM unnest(extconfig, extcondition) c (t, rows) ORDER BY 1)
FROM pg_extension WHERE extname LIKE 'facevw%' ORDER BY 1;
SQL
}

# Empty if the two texts are equal.
sub difference
{
	my @texts = @_;
	my $folder = PostgreSQL::Test::Utils::tempdir();
	append_to_file("$folder/$_", "$texts[$_]\n") for 0, 1;
	return (run_command([ 'diff', "$folder/0", "$folder/1" ]))[0];
}

# The work goes on in a transaction that is rolled back, so only sequences move.
sub archive_works
{
	my ($node, $database, $name) = @_;
	is($node->safe_psql($database, 'SET jit = off; TABLE archive.differences'), q{}, "$name: stored values are reproduced");
	is($node->safe_psql($database, <<'SQL'), <<'EXPECTED' =~ s/\n\z//r, "$name: searches, rights and the log hold");
BEGIN;
SET enable_seqscan = off;
SET jit = off;
SELECT count(casework.open_case('next'));
SET SESSION AUTHORIZATION analyst;
SELECT s.track FROM archive.photos p, "face tools".facevw_search('archive.photos', 'lbp', p.image, 1) s ORDER BY 1;
SET SESSION AUTHORIZATION investigator_1;
SELECT case_name, tracks, hold FROM casework.cases;
SELECT track FROM casework.results WHERE status = 'confirmed' AND casework.report(search) LIKE '%the ear agrees%';
SELECT casework.add_tracks('theft', 'more', ARRAY[casework.face('new', embedding => array_fill(1, '{32}'))]);
SELECT track FROM casework.search('theft', 'find', 'W-1', embedding => array_fill(1, '{32}'), candidates => 1);
SELECT track FROM casework.search('theft', 'find', 'W-1', track => 'person04/track1', candidates => 1);
RESET SESSION AUTHORIZATION;
SELECT count(*) > 1, every(casework.verify_log(case_name, head)) FROM archive.heads;
SELECT has_table_privilege('investigator_1', '"face tools".facevw_codebooks', 'SELECT');
SET SESSION AUTHORIZATION facevw_casework;
SELECT count(*) FROM casework_store.frames;
ROLLBACK;
SQL
1
person01/track1
person02/track1
person03/track1
person04/track1
theft|7|appeal
person01/track2
1
new
person04/track2
t|t
f
0
EXPECTED
	return;
}

1;
