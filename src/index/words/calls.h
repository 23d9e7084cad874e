/* Recognises facevw's calls in a query, and the indexes that can answer them. */
#ifndef FACEVW_INDEX_WORDS_CALLS_H
#define FACEVW_INDEX_WORDS_CALLS_H

#include "nodes/pathnodes.h"

#include "pg/rank.h"

typedef enum FvwCallKind
{
	FVW_OTHER_CALL,
	FVW_RANK_CALL,
	FVW_DISTANCE_CALL,
	FVW_MATCH_CALL
} FvwCallKind;

/* Operators and their functions count alike. */
extern FvwCallKind fvw_call_kind(Expr *expression);

static inline Node *
fvw_call_words(Expr *call)
{
	return linitial(fvw_call_arguments(call));
}

static inline Node *
fvw_call_probe(Expr *call)
{
	return lsecond(fvw_call_arguments(call));
}

/* Whether the column, counted from zero, has facevw's operator class. */
extern bool fvw_is_words_column(const IndexOptInfo *index, int column);

/* The smallest index of the table that holds the words of all the rows needed, or NULL. */
extern IndexOptInfo *fvw_find_index(const RelOptInfo *table, Node *words, int *column);

#endif
