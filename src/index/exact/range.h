/* A probe, and the greatest distance that is wanted from it. */
#ifndef FACEVW_INDEX_EXACT_RANGE_H
#define FACEVW_INDEX_EXACT_RANGE_H

#include "nodes/execnodes.h"

#include "exact/embedding.h"

typedef struct FvwRange
{
	FvwEmbedding probe; /* without dimensions if the value is not a valid embedding */
	double radius;
} FvwRange;

/* The range may point into the probe. */
extern FvwRange fvw_make_range(Datum probe, double radius);

/* From expressions, with a copy of the probe. Returns false if either is NULL. */
extern bool fvw_evaluate_range(
	ExprState *probe, ExprState *radius, ExprContext *context, FvwRange *range);

extern bool fvw_is_same_probe(FvwEmbedding left, FvwEmbedding right);

/* The radius in single precision, rounded up. */
extern float fvw_limit_of(double radius);

#endif
