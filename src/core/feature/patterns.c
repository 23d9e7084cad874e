#include "feature/patterns.h"

#include <string.h>

#include "base/arithmetic.h"
#include "base/cpu.h"

void
fvw_add_border(const FvwFace *face, FvwBorderedFace *bordered)
{
	for (int y = 0; y < FVW_LENGTH(bordered->pixels); y++)
	{
		const uint8_t *source = face->pixels[fvw_clamp(y - FVW_BORDER, 0, FVW_FACE_SIZE - 1)];
		uint8_t *row = bordered->pixels[y];

		memset(row, source[0], FVW_BORDER);
		memcpy(row + FVW_BORDER, source, FVW_FACE_SIZE);
		memset(row + FVW_BORDER + FVW_FACE_SIZE, source[FVW_FACE_SIZE - 1], FVW_BORDER);
	}
}

/*
 * Compares each pixel's code with the codes of all bins at once. That is more work than raising one
 * counter, but it takes only a few vector instructions, and the counts stay in registers. They are
 * bytes there, so the rows are taken in bands of at most 255 pixels.
 */
static inline __attribute__((always_inline)) void
add_layer(
	const FvwPatterns *layer, FvwSquare square, const FvwBins *bins, uint16_t *restrict totals)
{
	int band_rows = UINT8_MAX / square.size;
	int bottom = square.top + square.size;

	for (int top = square.top; top < bottom; top += band_rows)
	{
		uint8_t matches[FVW_MAX_BINS] = {0};

		for (int y = top; y < fvw_min(top + band_rows, bottom); y++)
		{
			const uint8_t *row = &layer->codes[y][square.left];

#pragma GCC unroll 8
			for (const uint8_t *code = row; code < row + square.size; code++)
				for (int bin = 0; bin < FVW_MAX_BINS; bin++)
					matches[bin] += *code == bins->codes[bin];
		}
		for (int bin = 0; bin < FVW_MAX_BINS; bin++)
			totals[bin] += matches[bin];
	}
}

#ifdef __x86_64__
static FVW_TARGET_AVX2 void
add_layer_avx2(const FvwPatterns *layer, FvwSquare square, const FvwBins *bins, uint16_t *totals)
{
	add_layer(layer, square, bins, totals);
}
#endif

void
fvw_count_patterns(const FvwPatterns *layers, int layer_count, FvwSquare square,
	const FvwBins *bins, uint16_t *counts)
{
	uint16_t totals[FVW_MAX_BINS] = {0};
	int others = layer_count * square.size * square.size;

	for (int layer = 0; layer < layer_count; layer++)
	{
#ifdef __x86_64__
		if (fvw_instructions() >= FVW_AVX2)
			add_layer_avx2(&layers[layer], square, bins, totals);
		else
#endif
			add_layer(&layers[layer], square, bins, totals);
	}
	for (int bin = 0; bin < bins->count; bin++)
	{
		counts[bin] = totals[bin];
		others -= totals[bin];
	}
	counts[bins->count] = others;
}

void
fvw_root_shares(const uint16_t *restrict counts, int length, int total, uint8_t *restrict shares)
{
	/* The scale has 12 bits of fraction. The rounded root of x is (floor(sqrt(4 x)) + 1) / 2. */
	int32_t scale = (4 * 255 * 255 << 12) / total;

	for (int i = 0; i < length; i++)
		shares[i] = (fvw_small_root(counts[i] * scale >> 12) + 1) / 2;
}
