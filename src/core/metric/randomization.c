#include "metric/randomization.h"

#include <math.h>
#include <stdbool.h>

#include "base/host.h"
#include "base/random.h"

/* Sums that are equal but for rounding must count as equal, or the p-value comes out too small. */
#define RELATIVE_ROUNDING 1e-10

#define SIGNS_A_DRAW 64

static double
signed_sum(const double *differences, int count, uint64_t signs)
{
	static const double factors[] = {1, -1};
	double sum = 0;

	for (int i = 0; i < count && i < SIGNS_A_DRAW; i++)
		sum += factors[signs >> i & 1] * differences[i];
	return sum;
}

double
fvw_randomization_test(const double *differences, int count, int rounds, uint64_t seed)
{
	bool exact = count < 31 && 1 << count <= rounds;
	int choices = exact ? 1 << count : rounds;
	FvwRandom random = {seed};
	double observed = 0;
	double magnitude = 0;
	double as_extreme = 0;

	for (int i = 0; i < count; i++)
	{
		observed += differences[i];
		magnitude += fabs(differences[i]);
	}
	for (int choice = 0; choice < choices; choice++)
	{
		double sum = 0;

		fvw_check_cancel();
		for (int i = 0; i < count; i += SIGNS_A_DRAW)
			sum += signed_sum(
				differences + i, count - i, exact ? (uint64_t) choice : fvw_random_bits(&random));
		as_extreme += fabs(sum) >= fabs(observed) - magnitude * RELATIVE_ROUNDING;
	}
	return exact ? as_extreme / choices : (as_extreme + 1) / (choices + 1.0);
}
