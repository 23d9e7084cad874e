# The case that "make demo SERVE=yes" opens holds what the docs say, or the user's own footage.
use strict;
use warnings;

use Faces qw(start_node);
use Footage qw(start_footage film);
use IPC::Run ();
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_footage('worked_case');

sub work_case
{
	my ($faces) = @_;
	local $ENV{PGPORT} = $node->port;
	local $ENV{FACEVW_FACES} = $faces;
	IPC::Run::run([ "$ENV{FACEVW_PROJECT}/src/tools/demo/worked-case", 'a case' ], '>&', \my $output);
	is($? >> 8, 0, "exit status for '$faces'") or diag($output);
	return;
}

sub seen_by
{
	my ($login, $query) = @_;
	return $node->safe_psql('postgres', $query, extra_params => [ '--username', $login ]) =~ tr/\n/ /r;
}

work_case(q{});
is(seen_by('auditor', q{SELECT status FROM casework.coverage WHERE case_name = 'demo' ORDER BY 1}),
	'complete complete complete partial unreadable', 'two videos are damaged');
is(seen_by('reader', q{SELECT camera FROM casework.timelines WHERE person = 'Subject A' ORDER BY seen_at}),
	'Gate Door Till', 'the person who is sought passes three cameras');
is(seen_by('reader', q{SELECT count(*) FROM casework.results WHERE status = 'confirmed'}), 1, 'one is confirmed');
is(seen_by($_, 'SELECT count(*) FROM casework.review_queue'), 4, "$_ has tickets") for qw(reviewer_1 reviewer_2);
is(seen_by('investigator', 'SELECT camera, outcome FROM casework.watch_hits'), 'Till|waiting', 'a hit waits');
is(seen_by('manager', 'SELECT camera FROM casework.sources WHERE hold IS NOT NULL'), 'Door', 'a video is on hold');
is( seen_by('investigator', q{SELECT track FROM casework.search_references('demo', 'Test', 'W-17', 'custody',
		person => 'Subject A', candidates => 1)}),
	'R-0130', 'the references hold the person');

$node = start_node('own_footage');
my $own = q{-my 'own' $videos};
mkdir $own;
film("$own/$_.mp4", $_, 1) for 1, 2;
append_to_file("$own/notes.pdf", '%PDF-1.4');
work_case($own);
is(seen_by('investigator', 'SELECT count(*) FROM casework.timelines'), 2, 'own footage has suggested persons');

done_testing();
