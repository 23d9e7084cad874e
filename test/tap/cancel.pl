# Calls that would run for hours answer cancel, and failed or cancelled calls leave nothing behind.
use strict;
use warnings;

use Faces qw(start_node load_synthetic);
use Test::More;

my $node = start_node('cancel');
$node->append_conf('postgresql.conf', "log_statement = none\nlog_min_messages = fatal");
$node->reload;
load_synthetic($node, 10, 2, 2);
$node->safe_psql('postgres', <<'SQL');
CREATE EXTENSION facevw;
SELECT facevw_train('street', 'SELECT track, image FROM frames');
CREATE VIEW endless AS SELECT track, image, generate_series(1, 1e15::bigint) FROM frames;
CREATE VIEW one AS SELECT image FROM frames LIMIT 1;
CREATE TABLE faces AS SELECT ARRAY[100, sin(n), cos(n * n)]::real[] AS embedding FROM generate_series(1, 30000) n;
CREATE INDEX ON faces USING facevw (embedding);
CREATE FUNCTION held(OUT contexts bigint, OUT process bigint) LANGUAGE sql
BEGIN ATOMIC
    SELECT sum(used_bytes), 1024 * substring(pg_read_file('/proc/self/status') FROM 'VmData:\s*(\d+)')::bigint
    FROM pg_backend_memory_contexts;
END;
SQL

# Gives what a second round of calls adds to the contexts and the process; the first fills caches.
sub check_repeats
{
	my ($name, $script, $repeats, $sqlstate) = @_;
	my $round = "$script\n" x $repeats . "SELECT * FROM held();\n";
	my (undef, $output, $errors) = $node->psql('postgres',
		"\\set VERBOSITY sqlstate\nSELECT FROM held(), one, facevw_words('street', image);\n" . $round x 2,
		on_error_stop => 0);
	my ($before, $after) = map { [ split /\|/ ] } grep { /\|/ } split /\n/, $output;

	is(scalar(() = $errors =~ /ERROR:  $sqlstate/g), 2 * $repeats, "$name: every call ends with $sqlstate");
	return map { $after->[$_] - $before->[$_] } 0, 1;
}

my %endless = (
	training => q{SELECT facevw_train('x', 'TABLE endless')},
	'a track' => q{SELECT facevw_track('street', image) FROM endless},
	SIFT => q{SELECT count(facevw_sift(image)) FROM endless},
	'a join on distance' => q{SET LOCAL work_mem = '1MB' \; SELECT count(*) FROM faces a, faces b WHERE a.embedding <=> b.embedding < 1e-9},
	grouping => q{SELECT facevw_group(array_fill(facevw_raw_signature(array_fill(1::real, '{32}')), '{200000}'), 0.5)},
	'a randomization test' => q{SELECT facevw_randomization_test(array_fill(1::float8, '{10000}'), 2000000000)});

for my $name (sort keys %endless)
{
	my ($contexts, $process) =
	  check_repeats($name, "SET LOCAL statement_timeout = '50ms' \\; $endless{$name};", 5, '57014');
	cmp_ok($contexts, '<', 32_000, "$name: no memory context is left");
	cmp_ok($process, '<', 2_000_000, "$name: nor other memory");
}

my %failing = (
	'a cut PNG' => q{SELECT facevw_track('street', substr(image, 1, 900)) FROM one},
	'a cut JPEG' => q{SELECT facevw_query('street', '\xffd8ffe000104a46494600')},
	'training on too little' => q{SELECT facevw_train('x', 'TABLE one', method => 'lbp')});

for my $name (sort keys %failing)
{
	my ($contexts, $process) = check_repeats($name, "$failing{$name};", 1000, '22000');
	cmp_ok($contexts, '<', 8 * 1000, "$name: not the smallest allocation is left");
	cmp_ok($process, '<', 300_000, "$name: nor a decoder's memory");
}

my (undef, undef, $messages) = $node->psql('postgres',
	q{SET facevw.progress_interval = 0; SELECT facevw_train('y', 'TABLE frames', method => 'lbp')});
like($messages, qr/clustering, round: 1 of \d+/, 'training reports its progress');

done_testing();
