/* A list of rows with scores, which can be put in the table's order and then searched. */
#ifndef FACEVW_INDEX_WORDS_SCORED_ROWS_H
#define FACEVW_INDEX_WORDS_SCORED_ROWS_H

#include "index/position.h"

typedef struct FvwScoredRow
{
	FvwPosition position;
	uint32 score;
} FvwScoredRow;

typedef struct FvwScoredRows
{
	FvwScoredRow *rows;
	Size count;
	Size capacity;
} FvwScoredRows;

/* Makes room for so many more. The list stays in the memory context that is current at first. */
extern void fvw_scored_rows_reserve(FvwScoredRows *list, Size more);

/* Sorts by position, and adds up the scores of each row. */
extern void fvw_scored_rows_merge(FvwScoredRows *list);

/* In a merged list, the place of the first row from this position on. */
extern Size fvw_scored_rows_seek(const FvwScoredRows *list, FvwPosition position);

#endif
