/* Seeded random numbers, the same on every machine (SplitMix64, by Steele, Lea and Flood). */
#ifndef FACEVW_BASE_RANDOM_H
#define FACEVW_BASE_RANDOM_H

#include <stdint.h>

/* Any value is a good seed. */
typedef struct FvwRandom
{
	uint64_t state;
} FvwRandom;

/* A one-to-one scramble in which every input bit affects every output bit. */
static inline uint64_t
fvw_mix(uint64_t bits)
{
	bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
	bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
	return bits ^ (bits >> 31);
}

static inline uint64_t
fvw_random_bits(FvwRandom *random)
{
	random->state += UINT64_C(0x9e3779b97f4a7c15);
	return fvw_mix(random->state);
}

/* From 0 to bound - 1. */
static inline uint32_t
fvw_random_below(FvwRandom *random, uint32_t bound)
{
	return (uint32_t) ((fvw_random_bits(random) >> 32) * bound >> 32);
}

/* From low up to high. */
static inline double
fvw_random_between(FvwRandom *random, double low, double high)
{
	return low + (high - low) * (double) (fvw_random_bits(random) >> 11) * 0x1p-53;
}

#endif
