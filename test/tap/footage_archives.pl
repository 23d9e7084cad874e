# Archives, folders with what systems leave in them, files of several streams, and the client's limits.
use strict;
use warnings;

use Cwd qw(getcwd);
use File::Path qw(make_path);
use Footage qw(start_footage facevw ffmpeg film portrait write_file);
use IO::Compress::Zip ();
use IPC::Run ();
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_footage('footage_archives');
my $here = getcwd();

sub sql
{
	my ($query) = @_;
	return $node->safe_psql('postgres', $query);
}

sub sources
{
	my ($table) = @_;
	return sql(qq{SELECT replace(source, '$here/', ''), status, tracks FROM ${table}_sources ORDER BY source COLLATE "C"});
}

# Takes each member's name and bytes in turn.
sub zip
{
	my @members = @_;
	my ($archive, $writer);
	while (my ($name, $bytes) = splice @members, 0, 2)
	{
		my @options = (Name => $name, Minimal => 1, Stream => 0, CanonicalName => 0);
		$writer ? $writer->newStream(@options) : ($writer = IO::Compress::Zip->new(\$archive, @options));
		$writer->print($bytes);
	}
	$writer->close;
	return $archive;
}

# Changes a field of the first member's entry in the archive's directory.
sub with_field
{
	my ($archive, $offset, $bytes) = @_;
	substr $archive, index($archive, "PK\1\2") + $offset, length $bytes, $bytes;
	return $archive;
}

my @photos = (undef, map { slurp_file(portrait($_)) } 1 .. 6);

note 'Members are sources';
film('clip.mp4', 4, 1);
mkdir 'seized';
write_file('seized/photos.zip',
	zip('a/one.png' => $photos[1], '../../escape.png' => $photos[2], 'a/one.png' => $photos[3], 'a/' => q{},
		'inner.zip' => zip('clip.mp4' => slurp_file('clip.mp4')), '__MACOSX/a/._one.png' => "\0\5\x16\7\0\2\0\0"));
