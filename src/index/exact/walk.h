/* A pass over the coarse pages, or over one worker's share of them. */
#ifndef FACEVW_INDEX_EXACT_WALK_H
#define FACEVW_INDEX_EXACT_WALK_H

#include "nodes/bitmapset.h"
#include "port/atomics.h"

#include "index/exact/storage.h"

/* So many bytes of the upcoming page are on their way when a page is returned. */
#define FVW_WALK_PREFETCH 1536

typedef struct FvwWalk
{
	Relation index;
	BufferAccessStrategy strategy;
	BlockNumber next;
	BlockNumber end;
	Buffer current;
	Buffer upcoming; /* the next block, pinned early so that the CPU can fetch it meanwhile */

	/* Parallel workers take stretches of pages in turn, and keep them for any later pass. */
	pg_atomic_uint32 *stretches_taken;
	Bitmapset *own_stretches;
	bool is_repeat;
} FvwWalk;

/* Pages that are added later hold only rows that no earlier snapshot sees. */
extern FvwWalk fvw_walk_begin(
	Relation index, const FvwPageHeader *head, pg_atomic_uint32 *stretches_taken);

/* The next page that has rows, or NULL. It stays locked until the next call, or a pause. */
extern const FvwPage *fvw_walk_next(FvwWalk *walk);

/* Lets go of all pages. The walk can go on from there, or be dropped. */
extern void fvw_walk_pause(FvwWalk *walk);

/* Starts another pass, once this one has ended. */
extern void fvw_walk_repeat(FvwWalk *walk);

#endif
