/*
 * Turns an embedding into a point on the unit sphere whose values are all about alike in size, so
 * that rounding them to a few bits loses little. Distances between points stay as they were.
 */
#ifndef FACEVW_EXACT_ROTATION_H
#define FACEVW_EXACT_ROTATION_H

#include "exact/embedding.h"

/* Points are padded to whole blocks of so many values. */
#define FVW_POINT_BLOCK 64

static inline int
fvw_point_values(int dimensions)
{
	return (dimensions + FVW_POINT_BLOCK - 1) / FVW_POINT_BLOCK * FVW_POINT_BLOCK;
}

/* Fills point[fvw_point_values(dimensions)]. Stored indexes depend on this very rotation. */
extern void fvw_rotate(FvwEmbedding embedding, double *point);

#endif
