# A reference gallery is loaded from a folder and a CSV file, and searched from a case.
use strict;
use warnings;

use Encode qw(decode encode);
use Footage qw(start_footage facevw ffmpeg own_models portrait write_file);
use JSON::PP qw(decode_json);
use Test::More;

my $node = start_footage('footage_references');
$node->safe_psql('postgres', <<'SQL');
CREATE EXTENSION facevw_casework CASCADE;
SELECT casework.open_case('theft'), casework.open_references('custody'), casework.grant_references('custody', 'theft');
SQL
mkdir 'photos';
ffmpeg('-i', portrait($_), "photos/$_.png") for 1 .. 3;
ffmpeg('-i', portrait(2, 2), 'photos/2b.png');
ffmpeg(qw(-f lavfi -i color=gray:96x96 -frames:v 1 photos/blank.png));

sub load
{
	my ($bytes, $gallery) = @_;
	write_file('people.csv', $bytes);
	return join q{ }, facevw(qw(ingest --min-face 60 --names people.csv --case), $gallery // 'custody', 'photos');
}

sub stored
{
	return $node->safe_psql('postgres', <<'SQL');
SELECT person, substring(source FROM '[^/]*$'), metadata FROM casework.timelines JOIN casework.sources USING (case_name, source) ORDER BY 2
SQL
}

my $clean = qq{file,person,name\n1.png,C-1,"Doe, J\xc3\xbcrgen"\n2.png,C-2,\n2b.png,C-2,\n3.png,C-3,"two\nlines"\n};
like(load("$clean\nabsent.png,C-4\r\n1.png,\n1.png,C-1,a,b\n"),
	qr/^3 .*line 8: \S+absent.png cannot.*line 9: the person is missing.*line 10: "b" is in a column.*nothing was loaded/s,
	'each bad row is named by its line');
like(load($clean =~ s/\xc3\xbc/\xfc/r), qr/^3 .*line 2: the text is not UTF-8/, 'so is another encoding');
like(load(qq{${clean}1.png,"C-1\n2.png,C-2\n}), qr/^3 .*line 7: a quotation mark/, 'and an open quotation');
like(load("photo,id\n1.png,C-1\n"), qr/^3 .*line 1: the first row must name/, 'the header is required');
like(load($clean, 'theft'), qr/^3 .*not a reference gallery/, 'a case is refused');
is($node->safe_psql('postgres', 'SELECT count(*) FROM casework.sources'), 0, 'none of these has loaded anything');

like(load($clean), qr/^0 Ingested 4 tracks.*Named 4 of 4/s, 'a clean file loads');
my $expected = qq[C-1|1.png|{"name": "Doe, J\xc3\xbcrgen"}\nC-2|2.png|{}\nC-2|2b.png|{}\nC-3|3.png|{"name": "two\\nlines"}];
is(stored(), $expected, 'with its labels and its other columns');

my $semicolons = $clean =~ s/,(?! )/;/gr;
my %saved = (
	'a byte-order mark, semicolons and empty rows' => "\xef\xbb\xbf;;\r\n" . $semicolons =~ s/;\n/;\r\n\r\n;;\r\n/gr,
	'a declared separator, and no last line end' => "sep=;\n" . $semicolons =~ s/\n\z//r,
	'UTF-16 with tabs' => encode('UTF-16', decode('UTF-8', $semicolons =~ tr/;/\t/r)));
for my $form (sort keys %saved)
{
	like(load($saved{$form}), qr/^0 .*Named 4 of 4/s, $form);
	is(stored(), $expected, 'changes nothing');
}
like(load("file,person\nblank.png,C-4\n1.png,C-5\n"), qr/^1 .*line 2: .*no face.*line 3: .*as person "C-1"/s,
	'a photo without a face, and one of another person, are named by their lines');

# The people that a photo finds, or the error.
sub found
{
	my (undef, $output, $errors) = facevw(qw(search --format json --min-face 60 --case theft --purpose p),
		qw(--authorisation W-1 --references custody), portrait(2, 2));
	return $output ? join(q{ }, map { $_->{track} } @{ decode_json($output) }) : $errors;
}

my $each_once = qr/\AC-2 C-[13] C-[13]\z/;
like(found(), $each_once, 'a photo finds each person once');

own_models();
facevw(qw(models install small/colours.model));
facevw(qw(ingest --min-face 60 --case theft), portrait(1));
my $by_track = q{SELECT track FROM casework.search_references('theft', 'p', 'W-1', 'custody',
	track => (SELECT track FROM casework.tracks WHERE case_name = 'theft'), candidates => 1)};
my $first_search = $node->safe_psql('postgres', q{SELECT search FROM casework.searches WHERE case_name = 'theft'});
my $show_first = "SELECT place, track, similarity, fpir FROM casework.show_search('$first_search')";
my $saved = $node->safe_psql('postgres', $show_first);

is((facevw(qw(models move --model colours --case theft)))[0], 0, 'a case that has a gallery moves to another model');
like($_, qr/"custody" is searched by dlib\w+, and case "theft" by colours/, 'and is not compared with it')
	for found(), ($node->psql('postgres', $by_track))[2];
is((facevw(qw(models move --model colours --case custody)))[0], 0, 'until the gallery has moved too');
like(found(), $each_once, 'the grant still holds');
is($node->safe_psql('postgres', $by_track), 'C-1', q{the case's tracks find their people});
is(stored(), $expected, 'who keep their labels and photos');
is($node->safe_psql('postgres', $show_first), $saved, 'and a saved answer stays as it was');

done_testing();
