/* Costs and selectivity for the exact scan. */
#ifndef FACEVW_INDEX_EXACT_COST_H
#define FACEVW_INDEX_EXACT_COST_H

#include "index/exact/clauses.h"

typedef struct FvwExactShape
{
	IndexOptInfo *index;
	FvwDistanceCall call;
	bool is_ordered;
	IndexPath *sieve; /* or NULL */
	int workers;
} FvwExactShape;

/* How far the first pass of an ordered scan should reach. */
typedef struct FvwExactAim
{
	double rows;
	double fetches;
} FvwExactAim;

/* The share of the table's rows that pass the condition. The index may be NULL. */
extern Selectivity fvw_range_selectivity(
	PlannerInfo *root, const IndexOptInfo *index, const FvwDistanceCall *range);

/* Sets the path's rows and costs, given all the clauses that it applies. */
extern FvwExactAim fvw_cost_exact_scan(
	PlannerInfo *root, Path *path, const FvwExactShape *shape, List *restrictions);

/* The part of a scan's cost that probes can share. */
extern Cost fvw_reading_cost(const IndexOptInfo *index);

#endif
