/* The exact index's pages in PostgreSQL's buffers. exact/page.h describes their layout. */
#ifndef FACEVW_INDEX_EXACT_STORAGE_H
#define FACEVW_INDEX_EXACT_STORAGE_H

#include "access/generic_xlog.h"
#include "storage/bufmgr.h"
#include "utils/rel.h"

#include "exact/page.h"

#define FVW_HEAD_BLOCK 0
#define FVW_FIRST_PAIR 1

extern void fvw_report_damage(Relation index, BlockNumber block) __attribute__((noreturn));

/* Locks a pinned buffer, and raises an error unless its page is sound. */
extern const FvwPage *fvw_lock_page(Relation index, Buffer buffer, int mode);

extern FvwPageHeader fvw_read_head(Relation index);

/* Centres never change, so this may be called while other pages are locked. */
extern void fvw_read_centre(Relation index, BlockNumber block, FvwCentre *centre);

/* Gives a new page PostgreSQL's header, such that all of its bytes count as used. */
extern void fvw_format_page(Page page);

/* A pair of pages that is being changed. Both changes reach the WAL in one record. */
typedef struct FvwPairChange
{
	GenericXLogState *record;
	Buffer fine_buffer;
	FvwPage *coarse;
	FvwPage *fine;
} FvwPairChange;

/* The coarse page is locked exclusively, and stays so. */
extern FvwPairChange fvw_begin_change(Relation index, Buffer coarse, BufferAccessStrategy strategy);
extern void fvw_finish_change(const FvwPairChange *change);

static inline FvwRowId
fvw_row_id(const ItemPointerData *tid)
{
	return (FvwRowId){tid->ip_blkid.bi_hi, tid->ip_blkid.bi_lo, tid->ip_posid};
}

static inline ItemPointerData
fvw_row_tid(FvwRowId id)
{
	return (ItemPointerData){{id.block_high, id.block_low}, id.offset};
}

#endif
