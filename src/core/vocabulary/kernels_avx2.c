/*
 * Kernels for AVX2, which take a block in halves of eight vectors. Its byte multiplication
 * saturates and sums in 16 bits, which suits short vectors; others are widened to 16 bits first.
 */
#include "vocabulary/kernels.h"

#ifdef __x86_64__

#include <immintrin.h>
#include <stdbool.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/cpu.h"

#define HALF (FVW_BLOCK / 2)

/* Sixteen registers hold the sums of four queries. */
#define MOST_QUERIES 4

/* Inlined with a constant count, so that the loops unroll and the arrays become registers. */
#define UNROLLED static inline __attribute__((always_inline)) FVW_TARGET_AVX2

typedef struct WideQuery
{
	int16_t values[FVW_MAX_DIMENSIONS];
} WideQuery;

static void
widen(const uint8_t *query, int dimensions, WideQuery *wide)
{
	for (int i = 0; i < dimensions; i++)
		wide->values[i] = query[i];
}

/* The products with the eight vectors that start at index. */
UNROLLED void
half_products(
	const FvwVectors *table, int index, const WideQuery *queries, int count, __m256i *products)
{
	const int8_t *values = fvw_block_values(table, index / FVW_BLOCK) + index % FVW_BLOCK * 4;
	__m256i front[MOST_QUERIES];
	__m256i back[MOST_QUERIES];

#pragma GCC unroll 4
	for (int query = 0; query < count; query++)
		front[query] = back[query] = _mm256_setzero_si256();

	for (int i = 0; i < table->dimensions; i += 4, values += FVW_QUAD_BYTES)
	{
		__m256i front_quads = _mm256_cvtepi8_epi16(_mm_load_si128((const __m128i *) values));
		__m256i back_quads = _mm256_cvtepi8_epi16(_mm_load_si128((const __m128i *) values + 1));

#pragma GCC unroll 4
		for (int query = 0; query < count; query++)
		{
			__m256i quad = _mm256_broadcastq_epi64(_mm_loadu_si64(queries[query].values + i));

			front[query] = _mm256_add_epi32(front[query], _mm256_madd_epi16(quad, front_quads));
			back[query] = _mm256_add_epi32(back[query], _mm256_madd_epi16(quad, back_quads));
		}
	}

	/* Each vector has two partial sums. Adding them leaves the order 0 1 4 5 2 3 6 7. */
#pragma GCC unroll 4
	for (int query = 0; query < count; query++)
		products[query] = _mm256_permute4x64_epi64(
			_mm256_hadd_epi32(front[query], back[query]), _MM_SHUFFLE(3, 1, 2, 0));
}

/* For each lane, the lowest score so far and the half in which it was. */
typedef struct Lowest
{
	__m256i scores;
	__m256i starts;
} Lowest;

UNROLLED Lowest
no_lowest(void)
{
	return (Lowest){_mm256_set1_epi32(INT32_MAX), _mm256_setzero_si256()};
}

UNROLLED Lowest
lower(Lowest lowest, const FvwVectors *table, int start, __m256i products)
{
	__m256i norms = _mm256_load_si256((const __m256i *) (table->norms + start));
	__m256i scores = _mm256_sub_epi32(norms, _mm256_add_epi32(products, products));
	__m256i is_lower = _mm256_cmpgt_epi32(lowest.scores, scores);

	/* Starts only rise. */
	return (Lowest){_mm256_min_epi32(scores, lowest.scores),
		_mm256_max_epi32(lowest.starts, _mm256_and_si256(is_lower, _mm256_set1_epi32(start)))};
}

UNROLLED void
keep_lowest(Lowest lowest, FvwNearest *best)
{
	int32_t scores[HALF];
	int32_t starts[HALF];

	_mm256_storeu_si256((__m256i *) scores, lowest.scores);
	_mm256_storeu_si256((__m256i *) starts, lowest.starts);
	for (int lane = 0; lane < HALF; lane++)
		fvw_keep_nearer(best, starts[lane] + lane, scores[lane]);
}

UNROLLED void
wide_nearest(const FvwVectors *table, int first, int end, const uint8_t *queries, size_t stride,
	int count, FvwNearest *best)
{
	WideQuery wide[MOST_QUERIES];
	Lowest lowest[MOST_QUERIES];

#pragma GCC unroll 4
	for (int query = 0; query < count; query++)
	{
		widen(queries + query * stride, table->dimensions, &wide[query]);
		lowest[query] = no_lowest();
	}

	for (int start = first * FVW_BLOCK; start < end * FVW_BLOCK; start += HALF)
	{
		__m256i products[MOST_QUERIES];

		half_products(table, start, wide, count, products);
#pragma GCC unroll 4
		for (int query = 0; query < count; query++)
			lowest[query] = lower(lowest[query], table, start, products[query]);
	}

#pragma GCC unroll 4
	for (int query = 0; query < count; query++)
		keep_lowest(lowest[query], &best[query]);
}

