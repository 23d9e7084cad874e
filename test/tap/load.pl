# facevw load: which files become which rows, and that no rerun doubles or merges them.
use strict;
use warnings;

use Faces qw(start_node);
use Digest::MD5 qw(md5_hex);
use File::Basename qw(dirname);
use File::Path qw(make_path);
use IPC::Run ();
use POSIX qw(mkfifo);
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('load');
local $ENV{PGPORT} = $node->port;

chdir PostgreSQL::Test::Utils::tempdir() or die "chdir: $!\n";
system_or_bail(qw(draw-faces drawn 1 1 10));
my @face = map { slurp_file("drawn/person01/track1/$_.png") } 1 .. 10;

sub put
{
	my ($folder, %contents) = @_;
	for my $name (keys %contents)
	{
		make_path(dirname("$folder/$name"));
		append_to_file("$folder/$name", $contents{$name});
	}
	return;
}

# Returns the exit status, standard output and standard error.
sub facevw
{
	my @arguments = @_;
	IPC::Run::run([ 'facevw', @arguments ], \q{}, \my $output, \my $errors);
	return ($? >> 8, $output, $errors);
}

sub load
{
	my ($table, @arguments) = @_;
	return facevw('load', '--table', $table, @arguments);
}

sub sql
{
	my ($query) = @_;
	return $node->safe_psql('postgres', $query);
}

sub tracks
{
	my ($table) = @_;
	return sql(qq{SELECT track, string_agg(frame || '=' || source, ' ' ORDER BY frame)
		FROM $table GROUP BY track ORDER BY track});
}

sub fails
{
	my ($arguments, $expected_status, $message) = @_;
	my ($status, undef, $errors) = facevw(@$arguments);
	return like("$status $errors", qr/^$expected_status .*$message/s, "facevw @$arguments");
}

subtest 'tracks, order and reruns' => sub {
	put('case', 'a/t/10.png' => $face[0], 'a/t/2.png' => $face[1], 'a/t/003' => $face[2],
		'b/x.txt' => $face[3], 'loose.png' => $face[4]);
	my $rows = "a/t|1=a/t/2.png 2=a/t/003 3=a/t/10.png\nb|1=b/x.txt\ncase|1=loose.png";
	my $summary =
	  "Loaded 5 frames of 3 tracks into frames (0 already there, 0 bad, 0 other files skipped).\n";

	is_deeply([ facevw(qw(load case)) ], [ 0, $summary, q{} ], 'a summary, and no progress bar');
	is(tracks('frames'), $rows, 'frames are in natural order');
	is(sql(q{SELECT md5(image) FROM frames WHERE track = 'b'}), md5_hex($face[3]), 'same bytes');

	rename 'case', 'moved';
	symlink 'moved', 'link';
	like((load('frames', $_))[1], qr/Loaded 0 .*5 already/, "rerun as $_")
	  for qw(moved ./moved/a/../ link);

	put('moved', 'a/t/1.png' => $face[5], 'later.png' => $face[6]);
	load('frames', 'moved');
	is(tracks('frames'), $rows =~ s{\n}{ 4=a/t/1.png\n}r . ' 2=later.png', 'new files come last');

	load('stills', '--stills', 'moved/a');
	is(sql('SELECT count(DISTINCT track), max(frame), min(track) FROM stills'),
		'4|1|t/003', 'stills');
};

subtest 'folders whose names collide' => sub {
	put('one', 't/1.png' => $face[0], 't/2.png' => $face[1], 't/logo.png' => $face[9]);
	put('two', 't/1.png' => $face[2], 't/3.png' => $face[3], 't/logo.png' => $face[9],
		't (2)/1.png' => $face[4], 'two/1.png' => $face[5], '1.png' => $face[6]);
	load('clash', 'one');
	like((load('clash', 'two'))[2], qr/track "t" exists .* as "t \(3\)"/, 'the new name is told');
	put('two', 't/4.png' => $face[7]);
	load('clash', $_) for qw(two one two);
	is( tracks('clash'),
		join("\n", 't|1=t/1.png 2=t/2.png 3=t/logo.png', 't (2)|1=t (2)/1.png',
			't (3)|1=t/1.png 2=t/3.png 3=t/4.png', 'two|1=1.png', 'two (2)|1=two/1.png'),
		'nothing is merged, dropped or doubled');
};

