# Six sessions make every call of casework at once, in a seeded order: no deadlock, no internal
# error and no lost row. FACEVW_STRESS_CALLS lengthens the run, and FACEVW_SEED varies it.
use strict;
use warnings;

use Casework qw(start_casework sql_as);
use IPC::Run ();
use List::Util qw(sum0 uniq);
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_casework('casework_stress', 'deadlock_timeout = 100ms');
srand($ENV{FACEVW_SEED} // 14);

# The case "theft" is searched by embeddings, "album" by pixels. The case "spare" is closed and erased.
sql_as($node, 'postgres', <<'SQL');
GRANT facevw_manager, facevw_auditor TO investigator_1;
SELECT casework.open_case(name) FROM unnest('{album,spare}'::text[]) name;
SELECT casework.open_references('custody');
SELECT casework.assign(case_name, person, duty) FROM casework.cases, (VALUES
    ('investigator_1', 'investigator'), ('investigator_1', 'manager'), ('investigator_1', 'auditor'),
    ('reviewer_1', 'reviewer'), ('reviewer_2', 'reviewer')) staff (person, duty);
SELECT "face tools".facevw_train(name, 'SELECT track, image FROM frames', 'intensity', 32, seed)
FROM unnest('{pixels 1,pixels 2}'::text[]) WITH ORDINALITY books (name, n), CAST(n AS integer) seed;
SELECT "face tools".facevw_train('embeddings ' || n, format('SELECT embedding_of(%L) AS embedding', n)) FROM generate_series(1, 2) n;
SELECT casework_internal.open_gallery('album', 'intensity');
CREATE FUNCTION some_faces(n integer) RETURNS casework.frame[] LANGUAGE sql
RETURN ARRAY(SELECT casework.face('t' || n + substr(track, 8, 1)::integer, frame, image, embedding_of(left(track, 8), n || source), frame)
             FROM frames WHERE track ~ '[12]/track1');
GRANT SELECT ON frames TO PUBLIC;
SELECT casework.add_tracks(case_name, 's0', some_faces(0)) FROM casework.cases;
SELECT casework.grant_references('custody', 'theft'), casework.watch('theft', 'p', 'W-0', 'always', NULL, embedding_of('person01'), min_likeness => 0.5);
SQL
my $at_start = sql_as($node, 'postgres', 'SELECT sum(tracks) FROM casework.cases');

# A call's row "change|N" tells how many tracks it has added or taken away.
my $ask = q{CASE, 'p', 'W-NUMBER'};
my $search = q{(SELECT max(search) FROM casework.searches WHERE case_name = CASE AND question = 'search' AND NOT erased)};
my $ticket = '(SELECT min(ticket) FROM casework.review_queue)';
my $file = q{jsonb_build_object('source', 'file NUMBER', 'sha256', repeat('NUMBER', 64), 'status', 'complete', 'settings', '{}'::jsonb)};
my @calls = (
	(q{'change', casework.add_tracks(CASE, 'sNUMBER', some_faces(SERIAL))}) x 6,
	q{'change', tracks FROM casework_internal.add_faces(CASE, 'sNUMBER', NULL, NULL, NULL, NULL)},
	"facevw_internal.stage_faces(); SELECT 'change', tracks FROM casework_internal.add_file(CASE, $file)",
	"casework_internal.check_file(CASE, $file)",
	q{'change', 1, casework.add_face(CASE, 's0', 'face SERIAL', image, embedding_of('SERIAL')) FROM frames LIMIT 1},
	q{'change', 1, casework.split_track(CASE, TRACK, '{1}')},
	(q{'change', -casework.erase_source(CASE, 'sNUMBER', 'r')}) x 2,
	q{'change', -casework.erase_source(CASE, 'file NUMBER', 'r')},
	q{'change', -casework.erase_track(CASE, TRACK, 'r')},
	q{'change', -erased_tracks FROM casework.erase_expired()},
	q{'change', -casework.erase_case('spare', 'r')},
	q{casework.admit_source(CASE, repeat('NUMBER', 64), 'r')},
	q{casework.erase_searches(CASE, 'W-NUMBER', 'r')},
	q{casework.set_retention(CASE, now(), track => TRACK)},
	q{casework.place_hold(CASE, 'r', 's1')}, q{casework.release_hold(CASE, 's1')},
	q{casework.open_case('new NUMBER')}, q{casework.close_case('spare')}, q{casework.reopen_case('spare')},
	q{casework.assign(CASE, 'reader_1', 'reader')}, q{casework.unassign(CASE, 'reader_1')},
	q{casework_internal.gallery_model(CASE, NULL)}, q{casework_internal.finish_move('theft', 'next')},
	q{count(*) FROM casework_internal.frames_to_move(CASE, 'next', NULL, ARRAY(SELECT facevw_internal.face(track, source => digest, embedding => embedding_of(digest))
		FROM casework_internal.frames_to_move(CASE, 'next', NULL)))},
	q{casework_internal.open_gallery(CASE, NULL)}, q{casework.keep_apart(CASE, TRACK, TRACK)},
	q{casework.describe_source(CASE, 'sNUMBER', camera => 'c')}, q{casework.describe_track(CASE, TRACK, '{}')},
	("casework.request_review(search) FROM casework.search($ask, track => TRACK, candidates => 2) LIMIT 1") x 3,
	(map { "casework.$_($ask, track => TRACK, min_likeness => 0.5)" } qw(appearances best_per_person companions)),
	"casework.group_tracks($ask, 0.5)", "casework.in_both($ask, 's0', 's1', 0.5)", "casework.show_track($ask, TRACK)",
	"casework.watch($ask, 'wNUMBER', track => TRACK)", q{casework.unwatch(CASE, 'wNUMBER')}, "casework.check_watch_list($ask, 0.5)",
	q{casework_internal.search_gallery(CASE, image, embedding_of('x'), 2, 'p', 'W-NUMBER') FROM (TABLE frames LIMIT 1) f},
	q{casework_internal.gallery_model(CASE, NULL)}, q{casework_internal.finish_move(CASE, 'm')},
	q{count(*) FROM casework_internal.frames_to_move(CASE, 'm', NULL)},
	(q{casework.add_person(CASE, 'pNUMBER', ARRAY[TRACK])}) x 2, q{casework.describe_person(CASE, 'pNUMBER', metadata => '{}')},
	q{casework.link_track(CASE, 'pNUMBER', TRACK)}, q{casework.unlink_track(CASE, 'pNUMBER', TRACK)},
	q{casework.merge_persons(CASE, 'p1', 'pNUMBER')}, q{casework.split_person(CASE, 'pNUMBER', ARRAY[TRACK], 'pSERIAL')},
	q{casework.mark_track(CASE, TRACK, 'bystander')}, q{casework.erase_person(CASE, 'pNUMBER', 'r')},
	"casework.suggest_persons($ask, 0.5)", "casework.search($ask, person => 'pNUMBER')",
	"casework.watch($ask, 'vNUMBER', person => 'pNUMBER', min_likeness => 0.5)", q{casework.settle_hit(CASE, 'always', TRACK, 'dismissed')},
	q{casework.open_references('gallery NUMBER')}, q{casework.revoke_references('custody', 'theft')},
	(q{casework.grant_references('custody', 'theft')}) x 2, q{casework_internal.name_photo('custody', repeat('NUMBER', 64), 'pNUMBER', NULL)},
	(q{casework.request_review(search) FROM casework.search_references('theft', 'p', 'W-1', 'custody', (SELECT image FROM frames LIMIT 1), embedding_of('x')) LIMIT 1}) x 3,
	(q{'change', casework.add_tracks('custody', 'sNUMBER', some_faces(SERIAL))}, q{'change', -casework.erase_source('custody', 'sNUMBER', 'r')}) x 2,
	(map { "count(v::text) FROM casework.$_ v" } qw(persons timelines marks watch_hits galleries reference_results)),
	q{casework_internal.coverage(CASE)}, q{casework_internal.find_frame(CASE, TRACK, 0, 'p', 'W-NUMBER')},
	q{casework.describe_camera(CASE, 'c', 'gate', 'UTC', 'NUMBER s')}, "casework_internal.log_sheet($search, 'f')",
	"count(*) FROM casework_internal.hand_over($ask)", "casework_internal.log_manifest($search, 'ab')",
	"casework.browse($ask)", "casework.browse($ask, person => 'pNUMBER')", "casework.show_source($ask, 'file NUMBER', 0, 9)",
	"count(*) FROM casework.show_candidates($search)", "length(casework.show_probe($search))",
	"casework.show_search($search)", "length(casework.report($search))",
	q{'verified', casework.verify_log(CASE, casework.log_head(CASE))}, q{casework.log_problems(CASE)},
	(map { "count(v::text) FROM casework.$_ v" } qw(cases members sources tracks frames log searches results verdicts watch_list observations coverage)));
my @statements = (
	(map { "SET SESSION AUTHORIZATION investigator_1; SELECT $_;" } @calls),
	(map { "SET SESSION AUTHORIZATION reviewer_$_; SELECT casework.review($ticket, 'different');" } 1, 1, 2, 2),
	(map { "SET SESSION AUTHORIZATION reviewer_1; SELECT $_;" } "casework.review_pictures($ticket) IS NULL",
		"count(*) FROM casework.review_frames($ticket)", "casework.observe($ticket, 'ears', 'differ')",
		q{casework.amend_verdict(min(ticket), 'same', 'r') FROM casework.open_verdicts}),
	(map { "RESET SESSION AUTHORIZATION; SELECT casework.use_codebook('$_');" } 'pixels 1', 'pixels 2', 'embeddings 1', 'embeddings 2'),
	q{SET SESSION AUTHORIZATION investigator_1; CALL casework.purge('1 s');});

my $public = sql_as($node, 'postgres', q{SELECT proname FROM pg_proc WHERE pronamespace::regnamespace::text ~ '^casework(_internal)?$'});
is(join(q{ }, grep { "@statements" !~ /casework\w*\.$_\(/ } sort split /\n/, $public),
	'face purge_step spreadsheet_text', 'every call is made, but for two without effect and a step of purge');

my $serial = 0;

sub random_statement
{
	my $statement = $statements[ rand @statements ];
	my %value = (CASE => (qw('theft' 'album'))[ rand 2 ], NUMBER => 1 + int rand 3, SERIAL => $serial += 2);
	$statement =~ s/TRACK/sprintf '(SELECT track FROM casework.tracks WHERE case_name = CASE ORDER BY md5(track || %d) LIMIT 1)', rand 1e6/ge;
	return $statement =~ s/(CASE|NUMBER|SERIAL)/$value{$1}/gr;
}

my $folder = PostgreSQL::Test::Utils::tempdir();
my @sessions;
for my $session (0 .. 5)
{
	append_to_file("$folder/$session.sql", random_statement() . "\n") for 1 .. $ENV{FACEVW_STRESS_CALLS} // 150;
	push @sessions, IPC::Run::start([ qw(psql -XAtq -v VERBOSITY=verbose -v SHOW_CONTEXT=never -d), $node->connstr('postgres') ],
		'<', "$folder/$session.sql", '>', "$folder/$session.out", '2>', "$folder/$session.err");
}
$_->finish for @sessions;
my @outputs = map { slurp_file($_) } glob "$folder/*.out";
my @errors = map { slurp_file($_) } glob "$folder/*.err";

# These are the documented refusals: what a call names may be gone, held, closed or there already.
my @unexpected = grep { !/^ERROR:  (22023|23505: you have reviewed|42704: (?!codebook)|42710|55000|55006|P0002)/ }
	map { /^(?:ERROR|FATAL|PANIC|psql|server).*/mg } @errors;
is_deeply([ uniq @unexpected ], [], 'no deadlock and no internal error');
unlike("@outputs", qr/verified\|f/, 'the log verifies throughout');

my @changes = map { /^change\|(-?\d+)/mg } @outputs;
ok((grep { $_ > 0 } @changes) > 20 && (grep { $_ < 0 } @changes) > 5, 'tracks were added and erased');
is(sql_as($node, 'postgres', 'SELECT count(*) FROM casework.tracks'), $at_start + sum0(@changes), 'and none was lost');
is(sql_as($node, 'postgres', <<'SQL'), '0|0|0|t', 'counts, frames, words and the log agree');
CALL casework.purge();
SET search_path = casework_store, "face tools";
SELECT (SELECT count(*) FROM cases c WHERE tracks <> (SELECT count(*) FROM tracks WHERE case_id = c.case_id)),
       (SELECT count(*) FROM tracks t FULL JOIN (SELECT track_id, count(*) FROM frames GROUP BY 1) f USING (track_id)
        WHERE t.frames IS DISTINCT FROM f.count),
       (SELECT count(*) FROM tracks JOIN cases c USING (case_id) LEFT JOIN facevw_codebooks b ON b.name = c.codebook
        WHERE words[1] IS DISTINCT FROM b.tag OR b.tag IS NULL),
       (SELECT every(casework.verify_log(name)) FROM cases);
SQL

done_testing();
