/*
 * Runs a FacevwScan.
 *
 * The scan goes through up to three stages:
 *
 * 1. The index names the candidates, which are the rows that share a word with the probe. Each is
 *    fetched, checked against the snapshot and filtered. With a @@ condition, the scan ends here.
 * 2. The table is read from start to end, passing over the candidates. The other rows have rank
 *    zero and are returned, or have NULL words and are put aside.
 * 3. The rows that were put aside are returned.
 *
 * No row meets the filter twice, because the filter may be volatile. A row's words are looked at
 * only after it has passed the filter, which holds any row-level security policy. So a hidden row
 * raises no error.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "pgstat.h"

#include "index/position_set.h"
#include "index/words/candidates.h"
#include "index/words/scan.h"
#include "pg/compat.h"

/* The rank of a row whose words or probe are NULL. */
#define NULL_RANK (-1)

typedef enum Stage
{
	STAGE_START,
	STAGE_CANDIDATES,
	STAGE_OTHER_ROWS,
	STAGE_ROWS_PUT_ASIDE,
	STAGE_END
} Stage;

/* What lasts until the next rescan. */
typedef struct Search
{
	Stage stage;
	FvwRanker ranker; /* its query is NULL if the probe is */
	int32 min_rank;
	uint32 null_score; /* above every rank if NULLs come first, and else zero */
	FvwCandidates *candidates;
	FvwPositionSet filtered;  /* the candidates that have met the filter, if stage 2 may follow */
	FvwPositionSet put_aside; /* the rows for stage 3 */
	FvwPosition last_put_aside;
	int64 rows_returned;
	int64 last_score;
} Search;

typedef struct FacevwScanState
{
	FvwTableScan table;
	bool is_ordered;
	ExprState *words;
	ExprState *probe;
	List *other_probes;

	Search search;
	FvwScanCounts counts;
} FacevwScanState;

/* Returns a copy of the probe in the current memory context, or NULL. */
static FvwQuery *
evaluate_probe(FacevwScanState *scan, ExprState *probe)
{
	bool is_null;
	Datum value = ExecEvalExprSwitchContext(probe, scan->table.node.ss.ps.ps_ExprContext, &is_null);

	return is_null ? NULL : fvw_query_checked(PG_DETOAST_DATUM_COPY(value));
}

/*
 * The rank below which no row passes, or -1 if none can. A subquery that is written once for @@ and
 * once for <#> gives two expressions, so only their values show that they are one probe.
 */
static int32
find_min_rank(FacevwScanState *scan, const FvwQuery *query)
{
	int32 min_rank = 0;
	ListCell *cell;

	if (scan->table.condition != NULL)
	{
		if (query == NULL)
			return -1;
		min_rank = query->min_rank;
	}
	foreach (cell, scan->other_probes)
	{
		const FvwQuery *other = evaluate_probe(scan, lfirst(cell));

		if (other == NULL)
			return -1;
		if (query != NULL && fvw_query_ranks_alike(query, other))
			min_rank = Max(min_rank, other->min_rank);
	}
	return min_rank;
}

static Stage
start_search(FacevwScanState *scan)
{
	Search *search = &scan->search;
	const FvwQuery *query = evaluate_probe(scan, scan->probe);
	FvwIndexColumn column = {scan->table.index,
		(AttrNumber) fvw_scan_setting(&scan->table, FVW_SCAN_COLUMN),
		scan->table.node.ss.ps.state->es_snapshot};
	FvwCandidateRequest request = {
		.table = scan->table.node.ss.ss_currentRelation,
		.table_blocks = RelationGetNumberOfBlocks(scan->table.node.ss.ss_currentRelation),
		.best_first = scan->is_ordered,
		.expected_need = fvw_scan_setting(&scan->table, FVW_SCAN_EXPECTED_FETCHES),
	};

	search->ranker = (FvwRanker){query, scan->table.search_memory};
	search->min_rank = find_min_rank(scan, query);
	if (search->min_rank < 0)
		return STAGE_END;
	if (query == NULL)
		return STAGE_OTHER_ROWS;

	if (search->min_rank == 0 && fvw_scan_setting(&scan->table, FVW_SCAN_NULLS_FIRST))
		search->null_score = (uint32) query->total_weight + 1;
	request.sieve = fvw_scan_sieve(&scan->table);
	request.min_score = Max(search->min_rank, 1);
	search->candidates = fvw_candidates_open(
		fvw_postings_open(column, &search->ranker, search->null_score), request, &scan->counts);
	scan->counts.words += query->count;
	pgstat_count_index_scan(scan->table.index);
	return STAGE_CANDIDATES;
}

