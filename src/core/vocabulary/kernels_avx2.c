/*
 * Kernels for AVX2, which take a block in two halves of eight vectors.
 *
 * AVX2's multiplication of bytes saturates, and its sums have only 16 bits. The narrow kernel uses
 * it for vectors that are short enough, such as LBP's. The wide kernel takes any others, and widens
 * them to 16 bits first, which halves its speed.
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
 * The narrow kernel keeps two sums of 16 bits for each vector. One takes the first two of every
 * four dimensions, and the other takes the rest. The table holds v - 128, so each sum starts at 128
 * sum(q) - 2^15. It may wrap on the way, and ends at q.v - 2^15 if q.v is less than 2^16.
 */
typedef struct NarrowQuery
{
	int16_t starts[2];
	int32_t correction; /* what the two sums lack of the product with the table's values */
} NarrowQuery;

/*
 * It packs a score and the number of its half into one key, with the score in the high bits. One
 * minimum then finds the lowest score, and the first half that has it.
 */
#define NUMBER_BITS 9
#define MOST_NARROW_BLOCKS (1 << NUMBER_BITS >> 1)

/* Norms below the first fit a key. The padding's is lowered to the second, which still loses. */
#define NARROW_NORM_LIMIT (2 << 20)
#define NARROW_PADDING_NORM (3 << 20)

/* Returns false if a pair's product could saturate, or if a sum or a key could overflow. */
static FVW_TARGET_AVX2 bool
narrow(const FvwVectors *table, const uint8_t *query, NarrowQuery *narrowed)
{
	int32_t sums[2] = {0};
	int32_t norms[2] = {0};
	int32_t pair_bits = 0;

	for (int i = 0; i < table->dimensions; i += 4)
		for (int side = 0; side < 2; side++)
		{
			int32_t first = query[i + 2 * side];
			int32_t second = query[i + 2 * side + 1];

			pair_bits |= first + second;
			sums[side] += first + second;
			norms[side] += first * first + second * second;
		}
	*narrowed = (NarrowQuery){
		{(int16_t) (128 * sums[0] + INT16_MIN), (int16_t) (128 * sums[1] + INT16_MIN)},
		-2 * INT16_MIN - 128 * (sums[0] + sums[1])};

	/* A product q.v is at most |q| |v|. */
	return pair_bits <= UINT8_MAX && table->largest_norm < NARROW_NORM_LIMIT &&
		   (int64_t) fvw_max(norms[0], norms[1]) * table->largest_norm <= UINT32_MAX;
}

UNROLLED __m256i
four_bytes_everywhere(const void *bytes)
{
	int32_t value;

	memcpy(&value, bytes, sizeof(value));
	return _mm256_set1_epi32(value);
}

/* The part of a key that is the same for every query. */
UNROLLED __m256i
key_of_norms(const FvwVectors *table, int start, int number)
{
	__m256i norms = _mm256_min_epi32(_mm256_load_si256((const __m256i *) (table->norms + start)),
		_mm256_set1_epi32(NARROW_PADDING_NORM));

	return _mm256_or_si256(_mm256_slli_epi32(norms, NUMBER_BITS), _mm256_set1_epi32(number));
}

UNROLLED void
keep_lowest_key(__m256i keys, int first, const NarrowQuery *narrowed, FvwNearest *best)
{
	__m256i numbers = _mm256_and_si256(keys, _mm256_set1_epi32((1 << NUMBER_BITS) - 1));

	keep_lowest((Lowest){_mm256_sub_epi32(_mm256_srai_epi32(keys, NUMBER_BITS),
							 _mm256_set1_epi32(2 * narrowed->correction)),
					_mm256_add_epi32(_mm256_mullo_epi32(numbers, _mm256_set1_epi32(HALF)),
						_mm256_set1_epi32(first * FVW_BLOCK))},
		best);
}

UNROLLED void
narrow_nearest(const FvwVectors *table, int first, int end, const uint8_t *queries, size_t stride,
	const NarrowQuery *narrowed, int count, FvwNearest *best)
{
	const __m256i *values = (const __m256i *) fvw_block_values(table, first);
	__m256i lowest[MOST_QUERIES];

	/* The queries take turns, four bytes each, so that the inner loop needs only one pointer. */
	uint8_t quads[FVW_MAX_DIMENSIONS * MOST_QUERIES];
	const uint8_t *quads_end = quads + table->dimensions * count;

#pragma GCC unroll 4
	for (int query = 0; query < count; query++)
	{
		lowest[query] = _mm256_set1_epi32(INT32_MAX);
		for (int i = 0; i < table->dimensions; i += 4)
			memcpy(quads + i * count + 4 * query, queries + query * stride + i, 4);
	}

	for (int block = first; block < end; block++)
	{
		__m256i sums[MOST_QUERIES][2];

#pragma GCC unroll 4
		for (int query = 0; query < count; query++)
			sums[query][0] = sums[query][1] = four_bytes_everywhere(narrowed[query].starts);

		for (const uint8_t *next = quads; next < quads_end; next += 4 * count, values += 2)
		{
#pragma GCC unroll 4
			for (int query = 0; query < count; query++)
			{
				__m256i quad = four_bytes_everywhere(next + 4 * query);

#pragma GCC unroll 2
				for (int half = 0; half < 2; half++)
					sums[query][half] = _mm256_add_epi16(
						sums[query][half], _mm256_maddubs_epi16(quad, values[half]));
			}
		}

#pragma GCC unroll 2
		for (int half = 0; half < 2; half++)
		{
			__m256i norms =
				key_of_norms(table, block * FVW_BLOCK + half * HALF, 2 * (block - first) + half);

			/* One multiplication adds the two sums, takes them -2 times and moves them up. */
#pragma GCC unroll 4
			for (int query = 0; query < count; query++)
				lowest[query] = _mm256_min_epi32(lowest[query],
					_mm256_add_epi32(norms, _mm256_madd_epi16(sums[query][half],
												_mm256_set1_epi16(-(2 << NUMBER_BITS)))));
		}
	}

#pragma GCC unroll 4
	for (int query = 0; query < count; query++)
		keep_lowest_key(lowest[query], first, &narrowed[query], &best[query]);
}

UNROLLED void
nearest_tile(const FvwVectors *table, int first, int end, const uint8_t *queries, size_t stride,
	int count, FvwNearest *best)
{
	NarrowQuery narrowed[MOST_QUERIES];
	int fitting = 0;

	while (fitting < count && narrow(table, queries + fitting * stride, &narrowed[fitting]))
		fitting++;
	if (fitting < count)
		wide_nearest(table, first, end, queries, stride, count, best);
	else
		for (int block = first; block < end; block += MOST_NARROW_BLOCKS)
			narrow_nearest(table, block, fvw_min(block + MOST_NARROW_BLOCKS, end), queries, stride,
				narrowed, count, best);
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
