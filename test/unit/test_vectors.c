/* Every instruction set agrees, bit for bit, with distances computed the obvious way. */
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/host.h"
#include "base/random.h"
#include "check.h"
#include "vocabulary/vectors.h"

#define QUERIES 15 /* 8 + 4 + 2 + 1: one tile of each size */
#define RANKED 7

typedef struct Case
{
	int count;
	int dimensions;
	int levels; /* two gives extreme values and many ties */
	int highest;
} Case;

/*
 * Low values take AVX2's narrow kernel: 47 in 60 dimensions is just too much. That kernel takes a
 * table of more than 4,096 vectors in parts.
 */
static const Case cases[] = {{1, 4, 256, 255}, {5, 8, 2, 255}, {16, 60, 256, 255}, {17, 4, 2, 255},
	{333, 128, 256, 255}, {5000, 60, 2, 255}, {1025, 48, 256, 255},
	{40, FVW_MAX_DIMENSIONS, 2, 255}, {333, 60, 40, 39}, {333, 60, 2, 46}, {333, 60, 2, 47},
	{17, 4, 2, 127}, {40, FVW_MAX_DIMENSIONS, 2, 4}, {4500, 8, 3, 80}, {4500, 60, 40, 39}};

static uint8_t *
random_rows(FvwRandom *random, int count, const Case *shape)
{
	uint8_t *rows = fvw_alloc(count * shape->dimensions);

	for (int i = 0; i < count * shape->dimensions; i++)
		rows[i] = fvw_random_below(random, shape->levels) * shape->highest / (shape->levels - 1);
	memset(rows, shape->highest, shape->dimensions);
	memset(rows + (count - 1) * shape->dimensions, 0, shape->dimensions);
	return rows;
}

static int
compare_nearest(const void *left, const void *right)
{
	const FvwNearest *a = left, *b = right;

	return a->distance != b->distance ? fvw_compare(a->distance, b->distance) : a->index - b->index;
}

static bool
query_agrees(const FvwVectors *table, const uint8_t *rows, const uint8_t *query, FvwNearest nearest)
{
	FvwNearest *all = fvw_alloc_zero(table->count * sizeof(FvwNearest));
	int32_t *products = fvw_alloc(table->blocks * 16 * sizeof(int32_t));
	FvwNearest ranked[RANKED];
	int found = fvw_vectors_ranked(table, query, RANKED, ranked);
	bool agrees = found == fvw_min(RANKED, table->count);

	fvw_vectors_products(table, query, products);
	for (int row = 0; row < table->count; row++)
	{
		const uint8_t *values = rows + row * table->dimensions;
		int32_t product = 0;

		all[row].index = row;
		for (int i = 0; i < table->dimensions; i++)
		{
			all[row].distance += (query[i] - values[i]) * (query[i] - values[i]);
			product += query[i] * (values[i] - 128);
		}
		agrees &= products[row] == product;
	}
	qsort(all, table->count, sizeof(FvwNearest), compare_nearest);
	agrees &=
		compare_nearest(&nearest, all) == 0 && memcmp(ranked, all, found * sizeof(FvwNearest)) == 0;
	fvw_free(all);
	fvw_free(products);
	return agrees;
}

static bool
case_agrees(const Case *shape)
{
	FvwRandom random = {shape->count};
	uint8_t *rows = random_rows(&random, shape->count, shape);
	uint8_t *queries = random_rows(&random, QUERIES, shape);
	FvwVectors table = fvw_vectors_pack(rows, shape->count, shape->dimensions);
	FvwNearest nearest[QUERIES];
	bool agrees = true;

	fvw_vectors_nearest(&table, queries, shape->dimensions, QUERIES, nearest);
	for (int query = 0; query < QUERIES; query++)
		agrees &= query_agrees(&table, rows, queries + query * shape->dimensions, nearest[query]);
	fvw_vectors_free(&table);
	fvw_free(rows);
	fvw_free(queries);
	return agrees;
}

static void
test_cases(const char *set)
{
	for (int i = 0; i < FVW_LENGTH(cases); i++)
		check(case_agrees(&cases[i]), "%s: %d vectors of %d dimensions up to %d", set,
			cases[i].count, cases[i].dimensions, cases[i].highest);
}

int
main(void)
{
	check_each_instruction_set(test_cases);
	return check_finish();
}
