#include "postgres.h"

#include "index/planning.h"

#include <math.h>

#include "access/table.h"
#include "access/tableam.h"
#include "catalog/pg_am.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/restrictinfo.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"
#include "utils/spccache.h"

#include "index/single_row.h"
#include "pg/compat.h"

bool fvw_enable_scan = true;

/* The scans rely on a heap's TIDs. */
static bool
is_heap(Oid table)
{
	Relation relation = table_open(table, NoLock);
	bool result = relation->rd_tableam == GetHeapamTableAmRoutine();

	table_close(relation, NoLock);
	return result;
}

/* Only a TID scan can answer WHERE CURRENT OF, and PostgreSQL 18 does not make other paths dear. */
static bool
has_current_of(const RelOptInfo *table)
{
	ListCell *cell;

	foreach (cell, table->baserestrictinfo)
	{
		if (IsA(lfirst_node(RestrictInfo, cell)->clause, CurrentOfExpr))
			return true;
	}
	return false;
}

bool
fvw_may_scan(PlannerInfo *root, RelOptInfo *table)
{
	const RangeTblEntry *entry;

	if (!fvw_enable_scan || !enable_indexscan || !IS_SIMPLE_REL(table) || table->indexlist == NIL ||
		IS_DUMMY_REL(table) || has_current_of(table))
		return false;
	entry = planner_rt_fetch(table->relid, root);
	return !entry->inh && entry->tablesample == NULL && is_heap(entry->relid);
}

bool
fvw_is_fixed_probe(PlannerInfo *root, const RelOptInfo *table, Node *probe)
{
	return !bms_overlap(pull_varnos(root, probe), table->relids) &&
		   !contain_volatile_functions(probe) && !contain_subplans(probe) &&
		   !contain_agg_clause(probe) && !contain_window_function(probe) &&
		   !expression_returns_set(probe);
}

Oid
fvw_called_function(Expr *expression)
{
	if (IsA(expression, OpExpr))
		return get_opcode(((OpExpr *) expression)->opno);
	return IsA(expression, FuncExpr) ? ((FuncExpr *) expression)->funcid : InvalidOid;
}

PGFunction
fvw_function_address(Oid function)
{
	FmgrInfo info;

	fmgr_info(function, &info);
	return info.fn_addr;
}

bool
fvw_is_better_index(const IndexOptInfo *index, const IndexOptInfo *best)
{
	return !index->hypothetical && (index->indpred == NIL || index->predOK) &&
		   (best == NULL || index->pages < best->pages);
}

VariableStatData
fvw_column_statistics(PlannerInfo *root, Node *expression)
{
	VariableStatData column = {0};

	/* Some callers ask before the planner has built its relations. */
	if (root == NULL || expression == NULL || root->simple_rel_array == NULL)
		return column;

	Var *variable =
		(Var *) (IsA(expression, RelabelType) ? (Node *) ((RelabelType *) expression)->arg
											  : expression);

	if (IsA(variable, Var) && variable->varlevelsup == 0 && variable->varno > 0 &&
		variable->varno < root->simple_rel_array_size &&
		root->simple_rel_array[variable->varno] != NULL)
		examine_variable(root, (Node *) variable, 0, &column);
	return column;
}

Cost
fvw_heap_cost(PlannerInfo *root, const RelOptInfo *table, double rows, bool is_ordered)
{
	double pages = index_pages_fetched(rows, table->pages, 0, root);
	double random_cost;
	double sequential_cost;

	get_tablespace_page_costs(table->reltablespace, &random_cost, &sequential_cost);
	if (is_ordered)
		return pages * random_cost;
	pages = Min(pages, table->pages);
	return pages *
		   (random_cost - (random_cost - sequential_cost) * sqrt(pages / Max(table->pages, 1)));
}

List *
fvw_first_pathkey(const PlannerInfo *root)
{
	return list_make1(linitial(root->query_pathkeys));
}

