# After an erasure and a purge, no data file holds anything of the erased track.
use strict;
use warnings;

use Casework qw(start_casework sql_as);
use File::Find qw(find);
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_casework('casework_purge');
my $folder = PostgreSQL::Test::Utils::tempdir();

# The name is put together in SQL, so that no catalog holds it. A chosen codebook keeps the words as they are.
# The track is in a case of embeddings, and in one of pixels, whose words are in an index.
sql_as($node, 'postgres', <<'SQL');
SELECT "face tools".facevw_train('chosen', $$SELECT embedding_of(n::text) AS embedding FROM generate_series(1, 50) n$$);
SELECT "face tools".facevw_train('pixels', $$SELECT image FROM frames WHERE track !~ 'person04'$$);
SELECT casework.use_codebook('chosen'), casework.use_codebook('pixels'), casework.open_case('album');
CREATE ROLE manager_1 LOGIN IN ROLE facevw_manager;
SELECT casework.assign(case_name, 'manager_1', 'manager') FROM casework.cases;
SELECT casework.add_tracks('theft', 'kept', array_agg(face)) FROM faces WHERE track !~ 'person04';
SELECT casework.add_tracks('theft', 'kept', ARRAY[casework.face('Erased' || 'Name', 1, image, embedding_of('erased'))])
FROM faces WHERE track ~ 'person04' LIMIT 1;
SELECT casework.add_tracks('album', 'kept', ARRAY[casework.face('pixels', 1, image)]) FROM faces WHERE track ~ 'person04' LIMIT 1;
SELECT casework.open_case('whole'), casework.assign('whole', 'manager_1', 'manager'), casework.describe_camera('whole', 'ErasedCamera');
CREATE TEMPORARY TABLE probe AS SELECT image FROM frames WHERE track ~ 'person01' LIMIT 1;
DROP TABLE frames CASCADE;
SELECT casework.describe_track('theft', 'ErasedName', '{"note": "ErasedNote"}');
SELECT casework.request_review(search, '{1}')
FROM casework.search('theft', 'p', 'W-1', (SELECT image FROM probe), embedding_of('erased', 'b')) LIMIT 1;
SELECT casework.search('theft', 'p', 'W-1', track => 'ErasedName');
SELECT casework.watch('theft', 'p', 'W-1', 'ErasedWatch', track => 'ErasedName');
SELECT casework.add_person('theft', 'ErasedLabel', '{ErasedName}', '{"note": "ErasedAlias"}');
SELECT casework.watch('theft', 'p', 'W-1', 'kept', embedding => embedding_of('erased', 'd'), min_likeness => 0.9);
SELECT casework.check_watch_list('theft', 'p', 'W-1', 0.9);
SELECT casework.settle_hit('theft', 'kept', 'ErasedName', 'dismissed', 'ErasedOutcome');
SELECT casework.open_references('custody'), casework.add_tracks('custody', 'photo', ARRAY[casework.face('one', embedding => embedding_of('known'))]),
       casework.describe_source('custody', 'photo', metadata => '{"name": "ErasedParticular"}'),
       casework.add_person('custody', 'ErasedReference', '{one}'), casework.grant_references('custody', 'theft');
SELECT casework.search_references('theft', 'p', 'W-1', 'custody', track => 'person01/track1');
SET SESSION AUTHORIZATION reviewer_1;
SELECT casework.observe(ticket, 'ears', 'ErasedObservation'), casework.review(ticket, 'same', 'ErasedWithdrawn'),
       casework.amend_verdict(ticket, 'same', 'ErasedVerdict') FROM casework.review_queue;
RESET SESSION AUTHORIZATION;
ANALYZE;
SQL

my ($image, $embedding, $signature, $raw, $words, $own_words, $mean) = split /\|/, sql_as($node, 'postgres', <<'SQL');
SELECT encode(substr(image, 600, 32), 'hex'), encode(substr(array_send(frames.embedding), 21, 64), 'hex'),
       right(signature::text, 64), right(raw_signature::text, 64), array_to_string(words[2:9], ','),
       (SELECT array_to_string(words[20:], ',') FROM casework_store.tracks WHERE name = 'pixels'),
       encode(substr(array_send(tracks.embedding), 21, 64), 'hex')
FROM casework_store.tracks JOIN casework_store.frames USING (track_id) WHERE name = 'ErasedName'
SQL
my %traces = (
	crop => pack('H*', $image),
	embedding => pack('L*', unpack '(x4 N)*', pack 'H*', $embedding),
	'mean embedding' => pack('L*', unpack '(x4 N)*', pack 'H*', $mean),
	signature => pack('H*', $signature),
	'raw signature' => pack('H*', $raw),
	words => pack('l*', split /,/, $words),
	map { lc $_ => "Erased$_" } qw(Name Note Watch Label Alias Outcome Reference Particular Verdict Withdrawn Observation Camera));

sub traces_found
{
	my $index = sql_as($node, 'postgres', q{CHECKPOINT; SELECT pg_relation_filepath('casework_store.tracks_by_image')});
	my %found;
	my $search_file = sub {
		return if !-f;
		my $bytes = slurp_file($_);
		$found{$_} = 1 for grep { index($bytes, $traces{$_}) >= 0 } keys %traces;
	};
	find($search_file, map { $node->data_dir . "/$_" } qw(base global));

	# In the entry tree, a word follows the size of its tuple and a count of one posting.
	my $entries = slurp_file($node->data_dir . "/$index");
	$found{'index keys'} = 1 if grep { $entries =~ /[\x10\x18]\x00\Q${\ pack 'l', $_}\E/ } split /,/, $own_words;
	return [ sort keys %found ];
}

is_deeply(traces_found(), [ sort 'index keys', keys %traces ], 'the search of the files finds all that is stored');

# A search beside the erasure still sees the track, and saves it as a result.
my $connection = $node->connstr('postgres');
append_to_file("$folder/search.sql",
	q{SELECT casework.search('theft', 'p', 'W-1', embedding => embedding_of('erased', 'c'));});
sql_as($node, 'postgres', <<"SQL");
SELECT casework.erase_person('custody', 'ErasedReference', 'acquitted');
BEGIN;
SELECT casework.erase_track('theft', 'ErasedName', 'a bystander'), casework.erase_track('album', 'pixels', 'the same'),
       casework.erase_case('whole', 'the same');
\\! psql -Xq -d "$connection" -f $folder/search.sql
COMMIT;
VACUUM;
SQL
is(sql_as($node, 'postgres', q{SELECT count(*) FROM casework_store.results WHERE track = 'ErasedName'}), 1, 'the race happened');
is(sql_as($node, 'postgres', q{SELECT casework.verify_log('theft')}), 't', 'and the log verifies before the purge');
ok((grep { $_ eq 'index keys' } @{ traces_found() }), 'VACUUM leaves words in the index');

like(sql_as($node, 'postgres', <<"SQL"), qr/older transaction can still see/, 'the purge does not pass an old snapshot');
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT 1;
\\! psql -X -d "$connection" -U manager_1 -c "CALL casework.purge('0.2 s')" 2>&1
SQL

sql_as($node, 'manager_1', 'CALL casework.purge()');
is_deeply(traces_found(), [], 'nothing is left after the purge');
is(sql_as($node, 'postgres', <<'SQL'), "person01/track2\nt", 'the rest can be searched, and the log verifies');
SELECT track FROM casework.search('theft', 'p', 'W-1', track => 'person01/track1', candidates => 1);
SELECT casework.verify_log('theft');
SQL

done_testing();
