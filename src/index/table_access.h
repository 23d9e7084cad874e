/* What the words' scan and the exact scan both do with their table, their filter and their sieve.
 */
#ifndef FACEVW_INDEX_TABLE_ACCESS_H
#define FACEVW_INDEX_TABLE_ACCESS_H

#include "access/tableam.h"

#include "index/sieve.h"
#include "pg/compat.h"

typedef struct FvwTableAccess
{
	CustomScanState *node;
	Relation index;
	IndexFetchTableData *fetcher;
	bool is_under_policy;

	/* The scan applies this itself, because it may look at a row only after the filter has. */
	ExprState *filter;
} FvwTableAccess;

/* Comes before the node prepares any expression of its own, since it may replace the node's slot.
 */
extern FvwTableAccess fvw_access_begin(
	CustomScanState *node, Oid index, bool is_under_policy, int flags);

extern void fvw_access_end(const FvwTableAccess *access);

/* Runs the node's child, if it has one. Otherwise returns NULL. */
extern const FvwSieve *fvw_access_sieve(const FvwTableAccess *access);

/* Puts a row that the index has named into the node's slot, unless the snapshot hides it. */
extern bool fvw_access_fetch(const FvwTableAccess *access, ItemPointerData tid);

/* Puts the table's next row into the slot. The scan starts as NULL, and the caller ends it. */
extern bool fvw_access_next_in_table(const FvwTableAccess *access, TableScanDesc *scan);

/* Whether the row in the slot passes the filter, or a part of it. */
extern bool fvw_access_passes(const FvwTableAccess *access, ExprState *filter);

/* Adds a line to EXPLAIN, unless the expression is NULL. */
extern void fvw_explain_expression(
	const char *label, Node *expression, List *context, ExplainState *explain);

#endif
