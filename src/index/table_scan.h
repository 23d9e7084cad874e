/* What the words' scan and the exact scan have in common: all but the choice of the next row. */
#ifndef FACEVW_INDEX_TABLE_SCAN_H
#define FACEVW_INDEX_TABLE_SCAN_H

#include "access/tableam.h"

#include "index/sieve.h"
#include "pg/compat.h"

/* The first member of a scan's state. It may have one child: a bitmap index scan for its sieve. */
typedef struct FvwTableScan
{
	CustomScanState node;

	/* Puts the next row into the node's slot, if there is one. It runs in search_memory. */
	bool (*advance)(struct FvwTableScan *scan);
	/* Releases what search_memory does not hold, and goes back to the start. */
	void (*end_search)(struct FvwTableScan *scan);
	MemoryContext search_memory; /* lasts until the next rescan */

	Relation index;
	IndexFetchTableData *fetcher;
	TableScanDesc whole_table;
	bool is_under_policy;

	/* The scan applies this itself, because it may look at a row only after the filter has. */
	ExprState *filter;
	ExprState *condition; /* what the index answers and the filter leaves out, or NULL */
} FvwTableScan;

/* The plan's custom_private is a list of integers, which starts with these. */
enum
{
	FVW_SCAN_INDEX,
	FVW_SCAN_UNDER_POLICY,
	FVW_SHARED_SETTINGS
};

static inline int
fvw_scan_setting(const FvwTableScan *scan, int which)
{
	return list_nth_int(((const CustomScan *) scan->node.ss.ps.plan)->custom_private, which);
}

static inline void *
fvw_scan_expression(const FvwTableScan *scan, int which)
{
	return list_nth(((const CustomScan *) scan->node.ss.ps.plan)->custom_exprs, which);
}

/* A zeroed state of this size. */
extern Node *fvw_scan_create(Size size, const CustomExecMethods *methods);

/* Comes before the node prepares any expression of its own, since it may replace its slot. */
extern void fvw_scan_begin(FvwTableScan *scan, int flags);

/* These are CustomExecMethods. */
extern TupleTableSlot *fvw_scan_execute(CustomScanState *node);
extern void fvw_scan_restart(CustomScanState *node);
extern void fvw_scan_end(CustomScanState *node);

/* Runs the node's child, if it has one. Otherwise returns NULL. */
extern const FvwSieve *fvw_scan_sieve(const FvwTableScan *scan);

/* Puts a row that the index has named into the node's slot, unless the snapshot hides it. */
extern bool fvw_scan_fetch(FvwTableScan *scan, ItemPointerData tid);

/* Puts the table's next row into the slot. */
extern bool fvw_scan_next_in_table(FvwTableScan *scan);

/* Whether the row in the slot passes the filter, or a part of it. */
extern bool fvw_scan_passes(FvwTableScan *scan, ExprState *filter);

/* Adds one of the plan's expressions to EXPLAIN, unless it is NULL. */
extern void fvw_explain_expression(
	const FvwTableScan *scan, const char *label, int which, List *ancestors, ExplainState *explain);

#endif
