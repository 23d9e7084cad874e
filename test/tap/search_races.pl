# Searches equal brute force while writers, VACUUM and pending-list cleanup change the indexes,
# on the primary and on a hot standby that replays them. FACEVW_SEARCHES sets their least number.
use strict;
use warnings;

use Churn qw(fill_tracks index_faults hide_rows_from_index);
use Faces qw(start_node);
use IPC::Run;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my $wanted = $ENV{FACEVW_SEARCHES} // 1000;
my $searches_a_round = int($wanted / 20) + 200;

my $primary = start_node('primary', allows_streaming => 1);
$primary->append_conf('postgresql.conf', <<'CONF');
shared_buffers = 32MB
log_statement = none
max_standby_streaming_delay = -1
CONF
$primary->restart;
fill_tracks($primary);
$primary->safe_psql('postgres', 'CREATE TABLE seen (kind text PRIMARY KEY)');

$primary->backup('copy');
my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($primary, 'copy', has_streaming => 1);
$standby->start;

my %scripts = (
	# The long rows are the best matches. Changing the note alone makes a HOT update.
	write => <<'SQL',
INSERT INTO tracks (kind, words) VALUES ('new', random_words(30)), ('new', random_words(600));
BEGIN;
INSERT INTO tracks (kind, words) VALUES ('new', random_words(200));
ROLLBACK;
WITH aged AS (SELECT ctid AS place, row_number() OVER (ORDER BY id DESC) AS age FROM tracks WHERE kind = 'new'),
     noted AS (UPDATE tracks SET note = 1 WHERE ctid = ANY (ARRAY(SELECT place FROM aged WHERE age IN (3, 4)))),
     changed AS (UPDATE tracks SET words = random_words(200) WHERE ctid = (SELECT place FROM aged WHERE age = 7))
DELETE FROM tracks WHERE ctid = ANY (ARRAY(SELECT place FROM aged WHERE age > 20));
SELECT FROM add_faces('new', 6);
BEGIN;
SELECT FROM add_faces('new', 3);
ROLLBACK;
UPDATE faces SET note = 1 WHERE id = currval('faces_id_seq') - 4;
UPDATE faces SET embedding = random_face(model) WHERE id = currval('faces_id_seq') - 5;
DELETE FROM faces WHERE kind = 'new' AND id < currval('faces_id_seq') - 300;
\sleep 10 ms
SQL
	clean => <<'SQL',
SELECT gin_clean_pending_list('tracks_words');
\sleep 50 ms
SELECT gin_clean_pending_list('tracks_words');
VACUUM (INDEX_CLEANUP ON) tracks, faces;
\sleep 50 ms
SQL
	crowd => <<'SQL',
CALL gather_crowd();
INSERT INTO seen TABLE page_kinds ON CONFLICT DO NOTHING;
\sleep 100 ms
CALL disperse_crowd();
\sleep 100 ms
VACUUM (INDEX_CLEANUP ON) tracks;
INSERT INTO seen TABLE page_kinds ON CONFLICT DO NOTHING;
\sleep 2 s
SQL
	search => <<'SQL',
\set memory random(0, 1) * 4000 + 64
\set way random(1, 6)
SET work_mem = :memory;
SELECT check_search(('{ordered, ordered, ordered, ordered, unordered, bitmap}'::text[])[:way], random_probe());
\set model random(0, 1) * 384 + 128
SELECT check_faces(:model, random_face(:model));
SQL
);
my $folder = PostgreSQL::Test::Utils::tempdir();
append_to_file("$folder/$_", $scripts{$_}) for keys %scripts;

my $seed = 0;

sub start_client
{
	my ($node, $script, @length) = @_;
	my $client = { name => "$script on the " . $node->name, output => q{} };

	local $ENV{PGOPTIONS} = '-c jit=off';
	$client->{run} = IPC::Run::start(
		[ qw(pgbench --no-vacuum --random-seed), ++$seed, @length, '--file', "$folder/$script", $node->connstr('postgres') ],
		'>&', \$client->{output});
	return $client;
}

# Gives the number of times that the client ran its script.
sub finish_client
{
	my ($client) = @_;
	ok($client->{run}->finish, "$client->{name} has no error or wrong result") or diag $client->{output};
	return $client->{output} =~ /actually processed: (\d+)/ ? $1 : 0;
}

my @writers = map { start_client($primary, $_, qw(--time 86400)) } qw(write clean crowd);
my ($searches, $round, $kinds) = (0, 0, 0);
while ($round < 2 || $searches < $wanted || ($kinds < 5 && $round < 50))
{
	# Without feedback, the primary may reuse a page that the standby still looks at.
	$standby->safe_psql('postgres', sprintf 'ALTER SYSTEM SET hot_standby_feedback = %d', $round++ % 2);
	$standby->reload;
	my $replayed = $standby->lsn('replay');
	$searches += finish_client($_)
	  for map { start_client($_, 'search', '--transactions', $searches_a_round) } $primary, $standby;
	isnt($standby->lsn('replay'), $replayed, 'the standby replayed changes meanwhile');
	$kinds = $primary->safe_psql('postgres', 'SELECT count(*) FROM seen');
	last if !Test::More->builder->is_passing;
}

# The alarm is how pgbench learns that its time is up.
$_->{run}->signal('ALRM') for @writers;
my @runs = map { finish_client($_) } @writers;
ok($runs[$_] > 0, "$writers[$_]{name} ran") for keys @writers;
diag("$searches searches of each kind of index, beside $runs[0] rounds of writes, $runs[1] of cleaning and $runs[2] crowds")
  if $ENV{FACEVW_SEARCHES};
is($primary->safe_psql('postgres', q{SELECT string_agg(kind, ', ' ORDER BY kind) FROM seen}),
	'deleted posting, inner entry, inner posting, other, pending', 'the index had every kind of page');
ok( $primary->poll_query_until('postgres',
		q{SELECT idx_scan > 100 AND idx_tup_fetch > 150 FROM pg_stat_user_indexes
		  WHERE indexrelname = 'tracks_words'}),
	'the searches used the index, and its statistics say so');

$primary->wait_for_catchup($standby);
is(index_faults($_), q{}, 'the ' . $_->name . ' uses each plan, and has every posting') for $primary, $standby;
$standby->promote;
is(index_faults($standby), q{}, 'so does the promoted standby');

hide_rows_from_index($standby);
my $misled = start_client($standby, 'search', qw(--transactions 5));
ok(!$misled->{run}->finish && $misled->{output} =~ /differs from brute force/, 'a damaged index would be noticed');

done_testing();
