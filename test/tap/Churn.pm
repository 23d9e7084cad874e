# The tables of churn.sql and churn_faces.sql, and the check that their indexes are right.
package Churn;

use strict;
use warnings;

use Exporter qw(import);
use PostgreSQL::Test::Utils;
use Test::More ();

our @EXPORT_OK = qw(fill_tracks index_faults hide_rows_from_index);

sub fill_tracks
{
	my ($node) = @_;
	$node->safe_psql('postgres', slurp_file("$ENV{FACEVW_PROJECT}/test/tap/churn.sql"));

	my $samples = "$ENV{FACEVW_DATA}/embeddings/lfw.csv.gz";
	$node->safe_psql('postgres', 'CREATE TABLE samples (person text, track text, frame text, embedding real[])');
	if (-e $samples)
	{
		$node->safe_psql('postgres', "COPY samples FROM PROGRAM 'gzip -dc $samples' (FORMAT csv, HEADER)");
	}
	else
	{
		Test::More::diag('Without DATA=DIR, synthetic embeddings stand in for real ones.');
	}
	$node->safe_psql('postgres', slurp_file("$ENV{FACEVW_PROJECT}/test/tap/churn_faces.sql"));
	return;
}

# Empty if each way of searching has its plan and agrees with brute force.
sub index_faults
{
	my ($node) = @_;
	my (undef, $plans, $errors) = $node->psql('postgres', <<'SQL', on_error_stop => 0);
SELECT format('SELECT plan_of(%1$L) FROM setseed(0.1) WHERE plan_of(%1$L) <> %1$L', way),
       format('SELECT FROM generate_series(1, 4) WHERE NOT check_search(%L, random_probe())', way)
FROM unnest('{ordered, unordered, bitmap}'::text[]) way \gexec
SELECT WHERE NOT check_all_postings();
SELECT FROM unnest('{128, 512}'::integer[]) model, unnest('{10, 10, 1000000}'::integer[]) depth
WHERE NOT check_faces(model, from_pool(model), depth);
SQL
	return $plans . $errors;
}

# Damages the index, to show that a check can fail.
sub hide_rows_from_index
{
	my ($node) = @_;
	$node->safe_psql('postgres', <<'SQL');
UPDATE pg_index SET indisready = false WHERE indexrelid IN ('tracks_words'::regclass, 'faces_128'::regclass);
SELECT FROM add_faces('hidden', 20);
INSERT INTO tracks (kind, words) VALUES ('hidden', random_words(3000));
UPDATE pg_index SET indisready = true WHERE NOT indisready;
SQL
	return;
}

1;
