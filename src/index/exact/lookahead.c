/*
 * A scan finds its batch by the probe's value, not by its place in the plan. So a batch serves
 * every partition of a table, and a scan that finds none simply reads the index alone.
 */
#include "postgres.h"

#include "index/exact/lookahead.h"

#include "executor/executor.h"
#include "lib/ilist.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "index/exact/within.h"

typedef struct Lookahead
{
	CustomScanState node;
	ExprState *probe;
	ExprState *radius;

	dlist_node in_running;
	MemoryContextCallback on_end;

	MemoryContext batch_memory;
	FvwProbeBatch batch;
	MinimalTuple rows[FVW_MOST_SHARING_PROBES];
	int range_of_row[FVW_MOST_SHARING_PROBES];
	int row_count;
	int rows_given;
	bool is_child_done;
	TupleTableSlot *stored_row;
} Lookahead;

static dlist_head running = DLIST_STATIC_INIT(running);
static uint64 batches_made;

const FvwProbeBatch *
fvw_find_batch(const EState *query, const FvwRange *range)
{
	dlist_iter each;

	dlist_foreach (each, &running)
	{
		const Lookahead *lookahead = dlist_container(Lookahead, in_running, each.cur);
		const FvwProbeBatch *batch = &lookahead->batch;

		if (lookahead->node.ss.ps.state == query && batch->current >= 0 &&
			batch->ranges[batch->current].radius >= range->radius &&
			fvw_is_same_probe(batch->ranges[batch->current].probe, range->probe))
			return batch;
	}
	return NULL;
}

/* Called when the query's memory is freed, which happens after an error too. */
static void
stop_running(void *lookahead)
{
	dlist_delete(&((Lookahead *) lookahead)->in_running);
}

static void
begin_lookahead(CustomScanState *node, EState *estate, int flags)
{
	Lookahead *lookahead = (Lookahead *) node;
	const CustomScan *plan = (const CustomScan *) node->ss.ps.plan;

	node->custom_ps = list_make1(ExecInitNode(linitial(plan->custom_plans), estate, flags));
	lookahead->probe = ExecInitExpr(linitial(plan->custom_exprs), &node->ss.ps);
	lookahead->radius = ExecInitExpr(lsecond(plan->custom_exprs), &node->ss.ps);
	lookahead->stored_row = ExecInitExtraTupleSlot(
		estate, node->ss.ss_ScanTupleSlot->tts_tupleDescriptor, &TTSOpsMinimalTuple);
	lookahead->batch_memory =
		AllocSetContextCreate(CurrentMemoryContext, "facevw lookahead", ALLOCSET_SMALL_SIZES);
	lookahead->batch.current = -1;

	lookahead->on_end = (MemoryContextCallback){stop_running, lookahead};
	MemoryContextRegisterResetCallback(estate->es_query_cxt, &lookahead->on_end);
	dlist_push_head(&running, &lookahead->in_running);
}

/* Makes a stored row the one that the node's expressions see. */
static ExprContext *
load_row(Lookahead *lookahead, int row)
{
	ExprContext *context = lookahead->node.ss.ps.ps_ExprContext;

	ResetExprContext(context);
	ExecStoreMinimalTuple(lookahead->rows[row], lookahead->stored_row, false);
	context->ecxt_scantuple =
		ExecCopySlot(lookahead->node.ss.ss_ScanTupleSlot, lookahead->stored_row);
	return context;
}

static void
clear_batch(Lookahead *lookahead)
{
	ExecClearTuple(lookahead->stored_row);
	MemoryContextReset(lookahead->batch_memory);
	lookahead->row_count = lookahead->rows_given = lookahead->batch.count = 0;
	lookahead->batch.current = -1;
	lookahead->batch.number = ++batches_made;
}

/* Returns the memory that the row's probe will take in the scan. */
static Size
store_row(Lookahead *lookahead, TupleTableSlot *slot)
{
	MemoryContext caller_memory = MemoryContextSwitchTo(lookahead->batch_memory);
	FvwProbeBatch *batch = &lookahead->batch;
	FvwRange *range = &batch->ranges[batch->count];
	int row = lookahead->row_count++;
	bool has_range;

	lookahead->rows[row] = ExecCopySlotMinimalTuple(slot);
	has_range =
		fvw_evaluate_range(lookahead->probe, lookahead->radius, load_row(lookahead, row), range) &&
		range->probe.dimensions > 0;
	lookahead->range_of_row[row] = has_range ? batch->count++ : -1;
	MemoryContextSwitchTo(caller_memory);
	return has_range ? fvw_within_probe_bytes(range->probe.dimensions) : 0;
}

/* Half of work_mem is for the probes, and half for the rows that they find. */
static void
read_batch(Lookahead *lookahead)
{
	Size scan_bytes = 0;

	clear_batch(lookahead);
	while (!lookahead->is_child_done && lookahead->row_count < FVW_MOST_SHARING_PROBES &&
		   MemoryContextMemAllocated(lookahead->batch_memory, false) + scan_bytes <
			   (Size) work_mem * 1024 / 2)
	{
		TupleTableSlot *slot = ExecProcNode(linitial(lookahead->node.custom_ps));

		if (TupIsNull(slot))
			lookahead->is_child_done = true;
		else
			scan_bytes += store_row(lookahead, slot);
	}
}

static TupleTableSlot *
execute_lookahead(CustomScanState *node)
{
	Lookahead *lookahead = (Lookahead *) node;

	CHECK_FOR_INTERRUPTS();
	if (lookahead->rows_given == lookahead->row_count)
		read_batch(lookahead);
	if (lookahead->row_count == 0)
		return NULL;
	lookahead->batch.current = lookahead->range_of_row[lookahead->rows_given];
	load_row(lookahead, lookahead->rows_given++);
	return node->ss.ps.ps_ProjInfo != NULL ? ExecProject(node->ss.ps.ps_ProjInfo)
										   : node->ss.ss_ScanTupleSlot;
}

static void
restart_lookahead(CustomScanState *node)
{
	PlanState *child = linitial(node->custom_ps);

	clear_batch((Lookahead *) node);
	((Lookahead *) node)->is_child_done = false;
	if (node->ss.ps.chgParam != NULL)
		UpdateChangedParamSet(child, node->ss.ps.chgParam);
	/* A child whose parameters have changed starts again by itself. */
	if (child->chgParam == NULL)
		ExecReScan(child);
}

static void
end_lookahead(CustomScanState *node)
{
	ExecEndNode(linitial(node->custom_ps));
}

static const CustomExecMethods execution_methods = {
	.CustomName = FVW_LOOKAHEAD_NAME,
	.BeginCustomScan = begin_lookahead,
	.ExecCustomScan = execute_lookahead,
	.EndCustomScan = end_lookahead,
	.ReScanCustomScan = restart_lookahead,
};

static Node *
create_lookahead_state(CustomScan *plan)
{
	Lookahead *lookahead = palloc0(sizeof(Lookahead));

	NodeSetTag(lookahead, T_CustomScanState);
	lookahead->node.methods = &execution_methods;
	return (Node *) lookahead;
}

const CustomScanMethods fvw_lookahead_methods = {FVW_LOOKAHEAD_NAME, create_lookahead_state};
