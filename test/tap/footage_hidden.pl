# Files in which a person could go unseen: facevw ingest finds them, or says what it left out.
use strict;
use warnings;

use Footage qw(start_footage facevw ffmpeg film write_doubtful write_file);
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_footage('footage_hidden');

sub files
{
	my @names = @_;
	return join q{}, map { slurp_file($_) } @names;
}

# The exit status and what was said, then the columns for the file's record s and its frames f.
sub ingest
{
	my ($name, $columns, @options) = @_;
	my ($status, undef, $errors) = facevw(qw(ingest --min-face 60), @options, $name);
	return "$status $errors" . $node->safe_psql('postgres', qq{SELECT $columns
		FROM frames_sources s LEFT JOIN frames f ON f.examination = s.id
		WHERE s.source LIKE '%/$name' GROUP BY s.id});
}

film('face.jpg', 1, 1, qw(-frames:v 1 -q:v 3));
film('other.mp4', 2, 1);
ffmpeg(qw(-f lavfi -i color=gray:160x120 -frames:v 1 wall.jpg));
ffmpeg(qw(-i face.jpg -vf scale=40:30 preview.jpg));

write_file('lapse.mjpeg', files(('wall.jpg') x 3, 'face.jpg', ('wall.jpg') x 3));
is(ingest('lapse.mjpeg', 'tracks, frames_examined'), '0 1|7', 'a time lapse that states no rate');
write_file('two.mjpeg', files(qw(wall.jpg face.jpg)));
is(ingest('two.mjpeg', 'tracks, frames_read'), '0 1|2', 'a stream of two pictures');
write_file('previewed.jpg', files(qw(face.jpg preview.jpg)));
is(ingest('previewed.jpg', 'format, frames_read'), '0 jpeg|1', 'is not a photo with its preview');
ffmpeg(qw(-framerate 1 -f mjpeg -i two.mjpeg -f apng animated.png));
is(ingest('animated.png', 'tracks, frames_read'), '0 1|2', 'an animated PNG');

film('frozen.mkv', 2, 4, qw(-bf 0 -bsf:v setts=ts=0));
like(ingest('frozen.mkv', 'frames_examined'), qr/^0 1[4-6]$/, 'time stamps that stand still');

film('sideways.ts', 3, 1, '-vf', 'pad=160:120:32:12:gray,transpose=clock',
	qw(-c:v libx264 -bf 0 -bsf:v h264_metadata=display_orientation=insert:rotate=90));
is(ingest('sideways.ts', 'count(f.*), width'), '0 4|160', 'a turn that only the key frame states');

film('large.h264', 4, 1, '-vf', 'pad=320:240:32:12:gray');
film('small.h264', 5, 1);
write_file('resized.h264', files(qw(small.h264 large.h264)));
is(ingest('resized.h264', 'tracks, count(f.*)'), '0 2|8', 'a change of size');

my $deep = 'pad=160:120:32:12:gray,format=yuv420p10le,setrange';
film("$_.h264", 6, 1, '-vf', "$deep=$_", qw(-pix_fmt yuv420p10le -colorspace bt709))
	for qw(full limited);
write_file('ranges.h264', files(qw(full.h264 limited.h264)));
my $last_image = '(array_agg(md5(image) ORDER BY time DESC))[1]';
is(ingest('ranges.h264', $last_image), ingest('limited.h264', $last_image), 'a change of colour range');

# Long enough for FFmpeg to settle on the streams before the second recording starts.
film('first.ts', 1, 9);
film('second.ts', 2, 1, qw(-mpegts_start_pid 0x200));
write_file('late.ts', files(qw(first.ts second.ts)));
is(ingest('late.ts', 'status, round(max(time))', qw(--rate 1)), '0 complete|9', 'a stream that begins late');

write_file('motion.jpg', files(qw(face.jpg other.mp4)));
is(ingest('motion.jpg', 'status, tracks'), '0 complete|2', 'a motion photo');

ffmpeg(qw(-f lavfi -i color=gray:160x120:d=2:r=8 empty.mp4));
ffmpeg(qw(-i empty.mp4 -i face.jpg -map 0 -map 1 -c copy -disposition:v:1 attached_pic cover.mp4));
ffmpeg(qw(-i empty.mp4 -c copy -attach face.jpg -metadata:s:t mimetype=image/jpeg cover.mkv));
is(ingest($_, 'status, tracks, max(stream), frame_rate'), '0 complete|1|2|8', "the cover of $_")
	for qw(cover.mp4 cover.mkv);
ffmpeg(qw(-i other.mp4 -c copy -attach first.ts -metadata:s:t mimetype=video/mp2t attached.mkv));
like(ingest('attached.mkv', 'status'), qr/^1 .*attached file.*partial$/s, 'an attached video is named');
ffmpeg(qw(-i other.mp4 -c copy -attach first.ts -metadata:s:t mimetype=font/ttf font.mkv));
is(ingest('font.mkv', 'status'), '0 complete', 'and a font is not');

for my $kind (qw(tif bmp ppm))
{
	ffmpeg('-i', "$_.jpg", qw(-pix_fmt rgb24), "$_.$kind") for qw(wall face);
	write_file("joined.$kind", files("wall.$kind", "face.$kind"));
	is(ingest("joined.$kind", 'status, tracks'), '0 complete|1', "two joined photos ($kind)");
}
write_file('then-jpeg.tif', files(qw(wall.tif face.jpg)));
is(ingest('then-jpeg.tif', 'status, tracks'), '0 complete|1', 'a JPEG after a TIFF');
ffmpeg(qw(-i face.jpg -vf pad=320:240 -pix_fmt rgb24 wide.tif));
ffmpeg(qw(-i wall.jpg -vf scale=400:300 wide.jpg));
write_file('then-larger.tif', files(qw(wide.tif wide.jpg)));
is(ingest('then-larger.tif', 'status, tracks'), '0 complete|1', 'a TIFF before a larger JPEG is no thumbnail');

write_doubtful('blurred.png');
is(ingest('blurred.png', 'tracks, max(confidence) < 0'), '0 1|t', 'a doubtful face in a photo is kept');

write_file('huge.y4m', "YUV4MPEG2 W12000 H12000 F1:1 Cmono\nFRAME\n");
like(ingest('huge.y4m', 'status'), qr/^1 .*12000 x 12000 .*over the limit/, 'too many pixels');

done_testing();
