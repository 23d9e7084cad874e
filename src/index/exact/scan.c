/*
 * Runs a FacevwExactScan.
 *
 * The index only names rows that may belong in the answer. Each is fetched from the table, checked
 * against the snapshot and the whole filter, and ordered by the very distance that <=> gives. An
 * ordered scan ends with the rows whose distance is NULL, which it finds in the table.
 *
 * A row's distance can raise an error only after the row has passed the filter, which holds any
 * row-level security policy.
 */
#include "postgres.h"

#include <float.h>

#include "access/parallel.h"
#include "access/tableam.h"
#include "miscadmin.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "pgstat.h"
#include "storage/predicate.h"
#include "utils/float.h"
#include "utils/memutils.h"

#include "base/host.h"
#include "index/exact/lookahead.h"
#include "index/exact/scan_state.h"
#include "pg/embedding.h"

/* A subplan may hide a volatile function. */
static List *
repeatable_clauses(List *clauses)
{
	int count = 0;

	while (count < list_length(clauses) && !contain_volatile_functions(list_nth(clauses, count)) &&
		   !contain_subplans(list_nth(clauses, count)))
		count++;
	return list_truncate(list_copy(clauses), count);
}

static void
begin_scan(CustomScanState *node, EState *estate, int flags)
{
	FvwExactScanState *scan = (FvwExactScanState *) node;
	PlanState *state = &node->ss.ps;
	const CustomScan *plan = (const CustomScan *) state->plan;
	List *repeatable = repeatable_clauses(plan->scan.plan.qual);

	scan->access = fvw_access_begin(node, (Oid) fvw_exact_setting(scan, FVW_EXACT_INDEX),
		fvw_exact_setting(scan, FVW_EXACT_UNDER_POLICY), flags);
	scan->embedding = ExecInitExpr(fvw_exact_expression(scan, FVW_EXACT_EMBEDDING), state);
	scan->probe = ExecInitExpr(fvw_exact_expression(scan, FVW_EXACT_PROBE), state);
	scan->range_probes =
		ExecInitExprList(fvw_exact_expression(scan, FVW_EXACT_RANGE_PROBES), state);
	scan->radii = ExecInitExprList(fvw_exact_expression(scan, FVW_EXACT_RADII), state);

	scan->is_all_repeatable = list_length(repeatable) == list_length(plan->scan.plan.qual);
	scan->repeatable_filter =
		scan->is_all_repeatable ? scan->access.filter : ExecInitQual(repeatable, state);

	scan->source.index = scan->access.index;
	scan->source.snapshot = estate->es_snapshot;
	scan->source.counts = &scan->counts;
	scan->search_memory = AllocSetContextCreate(
		CurrentMemoryContext, "facevw exact scan", ALLOCSET_START_SMALL_SIZES);
	scan->batch_memory =
		AllocSetContextCreate(CurrentMemoryContext, "facevw shared pass", ALLOCSET_SMALL_SIZES);
}

static Datum
evaluate(const FvwExactScanState *scan, ExprState *expression, bool *is_null)
{
	return ExecEvalExprSwitchContext(expression, scan->node.ss.ps.ps_ExprContext, is_null);
}

/* As <=> does, but on false the problem says why there is no distance. */
static bool
find_distance(const FvwExactSearch *search, Datum value, double *distance, FvwProblem *problem)
{
	FvwEmbedding probe = search->range.probe;
	FvwEmbedding row;

	if (!fvw_embedding_from_datum(value, &row, problem) ||
		(probe.dimensions == 0 && !fvw_embedding_from_datum(search->probe, &probe, problem)) ||
		!fvw_check_same_length(row.dimensions, probe.dimensions, problem))
		return false;
	*distance = fvw_cosine_distance(row, probe);
	return true;
}

static bool
measure_row(void *state, ItemPointerData tid, double *distance)
{
	FvwExactScanState *scan = state;
	FvwProblem problem;
	bool is_null;

	if (!fvw_access_fetch(&scan->access, tid) ||
		!fvw_access_passes(&scan->access, scan->repeatable_filter))
		return false;

	Datum value = evaluate(scan, scan->embedding, &is_null);
	MemoryContext caller_memory =
		MemoryContextSwitchTo(scan->node.ss.ps.ps_ExprContext->ecxt_per_tuple_memory);

	if (!is_null && !find_distance(&scan->search, value, distance, &problem))
	{
		if (scan->is_all_repeatable)
			fvw_raise(&problem);
		/* The row comes first. If it passes the rest of the filter, <=> raises the error. */
		*distance = -DBL_MAX;
	}
	MemoryContextSwitchTo(caller_memory);
	return !is_null;
}

/*
 * Takes the least radius of the conditions on the scan's own probe. A subquery that is written
 * twice gives two expressions, so only their values show that they are one probe. Returns false if
 * a NULL makes some condition fail for every row.
 */
