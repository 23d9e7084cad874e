# After SIGKILL in the midst of each kind of work, every acknowledged commit is there, the case's log
# verifies, and the indexes agree with brute force. FACEVW_KILLS sets the number of kills.
use strict;
use warnings;

use Churn qw(fill_tracks index_faults hide_rows_from_index);
use Crash qw(wait_until freeze_during kill_backend kill_server);
use Faces qw(start_node load_synthetic);
use IPC::Run;
use PostgreSQL::Test::Utils;
use Test::More;

my $kills = $ENV{FACEVW_KILLS} // 8;
srand 1;

# With so few buffers, half-done work reaches the files.
my $node = start_node('crash', allows_streaming => 1);
$node->append_conf('postgresql.conf', <<'CONF');
shared_buffers = 1MB
wal_buffers = 32kB
restart_after_crash = on
log_statement = none
client_min_messages = warning
jit = off
CONF
$node->restart;
fill_tracks($node);
load_synthetic($node, 6, 2, 3);

# A client prints a line for each thing that it has committed, and the ledger has the same lines.
$node->safe_psql('postgres', <<'SQL');
CREATE EXTENSION facevw_casework;
SELECT casework.open_case('theft');
CREATE FUNCTION random_embedding() RETURNS float8[] LANGUAGE sql
RETURN ARRAY(SELECT random() - 0.5 FROM generate_series(1, 8));
CREATE FUNCTION line(t tracks) RETURNS text LANGUAGE sql RETURN format('track %s %s', t.id, md5(t.words::text));
CREATE FUNCTION line(f faces) RETURNS text LANGUAGE sql RETURN format('face %s %s', f.id, md5(f.embedding::text));

CREATE VIEW ledger AS
SELECT line(t) FROM tracks t WHERE kind = 'kept'
UNION ALL SELECT line(f) FROM faces f WHERE kind = 'kept'
UNION ALL SELECT format('codebook %s %s', name, digest) FROM facevw_codebooks
          WHERE method <> 'embedding' AND facevw_words(name, (SELECT image FROM frames LIMIT 1)) IS NOT NULL
UNION ALL SELECT 'evidence ' || t.name FROM casework_store.tracks t JOIN casework_store.frames USING (track_id)
          WHERE t.words IS NOT NULL
UNION ALL SELECT format('candidate %s %s', entry, track) FROM casework_store.results JOIN casework_store.log USING (entry)
UNION ALL SELECT 'an intact log' WHERE casework.verify_log('theft');
SQL

my $add_rows = q{INSERT INTO tracks (kind, words) SELECT 'kept', words FROM tracks WHERE kind = 'old' RETURNING line(tracks);};
my $train = <<'SQL';
SELECT format('codebook %%s %%s', name, digest)
FROM facevw_train(gen_random_uuid()::text, 'SELECT track, image FROM frames', '%s', seed => (random() * 1e9)::integer);
SQL
my $build = <<'SQL';
CREATE INDEX %s next ON tracks USING gin (words facevw_ops);
BEGIN; DROP INDEX tracks_words; ALTER INDEX next RENAME TO tracks_words; COMMIT;
SQL
my $copy_faces = q{INSERT INTO faces (kind, model, embedding) SELECT '%s', model, embedding FROM faces WHERE kind = 'old'};
my $build_exact = <<'SQL';
CREATE INDEX %s next ON faces USING facevw (embedding) WHERE model = 512;
BEGIN; DROP INDEX faces_512; ALTER INDEX next RENAME TO faces_512; COMMIT;
SQL
my $set = 'ALTER INDEX tracks_words SET';

# Each has the command that the kill must hit, and variants of a script that take turns.
my @works = (
	[ 'an insert', 'INSERT', map { "$set (fastupdate = $_); $add_rows" } qw(off on) ],
	[ 'an index build', 'CREATE INDEX', map { sprintf $build, $_ } q{}, 'CONCURRENTLY' ],
	[ 'an insert of faces', 'INSERT', sprintf "$copy_faces LIMIT 300 RETURNING line(faces);", 'kept' ],
	[ "an exact index's build", 'CREATE INDEX', map { sprintf $build_exact, $_ } q{}, 'CONCURRENTLY' ],
	[ 'VACUUM of faces', 'VACUUM', sprintf "$copy_faces; DELETE FROM faces WHERE kind = 'gone'; VACUUM faces;", 'gone' ],
	[ 'training', 'SELECT', map { sprintf $train, $_ } qw(lbp sift whitened) ],
	[ 'VACUUM', 'VACUUM', "$set (fastupdate = off); CALL gather_crowd(); CALL disperse_crowd(); VACUUM tracks;" ],
	[ 'a cleanup', 'SELECT', <<"SQL" ]);
$set (fastupdate = on, gin_pending_list_limit = 65536); $add_rows
SELECT gin_clean_pending_list('tracks_words') \\gset
SQL

