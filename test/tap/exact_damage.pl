# However a page of the exact index is damaged, a search gives an error or the right rows. Also, a
# build reports its progress, and an unlogged index is empty and usable after a crash.
use strict;
use warnings;

use Faces qw(start_node);
use PostgreSQL::Test::Utils;
use Test::More;

my $PAGE = 8192;
srand 1;

my $node = start_node('damage');
$node->stop;
# PostgreSQL's own checksums, on by default from 18, would notice the damage first.
run_command([ 'pg_checksums', '--disable', '--no-sync', $node->data_dir ]);
$node->start;

my (undef, undef, $progress) = $node->psql('postgres', <<'SQL');
CREATE EXTENSION facevw;
CREATE TABLE faces WITH (autovacuum_enabled = off) AS
SELECT id, ARRAY(SELECT hashint4(id * 128 + i) FROM generate_series(1, 128) i)::real[] AS embedding
FROM generate_series(1, 396) id;
CREATE UNLOGGED TABLE unlogged AS TABLE faces;
CREATE INDEX ON unlogged USING facevw (embedding);
ANALYZE faces;

CREATE FUNCTION note_progress(id integer) RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF id = 300 THEN
        RAISE NOTICE '%', (SELECT concat_ws(' ', tuples_done, tuples_total, blocks_done > 0)
                           FROM pg_stat_progress_create_index);
    END IF;
    RETURN true;
END $$;
CREATE INDEX watched ON faces USING facevw (embedding) WHERE note_progress(id);
DROP INDEX watched;
SQL
like($progress, qr/\A\S+ NOTICE:  299 396 t\z/, 'a build reports its rows and blocks');

# Each kind of damage gets an index of its own, so that one restart serves them all.
my %damages = (
	'zeros' => sub { substr $_[0], $_[1], $PAGE, "\0" x $PAGE },
	'noise' => sub { substr $_[0], $_[1] + 24, $PAGE - 24, join q{}, map { chr rand 256 } 25 .. $PAGE },
	'a flipped bit in the header' => sub { vec($_[0], 8 * ($_[1] + 32) + int rand 256, 1) ^= 1 },
	'a flipped bit in a code' => sub { vec($_[0], 8 * ($_[1] + 80) + int rand 256, 1) ^= 1 },
	'a torn write' => sub { substr $_[0], $_[1] + $PAGE / 2, $PAGE / 2, "\xff" x ($PAGE / 2) },
	'another page' => sub { substr $_[0], $_[1], $PAGE, substr $_[0], 11 * $PAGE + $_[1] % (2 * $PAGE), $PAGE },
	'a cut file' => sub { $_[0] = substr $_[0], 0, $_[1] });
my %pages = (head => 0, centre => 5, coarse => 7, fine => 8);

my @cases;
for my $damage (sort keys %damages)
{
	push @cases, map { { damage => $damage, page => $_, number => @cases + $pages{$_} * 100 } } sort keys %pages;
}
my @files = split /\n/, $node->safe_psql('postgres', join q{}, map { <<"SQL" } @cases);
CREATE TABLE t$_->{number} WITH (autovacuum_enabled = off) AS TABLE faces;
CREATE INDEX i$_->{number} ON t$_->{number} USING facevw (embedding);
SELECT pg_relation_filepath('i$_->{number}');
SQL

$node->safe_psql('postgres', 'CHECKPOINT');
$node->stop('immediate');
for my $case (@cases)
{
	my $file = $node->data_dir . '/' . shift @files;
	my $bytes = slurp_file($file);
	$damages{ $case->{damage} }->($bytes, $pages{ $case->{page} } * $PAGE);
	unlink $file;
	append_to_file($file, $bytes);
}
$node->start;

my $searches = <<'SQL';
SET enable_seqscan = off;
SELECT id FROM TABLE ORDER BY embedding <=> array_fill(1::real, '{128}');
SELECT count(*) FROM TABLE WHERE embedding <=> array_fill(1::real, '{128}') < 2;
SQL
my $expected = $node->safe_psql('postgres', $searches =~ s/TABLE/faces/gr);
my $repaired = q{};
for my $case (@cases)
{
	my $name = "$case->{damage} in the $case->{page} page";
	my $script = $searches =~ s/TABLE/t$case->{number}/gr;
	my (undef, $rows, $errors) = $node->psql('postgres', "\\set VERBOSITY sqlstate\n$script", on_error_stop => 0);

	# A search has no use for a fine page's header.
	if ($name eq 'a flipped bit in the header in the fine page')
	{
		is($rows, $expected, "$name does no harm");
		next;
	}
	like("$rows$errors", qr/\A(?:\S+ ERROR:  XX00[12]\n?){2}\z/, "$name is an error");
	$repaired = "REINDEX INDEX i$case->{number};\n$script";
}
is($node->safe_psql('postgres', $repaired), $expected, 'REINDEX mends it');

my ($headless) = grep { $_->{damage} eq 'noise' && $_->{page} eq 'head' } @cases;
like(($node->psql('postgres', $_ =~ s/TABLE/t$headless->{number}/r))[2], qr/block 0 of index .* is damaged/, "$_ says so too")
  for 'INSERT INTO TABLE SELECT * FROM faces', 'VACUUM TABLE';

is($node->safe_psql('postgres', <<'SQL'), "0\n2", 'an unlogged index starts again after a crash');
SET enable_seqscan = off;
SELECT count(*) FROM unlogged WHERE embedding <=> '{1,1}' < 2;
INSERT INTO unlogged VALUES (1, '{1,0}'), (2, '{0,1}');
SELECT count(*) FROM unlogged WHERE embedding <=> '{1,1}' < 2;
SQL

done_testing();
