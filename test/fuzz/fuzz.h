/*
 * A target feeds any bytes to some of facevw's parsers, and uses what they accept. libFuzzer drives
 * the targets in "make fuzz", and test/unit/test_bad_bytes.c in "make test".
 */
#ifndef FACEVW_TEST_FUZZ_H
#define FACEVW_TEST_FUZZ_H

#include "base/bytes.h"
#include "base/host.h"

typedef struct FuzzInput
{
	const uint8_t *bytes;
	size_t size;
} FuzzInput;

typedef struct FuzzTarget
{
	const char *name;

	/* Makes valid inputs, and passes each to fuzz_add_seed. */
	void (*make_seeds)(void);

	/* Raises a problem if the bytes are refused. It need not free anything. */
	void (*run)(FuzzInput input);
} FuzzTarget;

extern const FuzzTarget fuzz_query, fuzz_signature, fuzz_sift, fuzz_descriptor, fuzz_codebook,
	fuzz_image, fuzz_metadata, fuzz_index;

/* Ends in NULL. */
extern const FuzzTarget *const fuzz_targets[];

/* Call it once before fuzz_run. Returns the number of seeds. */
extern int fuzz_prepare(const FuzzTarget *target, const FuzzInput **made);

/* Returns whether the bytes were accepted, and frees what the target allocated. */
extern bool fuzz_run(const FuzzTarget *target, FuzzInput input, FvwProblem *problem);

/* The rest is for the targets. */

/* Aborts unless the condition holds. */
#define REQUIRE(condition) ((condition) ? (void) 0 : fuzz_abort(__FILE__, __LINE__, #condition))
extern void fuzz_abort(const char *file, int line, const char *condition) __attribute__((noreturn));

extern void fuzz_add_seed(const void *bytes, size_t size);

/*
 * Large values are fuzzed through short inputs: a four-byte length, then the value's first bytes,
 * of which the last eight repeat up to that length.
 */
extern void fuzz_add_stretched_seed(const FvwWriter *value, size_t most_kept);
extern FuzzInput fuzz_stretch(FuzzInput input);

/* The bytes up to the first zero, in an allocation of just their size. */
extern char *fuzz_string(FuzzInput input);

#endif