subtest 'bad images and other files' => sub {
	put('mixed/t', 'good.png' => $face[0], 'cut.png' => substr($face[1], 0, 2000),
		'empty.jpg' => q{}, 'moving' => "GIF89a\0\0", 'locked.png' => $face[2],
		'shut/1.png' => $face[3], 'huge.png' => $face[4], 'notes.txt' => 'BMW, red',
		'.DS_Store' => "\0\0\0\1Bud1", '._good.png' => "\0\5\26\7",
		'clip.mp4' => "\0\0\0\30ftypisom");
	put('outside', '1.png' => $face[5]);
	truncate 'mixed/t/huge.png', 257 << 20;
	mkfifo('mixed/t/pipe.png', oct 600);
	my %links = (self => 'self', up => '..', above => '../..', twin => '../t', gone => 'nowhere',
		linked => '../../outside');
	symlink $links{$_}, "mixed/t/$_" for keys %links;
	symlink '.', 'outside/again';
	chmod 0, 'mixed/t/locked.png', 'mixed/t/shut';
	my ($status, $output, $errors) = load('mixed', 'mixed');
	chmod oct 700, 'mixed/t/shut';

	is($status, 1, 'exit status');
	like($output, qr/7 bad, 4 other files/, 'counts');
	like($errors, qr{^facevw: t/$_}m, $_)
	  for 'cut.png: .*PNG', 'empty.jpg: image is empty', 'moving: GIF', 'huge.png: .*256 MB',
	  map { "$_: cannot be read" } qw(locked.png shut gone);
	is(tracks('mixed'), "t|1=t/good.png\nt/linked|1=t/linked/1.png", 'the rest is loaded, once');
};

