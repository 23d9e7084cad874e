#include "base/arithmetic.h"

/* Values are first brought to this many bits, so that their squares add up exactly. */
#define WORKING_BITS 20

bool
fvw_set_length(int64_t *vector, int dimensions, int32_t length)
{
	int64_t largest = 0;
	int64_t squares = 0;

	for (int i = 0; i < dimensions; i++)
		largest = fvw_max(largest, fvw_max(vector[i], -vector[i]));
	if (largest == 0)
		return false;

	int excess = 64 - __builtin_clzll(largest) - WORKING_BITS;

	for (int i = 0; i < dimensions; i++)
	{
		vector[i] = excess > 0 ? vector[i] >> excess : vector[i] * (1 << -excess);
		squares += vector[i] * vector[i];
	}

	/* A fixed-point number with 30 bits after the point. */
	int64_t factor = ((int64_t) length << 30) / fvw_square_root(squares);

	for (int i = 0; i < dimensions; i++)
		vector[i] = (vector[i] * factor + (1 << 29)) >> 30;
	return true;
}
