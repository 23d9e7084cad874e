/* A row's TID as one number, in the form whose differences GIN's posting lists store. */
#ifndef FACEVW_INDEX_POSITION_H
#define FACEVW_INDEX_POSITION_H

#include "storage/itemptr.h"

#define FVW_OFFSET_BITS 11

typedef uint64 FvwPosition;

static inline FvwPosition
fvw_position(uint64 block, OffsetNumber offset)
{
	return block << FVW_OFFSET_BITS | offset;
}

static inline FvwPosition
fvw_position_of(const ItemPointerData *tid)
{
	return fvw_position(
		ItemPointerGetBlockNumberNoCheck(tid), ItemPointerGetOffsetNumberNoCheck(tid));
}

static inline BlockNumber
fvw_position_block(FvwPosition position)
{
	return (BlockNumber) (position >> FVW_OFFSET_BITS);
}

static inline OffsetNumber
fvw_position_offset(FvwPosition position)
{
	return position & ((1 << FVW_OFFSET_BITS) - 1);
}

static inline ItemPointerData
fvw_position_tid(FvwPosition position)
{
	ItemPointerData tid;

	ItemPointerSet(&tid, fvw_position_block(position), fvw_position_offset(position));
	return tid;
}

#endif
