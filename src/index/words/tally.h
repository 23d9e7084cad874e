/* Adds up the weights of postings for each row in a range of heap blocks, in bounded memory. */
#ifndef FACEVW_INDEX_WORDS_TALLY_H
#define FACEVW_INDEX_WORDS_TALLY_H

#include "index/words/scored_rows.h"
#include "index/words/varbyte.h"

typedef struct FvwTally FvwTally;

/* Takes reported rows. It may raise its own floor as it goes. */
typedef struct FvwRowSink
{
	uint32 floor; /* the lowest score wanted; at least 1 */
	void (*take)(struct FvwRowSink *sink, FvwScoredRow row);
} FvwRowSink;

/*
 * The tally lives in the current memory context. The minimums are a merged list, which must last as
 * long as the tally. A row in that list is reported with at least the score given there.
 */
extern FvwTally *fvw_tally_create(
	BlockNumber table_blocks, Size memory_limit, uint32 usual_weight, FvwScoredRows minimums);

/* Forgets all sums and starts a range at this position's block. */
extern void fvw_tally_restart(FvwTally *tally, FvwPosition start);

/* The range being counted. Adding postings moves its end back if the memory runs out. */
extern FvwPosition fvw_tally_start(const FvwTally *tally);
extern FvwPosition fvw_tally_end(const FvwTally *tally);

/* The positions count from the range's start, and must ascend. Those past its end are ignored. */
extern void fvw_tally_add(
	FvwTally *tally, const FvwRelativePosition *positions, int count, uint32 weight);

/* Must come between the last posting of a range and its first report. */
extern void fvw_tally_finish(FvwTally *tally);

/*
 * Reports, in no order, the rows of a window of blocks that holds this position. Returns where the
 * next window starts.
 */
extern FvwPosition fvw_tally_report(FvwTally *tally, FvwPosition position, FvwRowSink *sink);

extern Size fvw_tally_peak_memory(const FvwTally *tally);

#endif
