/* Reads a query's postings straight from the pages of a GIN index. */
#ifndef FACEVW_INDEX_WORDS_POSTINGS_H
#define FACEVW_INDEX_WORDS_POSTINGS_H

#include "access/xlogdefs.h"
#include "utils/relcache.h"
#include "utils/snapshot.h"

#include "index/words/tally.h"
#include "pg/rank.h"

/* A row from another codebook scores at least this, which is more than any rank. */
#define FVW_FOREIGN_SCORE ((uint32) PG_INT32_MAX + 1)

typedef struct FvwIndexColumn
{
	Relation index;
	AttrNumber number;
	Snapshot snapshot; /* NULL for an estimate, which takes no predicate locks */
} FvwIndexColumn;

typedef struct FvwPostings
{
	FvwIndexColumn column;
	struct FvwTerm *terms;
	int term_count;
	FvwRelativePosition *decoded; /* room for one list */
	uint64 postings_read;
	XLogRecPtr replayed;   /* on a standby, how far replay had come when the pass began */
	uint32 usual_weight;   /* decides how wide the counters are */
	FvwScoredRows pending; /* the pending list's rows that have a score, merged */
} FvwPostings;

/* Reads the pending list. Rows whose words are NULL get null_score, which may be zero. */
extern FvwPostings *fvw_postings_open(FvwIndexColumn column, FvwRanker *ranker, uint32 null_score);

/* Adds the postings of the trees that lie in the tally's range. */
extern void fvw_postings_read(FvwPostings *postings, FvwTally *tally);

/* Roughly how many rows have the word, the pending list aside. */
extern double fvw_postings_estimate(FvwIndexColumn column, int32 word);

#endif
