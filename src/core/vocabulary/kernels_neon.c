/*
 * Kernels for ARM64, with and without its optional dot product. Both multiply unsigned bytes only,
 * so they add 128 back to the stored values, and take 128 sum(q) off the products.
 */
#include "vocabulary/kernels.h"

#ifdef __aarch64__

#include <arm_neon.h>
#include <stdbool.h>
#include <string.h>

#include "base/cpu.h"

/* A register holds four dimensions of four vectors. */
#define REGISTERS (FVW_BLOCK / 4)

/* Sixteen registers hold the sums of four queries with the dot product, and of two without. */
#define MOST_QUERIES 4

/* Inlined with constant arguments, so that the loops unroll and the arrays become registers. */
#define UNROLLED static inline __attribute__((always_inline))

/* Without the dot product, each vector has two partial sums. */
typedef struct Sums
{
	uint32x4_t front;
	uint32x4_t back;
} Sums;

UNROLLED Sums
add_products(Sums sums, uint8x16_t quad, uint8x16_t values, bool dot)
{
	/* Written out because the intrinsic cannot share a function with code for older CPUs. */
	if (dot)
		__asm__(FVW_ALLOW_DOT_PRODUCT "udot %0.4s, %1.16b, %2.16b"
				: "+w"(sums.front)
				: "w"(quad), "w"(values));
	else
	{
		sums.front = vpadalq_u16(sums.front, vmull_u8(vget_low_u8(quad), vget_low_u8(values)));
		sums.back = vpadalq_u16(sums.back, vmull_high_u8(quad, values));
	}
	return sums;
}

static int32_t
product_excess(const uint8_t *query, int dimensions)
{
	int32_t sum = 0;

	for (int i = 0; i < dimensions; i++)
		sum += query[i];
	return 128 * sum;
}

/* Fills products[count][REGISTERS]. */
UNROLLED void
block_products(const FvwVectors *table, int block, const uint8_t *queries, size_t stride, int count,
	const int32_t *excesses, bool dot, int32x4_t *products)
{
	const uint8_t *stored = (const uint8_t *) fvw_block_values(table, block);
	Sums sums[MOST_QUERIES * REGISTERS];

#pragma GCC unroll 16
	for (int i = 0; i < count * REGISTERS; i++)
		sums[i] = (Sums){vdupq_n_u32(0), vdupq_n_u32(0)};

	for (int i = 0; i < table->dimensions; i += 4, stored += FVW_QUAD_BYTES)
	{
#pragma GCC unroll 4
		for (int query = 0; query < count; query++)
		{
			Sums *own = sums + query * REGISTERS;
			uint32_t quad;

			memcpy(&quad, queries + query * stride + i, sizeof(quad));
#pragma GCC unroll 4
			for (int part = 0; part < REGISTERS; part++)
				own[part] = add_products(own[part], vreinterpretq_u8_u32(vdupq_n_u32(quad)),
					veorq_u8(vld1q_u8(stored + 16 * part), vdupq_n_u8(128)), dot);
		}
	}

#pragma GCC unroll 16
	for (int i = 0; i < count * REGISTERS; i++)
		products[i] = vsubq_s32(
			vreinterpretq_s32_u32(dot ? sums[i].front : vpaddq_u32(sums[i].front, sums[i].back)),
			vdupq_n_s32(excesses[i / REGISTERS]));
}

/* Few blocks hold a new best, so the lanes are read only when the lowest score may be one. */
UNROLLED void
keep_nearest(const FvwVectors *table, int block, const int32x4_t *products, FvwNearest *best)
{
	int32_t scores[FVW_BLOCK];
	int32x4_t lowest = vdupq_n_s32(INT32_MAX);

#pragma GCC unroll 4
	for (int part = 0; part < REGISTERS; part++)
	{
		int32x4_t four = vsubq_s32(
			vld1q_s32(table->norms + block * FVW_BLOCK + 4 * part), vshlq_n_s32(products[part], 1));

		vst1q_s32(scores + 4 * part, four);
		lowest = vminq_s32(lowest, four);
	}
	if (vminvq_s32(lowest) <= best->distance)
		for (int lane = 0; lane < FVW_BLOCK; lane++)
			fvw_keep_nearer(best, block * FVW_BLOCK + lane, scores[lane]);
}

UNROLLED void
nearest_tile(const FvwVectors *table, int first, int end, const uint8_t *queries, size_t stride,
	int count, bool dot, FvwNearest *best)
{
	int32_t excesses[MOST_QUERIES];

	for (int query = 0; query < count; query++)
		excesses[query] = product_excess(queries + query * stride, table->dimensions);

	for (int block = first; block < end; block++)
	{
		int32x4_t products[MOST_QUERIES * REGISTERS];

		block_products(table, block, queries, stride, count, excesses, dot, products);
#pragma GCC unroll 4
		for (int query = 0; query < count; query++)
			keep_nearest(table, block, products + query * REGISTERS, &best[query]);
	}
}

UNROLLED void
nearest_in_tiles(const FvwVectors *table, int first, int end, const uint8_t *queries, size_t stride,
	int count, bool dot, FvwNearest *best)
{
	const int tile = dot ? MOST_QUERIES : MOST_QUERIES / 2;
	int done = 0;

	for (; done + tile <= count; done += tile)
		nearest_tile(table, first, end, queries + done * stride, stride, tile, dot, best + done);
	for (; done < count; done++)
		nearest_tile(table, first, end, queries + done * stride, stride, 1, dot, best + done);
}

UNROLLED void
store_products(const FvwVectors *table, const uint8_t *query, bool dot, int32_t *products)
{
	int32_t excess = product_excess(query, table->dimensions);

	for (int block = 0; block < table->blocks; block++)
	{
		int32x4_t sums[REGISTERS];

		block_products(table, block, query, 0, 1, &excess, dot, sums);
		memcpy(products + block * FVW_BLOCK, sums, sizeof(sums));
	}
}

static void
neon_nearest(const FvwVectors *table, int first, int end, const uint8_t *queries, size_t stride,
	int count, FvwNearest *best)
{
	nearest_in_tiles(table, first, end, queries, stride, count, false, best);
}

static void
neon_products(const FvwVectors *table, const uint8_t *query, int32_t *products)
{
	store_products(table, query, false, products);
}

static void
dot_nearest(const FvwVectors *table, int first, int end, const uint8_t *queries, size_t stride,
	int count, FvwNearest *best)
{
	nearest_in_tiles(table, first, end, queries, stride, count, true, best);
}

static void
dot_products(const FvwVectors *table, const uint8_t *query, int32_t *products)
{
	store_products(table, query, true, products);
}

const FvwKernels fvw_neon_kernels = {neon_nearest, neon_products};
const FvwKernels fvw_neon_dot_kernels = {dot_nearest, dot_products};

#endif
