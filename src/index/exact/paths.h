/* Offers the planner the exact scan. */
#ifndef FACEVW_INDEX_EXACT_PATHS_H
#define FACEVW_INDEX_EXACT_PATHS_H

#include "nodes/pathnodes.h"

extern void fvw_register_exact_scan(void);

/* What the path spends on reading facevw indexes, if it is an exact scan or an append of such. */
extern Cost fvw_shareable_cost(const Path *path);

/* Offers a nested loop whose probes share their passes. Its arguments are those of the join hook.
 */
extern void fvw_add_shared_joins(PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer,
	RelOptInfo *inner, JoinType type, JoinPathExtraData *extra);

#endif
