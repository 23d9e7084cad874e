/* Fisher's paired randomization test: could two methods' results have been swapped by chance? */
#ifndef FACEVW_METRIC_RANDOMIZATION_H
#define FACEVW_METRIC_RANDOMIZATION_H

#include <stdint.h>

/*
 * The two-sided p-value: the share of all choices of the differences' signs whose sum lies at
 * least as far from 0 as the observed one. It is exact if there are at most `rounds` choices.
 * Otherwise so many are drawn and the observed one is added, so that the value is never 0.
 */
extern double fvw_randomization_test(
	const double *differences, int count, int rounds, uint64_t seed);

#endif
