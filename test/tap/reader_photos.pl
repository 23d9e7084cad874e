# Photos of every format give their pictures upright, and what else a file holds is read or named.
use strict;
use warnings;

use Footage qw(write_file);
use PostgreSQL::Test::Utils;
use Reader qw(start_reader numbered encode read_files noise slurp);
use Test::More;

start_reader();

# The status, then each frame's number and size.
sub summary
{
	my ($file) = @_;
	return join q{ }, $file->{status}, map { ($_->{number} // q{?}) . ":$_->{size}" } @{ $file->{frames} };
}

sub reads_as
{
	my %expected = @_;
	my @names = sort keys %expected;
	my @files = read_files(@names);
	like(summary(shift @files), qr/^$expected{$_}$/, $_) for @names;
	return;
}

sub vips
{
	my @arguments = @_;
	system_or_bail('vips', @arguments);
	return;
}

# A little-endian TIFF of one grey strip a page. Each page is its pixels and its further tags.
sub tiff
{
	my @pages = @_;
	my $file = "II*\0";
	my $link = length $file;
	$file .= pack 'V', 0;
	for my $page (@pages)
	{
		my ($pixels, %more) = @{$page};
		my %tags = (256 => 64, 257 => 48, 258 => 8, 259 => 1, 262 => 1, 273 => length $file, 277 => 1,
			279 => length $pixels, %more);
		$file .= $pixels . "\0" x (length($pixels) % 2);
		substr $file, $link, 4, pack 'V', length $file;
		$file .= pack 'v(vvVV)*', scalar keys %tags, map { ($_, 4, 1, $tags{$_}) } sort { $a <=> $b } keys %tags;
		$link = length $file;
		$file .= pack 'V', 0;
	}
	return $file;
}

sub with_segment
{
	my ($jpeg, $marker, $content) = @_;
	substr $jpeg, 2, 0, pack('C2 n', 0xff, $marker, 2 + length $content) . $content;
	return $jpeg;
}

numbered('three.y4m', 1, 3);
encode('three.y4m', '%d.png' => '-pix_fmt rgb24', '%d.jpg' => '-q:v 3', 'clip.mp4' => q{},
	'small-%d.jpg' => '-q:v 3 -s 32x24', 'grey.gray' => '-f rawvideo -pix_fmt gray',
	'left.gray' => '-f rawvideo -pix_fmt gray -frames:v 1 -vf transpose=cclock',
	'animated.webp' => '-c:v libwebp_anim', 'animated.apng' => q{}, 'still.bmp' => '-frames:v 1',
	'animated.avif' => '-c:v libaom-av1 -cpu-used 8', 'stream.mjpeg' => '-q:v 3');
my @grey = unpack '(a3072)*', slurp('grey.gray');

note 'Formats and codings';
my %saved = ('lzw.tif' => 'compression=lzw,tile,tile-width=16,tile-height=16', 'jpeg.tif' => 'compression=jpeg',
	'zstd.tif' => 'compression=zstd,bigtiff', 'fax.tif' => 'compression=ccittfax4,bitdepth=1',
	'phone.heic' => 'Q=80', 'phone.avif' => 'effort=0',
	'still.webp' => 'Q=80', 'still.jp2' => 'lossless', 'still.jxl' => 'effort=3');
vips('colourspace', '1.png', 'grey.v', 'b-w');
vips('copy', $_ eq 'fax.tif' ? 'grey.v' : '1.png', "$_\[$saved{$_}]") for keys %saved;
write_file('float.tif', tiff([ pack('f<*', map { $_ / 255 } unpack 'C*', $grey[0]), 258 => 32, 339 => 3 ]));
write_file('deep.tif', tiff([ pack('v*', map { $_ * 257 } unpack 'C*', $grey[0]), 258 => 16 ]));
write_file('turned.tif', tiff([ slurp('left.gray'), 256 => 48, 257 => 64, 274 => 6 ]));
reads_as(map { $_ => 'complete 1:64x48' } keys %saved, qw(float.tif deep.tif turned.tif still.bmp));

note 'Several pictures in a file';
my $listed = with_segment(slurp('1.jpg'), 0xe2, "MPF\0II*\0");
vips(qw(zoom 1.png), 'pyramid.tif[pyramid,tile]', 4, 4);
write_file('pages.tif', tiff(map { [$_] } @grey));
write_file('stereo.mpo', $listed . slurp(qw(1.jpg 2.jpg)));
write_file('previewed.jpg', slurp(qw(1.jpg small-1.jpg)));
write_file('appended.jpg', slurp(qw(1.jpg small-2.jpg)));
write_file('appended.png', slurp(qw(1.png 2.png 3.jpg)));
write_file('mapped.jpg', $listed . with_segment(slurp('2.jpg'), 0xe1, 'hdrgm:Version="1.0"'));
write_file('motion.jpg', slurp('3.jpg') . 'MotionPhoto_Data' . slurp('clip.mp4') . 'SEFT');
write_file('motion.heic', slurp('phone.heic') . pack('N', 8 + -s 'clip.mp4') . 'mpvd' . slurp('clip.mp4'));
my $three = '1:64x48 2:64x48 3:64x48';
reads_as(
	(map { $_ => "complete $three" } qw(pages.tif appended.png animated.webp animated.apng stream.mjpeg)),
	'animated.avif' => "complete (?:1:64x48 )?$three(?: 1:64x48)?",
	'stereo.mpo' => 'complete 1:64x48 1:64x48 2:64x48',
	'pyramid.tif' => 'complete 1:256x192',
	'previewed.jpg' => 'complete 1:64x48',
	'mapped.jpg' => 'complete 1:64x48',
	'appended.jpg' => 'complete 1:64x48 2:32x24',
	'motion.jpg' => "complete 3:64x48 $three",
	'motion.heic' => "complete 1:64x48 $three");
is(join(q{ }, map { $_->{time} } @{ (read_files('animated.webp'))[0]{frames} }), '0 0.1 0.2', "an animation's times");

note "Cameras' raw files";
my $thumbnail = [ "\x80" x 192, 256 => 16, 257 => 12 ];
write_file('camera.nef', tiff($thumbnail) . noise(4000) . slurp(qw(small-1.jpg 1.jpg)));
write_file('turned.nef', tiff([ @{$thumbnail}, 274 => 6 ]) . slurp('1.jpg'));
write_file('camera.raf', 'FUJIFILMCCD-RAW ' . slurp('1.jpg'));
write_file('sensor.dng', tiff([ $grey[0] ]) . noise(200_000));
reads_as((map { $_ => 'complete 1:64x48' } qw(camera.nef camera.raf)),
	'turned.nef' => 'complete \S+:48x64', 'sensor.dng' => 'partial: holds data .* 1:64x48');

note 'What is not read is named';
write_file('trailer.jpg', slurp('1.jpg') . noise(3000));
write_file('padded.jpg', slurp('1.jpg') . "\0" x 30_000);
write_file('bad-page.tif', tiff([ $grey[0] ], [ 'short', 259 => 5 ], [ $grey[2] ]));
write_file("cut-$_", substr slurp($_), 0, 0.7 * -s) for qw(phone.heic still.webp lzw.tif);
write_file('huge.tif', tiff([ 'few', 256 => 30_000, 257 => 30_000, 259 => 5 ]));
write_file('long.tif', tiff(map { [ 'x', 256 => 1, 257 => 1 ] } 0 .. 1000));
write_file('document.pdf', "%PDF-1.4\n" . slurp('stream.mjpeg') x 3);
write_file('document.bin', 'A format of its own' . slurp('stream.mjpeg') x 3);
system_or_bail(qw(tar cf archive.tar clip.mp4));
reads_as(
	'trailer.jpg' => 'partial: holds data .* 1:64x48',
	'padded.jpg' => 'complete 1:64x48',
	'bad-page.tif' => 'partial: holds a picture that is damaged.* 1:64x48 3:64x48',
	(map { ("cut-$_" => 'unreadable: .*damaged.*') } qw(phone.heic still.webp lzw.tif)),
	'huge.tif' => 'unreadable: .*30000 x 30000 pixels is over the limit.*',
	'long.tif' => 'unreadable: .*limit of 1000 pictures',
	'document.pdf' => 'unreadable: PDF .*',
	'document.bin' => 'unreadable: not a video or photo .*',
	'archive.tar' => 'unreadable: tar .*');

done_testing();
