/*
 * A separable triangle filter, widened by the scale factor when shrinking so that every pixel
 * counts. Blending whole rows vectorises and blending along a row does not, so the picture is
 * blended, transposed, blended again and transposed back.
 */
#include "image/resample.h"

#include <stdlib.h>
#include <string.h>

#include "base/host.h"

#define WEIGHT_BITS 15

/* The bytes in a baseline vector register. */
#define LANES 16

/* One output row is a blend of count input rows. The weights add up to 1 << WEIGHT_BITS exactly. */
typedef struct Taps
{
	int first;
	int count;
	uint16_t *weights;
} Taps;

/* Distances are in steps of 1 / (2 * to) of an input row, which makes every centre an integer. */
static inline int64_t
triangle(int from, int to, int in_row, int out_row)
{
	int64_t distance = llabs((2 * (int64_t) in_row + 1) * to - (2 * (int64_t) out_row + 1) * from);

	return 2 * (int64_t) (from > to ? from : to) - distance;
}

/* Finds an output row's taps, which start at or after taps->first. */
static void
find_taps(Taps *taps, int from, int to, int out_row)
{
	int64_t total = 0;
	int64_t running = 0;
	int64_t given = 0;
	int end;

	while (triangle(from, to, taps->first, out_row) <= 0)
		taps->first++;
	for (end = taps->first; end < from && triangle(from, to, end, out_row) > 0; end++)
		total += triangle(from, to, end, out_row);
	taps->count = end - taps->first;

	/* Rounding the running sum, not each weight, keeps a flat picture flat. */
	for (int i = 0; i < taps->count; i++)
	{
		running += triangle(from, to, taps->first + i, out_row);
		/* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): every tap adds to the total */
		taps->weights[i] = ((running << WEIGHT_BITS) + total / 2) / total - given;
		given += taps->weights[i];
	}
}

/* The taps of every output row, with their weights behind them in the same allocation. */
static Taps *
make_filter(int from, int to)
{
	size_t most_taps = 2 * (from / to) + 3;
	Taps *filter = fvw_alloc(to * (sizeof(Taps) + most_taps * sizeof(uint16_t)));
	Taps taps = {.weights = (uint16_t *) (filter + to)};

	for (int row = 0; row < to; row++, taps.weights += taps.count)
	{
		find_taps(&taps, from, to, row);
		filter[row] = taps;
	}
	return filter;
}

static inline void
blend_columns(
	const Taps *taps, const uint8_t *in, size_t length, uint8_t *restrict out, int columns)
{
	uint32_t sums[LANES];

	for (int x = 0; x < columns; x++)
		sums[x] = 1 << (WEIGHT_BITS - 1);
	for (int i = 0; i < taps->count; i++, in += length)
	{
		uint16_t weight = taps->weights[i];

#pragma GCC unroll 1
		for (int x = 0; x < columns; x++)
			sums[x] += (uint32_t) weight * in[x];
	}
	for (int x = 0; x < columns; x++)
		out[x] = sums[x] >> WEIGHT_BITS;
}

/* The last block overlaps the one before it, so that all are whole. */
static inline size_t
block_start(size_t start, size_t length)
{
	return start + LANES <= length ? start : length - LANES;
}

/* Makes a number of output rows. Rows in and out have length bytes. */
static void
blend_rows(const Taps *filter, int rows, const uint8_t *in, size_t length, uint8_t *out)
{
	for (const Taps *taps = filter; taps < filter + rows; taps++, out += length)
	{
		const uint8_t *first = in + taps->first * length;

		fvw_check_cancel();
		if (length < LANES)
			blend_columns(taps, first, length, out, (int) length);
		else
			for (size_t block = 0; block < length; block += LANES)
			{
				size_t x = block_start(block, length);

				blend_columns(taps, first + x, length, out + x, LANES);
			}
	}
}

/* A perfect shuffle: it rotates the eight bits of each byte's place in the tile by one. */
static inline void
interleave_halves(const uint8_t *restrict in, uint8_t *restrict out)
{
	for (int i = 0; i < LANES * LANES / 2; i++)
	{
		out[2 * i] = in[i];
		out[2 * i + 1] = in[LANES * LANES / 2 + i];
	}
}

/* Four shuffles swap the row's four bits with the column's. */
static void
transpose_tile(const uint8_t *in, size_t in_length, uint8_t *out, size_t out_length)
{
	uint8_t tile[LANES * LANES];
	uint8_t shuffled[LANES * LANES];

	for (int y = 0; y < LANES; y++)
		memcpy(tile + y * LANES, in + y * in_length, LANES);
	for (int twice = 0; twice < 2; twice++)
	{
		interleave_halves(tile, shuffled);
		interleave_halves(shuffled, tile);
	}
	for (int y = 0; y < LANES; y++)
		memcpy(out + y * out_length, tile + y * LANES, LANES);
}

static void
transpose(const uint8_t *in, size_t rows, size_t columns, uint8_t *out)
{
	if (rows < LANES || columns < LANES)
	{
		for (size_t y = 0; y < rows; y++)
			for (size_t x = 0; x < columns; x++)
				out[x * rows + y] = in[y * columns + x];
		return;
	}
	for (size_t band = 0; band < rows; band += LANES)
	{
		fvw_check_cancel();
		for (size_t block = 0; block < columns; block += LANES)
		{
			size_t y = block_start(band, rows);
			size_t x = block_start(block, columns);

			transpose_tile(in + y * columns + x, columns, out + x * rows + y, rows);
		}
	}
}

void
fvw_image_resample(const FvwImage *image, int width, int height, uint8_t *pixels)
{
	size_t in_length = (size_t) image->width * image->channels;
	size_t out_length = (size_t) width * image->channels;
	size_t room = (in_length > out_length ? in_length : out_length) * height;
	uint8_t *blended = fvw_alloc(2 * room);
	uint8_t *transposed = blended + room;
	bool is_square = image->width == image->height && width == height;
	Taps *down = make_filter(image->height, height);
	Taps *across = is_square ? down : make_filter(image->width, width);

	blend_rows(down, height, image->pixels, in_length, blended);
	transpose(blended, height, in_length, transposed);
	/* A column's channels now follow one another, and blend as one row. */
	blend_rows(across, width, transposed, (size_t) height * image->channels, blended);
	transpose(blended, out_length, height, pixels);

	if (!is_square)
		fvw_free(across);
	fvw_free(down);
	fvw_free(blended);
}
