/*
 * A join on a distance is offered as a nested loop with a FacevwLookahead on its outer side. The
 * loop is PostgreSQL's own, so outer joins, EXISTS and partitions work as they always do.
 */
#include "postgres.h"

#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"

#include "index/exact/clauses.h"
#include "index/exact/lookahead.h"
#include "index/exact/paths.h"

/* A path's custom_private is the probe and the radius. */
static Plan *
create_plan_node(PlannerInfo *root, RelOptInfo *relation, CustomPath *path, List *target_list,
	List *restrictions, List *child_plans)
{
	CustomScan *plan = makeNode(CustomScan);

	plan->scan.plan.targetlist = target_list;
	plan->custom_scan_tlist = copyObjectImpl(((Plan *) linitial(child_plans))->targetlist);
	plan->custom_exprs = copyObjectImpl(path->custom_private);
	plan->custom_plans = child_plans;
	plan->methods = &fvw_lookahead_methods;
	return &plan->scan.plan;
}

static const CustomPathMethods path_methods = {FVW_LOOKAHEAD_NAME, create_plan_node};

static Path *
create_lookahead_path(Path *child, List *range)
{
	CustomPath *custom = makeNode(CustomPath);
	Path *path = &custom->path;

	*path = *child;
	NodeSetTag(path, T_CustomPath);
	path->pathtype = T_CustomScan;
	path->parallel_aware = false;
	path->total_cost += child->rows * cpu_tuple_cost;
	custom->custom_paths = list_make1(child);
	custom->custom_private = range;
	custom->methods = &path_methods;
	return path;
}

/* The probe and radius of a condition whose values the outer rows have, or NIL. */
static List *
find_range(PlannerInfo *root, const RelOptInfo *outer, const RelOptInfo *inner, List *restrictions)
{
	ListCell *cell;

	foreach (cell, restrictions)
	{
		FvwDistanceCall call;
		List *range;

		if (!fvw_parse_range(root, inner, lfirst_node(RestrictInfo, cell)->clause, &call))
			continue;
		range = list_make2(call.probe, call.radius);
		if (list_difference(pull_var_clause((Node *) range, 0), outer->reltarget->exprs) == NIL)
			return range;
	}
	return NIL;
}

static Path *
create_shared_join(PlannerInfo *root, RelOptInfo *join, Path *outer, Path *scan, JoinType type,
	JoinPathExtraData *extra)
{
	/* A little more, so that sharing also wins where the planner expects a single probe. */
	double sharing = Min(outer->rows + 0.25, FVW_MOST_SHARING_PROBES);
	double saved_share = fvw_shareable_cost(scan) * (1 - 1 / sharing) / scan->total_cost;
	JoinCostWorkspace costs;
	Path *path;

	initial_cost_nestloop(root, &costs, type, outer, scan, extra);
	path = (Path *) create_nestloop_path(root, join, type, &costs, extra, outer, scan,
		extra->restrictlist, build_join_pathkeys(root, join, type, outer->pathkeys), NULL);
	path->total_cost -= (path->total_cost - outer->total_cost - scan->startup_cost) * saved_share;
	return path;
}

void
fvw_add_shared_joins(PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer, RelOptInfo *inner,
	JoinType type, JoinPathExtraData *extra)
{
	List *range;
	ListCell *cell;

	if (!(type == JOIN_INNER || type == JOIN_LEFT || type == JOIN_SEMI || type == JOIN_ANTI) ||
		join->reloptkind != RELOPT_JOINREL || inner->reloptkind != RELOPT_BASEREL ||
		root->placeholder_list != NIL || outer->cheapest_total_path->param_info != NULL ||
		(range = find_range(root, outer, inner, extra->restrictlist)) == NIL)
		return;

	foreach (cell, inner->pathlist)
	{
		Path *scan = lfirst(cell);

		if (scan->param_info == NULL || !bms_is_subset(PATH_REQ_OUTER(scan), outer->relids) ||
			fvw_shareable_cost(scan) == 0)
			continue;
		add_path(
			join, create_shared_join(root, join,
					  create_lookahead_path(outer->cheapest_total_path, range), scan, type, extra));
		if (join->consider_parallel && scan->parallel_safe && outer->partial_pathlist != NIL)
			add_partial_path(
				join, create_shared_join(root, join,
						  create_lookahead_path(linitial(outer->partial_pathlist), range), scan,
						  type, extra));
	}
}
