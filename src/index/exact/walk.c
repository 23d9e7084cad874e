#include "postgres.h"

#include "index/exact/walk.h"

#include "miscadmin.h"

#include "index/exact/recent.h"
#include "index/prefetch.h"

#define STRETCH_BLOCKS 64
#define PAIRS_AHEAD 2

/* The first block of the next stretch that is this worker's. */
static BlockNumber
take_stretch(FvwWalk *walk, int last_stretch)
{
	int stretch;

	if (walk->is_repeat)
		stretch = bms_next_member(walk->own_stretches, last_stretch);
	else
	{
		stretch = (int) pg_atomic_fetch_add_u32(walk->stretches_taken, 1);
		walk->own_stretches = bms_add_member(walk->own_stretches, stretch);
	}
	return stretch < 0 ? walk->end : FVW_FIRST_PAIR + (BlockNumber) stretch * STRETCH_BLOCKS;
}

static void
go_to_start(FvwWalk *walk)
{
	walk->next = walk->stretches_taken != NULL ? take_stretch(walk, -1) : FVW_FIRST_PAIR;
}

static void
step(FvwWalk *walk)
{
	BlockNumber passed = walk->next + 2 - FVW_FIRST_PAIR;

	walk->next += 2;
	if (walk->stretches_taken != NULL && passed % STRETCH_BLOCKS == 0)
		walk->next = take_stretch(walk, (int) (passed / STRETCH_BLOCKS) - 1);
}

FvwWalk
fvw_walk_begin(Relation index, const FvwPageHeader *head, pg_atomic_uint32 *stretches_taken)
{
	FvwWalk walk = {.index = index, .end = head->end, .stretches_taken = stretches_taken};

	/* Pages that cannot all be cached would only push everything else out. */
	if (head->end / 2 > NBuffers)
		walk.strategy = GetAccessStrategy(BAS_BULKREAD);
	else
		fvw_remember_buffers(index, head->end);
	go_to_start(&walk);
	return walk;
}

static Buffer
pin_next(const FvwWalk *walk)
{
	if (walk->next >= walk->end)
		return InvalidBuffer;
	if (walk->strategy != NULL)
		return ReadBufferExtended(
			walk->index, MAIN_FORKNUM, walk->next, RBM_NORMAL, walk->strategy);

	const char *later_page = fvw_prefetch_recent(walk->index, walk->next + 2 * PAIRS_AHEAD);

	/* A page spans two of the system's, and the CPU takes long to look up each one's address. */
	if (later_page != NULL)
	{
		__builtin_prefetch(later_page);
		__builtin_prefetch(later_page + BLCKSZ / 2);
	}
	return fvw_read_recent(walk->index, walk->next);
}

static void
release_current(FvwWalk *walk)
{
	if (BufferIsValid(walk->current))
		UnlockReleaseBuffer(walk->current);
	walk->current = InvalidBuffer;
}

const FvwPage *
fvw_walk_next(FvwWalk *walk)
{
	for (release_current(walk); walk->next < walk->end; release_current(walk))
	{
		const FvwPage *page;

		CHECK_FOR_INTERRUPTS();
		walk->current = BufferIsValid(walk->upcoming) ? walk->upcoming : pin_next(walk);
		step(walk);
		walk->upcoming = pin_next(walk);
		if (BufferIsValid(walk->upcoming))
			fvw_prefetch(BufferGetPage(walk->upcoming), FVW_WALK_PREFETCH);
		page = fvw_lock_page(walk->index, walk->current, BUFFER_LOCK_SHARE);
		if (page->header.rows > 0)
			return page;
	}
	return NULL;
}

void
fvw_walk_pause(FvwWalk *walk)
{
	release_current(walk);
	if (BufferIsValid(walk->upcoming))
		ReleaseBuffer(walk->upcoming);
	walk->upcoming = InvalidBuffer;
}

void
fvw_walk_repeat(FvwWalk *walk)
{
	walk->is_repeat = true;
	go_to_start(walk);
}
