# Galleries of several models: they are kept apart, have false-positive rates, and can be moved.
use strict;
use warnings;

use Footage qw(start_footage facevw ffmpeg film own_models portrait);
use JSON::PP qw(decode_json);
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_footage('models_galleries');

sub sql
{
	my ($query, $user) = @_;
	return $node->safe_psql('postgres', $query, $user ? (extra_params => [ '-U', $user ]) : ());
}

sub outcome
{
	my @arguments = @_;
	return join q{ }, facevw(@arguments);
}

sql('CREATE EXTENSION facevw');
my $dlib = q{'dlib_face_recognition_resnet_model_v1'};
is( sql(qq{SELECT bool_and(rate <= last AND rate BETWEEN 1e-15 AND 1), min(rate) < 1e-6, max(rate) FROM (
		SELECT rate, lag(rate) OVER (ORDER BY step) AS last FROM generate_series(-1000, 1000) step,
		facevw_stranger_rate($dlib, step / 1000.0, 100, 100) rate) rates}), 't|t|1', 'the rate falls as the score rises');
is( sql(qq{SELECT tiny > mixed AND mixed > large, mixed = facevw_stranger_rate($dlib, 0.94, 100, 20),
		tiny = facevw_stranger_rate($dlib, 0.94), facevw_stranger_rate('other', 0.94)
		FROM facevw_stranger_rate($dlib, 0.94, 20, 20) tiny, facevw_stranger_rate($dlib, 0.94, 20, 100) mixed,
		     facevw_stranger_rate($dlib, 0.94, 100, 100) large}), 't|t|t|', 'and is highest for small faces');
is( sql(qq{SELECT bool_and(facevw_internal.model_fpir($dlib, score, 100, 100, tracks) BETWEEN 1e-15 AND 1)
		FROM generate_series(0.86, 0.87, 0.0001) score, unnest('{1,60,100,1000,1000000000}'::bigint[]) tracks}),
	't', 'a list of any length has rates where nearly every stranger scores as high');

