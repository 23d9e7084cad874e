# Which faces facevw ingest finds, and what it says of them.
use strict;
use warnings;

use Footage qw(start_footage facevw ffmpeg portrait);
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_footage('models_faces');

sub sql
{
	my ($query) = @_;
	return $node->safe_psql('postgres', $query);
}

# The drawn face is about 64 pixels wide, with its middle at 48, 48 in a picture of 96.
my %photos = (
	plain => 'null',
	tiny => 'scale=30:30,pad=1000:700:500:400:gray',
	filling => 'crop=72:90:12:3,scale=1200:1500',
	tile_corner => 'pad=1700:1100:816:528:gray',
	large_on_tiles => 'scale=400:400,pad=1700:1100:664:376:gray',
	masked => 'drawbox=22:52:52:36:lightblue:fill',
	blurred => 'gblur=5',
	cut_off => 'crop=56:96:0:0',
	left => 'pad=160:96:0:0:gray,transpose=cclock',
	right => 'pad=160:96:0:0:gray,transpose=clock',
	upside_down => 'pad=160:96:0:0:gray,hflip,vflip');
mkdir $_ for qw(photos blank);
ffmpeg('-i', portrait(1), map { ('-vf', $photos{$_}, "photos/$_.png") } sort keys %photos);
is((facevw(qw(ingest photos)))[0], 0, 'photos are ingested');
sql(q{CREATE VIEW faces AS SELECT substring(source FROM '(\w+)\.png$') AS name, * FROM frames});

is(sql(q{SELECT string_agg(name, ' ' ORDER BY name COLLATE "C") FROM faces}), join(q{ }, sort keys %photos),
	'each gives one face');
for my $place ([ tiny => '515,415', 20 ], [ tile_corner => '864,576', 64 ], [ large_on_tiles => '864,576', 266 ],
	[ filling => '600,750', 1066 ], [ left => '48,112', 80 ], [ right => '48,48', 80 ], [ upside_down => '112,48', 64 ])
{
	my ($name, $middle, $width) = @$place;
	is(sql(qq{SELECT center(box) <-> point '$middle' < 0.15 * $width, abs(width(box) / $width - 1) < 0.15
		FROM faces WHERE name = '$name'}), 't|t', "the box of $name");
}
is(sql(q{SELECT count(*) FROM faces f, faces plain WHERE plain.name = 'plain'
		AND f.name IN ('left', 'right', 'upside_down') AND f.embedding <=> plain.embedding < 0.01}),
	3, 'a turned photo gives the upright face');
is(sql(q{SELECT face_quality > 0.7, abs(face_yaw) < 15 FROM faces WHERE name = 'plain'}), 't|t', 'a good, frontal face');
is(sql(qq{SELECT face_quality BETWEEN 0.01 AND 0.55 FROM faces WHERE name = '$_'}), 't', "$_ has a low quality")
	for qw(tiny blurred cut_off);

my %blank = (
	lettering => 'color=white:640x480,drawtext=text=OO SALE 60 TO 80 o_O:fontsize=56:x=10:y=200',
	chart => 'testsrc=640x480',
	wall => 'color=tan:320x240,noise=alls=100,gblur=3,eq=contrast=6',
	logo => 'color=white:200x200,geq=255*gt(abs(hypot(X-100\,Y-100)-60)\,9)*gt(abs(X+Y-200)\,9):128:128',
	swirls => 'mandelbrot=640x480');
ffmpeg(qw(-f lavfi -i), $blank{$_}, qw(-frames:v 1), "blank/$_.png") for keys %blank;
like((facevw(qw(ingest blank)))[1], qr/Ingested 0 tracks .*5 without a face/, 'lettering, logos and walls');

# A noisy, empty room. Faces show for one frame each: bright, dim and small, and small in a corner.
# The last one fades in too slowly for any two frames to differ much.
ffmpeg(qw(-f lavfi -t 24 -i color=gray:320x240:r=4 -loop 1 -r 4 -i), portrait(2), '-filter_complex',
	'[1]split=4[a][b][c][d];[b]scale=36:36,eq=contrast=0.4[dim];[c]scale=30:30[small];'
	  . '[d]format=rgba,fade=in:s=60:n=36:alpha=1[slow];'
	  . '[0][a]overlay=20:20:enable=eq(n\,9):shortest=1[e];[e][dim]overlay=150:90:enable=eq(n\,22)[f];'
	  . '[f][small]overlay=290:210:enable=eq(n\,43)[g];[g][slow]overlay=200:20,noise=alls=4:allf=t',
	qw(-t 24 -pix_fmt yuv420p -preset ultrafast room.mp4));
my $found = q{SELECT string_agg(format('%s %s %s', time, box, md5(embedding::text)), E'\n' ORDER BY time) FROM };
facevw(qw(ingest --table skipping --jobs 3 room.mp4));
facevw(qw(ingest --table scanning --jobs 1 --no-skip room.mp4));
is(sql('SELECT count(DISTINCT track_start) FILTER (WHERE track_start IN (2.25, 5.5, 10.75)), max(track_end) FROM skipping'),
	'3|23.75', 'skipping unchanged frames loses no face');
is(sql("$found skipping"), sql("$found scanning"), 'and changes no frame');

done_testing();
