/*
 * A histogram of DCT coefficients, after LIRE's. In each 8 x 8 block of Y, Cb and Cr the eight
 * strongest frequencies get votes of 1, 1/2 ... 1/8. Each channel's votes are scaled to 255.
 */
#include "base/arithmetic.h"
#include "base/host.h"
#include "papers/descriptor.h"

#define SIDE 8
#define FREQUENCIES (SIDE * SIDE)
#define VALUES (FVW_RGB * FREQUENCIES)
#define VOTES 8
#define WHOLE_VOTE 840 /* divisible by 1 to 8 */

typedef double Block[SIDE][SIDE];

/* JPEG's Y, Cb and Cr in millionths. Grey has no chroma at all. */
static const int mixes[FVW_RGB][FVW_RGB] = {
	{299000, 587000, 114000}, {-168736, -331264, 500000}, {500000, -418688, -81312}};

static void
read_block(const FvwImage *image, int left, int top, const int *mix, Block block)
{
	for (int y = 0; y < SIDE; y++)
		for (int x = 0; x < SIDE; x++)
		{
			const uint8_t *pixel = image->pixels + ((top + y) * image->width + left + x) * FVW_RGB;

			block[y][x] = 1e-6 * (mix[0] * pixel[0] + mix[1] * pixel[1] + mix[2] * pixel[2]);
		}
}

/* Transforms each row and writes it as a column, so twice gives the whole transform. */
static void
transform_rows(Block basis, Block from, Block to)
{
	for (int frequency = 0; frequency < SIDE; frequency++)
		for (int row = 0; row < SIDE; row++)
		{
			double sum = 0;

			for (int i = 0; i < SIDE; i++)
				sum += basis[frequency][i] * from[row][i];
			to[frequency][row] = sum;
		}
}

/*
 * Gives votes to a block's strongest frequencies. High frequencies are weak in any picture, so
 * frequency (u, v) is weighted by u + v. The block's mean, (0, 0), thus gets no vote.
 */
static void
vote(Block coefficients, int *votes)
{
	int strengths[FREQUENCIES];

	/*
	 * Strengths are rounded to thousandths, so that a rounding error neither votes nor breaks a
	 * tie.
	 */
	for (int v = 0; v < SIDE; v++)
		for (int u = 0; u < SIDE; u++)
			strengths[v * SIDE + u] = (u + v) * (int) lround(1000 * fabs(coefficients[v][u]));

	for (int place = 1; place <= VOTES; place++)
	{
		int strongest = 0;

		for (int i = 1; i < FREQUENCIES; i++)
			if (strengths[i] > strengths[strongest])
				strongest = i;
		if (strengths[strongest] == 0)
			return;
		votes[strongest] += WHOLE_VOTE / place;
		strengths[strongest] = 0;
	}
}

static void
describe_channel(const FvwImage *image, const int *mix, Block basis, int16_t *values)
{
	int votes[FREQUENCIES] = {0};
	int64_t most = 1;

	fvw_check_cancel();
	for (int top = 0; top + SIDE <= image->height; top += SIDE)
		for (int left = 0; left + SIDE <= image->width; left += SIDE)
		{
			Block block, halfway;

			read_block(image, left, top, mix, block);
			transform_rows(basis, block, halfway);
			transform_rows(basis, halfway, block);
			vote(block, votes);
		}
	for (int i = 0; i < FREQUENCIES; i++)
		most = fvw_max(most, votes[i]);
	for (int i = 0; i < FREQUENCIES; i++)
		values[i] = INT64_C(255) * votes[i] / most;
}

static void
describe_frequencies(const FvwImage *image, int16_t *values)
{
	Block basis;

	for (int frequency = 0; frequency < SIDE; frequency++)
		for (int i = 0; i < SIDE; i++)
			basis[frequency][i] =
				(frequency == 0 ? M_SQRT1_2 : 1) / 2 * cos((i + 0.5) * frequency * M_PI / SIDE);
	for (int channel = 0; channel < FVW_RGB; channel++)
		describe_channel(image, mixes[channel], basis, values + channel * FREQUENCIES);
}

static double
frequency_distance(const int16_t *left, const int16_t *right)
{
	double sum = 0;

	for (int i = 0; i < VALUES; i++)
		sum += (double) (left[i] - right[i]) * (left[i] - right[i]);
	return sqrt(sum / VALUES);
}

const FvwDescriptorKind fvw_dct_kind = {"dct", 6, VALUES, 1, .channels = FVW_RGB,
	.describe = describe_frequencies, .distance = frequency_distance};
