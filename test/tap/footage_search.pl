# From videos to candidates, and back to the evidence.
use strict;
use warnings;

use Cwd qw(getcwd);
use Digest::SHA qw(sha256_hex);
use Footage qw(start_footage facevw ffmpeg film portrait write_doubtful write_file);
use IPC::Run ();
use JSON::PP qw(decode_json);
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_footage('footage_search');
my @quick = qw(--min-face 60);

sub sql
{
	my ($query) = @_;
	return $node->safe_psql('postgres', $query);
}

sub candidates
{
	my @arguments = @_;
	my ($status, $output, $errors) = facevw(qw(search --format json), @quick, @arguments);
	is($status, 0, "search @arguments") or diag($errors);
	return @{ decode_json($output) };
}

sub pixels_of
{
	my @input = @_;
	IPC::Run::run([ qw(ffmpeg -v error), @input, qw(-frames:v 1 -f rawvideo -pix_fmt gray -) ],
		\q{}, \my $pixels);
	return unpack 'C*', $pixels;
}

my ($status, $output, $errors) = facevw('search', portrait(1));
like("$status $errors", qr/^3 .*run "facevw ingest" first/s, 'search before ingest');
($status, undef, $errors) = facevw(qw(ingest --models drawn drawn));
like("$status $errors", qr/^3 .*facevw models install.*make models/, 'without models, it says how to get them');
is((facevw('ingest', @$_, 'drawn'))[0], 2, "wrong usage: @$_")
	for [qw(--rate 0)], [qw(--jobs 1.5)], [qw(--from 2 --to 1)], [qw(--to soon)], [ '--region', '1,2' ],
	[qw(--table a --case b)];

mkdir 'clips';
film('clips/one.mp4', 1, 1);
facevw('ingest', @quick, 'clips');
my ($best) = candidates(portrait(1, 2));
is($best->{source}, getcwd() . '/clips/one.mp4', 'one short clip is enough to start');
is($best->{sha256}, sha256_hex(slurp_file('clips/one.mp4')), 'with its hash');

