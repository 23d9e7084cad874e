/* CREATE INDEX: one pass over the table, with the memory of two pages. */
#include "postgres.h"

#include "access/tableam.h"
#include "access/xloginsert.h"
#include "catalog/pg_type.h"
#include "commands/progress.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "utils/memutils.h"

#include "base/host.h"
#include "index/exact/append.h"
#include "index/exact/method.h"
#include "pg/values.h"

typedef struct Build
{
	FvwAppender *appender;
	MemoryContext row_memory;
	int dimensions; /* of the live rows; zero until the first */
	int64 rows;
} Build;

static void
write_head(Relation index, ForkNumber fork)
{
	Buffer buffer = ReadBufferExtended(index, fork, P_NEW, RBM_ZERO_AND_LOCK, NULL);
	FvwPage *head = (FvwPage *) BufferGetPage(buffer);

	START_CRIT_SECTION();
	fvw_format_page((Page) head);
	fvw_page_init(head, (FvwPageHeader){.kind = FVW_HEAD_PAGE, .end = FVW_FIRST_PAIR});
	fvw_page_seal(head);
	MarkBufferDirty(buffer);
	if (fork == INIT_FORKNUM || RelationNeedsWAL(index))
		log_newpage_buffer(buffer, true);
	END_CRIT_SECTION();
	UnlockReleaseBuffer(buffer);
}

static void
report_row(void *tid)
{
	errcontext("indexing the row with ctid (%u,%u)", ItemPointerGetBlockNumber((ItemPointer) tid),
		ItemPointerGetOffsetNumber((ItemPointer) tid));
}

/*
 * A row that is not alive has been deleted, but older snapshots may still see it. It raises no
 * error, so that deleting or correcting a bad row is enough to let the index be built.
 */
static void
add_row(Relation index, ItemPointer tid, Datum *values, bool *nulls, bool is_alive, void *state)
{
	Build *build = state;
	ErrorContextCallback context = {error_context_stack, report_row, tid};
	FvwEmbedding embedding;
	FvwProblem problem;

	if (nulls[0])
		return;

	MemoryContext caller_memory = MemoryContextSwitchTo(build->row_memory);

	error_context_stack = &context;
	if (fvw_embedding_from_datum(values[0], &embedding, &problem))
	{
		if (is_alive && build->dimensions == 0)
			build->dimensions = embedding.dimensions;
		if (is_alive && build->dimensions != embedding.dimensions)
			fvw_refuse_length(index, embedding.dimensions, build->dimensions);
		fvw_append_row(build->appender, embedding, tid);
		pgstat_progress_update_param(PROGRESS_CREATEIDX_TUPLES_DONE, ++build->rows);
	}
	else if (is_alive)
		fvw_raise(&problem);
	error_context_stack = context.previous;
	MemoryContextSwitchTo(caller_memory);
	MemoryContextReset(build->row_memory);
}

IndexBuildResult *
fvw_exact_build(Relation table, Relation index, IndexInfo *info)
{
	IndexBuildResult *result = palloc(sizeof(IndexBuildResult));
	Build build = {0};

	if (index->rd_opcintype[0] != FLOAT4ARRAYOID || table->rd_tableam != GetHeapamTableAmRoutine())
		fvw_fail(FVW_UNSUPPORTED, NULL, "a facevw index needs a real[] in a table of type heap");
	write_head(index, MAIN_FORKNUM);
	build.appender = fvw_appender_begin(index);
	build.row_memory =
		AllocSetContextCreate(CurrentMemoryContext, "facevw index build", ALLOCSET_DEFAULT_SIZES);
	pgstat_progress_update_param(
		PROGRESS_CREATEIDX_TUPLES_TOTAL, (int64) Max(table->rd_rel->reltuples, 0));

	result->heap_tuples =
		table_index_build_scan(table, index, info, false, true, add_row, &build, NULL);
	result->index_tuples = (double) build.rows;
	if (build.dimensions != 0)
		fvw_append_length(build.appender, build.dimensions);
	fvw_appender_end(build.appender);
	MemoryContextDelete(build.row_memory);
	return result;
}

void
fvw_exact_build_empty(Relation index)
{
	write_head(index, INIT_FORKNUM);
}
