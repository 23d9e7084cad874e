# A table and a case are galleries with the same rules, by embeddings and by pixels.
use strict;
use warnings;

use Footage qw(start_footage facevw film portrait);
use JSON::PP qw(decode_json);
use Test::More;

my $node = start_footage('footage_galleries');

sub sql
{
	my ($query) = @_;
	return $node->safe_psql('postgres', $query);
}

# Returns the exit status and the messages.
sub ingest
{
	my @arguments = @_;
	return join q{ }, facevw(qw(ingest --min-face 60), @arguments);
}

sub candidates
{
	my ($kind, $name) = @_;
	my @reason = $kind eq '--case' ? qw(--purpose p --authorisation W-1) : ();
	my (undef, $output, $errors) = facevw(qw(search --format json --min-face 60), $kind, $name, @reason, portrait(2, 2));
	return join("\n", map { "@{$_}{qw(source score hits face_size)}" } @{ decode_json($output) }),
		$errors =~ /(Files searched.*?still be there)/;
}

mkdir 'clips';
film("clips/$_.mp4", $_, 1) for 1 .. 4;
sql(q{CREATE EXTENSION facevw_casework CASCADE; SELECT casework.open_case(name) FROM unnest('{embedding,lbp}'::text[]) name});

for my $method (qw(embedding lbp))
{
	for my $kind (qw(--table --case))
	{
		like(ingest($kind, $method, '--method', $method, 'clips'), qr/^0 Ingested 4 tracks/, "$kind $method");
		like(ingest($kind, $method, qw(--rate 2 clips/1.mp4)), qr/^0 Ingested 0 tracks from 1 file/, 'a track is not repeated');
		like(ingest($kind, $method, qw(--method ldp clips)), qr/^3 .*by the method $method, not ldp/s, 'the method stays');
	}
	my @in_table = candidates('--table', $method);
	like($in_table[0], qr{\A\S*/2\.mp4 .*(\n.*){3}\z}, "$method: the right person comes first, and the list is full");
	like($in_table[1], qr/^Files searched: 4, of which 0/, 'with what was covered');
	is_deeply([ candidates('--case', $method) ], \@in_table, 'and a case gives the same') if $method eq 'embedding';
	like((candidates('--case', $method))[0], qr{\A\S*/2\.mp4 }, 'so does a case') if $method eq 'lbp';
}
is(sql(q{SELECT count(*) FROM lbp_tracks t WHERE words = (SELECT facevw_track('public.lbp_tracks', image) FROM lbp WHERE track = t.track)}),
	4, 'the words are those of the pictures');
like(ingest(qw(--table odd --method odd clips)), qr/^3 .*method "odd"/s, 'an unknown method');

for my $kind (qw(--table --case))
{
	facevw(qw(ingest --min-face 50 --to 0.5), $kind, 'lbp', 'clips');
	like((candidates($kind, 'lbp'))[1], qr/faces under 60 pixels/, "$kind: a closer look at a part does not count for the file");
	facevw(qw(ingest --min-face 50), $kind, 'lbp', 'clips');
	like((candidates($kind, 'lbp'))[1], qr/faces under 50 pixels/, 'but one at the whole does');
}

sql(q{SELECT casework.erase_source(case_name, source, 'r') FROM casework.sources WHERE source ~ '3.mp4'});
my $rerun = ingest(qw(--case embedding clips));
like($rerun, qr/^1 Ingested 0 tracks.*Kept out: 1 erased file.*3\.mp4: was erased/s, 'an erased file stays out');
sql('SELECT ' . ($rerun =~ /(casework\.admit_source.*)reason/)[0] . q{'a new warrant')});
like(ingest(qw(--case embedding clips)), qr/^0 Ingested 1 track/, 'until it is admitted');
sql(q{SELECT casework.erase_track(case_name, track, 'r') FROM casework.tracks WHERE source ~ '4.mp4'});
like(ingest(qw(--case embedding --rate 3 clips/4.mp4)), qr/^1 Ingested 0 tracks.*bring back an erased track/s,
	'other settings do not bring an erased track back');

for my $try ([ '0.1.0', qr/ALTER EXTENSION facevw UPDATE/ ], [ '0.10.0', qr/update the client/ ])
{
	sql("UPDATE pg_extension SET extversion = '$try->[0]' WHERE extname = 'facevw'");
	like(ingest('clips'), qr/^3 .*version \Q$try->[0]\E.*$try->[1]/, "an extension of version $try->[0]");
}

done_testing();
