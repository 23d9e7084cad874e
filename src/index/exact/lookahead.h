/*
 * FacevwLookahead: the plan node that lets the probes of a join share a pass over an index.
 *
 * It stands on the outer side of an ordinary nested loop, and passes its child's rows on unchanged.
 * But it reads them in batches, so that the scan on the inner side can see which probes come next.
 */
#ifndef FACEVW_INDEX_EXACT_LOOKAHEAD_H
#define FACEVW_INDEX_EXACT_LOOKAHEAD_H

#include "nodes/extensible.h"

#include "index/exact/range.h"

#define FVW_LOOKAHEAD_NAME "FacevwLookahead"

/* More probes would gain little, and push each other out of the CPU's cache. */
#define FVW_MOST_SHARING_PROBES 256

typedef struct FvwProbeBatch
{
	uint64 number; /* no two batches of a backend have the same, and none has zero */
	int count;
	int current; /* the range of the row that was passed on last, or -1 if that has none */
	FvwRange ranges[FVW_MOST_SHARING_PROBES];
} FvwProbeBatch;

/* A batch of this query whose current range covers the given one, or NULL. */
extern const FvwProbeBatch *fvw_find_batch(const EState *query, const FvwRange *range);

/* The node's custom_exprs are the probe and the radius. */
extern const CustomScanMethods fvw_lookahead_methods;

#endif
