#include "postgres.h"

#include "index/planning.h"

#include "access/table.h"
#include "access/tableam.h"
#include "catalog/pg_am.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"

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

bool
fvw_may_scan(PlannerInfo *root, RelOptInfo *table)
{
	const RangeTblEntry *entry;

	if (!fvw_enable_scan || !enable_indexscan || !IS_SIMPLE_REL(table) || table->indexlist == NIL ||
		IS_DUMMY_REL(table))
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

List *
fvw_sieve_plans(List *child_plans)
{
	Plan *plan = child_plans != NIL ? linitial(child_plans) : NULL;

	while (plan != NULL && !IsA(plan, BitmapIndexScan))
		plan = outerPlan(plan);
	return plan != NULL ? list_make1(plan) : NIL;
}
