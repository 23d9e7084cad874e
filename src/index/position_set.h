/*
 * A set of rows that is filled in any order and then read once, in the table's order. It moves to
 * a temporary file when it outgrows an eighth of work_mem.
 */
#ifndef FACEVW_INDEX_POSITION_SET_H
#define FACEVW_INDEX_POSITION_SET_H

#include "utils/tuplesort.h"

#include "index/position.h"

/* Comes after every row's position. */
#define FVW_NO_POSITION PG_UINT64_MAX

/* All zeros make an empty set. It lives in the memory context of the first addition. */
typedef struct FvwPositionSet
{
	Tuplesortstate *sort;
	FvwPosition first; /* zero until reading begins */
} FvwPositionSet;

extern void fvw_position_set_add(FvwPositionSet *set, FvwPosition position);

/* The lowest position that is at least this one. The argument must never decrease. */
extern FvwPosition fvw_position_set_seek(FvwPositionSet *set, FvwPosition position);

/* Empties the set and deletes its file. */
extern void fvw_position_set_clear(FvwPositionSet *set);

#endif
