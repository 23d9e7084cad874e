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
#include "miscadmin.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "pgstat.h"
#include "storage/predicate.h"
#include "storage/spin.h"
#include "utils/float.h"
#include "utils/memutils.h"

#include "base/host.h"
#include "index/exact/lookahead.h"
#include "index/exact/nearest.h"
#include "index/exact/scan.h"
#include "index/exact/within.h"
#include "pg/values.h"

/* In shared memory, if the scan is parallel. */
typedef struct SharedScan
{
	pg_atomic_uint32 stretches_taken;
	pg_atomic_flag are_nulls_taken;
	slock_t mutex;
	FvwExactCounts worker_counts;
} SharedScan;

typedef enum Stage
{
	STAGE_START,
	STAGE_NEAREST,
	STAGE_WITHIN,
	STAGE_NULLS,
	STAGE_END
} Stage;

/* What lasts until the next rescan. */
typedef struct Search
{
	Stage stage;
	bool is_probe_null;
	Datum probe;
	FvwRange range;
	FvwNearestRows *nearest;
	FvwWithin *within;
} Search;

typedef struct ExactScanState
{
	FvwTableScan table;
	ExprState *embedding;
	ExprState *probe;
	List *range_probes;
	List *radii;

	/* The first clauses of the filter can be tried on a row any number of times. */
	ExprState *repeatable_filter;
	bool is_all_repeatable;

	FvwSource source;
	FvwExactCounts counts;
	SharedScan *shared;

	Search search;

	/* The pass that the present probe shares with others. */
	MemoryContext batch_memory;
	uint64 batch_number;
	FvwWithin *batch_rows;
} ExactScanState;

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

static Datum
evaluate(const ExactScanState *scan, ExprState *expression, bool *is_null)
{
	return ExecEvalExprSwitchContext(expression, scan->table.node.ss.ps.ps_ExprContext, is_null);
}

/* As <=> does, but on false the problem says why there is no distance. */
static bool
find_distance(const Search *search, Datum value, double *distance, FvwProblem *problem)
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
	ExactScanState *scan = state;
	FvwProblem problem;
	bool is_null;

	if (!fvw_scan_fetch(&scan->table, tid) ||
		!fvw_scan_passes(&scan->table, scan->repeatable_filter))
		return false;

	Datum value = evaluate(scan, scan->embedding, &is_null);
	MemoryContext caller_memory =
		MemoryContextSwitchTo(scan->table.node.ss.ps.ps_ExprContext->ecxt_per_tuple_memory);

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
apply_conditions(const ExactScanState *scan, FvwRange *range)
{
	ListCell *probe_cell;
	ListCell *radius_cell;

	forboth (probe_cell, scan->range_probes, radius_cell, scan->radii)
	{
		FvwRange condition;

		if (!fvw_evaluate_range(lfirst(probe_cell), lfirst(radius_cell),
				scan->table.node.ss.ps.ps_ExprContext, &condition))
			return false;
		if (fvw_is_same_probe(condition.probe, range->probe))
			range->radius = Min(range->radius, condition.radius);
	}
	return true;
}

/* Uses the pass that the probe shares with those of the join's next rows, if there is one. */
static FvwWithin *
find_rows_within(ExactScanState *scan)
{
	const FvwProbeBatch *batch = fvw_find_batch(scan->table.node.ss.ps.state, &scan->search.range);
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
		MemoryContextSwitchTo(scan->table.search_memory);
	}
	fvw_within_choose(scan->batch_rows, batch->current);
	return scan->batch_rows;
}

/* Of parallel workers, one reads them all. */
static Stage
go_to_nulls(const ExactScanState *scan)
{
	if (scan->shared != NULL && !pg_atomic_test_set_flag(&scan->shared->are_nulls_taken))
		return STAGE_END;
	return STAGE_NULLS;
}

static Stage
start_search(ExactScanState *scan)
{
	Search *search = &scan->search;
	bool is_ordered = fvw_scan_expression(&scan->table, FVW_EXACT_ORDER) != NULL;
	double wanted = fvw_scan_setting(&scan->table, FVW_EXACT_ROWS_WANTED);

	search->probe = evaluate(scan, scan->probe, &search->is_probe_null);
	if (search->is_probe_null)
		return is_ordered ? go_to_nulls(scan) : STAGE_END;
	search->probe = PointerGetDatum(PG_DETOAST_DATUM_COPY(search->probe));
	search->range = fvw_make_range(search->probe, get_float8_infinity());
	if (!apply_conditions(scan, &search->range))
		return STAGE_END;

	/* Any new row could have been in the answer. */
	PredicateLockRelation(scan->source.index, scan->source.snapshot);
	pgstat_count_index_scan(scan->source.index);
	scan->source.sieve = fvw_scan_sieve(&scan->table);
	if (!is_ordered)
	{
		search->within = find_rows_within(scan);
		return STAGE_WITHIN;
	}
	search->nearest = fvw_nearest_begin(&scan->source,
		&(FvwNearestRequest){scan->table.node.ss.ss_currentRelation, search->range, wanted,
			wanted / fvw_scan_setting(&scan->table, FVW_EXACT_FETCHES_WANTED), measure_row, scan});
	return STAGE_NEAREST;
}

