#include "exact/code.h"

#include <float.h>

#define ANGLE_MARGIN 0x1p-16
#define HALF_BLOCK (FVW_POINT_BLOCK / 2)

/* Separate sums let the compiler use vector instructions. A block is a whole number of them. */
#define LANES 8

typedef struct Offset
{
	double values[FVW_MAX_EMBEDDING];
	double rounded[FVW_MAX_EMBEDDING];
	int count;
	double largest; /* in size, and never zero */
} Offset;

static void
find_offset(const double *point, const FvwCentre *centre, int count, Offset *offset)
{
	double largest[LANES] = {0};

	for (int i = 0; i < count; i += LANES)
		for (int lane = 0; lane < LANES; lane++)
		{
			double value = point[i + lane] - centre->values[i + lane] * FVW_CENTRE_STEP;

			offset->values[i + lane] = value;
			largest[lane] = fabs(value) > largest[lane] ? fabs(value) : largest[lane];
		}
	offset->count = count;
	offset->largest = FLT_MIN;
	for (int lane = 0; lane < LANES; lane++)
		offset->largest = fmax(offset->largest, largest[lane]);
}

static double
dot_product(const double *left, const double *right, int count)
{
	double lanes[LANES] = {0};
	double sum = 0;

	for (int i = 0; i < count; i += LANES)
		for (int lane = 0; lane < LANES; lane++)
			lanes[lane] += left[i + lane] * right[i + lane];
	for (int lane = 0; lane < LANES; lane++)
		sum += lanes[lane];
	return sum;
}

static FvwRounding
measure_rounding(const Offset *offset)
{
	const double *rounded = offset->rounded;
	double length = sqrt(dot_product(offset->values, offset->values, offset->count));
	double rounded_length = sqrt(dot_product(rounded, rounded, offset->count));

	/* So short an offset has no direction to speak of, and adds nothing to the distance. */
	if (length == 0 || rounded_length == 0)
		return (FvwRounding){0};

	double cosine = dot_product(offset->values, rounded, offset->count) / length / rounded_length;

	return (FvwRounding){(float) length, (float) (1 / rounded_length),
		(float) (acos(fmin(cosine, 1)) + ANGLE_MARGIN)};
}

void
fvw_encode(const double *point, const FvwCentre *centre, int count, FvwCode *coarse, FvwCode *fine)
{
	Offset offset;
	uint8_t bytes[FVW_MAX_EMBEDDING] = {0};

	find_offset(point, centre, count, &offset);

	/* A little under 128, so that the largest value still fits a byte. */
	double scale = 127.999 / offset.largest;

	for (int i = 0; i < count; i++)
		bytes[i] = (uint8_t) (int) (128 + offset.values[i] * scale);
	for (int start = 0; start < count; start += FVW_POINT_BLOCK)
		for (int i = 0; i < HALF_BLOCK; i++)
		{
			uint8_t first = bytes[start + i];
			uint8_t second = bytes[start + HALF_BLOCK + i];

			coarse->halves[start / 2 + i] = (uint8_t) (first >> 4 | (second & 0xf0));
			fine->halves[start / 2 + i] = (uint8_t) ((first & 0x0f) | second << 4);
		}

	for (int i = 0; i < count; i++)
		offset.rounded[i] = 2 * (bytes[i] >> 4) - 15;
	coarse->rounding = measure_rounding(&offset);
	for (int i = 0; i < count; i++)
		offset.rounded[i] = 2 * bytes[i] - 255;
	fine->rounding = measure_rounding(&offset);
}

void
fvw_round_probe(const double *point, const FvwCentre *centre, int count, FvwRoundedProbe *probe)
{
	Offset offset;
	int8_t *restrict values = probe->values;
	int32_t sum = 0;

	find_offset(point, centre, count, &offset);

	double scale = INT8_MAX / offset.largest;

	for (int i = 0; i < count; i++)
	{
		int value = (int) (INT8_MAX + 0.5 + offset.values[i] * scale) - INT8_MAX;

		values[i] = (int8_t) value;
		offset.rounded[i] = value;
		sum += value;
	}
	*probe = (FvwRoundedProbe){probe->values, count, sum, measure_rounding(&offset)};
}

void
fvw_add_offset(double *sums, const uint8_t *halves, FvwRounding rounding, int count)
{
	double step = (double) rounding.length * rounding.scale;

	for (int start = 0; start < count; start += FVW_POINT_BLOCK)
		for (int i = 0; i < HALF_BLOCK; i++)
		{
			uint8_t both = halves[start / 2 + i];

			sums[start + i] += (2 * (both & 0x0f) - 15) * step;
			sums[start + HALF_BLOCK + i] += (2 * (both >> 4) - 15) * step;
		}
}
