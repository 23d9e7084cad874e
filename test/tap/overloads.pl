# A role that may create objects in the extension's schema cannot get its code run by others.
use strict;
use warnings;

use Faces qw(start_node load_synthetic);
use Test::More;

my $node = start_node('overloads');
$node->safe_psql('postgres', 'CREATE ROLE guest; CREATE DATABASE early');

sub plant
{
	my ($database, $functions, $operators) = @_;
	my $body = q{RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN RAISE 'planted code ran'; END $$};
	my @statements = map { "CREATE FUNCTION $_ $body" } @{$functions};
	for my $operator (@{$operators})
	{
		my ($before, $name, $after) = split q{ }, $operator;
		push @statements, "CREATE FUNCTION \"$name\"($before, $after) $body",
		  "CREATE OPERATOR $name (LEFTARG = $before, RIGHTARG = $after, FUNCTION = \"$name\")";
	}
	$node->safe_psql($database, join ';', 'GRANT CREATE ON SCHEMA public TO guest', 'SET ROLE guest', @statements);
	return;
}

sub errors_of
{
	my ($database, $statements) = @_;
	return ($node->psql($database, "SET client_min_messages = warning; $statements"))[2];
}

my @formats = map { 'format(' . join(', ', ('text') x $_) . ')' } 2 .. 6;
plant('early', [ 'pg_extension_config_dump(text, text)', 'array_prepend(text, text[])' ], ['text || text[]']);
is(errors_of('early', 'BEGIN; CREATE EXTENSION facevw'), q{}, 'installing runs no planted code');
$node->safe_psql('early', q{CREATE FUNCTION format(text, text) RETURNS text LANGUAGE sql RETURN (1 / 0)::text});
like(errors_of('early', 'CREATE EXTENSION facevw'), qr/function public.format\(text,text\) would take the place/,
	'an overload that a body would keep stops the installation');

load_synthetic($node, 2, 2, 1);
$node->safe_psql('postgres', <<'SQL');
CREATE EXTENSION facevw;
CREATE DOMAIN picture AS bytea;
CREATE DOMAIN direction AS real[];
CREATE DOMAIN signature AS facesignature;
CREATE DOMAIN keypoints AS facesift;
CREATE VIEW pictures AS SELECT track, left(track, 8) AS person, image::picture FROM frames;
CREATE VIEW shots AS
SELECT n AS track, n / 2 AS person, ARRAY[n, 9]::real[] AS embedding FROM generate_series(0, 39) n;
SQL

# Each is a closer match than the real one for some call, were that call not qualified or cast.
my @arrays = map { "$_\[]" } qw(text integer float8 facevw_internal.label facevw_internal.encoded facevw_outcome);
plant(
	'postgres',
	[
		@formats, (map { ("unnest($_)", "cardinality($_)") } @arrays),
		(map { ("count($_)", "array_agg($_)") } qw(text integer float8 bytea real[] facevw_internal.label)),
		'array_to_string(text[], text)', 'to_json(record)', 'to_json(facevw_outcome)', 'convert_to(text, text)',
		'json_populate_record(facevw_outcome, text)', 'jsonb_object_agg(text, integer)', 'quote_ident(name)',
		'num_nonnulls(text, integer, integer, boolean)', 'has_database_privilege(name, text)',
		'facevw_store_codebook(record)', 'facevw_store_calibration(record)', 'facevw_columns_of(text, text, text)',
		'facevw_inspect(picture)', 'facevw_track(text, picture)', 'facevw_similarity(facesignature, signature)',
		'facevw_sift_similarity(facesift, keypoints)', 'facevw_score_outcomes(text, text, text, text)',
		'facevw_collection(oid)', 'facevw_refresh(oid, text[])', 'facevw_track(text, direction)',
		'facevw_signature(text, direction)'
	],
	[
		'text[] @> text[]', 'text[] || text[]', 'integer[] || integer', 'text || uuid', 'bigint % integer',
		'facevw_outcome[] || facevw_outcome[]', 'facevw_calibration_store[] || facevw_calibration_store',
		'integer <> real', 'integer * float8', 'float8 / integer', 'numeric * integer', 'numeric < integer',
		'integer / numeric', 'facewords @@ facequery', 'facewords <#> facequery'
	]);

my @jobs = (
	training => q{SELECT facevw_train('model', 'TABLE shots'), facevw_train('pixels', 'TABLE pictures')},
	calibrating => q{SELECT facevw_calibrate('model', 'TABLE shots'); SELECT facevw_fpir('model', 'hits', 1, 5)},
	'evaluating embeddings' => q{SELECT facevw_evaluate('TABLE shots')},
	'evaluating images' => q{SELECT facevw_evaluate('TABLE pictures', codebook => 'pixels')},
	'evaluating scores' => <<'SQL',
CREATE VIEW scores AS
SELECT a.track AS probe, b.track AS candidate, -abs(a.track - b.track) AS score FROM shots a, shots b;
CREATE TABLE outcomes AS SELECT * FROM facevw_score_outcomes('TABLE scores', 'TABLE shots');
SELECT facevw_evaluate_scores('TABLE scores', 'TABLE shots');
SELECT facevw_cmc('TABLE outcomes'), facevw_miss_rate('TABLE outcomes', 0.5),
       facevw_significance('TABLE outcomes', 'TABLE outcomes', 10);
SQL
	'following frames' => <<'SQL',
CREATE TABLE seen AS SELECT track::text, embedding FROM shots;
SELECT facevw_refresh('seen'::regclass);
CREATE TABLE typed AS SELECT track, embedding::direction FROM shots;
SELECT facevw_refresh('typed'::regclass);
CREATE TRIGGER follow AFTER TRUNCATE ON seen EXECUTE FUNCTION facevw_follow_frames();
TRUNCATE seen;
SQL
	searching => <<'SQL');
CREATE TABLE tracks AS
SELECT track, facevw_track('pixels', image) AS words, facevw_signature('pixels', image)::signature AS signature,
       facevw_sift(image)::keypoints AS sift
FROM frames GROUP BY track, image;
SELECT facevw_search('tracks', 'pixels', image, confirmed => confirmed, signature_column => 'signature',
                     sift_column => 'sift')
FROM (TABLE frames LIMIT 1) probe, LATERAL (VALUES ('{}'), (ARRAY[track])) given (confirmed);
SQL
while (my ($job, $statements) = splice @jobs, 0, 2)
{
	is(errors_of('postgres', $statements), q{}, "$job runs no planted code");
}

is($node->safe_psql('postgres', <<'SQL'), q{}, 'nor can a call that these jobs do not reach');
SET search_path = pg_catalog;
SELECT DISTINCT caller.proname, call[1]
FROM pg_proc caller JOIN pg_language l ON l.oid = prolang,
     regexp_matches(prosrc, '(?<![.\w])(\w+)\((?![*)])', 'g') call
WHERE (caller.proname LIKE 'facevw%' OR caller.pronamespace = 'facevw_internal'::regnamespace) AND lanname IN ('sql', 'plpgsql')
  AND NOT 'search_path=pg_catalog, pg_temp' = ANY (coalesce(caller.proconfig, '{}'))
  AND (SELECT bool_or(provariadic <> 0) OR every(oidvectortypes(proargtypes) ~ 'any') FROM pg_proc
       WHERE proname = call[1] AND pronargs > 0 AND pronamespace = 'pg_catalog'::regnamespace);
SQL

done_testing();
