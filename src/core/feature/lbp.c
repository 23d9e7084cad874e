#include "feature/lbp.h"

#include "base/cpu.h"

/* Diagonal neighbours sit on the pixel nearest to the circle. */
static const int diagonal_steps[FVW_LBP_SCALES] = {1, 1, 2};

const FvwBins *
fvw_lbp_bins(void)
{
	static FvwBins bins;

	if (bins.count == 0)
		for (int code = 0; code <= UINT8_MAX; code++)
			if (__builtin_popcount(code ^ (uint8_t) (code >> 1 | code << 7)) <= 2)
				bins.codes[bins.count++] = code;
	return &bins;
}

static inline uint8_t
bit_if_bright(const uint8_t *centre, int across, int down, uint8_t bit)
{
	return centre[down * (FVW_FACE_SIZE + 2 * FVW_BORDER) + across] >= *centre ? bit : 0;
}

static void
row_codes(const uint8_t *restrict centres, int radius, int diagonal, uint8_t *restrict codes)
{
	for (int x = 0; x < FVW_FACE_SIZE; x++)
	{
		const uint8_t *centre = centres + x;

		codes[x] =
			bit_if_bright(centre, radius, 0, 1) | bit_if_bright(centre, diagonal, diagonal, 2) |
			bit_if_bright(centre, 0, radius, 4) | bit_if_bright(centre, -diagonal, diagonal, 8) |
			bit_if_bright(centre, -radius, 0, 16) |
			bit_if_bright(centre, -diagonal, -diagonal, 32) |
			bit_if_bright(centre, 0, -radius, 64) | bit_if_bright(centre, diagonal, -diagonal, 128);
	}
}

static void
find_patterns(const FvwFace *face, FvwPatterns scales[FVW_LBP_SCALES])
{
	FvwBorderedFace bordered;

	fvw_add_border(face, &bordered);
	for (int scale = 0; scale < FVW_LBP_SCALES; scale++)
		for (int y = 0; y < FVW_FACE_SIZE; y++)
			row_codes((const uint8_t *) &bordered + sizeof(bordered.pixels[0]) * (FVW_BORDER + y) +
						  FVW_BORDER,
				scale + 1, diagonal_steps[scale], scales[scale].codes[y]);
}

#ifdef __x86_64__
/* The same code, compiled for wider registers. */
FVW_TARGET_AVX2 __attribute__((flatten)) static void
find_patterns_avx2(const FvwFace *face, FvwPatterns scales[FVW_LBP_SCALES])
{
	find_patterns(face, scales);
}
#endif

void
fvw_lbp_patterns(const FvwFace *face, FvwPatterns scales[FVW_LBP_SCALES])
{
#ifdef __x86_64__
	if (fvw_instructions() >= FVW_AVX2)
		find_patterns_avx2(face, scales);
	else
#endif
		find_patterns(face, scales);
}

static int
lbp_dimensions(int grid)
{
	return FVW_LBP_BINS;
}

static void
lbp_describe(const FvwFace *face, int grid, uint8_t *descriptors)
{
	FvwPatterns scales[FVW_LBP_SCALES];

	fvw_lbp_patterns(face, scales);
	for (int region = 0; region < grid * grid; region++)
	{
		FvwSquare square = fvw_grid_region(grid, region);
		uint16_t counts[FVW_LBP_BINS] = {0};

		fvw_count_patterns(scales, FVW_LBP_SCALES, square, fvw_lbp_bins(), counts);
		fvw_root_shares(counts, FVW_LBP_BINS, FVW_LBP_SCALES * square.size * square.size,
			descriptors + region * FVW_LBP_BINS);
	}
}

const FvwGridFeature fvw_lbp_feature = {lbp_dimensions, lbp_describe};
