# The demo ends with a candidate list, whatever the folder's layout.
use strict;
use warnings;

use Faces qw(start_node);
use File::Copy qw(copy);
use IPC::Run ();
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('demo');
local $ENV{PGPORT} = $node->port;
chdir PostgreSQL::Test::Utils::tempdir() or die "chdir: $!\n";

my $runs = 0;

# Returns all that the demo printed, and its candidates, best first.
sub demo
{
	my ($folder, $expected_status) = @_;
	my $database = 'demo' . ++$runs;
	$node->safe_psql('postgres', "CREATE DATABASE $database");
	local $ENV{PGDATABASE} = $database;
	local $ENV{FACEVW_FACES} = $folder;
	IPC::Run::run([ "$ENV{FACEVW_PROJECT}/src/tools/demo/run" ], '>&', \my $output);
	is($? >> 8, $expected_status, "exit status for '$folder'") or diag($output);
	return ($output, $output =~ /^ +\d+ \| (.*?) +\| +\d+ \| +[-.e\d]+$/mg);
}

my ($output, @candidates) = demo(q{}, 0);
like($output, qr/faces are synthetic.*facevw_train.*facevw_search.*\nTime: /s, 'SQL and time');
is(scalar @candidates, 10, 'ten candidates');
like("@candidates", qr{^person01/track1 person01/}, 'its own track, then another of the person');

system_or_bail(qw(draw-faces drawn 3 1 2));
my $flat = q{-my 'own' $photos};
mkdir $flat;
for my $person (1 .. 3)
{
	copy("drawn/person0$person/track1/$_.png", "$flat/$person-$_.png") for 1, 2;
}
append_to_file("$flat/0.png", "\x89PNG");
($output, @candidates) = demo($flat, 0);
like($output, qr/^facevw: 0\.png: /m, 'a bad image is named');
is($candidates[0], '1-2.png', 'a few loose photos are a track each');

($output, @candidates) = demo('drawn/person01', 0);
is_deeply(\@candidates, ['track1/2.png'], 'two images are enough');

mkdir 'empty';
like((demo('empty', 1))[0], qr/at least two usable/, 'a folder without images');
like((demo('absent', 1))[0], qr/No such file/, 'a missing folder');

chdir '/' or die "chdir: $!\n";
done_testing();
