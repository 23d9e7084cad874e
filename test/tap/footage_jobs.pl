# facevw ingest: where tracks end, and that no rerun, race or interruption loses or doubles one.
use strict;
use warnings;

use File::Copy qw(copy);
use Footage qw(start_footage facevw ffmpeg film);
use IPC::Run ();
use Test::More;

my $node = start_footage('footage_jobs');
my @ingest = qw(ingest --min-face 60 --table);

sub sql
{
	my ($query) = @_;
	return $node->safe_psql('postgres', $query);
}

sub spans
{
	my ($table) = @_;
	return sql(qq{SELECT string_agg(track_start || '-' || track_end, ' ' ORDER BY track_start, track_end)
		FROM $table WHERE frame = 1});
}

sub content
{
	my ($table) = @_;
	return sql(qq{SELECT count(*), (SELECT count(*) FROM ${table}_tracks),
		md5(string_agg((track, frame, time, box, embedding, image)::text, '' ORDER BY track, frame))
		FROM $table});
}

sub start_ingest
{
	my ($table) = @_;
	my $ignored;

	# Whatever a shell script starts in the background ignores this signal, and so would the client.
	local $SIG{INT} = 'DEFAULT';
	return IPC::Run::start([ 'facevw', @ingest, $table, 'clips' ], \q{}, '>&', \$ignored);
}

mkdir 'clips';
film("clips/$_.mp4", $_, 1) for 1 .. 4;

ffmpeg(qw(-i clips/1.mp4 -i clips/4.mp4 -filter_complex),
	'[0]split[a][b];[1]split[c][d];[a][c]concat[left];[d][b]concat[right];[left][right]hstack',
	'swap.mp4');
facevw(@ingest, 'swap', 'swap.mp4');
is(spans('swap'), '0-0.75 0-0.75 1-1.75 1-1.75', 'two people change places');

film('cut.mp4', 1, 2, '-vf', 'pad=160:120:32:12:gray,drawbox=w=30:c=white:t=fill:enable=gte(t\,1.1)');
facevw(@ingest, 'cut', 'cut.mp4');
is(spans('cut'), '0-1 1.25-1.75', 'a cut ends a track, though the face stays');

film('long.mp4', 1, 4);
facevw(@ingest, qw(long long.mp4));
is(spans('long') . sql(q{SELECT ' ' || count(*) FROM long}), '0-3.75 8', 'frames are bounded');
facevw(@ingest, qw(long --rate 2 --from 1 long.mp4));
is(sql('SELECT array_agg(tracks ORDER BY id) FROM long_sources'),
	'{1,0}', 'other settings make a new record, and repeat no track');
sql('DELETE FROM long_sources WHERE id = 1');
is(sql('SELECT count(*), min(examination), (SELECT count(*) FROM long_tracks) FROM long'),
	'8|2|1', 'which stays when its first examination is deleted');
facevw(@ingest, qw(long long.mp4));
like(content('long'), qr/^8\|1\|/, 'and is not doubled when that is made again');
sql('DELETE FROM long_sources WHERE id = 3; UPDATE long SET box = box + point(500, 0)');
facevw(@ingest, qw(long long.mp4));
like(content('long'), qr/^16\|2\|/, 'nor merged with another face under its name');
sql('DELETE FROM long_sources');
is(content('long'), '0|0|', 'with the last examination go the frames and the words');

my $encoded = q{SELECT string_agg(frames::text, ' ' ORDER BY frames) FROM cut_tracks};
for my $step (
	[ q{DELETE FROM cut WHERE frame = 1}, '2 4' ],
	[ q{UPDATE cut SET track = 'merged'}, '6' ],
	[ q{INSERT INTO cut (track, embedding) SELECT 'own', embedding FROM cut LIMIT 1}, '1 6' ],
	[ q{TRUNCATE cut}, q{} ])
{
	is(sql("$step->[0]; $encoded"), $step->[1], "the tracks follow $step->[0]");
}

