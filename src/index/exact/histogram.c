/* The bits of a positive float rise with its value, so its upper 16 make a logarithmic scale. */
#include "postgres.h"

#include "index/exact/histogram.h"

#include "utils/float.h"

#define LEAST_DISTANCE 0x1p-16F

typedef union FloatBits
{
	float value;
	uint32 bits;
} FloatBits;

static uint32
upper_bits(float value)
{
	return (FloatBits){value}.bits >> 16;
}

static double
end_of_bin(int bin)
{
	return (FloatBits){.bits = (upper_bits(LEAST_DISTANCE) + bin + 1) << 16}.value;
}

void
fvw_histogram_reset(FvwHistogram *histogram, double wanted)
{
	memset(histogram, 0, sizeof(FvwHistogram));
	histogram->wanted = (uint64) Min(Max(wanted, 1), 0x1p62);
	histogram->last_bin = FVW_HISTOGRAM_BINS - 1;
}

/* Counts those of the distances that are greater than "over". */
void
fvw_histogram_add(FvwHistogram *histogram, const float *distances, int count, double over)
{
	for (int i = 0; i < count; i++)
	{
		uint32 bin = upper_bits(Max(distances[i], LEAST_DISTANCE)) - upper_bits(LEAST_DISTANCE);

		if (bin <= histogram->last_bin && distances[i] > over)
		{
			histogram->bins[bin]++;
			histogram->total++;
		}
	}
	while (histogram->last_bin > 0 &&
		   histogram->total - histogram->bins[histogram->last_bin] >= histogram->wanted)
		histogram->total -= histogram->bins[histogram->last_bin--];
}

double
fvw_histogram_reach(const FvwHistogram *histogram)
{
	return histogram->total >= histogram->wanted ? end_of_bin(histogram->last_bin)
												 : get_float8_infinity();
}

double
fvw_histogram_reach_of(const FvwHistogram *histogram, double rows)
{
	uint64 total = 0;

	for (int bin = 0; bin <= histogram->last_bin; bin++)
	{
		total += histogram->bins[bin];
		if ((double) total >= rows)
			return end_of_bin(bin);
	}
	return get_float8_infinity();
}