static bool
apply_conditions(const FvwExactScanState *scan, FvwRange *range)
{
	ListCell *probe_cell;
	ListCell *radius_cell;

	forboth (probe_cell, scan->range_probes, radius_cell, scan->radii)
	{
		FvwRange condition;

		if (!fvw_evaluate_range(lfirst(probe_cell), lfirst(radius_cell),
				scan->node.ss.ps.ps_ExprContext, &condition))
			return false;
		if (fvw_is_same_probe(condition.probe, range->probe))
			range->radius = Min(range->radius, condition.radius);
	}
	return true;
}

/* Uses the pass that the probe shares with those of the join's next rows, if there is one. */
static FvwWithin *
find_rows_within(FvwExactScanState *scan)
{
	const FvwProbeBatch *batch = fvw_find_batch(scan->node.ss.ps.state, &scan->search.range);
	FvwWithin *within;

	if (batch == NULL || scan->source.sieve != NULL || scan->shared != NULL)
	{
		within = fvw_within_begin(&scan->source, &scan->search.range, 1);
		fvw_within_choose(within, 0);
		return within;
	}
	if (batch->number != scan->batch_number)
	{
		MemoryContextReset(scan->batch_memory);
		MemoryContextSwitchTo(scan->batch_memory);
		scan->batch_rows = fvw_within_begin(&scan->source, batch->ranges, batch->count);
		scan->batch_number = batch->number;
		MemoryContextSwitchTo(scan->search_memory);
	}
	fvw_within_choose(scan->batch_rows, batch->current);
	return scan->batch_rows;
}

/* Of parallel workers, one reads them all. */
static FvwExactStage
go_to_nulls(const FvwExactScanState *scan)
{
	if (scan->shared != NULL && !pg_atomic_test_set_flag(&scan->shared->are_nulls_taken))
		return FVW_STAGE_END;
	return FVW_STAGE_NULLS;
}

static FvwExactStage
start_search(FvwExactScanState *scan)
{
	FvwExactSearch *search = &scan->search;
	bool is_ordered = fvw_exact_expression(scan, FVW_EXACT_ORDER) != NULL;
	double wanted = fvw_exact_setting(scan, FVW_EXACT_ROWS_WANTED);

	search->probe = evaluate(scan, scan->probe, &search->is_probe_null);
	if (search->is_probe_null)
		return is_ordered ? go_to_nulls(scan) : FVW_STAGE_END;
	search->probe = PointerGetDatum(PG_DETOAST_DATUM_COPY(search->probe));
	search->range = fvw_make_range(search->probe, get_float8_infinity());
	if (!apply_conditions(scan, &search->range))
		return FVW_STAGE_END;

	/* Any new row could have been in the answer. */
	PredicateLockRelation(scan->source.index, scan->source.snapshot);
	pgstat_count_index_scan(scan->source.index);
	scan->source.sieve = fvw_access_sieve(&scan->access);
	if (!is_ordered)
	{
		search->within = find_rows_within(scan);
		return FVW_STAGE_WITHIN;
	}
	search->nearest = fvw_nearest_begin(&scan->source,
		&(FvwNearestRequest){scan->node.ss.ss_currentRelation, search->range, wanted,
			wanted / fvw_exact_setting(scan, FVW_EXACT_FETCHES_WANTED), measure_row, scan});
	return FVW_STAGE_NEAREST;
}

static bool
next_nearest(FvwExactScanState *scan)
{
	ItemPointerData tid;

	while (fvw_nearest_next(scan->search.nearest, &tid))
		if (fvw_access_fetch(&scan->access, tid) &&
			(scan->is_all_repeatable || fvw_access_passes(&scan->access, scan->access.filter)))
			return true;
	return false;
}

static bool
next_within(FvwExactScanState *scan)
{
	ItemPointerData tid;

	while (fvw_within_next(scan->search.within, &tid))
		if (fvw_access_fetch(&scan->access, tid) &&
			fvw_access_passes(&scan->access, scan->access.filter))
			return true;
	return false;
}

/* The rest of the filter must not see the rows that it has seen in the ordered stage. */
static bool
next_null(FvwExactScanState *scan)
{
	FvwExactSearch *search = &scan->search;
	ScanState *state = &scan->node.ss;

	while (fvw_access_next_in_table(&scan->access, &search->table_scan))
	{
		ExprContext *context = state->ps.ps_ExprContext;
		bool is_null = search->is_probe_null;

		CHECK_FOR_INTERRUPTS();
		ResetExprContext(context);
		context->ecxt_scantuple = state->ss_ScanTupleSlot;
		if (!is_null && ExecQual(scan->repeatable_filter, context))
			evaluate(scan, scan->embedding, &is_null);
		if (is_null && fvw_access_passes(&scan->access, scan->access.filter))
			return true;
	}
	return false;
}