facevw(@ingest, qw(whole --jobs 1 clips));
my $whole = content('whole');
like($whole, qr/^16\|4\|/, 'four tracks of four frames');
like((facevw(@ingest, qw(whole clips)))[1], qr/ 0 tracks .*4 already there/, 'a rerun');
copy('clips/1.mp4', 'copy.mp4') or die "copy: $!\n";
like((facevw(@ingest, qw(whole copy.mp4)))[2], qr/same content as .*1\.mp4/, 'a copy is named');
sql(q{DELETE FROM whole_sources WHERE source ~ '2.mp4'; DELETE FROM whole WHERE source ~ '3.mp4'});
like((facevw(@ingest, qw(whole clips)))[1], qr/ 2 tracks .*2 already there/, 'deleted files return');
is(content('whole'), $whole, 'with the same rows');

# A backend reports its scans at the latest when it ends. Before PostgreSQL 15 they take a while to
# arrive, but do so in order.
sub passes
{
	$node->poll_query_until('postgres',
		q{SELECT count(*) = 1 FROM pg_stat_activity WHERE backend_type = 'client backend'})
		or die "a run is still connected\n";
	sql('CREATE TABLE marker (); TABLE marker');
	$node->poll_query_until('postgres', q{SELECT pg_stat_get_numscans('marker'::regclass) > 0})
		or die "no statistics arrive\n";
	sql('DROP TABLE marker');
	return sql(q{SELECT seq_scan FROM pg_stat_user_tables WHERE relname = 'whole'});
}
sql(q{INSERT INTO whole (track, embedding) SELECT 'more ' || n, embedding
	FROM (SELECT embedding FROM whole LIMIT 1) one, generate_series(1, 8) n;
	SELECT facevw_refresh('whole'); ANALYZE whole_tracks});
my $passes = passes();
facevw(@ingest, qw(whole long.mp4));
is(passes() - $passes, 0, 'a small run does not read the stored frames');

my @racers = map { start_ingest('raced') } 1, 2;
ok($_->finish, 'two first runs at once') for @racers;
is(content('raced'), $whole, 'double nothing, and the number of jobs changes nothing');

# A trigger holds the run in the middle of its third file's transaction.
mkdir 'nothing';
sql(q{CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS
	'BEGIN PERFORM pg_sleep(600); RETURN NEW; END'});
my $stalled = q{FROM pg_stat_activity WHERE wait_event = 'PgSleep'};
for my $how (qw(INT KILL disconnect crash))
{
	my $table = lc "after_$how";
	facevw(@ingest, $table, 'nothing');
	sql(qq{CREATE TRIGGER stall BEFORE INSERT ON $table FOR EACH ROW
		WHEN (NEW.source ~ '3.mp4' AND NEW.frame = 2) EXECUTE FUNCTION stall()});
	my $run = start_ingest($table);
	$node->poll_query_until('postgres', "SELECT EXISTS (SELECT $stalled)") or die "no stall\n";
	if ($how eq 'crash')
	{
		$node->stop('immediate');
		$node->start;
	}
	elsif ($how eq 'disconnect')
	{
		sql("SELECT pg_terminate_backend(pid) $stalled");
	}
	else
	{
		$run->signal($how);
	}
	ok(!$run->finish, "$how stops the run");
	ok($node->poll_query_until('postgres', "SELECT NOT EXISTS (SELECT $stalled)"), 'and its statement');
	sql("DROP TRIGGER stall ON $table");
	like((facevw(@ingest, $table, 'clips'))[1], qr/ 2 tracks .*2 already there/, 'a rerun goes on');
	is(content($table), $whole, 'with nothing lost or doubled');
}

# The run asks whether it knows a file, and the trigger ends that session while the file is read.
facevw(@ingest, qw(idle nothing));
sql(q{CREATE SEQUENCE asked; CREATE FUNCTION expire() RETURNS trigger LANGUAGE plpgsql AS
	'BEGIN SET idle_session_timeout = 1; RETURN NULL; END';
	CREATE TRIGGER expire BEFORE INSERT ON idle_sources WHEN (nextval('asked') = 1)
	EXECUTE FUNCTION expire()});
like(join(q{ }, facevw(@ingest, qw(idle long.mp4))),
	qr/^0 Ingested 1 track .*made again/s, 'a file that outlasts the idle connection is stored');
{
	local $ENV{TMPDIR} = 'absent';
	like((facevw(@ingest, qw(idle cut.mp4)))[2], qr/temporary file.*TMPDIR/, 'faces wait in TMPDIR');
}

done_testing();
