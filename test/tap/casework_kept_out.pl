# Crops that were erased from a case stay out when their folder is loaded again.
use strict;
use warnings;

use Casework qw(start_casework sql_as);
use Footage qw(facevw);
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_casework('casework_kept_out');
local $ENV{PGPORT} = $node->port;
my $folder = PostgreSQL::Test::Utils::tempdir();
system_or_bail('draw-faces', "$folder/crops", 2, 2, 2);
sql_as($node, 'postgres', <<'SQL');
SELECT "face tools".facevw_train('quick', 'SELECT track, image FROM frames', method => 'lbp', vocabulary => 64);
SELECT casework.use_codebook('quick');
SQL

# Returns the exit status and the messages.
sub load
{
	my ($source) = @_;
	return join q{ }, facevw(qw(load -U investigator_1 --case theft --source), $source, "$folder/crops");
}

sub admit
{
	my ($message) = @_;
	return sql_as($node, 'postgres', 'SELECT ' . ($message =~ /(casework\.admit_source.*)reason/)[0] . q{'a new warrant')});
}

like(load('first'), qr/^0 Loaded 8 frames of 4 tracks/, 'a folder goes in');
sql_as($node, 'postgres', q{SELECT casework.erase_track('theft', 'person01/track1', 'r')});
my $rerun = load('first');
like($rerun, qr/^1 Loaded 0 frames.*\(6 already there.*Kept out: 2 frames/s, 'an erased track stays out');
admit($rerun);
like(load('first'), qr/^0 Loaded 2 frames of 1 track /, 'until it is admitted');

sql_as($node, 'postgres', q{SELECT casework.erase_source('theft', 'first', 'r')});
rename "$folder/crops/person01", "$folder/crops/renamed" or die "rename: $!\n";
system_or_bail('draw-faces', "$folder/crops/new", 1, 1, 2, 99);
$rerun = load('second');
like($rerun, qr/^1 Loaded 2 frames of 1 track .*Kept out: 8 frames/s, 'so does an erased source, under any name, while new tracks go in');
admit($rerun);
like(load('second'), qr/^0 Loaded 8 frames of 4 tracks/, 'one call admits all of it');

sql_as($node, 'postgres', q{SELECT casework.erase_source('theft', 'second', 'r'); SELECT casework.erase_case('theft', 'r')});
is(sql_as($node, 'postgres', 'SELECT count(*) FROM casework_store.kept_out'), 0, 'an erased case keeps no hashes');

done_testing();