/* Ranks the row that has just passed the filter. Raises an error if its codebook is another. */
static int32
rank_row(FacevwScanState *scan)
{
	ExprContext *context = scan->table.node.ss.ps.ps_ExprContext;
	MemoryContext caller_memory = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
	bool is_null;
	Datum words = ExecEvalExpr(scan->words, context, &is_null);
	int32 rank = NULL_RANK;

	if (!is_null && scan->search.ranker.query != NULL)
		rank = fvw_ranker_rank(&scan->search.ranker, fvw_words_read(DatumGetArrayTypeP(words)));
	MemoryContextSwitchTo(caller_memory);
	return rank;
}

static void
verify_score(FacevwScanState *scan, uint32 score, int32 rank)
{
	if (score != (rank == NULL_RANK ? scan->search.null_score : (uint32) rank))
		ereport(ERROR, errcode(ERRCODE_INDEX_CORRUPTED),
			errmsg("index \"%s\" gives rank %u to a row of rank %d",
				RelationGetRelationName(scan->table.index), score, rank),
			errhint("Rebuild the index with REINDEX."));
}

/* After an update within a page, this differs from the position that the index holds. */
static FvwPosition
current_position(const FacevwScanState *scan)
{
	return fvw_position_of(&scan->table.node.ss.ss_ScanTupleSlot->tts_tid);
}

/* Whether the row limit is reached and a row of this score does not tie with the last. */
static bool
is_past_limit(const FacevwScanState *scan, int64 score)
{
	int limit = fvw_scan_setting(&scan->table, FVW_SCAN_ROW_LIMIT);

	return limit > 0 && scan->search.rows_returned >= limit && score != scan->search.last_score;
}

static bool
next_candidate(FacevwScanState *scan)
{
	FvwScoredRow row;

	while (fvw_candidates_next(scan->search.candidates, &row) && !is_past_limit(scan, row.score))
	{
		scan->counts.rows_fetched++;
		if (!fvw_scan_fetch(&scan->table, fvw_position_tid(row.position)))
			continue;
		if (scan->search.min_rank == 0)
			fvw_position_set_add(&scan->search.filtered, current_position(scan));
		if (!fvw_scan_passes(&scan->table, scan->table.filter))
			continue;
		/* An ordered scan returns few rows, so it costs little to rank each of them again. */
		if (scan->is_ordered || row.score >= FVW_FOREIGN_SCORE)
			verify_score(scan, row.score, rank_row(scan));
		scan->search.last_score = row.score;
		return true;
	}
	return false;
}

static bool
next_other_row(FacevwScanState *scan)
{
	Search *search = &scan->search;
	int32 wanted_rank = search->ranker.query != NULL ? 0 : NULL_RANK;

	if (is_past_limit(scan, wanted_rank))
		return false;
	while (fvw_scan_next_in_table(&scan->table))
	{
		FvwPosition position = current_position(scan);
		int32 rank;

		scan->counts.rows_fetched++;
		if (fvw_position_set_seek(&search->filtered, position) == position ||
			!fvw_scan_passes(&scan->table, scan->table.filter))
			continue;
		rank = rank_row(scan);
		verify_score(scan, 0, rank);
		if (rank == wanted_rank)
		{
			search->last_score = rank;
			return true;
		}
		fvw_position_set_add(&search->put_aside, position);
	}
	return false;
}

static bool
next_row_put_aside(FacevwScanState *scan)
{
	Search *search = &scan->search;
	ScanState *state = &scan->table.node.ss;
	FvwPosition position = fvw_position_set_seek(&search->put_aside, search->last_put_aside + 1);
	ItemPointerData tid = fvw_position_tid(position);

	if (position == FVW_NO_POSITION || is_past_limit(scan, NULL_RANK))
		return false;
	if (!table_tuple_fetch_row_version(
			state->ss_currentRelation, &tid, state->ps.state->es_snapshot, state->ss_ScanTupleSlot))
		elog(ERROR, "%s could not fetch a row a second time", FVW_SCAN_NAME);
	search->last_put_aside = position;
	search->last_score = NULL_RANK;
	return true;
}

