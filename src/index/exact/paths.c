/*
 * A table with a facevw index is offered these paths:
 *
 * - if the query is ordered by distance, the rows nearest first;
 * - for each condition on a distance, the rows within it. Its probe may come from a join.
 *
 * Those that need no other relation also come in parallel, and sieved by a B-tree on the filter.
 */
#include "postgres.h"

#include "index/exact/paths.h"

#include "catalog/pg_operator.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "utils/lsyscache.h"

#include "index/exact/cost.h"
#include "index/exact/lookahead.h"
#include "index/exact/scan.h"
#include "index/planning.h"
#include "pg/compat.h"

static set_rel_pathlist_hook_type next_table_hook;
static set_join_pathlist_hook_type next_join_hook;

/* A path's custom_private ends with whether it is ordered. */
static Plan *
create_plan_node(PlannerInfo *root, RelOptInfo *table, CustomPath *path, List *target_list,
	List *restrictions, List *child_plans)
{
	bool is_ordered = intVal(lthird(path->custom_private));
	FvwDistanceCall call;
	List *probes = NIL;
	List *radii = NIL;
	ListCell *cell;

	if (!fvw_parse_distance(root, table, linitial(path->custom_private), &call))
		elog(ERROR, "%s has lost its probe", FVW_EXACT_SCAN_NAME);
	foreach (cell, restrictions)
	{
		FvwDistanceCall range;

		if (fvw_parse_range(root, table, lfirst_node(RestrictInfo, cell)->clause, &range) &&
			equal(range.embedding, call.embedding))
		{
			probes = lappend(probes, range.probe);
			radii = lappend(radii, range.radius);
		}
	}
	return fvw_make_scan_plan(path, target_list, restrictions,
		list_make5(call.embedding, call.probe, is_ordered ? call.call : NULL, probes, radii),
		child_plans, &fvw_exact_scan_methods);
}

static const CustomPathMethods path_methods = {
	FVW_EXACT_SCAN_NAME, create_plan_node, fvw_translate_call};

static Path *
create_path(PlannerInfo *root, RelOptInfo *table, const FvwExactShape *shape, Relids outer)
{
	Path *path =
		fvw_make_scan_path(root, table, shape->call.call, outer, shape->sieve, &path_methods);

	path->parallel_aware = shape->workers > 0;
	path->parallel_workers = shape->workers;
	if (shape->is_ordered && path->param_info == NULL)
		path->pathkeys = fvw_first_pathkey(root);

	FvwExactAim aim = fvw_cost_exact_scan(root, path, shape, fvw_path_clauses(path));
	List *settings = list_make4_int(
		(int) shape->index->indexoid, fvw_is_under_policy(root), (int) aim.rows, (int) aim.fetches);

	((CustomPath *) path)->custom_private =
		list_make3(shape->call.call, settings, makeInteger(shape->is_ordered));
	return path;
}

static Cost
reading_cost_of(const Path *path)
{
	const CustomPath *custom = (const CustomPath *) path;
	ListCell *cell;

	if (!IsA(path, CustomPath) || custom->methods != &path_methods)
		return 0;
	foreach (cell, path->parent->indexlist)
	{
		const IndexOptInfo *index = lfirst(cell);

		if ((int) index->indexoid == list_nth_int(lsecond(custom->custom_private), FVW_SCAN_INDEX))
			return fvw_reading_cost(index);
	}
	return 0;
}

Cost
fvw_shareable_cost(const Path *path)
{
	Cost cost = reading_cost_of(path);
	ListCell *cell;

	if (IsA(path, AppendPath))
		foreach (cell, ((const AppendPath *) path)->subpaths)
			cost += reading_cost_of(lfirst(cell));
	return cost;
}

/* With and without the sieve, if there is one, and each also in parallel. */
static void
add_variants(PlannerInfo *root, RelOptInfo *table, FvwExactShape shape, IndexPath *sieve)
{
	int workers = compute_parallel_worker(
		table, -1, shape.index->pages / 2.0, max_parallel_workers_per_gather);

	for (int is_sieved = 0; is_sieved <= (sieve != NULL); is_sieved++)
	{
		Path *serial;

		shape.sieve = is_sieved ? sieve : NULL;
		shape.workers = 0;
		serial = create_path(root, table, &shape, NULL);
		shape.workers = workers;
		if (workers > 0 && serial->parallel_safe && serial->param_info == NULL)
			add_partial_path(table, create_path(root, table, &shape, NULL));
		add_path(table, serial);
	}
}

