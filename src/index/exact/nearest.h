/* Gives rows in the order of their distance from a probe, for as long as they are asked for. */
#ifndef FACEVW_INDEX_EXACT_NEAREST_H
#define FACEVW_INDEX_EXACT_NEAREST_H

#include "index/exact/screen.h"

typedef struct FvwNearestRequest
{
	Relation table;
	FvwRange range;

	/* Guesses, which decide only the speed: the rows that will be taken, and the filter's share. */
	double rows_wanted;
	double selectivity;

	/* Fetches a row. Returns false if it is invisible or fails the filter. */
	bool (*measure)(void *state, ItemPointerData tid, double *distance);
	void *state;
} FvwNearestRequest;

typedef struct FvwNearestRows FvwNearestRows;

/* These three are called in one memory context. */
extern FvwNearestRows *fvw_nearest_begin(FvwSource *source, const FvwNearestRequest *request);

/* Rows of equal distance come in the table's order. */
extern bool fvw_nearest_next(FvwNearestRows *rows, ItemPointer tid);

extern void fvw_nearest_end(FvwNearestRows *rows);

#endif
