#include "postgres.h"

#include "index/exact/storage.h"

StaticAssertDecl(BLCKSZ >= FVW_PAGE_SIZE, "the exact index needs blocks of at least 8 kB");

void
fvw_report_damage(Relation index, BlockNumber block)
{
	ereport(ERROR, errcode(ERRCODE_INDEX_CORRUPTED),
		errmsg("block %u of index \"%s\" is damaged", block, RelationGetRelationName(index)),
		errhint("Rebuild the index with REINDEX."));
}

const FvwPage *
fvw_lock_page(Relation index, Buffer buffer, int mode)
{
	const FvwPage *page = (const FvwPage *) BufferGetPage(buffer);
	BlockNumber block = BufferGetBlockNumber(buffer);

	LockBuffer(buffer, mode);
	if (!fvw_page_is_sound(page, block))
		fvw_report_damage(index, block);
	return page;
}

FvwPageHeader
fvw_read_head(Relation index)
{
	Buffer buffer = ReadBuffer(index, FVW_HEAD_BLOCK);
	FvwPageHeader head = fvw_lock_page(index, buffer, BUFFER_LOCK_SHARE)->header;

	UnlockReleaseBuffer(buffer);
	return head;
}

void
fvw_read_centre(Relation index, BlockNumber block, FvwCentre *centre)
{
	Buffer buffer = ReadBuffer(index, block);
	const FvwPage *page = fvw_lock_page(index, buffer, BUFFER_LOCK_SHARE);

	if (page->header.kind != FVW_CENTRE_PAGE)
		fvw_report_damage(index, block);
	*centre = page->centre;
	UnlockReleaseBuffer(buffer);
}

void
fvw_format_page(Page page)
{
	PageInit(page, BLCKSZ, 0);
	/* The WAL leaves out whatever lies between pd_lower and pd_upper. */
	((PageHeader) page)->pd_lower = FVW_PAGE_SIZE;
}

FvwPairChange
fvw_begin_change(Relation index, Buffer coarse, BufferAccessStrategy strategy)
{
	FvwPairChange change = {.fine_buffer = ReadBufferExtended(index, MAIN_FORKNUM,
								BufferGetBlockNumber(coarse) + 1, RBM_NORMAL, strategy)};

	fvw_lock_page(index, change.fine_buffer, BUFFER_LOCK_EXCLUSIVE);
	change.record = GenericXLogStart(index);
	change.coarse = (FvwPage *) GenericXLogRegisterBuffer(change.record, coarse, 0);
	change.fine = (FvwPage *) GenericXLogRegisterBuffer(change.record, change.fine_buffer, 0);
	return change;
}

void
fvw_finish_change(const FvwPairChange *change)
{
	fvw_page_seal(change->coarse);
	GenericXLogFinish(change->record);
	UnlockReleaseBuffer(change->fine_buffer);
}
