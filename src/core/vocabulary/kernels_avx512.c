/* Kernels for AVX-512 VNNI, where one instruction covers four dimensions of a whole block. */
#include "vocabulary/kernels.h"

#ifdef __x86_64__

#include <immintrin.h>
#include <string.h>

#include "base/cpu.h"

/* Inlined with a constant count, so that the loops unroll and the arrays become registers. */
#define UNROLLED static inline __attribute__((always_inline)) FVW_TARGET_AVX512_VNNI

/* Two blocks at a time halve the loads of the queries, and sixteen sums still fit in registers. */
#define PAIR 2

/* Written out because with the intrinsic GCC copies every sum twice a round. */
UNROLLED __m512i
add_products(__m512i sums, __m512i unsigned_bytes, __m512i signed_bytes)
{
	__asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(unsigned_bytes), "v"(signed_bytes));
	return sums;
}

/* Fills products[blocks][count]. */
UNROLLED void
block_products(const FvwVectors *table, int first, int blocks, const uint8_t *queries,
	size_t stride, int count, __m512i *products)
{
	const int8_t *values = fvw_block_values(table, first);
	size_t block_bytes = FVW_BLOCK * table->dimensions;

#pragma GCC unroll 16
	for (int i = 0; i < blocks * count; i++)
		products[i] = _mm512_setzero_si512();

	for (const int8_t *end = values + block_bytes; values < end;
		 values += FVW_QUAD_BYTES, queries += 4)
	{
#pragma GCC unroll 8
		for (int query = 0; query < count; query++)
		{
			int32_t quad;

			memcpy(&quad, queries + query * stride, sizeof(quad));
#pragma GCC unroll 4
			for (int block = 0; block < blocks; block++)
				products[block * count + query] = add_products(products[block * count + query],
					_mm512_set1_epi32(quad), _mm512_load_si512(values + block * block_bytes));
		}
	}
}

/* Keeps, for each query and lane, the lowest score and the index that had it. */
UNROLLED void
lower_scores(const FvwVectors *table, int first, int blocks, const uint8_t *queries, size_t stride,
	int count, __m512i *lowest, __m512i *lowest_at)
{
	const __m512i lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
	__m512i products[PAIR * FVW_TILE];

	block_products(table, first, blocks, queries, stride, count, products);
#pragma GCC unroll 2
	for (int block = 0; block < blocks; block++)
	{
		int start = (first + block) * FVW_BLOCK;
		__m512i norms = _mm512_load_si512(table->norms + start);
		__m512i indexes = _mm512_add_epi32(_mm512_set1_epi32(start), lanes);

#pragma GCC unroll 8
		for (int query = 0; query < count; query++)
		{
			__m512i product = products[block * count + query];
			__m512i scores = _mm512_sub_epi32(norms, _mm512_add_epi32(product, product));
			__mmask16 lower = _mm512_cmplt_epi32_mask(scores, lowest[query]);

			lowest[query] = _mm512_min_epi32(scores, lowest[query]);
			lowest_at[query] = _mm512_mask_mov_epi32(lowest_at[query], lower, indexes);
		}
	}
}

UNROLLED void
nearest_tile(const FvwVectors *table, int first, int end, const uint8_t *queries, size_t stride,
	int count, FvwNearest *best)
{
	__m512i lowest[FVW_TILE];
	__m512i lowest_at[FVW_TILE];
	int block = first;

#pragma GCC unroll 8
	for (int query = 0; query < count; query++)
		lowest[query] = lowest_at[query] = _mm512_set1_epi32(INT32_MAX);

	for (; block + PAIR <= end; block += PAIR)
		lower_scores(table, block, PAIR, queries, stride, count, lowest, lowest_at);
	if (block < end)
		lower_scores(table, block, 1, queries, stride, count, lowest, lowest_at);

#pragma GCC unroll 8
	for (int query = 0; query < count; query++)
	{
		int32_t score = _mm512_reduce_min_epi32(lowest[query]);
		__mmask16 equal = _mm512_cmpeq_epi32_mask(lowest[query], _mm512_set1_epi32(score));

		fvw_keep_nearer(&best[query], _mm512_mask_reduce_min_epi32(equal, lowest_at[query]), score);
	}
}

static FVW_TARGET_AVX512_VNNI void
avx512_nearest(const FvwVectors *table, int first, int end, const uint8_t *queries, size_t stride,
	int count, FvwNearest *best)
{
	if (count == 8)
		nearest_tile(table, first, end, queries, stride, 8, best);
	else if (count == 4)
		nearest_tile(table, first, end, queries, stride, 4, best);
	else if (count == 2)
		nearest_tile(table, first, end, queries, stride, 2, best);
	else
		nearest_tile(table, first, end, queries, stride, 1, best);
}

UNROLLED void
store_products(
	const FvwVectors *table, int first, int blocks, const uint8_t *query, int32_t *products)
{
	__m512i sums[2 * PAIR];

	block_products(table, first, blocks, query, 0, 1, sums);
#pragma GCC unroll 4
	for (int block = 0; block < blocks; block++)
		_mm512_storeu_si512(products + (first + block) * FVW_BLOCK, sums[block]);
}

static FVW_TARGET_AVX512_VNNI void
avx512_products(const FvwVectors *table, const uint8_t *query, int32_t *products)
{
	int block = 0;

	/* With one query, only several blocks at once hide an instruction's latency. */
	for (; block + 2 * PAIR <= table->blocks; block += 2 * PAIR)
		store_products(table, block, 2 * PAIR, query, products);
	for (; block < table->blocks; block++)
		store_products(table, block, 1, query, products);
}

const FvwKernels fvw_avx512_kernels = {avx512_nearest, avx512_products};

#endif
