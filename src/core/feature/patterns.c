#include "feature/patterns.h"

#include <string.h>

#include "base/arithmetic.h"

#define TALLIES 4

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

void
fvw_count_patterns(const FvwPatterns *layers, int layer_count, FvwSquare square,
	const FvwBins *bins, uint16_t *counts)
{
	/* Neighbours often share a code; counting them apart avoids waiting for the same counter. */
	uint16_t by_code[TALLIES][UINT8_MAX + 1] = {0};
	int others = layer_count * square.size * square.size;

	for (int layer = 0; layer < layer_count; layer++)
		for (int y = square.top; y < square.top + square.size; y++)
		{
			const uint8_t *codes = &layers[layer].codes[y][square.left];
			int x = 0;

			for (; x + TALLIES <= square.size; x += TALLIES)
				for (int tally = 0; tally < TALLIES; tally++)
					by_code[tally][codes[x + tally]]++;
			for (; x < square.size; x++)
				by_code[0][codes[x]]++;
		}

	for (int tally = 1; tally < TALLIES; tally++)
		for (int code = 0; code <= UINT8_MAX; code++)
			by_code[0][code] += by_code[tally][code];
	for (int bin = 0; bin < bins->count; bin++)
	{
		counts[bin] = by_code[0][bins->codes[bin]];
		others -= counts[bin];
	}
	counts[bins->count] = others;
}

void
fvw_root_shares(const uint16_t *restrict counts, int length, int total, uint8_t *restrict shares)
{
	/* In 1/4096ths. Rounding a root takes the root of four times the value. */
	int32_t scale = (4 * 255 * 255 << 12) / total;

	for (int i = 0; i < length; i++)
		shares[i] = (fvw_small_root(counts[i] * scale >> 12) + 1) / 2;
}
