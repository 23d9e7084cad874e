/* Compares a probe with the index's codes, which rules most rows out and bounds the others. */
#ifndef FACEVW_INDEX_EXACT_SCREEN_H
#define FACEVW_INDEX_EXACT_SCREEN_H

#include "utils/memutils.h"
#include "utils/snapshot.h"

#include "index/exact/range.h"
#include "index/exact/walk.h"
#include "index/sieve.h"

/* For EXPLAIN. A row counts once for each probe and pass. */
typedef struct FvwExactCounts
{
	uint64 passes;
	uint64 screened; /* rows whose coarse code was read */
	uint64 sieved;   /* of those that it left, the rows that the sieve dropped */
	uint64 refined;  /* rows whose fine code was read */
	uint64 kept;     /* of those, the rows that it left */
	uint64 peak_memory;
} FvwExactCounts;

/* Raises the peak to what the current memory context and its children hold. */
static inline void
fvw_note_memory(FvwExactCounts *counts)
{
	counts->peak_memory =
		Max(counts->peak_memory, MemoryContextMemAllocated(CurrentMemoryContext, true));
}

/* An index, as one scan reads it. */
typedef struct FvwSource
{
	Relation index;
	Snapshot snapshot;
	FvwExactCounts *counts;
	const FvwSieve *sieve;             /* or NULL */
	pg_atomic_uint32 *stretches_taken; /* NULL unless the scan is parallel */

	/* The centre that was needed last. Block 0 means none. */
	BlockNumber centre_block;
	FvwCentre centre;
} FvwSource;

typedef struct FvwProbe
{
	int dimensions;
	double *point;
	BlockNumber centre_block; /* from which it was rounded */
	FvwRoundedProbe rounded;
} FvwProbe;

typedef enum FvwCandidateStage
{
	FVW_SCREENED,
	FVW_REFINED,
	FVW_FETCHED
} FvwCandidateStage;

/* A row that has not been ruled out. */
typedef struct FvwCandidate
{
	float least_distance;
	int32 coarse_sum;
	BlockNumber fine_block;
	BlockNumber centre_block;
	ItemPointerData tid;
	uint8 slot;
	uint8 stage;
} FvwCandidate;

typedef struct FvwPageCandidates
{
	int count;
	FvwCandidate rows[FVW_MAX_SLOTS];
	float likely_distances[FVW_MAX_SLOTS];
} FvwPageCandidates;

/* Allocates in the current memory context. */
extern FvwProbe fvw_make_probe(FvwEmbedding embedding);

extern FvwWalk fvw_source_walk(const FvwSource *source);

/*
 * Finds the rows of a locked coarse page that may lie within the limit. Rows that cannot be
 * compared with the probe are all kept, so that they raise the same error as they would without the
 * index. The CPU fetches the page "upcoming" meanwhile, if there is one.
 */
extern void fvw_screen_page(FvwSource *source, FvwProbe *probe, const FvwPage *page,
	Buffer upcoming, float limit, FvwPageCandidates *result);

/* Has the CPU fetch the candidate's fine code, from its pinned page. */
extern void fvw_prefetch_fine_code(const FvwProbe *probe, const FvwCandidate *row, Buffer fine);

/* Tightens a screened candidate's bound by its fine code. The page is locked. */
extern void fvw_refine(FvwSource *source, FvwProbe *probe, FvwCandidate *row, Buffer fine);

#endif
