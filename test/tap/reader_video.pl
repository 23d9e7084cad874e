# Video as recorders leave it: every frame is read at its true time, and only whole files are complete.
use strict;
use warnings;

use Footage qw(ffmpeg write_file);
use List::Util qw(max);
use Reader qw(start_reader numbered encode read_files read_range is_named noise slurp);
use Test::More;

start_reader();

# The status, then each stream's runs of frames, as "first number-last number@first time".
sub summary
{
	my ($file, $period) = @_;
	my ($text, $before) = ($file->{status} =~ s/:.*//r);
	for my $frame (grep { defined $_->{number} } @{ $file->{frames} })
	{
		my $is_new_stream = $frame->{stream} != ($before ? $before->{stream} : 1);
		if (   $before
			&& !$is_new_stream
			&& $frame->{number} == $before->{number} + 1
			&& abs($frame->{time} - $before->{time} - ($period // 0.1)) < 0.011)
		{
			$text =~ s/\d+(?=@\S+$)/$frame->{number}/;
		}
		else
		{
			$text .= sprintf '%s %d-%d@%g', $is_new_stream ? ' |' : q{}, ($frame->{number}) x 2,
			  sprintf '%.1f', $frame->{time};
		}
		$before = $frame;
	}
	return $text;
}

sub reads_as
{
	my @rows = @_;
	my @files = read_files(map { $_->[0] } @rows);
	is(summary($files[$_], $rows[$_][2]), $rows[$_][1], $rows[$_][0]) for 0 .. $#rows;
	return @files;
}

my $h264 = '-c:v libx264 -preset veryfast -g 10 -sc_threshold 0';
my $hevc = '-c:v libx265 -preset ultrafast -crf 20 -x265-params log-level=none:pools=none:scenecut=0:keyint';
numbered('a.y4m', 0, 40);
numbered('b.y4m', 100, 20);
encode('a.y4m', (map { ("a.$_" => $h264) } qw(mp4 ts h264 mkv flv nut)),
	'a.avi' => '-c:v mpeg4 -q:v 4', 'a.hevc' => "$hevc=100", 'a.ogv' => '-q:v 6', 'plain.ts' => "$h264 -bf 0",
	'plain.flv' => "$h264 -bf 0", 'slow.h264' => "$h264 -vf setpts=0.8*PTS -r 12.5", 'a.gif' => q{}, 'a.wtv' => $h264,
	'lapse.mp4' => "$hevc=5:bframes=4:b-adapt=0 -vf setpts=10*PTS -r 1",
	'clusters.mkv' => "$h264 -bf 0 -write_crc32 0 -cluster_time_limit 900",
	map { ("paused.$_" => "$h264 -vf setpts=PTS+gte(N\\,20)*30/TB -vsync vfr") } qw(mp4 mkv ts));
encode('b.y4m', (map { ("b.$_" => $h264) } qw(mp4 ts ogv)), 'b.ogv' => '-q:v 6', 'hevc.ts' => "$hevc=10",
	'other.ts' => "$h264 -mpegts_start_pid 0x200", 'b.hevc' => "$hevc=10");

note 'Whole files, with sound and attachments, and with pauses';
write_file('font.ttf', noise(20_000));
my %sound = (mp4 => 'aac', mkv => 'flac -attach font.ttf -metadata:s:t mimetype=font/ttf', ts => 'mp2 -muxrate 400k',
	flv => 'aac', avi => 'libmp3lame -c:v mpeg4 -q:v 4', asf => 'wmav2 -c:v wmv2 -q:v 4', mov => 'pcm_s16le',
	vob => 'mp2 -c:v libx264');
ffmpeg(qw(-i a.y4m -f lavfi -t 6 -i anoisesrc=r=44100),
	map { (split(q{ }, "$h264 -c:a $sound{$_}"), "sound.$_") } sort keys %sound);
for my $file (read_files(map { "sound.$_" } sort keys %sound))
{
	is("$file->{status} " . keys %{ $file->{by_number} }, 'complete 40', 'sound that outlasts the pictures');
}
reads_as((map { [ "a.$_", 'complete 0-39@0' ] } qw(nut ogv gif wtv)),
	[ 'slow.h264', 'complete 0-39@0', 0.08 ],
	map { [ "paused.$_", 'complete 0-19@0 20-39@32' ] } qw(mp4 mkv ts));

note 'Recordings of different kinds, joined';
my @joins = ([qw(a.ts hevc.ts)], [qw(a.ts other.ts)], [qw(a.mp4 b.ts)], [qw(a.avi b.mp4)], [qw(a.ts b.mp4)],
	[qw(a.ogv b.ogv)], [qw(a.h264 b.hevc)]);
write_file("$_->[0]+$_->[1]", slurp(@{$_})) for @joins;
reads_as(map { [ "$_->[0]+$_->[1]", 'complete 0-39@0 100-119@4' ] } @joins[ 0 .. 4 ]);
for my $file (read_files(map { "$_->[0]+$_->[1]" } @joins[ 5, 6 ]))
{
	ok($file->{by_number}{119} || is_named($file, 4.05), 'a join that is not read is named');
}

note 'Several streams';
ffmpeg(qw(-i a.y4m -i b.y4m), map { (qw(-map 0 -map 1), split(q{ }, $h264), "two.$_") } qw(mkv mp4 ts));
write_file('twice.mkv', slurp('two.mkv') x 2);
reads_as((map { [ "two.$_", 'complete 0-39@0 | 100-119@0' ] } qw(mkv mp4 ts)),
	[ 'twice.mkv', 'complete 0-39@0 0-39@4 | 100-119@0 100-119@4' ]);

note 'Indexes';
my $avi = slurp('a.avi');
my $index = rindex $avi, 'idx1';
write_file('no-index.avi', substr $avi, 0, $index);
substr $avi, $index + 4, length $avi, pack('V', 16 * 15) . substr $avi, $index + 8, 16 * 15;
substr $avi, 4, 4, pack 'V', length($avi) - 8;
write_file('short-index.avi', $avi);
ffmpeg(qw(-ss 1.5 -i a.mp4 -c copy edited.mp4));
ffmpeg(qw(-i a.y4m -frames:v 20), split(q{ }, $h264), qw(-movflags +faststart half.mp4));
my $half = slurp('half.mp4') . noise(5000);
my $data = index($half, 'mdat') - 4;
substr $half, $data, 4, pack 'N', length($half) - $data;
write_file('short-index.mp4', $half);
my ($unindexed) = reads_as([ 'short-index.mp4', 'partial 0-19@0' ], [ 'edited.mp4', 'complete 10-39@-0.5' ],
	map { [ "$_-index.avi", 'complete 0-39@0' ] } qw(no short));
ok(is_named($unindexed, 60), 'what follows the end of an index is named, however long it may be');

# The header of a recording's first half, then all its data, with sound between the frames.
for my $codec ([ h264 => "$h264 -bf 0 -slices 2" ], [ hevc => "$hevc=10:bframes=0" ])
{
	my ($name, $options) = @{$codec};
	ffmpeg(qw(-i a.y4m -f lavfi -t 4 -i anoisesrc=seed=1), split(q{ }, $options), qw(-movflags +faststart), "all-$name.mp4");
	my $all = slurp("all-$name.mp4");
	substr $all, index($all, 'stsz') + 12, 4, pack 'N', 20;
	substr $all, rindex($all, 'stsz', index $all, 'mdat') + 12, 4, pack 'N', 20;
	write_file("killed-$name.mp4", $all);
	my ($salvaged) = reads_as([ "killed-$name.mp4", 'partial 0-39@0' ]);
	ok(is_named($salvaged, 3), 'frames past the index are examined, and named since their times are counted');
}

note 'Damaged time stamps';
my $stream = slurp('plain.ts');
my @units;
push @units, $-[0] while $stream =~ /\x00\x00\x01\xe0/g;
my %flips = (first => [ 0, 0x10 ], middle => [ 15, 0x10 ], back => [ 15, 0 ], final => [ 39, 0x10 ]);
for my $name (keys %flips)
{
	my ($frame, $byte) = @{ $flips{$name} };
	my $copy = $stream;
	substr $copy, $units[$frame] + 10, 2, pack 'C2', $byte, 1;
	write_file("$name.ts", $copy);
}
my $flv = slurp('plain.flv');
substr $flv, index($flv, "\0\5\xdc\0\0\0\0"), 1, "\x10";
write_file('stamp.flv', $flv);
my $matroska = slurp('clusters.mkv');
$matroska =~ s/\xe7\x82\x03\xe8/\xe7\x82\x73\xe8/ or die "no cluster at one second\n";
write_file('stamp.mkv', $matroska);
$flv = slurp('a.flv');
substr($flv, 13, 15 + unpack('x13 N', $flv) % 2**24,
	pack('N x7 C n/a* C n/a* C n/a* x2 C N', 18 << 24 | 38, 2, 'onMetaData', 3, 'Server', 2, 'NGINX RTMP', 9, 49));
write_file('live.flv', $flv);
reads_as(map { [ $_, 'complete 0-39@0' ] } qw(first.ts middle.ts back.ts final.ts stamp.flv stamp.mkv live.flv));

note 'Raw streams';
sub without_pictures
{
	my ($name, $picture, $first, $count) = @_;
	my @pictures = split /(?=\x00\x00\x00\x01$picture)/, slurp($name);
	splice @pictures, $first, $count;
	return join q{}, @pictures;
}
write_file('late.h264', without_pictures('a.h264', qr/[\x67\x41\x01]/, 0, 4));
write_file('hole.hevc', without_pictures('a.hevc', qr/[\x00\x02]\x01/, 17, 8));
my ($late, $hole) = read_files(qw(late.h264 hole.hevc));
like(summary($late), qr/^partial .*-39\@0\.[0-6]$/, 'a start between key frames');
ok($late->{by_number}{10}{time} == 0.6 && is_named($late, 0.3) && !is_named($late, 0.8), 'is named, and takes time');
is(max(map { $_->{time} } @{ $hole->{frames} }), 3.9, 'times are true after a hole in HEVC');
ok(is_named($hole, 2) && is_named($hole, 3.9) && !is_named($hole, 0.2), 'and all that it hurts is named');

note 'Ranges of time';
my ($lapse) = read_range(20, 23, 'lapse.mp4');
is(summary($lapse, 1), 'complete 20-23@20', 'a time lapse with open groups');
write_file('joined.mp4', slurp(qw(a.mp4 b.mp4)));
is(summary($_), 'complete 25-31@2.5', 'the same frames, however the start is found')
  for read_range(2.5, 3.1, qw(a.mp4 a.mkv a.ts a.avi a.h264 joined.mp4));
is(summary(read_range(5.5, 'inf', 'joined.mp4')), 'complete 115-119@5.5', 'in a later recording');

note 'Pictures';
my $light = 'zscale=tin=bt709:min=bt709:pin=bt709:rin=tv:p=bt2020:m=bt2020nc:npl=203:t';
ffmpeg(qw(-f lavfi -i), 'color=0xb07858:64x48,scale=out_color_matrix=bt709', map { (qw(-frames:v 1 -vf), @{$_}) }
	  [ 'scale=960:1080,setsar=0', 'half.mkv' ], [ 'scale=960:1080,setsar=1', 'square.mkv' ],
	[ 'scale=704:288,setsar=0', 'fields.mp4' ],
	map { [ "$light=$_,format=yuv420p10le", qw(-c:v libx264 -colorspace bt2020nc -color_primaries bt2020 -color_trc), $_, "$_.mp4" ] }
	  qw(smpte2084 arib-std-b67));
is(join(q{ }, map { $_->{frames}[0]{size} } read_files(qw(half.mkv square.mkv fields.mp4))),
	'1920x1080 960x1080 704x576', "a recorder's halved modes are stretched, unless a tag says otherwise");
for my $file (read_files(qw(smpte2084.mp4 arib-std-b67.mp4)))
{
	my @levels = @{ $file->{frames}[0]{levels} }[ 0 .. 2 ];
	ok(max(map { abs($levels[$_] - (0xb0, 0x78, 0x58)[$_]) } 0 .. 2) < 16, "HDR keeps its colour: @levels");
}

done_testing();
