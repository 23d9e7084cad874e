/* What the planning of the words' scan and of the exact scan have in common. */
#ifndef FACEVW_INDEX_PLANNING_H
#define FACEVW_INDEX_PLANNING_H

#include "nodes/pathnodes.h"

/* The setting facevw.enable_scan. */
extern bool fvw_enable_scan;

/* Whether the relation is a plain table with indexes, and the settings allow facevw's scans. */
extern bool fvw_may_scan(PlannerInfo *root, RelOptInfo *table);

/* Whether a scan of the table can compute the probe once, before it reads a row. */
extern bool fvw_is_fixed_probe(PlannerInfo *root, const RelOptInfo *table, Node *probe);

/* The most selective of the planner's own scans of a B-tree for the table's filter, or NULL. */
extern IndexPath *fvw_find_sieve(const RelOptInfo *table);

/* A sieve is planned as a bitmap heap scan, of which only the index scan at the bottom is kept. */
extern List *fvw_sieve_plans(List *child_plans);

/* Whether row-level security or a security barrier may hide rows from this query. */
static inline bool
fvw_is_under_policy(const PlannerInfo *root)
{
	return root->qual_security_level > 0;
}

#endif
