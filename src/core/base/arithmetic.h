/* Small integer operations that give the same result on every machine. */
#ifndef FACEVW_BASE_ARITHMETIC_H
#define FACEVW_BASE_ARITHMETIC_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define FVW_LENGTH(array) ((int) (sizeof(array) / sizeof((array)[0])))

static inline int64_t
fvw_min(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

static inline int64_t
fvw_max(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

static inline int64_t
fvw_clamp(int64_t value, int64_t low, int64_t high)
{
	return fvw_min(fvw_max(value, low), high);
}

/* For qsort: -1, 0 or 1. */
static inline int
fvw_compare(int64_t a, int64_t b)
{
	return (a > b) - (a < b);
}

/* To the nearest integer, halves away from zero. The divisor is positive. */
static inline int64_t
fvw_divide_rounded(int64_t dividend, int64_t divisor)
{
	return (dividend + (dividend < 0 ? -divisor : divisor) / 2) / divisor;
}

/* The square root, rounded down. It is exact below 2^52, since IEEE 754 rounds roots correctly. */
static inline int64_t
fvw_square_root(int64_t value)
{
	return (int64_t) sqrt((double) value);
}

/* The same below 2^22, in a form that vectorises. */
static inline int32_t
fvw_small_root(int32_t value)
{
	return (int32_t) sqrtf((float) value);
}

/* Scales up to 4,096 values to a Euclidean length. Returns false if all are zero. */
extern bool fvw_set_length(int64_t *vector, int dimensions, int32_t length);

#endif