subtest 'unusual names' => sub {
	my @names = ("a b'\"{,}", "line\n\\.\r\tbreak", "\xe9\xa1\x94", "\xff", '\xff', 'NULL');
	put('names', "\e[2J\xc2\x9b.png" => q{}, map { ("$_/1.png" => $face[0]) } @names);
	like((load('names', 'names'))[2], qr/^facevw: \\x1b\[2J\\xc2\\x9b\.png: /, 'no raw controls');
	like((load('names', 'names'))[1], qr/Loaded 0 .*6 already/, 'rerun');
	is(sql('SELECT track FROM names ORDER BY 1'),
		join("\n", 'NULL', '\x5cxff', '\xff', @names[ 0 .. 2 ]), 'names are kept, and kept apart');

	sql(q{CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0});
	like((load('names', '-d', 'latin', 'names'))[1], qr/Loaded 6 /, 'a database that is not UTF-8');

	sql('CREATE SCHEMA "Case 1"');
	my %quoted =
	  ('"Case 1".Order' => '"Case 1"."order"', 'x; DROP TABLE names' => '"x; DROP TABLE names"');
	for my $name (sort keys %quoted)
	{
		load($name, 'one');
		is(sql("SELECT count(*) FROM $quoted{$name}"), 3, "table $name");
	}
};

subtest 'a table of the user' => sub {
	sql('CREATE TABLE own (id serial, image bytea, source text, frame integer, track varchar(20));
		CREATE TABLE wrong (track text, frame real, source text, image bytea)');
	like((load('own', 'one'))[2], qr/creating an index on own \(source\)/, 'gets its indexes');
	is(tracks('own'), 't|1=t/1.png 2=t/2.png 3=t/logo.png', 'is filled by column name');
	fails([qw(load --table wrong one)], 3, 'column frame of wrong has the wrong type');
	put('long', 'x' x 21 . '/1.png' => $face[0]);
	fails([qw(load --table own long)], 3, 'value too long');
};

subtest 'a killed load, then two at once' => sub {
	put('many', map { ("$_/1.png" => $face[0], "$_/2.png" => $face[1]) } 1 .. 800);
	sql(q{CREATE TABLE many (LIKE frames INCLUDING ALL);
		CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql
		AS 'BEGIN PERFORM pg_sleep(600); END';
		CREATE TRIGGER stall BEFORE INSERT ON many FOR EACH ROW
		WHEN (NEW.source = '700/2.png' AND current_setting('application_name') = 'doomed')
		EXECUTE FUNCTION stall()});
	my @command = qw(facevw load --table many many);
	my $waiting = 'FROM pg_stat_activity WHERE wait_event =';
	my $doomed = IPC::Run::start([ @command, '-d', 'application_name=doomed' ]);
	$node->poll_query_until('postgres', "SELECT count(*) = 1 $waiting 'PgSleep'");

	my @rivals = map { IPC::Run::start(\@command) } 1, 2;
	ok($node->poll_query_until('postgres', "SELECT count(*) = 2 $waiting 'advisory'"), 'both wait');
	is(sql('SELECT count(*) FROM many'), 1000, 'whole batches are kept');
	$doomed->kill_kill;
	ok($_->finish, 'the load succeeds') for @rivals;
	is(sql('SELECT count(*), count(DISTINCT source), count(DISTINCT track), max(frame) FROM many'),
		'1600|1600|800|2', 'each file is there once');
};

subtest 'a terminal gets a progress bar' => sub {
	IPC::Run::run([ qw(script -qc), 'facevw load one', '/dev/null' ], \q{}, \my $screen);
	like($screen, qr/\r\[#+ *\] +\d+% .* of 3 files, 0:\d\d:\d\d left.*\r +\rLoaded 3/s,
		'drawn and erased');
};

subtest 'where COPY is refused' => sub {
	sql(q{CREATE ROLE limited LOGIN;
		CREATE TABLE guarded (track text, frame integer, source text, image bytea, loader name DEFAULT current_user);
		CREATE VIEW shown AS TABLE guarded; GRANT ALL ON guarded TO limited;
		ALTER TABLE guarded ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON guarded USING (loader = current_user)});
	for my $target ([qw(shown drawn)], [qw(guarded drawn -U limited)])
	{
		like((load(@{$target}))[1], qr/^Loaded 10 frames of 1 track/, "@{$target}");
		like((load(@{$target}))[1], qr/^Loaded 0 frames.*10 already there/, 'and a rerun');
	}
	is(sql(q{SELECT count(*) FROM guarded WHERE frame = 3 AND md5(image) = '} . md5_hex($face[2]) . q{'}), 2, 'the bytes');
};

subtest 'connecting' => sub {
	sql(q{CREATE ROLE clerk LOGIN PASSWORD 'secret'; GRANT SELECT, INSERT ON frames TO clerk});
	my $rules = $node->data_dir . '/pg_hba.conf';
	unlink $rules;
	append_to_file($rules, "local all clerk scram-sha-256\nlocal all all trust\n");
	$node->restart;
	my @load = qw(load drawn);

	fails([ @load, qw(-w -U clerk) ], 3, 'no password supplied');
	# Without a controlling terminal, the prompt reads standard input.
	ok(IPC::Run::run([ qw(setsid --wait facevw), @load, qw(-U clerk) ], \"secret\n"), 'a prompt');

	local $ENV{PGPASSFILE} = 'passwords';
	append_to_file('passwords', "*:*:*:clerk:secret\n");
	chmod oct 600, 'passwords';
	my $port = $node->port;
	is((facevw(@load, '-w', @$_))[0], 0, "@$_")
	  for [ '-h', $node->host, '-p', $port, qw(-U clerk -d postgres) ],
	  [ '-d', 'user=clerk dbname=postgres' ], [ '-d', "postgresql://clerk\@/postgres?port=$port" ];
	fails([ @load, qw(-d absent) ], 3, 'database "absent" does not exist');
};

subtest 'usage' => sub {
	like((facevw('--version'))[1], qr/^facevw \d+\.\d+/, 'version');
	like((facevw('--help'))[1], qr/^  load /m, 'help');
	like((facevw(qw(load --help)))[1], qr/--stills.*--dbname.*Exit status/s, 'help on load');
	mkdir 'nothing';
	fails([], 2, 'no command');
	fails(['lode'], 2, 'unknown command "lode"');
	fails(['load'], 2, 'exactly one folder');
	fails([qw(load --fast one)], 2, 'unknown option "--fast"');
	fails([qw(load one --table)], 2, 'needs a value');
	fails([qw(load absent)], 3, 'No such file');
	fails([qw(load one/t/1.png)], 3, 'Not a directory');
	fails([qw(load nothing)], 1, 'no usable PNG or JPEG');
};

chdir '/' or die "chdir: $!\n";
done_testing();