own_models();
facevw(qw(models install small/colours.model));
mkdir 'clips';
film("clips/$_.mp4", $_, 1) for 1 .. 3;
sql('CREATE EXTENSION facevw_casework CASCADE; CREATE ROLE ann LOGIN IN ROLE facevw_manager, facevw_investigator;
	CREATE ROLE bob LOGIN IN ROLE facevw_investigator');
sql(q{SELECT casework.open_case('c'); SELECT casework.assign('c', who, 'investigator') FROM unnest('{ann,bob}'::text[]) who},
	'ann');

for my $gallery ([ 'table', 'frames', [] ],
	[ 'case', 'casework_store.frames', [qw(--case c -U ann)], qw(--purpose test --authorisation A1) ])
{
	my ($kind, $frames, $where, @reasons) = @$gallery;
	my @search = ('search', @$where, @reasons, qw(--format json));
	my @move = (qw(models move), @$where);
	my $first = sub { decode_json((facevw(@search, portrait($_[0])))[1])->[0] };
	my $lengths = "SELECT string_agg(DISTINCT cardinality(embedding)::text, ' '), count(*) FROM $frames";

	facevw('ingest', @$where, 'clips');
	my $before = $first->(2);
	like($before->{source}, qr/2\.mp4/, "$kind: found with the default model");
	ok($before->{false_positive_rate} > 0 && $before->{false_positive_rate} < 0.01 && !$before->{calibrated},
		"$kind: with a false-positive rate, though nothing is calibrated");
	ok($before->{quality} > 0.5, "$kind: and with the face's quality");
	like(outcome(@search, portrait(5)), qr/"false_positive_rate": (?:0\.\d|1).*public footage/s,
		"$kind: a stranger's list says where the rates come from");
	like(outcome(@$_, qw(--model colours), portrait(4)), qr/\A3 .*of model "colours\@\w+", not "dlib_/s,
		"$kind: $_->[0] refuses another model") for [ 'ingest', @$where ], \@search;

	# The move fails at its last step, as if it had been interrupted there.
	sql(qq{CREATE OR REPLACE FUNCTION public.interrupt() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''stop''; END';
		CREATE TRIGGER interrupt BEFORE UPDATE OF embedding ON $frames FOR EACH ROW EXECUTE FUNCTION interrupt()});
	like(outcome(@move, qw(--model colours)), qr/\A3 .*stop/s, "$kind: an interrupted move");
	sql("DROP TRIGGER interrupt ON $frames");
	is($first->(2)->{score}, $before->{score}, "$kind: leaves the gallery as it was");
	facevw('ingest', @$where, portrait(4));
	is(sql($lengths), '128|13', "$kind: and open to the old model");
	like(outcome(@move, qw(--model colours)), qr/\A0 Moved .* 13 frames, of which 12 were done earlier/,
		"$kind: it goes on where it stopped");

	facevw('ingest', @$where, portrait(5));
	is(sql($lengths), '192|14', "$kind: ingest follows the gallery's model");
	my $after = $first->(2);
	is($after->{track}, $before->{track}, "$kind: so does search, and tracks keep their names");
	is($after->{false_positive_rate}, undef, "$kind: the old model's rates are not used");
	like(outcome(@move, qw(--model colours)), qr/\A0 .*already/, "$kind: a second move has nothing to do");

	rename 'own/colours.model', 'own/colours.away' or die "rename: $!\n";
	like(outcome(@search, portrait(1)), qr/\A3 .*model colours\@\w+, which is not in own/, "$kind: a missing model");
	like(outcome(@move, qw(--model dlib)), qr/\A0 Moved/, "$kind: the move back needs only the new one");
	cmp_ok(abs($first->(2)->{score} - $before->{score}), '<', 0.01, "$kind: and gives the old scores");
	rename 'own/colours.away', 'own/colours.model' or die "rename: $!\n";
}

ffmpeg('-i', portrait(6), qw(-vf gblur=6 blurred.png));
facevw(qw(ingest blurred.png));
like(outcome(qw(search blurred.png)), qr/^ +1 .* poor .*blurred\.png\n +2 (?!.*poor)/m, 'a poor face is listed, and marked');

is(sql(q{SELECT count(*) FROM pg_indexes WHERE tablename = 'frames_tracks' AND indexdef ~ 'USING facevw'}), 1,
	'a moved table has its exact index');
is(sql(q{SELECT count(*) FROM casework.log WHERE action = 'move model'}, 'ann'), 2, 'moves are logged');
like(outcome(qw(models move --case c -U bob --model colours)), qr/\A3 .*manager|\A3 .*permission denied/s, 'and need a manager');
my $watch = q{SELECT casework.watch('c', 'test', 'A1', 'w', track => (SELECT track FROM casework.tracks WHERE source ~ '2.mp4')};
sql("$watch)", 'ann');
like(outcome(qw(models move --case c -U ann --model colours)), qr/\A3 .*watch "w"/s, 'a watch of the old model stops a move');
sql(q{INSERT INTO frames (track, embedding) VALUES ('own', array_fill(1, '{128}'))});
like(outcome(qw(models move --model colours)), qr/\A3 .*track "own"/s, 'so does a frame that ingest did not store');

sql(q{SELECT casework.unwatch('c', 'w')}, 'ann');
facevw(qw(models move --case c -U ann --model colours));
like(($node->psql('postgres', "$watch)", extra_params => [qw(-U ann)]))[2], qr/ERROR: .*no default for the model colours/,
	'a watch that nothing could be checked against is refused');
sql("$watch, min_likeness => 0.8)", 'ann');
film('again.mp4', 2, 2);
facevw(qw(ingest --case c -U ann again.mp4));
like(sql('SELECT source FROM casework.watch_hits', 'ann'), qr/\A\S*again\.mp4\z/, 'and one with a threshold is checked');

sql(q{UPDATE frames SET embedding[frame] = 1 WHERE frame IS NOT NULL;
	UPDATE frames SET face_quality = CASE frame WHEN 1 THEN 1 ELSE 0.25 END WHERE frame IS NOT NULL});
is( sql(q{SELECT bool_and(mean_embedding = weighted), bool_or(mean_embedding <> plain) FROM frames_tracks
		JOIN (SELECT track, facevw_embedding(embedding, face_quality) AS weighted, facevw_embedding(embedding) AS plain
		      FROM frames GROUP BY 1) f USING (track)}), 't|t', q{a track's embedding is weighted by quality});

done_testing();
