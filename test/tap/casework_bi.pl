# Each BI client reads every view whole, directly and through PgBouncer in transaction mode.
use strict;
use warnings;

use Casework qw(start_casework sql_as);
use Digest::MD5 qw(md5_hex);
use Pooler qw(start_pooler);
use PostgreSQL::Test::Utils;
use Test::More;

# JDBC has no Unix sockets.
my $node = start_casework('casework_bi', q{listen_addresses = '127.0.0.1'});
$node->restart;
my $name = q{=1+1 "O'Hara" <b>};
sql_as($node, 'postgres', <<"SQL");
SELECT casework.add_tracks('theft', take, array_agg(face)) FROM faces GROUP BY take;
SELECT casework.describe_source('theft', 'track2', \$\$$name\$\$, 'Gate', '2024-07-01 12:00', 'UTC');
SELECT casework.search('theft', 'p', 'W-1', track => 'person01/track1', candidates => 1);
SELECT casework.open_case('other'), casework.add_tracks('other', 'hidden', array_agg(face)) FROM faces;
SELECT casework.search('other', 'p', 'W-1', track => 'person01/track1');
SQL

my $join = 'SELECT s.camera, r.thumbnail FROM casework.results r '
  . 'JOIN casework.sources s USING (case_name, source) WHERE r.place = ';
my ($camera, $thumbnail) = split /\|/, sql_as($node, 'reader_1', "BEGIN READ ONLY; $join 1");
is($camera, $name, 'psql joins results to metadata, read-only');
like($thumbnail, qr{\Adata:image/png;base64,[A-Za-z0-9+/=]{8200,32700}\z}, 'a thumbnail is one long line');
is(sql_as($node, 'reader_1', <<'SQL'), qq{"'=1+1 ""O'Hara"" <b>"}, 'a formula stays text in CSV');
COPY (SELECT casework.spreadsheet_text(camera) FROM casework.sources WHERE camera IS NOT NULL) TO STDOUT (FORMAT csv)
SQL

my $pool_port = start_pooler($node, qw(reader_1 investigator_1));

# Each client prints the views that it found, their rows in all, and the joined row.
my $rows = sql_as($node, 'reader_1', <<'SQL');
SELECT 'SELECT ' || string_agg(format('(SELECT count(*) FROM casework.%I)', viewname), ' + ')
FROM pg_views WHERE schemaname = 'casework' \gexec
SQL
my $views = sql_as($node, 'reader_1', q{SELECT count(*) FROM pg_views WHERE schemaname = 'casework'});
my $expected = "$views $rows $name $thumbnail";
my $clients = "$ENV{FACEVW_PROJECT}/test/tap/clients";
my %commands = (
	JDBC => [ qw(java -XX:TieredStopAtLevel=1 -cp /usr/share/java/postgresql.jar), "$clients/ReadViews.java" ],
	map { $_ => [ '/usr/bin/python3', "$clients/read_views.py", $_ ] } qw(psycopg SQLAlchemy ODBC));
for my $client (sort keys %commands)
{
	my ($output, $error) = run_command([ @{ $commands{$client} }, $join, $node->port, $pool_port ]);
	my ($direct, $pooled) = map { md5_hex($_) } split /\n/, $output;
	is($direct, md5_hex($expected), $client) or diag(substr($output, 0, 100), $error);
	is($pooled, md5_hex($expected), "$client through PgBouncer");
}

my @pooled_psql = (qw(psql -XAt -h 127.0.0.1 -d postgres -p), $pool_port);
command_like(
	[ @pooled_psql, qw(-U investigator_1 -c), q{SELECT track FROM casework.search('theft', 'pooled', 'W-1', track => 'person02/track1') LIMIT 1} ],
	qr{^person02/track2$}, 'a search through PgBouncer');
command_like([ @pooled_psql, qw(-U reader_1 -c), q{SELECT actor FROM casework.searches WHERE purpose = 'pooled'} ],
	qr/^investigator_1$/, 'is logged under its own user');

done_testing();
