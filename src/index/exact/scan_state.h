/* The state of a FacevwExactScan, for scan.c, which runs it, and explain.c, which describes it. */
#ifndef FACEVW_INDEX_EXACT_SCAN_STATE_H
#define FACEVW_INDEX_EXACT_SCAN_STATE_H

#include "storage/spin.h"

#include "index/exact/nearest.h"
#include "index/exact/scan.h"
#include "index/exact/within.h"
#include "index/table_access.h"

/* In shared memory, if the scan is parallel. */
typedef struct FvwSharedScan
{
	pg_atomic_uint32 stretches_taken;
	pg_atomic_flag are_nulls_taken;
	slock_t mutex;
	FvwExactCounts worker_counts;
} FvwSharedScan;

typedef enum FvwExactStage
{
	FVW_STAGE_START,
	FVW_STAGE_NEAREST,
	FVW_STAGE_WITHIN,
	FVW_STAGE_NULLS,
	FVW_STAGE_END
} FvwExactStage;

/* What lasts until the next rescan. */
typedef struct FvwExactSearch
{
	FvwExactStage stage;
	bool is_probe_null;
	Datum probe;
	FvwRange range;
	FvwNearestRows *nearest;
	FvwWithin *within;
	TableScanDesc table_scan;
} FvwExactSearch;

typedef struct FvwExactScanState
{
	CustomScanState node;
	ExprState *embedding;
	ExprState *probe;
	List *range_probes;
	List *radii;

	/* The first clauses of the filter can be tried on a row any number of times. */
	ExprState *repeatable_filter;
	bool is_all_repeatable;

	FvwTableAccess access;
	FvwSource source;
	FvwExactCounts counts;
	FvwSharedScan *shared;

	MemoryContext search_memory;
	FvwExactSearch search;

	/* The pass that the present probe shares with others. */
	MemoryContext batch_memory;
	uint64 batch_number;
	FvwWithin *batch_rows;
} FvwExactScanState;

static inline int
fvw_exact_setting(const FvwExactScanState *scan, FvwExactSetting which)
{
	return list_nth_int(((const CustomScan *) scan->node.ss.ps.plan)->custom_private, which);
}

static inline void *
fvw_exact_expression(const FvwExactScanState *scan, FvwExactExpression which)
{
	return list_nth(((const CustomScan *) scan->node.ss.ps.plan)->custom_exprs, which);
}

/* Adds the counts to a total, and clears them. */
extern void fvw_move_counts(FvwExactCounts *total, FvwExactCounts *counts);

extern void fvw_explain_exact_scan(CustomScanState *node, List *ancestors, ExplainState *explain);

#endif
