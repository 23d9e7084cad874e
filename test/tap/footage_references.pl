# A reference gallery is loaded from a folder and a CSV file, and searched from a case.
use strict;
use warnings;

use Encode qw(decode encode);
use Footage qw(start_footage facevw ffmpeg portrait write_file);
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

my (undef, $output) = facevw(qw(search --format json --min-face 60 --case theft --purpose p --authorisation W-1),
	qw(--references custody), portrait(2, 2));
like(join(q{ }, map { $_->{track} } @{ decode_json($output) }), qr/\AC-2 C-[13] C-[13]\z/, 'a photo finds each person once');

done_testing();