static bool
advance(FvwExactScanState *scan)
{
	FvwExactSearch *search = &scan->search;

	if (search->stage == FVW_STAGE_START)
		search->stage = start_search(scan);
	if (search->stage == FVW_STAGE_WITHIN && next_within(scan))
		return true;
	if (search->stage == FVW_STAGE_NEAREST)
	{
		if (next_nearest(scan))
			return true;
		/* A NULL embedding fails every condition on its distance. */
		search->stage = scan->radii == NIL ? go_to_nulls(scan) : FVW_STAGE_END;
	}
	if (search->stage == FVW_STAGE_NULLS && next_null(scan))
		return true;
	search->stage = FVW_STAGE_END;
	return false;
}

static TupleTableSlot *
next_row(ScanState *state)
{
	FvwExactScanState *scan = (FvwExactScanState *) state;
	MemoryContext caller_memory = MemoryContextSwitchTo(scan->search_memory);

	if (!advance(scan))
		ExecClearTuple(state->ss_ScanTupleSlot);
	MemoryContextSwitchTo(caller_memory);

	/* At every row, since the leader may stop asking before a worker has finished. */
	if (scan->shared != NULL && IsParallelWorker() && state->ps.instrument != NULL)
	{
		SpinLockAcquire(&scan->shared->mutex);
		fvw_move_counts(&scan->shared->worker_counts, &scan->counts);
		SpinLockRelease(&scan->shared->mutex);
	}
	return state->ss_ScanTupleSlot;
}

/* For the newer version of a row that was updated while we waited to lock it. */
static bool
recheck_row(ScanState *state, TupleTableSlot *slot)
{
	state->ps.ps_ExprContext->ecxt_scantuple = slot;
	return ExecQual(((FvwExactScanState *) state)->access.filter, state->ps.ps_ExprContext);
}

static TupleTableSlot *
execute_scan(CustomScanState *node)
{
	return ExecScan(&node->ss, next_row, recheck_row);
}

static void
end_search(FvwExactScanState *scan)
{
	if (scan->search.table_scan != NULL)
		table_endscan(scan->search.table_scan);
	if (scan->search.nearest != NULL)
		fvw_nearest_end(scan->search.nearest);
	MemoryContextReset(scan->search_memory);
	scan->search = (FvwExactSearch){FVW_STAGE_START};
	scan->source.sieve = NULL;
}

static void
restart_scan(CustomScanState *node)
{
	FvwExactScanState *scan = (FvwExactScanState *) node;

	ExecScanReScan(&node->ss);
	end_search(scan);
	table_index_fetch_reset(scan->access.fetcher);
}

static void
end_scan(CustomScanState *node)
{
	FvwExactScanState *scan = (FvwExactScanState *) node;

	end_search(scan);
	fvw_access_end(&scan->access);
}

static Size
estimate_shared(CustomScanState *node, ParallelContext *context)
{
	return sizeof(FvwSharedScan);
}

static void
attach_shared(CustomScanState *node, shm_toc *contents, void *memory)
{
	FvwExactScanState *scan = (FvwExactScanState *) node;

	scan->shared = memory;
	scan->source.stretches_taken = &scan->shared->stretches_taken;
}

static void
reset_shared(CustomScanState *node, ParallelContext *context, void *memory)
{
	FvwSharedScan *shared = memory;

	pg_atomic_init_u32(&shared->stretches_taken, 0);
	pg_atomic_init_flag(&shared->are_nulls_taken);
	attach_shared(node, NULL, memory);
}

static void
create_shared(CustomScanState *node, ParallelContext *context, void *memory)
{
	FvwSharedScan *shared = memory;

	SpinLockInit(&shared->mutex);
	shared->worker_counts = (FvwExactCounts){0};
	reset_shared(node, context, memory);
}

/* The shared memory goes away after this. */
static void
detach_shared(CustomScanState *node)
{
	FvwExactScanState *scan = (FvwExactScanState *) node;

	if (scan->shared != NULL && !IsParallelWorker())
	{
		SpinLockAcquire(&scan->shared->mutex);
		fvw_move_counts(&scan->counts, &scan->shared->worker_counts);
		SpinLockRelease(&scan->shared->mutex);
	}
	scan->shared = NULL;
	scan->source.stretches_taken = NULL;
}

static const CustomExecMethods execution_methods = {
	.CustomName = FVW_EXACT_SCAN_NAME,
	.BeginCustomScan = begin_scan,
	.ExecCustomScan = execute_scan,
	.EndCustomScan = end_scan,
	.ReScanCustomScan = restart_scan,
	.EstimateDSMCustomScan = estimate_shared,
	.InitializeDSMCustomScan = create_shared,
	.ReInitializeDSMCustomScan = reset_shared,
	.InitializeWorkerCustomScan = attach_shared,
	.ShutdownCustomScan = detach_shared,
	.ExplainCustomScan = fvw_explain_exact_scan,
};

static Node *
create_scan_state(CustomScan *plan)
{
	FvwExactScanState *scan = palloc0(sizeof(FvwExactScanState));

	NodeSetTag(scan, T_CustomScanState);
	scan->node.methods = &execution_methods;
	fvw_request_heap_slot(&scan->node);
	return (Node *) scan;
}

const CustomScanMethods fvw_exact_scan_methods = {FVW_EXACT_SCAN_NAME, create_scan_state};