static bool
next_row(FacevwScanState *scan)
{
	Search *search = &scan->search;

	if (search->stage == STAGE_START)
		search->stage = start_search(scan);
	if (search->stage == STAGE_CANDIDATES)
	{
		if (next_candidate(scan))
			return true;
		search->stage = search->min_rank == 0 ? STAGE_OTHER_ROWS : STAGE_END;
	}
	if (search->stage == STAGE_OTHER_ROWS)
	{
		if (next_other_row(scan))
			return true;
		search->stage = STAGE_ROWS_PUT_ASIDE;
	}
	if (search->stage == STAGE_ROWS_PUT_ASIDE && next_row_put_aside(scan))
		return true;
	search->stage = STAGE_END;
	return false;
}

static bool
advance(FvwTableScan *table)
{
	FacevwScanState *scan = (FacevwScanState *) table;
	bool has_row = next_row(scan);

	scan->search.rows_returned += has_row;
	return has_row;
}

static void
end_search(FvwTableScan *table)
{
	Search *search = &((FacevwScanState *) table)->search;

	fvw_position_set_clear(&search->filtered);
	fvw_position_set_clear(&search->put_aside);
	*search = (Search){STAGE_START};
}

static void
begin_scan(CustomScanState *node, EState *estate, int flags)
{
	FacevwScanState *scan = (FacevwScanState *) node;
	PlanState *state = &node->ss.ps;
	Expr *order = fvw_scan_expression(&scan->table, FVW_SCAN_ORDER);
	Expr *condition = fvw_scan_expression(&scan->table, FVW_SCAN_CONDITION);
	List *arguments = fvw_call_arguments(order != NULL ? order : condition);

	fvw_scan_begin(&scan->table, flags);
	scan->table.advance = advance;
	scan->table.end_search = end_search;
	scan->is_ordered = order != NULL;
	scan->words = ExecInitExpr(linitial(arguments), state);
	scan->probe = ExecInitExpr(lsecond(arguments), state);
	scan->table.condition = condition != NULL ? ExecInitQual(list_make1(condition), state) : NULL;
	scan->other_probes =
		ExecInitExprList(fvw_scan_expression(&scan->table, FVW_SCAN_OTHER_PROBES), state);
}

static void
explain_scan(CustomScanState *node, List *ancestors, ExplainState *explain)
{
	const FacevwScanState *scan = (const FacevwScanState *) node;
	const FvwScanCounts *counts = &scan->counts;

	ExplainPropertyText("Index Name", RelationGetRelationName(scan->table.index), explain);
	fvw_explain_expression(&scan->table, "Index Cond", FVW_SCAN_CONDITION, ancestors, explain);
	fvw_explain_expression(&scan->table, "Order By", FVW_SCAN_ORDER, ancestors, explain);
	if (fvw_scan_setting(&scan->table, FVW_SCAN_ROW_LIMIT) > 0)
		ExplainPropertyInteger(
			"Best Rows", NULL, fvw_scan_setting(&scan->table, FVW_SCAN_ROW_LIMIT), explain);
	if (!explain->analyze)
		return;

	ExplainPropertyUInteger("Words Looked Up", NULL, counts->words, explain);
	/* The rest would tell how many hidden rows resemble the probe. */
	if (scan->table.is_under_policy)
		return;
	ExplainPropertyUInteger("Postings Read", NULL, counts->postings, explain);
	ExplainPropertyUInteger("Rows Fetched", NULL, counts->rows_fetched, explain);
	ExplainPropertyUInteger("Index Passes", NULL, counts->passes, explain);
	ExplainPropertyUInteger(
		"Peak Memory Usage", "kB", (counts->peak_memory + 1023) / 1024, explain);
}

static const CustomExecMethods execution_methods = {
	.CustomName = FVW_SCAN_NAME,
	.BeginCustomScan = begin_scan,
	.ExecCustomScan = fvw_scan_execute,
	.EndCustomScan = fvw_scan_end,
	.ReScanCustomScan = fvw_scan_restart,
	.ExplainCustomScan = explain_scan,
};

static Node *
create_scan_state(CustomScan *plan)
{
	return fvw_scan_create(sizeof(FacevwScanState), &execution_methods);
}

const CustomScanMethods fvw_scan_methods = {FVW_SCAN_NAME, create_scan_state};
