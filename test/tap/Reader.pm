# What the tests of the reader of videos and photos share. Their frames show a number, not a face.
package Reader;

use strict;
use warnings;

use Exporter qw(import);
use File::Spec ();
use Footage qw(ffmpeg write_file);
use IPC::Run ();
use List::Util qw(any);
use PostgreSQL::Test::Utils;
use Test::More;

our @EXPORT_OK = qw(start_reader numbered encode read_files read_range is_named noise slurp);

# Every frame is 4 x 4 dark or light cells. Few patterns are numbers, so a damaged frame shows none.
sub pattern
{
	my ($number) = @_;
	return sprintf '%016b', ($number + 1) * 40_503 % 65_536;
}

my %number_of = map { pattern($_) => $_ } 0 .. 499;

sub slurp
{
	my @names = @_;
	return join q{}, map { slurp_file($_) } @names;
}

sub noise
{
	my ($size) = @_;
	return pack 'C*', map { int rand 256 } 1 .. $size;
}

# Writes frames of 64 x 48 pixels, with grain so that they do not compress to nothing.
sub numbered
{
	my ($name, $first, $count, $rate) = @_;
	my $video = 'YUV4MPEG2 W64 H48 F' . ($rate // '10:1') . " Ip A1:1 C420jpeg\n";
	for my $number ($first .. $first + $count - 1)
	{
		my @cells = map { $_ ? 190 : 40 } split //, pattern($number);
		$video .= "FRAME\n"
		  . pack('C*', map { $cells[ 4 * int($_ / 768) + int($_ % 64 / 16) ] + int rand 24 } 0 .. 3071)
		  . "\x80" x 1536;
	}
	write_file($name, $video);
	return;
}

# One run of FFmpeg makes all files. Each name comes with its options.
sub encode
{
	my ($source, %files) = @_;
	ffmpeg('-i', $source, map { (split(q{ }, $files{$_}), $_) } sort keys %files);
	return;
}

# For each file: its status, its unreadable spans, its frames, and the frames by their numbers.
sub read_range
{
	my ($from, $to, @names) = @_;
	my (%files, $file);
	IPC::Run::run([ 'read-frames', $from, $to, @names ], \q{}, \my $output) or die "read-frames: $?\n";
	for (split /\n/, $output)
	{
		my ($kind, @fields) = split;
		$file = $files{ $fields[0] } = { spans => [], frames => [], by_number => {} } if $kind eq 'file';
		$file->{status} = "@fields" if $kind eq 'status';
		push @{ $file->{spans} }, \@fields if $kind eq 'span';
		next if $kind ne 'frame';

		my %frame = (stream => $fields[0], time => 0 + $fields[1], size => "$fields[2]x$fields[3]",
			levels => [ unpack 'C*', pack 'H*', $fields[4] ]);
		$frame{number} = $number_of{ join q{}, map { $frame{levels}[ 3 * $_ + 1 ] > 127 ? 1 : 0 } 0 .. 15 };
		push @{ $file->{frames} }, \%frame;
		$file->{by_number}{ $frame{number} } = \%frame if defined $frame{number};
	}
	return @files{@names};
}

sub read_files
{
	my @names = @_;
	return read_range(0, 'inf', @names);
}

sub is_named
{
	my ($file, $time) = @_;
	return any { $_->[0] - 0.01 <= $time && $time <= $_->[1] + 0.01 } @{ $file->{spans} };
}

# Skips the whole test if it cannot run, and otherwise moves to a new folder.
sub start_reader
{
	plan skip_all => 'needs a client built with FFmpeg and libvips'
	  if !any { -x "$_/read-frames" } File::Spec->path;
	chdir PostgreSQL::Test::Utils::tempdir() or die "chdir: $!\n";
	srand($ENV{FACEVW_SEED} // 1);
	return;
}

1;