/*
 * In narrow_nearest, one 16-bit sum takes the first two of every four dimensions, and another the
 * rest. Each starts at 128 sum(q) - 2^15 and may wrap, so it ends at q.v - 2^15, if that fits.
 */
typedef struct NarrowQuery
{
	int16_t starts[2];
	int32_t correction; /* what the two sums lack of the product */
} NarrowQuery;

/* Returns false if a pair's product could saturate, or if |q| |v| could reach 2^16 in a sum. */
static bool
narrow(const FvwVectors *table, const uint8_t *query, NarrowQuery *narrowed)
{
	int32_t sums[2] = {0};
	int64_t norms[2] = {0};
	bool saturates = false;

	for (int i = 0; i < table->dimensions; i += 2)
	{
		saturates |= query[i] + query[i + 1] > UINT8_MAX;
		sums[i / 2 % 2] += query[i] + query[i + 1];
		norms[i / 2 % 2] += query[i] * query[i] + query[i + 1] * query[i + 1];
	}
	*narrowed = (NarrowQuery){
		{(int16_t) (128 * sums[0] + INT16_MIN), (int16_t) (128 * sums[1] + INT16_MIN)},
		-2 * INT16_MIN - 128 * (sums[0] + sums[1])};
	return !saturates && fvw_max(norms[0], norms[1]) * table->largest_norm <= UINT32_MAX;
}

UNROLLED __m256i
four_bytes_everywhere(const void *bytes)
{
	int32_t value;

	memcpy(&value, bytes, sizeof(value));
	return _mm256_set1_epi32(value);
}

UNROLLED void
narrow_nearest(const FvwVectors *table, int first, int end, const uint8_t *queries, size_t stride,
	const NarrowQuery *narrowed, int count, FvwNearest *best)
{
	Lowest lowest[MOST_QUERIES];

#pragma GCC unroll 4
	for (int query = 0; query < count; query++)
		lowest[query] = no_lowest();

	for (int block = first; block < end; block++)
	{
		const __m256i *values = (const __m256i *) fvw_block_values(table, block);
		__m256i sums[MOST_QUERIES][2];

#pragma GCC unroll 4
		for (int query = 0; query < count; query++)
			sums[query][0] = sums[query][1] = four_bytes_everywhere(narrowed[query].starts);

		for (int i = 0; i < table->dimensions; i += 4, values += 2)
		{
#pragma GCC unroll 4
			for (int query = 0; query < count; query++)
			{
				__m256i quad = four_bytes_everywhere(queries + query * stride + i);

#pragma GCC unroll 2
				for (int half = 0; half < 2; half++)
					sums[query][half] = _mm256_add_epi16(
						sums[query][half], _mm256_maddubs_epi16(quad, values[half]));
			}
		}

#pragma GCC unroll 4
		for (int query = 0; query < count; query++)
#pragma GCC unroll 2
			for (int half = 0; half < 2; half++)
				lowest[query] = lower(lowest[query], table, block * FVW_BLOCK + half * HALF,
					_mm256_add_epi32(_mm256_madd_epi16(sums[query][half], _mm256_set1_epi16(1)),
						_mm256_set1_epi32(narrowed[query].correction)));
	}

#pragma GCC unroll 4
	for (int query = 0; query < count; query++)
		keep_lowest(lowest[query], &best[query]);
}

UNROLLED void
nearest_tile(const FvwVectors *table, int first, int end, const uint8_t *queries, size_t stride,
	int count, FvwNearest *best)
{
	NarrowQuery narrowed[MOST_QUERIES];
	int fitting = 0;

	while (fitting < count && narrow(table, queries + fitting * stride, &narrowed[fitting]))
		fitting++;
	if (fitting == count)
		narrow_nearest(table, first, end, queries, stride, narrowed, count, best);
	else
		wide_nearest(table, first, end, queries, stride, count, best);
}

static FVW_TARGET_AVX2 void
avx2_nearest(const FvwVectors *table, int first, int end, const uint8_t *queries, size_t stride,
	int count, FvwNearest *best)
{
	if (count == 1)
		nearest_tile(table, first, end, queries, stride, 1, best);
	else if (count == 2)
		nearest_tile(table, first, end, queries, stride, 2, best);
	else
		for (int done = 0; done < count; done += MOST_QUERIES)
			nearest_tile(
				table, first, end, queries + done * stride, stride, MOST_QUERIES, best + done);
}

static FVW_TARGET_AVX2 void
avx2_products(const FvwVectors *table, const uint8_t *query, int32_t *products)
{
	WideQuery wide;

	widen(query, table->dimensions, &wide);
	for (int index = 0; index < table->blocks * FVW_BLOCK; index += HALF)
	{
		__m256i sums;

		half_products(table, index, &wide, 1, &sums);
		_mm256_storeu_si256((__m256i *) (products + index), sums);
	}
}

const FvwKernels fvw_avx2_kernels = {avx2_nearest, avx2_products};

#endif
