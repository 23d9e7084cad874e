# facevw handover: what the folder holds, whose faces it shows, and when nothing is written.
use strict;
use warnings;

use Digest::SHA qw(sha256_hex);
use Footage qw(start_footage facevw ffmpeg portrait write_file);
use JSON::PP qw(decode_json);
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_footage('casework_handover');

sub sql
{
	my ($statement) = @_;
	return $node->safe_psql('postgres', $statement);
}

# Person 1 drifts to the right, beside person 4. After a second, person 2 has taken their place.
ffmpeg((map { (qw(-framerate 8 -loop 1 -t 1.5 -i), portrait($_)) } 1, 4, 2), '-filter_complex',
	'[1]pad=288:120:180:12:gray[room];[room][0]overlay=8+8*t:12[both];[both][2]overlay=16:12:enable=gte(t\,1)',
	qw(-pix_fmt yuv420p shop.mp4));
sql(<<'SQL');
CREATE EXTENSION facevw_casework CASCADE;
CREATE ROLE reader_1 LOGIN IN ROLE facevw_reader;
SELECT casework.open_case('theft'), casework.assign('theft', 'reader_1', 'reader');
SQL
facevw(qw(ingest --case theft shop.mp4));
my $label = '=1+1 "<b>';
sql(<<"SQL");
SELECT casework.add_person('theft', '$label', ARRAY[track]) FROM casework.frames ORDER BY seconds, box_left LIMIT 1;
SELECT casework.describe_source('theft', source, 'S1', 'Shop', '2024-07-01 12:00', 'Europe/Berlin', '-90 s') FROM casework.sources;
SQL

my @command = qw(handover --case theft --purpose court --authorisation W-1);
my ($status, undef, $errors) = facevw(@command, '--person', $label, 'out');
is($status, 0, 'a person is handed over') or diag($errors);
is((run_command([ qw(sh -c), 'cd out && sha256sum -c SHA256SUMS | sort' ]))[0],
	join("\n", map { "$_: OK" } sort map { s{^out/}{}r } grep { -f && !/SHA256SUMS/ } glob 'out/* out/*/*'),
	'the manifest covers every file');
like(slurp_file('out/timeline.csv'), qr/^1,"'=1\+1 ""<b>","investigator",.*"2024-07-01 11:58:30 \+02:00 Europe\/Berlin".*,-90,/m,
	'the timeline has the true time, and names stay text');
like(slurp_file('out/coverage.csv'), qr/shop\.mp4.*"complete".*onnxruntime/, 'coverage names the versions');
unlike(slurp_file('out/report.html'), qr/<b>/, 'names stay text in the report');

my $about = decode_json(slurp_file('out/about.json'));
is(sql("SELECT casework.verify_log('theft', '$about->{log_head}')"), 't', 'the head is in the log');
is(sql(<<'SQL'), 'hand over|court|1|' . "\nmanifest|court||" . sha256_hex(slurp_file('out/SHA256SUMS')), 'and so is what has left');
SELECT action, purpose, summary::jsonb -> 'candidates', details::jsonb ->> 'sha256' FROM casework.log
WHERE authorisation = 'W-1' ORDER BY started_at
SQL

# For each frame, whether the middle of the left and of the right face has kept its detail.
sub sharp_faces
{
	my ($ending) = @_;
	my @letters;
	for my $left (44, 212)
	{
		ffmpeg('-i', "out/originals/1.$ending", '-i', "out/viewing/1.$ending", '-lavfi',
			"[0]crop=32:40:$left:40[a];[1]crop=32:40:$left:40[b];[a][b]psnr=stats_file=psnr", qw(-f null -));
		push @letters, join q{}, map { $_ eq 'inf' || $_ > 35 ? 'S' : $_ < 28 ? 'b' : "($_)" } slurp_file('psnr') =~ /psnr_[yr]:(\S+)/g;
	}
	return "@letters";
}
is(sharp_faces('png'), 'S b', 'the frame shows the subject, and blurs the bystander');
like(sharp_faces('mp4'), qr/^S{6,8}b{4,6} b{12}$/, q{so does the clip, which also blurs who takes the subject's place});
facevw(qw(ingest --table viewed --rate 8 out/viewing/1.mp4));
is(sql('SELECT count(*) FILTER (WHERE (box[1])[0] > 144 OR time >= 1), count(*) > 0 FROM viewed'), '0|t',
	'no other face can be found in it');

my $entries = sql('SELECT count(*) FROM casework.log');
mkdir 'moved' or die "mkdir: $!\n";
rename 'shop.mp4', 'moved/shop.mp4' or die "rename: $!\n";
write_file('shop.mp4', slurp_file('moved/shop.mp4') . 'x');
like((facevw(@command, 'new'))[2], qr/shop\.mp4: has changed.*there is no hand-over/s, 'a changed source is refused');
like((facevw(@command, qw(--sources moved out)))[2], qr/nothing was written: File exists/, 'so is a folder that exists');
like((facevw(@command, qw(--person nobody new)))[2], qr/has no person "nobody"/, 'an unknown person');
like((facevw(@command, qw(-U reader_1 new)))[2], qr/permission denied/, 'and a reader');
ok(!-e 'new' && sql('SELECT count(*) FROM casework.log') == $entries, 'none of which changes anything');

is((facevw(@command, qw(--sources moved --margin 0 new)))[0], 0, 'the whole case is handed over, from a source that has moved');
is(slurp_file('new/originals/1.png'), slurp_file('out/originals/1.png'), 'with the same frame');
sql(q{SELECT casework.close_case('theft')});
like((facevw(@command, qw(--sources moved late)))[2], qr/case "theft" is closed/, 'but not once it is closed');

done_testing();
