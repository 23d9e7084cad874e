/* LBP codes and histograms, on faces simple enough to work out by hand. */
#include <math.h>
#include <string.h>

#include "base/random.h"
#include "check.h"
#include "feature/lbp.h"

static FvwFace face;
static FvwPatterns scales[FVW_LBP_SCALES];

static int
bin_of(int code)
{
	const FvwBins *bins = fvw_lbp_bins();
	const uint8_t *found = memchr(bins->codes, code, bins->count);

	return found != NULL ? (int) (found - bins->codes) : bins->count;
}

static void
test_dark_spot(void)
{
	memset(&face, 100, sizeof(face));
	face.pixels[20][20] = 0;
	fvw_lbp_patterns(&face, scales);
	check(scales[0].codes[20][20] == 255, "all neighbours of a dark spot are brighter");
	check(scales[0].codes[20][19] == 255 - 1, "bit 0 looks right");
	check(scales[0].codes[19][20] == 255 - 4, "bit 2 looks down");
	check(scales[1].codes[22][20] == 255 - 64, "the second scale looks two pixels up");
	check(scales[2].codes[18][22] == 255 - 8, "the third looks two down and two left");
	check(scales[2].codes[17][23] == 255, "and no further on the diagonal");
}

static void
test_ramp(void)
{
	uint8_t descriptors[16][FVW_LBP_BINS];
	uint8_t expected[FVW_LBP_BINS] = {0};

	for (int y = 0; y < FVW_FACE_SIZE; y++)
		for (int x = 0; x < FVW_FACE_SIZE; x++)
			face.pixels[y][x] = 3 * x;
	fvw_lbp_feature.describe(&face, 4, *descriptors);

	/* The three neighbours to the left are darker. */
	expected[bin_of(255 - 8 - 16 - 32)] = 255;
	check(memcmp(descriptors[5], expected, FVW_LBP_BINS) == 0, "a ramp fills one bin");

	/* The edge column has only itself to its left: 255 sqrt(15/16) and 255 sqrt(1/16). */
	expected[bin_of(255 - 8 - 16 - 32)] = 247;
	expected[bin_of(255)] = 64;
	check(memcmp(descriptors[4], expected, FVW_LBP_BINS) == 0,
		"the face's edge is repeated outwards");
}

static void
test_noise(int grid, const char *set)
{
	FvwRandom random = {grid};
	uint8_t descriptors[FVW_MAX_GRID * FVW_MAX_GRID][FVW_LBP_BINS];
	FvwSquare last = fvw_grid_region(grid, grid * grid - 1);
	double shares[FVW_LBP_BINS] = {0};
	double worst = 0;

	for (int y = 0; y < FVW_FACE_SIZE; y++)
		for (int x = 0; x < FVW_FACE_SIZE; x++)
			face.pixels[y][x] = fvw_random_below(&random, 256);
	fvw_lbp_patterns(&face, scales);
	fvw_lbp_feature.describe(&face, grid, *descriptors);

	for (int scale = 0; scale < FVW_LBP_SCALES; scale++)
		for (int y = last.top; y < last.top + last.size; y++)
			for (int x = last.left; x < last.left + last.size; x++)
				shares[bin_of(scales[scale].codes[y][x])] += 1.0 / (3 * last.size * last.size);
	for (int bin = 0; bin < FVW_LBP_BINS; bin++)
		worst = fmax(worst, fabs(descriptors[grid * grid - 1][bin] - 255 * sqrt(shares[bin])));
	check_near(worst, 0, 0.501, "%s: grid %d gives the rounded roots of the shares", set, grid);
}

static void
test_faces(const char *set)
{
	test_dark_spot();
	test_ramp();
	for (int grid = 1; grid <= FVW_MAX_GRID; grid++)
		test_noise(grid, set);
}

int
main(void)
{
	check(fvw_lbp_bins()->count == 58 && bin_of(0x55) == 58, "58 codes are uniform");
	check_each_instruction_set(test_faces);
	return check_finish();
}
