# Good files of each container are cut, joined, padded and damaged at random. Every frame that is left
# is then read at its true time, or lies in a span that is named. FACEVW_SEED chooses other files.
use strict;
use warnings;

use Footage qw(write_file);
use Reader qw(start_reader numbered encode read_files is_named noise slurp);
use Test::More;

start_reader();

my $FRAMES = 40;
my $SECOND = 100;    # the first number of the second recording
my $h264 = '-c:v libx264 -preset veryfast -g 8 -sc_threshold 0 -crf 24';
my %options = (
	'mp4' => "$h264 -movflags +faststart",
	'fragments.mp4' => "$h264 -movflags frag_keyframe+empty_moov",
	'mkv' => $h264,
	'webm' => '-c:v libvpx -deadline realtime -g 8 -b:v 100k',
	'avi' => '-c:v mpeg4 -g 8 -q:v 4',
	'mjpeg.avi' => '-c:v mjpeg -q:v 6',
	'asf' => '-c:v wmv2 -g 8 -q:v 4',
	'flv' => $h264,
	'ts' => $h264,
	'mpg' => '-c:v mpeg2video -g 8 -bf 2 -q:v 4',
	'h264' => $h264,
	'hevc' => '-preset ultrafast -crf 20 -x265-params log-level=none:pools=none:frame-threads=1:keyint=8:open-gop=0:scenecut=0',
	'mjpeg' => '-q:v 6');
my @kinds = sort keys %options;

numbered('a.y4m', 0, $FRAMES, '25:1');
numbered('b.y4m', $SECOND, $FRAMES, '25:1');
for my $name (qw(a b))
{
	encode("$name.y4m", map { ("$name.$_" => "$options{$_} -threads 1") } @kinds);
}

my $PERIOD = 1 / 25;
my @first = 0 .. $FRAMES - 1;
my @second = map { $SECOND + $_ } @first;

sub missing
{
	my ($file, @numbers) = @_;
	return grep { !$file->{by_number}{$_} } @numbers;
}

# Frames of the first recording that are neither at their time nor in a named span.
sub silently_lost
{
	my ($file, @numbers) = @_;
	return grep {
		my $frame = $file->{by_number}{$_};
		!is_named($file, $_ * $PERIOD) && !($frame && abs($frame->{time} - $_ * $PERIOD) < 0.01)
	} @numbers;
}

# Each takes two files' bytes and a place in the first. It returns new bytes, and a function that
# lists what is wrong with their reading.
sub joined
{
	my ($one, $other, $padding) = @_;
	return $one . $padding . $other, sub {
		my ($file) = @_;
		my @late = grep { abs($file->{by_number}{$_}{time} - ($_ - $SECOND + $FRAMES) * $PERIOD) > 0.1 }
		  grep { $file->{by_number}{$_} } @second;
		return missing($file, @second), silently_lost($file, @first), map({ "time of $_" } @late),
		  $padding eq q{} && $file->{status} ne 'complete' ? $file->{status} : ();
	};
}

# Of a stream that states no length, the frames that were cut away cannot be missed.
sub cut
{
	my ($kind, $one, $place, $other) = @_;
	my $states_length = $kind =~ /^(?:mp4|mkv|webm|.*avi|flv)$/ || ($kind eq 'asf' && $other eq q{});
	my $left = $states_length ? $FRAMES : $FRAMES * $place / length($one) - 8;
	return substr($one, 0, $place) . $other, sub {
		my ($file) = @_;
		# The last bytes of a stream without a header run into the next one's first frames.
		my @later = $other eq q{} ? () : @second[ ($kind =~ /^(?:ts|mpg|mjpeg)$/ ? 10 : 0) .. $#second ];
		return silently_lost($file, 0 .. $left - 1), missing($file, @later);
	};
}

sub padded
{
	my ($one, $padding) = @_;
	return $one . $padding, sub {
		my ($file) = @_;
		return silently_lost($file, @first), missing($file, @first[ 0 .. $FRAMES - 5 ]);
	};
}

# A raw stream cannot say how long a hole is, so its later times may be early. Noise inside a picture
# of H.264 or HEVC can be valid data, after which the decoder ignores the rest.
sub damaged
{
	my ($kind, $one, $place, $bytes) = @_;
	substr $one, $place, length $bytes, $bytes;
	return $one, sub {
		my ($file) = @_;
		return silently_lost($file, @first) if $kind !~ /^(?:h264|hevc|mjpeg)$/;
		my @owed = $kind ne 'mjpeg' && $bytes =~ /[^\0]/ ? $FRAMES - 1 : @first;
		return missing($file, @owed) && !@{ $file->{spans} } ? 'no span' : ();
	};
}

my @cases;
for my $kind (@kinds)
{
	my ($one, $other) = map { slurp("$_.$kind") } qw(a b);
	my $place = sub { return int length($one) * (0.25 + rand 0.35) };
	my $hole = sub { return int length($one) * (0.06 + rand 0.1) };
	my %changes = (
		joined => [ joined($one, $other, q{}) ],
		'joined-with-zeros' => [ joined($one, $other, "\0" x (1 + rand 5000)) ],
		'padded-with-zeros' => [ padded($one, "\0" x (1 + rand 5000)) ],
		'padded-with-noise' => [ padded($one, noise(1 + rand 5000)) ]);
	for my $round (1 .. 3)
	{
		$changes{"cut-$round"} = [ cut($kind, $one, $place->(), q{}) ];
		$changes{"cut-and-joined-$round"} = [ cut($kind, $one, $place->(), $other) ];
		$changes{"wiped-$round"} = [ damaged($kind, $one, $place->(), "\0" x $hole->()) ];
		$changes{"overwritten-$round"} = [ damaged($kind, $one, $place->(), noise($hole->())) ];
	}
	for my $change (sort keys %changes)
	{
		write_file("$change.$kind", $changes{$change}[0]);
		push @cases, [ "$change.$kind", $changes{$change}[1] ];
	}
}

my @files = read_files(map { $_->[0] } @cases);
for my $case (@cases)
{
	my $file = shift @files;
	is(join(q{ }, $case->[1]->($file)), q{}, $case->[0])
	  or diag("$file->{status}; spans: ", map { "@{$_}; " } @{ $file->{spans} });
}

done_testing();
