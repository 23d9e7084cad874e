# The tutorial's commands work as they stand, and so do the other uses of --case with footage.
use strict;
use warnings;

use Digest::SHA qw(sha256_hex);
use File::Copy qw(copy);
use Footage qw(start_footage facevw ffmpeg film portrait);
use Manual qw(run_examples);
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_footage('tutorial');
film('gate.mp4', 1, 0.5);
ffmpeg((map { (qw(-framerate 8 -loop 1 -t 0.5 -i), portrait($_)) } 1, 4),
	'-filter_complex', 'hstack,pad=256:120:32:12:gray', qw(-pix_fmt yuv420p shop.mp4));
copy(portrait(1), 'suspect.png') or die "copy: $!\n";

my $printed = run_examples('docs/tutorial.md');
like($printed, qr/^North gate\|2024-07-01 .*\nShop\|/m, 'the suspect appears at both places');
like($printed, qr/^1\|Shop\|/m, 'with a companion');
like($printed, qr{^viewing/2\.mp4: OK$}m, 'the hand-over has both tracks');
is(scalar(() = slurp_file('suspect-a/timeline.csv') =~ /"Suspect A","confirmed"/g), 2, 'as confirmed');
like(slurp_file('suspect-a/verdicts.csv'), qr/suspect\.png.*"Observation","reviewer_1","ears"/, 'with what the reviewers said');
like($printed, qr/^t\n\z/m, 'the log verifies');
is(scalar(() = slurp_file('robbery.html') =~ /<span class="confirmed">/g), 2, 'the report has two confirmed candidates');

$node->safe_psql('postgres', q{SELECT casework.reopen_case('robbery')});
my @case = qw(-U investigator_1 --case robbery);
like((facevw('ingest', @case, 'gate.mp4'))[1], qr/ 0 tracks .*\(1 already there/, 'a rerun adds nothing');
like((facevw('ingest', @case, qw(--rate 8 gate.mp4)))[1], qr/ 0 tracks from 1 file/, 'nor do other settings');

my $track = $node->safe_psql('postgres', q{SELECT track FROM casework.tracks WHERE camera = 'G1'});
my @why = qw(--purpose p --authorisation a);
is((facevw('export', @case, $track))[0], 2, 'an export needs a purpose');
is((facevw('export', @case, @why, $track))[0], 0, 'a track leads back to its frame');
is((facevw('export', @case, @why, qw(-o other --source shop.mp4), $track))[0], 3, 'but not to another file');
like(slurp_file("$track.json"), qr{"source": ".*/gate.mp4"}, 'and names its source');

$node->safe_psql('postgres',
	q{SELECT casework.describe_source('robbery', source, camera => '=1+1') FROM casework.sources});
like((facevw('search', @case, @why, qw(--format csv --sheet sheet.html suspect.png)))[1],
	qr/,"?'=1\+1"?,/, 'a formula stays text in CSV');
is($node->safe_psql('postgres', q{SELECT action FROM casework.log WHERE purpose = 'p' ORDER BY started_at}),
	"export\nsearch\ncontact sheet", 'what has left is logged');
like(slurp_file('robbery.html'), qr{Probe file.*/suspect\.png.*${\ sha256_hex(slurp_file('suspect.png'))}.*pixels wide, left},
	'the report says where the probe came from');
is((facevw('search', @case, 'suspect.png'))[0], 2, 'a search needs a purpose');

film('yard.mp4', 2, 0.5);
facevw('ingest', @case, qw(--to 0.3 yard.mp4));
like((facevw('search', @case, qw(--purpose p --authorisation a suspect.png)))[2],
	qr/ 3, of which 1 read only in part/, 'a time range is not the whole source');

done_testing();
