/*
 * VACUUM wipes the codes of dead rows, and notes in the free space map which pages have room.
 *
 * Rows never move, so a search that runs meanwhile sees each once. It may still hold the id of a
 * wiped row, but whatever takes that place in the table is too new for the search's snapshot.
 */
#include "postgres.h"

#include "storage/indexfsm.h"

#include "index/exact/method.h"
#include "index/exact/storage.h"
#include "pg/compat.h"

/* Returns their number. */
static int
find_dead_slots(const FvwPage *page, IndexBulkDeleteCallback is_dead, void *state, int *slots)
{
	FvwCoarseRows rows = fvw_coarse_rows(page);
	int count = 0;

	for (int slot = 0; slot < rows.count; slot++)
	{
		ItemPointerData tid = fvw_row_tid(rows.ids[slot]);

		if (ItemPointerIsValid(&tid) && is_dead(&tid, state))
			slots[count++] = slot;
	}
	return count;
}

static void
vacuum_pair(const IndexVacuumInfo *info, BlockNumber block, IndexBulkDeleteCallback is_dead,
	void *state, IndexBulkDeleteResult *result)
{
	Buffer buffer =
		ReadBufferExtended(info->index, MAIN_FORKNUM, block, RBM_NORMAL, info->strategy);
	const FvwPage *page = fvw_lock_page(info->index, buffer, BUFFER_LOCK_EXCLUSIVE);
	int slots[FVW_MAX_SLOTS];
	int dead = is_dead != NULL ? find_dead_slots(page, is_dead, state, slots) : 0;
	bool has_room;

	if (dead > 0)
	{
		FvwPairChange change = fvw_begin_change(info->index, buffer, info->strategy);

		for (int i = 0; i < dead; i++)
			fvw_wipe_row(change.coarse, change.fine, slots[i]);
		fvw_finish_change(&change);
	}
	result->tuples_removed += dead;
	result->num_index_tuples += page->header.rows;
	has_room = page->header.rows < page->header.slots_used;
	UnlockReleaseBuffer(buffer);
	if (has_room)
		RecordFreeIndexPage(info->index, block);
}

/* Without "is_dead", it only counts the rows and finds the room. */
IndexBulkDeleteResult *
fvw_exact_delete(IndexVacuumInfo *info, IndexBulkDeleteResult *result,
	IndexBulkDeleteCallback is_dead, void *state)
{
	BlockNumber end = fvw_read_head(info->index).end;

	if (result == NULL)
		result = palloc0(sizeof(IndexBulkDeleteResult));
	result->num_index_tuples = 0;
	for (BlockNumber block = FVW_FIRST_PAIR; block < end; block += 2)
	{
		fvw_vacuum_delay();
		vacuum_pair(info, block, is_dead, state, result);
	}
	result->num_pages = RelationGetNumberOfBlocks(info->index);
	return result;
}

IndexBulkDeleteResult *
fvw_exact_clean_up(IndexVacuumInfo *info, IndexBulkDeleteResult *result)
{
	if (info->analyze_only)
		return result;
	if (result == NULL)
		result = fvw_exact_delete(info, NULL, NULL, NULL);
	IndexFreeSpaceMapVacuum(info->index);
	return result;
}
