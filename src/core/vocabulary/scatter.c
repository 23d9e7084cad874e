#include "vocabulary/scatter.h"

#include <string.h>

#include "base/arithmetic.h"
#include "base/host.h"

/*
 * Rows are collected, column by column, until there are this many. Each entry of the matrix then
 * grows by one dot product of this length, which vectorises.
 */
#define BATCH 64

#define LEAST_RIDGE 0.01

struct FvwScatter
{
	int dimensions;
	int rows;
	int32_t *sums;
	int32_t *products; /* the lower triangle, row by row */
	int16_t columns[][BATCH];
};

size_t
fvw_scatter_bytes(int dimensions)
{
	return sizeof(FvwScatter) + dimensions * BATCH * sizeof(int16_t) +
		   dimensions * (dimensions + 3) / 2 * sizeof(int32_t);
}

FvwScatter *
fvw_scatter_begin(int dimensions)
{
	FvwScatter *scatter = fvw_alloc_zero(fvw_scatter_bytes(dimensions));

	scatter->dimensions = dimensions;
	scatter->sums = (int32_t *) (scatter->columns + dimensions);
	scatter->products = scatter->sums + dimensions;
	return scatter;
}

static void
add_waiting_rows(FvwScatter *scatter)
{
	int32_t *product = scatter->products;

	fvw_check_cancel();
	for (int i = 0; i < scatter->dimensions; i++)
		for (int j = 0; j <= i; j++)
		{
			int32_t sum = 0;

			for (int row = 0; row < BATCH; row++)
				sum += scatter->columns[i][row] * scatter->columns[j][row];
			*product++ += sum;
		}
	memset(scatter->columns, 0, scatter->dimensions * sizeof(scatter->columns[0]));
}

void
fvw_scatter_add(FvwScatter *scatter, const uint8_t *values, const uint8_t *origin)
{
	for (int i = 0; i < scatter->dimensions; i++)
	{
		int value = fvw_clamp(values[i] - (origin != NULL ? origin[i] : 128), -128, 128);

		scatter->columns[i][scatter->rows % BATCH] = value;
		scatter->sums[i] += value;
	}
	if (++scatter->rows % BATCH == 0)
		add_waiting_rows(scatter);
}

int
fvw_scatter_finish(FvwScatter *scatter, double *matrix, double *mean)
{
	int dimensions = scatter->dimensions;
	int64_t rows = fvw_max(scatter->rows, 1);
	const int32_t *product = scatter->products;

	add_waiting_rows(scatter);
	for (int i = 0; i < dimensions; i++)
	{
		if (mean != NULL)
			mean[i] = scatter->sums[i] / (double) rows;
		for (int j = 0; j <= i; j++)
		{
			int64_t centring = mean != NULL ? (int64_t) scatter->sums[i] * scatter->sums[j] : 0;

			matrix[i * dimensions + j] = matrix[j * dimensions + i] =
				(double) (*product++ * rows - centring) / (double) (rows * rows);
		}
	}
	return scatter->rows;
}

void
fvw_add_ridge(double *matrix, int dimensions, double share)
{
	double trace = 0;

	for (int i = 0; i < dimensions; i++)
		trace += matrix[i * dimensions + i];
	for (int i = 0; i < dimensions; i++)
		matrix[i * dimensions + i] += fmax(share * trace / dimensions, LEAST_RIDGE);
}
