#include "postgres.h"

#include "index/table_access.h"

#include "access/genam.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "utils/ruleutils.h"

FvwTableAccess
fvw_access_begin(CustomScanState *node, Oid index, bool is_under_policy, int flags)
{
	PlanState *state = &node->ss.ps;
	const CustomScan *plan = (const CustomScan *) state->plan;
	FvwTableAccess access = {.node = node, .is_under_policy = is_under_policy};

	fvw_ensure_heap_slot(node);
	access.filter = state->qual;
	state->qual = NULL;

	access.index =
		index_open(index, exec_rt_fetch(plan->scan.scanrelid, state->state)->rellockmode);
	access.fetcher = table_index_fetch_begin(node->ss.ss_currentRelation);
	if (plan->custom_plans != NIL)
		node->custom_ps = list_make1(
			ExecInitNode(linitial(plan->custom_plans), state->state, flags & ~EXEC_FLAG_BACKWARD));
	return access;
}

void
fvw_access_end(const FvwTableAccess *access)
{
	table_index_fetch_end(access->fetcher);
	index_close(access->index, NoLock);
	if (access->node->custom_ps != NIL)
		ExecEndNode(linitial(access->node->custom_ps));
}

const FvwSieve *
fvw_access_sieve(const FvwTableAccess *access)
{
	if (access->node->custom_ps == NIL)
		return NULL;
	return fvw_sieve_build(linitial(access->node->custom_ps), access->node->ss.ss_currentRelation);
}

bool
fvw_access_fetch(const FvwTableAccess *access, ItemPointerData tid)
{
	ScanState *state = &access->node->ss;
	bool call_again = false;

	CHECK_FOR_INTERRUPTS();
	pgstat_count_index_tuples(access->index, 1);
	if (!table_index_fetch_tuple(access->fetcher, &tid, state->ps.state->es_snapshot,
			state->ss_ScanTupleSlot, &call_again, NULL))
		return false;
	pgstat_count_heap_fetch(access->index);
	return true;
}

bool
fvw_access_next_in_table(const FvwTableAccess *access, TableScanDesc *scan)
{
	ScanState *state = &access->node->ss;

	/* A synchronized scan could start anywhere, and the rows must come in the table's order. */
	if (*scan == NULL)
		*scan = table_beginscan_strat(
			state->ss_currentRelation, state->ps.state->es_snapshot, 0, NULL, true, false);
	return table_scan_getnextslot(*scan, ForwardScanDirection, state->ss_ScanTupleSlot);
}

bool
fvw_access_passes(const FvwTableAccess *access, ExprState *filter)
{
	ScanState *state = &access->node->ss;
	ExprContext *context = state->ps.ps_ExprContext;

	CHECK_FOR_INTERRUPTS();
	ResetExprContext(context);
	context->ecxt_scantuple = state->ss_ScanTupleSlot;
	if (ExecQual(filter, context))
		return true;
	/* Under a policy, the count would tell how many hidden rows resemble the probe. */
	if (!access->is_under_policy)
		InstrCountFiltered1(state, 1);
	return false;
}

void
fvw_explain_expression(const char *label, Node *expression, List *context, ExplainState *explain)
{
	if (expression != NULL)
		ExplainPropertyText(
			label, deparse_expression(expression, context, explain->verbose, false), explain);
}