List *
fvw_translate_call(PlannerInfo *root, List *private, RelOptInfo *child)
{
	return lcons(
		fvw_translate_to_child(root, linitial(private), child), list_copy_tail(private, 1));
}

bool
fvw_is_single_probe_join(PlannerInfo *root, const RelOptInfo *join, RelOptInfo *outer,
	const RelOptInfo *table, JoinType type, Node *probe)
{
	return type == JOIN_INNER && join->reloptkind == RELOPT_JOINREL &&
		   outer->cheapest_total_path->param_info == NULL && bms_is_empty(table->lateral_relids) &&
		   bms_equal(pull_varnos(root, probe), outer->relids) &&
		   fvw_has_at_most_one_row(root, outer);
}

void
fvw_add_single_probe_join(
	PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer, Path *scan, JoinPathExtraData *extra)
{
	Path *probe = outer->cheapest_total_path;
	JoinCostWorkspace costs;

	initial_cost_nestloop(root, &costs, JOIN_INNER, probe, scan, extra);
	add_path(join, (Path *) create_nestloop_path(root, join, JOIN_INNER, &costs, extra, probe, scan,
					   extra->restrictlist, fvw_first_pathkey(root), NULL));
}

IndexPath *
fvw_find_sieve(const RelOptInfo *table)
{
	IndexPath *best = NULL;
	ListCell *cell;

	foreach (cell, table->pathlist)
	{
		Path *path = lfirst(cell);
		IndexPath *scan =
			(IndexPath *) (IsA(path, BitmapHeapPath) ? ((BitmapHeapPath *) path)->bitmapqual
													 : path);

		if (IsA(scan, IndexPath) && path->param_info == NULL &&
			scan->indexinfo->relam == BTREE_AM_OID && scan->indexclauses != NIL &&
			(best == NULL || scan->indexselectivity < best->indexselectivity))
			best = scan;
	}
	return best;
}

Path *
fvw_make_scan_path(PlannerInfo *root, RelOptInfo *table, Expr *call, Relids outer, IndexPath *sieve,
	const CustomPathMethods *methods)
{
	CustomPath *custom = makeNode(CustomPath);
	Path *path = &custom->path;

	path->pathtype = T_CustomScan;
	path->parent = table;
	path->pathtarget = table->reltarget;
	path->param_info =
		get_baserel_parampathinfo(root, table, bms_union(outer, table->lateral_relids));
	path->parallel_safe = table->consider_parallel && is_parallel_safe(root, (Node *) call);
	if (sieve != NULL)
	{
		custom->custom_paths =
			list_make1(create_bitmap_heap_path(root, table, &sieve->path, NULL, 1, 0));
		path->parallel_safe &= sieve->path.parallel_safe;
	}
	custom->flags = CUSTOMPATH_SUPPORT_PROJECTION;
	custom->methods = methods;
	return path;
}

List *
fvw_path_clauses(const Path *path)
{
	return list_concat_copy(
		path->parent->baserestrictinfo, path->param_info ? path->param_info->ppi_clauses : NIL);
}

Plan *
fvw_make_scan_plan(const CustomPath *path, List *target_list, List *filter, List *expressions,
	List *child_plans, const CustomScanMethods *methods)
{
	CustomScan *plan = makeNode(CustomScan);
	Plan *sieve = child_plans != NIL ? linitial(child_plans) : NULL;

	/* A sieve is planned as a bitmap heap scan, of which only the index scan is kept. */
	while (sieve != NULL && !IsA(sieve, BitmapIndexScan))
		sieve = outerPlan(sieve);
	plan->scan.plan.targetlist = target_list;
	plan->scan.plan.qual = extract_actual_clauses(filter, false);
	plan->scan.scanrelid = path->path.parent->relid;
	plan->flags = path->flags;
	plan->custom_exprs = copyObjectImpl(expressions);
	plan->custom_plans = sieve != NULL ? list_make1(sieve) : NIL;
	plan->custom_private = lsecond(path->custom_private);
	plan->methods = methods;
	return &plan->scan.plan;
}
