# What the tests of facevw ingest, search and export share. Their videos show drawn faces.
package Footage;

use strict;
use warnings;

use Exporter qw(import);
use Faces qw(start_node);
use IPC::Run ();
use PostgreSQL::Test::Utils;
use Test::More;

our @EXPORT_OK = qw(start_footage facevw ffmpeg film own_models portrait write_doubtful write_file);

# Returns the exit status, standard output and standard error.
sub facevw
{
	my @arguments = @_;
	IPC::Run::run([ 'facevw', @arguments ], \q{}, \my $output, \my $errors);
	return ($? >> 8, $output, $errors);
}

sub ffmpeg
{
	my @arguments = @_;
	system_or_bail(qw(ffmpeg -nostdin -loglevel error -y), @arguments);
	return;
}

sub portrait
{
	my ($person, $track) = @_;
	return "drawn/person0$person/track" . ($track // 1) . '/1.png';
}

# A video of 160 x 120 pixels at 8 frames a second, with the face's box near left 50, top 25.
sub film
{
	my ($name, $person, $seconds, @options) = @_;
	ffmpeg(qw(-framerate 8 -loop 1 -t), $seconds, '-i', portrait($person),
		qw(-vf pad=160:120:32:12:gray -pix_fmt yuv420p), @options, "file:$name");
	return;
}

# A photo of 288 x 96 pixels, with a face at the left that is so blurred that the detector doubts it.
sub write_doubtful
{
	my ($name) = @_;
	ffmpeg('-i', portrait(1, 2), '-vf', 'pad=288:96:0:0:gray,gblur=11.05', $name);
	return;
}

sub write_file
{
	my ($name, $bytes) = @_;
	unlink $name;
	append_to_file($name, $bytes);
	return;
}

# Copies the models into the folder "own", which facevw then uses, and writes the recognisers of
# small_models.py into "small". Returns the status and the output of the copying.
sub own_models
{
	my ($installed) = (facevw('models'))[1] =~ /\AIn (.*):$/m;
	$ENV{FACEVW_MODELS} = 'own';    ## no critic (RequireLocalizedPunctuationVars)
	system_or_bail(qw(/usr/bin/python3 -B), "$ENV{FACEVW_PROJECT}/test/tap/small_models.py", 'small');
	system_or_bail(qw(mkdir carried));
	system_or_bail('cp', (map { "$installed/$_" } qw(dlib.model dlib.onnx yunet.model yunet.onnx onnxruntime.model libonnxruntime.so)), 'carried');
	return join q{ }, facevw(qw(models install carried));
}

# Skips the whole test if it cannot run. Otherwise moves to a new folder, and returns a server.
sub start_footage
{
	my ($name, %options) = @_;
	my (undef, undef, $errors) = facevw(qw(ingest --dbname port=invalid absent));
	plan skip_all => 'needs a client built with FFmpeg' if $errors =~ /needs FFmpeg/;
	plan skip_all => 'needs the models, in a folder that all can read: make models'
		if $errors =~ /cannot read the model/;

	my $node = start_node($name, %options);
	$ENV{PGPORT} = $node->port;    ## no critic (RequireLocalizedPunctuationVars)
	chdir PostgreSQL::Test::Utils::tempdir() or die "chdir: $!\n";
	system_or_bail(qw(draw-faces drawn 6 2 1));
	return $node;
}

END { chdir '/' or die "chdir: $!\n" }

1;
