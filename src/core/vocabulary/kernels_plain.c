/* The reference kernels, for any CPU. */
#include "vocabulary/kernels.h"

static void
block_products(const FvwVectors *table, int block, const uint8_t *query, int32_t *restrict products)
{
	const int8_t *values = fvw_block_values(table, block);

	for (int lane = 0; lane < FVW_BLOCK; lane++)
		products[lane] = 0;
	for (int i = 0; i < table->dimensions; i += 4)
		for (int lane = 0; lane < FVW_BLOCK; lane++, values += 4)
			products[lane] += query[i] * values[0] + query[i + 1] * values[1] +
							  query[i + 2] * values[2] + query[i + 3] * values[3];
}

static void
plain_nearest(const FvwVectors *table, int first, int end, const uint8_t *queries, size_t stride,
	int count, FvwNearest *best)
{
	for (int block = first; block < end; block++)
		for (int query = 0; query < count; query++)
		{
			int32_t products[FVW_BLOCK];

			block_products(table, block, queries + query * stride, products);
			for (int lane = 0; lane < FVW_BLOCK; lane++)
			{
				int index = block * FVW_BLOCK + lane;

				fvw_keep_nearer(&best[query], index, table->norms[index] - 2 * products[lane]);
			}
		}
}

static void
plain_products(const FvwVectors *table, const uint8_t *query, int32_t *products)
{
	for (int block = 0; block < table->blocks; block++)
		block_products(table, block, query, products + block * FVW_BLOCK);
}

const FvwKernels fvw_plain_kernels = {plain_nearest, plain_products};
