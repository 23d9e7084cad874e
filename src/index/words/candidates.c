/*
 * Candidates come in batches. A batch is the first rows, in the requested order, that come after
 * the last one returned. A visible row has the same score in every count, so nothing else needs to
 * be remembered between batches, and no row is missed or returned twice.
 *
 * To fill a batch, rows are collected until there are twice as many as wanted, and the worse half
 * is dropped. The best dropped row is the cutoff. Its score becomes the floor, below which the
 * tally reports nothing, so ever fewer rows arrive.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "base/random.h"
#include "index/prefetch.h"
#include "index/words/candidates.h"

#define MIN_BATCH 64
#define BATCH_GROWTH 8

/* More counters would not stay in the CPU's cache, which costs more than another pass. */
#define MAX_TALLY_BYTES ((Size) 16 * 1024 * 1024)

typedef struct Candidate
{
	FvwPosition position;
	uint32 priority; /* the score if the best come first, else zero */
	uint32 score;
} Candidate;

struct FvwCandidates
{
	FvwRowSink sink;
	FvwCandidateRequest request;
	FvwPostings *postings;
	FvwTally *tally;
	FvwScanCounts *counts;
	FvwRandom random;

	/* Has room for twice batch_size, and is cut back to that whenever it fills. */
	Candidate *batch;
	Size batch_size;
	Size count;
	Size returned;

	Candidate last_returned;
	bool was_cut; /* then rows from cutoff on belong to a later batch */
	Candidate cutoff;
};

static inline bool
precedes(const Candidate *left, const Candidate *right)
{
	/* Compares by priority and then by position, without a branch. A position has only 43 bits. */
	int64 by_priority =
		(int64) (left->priority < right->priority) - (left->priority > right->priority);

	return by_priority * (INT64CONST(1) << 48) + (int64) left->position < (int64) right->position;
}

#define ST_SORT sort_candidates
#define ST_ELEMENT_TYPE Candidate
#define ST_COMPARE(a, b) (precedes(a, b) ? -1 : (a)->position != (b)->position)
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

Size
fvw_candidates_batch_limit(void)
{
	return (Size) work_mem * 1024 / 8 / (2 * sizeof(Candidate));
}

Size
fvw_candidates_tally_limit(void)
{
	return Min((Size) work_mem * 1024 / 4 * 3, MAX_TALLY_BYTES);
}

/* Quickselect: leaves the first batch_size candidates in the batch, in any order. */
static void
cut_batch(FvwCandidates *candidates)
{
	Candidate *batch = candidates->batch;
	Size low = 0;
	Size high = candidates->count;

	for (;;)
	{
		Size chosen = low + fvw_random_below(&candidates->random, high - low);
		Candidate pivot = batch[chosen];
		Size split = low;

		batch[chosen] = batch[high - 1];
		for (Size i = low; i < high - 1; i++)
		{
			Candidate candidate = batch[i];

			batch[i] = batch[split];
			batch[split] = candidate;
			split += precedes(&candidate, &pivot);
		}
		batch[high - 1] = batch[split];
		batch[split] = pivot;

		if (split == candidates->batch_size)
			break;
		if (split < candidates->batch_size)
			low = split + 1;
		else
			high = split;
	}
	candidates->count = candidates->batch_size;
	candidates->was_cut = true;
	candidates->cutoff = batch[candidates->count];
	candidates->sink.floor = Max(candidates->sink.floor, candidates->cutoff.priority);
}

static void
take_row(FvwRowSink *sink, FvwScoredRow row)
{
	FvwCandidates *candidates = (FvwCandidates *) sink;
	Candidate candidate = {row.position, candidates->request.best_first ? row.score : 0, row.score};
	const FvwSieve *sieve = candidates->request.sieve;

	if ((sieve != NULL && !fvw_sieve_passes(sieve, row.position)) ||
		!precedes(&candidates->last_returned, &candidate) ||
		(candidates->was_cut && !precedes(&candidate, &candidates->cutoff)))
		return;
	candidates->batch[candidates->count++] = candidate;
	if (candidates->count == 2 * candidates->batch_size)
		cut_batch(candidates);
}

