#include "postgres.h"

#include "index/table_scan.h"

#include "access/genam.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "utils/memutils.h"
#include "utils/ruleutils.h"

Node *
fvw_scan_create(Size size, const CustomExecMethods *methods)
{
	CustomScanState *node = (CustomScanState *) newNode(size, T_CustomScanState);

	node->methods = methods;
	fvw_request_heap_slot(node);
	return (Node *) node;
}

void
fvw_scan_begin(FvwTableScan *scan, int flags)
{
	PlanState *state = &scan->node.ss.ps;
	const CustomScan *plan = (const CustomScan *) state->plan;

	fvw_ensure_heap_slot(&scan->node);
	scan->filter = state->qual;
	state->qual = NULL;

	scan->is_under_policy = fvw_scan_setting(scan, FVW_SCAN_UNDER_POLICY);
	scan->index = index_open((Oid) fvw_scan_setting(scan, FVW_SCAN_INDEX),
		exec_rt_fetch(plan->scan.scanrelid, state->state)->rellockmode);
	scan->fetcher = table_index_fetch_begin(scan->node.ss.ss_currentRelation);
	scan->search_memory =
		AllocSetContextCreate(CurrentMemoryContext, "facevw scan", ALLOCSET_START_SMALL_SIZES);
	if (plan->custom_plans != NIL)
		scan->node.custom_ps = list_make1(
			ExecInitNode(linitial(plan->custom_plans), state->state, flags & ~EXEC_FLAG_BACKWARD));
}

static TupleTableSlot *
next_row(ScanState *state)
{
	FvwTableScan *scan = (FvwTableScan *) state;
	MemoryContext caller_memory = MemoryContextSwitchTo(scan->search_memory);

	if (!scan->advance(scan))
		ExecClearTuple(state->ss_ScanTupleSlot);
	MemoryContextSwitchTo(caller_memory);
	return state->ss_ScanTupleSlot;
}

/* Checks the newer version of a row that was updated while the query waited to lock it. */
static bool
recheck_row(ScanState *state, TupleTableSlot *slot)
{
	const FvwTableScan *scan = (const FvwTableScan *) state;
	ExprContext *context = state->ps.ps_ExprContext;

	context->ecxt_scantuple = slot;
	return ExecQual(scan->filter, context) && ExecQual(scan->condition, context);
}

TupleTableSlot *
fvw_scan_execute(CustomScanState *node)
{
	return ExecScan(&node->ss, next_row, recheck_row);
}

static void
end_search(FvwTableScan *scan)
{
	if (scan->whole_table != NULL)
		table_endscan(scan->whole_table);
	scan->whole_table = NULL;
	scan->end_search(scan);
	table_index_fetch_reset(scan->fetcher);
	MemoryContextReset(scan->search_memory);
}

void
fvw_scan_restart(CustomScanState *node)
{
	ExecScanReScan(&node->ss);
	end_search((FvwTableScan *) node);
}

void
fvw_scan_end(CustomScanState *node)
{
	FvwTableScan *scan = (FvwTableScan *) node;

	end_search(scan);
	table_index_fetch_end(scan->fetcher);
	index_close(scan->index, NoLock);
	if (node->custom_ps != NIL)
		ExecEndNode(linitial(node->custom_ps));
}

const FvwSieve *
fvw_scan_sieve(const FvwTableScan *scan)
{
	if (scan->node.custom_ps == NIL)
		return NULL;
	return fvw_sieve_build(linitial(scan->node.custom_ps), scan->node.ss.ss_currentRelation);
}

bool
fvw_scan_fetch(FvwTableScan *scan, ItemPointerData tid)
{
	ScanState *state = &scan->node.ss;
	bool call_again = false;

	CHECK_FOR_INTERRUPTS();
	pgstat_count_index_tuples(scan->index, 1);
	if (!table_index_fetch_tuple(scan->fetcher, &tid, state->ps.state->es_snapshot,
			state->ss_ScanTupleSlot, &call_again, NULL))
		return false;
	pgstat_count_heap_fetch(scan->index);
	return true;
}

bool
fvw_scan_next_in_table(FvwTableScan *scan)
{
	ScanState *state = &scan->node.ss;

	/* A synchronized scan could start anywhere, and the rows must come in the table's order. */
	if (scan->whole_table == NULL)
		scan->whole_table = table_beginscan_strat(
			state->ss_currentRelation, state->ps.state->es_snapshot, 0, NULL, true, false);
	return table_scan_getnextslot(scan->whole_table, ForwardScanDirection, state->ss_ScanTupleSlot);
}

bool
fvw_scan_passes(FvwTableScan *scan, ExprState *filter)
{
	ScanState *state = &scan->node.ss;
	ExprContext *context = state->ps.ps_ExprContext;

	CHECK_FOR_INTERRUPTS();
	ResetExprContext(context);
	context->ecxt_scantuple = state->ss_ScanTupleSlot;
	if (ExecQual(filter, context))
		return true;
	/* Under a policy, the count would tell how many hidden rows resemble the probe. */
	if (!scan->is_under_policy)
		InstrCountFiltered1(state, 1);
	return false;
}

void
fvw_explain_expression(
	const FvwTableScan *scan, const char *label, int which, List *ancestors, ExplainState *explain)
{
	List *context =
		set_deparse_context_plan(explain->deparse_cxt, scan->node.ss.ps.plan, ancestors);
	Node *expression = fvw_scan_expression(scan, which);

	if (expression != NULL)
		ExplainPropertyText(
			label, deparse_expression(expression, context, explain->verbose, false), explain);
}