my ($status, $output, $errors) = facevw(qw(ingest --table zipped seized));
is("$status $errors", '0 ', 'an archive is read without complaint');
like($output, qr/4 tracks from 4 files.*Skipped 1 file/s, 'and its clutter is counted');
is(sources('zipped'), <<~'ROWS' =~ s/\n$//r, 'each member has a record');
	seized/photos.zip/__/__/escape.png|complete|1
	seized/photos.zip/a/one.png|complete|1
	seized/photos.zip/a/one.png (3)|complete|1
	seized/photos.zip/inner.zip/clip.mp4|complete|1
	ROWS
ok(!-e 'escape.png' && !-e '../escape.png', "a member's name is no path");
like((facevw(qw(ingest --table zipped seized)))[1], qr/0 tracks .*4 already there/, 'a rerun adds nothing');

my $track = sql(q{SELECT DISTINCT track FROM zipped WHERE source LIKE '%clip.mp4'});
is((facevw(qw(export --table zipped -o out), $track))[0], 0, 'a member is exported');
rename 'seized/photos.zip', 'moved.zip' or die "rename: $!\n";
is((facevw(qw(export --table zipped -o moved --source moved.zip), $track))[0], 0, 'also after its archive has moved');
ok(-s "out/$track.mp4" && slurp_file("out/$track.png") eq slurp_file("moved/$track.png"), 'as the same frame');

note 'Clutter';
make_path('folder/@eaDir/photo.png');
my %clutter = ('@eaDir/photo.png/SYNOPHOTO_THUMB_XL.jpg' => $photos[5], '._photo.png' => "\0\5\x16\7\0\2\0\0",
	'.DS_Store' => "\0\0\0\1Bud1", 'Thumbs.db' => "\xd0\xcf\x11\xe0$photos[5]", 'desktop.ini' => "\xff\xfe[\0.\0S\0",
	'photo.xmp' => '<x:xmpmeta/>', 'photo.png.json' => '{}');
write_file("folder/$_", $clutter{$_}) for keys %clutter;
write_file('folder/photo.png', $photos[1]);
write_file('folder/._hidden.png', $photos[2]);
for my $paths (['folder'], [ glob 'folder/* folder/.??*' ])
{
	my $table = 'tidy' . @{$paths};
	($status, $output, $errors) = facevw(qw(ingest --table), $table, @{$paths});
	like("$status $errors$output", qr/^0 Ingested 2 tracks.*Skipped 7 files/s, 'clutter is skipped and counted');
	is(sources($table), "folder/._hidden.png|complete|1\nfolder/photo.png|complete|1", 'but no name hides a photo');
}

note 'Streams';
film('other.mp4', 5, 1);
ffmpeg(qw(-i clip.mp4 -i other.mp4 -map 0 -map 1 -c copy two.mkv));
facevw(qw(ingest --table streams two.mkv other.mp4));
is(sql(q{SELECT DISTINCT stream FROM streams WHERE source LIKE '%two.mkv' ORDER BY 1}), "1\n2", 'each gives its track');
my @tracks = split /\n/, sql(q{SELECT DISTINCT track FROM streams WHERE stream = 2 OR source LIKE '%other.mp4'});
facevw(qw(export --table streams -o streams), $_) for @tracks;
ok(@tracks == 2 && slurp_file("streams/$tracks[0].png") eq slurp_file("streams/$tracks[1].png"), 'and export finds it');

ffmpeg('-i', portrait(6), qw(-c:v libwebp_anim -lossless 1 -vf), 'loop=2:1,noise=alls=9:allf=t', 'moving.webp');
facevw(qw(ingest --table streams moving.webp));
($status, undef, $errors) = facevw(qw(export --table streams -o streams), sql(q{SELECT min(track) FROM streams WHERE source ~ 'webp'}));
is("$status $errors", '0 ', 'an animation is exported quietly');

note 'What 0.1.0 called complete';
write_file('joined.mp4', slurp_file('clip.mp4') . slurp_file('other.mp4'));
sql(q{CREATE EXTENSION facevw_casework; SELECT casework.open_case('s')});
facevw('ingest', $_, qw(s --to 0.9 joined.mp4)) for qw(--table --case);
sql(<<~'SQL');
	UPDATE s_sources SET settings = settings - 'to', versions = versions || '{"facevw": "0.1.0"}';
	UPDATE casework_store.sources
	SET examinations = jsonb_set(examinations #- '{0,settings,to}', '{0,versions,facevw}', '"0.1.0"');
	SQL
for my $kind (qw(--table --case))
{
	like((facevw('ingest', $kind, qw(s joined.mp4)))[1], qr/^Ingested 1 track from 1 file/, "$kind: what was missed is added");
	like((facevw('ingest', $kind, qw(s joined.mp4)))[1], qr/1 already there/, 'once');
}
is(sql('SELECT (SELECT count(DISTINCT track) FROM s), (SELECT count(*) FROM casework_store.tracks)'), '2|2',
	'beside what was found before');

film('raw.h264', 5, 1);
facevw(qw(ingest --table raw raw.h264 other.mp4));
my ($raw, $stamped) = map { sql("SELECT min(track) FROM raw WHERE source ~ '$_\$'") } qw(h264 mp4);
is((facevw(qw(export --table raw -o new), $raw))[2], q{}, 'a raw stream is exported quietly');
sql('UPDATE raw SET face_quality = NULL');
like((facevw(qw(export --table raw -o old), $raw))[2], qr/0\.1\.0 gave wrong times/, 'unless 0.1.0 counted its time');
is((facevw(qw(export --table raw -o old), $stamped))[2], q{}, 'and time stamps are trusted');

note 'Bad archives and files, under a cap on memory and time';
my $one = zip('photo.png' => $photos[6]);
my $nested = $one;
$nested = zip('deeper.zip' => $nested) for 1 .. 3;
my $entry = pack 'a4 x24 v x16 a', "PK\1\2", 1, 'x';
my $many = "PK\3\4" . "\0" x 26;
my $count = 100_001;
$many .= $entry x $count . pack 'a4 Q< x12 Q<4 a4 x4 Q< V a4 x4 a12 x2', "PK\6\6", 44, $count, $count,
  $count * length $entry, 30, "PK\6\7", 30 + $count * length $entry, 1, "PK\5\6", "\xff" x 12;
my %bad = (
	'secret.zip' => [ with_field($one, 8, "\1"), 'secret.zip/photo.png: is encrypted' ],
	'altered.zip' => [ with_field($one, 16, 'crc!'), 'altered.zip/photo.png: damaged' ],
	'liar.zip' => [ with_field($one, 24, pack 'V', 100), 'liar.zip/photo.png: damaged' ],
	'bomb.zip' => [ with_field($one, 24, pack 'V', 2**31), 'bomb.zip: would unpack to 2048 MB' ],
	'cut.zip' => [ substr($one, 0, 200), 'cut.zip: the zip archive is damaged or cut off' ],
	'nested.zip' => [ $nested, 'deeper.zip: is over the limit of 3 archives' ],
	'many.zip' => [ $many, 'many.zip: is over the limit of 100000 members' ],
	'notes.zip' => [ zip('notes.txt' => 'No picture.'), 'notes.zip/notes.txt: not a video or photo' ],
	'headers.mp4' => [ "\0\0\0\x10ftypisom\0\0\0\0" x 200_000, 'headers.mp4: ' ],
	'starts.jpg' => [ "\xff\xd8\xff\xe0" x 1_000_000, 'starts.jpg: ' ],
	'large.png' => [ $photos[1], 'large.png: photo is over the limit of 256 MB' ]);
mkdir 'bad';
write_file("bad/$_", $bad{$_}[0]) for keys %bad;
truncate 'bad/large.png', 257 << 20 or die "truncate: $!\n";
write_file('bad/whole.zip', $one);
IPC::Run::run([ qw(prlimit --data=1000000000 --cpu=60 facevw ingest --jobs 1 --table bad bad) ],
	\q{}, \$output, \$errors);
is($? >> 8, 1, 'they give status 1');
like($errors, qr/\Q$bad{$_}[1]/, "$_ is named") for sort keys %bad;
is(sql('SELECT status, count(*), sum(tracks) FROM bad_sources GROUP BY 1 ORDER BY 1'),
	"complete|1|1\nunreadable|" . keys(%bad) . '|0', 'each is recorded, and the run goes on');

done_testing();
