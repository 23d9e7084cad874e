/*
 * In a shared pass, every probe is compared with a page while that is in the CPU's cache, and the
 * rows are kept until the probe's turn comes. A probe that finds more rows than its share of the
 * memory leaves the pass, and in its turn goes on alone from that page. A single probe goes alone
 * from the start.
 */
#include "postgres.h"

#include "index/exact/within.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "index/exact/recent.h"

#define LEAST_ROOM (2 * FVW_MAX_SLOTS)

typedef struct RowList
{
	ItemPointerData *tids;
	Size count;
	Size capacity;
} RowList;

typedef struct Member
{
	FvwProbe probe;
	float limit;
	RowList shared_rows;
	BlockNumber left_at; /* the first block that the shared pass did not compare it with */
} Member;

struct FvwWithin
{
	MemoryContext memory;
	FvwSource *source;
	FvwWalk walk;

	Member *chosen;
	const RowList *current_rows;
	Size given;
	RowList lone_rows;

	int count;
	Member members[FLEXIBLE_ARRAY_MEMBER];
};

Size
fvw_within_probe_bytes(int dimensions)
{
	return sizeof(Member) + fvw_point_values(dimensions) * (sizeof(double) + sizeof(int8)) +
		   LEAST_ROOM * sizeof(ItemPointerData);
}

static void
add_row(RowList *list, ItemPointerData tid)
{
	if (list->count == list->capacity)
	{
		list->capacity = Max(2 * list->capacity, 16);
		list->tids = list->tids != NULL
						 ? repalloc_huge(list->tids, list->capacity * sizeof(ItemPointerData))
						 : palloc(list->capacity * sizeof(ItemPointerData));
	}
	list->tids[list->count++] = tid;
}

/* The page's fine page is read only if it is needed, and is then left locked in "fine". */
static void
collect_rows(FvwSource *source, Member *member, const FvwPage *page, Buffer upcoming, Buffer *fine,
	RowList *list)
{
	FvwPageCandidates found;

	fvw_screen_page(source, &member->probe, page, upcoming, member->limit, &found);
	for (FvwCandidate *row = found.rows; row < found.rows + found.count; row++)
	{
		if (row->stage == FVW_SCREENED)
		{
			if (!BufferIsValid(*fine))
			{
				*fine = fvw_read_recent(source->index, row->fine_block);
				LockBuffer(*fine, BUFFER_LOCK_SHARE);
			}
			fvw_refine(source, &member->probe, row, *fine);
		}
		if (row->least_distance <= member->limit)
		{
			add_row(list, row->tid);
			source->counts->kept++;
		}
	}
}

static void
release_fine_page(Buffer fine)
{
	if (BufferIsValid(fine))
		UnlockReleaseBuffer(fine);
}

static void
run_shared_pass(FvwWithin *within)
{
	/* A list has up to twice the room that it uses, so all take at most half of work_mem. */
	Size most_rows = (Size) work_mem * 1024 / 4 / within->count / sizeof(ItemPointerData);
	FvwWalk *walk = &within->walk;
	const FvwPage *page;
	int members_left = within->count;

	within->source->counts->passes++;
	for (int i = 0; i < within->count; i++)
		within->members[i].left_at = walk->end;

	while (members_left > 0 && (page = fvw_walk_next(walk)) != NULL)
	{
		Buffer upcoming = walk->upcoming;
		Buffer fine = InvalidBuffer;

		for (Member *member = within->members; member < within->members + within->count; member++)
		{
			if (member->left_at != walk->end)
				continue;
			collect_rows(within->source, member, page, upcoming, &fine, &member->shared_rows);
			upcoming = InvalidBuffer;
			if (member->shared_rows.count + FVW_MAX_SLOTS > Max(most_rows, LEAST_ROOM))
			{
				member->left_at = walk->next;
				members_left--;
			}
		}
		release_fine_page(fine);
	}
	fvw_walk_pause(walk);
}

FvwWithin *
fvw_within_begin(FvwSource *source, const FvwRange *ranges, int count)
{
	FvwWithin *within = palloc0(offsetof(FvwWithin, members) + count * sizeof(Member));

	within->memory = CurrentMemoryContext;
	within->source = source;
	within->walk = fvw_source_walk(source);
	within->count = count;
	for (int i = 0; i < count; i++)
		within->members[i] = (Member){fvw_make_probe(ranges[i].probe),
			fvw_limit_of(ranges[i].radius), .left_at = within->walk.next};
	if (count > 1)
		run_shared_pass(within);
	fvw_note_memory(source->counts);
	return within;
}

void
fvw_within_choose(FvwWithin *within, int range)
{
	within->chosen = &within->members[range];
	within->current_rows = &within->chosen->shared_rows;
	within->given = 0;
	within->walk.next = within->chosen->left_at;
	within->source->counts->passes += within->count == 1 || within->walk.next < within->walk.end;
}

/* Reads on until it has some rows. No page stays locked while the caller looks at them. */
static void
go_on_alone(FvwWithin *within)
{
	MemoryContext caller_memory = MemoryContextSwitchTo(within->memory);
	FvwWalk *walk = &within->walk;
	const FvwPage *page;

	within->lone_rows.count = within->given = 0;
	within->current_rows = &within->lone_rows;
	while (within->lone_rows.count < FVW_MAX_SLOTS && (page = fvw_walk_next(walk)) != NULL)
	{
		Buffer fine = InvalidBuffer;

		collect_rows(
			within->source, within->chosen, page, walk->upcoming, &fine, &within->lone_rows);
		release_fine_page(fine);
	}
	fvw_walk_pause(walk);
	MemoryContextSwitchTo(caller_memory);
}

bool
fvw_within_next(FvwWithin *within, ItemPointer tid)
{
	if (within->given == within->current_rows->count)
		go_on_alone(within);
	if (within->given == within->current_rows->count)
		return false;
	*tid = within->current_rows->tids[within->given++];
	return true;
}
