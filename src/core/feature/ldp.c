/*
 * Local directional patterns (Jabid, Kabir and Chae, 2010).
 *
 * A pixel's pattern says which three of the eight Kirsch edge masks respond most strongly, in
 * either sign. Of equal responses the first wins, clockwise from the right.
 */
#include <stdlib.h>

#include "feature/patterns.h"

#define DIRECTIONS 8
#define STRONGEST 3
#define BINS 56 /* the ways to choose three of eight */

typedef int16_t Row[FVW_FACE_SIZE];

/* A mask weighs the three neighbours on one side by 5, and the other five by -3. */
static void
kirsch_strengths(const FvwBorderedFace *face, int y, Row strengths[DIRECTIONS])
{
	static const int across[DIRECTIONS] = {1, 1, 0, -1, -1, -1, 0, 1};
	Row ring[DIRECTIONS];
	Row total = {0};

	for (int i = 0; i < DIRECTIONS; i++)
	{
		int down = across[(i + 6) % DIRECTIONS];
		const uint8_t *neighbours = &face->pixels[FVW_BORDER + y + down][FVW_BORDER + across[i]];

		for (int x = 0; x < FVW_FACE_SIZE; x++)
		{
			ring[i][x] = neighbours[x];
			total[x] += neighbours[x];
		}
	}
	for (int i = 0; i < DIRECTIONS; i++)
	{
		const int16_t *before = ring[(i + DIRECTIONS - 1) % DIRECTIONS];
		const int16_t *after = ring[(i + 1) % DIRECTIONS];

		for (int x = 0; x < FVW_FACE_SIZE; x++)
			strengths[i][x] = abs(8 * (before[x] + ring[i][x] + after[x]) - 3 * total[x]);
	}
}

/* A bit for each direction that fewer than three others beat. */
static void
row_codes(const FvwBorderedFace *face, int y, uint8_t *codes)
{
	Row strengths[DIRECTIONS];

	kirsch_strengths(face, y, strengths);
	for (int i = 0; i < DIRECTIONS; i++)
	{
		Row beaten = {0};
		uint8_t bit = 1 << i;

		for (int other = 0; other < DIRECTIONS; other++)
		{
			int16_t earlier = other < i;

			for (int x = 0; x < FVW_FACE_SIZE; x++)
				beaten[x] += (int16_t) (strengths[other][x] + earlier) > strengths[i][x];
		}
		for (int x = 0; x < FVW_FACE_SIZE; x++)
			codes[x] |= beaten[x] < STRONGEST ? bit : 0;
	}
}

static int
ldp_dimensions(int grid)
{
	return BINS;
}

static const FvwBins *
ldp_bins(void)
{
	static FvwBins bins;

	if (bins.count == 0)
		for (int code = 0; code <= UINT8_MAX; code++)
			if (__builtin_popcount(code) == STRONGEST)
				bins.codes[bins.count++] = code;
	return &bins;
}

static void
ldp_describe(const FvwFace *face, int grid, uint8_t *descriptors)
{
	FvwBorderedFace bordered;
	FvwPatterns patterns = {0};

	fvw_add_border(face, &bordered);
	for (int y = 0; y < FVW_FACE_SIZE; y++)
		row_codes(&bordered, y, patterns.codes[y]);
	for (int region = 0; region < grid * grid; region++)
	{
		FvwSquare square = fvw_grid_region(grid, region);
		uint16_t counts[BINS + 1];

		fvw_count_patterns(&patterns, 1, square, ldp_bins(), counts);
		fvw_root_shares(counts, BINS, square.size * square.size, descriptors + region * BINS);
	}
}

const FvwGridFeature fvw_ldp_feature = {ldp_dimensions, ldp_describe};