my $bystander = <<'SQL';
INSERT INTO tracks (kind, words) VALUES ('kept', random_words(30)), ('kept', random_words(600)) RETURNING line(tracks);
SELECT line(f) FROM add_faces('kept', 3) f;
SELECT 'evidence ' || name FROM gen_random_uuid() name,
       casework.add_tracks('theft', 'gate', ARRAY[casework.face(name::text, embedding => random_embedding())]);
SELECT format('candidate %s %s', search, track)
FROM casework.search('theft', 'find', 'W-1', embedding => random_embedding(), candidates => 2);
SQL

my $folder = PostgreSQL::Test::Utils::tempdir();
my $clients = 0;

# Runs the script over and over, until the server goes. Returns once the output matches.
sub start_client
{
	my ($script, $pause, $awaited) = @_;
	my $file = "$folder/" . ++$clients;

	append_to_file("$file.sql", "SELECT pg_backend_pid() FROM setseed(1.0 / $clients);\n"
		  . "$script\nDO 'BEGIN PERFORM pg_sleep($pause); END';\n" x 1000);
	my $run = IPC::Run::start([ qw(psql -XAtq -v ON_ERROR_STOP=1 --file), "$file.sql", $node->connstr('postgres') ],
		'>', "$file.out", '2>', "$file.err");
	wait_until('a client', sub { slurp_file("$file.out") =~ $awaited || -s "$file.err" });
	return { run => $run, file => $file, backend => slurp_file("$file.out") =~ s/\n.*//sr };
}

my %acknowledged = ('an intact log' => 1);

sub finish_client
{
	my ($client) = @_;
	$client->{run}->finish;
	my (undef, @lines) = split /\n/, slurp_file("$client->{file}.out");
	$acknowledged{$_} = 1 for @lines;
	# psql's status for a lost connection, as against an error.
	return $client->{run}->result == 2 ? q{} : slurp_file("$client->{file}.err");
}

sub lost_commits
{
	my %present = map { $_ => 1 } split /\n/, $node->safe_psql('postgres', 'TABLE ledger');
	return join q{}, map { "$_\n" } grep { $acknowledged{$_} xor $present{$_} } sort keys %acknowledged;
}

# Keeps the database small. What is removed here must not come back.
sub tidy
{
	$acknowledged{$_} = 0 for split /\n/, $node->safe_psql('postgres', <<'SQL');
DELETE FROM tracks WHERE id IN (SELECT id FROM tracks WHERE kind = 'kept' ORDER BY id DESC OFFSET 100)
RETURNING line(tracks);
DELETE FROM faces WHERE id IN (SELECT id FROM faces WHERE kind = 'kept' ORDER BY id DESC OFFSET 100)
RETURNING line(faces);
DELETE FROM faces WHERE kind = 'gone';
SELECT format('codebook %s %s', name, digest) FROM facevw_codebooks, facevw_drop_codebook(name) WHERE method <> 'embedding';
CALL disperse_crowd();
DROP INDEX IF EXISTS next;
ALTER INDEX tracks_words SET (fastupdate = on, gin_pending_list_limit = 256);
VACUUM tracks, faces;
SQL
	return;
}

my %duration;
for my $kill (0 .. $kills - 1)
{
	my ($work, $command, @scripts) = @{ $works[ $kill % @works ] };
	my $turn = int($kill / @works);
	my $script = $scripts[ $turn % @scripts ];
	my $is_whole = ($kill + int($turn / 2)) % 2;
	my $name = sprintf 'kill %d, of %s during %s', $kill + 1, $is_whole ? 'the server' : 'a backend', $work;
	my $logged = -s $node->logfile;

	my @clients = (start_client($bystander, 0.05, qr/^evidence/m), start_client($script, 0.005, qr/\n/));
	eval { freeze_during($clients[1]{backend}, $command, \$duration{$script}); 1 }
	  or BAIL_OUT("$name: $@" . slurp_file("$clients[1]{file}.err"));
	$is_whole ? kill_server($node) : kill_backend($node, $clients[1]{backend});

	is(join(q{}, map { finish_client($_) } @clients), q{}, "$name: the clients worked until then");
	like(slurp_file($node->logfile, $logged), qr/automatic recovery in progress.*redo done/s, "$name: WAL was replayed");
	is(lost_commits(), q{}, "$name: acknowledged commits hold");
	is(index_faults($node), q{}, "$name: the indexes agree with brute force");
	tidy();
}
diag(sprintf '%d kills, and %d acknowledged rows', $kills, scalar keys %acknowledged) if $ENV{FACEVW_KILLS};

hide_rows_from_index($node);
my $faults = index_faults($node);
like($faults, qr/the $_ search differs/, "a damaged index would be noticed by the $_ search") for qw(ordered unordered bitmap nearest);
$node->safe_psql('postgres', 'DELETE FROM casework_store.results');
like(lost_commits(), qr/^an intact log\ncandidate /, 'so would lost rows');

done_testing();
