#include "vocabulary/vectors.h"

#include "base/arithmetic.h"
#include "base/cpu.h"
#include "base/host.h"
#include "vocabulary/kernels.h"

#define CACHE_LINE 64

/* Above any score, with room on both sides for whatever a kernel makes of the padding's values. */
#define PADDING_NORM (3 << 29)

/* So many queries meet so much of the table at a time, which keeps both in the L2 cache. */
#define QUERIES_AT_A_TIME 256
#define TABLE_BYTES_AT_A_TIME (256 * 1024)

#define RANKED_AT_A_TIME (64 * FVW_BLOCK)

static const FvwKernels *
kernels(void)
{
	switch (fvw_instructions())
	{
#ifdef __x86_64__
		case FVW_AVX512_VNNI:
			return &fvw_avx512_kernels;
		case FVW_AVX2:
			return &fvw_avx2_kernels;
#elif defined(__aarch64__)
		case FVW_NEON_DOT:
			return &fvw_neon_dot_kernels;
		case FVW_NEON:
			return &fvw_neon_kernels;
#endif
		default:
			return &fvw_plain_kernels;
	}
}

FvwVectors
fvw_vectors_pack(const uint8_t *rows, int count, int dimensions)
{
	FvwVectors table = {count, dimensions, (count + FVW_BLOCK - 1) / FVW_BLOCK};
	size_t padded_count = (size_t) table.blocks * FVW_BLOCK;
	int8_t *memory = fvw_alloc_zero(padded_count * (dimensions + sizeof(int32_t)) + CACHE_LINE);

	table.memory = memory;
	table.values = memory + (-(uintptr_t) memory & (CACHE_LINE - 1));
	table.norms = (int32_t *) (table.values + padded_count * dimensions);

	for (size_t vector = count; vector < padded_count; vector++)
		table.norms[vector] = PADDING_NORM;
	for (size_t vector = 0; vector < count; vector++)
	{
		const uint8_t *row = rows + vector * dimensions;
		int8_t *lane =
			table.values + (vector - vector % FVW_BLOCK) * dimensions + vector % FVW_BLOCK * 4;
		int32_t norm = 0;

		if (vector % FVW_BLOCK == 0)
			fvw_check_cancel();
		for (int i = 0; i < dimensions; i++)
		{
			lane[i / 4 * FVW_QUAD_BYTES + i % 4] = (int8_t) (row[i] - 128);
			norm += row[i] * row[i];
		}
		table.norms[vector] = norm;
		table.largest_norm = fvw_max(table.largest_norm, norm);
	}
	return table;
}

void
fvw_vectors_free(FvwVectors *table)
{
	fvw_free(table->memory);
}

/* What turns a kernel's score into a squared distance. */
static int32_t
score_offset(const uint8_t *query, int dimensions)
{
	int32_t offset = 0;

	for (int i = 0; i < dimensions; i++)
		offset += query[i] * (query[i] - 256);
	return offset;
}

static void
nearest_in_blocks(const FvwVectors *table, int first, int end, const uint8_t *queries,
	size_t stride, int count, FvwNearest *best)
{
	const FvwKernels *chosen = kernels();
	int done = 0;

	for (int tile = FVW_TILE; tile > 0; tile /= 2)
		for (; count - done >= tile; done += tile)
			chosen->nearest(table, first, end, queries + done * stride, stride, tile, best + done);
}

void
fvw_vectors_nearest(
	const FvwVectors *table, const uint8_t *queries, size_t stride, int count, FvwNearest *nearest)
{
	int step = TABLE_BYTES_AT_A_TIME / (FVW_BLOCK * table->dimensions);

	for (int first = 0; first < count; first += QUERIES_AT_A_TIME)
	{
		int end = fvw_min(first + QUERIES_AT_A_TIME, count);

		for (int query = first; query < end; query++)
			nearest[query] = (FvwNearest){0, INT32_MAX};
		for (int block = 0; block < table->blocks; block += step)
		{
			fvw_check_cancel();
			nearest_in_blocks(table, block, fvw_min(block + step, table->blocks),
				queries + first * stride, stride, end - first, nearest + first);
		}
		for (int query = first; query < end; query++)
			nearest[query].distance += score_offset(queries + query * stride, table->dimensions);
	}
}

/* Keeps the list sorted; once it is full, the candidate must beat its last entry. */
static void
insert_nearest(FvwNearest *nearest, int place, FvwNearest candidate)
{
	for (; place > 0 && nearest[place - 1].distance > candidate.distance; place--)
		nearest[place] = nearest[place - 1];
	nearest[place] = candidate;
}

int
fvw_vectors_ranked(const FvwVectors *table, const uint8_t *query, int wanted, FvwNearest *nearest)
{
	int32_t offset = score_offset(query, table->dimensions);
	int32_t products[RANKED_AT_A_TIME];
	int found = 0;

	for (int first = 0; first < table->count; first += RANKED_AT_A_TIME)
	{
		FvwVectors part = *table;

		part.count = fvw_min(RANKED_AT_A_TIME, table->count - first);
		part.blocks = (part.count + FVW_BLOCK - 1) / FVW_BLOCK;
		part.values += (size_t) first * table->dimensions;
		kernels()->products(&part, query, products);

		for (int i = 0; i < part.count; i++)
		{
			FvwNearest candidate = {first + i, table->norms[first + i] - 2 * products[i] + offset};

			if (found < wanted)
				insert_nearest(nearest, found++, candidate);
			else if (candidate.distance < nearest[wanted - 1].distance)
				insert_nearest(nearest, wanted - 1, candidate);
		}
	}
	return found;
}

void
fvw_vectors_products(const FvwVectors *table, const uint8_t *query, int32_t *products)
{
	kernels()->products(table, query, products);
}