static bool
next_nearest(ExactScanState *scan)
{
	ItemPointerData tid;

	while (fvw_nearest_next(scan->search.nearest, &tid))
		if (fvw_scan_fetch(&scan->table, tid) &&
			(scan->is_all_repeatable || fvw_scan_passes(&scan->table, scan->table.filter)))
			return true;
	return false;
}

static bool
next_within(ExactScanState *scan)
{
	ItemPointerData tid;

	while (fvw_within_next(scan->search.within, &tid))
		if (fvw_scan_fetch(&scan->table, tid) && fvw_scan_passes(&scan->table, scan->table.filter))
			return true;
	return false;
}

/* The rest of the filter must not see the rows that it has seen in the ordered stage. */
static bool
next_null(ExactScanState *scan)
{
	Search *search = &scan->search;
	ScanState *state = &scan->table.node.ss;

	while (fvw_scan_next_in_table(&scan->table))
	{
		ExprContext *context = state->ps.ps_ExprContext;
		bool is_null = search->is_probe_null;

		CHECK_FOR_INTERRUPTS();
		ResetExprContext(context);
		context->ecxt_scantuple = state->ss_ScanTupleSlot;
		if (!is_null && ExecQual(scan->repeatable_filter, context))
			evaluate(scan, scan->embedding, &is_null);
		if (is_null && fvw_scan_passes(&scan->table, scan->table.filter))
			return true;
	}
	return false;
}

/* Adds the counts to a total, and clears them. */
static void
move_counts(FvwExactCounts *total, FvwExactCounts *counts)
{
	total->passes += counts->passes;
	total->screened += counts->screened;
	total->sieved += counts->sieved;
	total->refined += counts->refined;
	total->kept += counts->kept;
	total->peak_memory = Max(total->peak_memory, counts->peak_memory);
	*counts = (FvwExactCounts){0};
}

static bool
next_row(ExactScanState *scan)
{
	Search *search = &scan->search;

	if (search->stage == STAGE_START)
		search->stage = start_search(scan);
	if (search->stage == STAGE_WITHIN && next_within(scan))
		return true;
	if (search->stage == STAGE_NEAREST)
	{
		if (next_nearest(scan))
			return true;
		/* A NULL embedding fails every condition on its distance. */
		search->stage = scan->radii == NIL ? go_to_nulls(scan) : STAGE_END;
	}
	if (search->stage == STAGE_NULLS && next_null(scan))
		return true;
	search->stage = STAGE_END;
	return false;
}

static bool
advance(FvwTableScan *table)
{
	ExactScanState *scan = (ExactScanState *) table;
	bool has_row = next_row(scan);

	/* At every row, since the leader may stop asking before a worker has finished. */
	if (scan->shared != NULL && IsParallelWorker() && table->node.ss.ps.instrument != NULL)
	{
		SpinLockAcquire(&scan->shared->mutex);
		move_counts(&scan->shared->worker_counts, &scan->counts);
		SpinLockRelease(&scan->shared->mutex);
	}
	return has_row;
}

static void
end_search(FvwTableScan *table)
{
	ExactScanState *scan = (ExactScanState *) table;

	if (scan->search.nearest != NULL)
		fvw_nearest_end(scan->search.nearest);
	scan->search = (Search){STAGE_START};
	scan->source.sieve = NULL;
}

