# Each of the server's limits in docs/reference.md holds as stated, in a server whose memory is capped.
use strict;
use warnings;

use Faces qw(start_node load_synthetic);
use Images qw(black_png progressive_jpeg);
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('limits');
load_synthetic($node, 2, 1, 2);
$node->safe_psql('postgres', <<'SQL');
CREATE EXTENSION facevw;
CREATE EXTENSION facevw_casework;
SELECT facevw_train('pairs', 'SELECT ARRAY[n, -n]::real[] AS embedding FROM generate_series(-2, 2, 4) n');
CREATE TABLE tracks AS
SELECT n AS track, facevw_words('pairs', '{3,4}'::real[]) AS words FROM generate_series(1, 1001) n;
CREATE FUNCTION misfits(tracks integer) RETURNS text LANGUAGE sql
RETURN format('SELECT n AS track, n AS person, ARRAY[1]::real[] AS embedding FROM generate_series(1, %s) n', tracks);
SELECT casework.open_case('theft');
SELECT casework.assign('theft', session_user::text, 'investigator');
SELECT casework.add_tracks('theft', 'gate', array_agg(casework.face(n::text, embedding => '{1,1}')))
FROM generate_series(1, 2001) n;
SQL

# Backends inherit the cap. It counts private memory alone.
my ($postmaster) = split /\n/, slurp_file($node->data_dir . '/postmaster.pid');
system_or_bail('prlimit', "--pid=$postmaster", '--data=' . 200 * 1024 * 1024);

sub sqlstate_of
{
	my ($statement) = @_;
	return ($node->psql('postgres', "\\o /dev/null\n$statement;\n\\warn :SQLSTATE", on_error_stop => 0))[2] =~ s/.*\n//sr;
}

sub encoding_of
{
	my ($image) = @_;
	return sprintf q{SELECT facevw_best_shot('\x%s')}, unpack 'H*', $image;
}

sub training_with
{
	my ($options) = @_;
	return "SET maintenance_work_mem = '10GB'; BEGIN; SELECT facevw_train('x', 'SELECT image FROM frames', $options)";
}

sub keypoints
{
	my ($count) = @_;
	my $sift = sprintf q{'\x%s'}, unpack 'H*', pack('V4', 1, 64, 64, $count) . "\1" x (136 * $count);
	return "SELECT facevw_sift_similarity($sift, $sift)";
}

