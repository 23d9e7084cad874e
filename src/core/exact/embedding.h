/*
 * A face model's embedding, and the cosine distance between two.
 *
 * Only operations that IEEE 754 rounds exactly are used, in a fixed order, so every result is the
 * same on every CPU.
 */
#ifndef FACEVW_EXACT_EMBEDDING_H
#define FACEVW_EXACT_EMBEDDING_H

#include <stdint.h>

#include "base/problem.h"

#define FVW_MAX_EMBEDDING 2048

/* From 1 to FVW_MAX_EMBEDDING finite values, not all zero. */
typedef struct FvwEmbedding
{
	const float *values;
	int dimensions;
	double squares; /* the values' sum of squares */
} FvwEmbedding;

extern FvwEmbedding fvw_embedding(const float *values, int dimensions);

/* Whether two lengths are equal. If not, the problem names both. */
extern bool fvw_check_same_length(int left, int right, FvwProblem *problem);

/* One minus the cosine, from 0 to 2 and within 1e-12 of the true value. The lengths are equal. */
extern double fvw_cosine_distance(FvwEmbedding left, FvwEmbedding right);

/* Scales the embedding to the length "unit" and adds it. Sums of integers ignore the order. */
extern void fvw_add_direction(int64_t *sums, FvwEmbedding embedding, double unit);

#endif