static void
begin_scan(CustomScanState *node, EState *estate, int flags)
{
	ExactScanState *scan = (ExactScanState *) node;
	PlanState *state = &node->ss.ps;
	const CustomScan *plan = (const CustomScan *) state->plan;
	List *repeatable = repeatable_clauses(plan->scan.plan.qual);

	fvw_scan_begin(&scan->table, flags);
	scan->table.advance = advance;
	scan->table.end_search = end_search;
	scan->embedding = ExecInitExpr(fvw_scan_expression(&scan->table, FVW_EXACT_EMBEDDING), state);
	scan->probe = ExecInitExpr(fvw_scan_expression(&scan->table, FVW_EXACT_PROBE), state);
	scan->range_probes =
		ExecInitExprList(fvw_scan_expression(&scan->table, FVW_EXACT_RANGE_PROBES), state);
	scan->radii = ExecInitExprList(fvw_scan_expression(&scan->table, FVW_EXACT_RADII), state);

	scan->is_all_repeatable = list_length(repeatable) == list_length(plan->scan.plan.qual);
	scan->repeatable_filter =
		scan->is_all_repeatable ? scan->table.filter : ExecInitQual(repeatable, state);

	scan->source.index = scan->table.index;
	scan->source.snapshot = estate->es_snapshot;
	scan->source.counts = &scan->counts;
	scan->batch_memory =
		AllocSetContextCreate(CurrentMemoryContext, "facevw shared pass", ALLOCSET_SMALL_SIZES);
}

static Size
estimate_shared(CustomScanState *node, ParallelContext *context)
{
	return sizeof(SharedScan);
}

static void
attach_shared(CustomScanState *node, shm_toc *contents, void *memory)
{
	ExactScanState *scan = (ExactScanState *) node;

	scan->shared = memory;
	scan->source.stretches_taken = &scan->shared->stretches_taken;
}

static void
reset_shared(CustomScanState *node, ParallelContext *context, void *memory)
{
	SharedScan *shared = memory;

	pg_atomic_init_u32(&shared->stretches_taken, 0);
	pg_atomic_init_flag(&shared->are_nulls_taken);
	attach_shared(node, NULL, memory);
}

static void
create_shared(CustomScanState *node, ParallelContext *context, void *memory)
{
	SharedScan *shared = memory;

	SpinLockInit(&shared->mutex);
	shared->worker_counts = (FvwExactCounts){0};
	reset_shared(node, context, memory);
}

/* The shared memory goes away after this. */
static void
detach_shared(CustomScanState *node)
{
	ExactScanState *scan = (ExactScanState *) node;

	if (scan->shared != NULL && !IsParallelWorker())
	{
		SpinLockAcquire(&scan->shared->mutex);
		move_counts(&scan->counts, &scan->shared->worker_counts);
		SpinLockRelease(&scan->shared->mutex);
	}
	scan->shared = NULL;
	scan->source.stretches_taken = NULL;
}

static void
explain_counts(const FvwExactCounts *counts, bool has_sieve, ExplainState *explain)
{
	ExplainPropertyUInteger("Index Passes", NULL, counts->passes, explain);
	ExplainPropertyUInteger("Rows Ruled Out by Coarse Code", NULL,
		counts->screened - counts->sieved - counts->refined, explain);
	if (has_sieve)
		ExplainPropertyUInteger("Rows Ruled Out by B-tree", NULL, counts->sieved, explain);
	ExplainPropertyUInteger(
		"Rows Ruled Out by Fine Code", NULL, counts->refined - counts->kept, explain);
	ExplainPropertyUInteger("Rows Fetched", NULL, counts->kept, explain);
	ExplainPropertyUInteger(
		"Peak Memory Usage", "kB", (counts->peak_memory + 1023) / 1024, explain);
}

static void
explain_scan(CustomScanState *node, List *ancestors, ExplainState *explain)
{
	const ExactScanState *scan = (const ExactScanState *) node;

	ExplainPropertyText("Index Name", RelationGetRelationName(scan->source.index), explain);
	fvw_explain_expression(&scan->table, "Order By", FVW_EXACT_ORDER, ancestors, explain);
	fvw_explain_expression(&scan->table, "Radius", FVW_EXACT_RADII, ancestors, explain);
	/* Under a policy, the counts would tell how many hidden rows resemble the probe. */
	if (explain->analyze && !scan->table.is_under_policy)
		explain_counts(&scan->counts, node->custom_ps != NIL, explain);
}

static const CustomExecMethods execution_methods = {
	.CustomName = FVW_EXACT_SCAN_NAME,
	.BeginCustomScan = begin_scan,
	.ExecCustomScan = fvw_scan_execute,
	.EndCustomScan = fvw_scan_end,
	.ReScanCustomScan = fvw_scan_restart,
	.EstimateDSMCustomScan = estimate_shared,
	.InitializeDSMCustomScan = create_shared,
	.ReInitializeDSMCustomScan = reset_shared,
	.InitializeWorkerCustomScan = attach_shared,
	.ShutdownCustomScan = detach_shared,
	.ExplainCustomScan = explain_scan,
};

static Node *
create_scan_state(CustomScan *plan)
{
	return fvw_scan_create(sizeof(ExactScanState), &execution_methods);
}

const CustomScanMethods fvw_exact_scan_methods = {FVW_EXACT_SCAN_NAME, create_scan_state};