static void
read_range(FvwCandidates *candidates, FvwPosition start)
{
	uint64 read_before = candidates->postings->postings_read;

	fvw_tally_restart(candidates->tally, start);
	fvw_postings_read(candidates->postings, candidates->tally);
	fvw_tally_finish(candidates->tally);
	candidates->counts->postings += candidates->postings->postings_read - read_before;
	candidates->counts->passes++;
}

static void
fill_batch(FvwCandidates *candidates, double size)
{
	FvwTally *tally = candidates->tally;
	bool best_first = candidates->request.best_first;
	FvwPosition position = best_first ? 0 : candidates->last_returned.position;
	FvwScanCounts *counts = candidates->counts;

	candidates->batch_size = (Size) Min(Max(size, MIN_BATCH), fvw_candidates_batch_limit());
	candidates->batch =
		repalloc_huge(candidates->batch, 2 * candidates->batch_size * sizeof(Candidate));
	candidates->count = candidates->returned = 0;
	candidates->was_cut = false;
	candidates->sink.floor = candidates->request.min_score;

	while (position < fvw_position(candidates->request.table_blocks, 0) &&
		   (best_first || !candidates->was_cut))
	{
		if (position < fvw_tally_start(tally) || position >= fvw_tally_end(tally))
			read_range(candidates, position);
		position = fvw_tally_report(tally, position, &candidates->sink);

		/* Ties go by position, so a row in a later window must score more than the cutoff. */
		if (candidates->was_cut && candidates->cutoff.priority < PG_UINT32_MAX)
			candidates->sink.floor = Max(candidates->sink.floor, candidates->cutoff.priority + 1);
	}
	sort_candidates(candidates->batch, candidates->count);
	counts->peak_memory = Max(
		counts->peak_memory, fvw_tally_peak_memory(tally) + GetMemoryChunkSpace(candidates->batch));
}

FvwCandidates *
fvw_candidates_open(FvwPostings *postings, FvwCandidateRequest request, FvwScanCounts *counts)
{
	FvwCandidates *candidates = palloc0(sizeof(FvwCandidates));

	candidates->sink.take = take_row;
	candidates->request = request;
	candidates->postings = postings;
	candidates->tally = fvw_tally_create(request.table_blocks, fvw_candidates_tally_limit(),
		postings->usual_weight, postings->pending);
	candidates->counts = counts;
	candidates->batch = palloc(sizeof(Candidate));
	/* No row has position zero, so this precedes them all. */
	candidates->last_returned = (Candidate){.position = 0, .priority = PG_UINT32_MAX};

	counts->postings += postings->postings_read;
	fill_batch(candidates, 2 * request.expected_need);
	return candidates;
}

/* The best rows lie all over the table, so each fetch would otherwise wait for its own page. */
static void
prefetch_next_rows(const FvwCandidates *candidates)
{
	FvwPosition positions[FVW_PREFETCHED_ROWS];
	int count = (int) Min(candidates->count - candidates->returned, FVW_PREFETCHED_ROWS);

	for (int i = 0; i < count; i++)
		positions[i] = candidates->batch[candidates->returned + i].position;
	fvw_prefetch_rows(candidates->request.table, positions, count);
}

bool
fvw_candidates_next(FvwCandidates *candidates, FvwScoredRow *row)
{
	if (candidates->returned == candidates->count && candidates->was_cut)
		fill_batch(candidates, (double) candidates->batch_size * BATCH_GROWTH);
	if (candidates->returned == candidates->count)
		return false;
	if (candidates->request.best_first && candidates->returned % FVW_PREFETCHED_ROWS == 0)
		prefetch_next_rows(candidates);

	candidates->last_returned = candidates->batch[candidates->returned++];
	*row = (FvwScoredRow){candidates->last_returned.position, candidates->last_returned.score};
	return true;
}
