# The SQL in the manual's pages works as it stands, and their links lead somewhere.
use strict;
use warnings;

use Faces qw(start_node load_synthetic);
use File::Basename qw(dirname);
use Manual qw(run_queries);
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('manual');
load_synthetic($node, 100, 2, 1);
$node->safe_psql('postgres', <<'SQL');
CREATE EXTENSION facevw;
ALTER TABLE frames ADD person integer;
UPDATE frames SET person = substring(track FROM '\d+')::integer;
UPDATE frames SET track = format('cam%s/%s', right(track, 1), person);
SELECT facevw_train('street', 'SELECT track, image FROM frames', method => 'lbp', vocabulary => 1600);
CREATE TABLE tracks AS
SELECT track, facevw_track('street', image) AS words, facevw_signature('street', image) AS signature
FROM frames GROUP BY track;
CREATE TABLE people AS SELECT track, person FROM frames;
SQL
my $photo = q{SELECT encode(image, 'base64') AS photo FROM frames WHERE track = 'cam1/5' \gset};

# One person has 50 tracks, and nine have one each.
my $printed = run_queries($node, 'docs/searching.md', <<"SQL");
$photo
BEGIN;
DELETE FROM people WHERE person > 10 OR track LIKE 'cam2/%';
INSERT INTO tracks SELECT 'often/' || n, words, signature FROM tracks, generate_series(1, 49) n WHERE track = 'cam2/5';
INSERT INTO people SELECT track, 5 FROM tracks WHERE track LIKE 'often/%';
SQL
my @people = (split /\n/, $printed)[ -10 .. -1 ];
is($people[0], '5|cam1/5|1', 'the person with many tracks comes first, by the best');
is(scalar(grep { m{^(\d+)\|cam1/\1\|} } @people), 10, 'and the nine others follow');

like(run_queries($node, 'docs/indexing.md', "$photo\nBEGIN;"), qr{^cam1/5\|\d+\n.*^6(?:\n|\z)}ms,
	'the query finds the probe, and the rank is as the page says');
run_queries($node, 'docs/evaluation.md', q{});

like(run_queries($node, 'docs/casework.md', <<'SQL'), qr/\|unreviewed\|\|the shop\|data:image/, 'results join their sources');
CREATE EXTENSION facevw_casework;
SELECT casework.open_case('robbery'), casework.use_codebook('street');
SELECT casework.add_tracks('robbery', left(track, 4), array_agg(casework.face(track, frame, image)))
FROM frames WHERE person < 4 GROUP BY left(track, 4);
SELECT casework.describe_source('robbery', 'cam2', 'S1', metadata => '{"owner": "the shop"}');
SQL
like(run_queries($node, 'docs/audit.md', q{}), qr/\At$/m, 'the log verifies');
like(run_queries($node, 'docs/developing.md', q{}), qr/\A\\x00000001fffffff9(?:00000001){2}0000000a00000001/,
	'the binary form is as the page says');

like(run_queries($node, 'docs/embeddings.md', <<'SQL'), qr/^3\|0$/m, 'the nearest embedding is the probe itself');
CREATE TEMPORARY TABLE faces AS
SELECT id, id % 5 AS camera, id / 4 AS track, ARRAY[sin(id), cos(id * id), 1]::real[] AS embedding
FROM generate_series(1, 200) id;
CREATE TEMPORARY TABLE watches AS SELECT 'watch ' || id AS name, embedding AS probe, 0.01 AS radius FROM faces LIMIT 3;
SELECT embedding AS probe FROM faces WHERE id = 3 \gset
SQL

sub anchors_of
{
	my ($file) = @_;
	return map { lc =~ s/[^\w -]//gr =~ tr/ /-/r } slurp_file($file) =~ /^#+ (.*)$/gm;
}

my @broken;
for my $page ("$ENV{FACEVW_PROJECT}/README.md", glob "$ENV{FACEVW_PROJECT}/docs/*.md")
{
	for my $link (slurp_file($page) =~ /\]\(([\w.\/-]*\.md(?:#[\w-]+)?|#[\w-]+)\)/g)
	{
		my ($file, $anchor) = split /#/, $link;
		$file = $file ? dirname($page) . "/$file" : $page;
		push @broken, "$page: $link" if !-f $file || $anchor && !grep { $_ eq $anchor } anchors_of($file);
	}
}
is("@broken", q{}, 'every link has its page and heading');

done_testing();
