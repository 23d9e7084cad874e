/* What the planner needs to know of a search: how many rows match, and what each plan costs. */
#ifndef FACEVW_INDEX_WORDS_COST_H
#define FACEVW_INDEX_WORDS_COST_H

#include "nodes/pathnodes.h"

/* One way to run a FacevwScan. */
typedef struct FvwScanShape
{
	IndexOptInfo *index;
	int column; /* counted from zero */
	Expr *call; /* the order if there is one, else the @@ condition */
	bool is_ordered;
	bool nulls_first;
	int row_limit;    /* zero for none */
	IndexPath *sieve; /* of a B-tree, or NULL */
} FvwScanShape;

/*
 * Sets the path's rows and costs, given the @@ conditions that limit its candidates and the clauses
 * that filter them. Returns how many rows the scan is likely to fetch before the query has enough.
 */
extern double fvw_cost_scan(
	PlannerInfo *root, Path *path, const FvwScanShape *shape, List *conditions, List *filter);

/* Whether ranking all the rows that the B-tree finds would take longer than counting postings. */
extern bool fvw_sieve_pays(PlannerInfo *root, const FvwScanShape *shape, const IndexPath *sieve);

/* GIN's own estimate, plus the work that a probe's many keys cause in a bitmap scan. */
extern void fvw_cost_bitmap_scan(PlannerInfo *root, IndexPath *path, double loop_count,
	Cost *startup_cost, Cost *total_cost, Selectivity *selectivity, double *correlation,
	double *pages);

#endif
