/* Gives all rows that may lie within a radius of a probe, for one probe or for many in one pass. */
#ifndef FACEVW_INDEX_EXACT_WITHIN_H
#define FACEVW_INDEX_EXACT_WITHIN_H

#include "index/exact/screen.h"

typedef struct FvwWithin FvwWithin;

/* The memory that each probe needs at the least. */
extern Size fvw_within_probe_bytes(int dimensions);

/* With more than one range, it runs their shared pass. It stays in the current memory context. */
extern FvwWithin *fvw_within_begin(FvwSource *source, const FvwRange *ranges, int count);

/* Makes the next rows those of this range, from its first. */
extern void fvw_within_choose(FvwWithin *within, int range);

/* In the index's order. The caller must check each row's true distance. */
extern bool fvw_within_next(FvwWithin *within, ItemPointer tid);

#endif
