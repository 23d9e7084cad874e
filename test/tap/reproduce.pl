# make reproduce reads the layouts in which the papers' data sets are distributed.
use strict;
use warnings;

use Faces qw(start_node);
use PostgreSQL::Test::Utils;
use Test::More;

my $python = '/usr/bin/python3';
plan skip_all => 'needs the Python packages that "make reproduce" installs'
  if !-x $python || !IPC::Run::run([ $python, '-c', 'import matplotlib, PIL, psycopg' ], '2>', \my $ignored);

my $node = start_node('reproduce');
my $folder = PostgreSQL::Test::Utils::tempdir();
my $tests = "$ENV{FACEVW_PROJECT}/test";
my $bench = "$ENV{FACEVW_PROJECT}/src/tools/bench";
my @reproduce = ($python, "$bench/reproduce.py", '--output', "$folder/curves");
local $ENV{PYTHONPATH} = $bench;
local $ENV{MPLCONFIGDIR} = $folder;

system_or_bail('draw-faces', "$folder/faces", 6, 3, 2);
my ($read, $errors) = run_command([ $python, "$tests/tap/paper_layouts.py", "$folder/faces", $folder ]);
is("$errors$read\n", <<'END', 'each layout gives its people, its tracks and the very faces');
aligned_images_DB 6 18 36
cropped_faces 6 18 18
frame_images_DB 6 18 36
gt_db 6 18 18
END

$node->command_checks_all(
	[ @reproduce, "$folder/second" ],
	0,
	[
		qr/frame_images_DB \(6 people, 18 tracks, 36 frames\)/,
		qr/^\| lbp \| local \| 256 \(512,000\) \| 0\.\d+ \(0\.067\)/m,
		qr/^\| NN \| [01]\.\d+ \(0\.145\)/m,
		qr/^\| SIFT with the filter \| [\d.]+ \(48\.7\)/m,
		qr/Skipped: no ytf-long/
	],
	[],
	'the tables');
like(slurp_file("$folder/curves/papers-$_.svg"), qr/<svg.*(Published|NN|Gabor)/s, "the curves of $_")
  for qw(vocabulary tracks stills);

unlink "$folder/second/labels/lab002";
$node->command_fails_like([ @reproduce, "$folder/second/gt_db" ],
	qr/s01 has 3 pictures, but 2 files/, 'a lost label shifts no box');
append_to_file("$folder/second/frame_images_DB/Person_1.labeled_faces.txt", "1.3.jpg,0\n");
$node->command_fails_like([ @reproduce, "$folder/second" ],
	qr/cannot use the line '1\.3\.jpg,0'/, 'a broken line is named');
$node->command_fails_like([ @reproduce, "$folder/faces" ],
	qr/holds none of these folders: aligned_images_DB/, 'a folder without the sets');

done_testing();
