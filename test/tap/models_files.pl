# facevw models, and what becomes of faulty models and descriptors.
use strict;
use warnings;

use Digest::SHA qw(sha256_hex);
use Encode qw(encode);
use Footage qw(start_footage facevw ffmpeg own_models portrait write_file);
use HTTP::Tiny;
use IPC::Run ();
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_footage('models_files');

sub outcome
{
	my @arguments = @_;
	return join q{ }, facevw(@arguments);
}

like(own_models(), qr/\A0 Installed dlib .*onnxruntime .*yunet /s, 'a folder of models is installed from another');
like(outcome(qw(models install small/colours.model)), qr/\A0 Installed colours/, 'and so is one descriptor');
my $listing = outcome('models');
like($listing, qr/^colours +recogniser +for tests +stored as colours\@\w{12}\ndlib .*^yunet +detector +BSD/ms, 'the list');
like(outcome(qw(models check)), qr/\A0 (?:.*is in order){4}/s, 'the check');
is((facevw('models', @$_))[0], 2, "wrong usage: @$_") for ['fetch'], [qw(check dlib)];

my $good = slurp_file('small/colours.model');
my $weights = slurp_file('small/colours.onnx');
my %saved = (
	'a byte-order mark and CRLF' => "\xef\xbb\xbf" . $good =~ s/\n/\r\n/gr,
	'CR alone' => $good =~ s/\n/\r/gr,
	'comments, tabs and capitals' => "# Caf\xe9\n\n" . $good =~ s/ = /\t=\t/gr =~ s/(rgb|arcface|\w{64})/\U$1/gr,
	'three means, and no last line end' => $good =~ s/mean = .*/mean = 127.5 127.50 1.275e2/r =~ s/\n\z//r);
for my $name (sort keys %saved)
{
	write_file('own/colours.model', $saved{$name});
	is(outcome('models'), $listing, "a descriptor with $name");
}

sub changed
{
	my ($key, $value) = @_;
	return $good =~ s/^$key = .*\n//mr . (defined $value ? "$key = $value\n" : q{});
}

sub described
{
	my ($bytes) = @_;
	return (changed(sha256 => sha256_hex($bytes)), $bytes);
}

sub faulty
{
	my ($name) = @_;
	return described(slurp_file("small/$name.onnx"));
}

for my $fault (
	[ 'No such file', changed(file => 'absent.onnx') ],
	[ 'cut off, altered', $good, substr $weights, 0, -1 ],
	[ 'cut off, altered', $good, $weights =~ s/network/Network/r ],
	[ 'protobuf', described('Not a model.') ],
	[ 'on 128 x 128 pixels: .*invalid dimensions', changed(size => 128) ],
	[ 'gives 192 values, not 512', changed(dimensions => 512) ],
	[ 'NaN', faulty('nan') ],
	[ 'one vector for every', faulty('constant') ],
	[ 'one vector for every', faulty('zero') ],
	[ 'lacks "channels", which is rgb or bgr', changed('channels') ],
	[ 'lacks "licence"', changed('licence') ],
	[ '"mean" must be one number', changed(mean => '127,5') ],
	[ '"deviation" must be above 0', changed(deviation => 0) ],
	[ '"dimensions" must be .* to 1024', changed(dimensions => 4096) ],
	[ '"alignment" must be', changed(alignment => join q{ }, (50) x 10) ],
	[ '"thresholds" must be', changed(thresholds => '0.9 0.5') ],
	[ '"centre" must be an embedding of 192 values', changed(centre => '1 2') . "centre_limit = 0.5\n" ],
	[ '"centre" must be an embedding', changed(centre => '0 ' x 192) . "centre_limit = 0.5\n" ],
	[ 'lacks "centre"', changed(centre_limit => 0.5) ],
	[ 'lacks "centre_limit"', changed(centre => '1 ' x 192) ],
	[ '"file" must be .* same folder', changed(file => '../small/colours.onnx') ],
	[ 'line 11 has the unknown key "sise"', "${good}sise = 112\n" ],
	[ 'line 11 repeats', "${good}size = 112\n" ],
	[ 'UTF-16', encode('UTF-16', $good) ])
{
	my ($cause, $descriptor, $bytes) = @$fault;
	write_file('own/colours.model', $descriptor);
	write_file('own/colours.onnx', $bytes // $weights);
	like(outcome(qw(ingest --model colours), portrait(1)), qr/\A3 .*colours\.\w+: .*$cause|\A3 .*absent.*$cause/, "ingest: $cause");
}
is($node->safe_psql('postgres', q{SELECT to_regclass('frames')}), q{}, 'and none of them has made a table');
like(outcome(qw(models check)), qr/\A1 .*dlib is in order.*colours\.model: .*UTF-16/s, 'the check names a fault, and goes on');

like(outcome(qw(models install small/nan.model small/dark.model)), qr/\A1 Installed dark.*nan\.model: .*NaN/s,
	'a faulty model is not installed');
ok(!-e 'own/nan.onnx', 'nor is its file');
ffmpeg('-i', portrait(1), qw(-vf lutrgb=r=val/4:g=val/4:b=val/4 dark.png));
like(outcome(qw(ingest --model dark dark.png)), qr/\A3 .*a face model failed: .*NaN/, 'NaN for only some faces');
is($node->safe_psql('postgres', 'SELECT (SELECT count(*) FROM frames), count(*) FROM frames_sources'),
	'0|0', 'nothing has been stored');

# Another processor may round a value the other way.
my @shipped = split q{ }, (slurp_file("$ENV{FACEVW_PROJECT}/src/tools/models/dlib.model") =~ /^centre = (.*)/m)[0];
my @printed = split q{ }, (outcome(qw(models centre)) =~ /\A0 centre = (.*)/)[0];
is(scalar(grep { abs($printed[$_] - $shipped[$_]) <= 1 } keys @printed), 128, 'dlib\'s centre is the one that the client prints');

# The centre lies near the first person, and the third is beyond the limit.
write_file('own/colours.model', $good);
write_file('own/colours.onnx', $weights);
facevw(qw(ingest --model colours --table plain), portrait(1), portrait(3));
my $centre = $node->safe_psql('postgres', q{SELECT array_to_string(facevw_embedding(embedding,
	CASE WHEN source ~ 'person01' THEN 1 ELSE 0.2 END), ' ') FROM plain});
write_file('own/colours.model', "${good}centre = $centre\ncentre_limit = 0.9\n");
facevw(qw(ingest --model colours --table centred), portrait(1), portrait(3));
my $angles = qq{SELECT round(1 - (c.embedding <=> centre)::numeric, 4), 1 - (p.embedding <=> centre) > 0.95,
	abs(acos(1 - (p.embedding <=> centre)) + acos(1 - (p.embedding <=> c.embedding)) - acos(0.9)) < 1e-4,
	(SELECT abs(sum(a * a) / sum(b * b) - 1) < 1e-4 FROM unnest(p.embedding, c.embedding) v (a, b))
	FROM plain p JOIN centred c USING (source), CAST(string_to_array('$centre', ' ') AS real[]) centre WHERE source ~ 'person01'};
is($node->safe_psql('postgres', $angles), '0.9000|t|t|t', 'a face near the centre is turned straight out to the limit');
is($node->safe_psql('postgres', q{SELECT source ~ 'person03' FROM plain JOIN centred USING (source, model, embedding)}),
	't', 'and another is stored as the model gave it');
facevw(qw(ingest --table moved), portrait(1));
facevw(qw(models move --model colours --table moved));
is($node->safe_psql('postgres', qq{SELECT round(1 - (embedding <=> string_to_array('$centre', ' ')::real[])::numeric, 4) FROM moved}),
	'0.9000', 'a move keeps the limit too');

my $server = IPC::Run::start([qw(facevw serve --table centred --store store)], \q{}, \my $address, \my $log, IPC::Run::timeout(180));
$server->pump until $address =~ /\n/;
my $file = $node->safe_psql('postgres', q{SELECT sha256 FROM centred WHERE source ~ 'person01'});
my $reply = HTTP::Tiny->new(http_proxy => undef, proxy => undef)->post($address =~ s/\n.*//sr . 'api/box',
	{ content => qq({"sha256": "$file", "seconds": 0, "box": {"left": 18, "top": 14, "right": 78, "bottom": 86}}) });
$server->kill_kill;
my ($boxed) = $reply->{content} =~ /"embeddings": ?"\{(.*?)\}"/ or diag $reply->{content};
is($node->safe_psql('postgres', qq{SELECT round(1 - ('$boxed' <=> string_to_array('$centre', ' ')::real[])::numeric, 4)}),
	'0.9000', 'and so does a face that is boxed in the workbench');

my $default = slurp_file('own/dlib.model');
write_file('own/dlib.model', $default =~ s/^centre.*\n//gmr);
like(outcome(qw(ingest drawn)), qr/\A3 .*dlib\.model: it is out of date.*facevw models install/, 'the default model needs its centre');
like(outcome(qw(models install carried/dlib.model)), qr/\A0 Installed dlib/, 'which installing restores');

# It comes before dlib in the folder, so it would be taken for the model of dlib's galleries.
write_file('small/borrowed.model', $good . ($default =~ /^(stored_as.*)/m)[0]);
like(outcome(qw(models install small/borrowed.model)), qr/\A1 .*borrowed and dlib are different models with one "stored_as"/,
	'no model is installed that is stored as another');
write_file('own/borrowed.model', slurp_file('small/borrowed.model'));
like(outcome(@$_), qr/\A[13] .*different models with one "stored_as"/s, "nor is one used that was copied in: @$_")
	for [qw(ingest drawn)], [qw(ingest --model borrowed drawn)], [qw(models check)];
unlink 'own/borrowed.model';

SKIP:
{
	skip 'needs the models in /usr/local/share/facevw/models', 2 if !-e '/usr/local/share/facevw/models/dlib.model';
	local @ENV{qw(HOME FACEVW_MODELS)} = ('home', q{});
	like(outcome(qw(models install small/colours.model)), qr/\A0 .*Installed colours in home/s, 'a first model of one\'s own');
	like(outcome(qw(models check)), qr/\A0 In home(?:.*is in order){4}/s, 'does not hide those that root installed');
}

ffmpeg(qw(-loop 1 -i), portrait(1), qw(-frames:v 1 -vf), 'scale=40:40,tile=36x28', 'crowd.png');
like(outcome(qw(ingest --model colours --table crowd crowd.png)),
	qr/\A1 Ingested 1000 tracks.* 1 read in part.*limit of 1000 faces in a picture.*--region/s, 'a picture with too many faces');
is($node->safe_psql('postgres', 'SELECT status FROM crowd_sources'), 'partial', 'is not called complete');

write_file('small/dlib.model', $good . "centre = $centre\ncentre_limit = 0.9\n");
like(outcome(qw(models install small/dlib.model)), qr/\A1 .*would replace the installed model dlib/,
	'no model takes the name of another');
like(outcome(qw(ingest --model yunet drawn)), qr/\A3 .*describes a detector, not a recogniser/, 'the wrong kind');
like(outcome(qw(ingest --provider cuda drawn)), qr/\A3 .*built without the provider cuda/, 'a GPU that the runtime lacks');
like(outcome(qw(ingest --provider abacus drawn)), qr/\A3 .*"abacus" is unknown/, 'an unknown provider');

rename 'own/libonnxruntime.so', 'runtime.so' or die "rename: $!\n";
write_file('own/libonnxruntime.so', substr slurp_file('runtime.so'), 0, 100_000);
like(outcome(qw(ingest drawn)), qr/\A3 .*libonnxruntime.so: it is cut off/, 'a cut runtime is not loaded');
{
	local $ENV{FACEVW_ONNXRUNTIME} = './runtime.so';
	like(outcome('ingest', portrait(1)), qr/\A0 Ingested 1 track/, 'another runtime can be named');
	write_file('own/yunet.onnx', q{});
	like(outcome(qw(ingest drawn)), qr/\A3 .*yunet.onnx: it is cut off/, 'an empty detector');
}

done_testing();
