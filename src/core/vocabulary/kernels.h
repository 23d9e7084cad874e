/* The inner loops of vectors.c, once for each instruction set. */
#ifndef FACEVW_VOCABULARY_KERNELS_H
#define FACEVW_VOCABULARY_KERNELS_H

#include "vocabulary/vectors.h"

/* Vectors in a block, and the bytes that four dimensions of a block take. */
#define FVW_BLOCK 16
#define FVW_QUAD_BYTES (4 * FVW_BLOCK)

/* The most queries that a kernel takes at once. It is given 1, 2, 4 or 8. */
#define FVW_TILE 8

/*
 * A table stores a vector v as s = v - 128. Its squared distance from a query q is then
 *
 *   |q - v|^2 = (|v|^2 - 2 q.s) + (|q|^2 - 256 sum(q)).
 *
 * The second term is the same for every v, so the kernels compare only the first, which they call
 * the score.
 */
typedef struct FvwKernels
{
	/* Lowers each query's best score, held in distance, with the blocks from first up to end. */
	void (*nearest)(const FvwVectors *table, int first, int end, const uint8_t *queries,
		size_t stride, int count, FvwNearest *best);
	void (*products)(const FvwVectors *table, const uint8_t *query, int32_t *products);
} FvwKernels;

extern const FvwKernels fvw_plain_kernels;
extern const FvwKernels fvw_neon_kernels;
extern const FvwKernels fvw_neon_dot_kernels;
extern const FvwKernels fvw_avx2_kernels;
extern const FvwKernels fvw_avx512_kernels;

static inline const int8_t *
fvw_block_values(const FvwVectors *table, int block)
{
	return table->values + (size_t) block * FVW_BLOCK * table->dimensions;
}

static inline void
fvw_keep_nearer(FvwNearest *best, int32_t index, int32_t score)
{
	if (score < best->distance || (score == best->distance && index < best->index))
		*best = (FvwNearest){index, score};
}

#endif
