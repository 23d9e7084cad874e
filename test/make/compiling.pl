# What the Makefile asks of the compiler, and when.
use strict;
use warnings;

use File::Temp qw(tempdir);
use Test::More;

my $pg_config = $ENV{PG_CONFIG};
my $copy = tempdir(CLEANUP => 1);
system("tar --create --exclude '*.[od]' Makefile facevw.control src sql test docs | tar --extract -C $copy") == 0
  or BAIL_OUT('cannot copy the sources');
chdir $copy or BAIL_OUT("cannot enter $copy: $!");
delete @ENV{qw(MAKEFLAGS COPT FOOTAGE)};

sub compile_lines
{
	my @arguments = @_;
	open my $make, '-|', 'make', @arguments or BAIL_OUT("cannot run make: $!");
	my @lines = grep { / -c / } <$make>;
	close $make or BAIL_OUT("make @arguments failed");
	return @lines;
}

my @lines = compile_lines(qw(--dry-run all FOOTAGE=yes));
cmp_ok(scalar @lines, '>', 100, 'the sources are compiled');
is_deeply([ grep { /-m(?:arch|cpu)=(?!nocona|armv8-a\b|x86-64\s)|-m(?:avx|fma|bmi|ss+e[34])/ } @lines ],
	[], 'none for more than the baseline CPU');
is_deeply([ grep { /fast-math|-Ofast|unsafe-math|associative-math|reciprocal-math/ } @lines ],
	[], 'none with inexact arithmetic');
is_deeply([ grep { !/-ffp-contract=off/ } @lines ], [], 'none with fused multiply-add');

open my $other, '>', 'other_config' or BAIL_OUT("cannot write: $!");
print {$other} qq{#!/bin/sh\n"$pg_config" "\$@" | sed 's/^PostgreSQL .*/&.1/'\n};
close $other or BAIL_OUT("cannot write: $!");
chmod 0755, 'other_config';

for my $step (
	[ 1, 'an object is made', 'FOOTAGE=no' ],
	[ 0, 'and kept', 'FOOTAGE=no' ],
	[ 1, 'but made again when FFmpeg comes', 'FOOTAGE=yes' ],
	[ 1, 'and for another server', 'FOOTAGE=yes', "PG_CONFIG=$copy/other_config" ])
{
	my ($expected, $name, @settings) = @$step;
	is(scalar compile_lines('src/cli/main.o', @settings), $expected, $name);
}

chdir '/';
done_testing();
