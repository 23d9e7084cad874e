/* What the planning of the words' scan and of the exact scan have in common. */
#ifndef FACEVW_INDEX_PLANNING_H
#define FACEVW_INDEX_PLANNING_H

#include "nodes/extensible.h"
#include "utils/selfuncs.h"

#include "pg/rank.h"

/* The setting facevw.enable_scan. */
extern bool fvw_enable_scan;

/* Whether it is a plain table with indexes, and the query and settings allow facevw's scans. */
extern bool fvw_may_scan(PlannerInfo *root, RelOptInfo *table);

/* Whether a scan of the table can compute the probe once, before it reads a row. */
extern bool fvw_is_fixed_probe(PlannerInfo *root, const RelOptInfo *table, Node *probe);

/* The function of an operator or a call, or InvalidOid for any other expression. */
extern Oid fvw_called_function(Expr *expression);

/* Unlike a name, this cannot be mistaken for something in another schema. */
extern PGFunction fvw_function_address(Oid function);

/* Whether the index has all the rows needed, and is smaller than the best so far, if any. */
extern bool fvw_is_better_index(const IndexOptInfo *index, const IndexOptInfo *best);

/* Without a statsTuple unless it is an analyzed column. The caller releases the result. */
extern VariableStatData fvw_column_statistics(PlannerInfo *root, Node *expression);

/* Of fetching rows: as for an index scan if they come best first, and else for a bitmap scan. */
extern Cost fvw_heap_cost(PlannerInfo *root, const RelOptInfo *table, double rows, bool is_ordered);

/* The order of a scan that gives rows by the query's first sort key. */
extern List *fvw_first_pathkey(const PlannerInfo *root);

/*
 * For a partitionwise join, in which the probe comes from a partition of the other table. Rewrites
 * the call that stands first in a path's custom_private.
 */
extern List *fvw_translate_call(PlannerInfo *root, List *private, RelOptInfo *child);

/*
 * Whether the probe comes from the outer side of this join, which has at most one row. A nested
 * loop has no order in general, but then it keeps that of the scan on its inner side.
 */
extern bool fvw_is_single_probe_join(PlannerInfo *root, const RelOptInfo *join, RelOptInfo *outer,
	const RelOptInfo *table, JoinType type, Node *probe);

extern void fvw_add_single_probe_join(
	PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer, Path *scan, JoinPathExtraData *extra);

/* The most selective of the planner's own scans of a B-tree for the table's filter, or NULL. */
extern IndexPath *fvw_find_sieve(const RelOptInfo *table);

/*
 * A path that answers the call, with the outer relations as parameters; these and the sieve may be
 * NULL. The caller adds the costs, and as custom_private the call and the settings for the plan.
 */
extern Path *fvw_make_scan_path(PlannerInfo *root, RelOptInfo *table, Expr *call, Relids outer,
	IndexPath *sieve, const CustomPathMethods *methods);

/* All the clauses that a scan's path applies. */
extern List *fvw_path_clauses(const Path *path);

extern Plan *fvw_make_scan_plan(const CustomPath *path, List *target_list, List *filter,
	List *expressions, List *child_plans, const CustomScanMethods *methods);

/* Whether row-level security or a security barrier may hide rows from this query. */
static inline bool
fvw_is_under_policy(const PlannerInfo *root)
{
	return root->qual_security_level > 0;
}

#endif
