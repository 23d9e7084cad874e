/*
 * MPEG-7's Scalable Color: a histogram of 16 hues, 4 saturations and 4 values, compressed to four
 * bits a bin and Haar-transformed. The distance is the sum of the coefficients' differences.
 */
#include <stdlib.h>

#include "base/arithmetic.h"
#include "papers/descriptor.h"

#define BINS 256

/*
 * A bin's share of the pixels is rounded to 11 bits. Its level, from 0 to 15, then grows as a power
 * of the share, and is full at 40 %.
 */
#define WHOLE 2047
#define TOP_LEVEL 15
#define FULL_SHARE 0.4
#define EXPONENT 0.4

/* From 0 to 254, red first. */
static int
hue(int red, int green, int blue, int high, int range)
{
	int sixths = high == red     ? (green < blue ? 6 * range : 0) + green - blue
				 : high == green ? 2 * range + blue - red
								 : 4 * range + red - green;

	return 255 * sixths / (6 * range);
}

/* Hue + 16 * saturation + 64 * value. */
static int
colour_bin(int red, int green, int blue)
{
	int high = fvw_max(red, fvw_max(green, blue));
	int range = high - fvw_min(red, fvw_min(green, blue));

	if (range == 0)
		return high / 64 * 64;
	return hue(red, green, blue, high, range) / 16 + 255 * range / high / 64 * 16 + high / 64 * 64;
}

/* Each step merges neighbours along one axis and keeps their difference. Coarse ones come first. */
static void
haar_transform(int *bins, int16_t *coefficients)
{
	static const int strides[] = {1, 16, 64, 2, 32, 128, 4, 8};
	int merged = 0;

	for (int step = 0; step < FVW_LENGTH(strides); step++)
	{
		int stride = strides[step];
		int next = BINS >> (step + 1);

		merged |= stride;
		for (int bin = 0; bin < BINS; bin++)
			if ((bin & merged) == 0)
			{
				coefficients[next++] = bins[bin + stride] - bins[bin];
				bins[bin] += bins[bin + stride];
			}
	}
	coefficients[0] = bins[0];
}

static void
describe_colours(const FvwImage *image, int16_t *values)
{
	int pixels = image->width * image->height;
	const uint8_t *pixel = image->pixels;
	int bins[BINS] = {0};

	for (int i = 0; i < pixels; i++, pixel += FVW_RGB)
		bins[colour_bin(pixel[0], pixel[1], pixel[2])]++;
	for (int bin = 0; bin < BINS; bin++)
	{
		double share = (double) fvw_divide_rounded((int64_t) bins[bin] * WHOLE, pixels) / WHOLE;

		bins[bin] = lround(TOP_LEVEL * pow(fmin(share / FULL_SHARE, 1), EXPONENT));
	}
	haar_transform(bins, values);
}

static double
colour_distance(const int16_t *left, const int16_t *right)
{
	int sum = 0;

	for (int i = 0; i < BINS; i++)
		sum += abs(left[i] - right[i]);
	return sum;
}

const FvwDescriptorKind fvw_scalable_color_kind = {"scalable_color", 4, BINS, 1,
	.channels = FVW_RGB, .describe = describe_colours, .distance = colour_distance};
