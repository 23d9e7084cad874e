/*
 * Adds a row: in a slot that VACUUM has freed, else in the last pair of pages, else in a new pair.
 *
 * A heavyweight lock on the head's block orders the writers. Those who fill a slot share it.
 * Whoever appends or changes the index's length has it alone. Searches never take it.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "miscadmin.h"
#include "storage/freespace.h"
#include "storage/indexfsm.h"
#include "storage/lmgr.h"
#include "storage/procarray.h"
#include "utils/memutils.h"

#include "index/exact/append.h"
#include "index/exact/method.h"
#include "index/exact/walk.h"
#include "pg/values.h"

typedef struct NewRow
{
	Relation index;
	ItemPointer tid;
	int dimensions;
	double point[FVW_MAX_EMBEDDING];
} NewRow;

static bool
put_in_pair(const NewRow *row, BlockNumber block)
{
	Buffer buffer = ReadBuffer(row->index, block);
	const FvwPage *page = fvw_lock_page(row->index, buffer, BUFFER_LOCK_EXCLUSIVE);
	bool suits = page->header.kind == FVW_COARSE_PAGE && page->header.dimensions == row->dimensions;
	int slot = suits ? fvw_free_slot(page) : -1;

	if (slot >= 0)
	{
		FvwCentre centre;
		FvwPairChange change;

		fvw_read_centre(row->index, page->header.centre, &centre);
		change = fvw_begin_change(row->index, buffer, NULL);
		fvw_put_row(change.coarse, change.fine, slot, fvw_row_id(row->tid), row->point, &centre);
		fvw_finish_change(&change);
	}
	UnlockReleaseBuffer(buffer);
	return slot >= 0;
}

static bool
put_in_free_slot(const NewRow *row, const FvwPageHeader *head)
{
	BlockNumber block;

	if (head->dimensions != row->dimensions)
		return false;
	/* The free space map is only a hint, and may be out of date after a crash. */
	while ((block = GetPageWithFreeSpace(row->index, BLCKSZ / 2)) != InvalidBlockNumber)
	{
		CHECK_FOR_INTERRUPTS();
		if (block < head->end && put_in_pair(row, block))
			return true;
		RecordUsedIndexPage(row->index, block);
	}
	return put_in_pair(row, head->end - 2);
}

/* Whether some version of the row is live, or may be so once a running transaction ends. */
static bool
may_be_live(IndexFetchTableData *fetcher, TupleTableSlot *slot, ItemPointerData tid)
{
	const BufferHeapTupleTableSlot *version = (const BufferHeapTupleTableSlot *) slot;
	TransactionId horizon = GetOldestNonRemovableTransactionId(fetcher->rel);
	bool has_more = false;

	while (table_index_fetch_tuple(fetcher, &tid, SnapshotAny, slot, &has_more, NULL))
	{
		HTSV_Result state;

		LockBuffer(version->buffer, BUFFER_LOCK_SHARE);
		state = HeapTupleSatisfiesVacuum(version->base.tuple, horizon, version->buffer);
		LockBuffer(version->buffer, BUFFER_LOCK_UNLOCK);
		if (state != HEAPTUPLE_DEAD && state != HEAPTUPLE_RECENTLY_DEAD)
			return true;
		if (!has_more)
			break;
	}
	return false;
}

/* Rows that were deleted or rolled back must not hold the index to their length. */
static bool
has_live_row(Relation index, Relation table, const FvwPageHeader *head)
{
	IndexFetchTableData *fetcher = table_index_fetch_begin(table);
	TupleTableSlot *slot = table_slot_create(table, NULL);
	FvwWalk walk = fvw_walk_begin(index, head, NULL);
	const FvwPage *page;
	bool is_found = false;

	while (!is_found && (page = fvw_walk_next(&walk)) != NULL)
	{
		FvwCoarseRows rows = fvw_coarse_rows(page);
		int count = page->header.dimensions == head->dimensions ? rows.count : 0;
		FvwRowId ids[FVW_MAX_SLOTS];

		memcpy(ids, rows.ids, count * sizeof(FvwRowId));
		fvw_walk_pause(&walk);
		for (int i = 0; i < count && !is_found; i++)
			is_found = ids[i].offset != 0 && may_be_live(fetcher, slot, fvw_row_tid(ids[i]));
	}
	ExecDropSingleTupleTableSlot(slot);
	table_index_fetch_end(fetcher);
	return is_found;
}

static void
insert_row(Relation index, Relation table, FvwEmbedding embedding, ItemPointer tid)
{
	NewRow *row = palloc(sizeof(NewRow));
	FvwPageHeader head;
	bool is_stored;

	row->index = index;
	row->tid = tid;
	row->dimensions = embedding.dimensions;
	fvw_rotate(embedding, row->point);

	LockPage(index, FVW_HEAD_BLOCK, ShareLock);
	head = fvw_read_head(index);
	is_stored = put_in_free_slot(row, &head);
	UnlockPage(index, FVW_HEAD_BLOCK, ShareLock);
	if (is_stored)
		return;

	/* Another writer may have appended meanwhile. */
	LockPage(index, FVW_HEAD_BLOCK, ExclusiveLock);
	head = fvw_read_head(index);
	if (head.dimensions != embedding.dimensions && has_live_row(index, table, &head))
		fvw_refuse_length(index, embedding.dimensions, (int) head.dimensions);
	if (!put_in_free_slot(row, &head))
	{
		FvwAppender *appender = fvw_appender_begin(index);

		fvw_append_row(appender, embedding, tid);
		fvw_appender_end(appender);
	}
	UnlockPage(index, FVW_HEAD_BLOCK, ExclusiveLock);
}

/* NULLs are not indexed: a search that gets as far as them reads the table. */
bool
fvw_exact_insert(Relation index, Datum *values, bool *nulls, ItemPointer tid, Relation table,
	IndexUniqueCheck unique, bool is_unchanged, IndexInfo *info)
{
	if (nulls[0])
		return false;

	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "facevw insert", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller_memory = MemoryContextSwitchTo(memory);

	insert_row(index, table, fvw_embedding_of(values[0]), tid);
	MemoryContextSwitchTo(caller_memory);
	MemoryContextDelete(memory);
	return false;
}
