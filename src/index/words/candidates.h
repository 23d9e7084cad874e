/* The rows that the index gives a score, one at a time, in bounded memory. */
#ifndef FACEVW_INDEX_WORDS_CANDIDATES_H
#define FACEVW_INDEX_WORDS_CANDIDATES_H

#include "index/sieve.h"
#include "index/words/postings.h"

typedef struct FvwCandidates FvwCandidates;

typedef struct FvwCandidateRequest
{
	Relation table;
	BlockNumber table_blocks;
	uint32 min_score;      /* at least 1 */
	bool best_first;       /* or else in the table's order, which also settles ties */
	double expected_need;  /* how many the caller is likely to take */
	const FvwSieve *sieve; /* if not NULL, only rows that pass it are wanted */
} FvwCandidateRequest;

/* What EXPLAIN shows. */
typedef struct FvwScanCounts
{
	uint64 words;
	uint64 postings;
	uint64 passes;
	uint64 rows_fetched;
	Size peak_memory;
} FvwScanCounts;

/* These live in the memory context that is current when they are opened. */
extern FvwCandidates *fvw_candidates_open(
	FvwPostings *postings, FvwCandidateRequest request, FvwScanCounts *counts);
extern bool fvw_candidates_next(FvwCandidates *candidates, FvwScoredRow *row);

/* What work_mem allows: the most candidates from one count, and the bytes for counting. */
extern Size fvw_candidates_batch_limit(void);
extern Size fvw_candidates_tally_limit(void);

#endif
