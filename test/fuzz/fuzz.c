#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/cpu.h"
#include "base/standalone.h"

#define MOST_SEEDS 64
#define REPEATED_BYTES 8
#define LONGEST_STRETCH (1 << 20)

/* Work is cancelled at this check, which bounds a run's time and tests the way out. */
#define CHECKS_BEFORE_CANCEL 4000

typedef struct Run
{
	const FuzzTarget *target;
	FuzzInput input;
	bool accepted;
} Run;

const FuzzTarget *const fuzz_targets[] = {&fuzz_query, &fuzz_signature, &fuzz_sift,
	&fuzz_descriptor, &fuzz_codebook, &fuzz_image, &fuzz_metadata, &fuzz_index, NULL};

static FuzzInput seeds[MOST_SEEDS];
static int seed_count;
static int checks_left; /* 0 outside a run */

/* The linker's --wrap sends the calls of fvw_check_cancel here. */
extern void cancel_in_time(void) __asm__("__wrap_fvw_check_cancel");

void
cancel_in_time(void)
{
	if (checks_left > 0 && --checks_left == 0)
		fvw_fail(FVW_OVER_LIMIT, NULL, "cancelled");
}

void
fuzz_abort(const char *file, int line, const char *condition)
{
	fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, condition);
	abort();
}

int
fuzz_prepare(const FuzzTarget *target, const FuzzInput **made)
{
	seed_count = 0;
	target->make_seeds();
	*made = seeds;
	return seed_count;
}

/* Ends in a problem either way, since that frees everything. */
static void
run_and_raise(void *state)
{
	Run *run = state;

	run->target->run(run->input);
	run->accepted = true;
	fvw_fail(FVW_BAD_DATA, NULL, "accepted");
}

bool
fuzz_run(const FuzzTarget *target, FuzzInput input, FvwProblem *problem)
{
	int instruction_limit = fvw_instruction_limit;
	Run run = {target, input};

	/* The input chooses the kernels, so that a failure repeats. */
	fvw_instruction_limit = (int) (input.size % (instruction_limit + 1));
	checks_left = CHECKS_BEFORE_CANCEL;
	fvw_try(run_and_raise, &run, problem);
	checks_left = 0;
	fvw_instruction_limit = instruction_limit;

	/* A message becomes text in the database's encoding, so it must not quote raw bytes. */
	REQUIRE(problem->kind != FVW_NO_MEMORY && problem->message[0] != '\0');
	for (const char *next = problem->message; *next != '\0'; next++)
		REQUIRE(*next >= ' ' && *next <= '~');
	return run.accepted;
}

void
fuzz_add_seed(const void *bytes, size_t size)
{
	REQUIRE(seed_count < MOST_SEEDS);
	seeds[seed_count++] = (FuzzInput){memcpy(fvw_alloc(size), bytes, size), size};
}

void
fuzz_add_stretched_seed(const FvwWriter *value, size_t most_kept)
{
	FvwWriter seed = {0};

	fvw_write_integer(&seed, (int32_t) value->size);
	fvw_write_bytes(&seed, value->bytes, fvw_min(value->size, most_kept));
	fuzz_add_seed(seed.bytes, seed.size);
}

FuzzInput
fuzz_stretch(FuzzInput input)
{
	FvwReader reader = {input.bytes, input.size, "input"};
	size_t size = fvw_read_integer(&reader, 0, LONGEST_STRETCH);
	size_t filled = fvw_min(size, reader.remaining);
	uint8_t *bytes = memcpy(fvw_alloc_zero(size), reader.next, filled);

	for (size_t run = REPEATED_BYTES; filled >= run && filled < size; filled += run, run *= 2)
		memcpy(bytes + filled, bytes + filled - run, fvw_min(run, size - filled));
	return (FuzzInput){bytes, size};
}

char *
fuzz_string(FuzzInput input)
{
	size_t length = strnlen((const char *) input.bytes, input.size);

	return memcpy(fvw_alloc_zero(length + 1), input.bytes, length);
}
