/* Fisher's paired randomization test: could two methods' results have been swapped by chance? */
#ifndef FACEVW_METRIC_RANDOMIZATION_H
#define FACEVW_METRIC_RANDOMIZATION_H

#include <stdint.h>

/*
 * The two-sided p-value. If the methods were alike, each difference could as well have had the
 * other sign. The p-value is the share of all choices of signs whose sum lies at least as far from
 * 0 as the observed sum. If there are more than `rounds` choices, that many are drawn at random,
 * and the observed one is counted too, so that the value is never 0.
 */
extern double fvw_randomization_test(
	const double *differences, int count, int rounds, uint64_t seed);

#endif