/* Fills in the shape if the query wants the table's rows nearest first, and an index has them. */
static bool
find_ordered_shape(PlannerInfo *root, RelOptInfo *table, FvwExactShape *shape)
{
	const PathKey *key = root->query_pathkeys != NIL ? linitial(root->query_pathkeys) : NULL;
	ListCell *cell;

	if (key == NULL || !fvw_pathkey_ascends(key) || key->pk_nulls_first ||
		!op_in_opfamily(Float8LessOperator, key->pk_opfamily))
		return false;
	*shape = (FvwExactShape){.is_ordered = true};
	foreach (cell, key->pk_eclass->ec_members)
	{
		const EquivalenceMember *member = lfirst(cell);

		if (!member->em_is_child &&
			fvw_parse_distance(
				root, table, fvw_translate_to_child(root, member->em_expr, table), &shape->call) &&
			(shape->index = fvw_find_exact_index(table, shape->call.embedding)) != NULL)
			return true;
	}
	return false;
}

static void
add_range_paths(PlannerInfo *root, RelOptInfo *table, List *restrictions, IndexPath *sieve)
{
	ListCell *cell;

	foreach (cell, restrictions)
	{
		RestrictInfo *restriction = lfirst(cell);
		Relids outer = bms_difference(restriction->clause_relids, table->relids);
		FvwExactShape shape = {0};

		if (!fvw_parse_range(root, table, restriction->clause, &shape.call) ||
			(shape.index = fvw_find_exact_index(table, shape.call.embedding)) == NULL)
			continue;
		if (restrictions == table->baserestrictinfo)
			add_variants(root, table, shape, sieve);
		else if (!bms_is_empty(outer) && join_clause_is_movable_to(restriction, table))
			add_path(table, create_path(root, table, &shape, outer));
	}
}

/* Returns whether there is any such condition. */
static bool
set_range_selectivities(PlannerInfo *root, const RelOptInfo *table, List *restrictions)
{
	bool is_found = false;
	ListCell *cell;

	foreach (cell, restrictions)
	{
		RestrictInfo *restriction = lfirst(cell);
		FvwDistanceCall range;

		if (!fvw_parse_range(root, table, restriction->clause, &range))
			continue;
		restriction->norm_selec = restriction->outer_selec =
			fvw_range_selectivity(root, fvw_find_exact_index(table, range.embedding), &range);
		is_found = true;
	}
	return is_found;
}

static void
scale_rows(List *paths, double factor)
{
	ListCell *cell;

	foreach (cell, paths)
		((Path *) lfirst(cell))->rows = clamp_row_est(((Path *) lfirst(cell))->rows * factor);
}

/*
 * PostgreSQL takes any comparison of a computed number to pass a third of the rows, and offers no
 * way to tell it better. So the estimates that it has cached are replaced.
 */
static void
correct_estimates(PlannerInfo *root, RelOptInfo *table)
{
	double rows = table->rows;

	set_range_selectivities(root, table, table->joininfo);
	if (!fvw_may_scan(root, table) ||
		!set_range_selectivities(root, table, table->baserestrictinfo))
		return;
	table->rows = clamp_row_est(
		table->tuples * clauselist_selectivity(root, table->baserestrictinfo, 0, JOIN_INNER, NULL));
	scale_rows(table->pathlist, table->rows / rows);
	scale_rows(table->partial_pathlist, table->rows / rows);
}

static void
add_table_paths(PlannerInfo *root, RelOptInfo *table, Index number, RangeTblEntry *entry)
{
	FvwExactShape shape;
	IndexPath *sieve;

	if (next_table_hook != NULL)
		next_table_hook(root, table, number, entry);
	correct_estimates(root, table);
	if (!fvw_may_scan(root, table))
		return;

	sieve = fvw_find_sieve(table);
	if (find_ordered_shape(root, table, &shape) &&
		bms_is_empty(pull_varnos(root, shape.call.probe)))
		add_variants(root, table, shape, sieve);
	add_range_paths(root, table, table->baserestrictinfo, sieve);
	add_range_paths(root, table, table->joininfo, sieve);
}

static void
add_join_paths(PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer, RelOptInfo *inner,
	JoinType type, JoinPathExtraData *extra)
{
	FvwExactShape shape;

	if (next_join_hook != NULL)
		next_join_hook(root, join, outer, inner, type, extra);
	fvw_add_shared_joins(root, join, outer, inner, type, extra);
	if (fvw_may_scan(root, inner) && find_ordered_shape(root, inner, &shape) &&
		fvw_is_single_probe_join(root, join, outer, inner, type, shape.call.probe))
		fvw_add_single_probe_join(
			root, join, outer, create_path(root, inner, &shape, outer->relids), extra);
}

void
fvw_register_exact_scan(void)
{
	RegisterCustomScanMethods(&fvw_exact_scan_methods);
	RegisterCustomScanMethods(&fvw_lookahead_methods);

	next_table_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = add_table_paths;
	next_join_hook = set_join_pathlist_hook;
	set_join_pathlist_hook = add_join_paths;
}