# A statement for each size, and the error that a later step gives if the limit itself is too costly.
my %cases = (
	'Pixels of an image' => [ sub { encoding_of(black_png($_ == 120e6 ? (12_000, 10_000) : (10_009, 11_990))) } ],
	'Pixels along a side' => [ sub { encoding_of(black_png(40, $_)) } ],
	'Scans of a JPEG' => [ sub { encoding_of(progressive_jpeg(40, $_)) } ],
	'Values of an embedding' => [ sub { "SELECT facevw_train('$_', 'SELECT array_fill(1::real, ''{$_}'') AS embedding')" } ],
	'Words of a track' => [ sub { "SELECT ARRAY(SELECT generate_series(-1, $_ - 1))::facewords" } ],
	'Words of an indexed track' => [
		sub {
			"BEGIN; CREATE TABLE t AS SELECT ARRAY(SELECT generate_series(-1, $_ - 1)) AS words;
			 CREATE INDEX ON t USING gin (words facevw_ops)"
		}
	],
	'Words of a probe' => [ sub { "SELECT ARRAY(SELECT generate_series(-1, $_ - 1))::text::facequery" } ],
	q{Sum of a probe's weights} => [ sub { "SELECT facevw_query('{-1,1,2}'::integer[], ARRAY[1, $_ - 1]::integer[])" } ],
	'Confirmed tracks of a search' => [
		sub {
			"SELECT facevw_search('tracks', 'pairs', '{3,4}'::real[],
			     confirmed => ARRAY(SELECT generate_series(1, $_)::text))"
		}
	],
	q{Bytes of a codebook's name} => [ sub { "SELECT facevw_train(repeat('x', $_), 'SELECT ARRAY[1::real] AS embedding')" } ],
	'`grid`' => [ sub { training_with("method => 'lbp', grid => $_") } ],
	'`vocabulary`' => [ sub { training_with("method => 'lbp', vocabulary => $_") }, '22000' ],
	'`vocabulary` of `intensity` with `grid` 2' =>
	  [ sub { training_with("method => 'intensity', grid => 2, vocabulary => $_") }, '22000' ],
	'`vocabulary` of `intensity` with `grid` 1' =>
	  [ sub { training_with("method => 'intensity', grid => 1, vocabulary => $_") }, '22000' ],
	'Keypoints of a `facesift`' => [ sub { keypoints($_) } ],
	q{Frames of a baseline's track} =>
	  [ sub { "SELECT facevw_nn(image) FROM (TABLE frames LIMIT 1) one, generate_series(1, $_)" } ],
	'Tracks to group' =>
	  [ sub { "SELECT facevw_group(array_fill(facevw_raw_signature('{1}'), '{$_}'), 0.5, '{0}')" }, '22023' ],
	'Tracks of a calibration' => [ sub { "SELECT facevw_calibrate('pairs', misfits($_))" }, '22000' ],
	'Tracks of an evaluation from frames' => [ sub { "SELECT facevw_evaluate(misfits($_), codebook => 'pairs')" }, '22000' ],
	'`places` of `facevw_cmc`' =>
	  [ sub { "SELECT facevw_cmc('SELECT * FROM unnest(NULL::facevw_outcome[])', $_)" } ],
	q{Bytes of a table's name for `facevw_refresh`} => [
		sub {
			my $name = 'x' x $_;
			"CREATE TABLE $name AS SELECT 1 AS track, '{1,2}'::real[] AS embedding; SELECT facevw_refresh('$name')";
		}
	],
	'Bytes of a name or a reason in casework' => [ sub { "SELECT casework.open_case(repeat('x', $_))" } ],
	'`candidates` in casework' =>
	  [ sub { "SELECT casework.search('theft', 'test', 'none', embedding => '{1,1}', candidates => $_)" } ],
	'Candidates in a report' => [
		sub {
			"SELECT search FROM casework.search('theft', 'test', 'none', embedding => '{1,1}', candidates => $_) LIMIT 1 \\gset
			 SELECT casework.report(:'search')"
		}
	]);

my $page = slurp_file("$ENV{FACEVW_PROJECT}/docs/reference.md");
my @stated;
while ($page =~ /^\| ([^|]+) \| ([\d,]+) \| (\w{5}) \|/gm)
{
	my ($what, $limit, $refusal) = ($1, $2, $3);
	my ($statement, $at_limit) = @{ $cases{$what} // next };
	$limit =~ tr/,//d;
	my @found = map { sqlstate_of($statement->()) } $limit, $limit + 1;

	is($found[0], $at_limit // '00000', "$what: $limit are accepted");
	is($found[1], $refusal, "$what: more are refused");
}
continue
{
	push @stated, $1;
}
is_deeply([ sort @stated ], [ sort keys %cases ], 'the page and the test have the same limits');

is(sqlstate_of(encoding_of($_)), '54000', 'a header of 30,000 pixels a side is enough to refuse')
  for black_png(30_000, 30_000, 1), progressive_jpeg(30_000, 64);
is(sqlstate_of(q{SELECT facevw_train('x', 'SELECT image FROM frames', method => 'lbp', vocabulary => 512000)}),
	'54000', 'training refuses more than maintenance_work_mem');

is(sqlstate_of(sprintf q{SELECT facevw_thumbnail('\x%s')}, unpack 'H*', $_), '53200', 'past the cap, a call just fails')
  for black_png(12_000, 10_000, 1), progressive_jpeg(10_900, 64);
is(sqlstate_of(encoding_of(progressive_jpeg(10_900, 64))), '53200', q{also within the decoder's own memory});

# Each would pass the cap if it kept its frames or its rows.
is(sqlstate_of(<<'SQL'), '00000', 'training samples, and a long track or list takes no more memory than a short one');
SET maintenance_work_mem = '4MB';
CREATE VIEW long AS
SELECT array_fill(1::real, '{2047}') || generate_series(1, 30000)::real AS embedding;
SELECT facevw_train('long', 'TABLE long');
SELECT facevw_track('long', embedding) FROM long;
CREATE VIEW many AS
SELECT generate_series(1, 30000) || repeat('x', 8000) AS track, (SELECT words FROM tracks LIMIT 1);
SELECT count(*) FROM facevw_search('many', 'pairs', '{3,4}'::real[], 1000000)
SQL
unlike(slurp_file($node->logfile), qr/terminated by signal|exited with exit code/, 'no backend was lost');

done_testing();