my $odd = qq{-a: "b's" <img src=x>,\n\e[2J %d \xe9\x9d\xa2.mp4};
film("clips/$odd", 2, 1);
film("clips/not utf-8 \xff.mp4", 3, 1);
film('clips/four.mp4', 4, 1);
facevw('ingest', @quick, 'clips');
my ($again) = candidates(portrait(1, 2));
is(sprintf('%.2f', delete($again->{false_positive_rate}) / delete($best->{false_positive_rate})), '4.00',
	'among four tracks, a stranger is four times as likely to score as high');
is_deeply($again, $best, 'but a candidate keeps its scores as the gallery grows');

my @found = candidates('--sheet', 'sheet.html', portrait(2, 2));
utf8::encode(my $source = $found[0]{source});
is($source, getcwd() . "/clips/$odd", 'the right person comes first, and JSON keeps the name');
my $sheet = slurp_file('sheet.html');
is(scalar(() = $sheet =~ /<img/g), 1 + @found, 'the sheet has the probe, the candidates and no more');
($status, $output, $errors) = facevw('search', @quick, portrait(2, 2));
like($output, qr/\Aplace +score +false_positive_rate +time +face_size +track +source\n +1 .*,\\x0a\\x1b\[2J/, 'a table');
like($errors, qr/uncalibrated/, 'which says that the scores are uncalibrated');

sql(q{UPDATE frames SET source = '=1+"1"' WHERE source LIKE '%four.mp4'});
like((facevw(qw(search --format csv -n 1), @quick, 'clips/four.mp4'))[1],
	qr/\Aplace,track,source,.*\n1,"[-\w]+","'=1\+""1""",0\.\d+,1\.0000,.*\n\z/, 'a formula stays text');

ffmpeg('-i', portrait(1, 2), '-i', portrait(3, 2), qw(-filter_complex hstack pair.png));
($status, $output, $errors) = facevw('search', @quick, 'pair.png');
like("$status $output$errors", qr/\A2 .*2 faces.*\n.*--face 1: .*\n.*--face 2: .*\n\z/, 'two faces');
my ($right) = $errors =~ /--face (\d): \d+ pixels wide, left \d\d\d/;
my ($third) = candidates('--face', $right, 'pair.png');
like($third->{source}, qr/not utf-8 \\xff/, 'the chosen face is searched for');
like((candidates(qw(--region), '0,0,96,96', 'pair.png'))[0]{source}, qr/one\.mp4/, 'or a region');
write_doubtful('blurred.png');
ffmpeg(qw(-i blurred.png -i), portrait(3, 2), qw(-filter_complex hstack beside.png));
($status, undef, $errors) = facevw('search', @quick, 'beside.png');
like("$status $errors", qr/\A2 .*--face 2: [^\n]*doubtful/s, 'a doubtful face is not passed over');
ok(scalar candidates(qw(--face 2 beside.png)), 'and can be chosen');
ffmpeg(qw(-f lavfi -i color=gray:160x120 -frames:v 1 wall.png));
is((facevw('search', @quick, 'wall.png'))[0], 1, 'a probe without a face');

is((facevw(qw(export -o out:1), $third->{track}))[0], 0, 'export, whatever the names');
is(scalar(() = pixels_of('-i', "file:out:1/$third->{track}.$_")), 160 * 120, "a whole $_")
	for qw(png mp4);
is((facevw(qw(export -o out:1), $third->{track}))[0], 3, 'it overwrites nothing');
unlink "out:1/$third->{track}.mp4";
facevw(qw(export -o out:1), $third->{track});
ok(!-e "out:1/$third->{track}.mp4", 'and leaves no half of a clip then');

# The strip at the top counts the frames.
film('counted.mp4', 5, 8, qw(-g 8 -vf), 'pad=160:120:32:12:gray,geq=if(lt(Y\,8)\,16+3*N\,p(X\,Y)):p(X\,Y)');
facevw('ingest', @quick, qw(--from 5 --to 0:06 counted.mp4));
my ($track, $start, $end) = split /\|/,
	sql(q{SELECT track, time, track_end FROM frames WHERE source ~ 'counted' AND frame = 1});
is("$start $end", '5 6', 'a time range');
like((facevw('search', @quick, portrait(5)))[2], qr/ 5, of which 1 read only in part/, 'is not the whole');
facevw(qw(export --frame 1 --margin 1), $track);
cmp_ok(abs((pixels_of('-i', "$track-1.png"))[0] - 3 * 40 * 255 / 219), '<', 2, 'the very frame');
is(decode_json(slurp_file("$track-1.json"))->{clip_start}, 4, 'and the clip around it');

sql(qq{UPDATE frames SET time = time + 0.01 WHERE track = '$track' AND frame = 2});
is((facevw(qw(export -o none --frame 2), $track))[0] . join(q{}, glob 'none/*'),
	'3', 'a frame that is not there leaves no clip');
sql(qq{UPDATE frames SET time = time - 0.01 WHERE track = '$track' AND frame = 2;
	INSERT INTO frames (track) VALUES ('loaded')});
like((facevw('search', @quick, portrait(5)))[2], qr/without an embedding.*not searched/, 'loaded rows');

rename 'counted.mp4', 'moved.mp4' or die "rename: $!\n";
write_file('counted.mp4', slurp_file('moved.mp4') . 'x');
($status, undef, $errors) = facevw('export', $track);
like("$status $errors", qr/^3 .*has changed/, 'an altered source is refused');
ok(!-e "$track.png", 'and nothing is written');
is((facevw(qw(export --source moved.mp4), $track))[0], 0, 'a moved one is accepted');

$node->safe_psql('postgres', 'CREATE DATABASE demo');
{
	local $ENV{PGDATABASE} = 'demo';
	local $ENV{FACEVW_FACES} = 'clips';
	ok(IPC::Run::run([ "$ENV{FACEVW_PROJECT}/src/tools/demo/run" ], '>&', \$output), 'the demo on videos');
	like($output, qr/Ingested 4 tracks.*^ +1 +1\.0000 .*^Time: /ms, 'ends with candidates');
}

done_testing();
