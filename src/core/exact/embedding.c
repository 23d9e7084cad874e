#include "exact/embedding.h"

#include <math.h>

/* Separate sums let the compiler use vector instructions without reordering any addition. */
#define LANES 8

/* In double precision the product of two floats is exact, and can neither overflow nor vanish. */
static double
dot_product(const float *left, const float *right, int count)
{
	double lanes[LANES] = {0};
	double sum = 0;
	int i = 0;

	for (; i + LANES <= count; i += LANES)
		for (int lane = 0; lane < LANES; lane++)
			lanes[lane] += (double) left[i + lane] * right[i + lane];
	for (; i < count; i++)
		sum += (double) left[i] * right[i];
	for (int lane = 0; lane < LANES; lane++)
		sum += lanes[lane];
	return sum;
}

FvwEmbedding
fvw_embedding(const float *values, int dimensions)
{
	return (FvwEmbedding){values, dimensions, dot_product(values, values, dimensions)};
}

bool
fvw_check_same_length(int left, int right, FvwProblem *problem)
{
	return left == right ||
		   fvw_problem(problem, FVW_BAD_DATA, "Compare only the embeddings of one model.",
			   "cannot compare embeddings of %d and %d values", left, right);
}

double
fvw_cosine_distance(FvwEmbedding left, FvwEmbedding right)
{
	/* One root of the product, so that an embedding's distance from itself is exactly zero. */
	double cosine = dot_product(left.values, right.values, left.dimensions) /
					sqrt(left.squares * right.squares);

	return 1 - fmax(fmin(cosine, 1), -1);
}

void
fvw_add_direction(int64_t *sums, FvwEmbedding embedding, double unit)
{
	double squares = 0;

	/* Not embedding.squares: stored signatures depend on the order of this sum. */
	for (int i = 0; i < embedding.dimensions; i++)
		squares += (double) embedding.values[i] * embedding.values[i];
	for (int i = 0; i < embedding.dimensions; i++)
		sums[i] += llround(embedding.values[i] / sqrt(squares) * unit);
}
