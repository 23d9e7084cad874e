/* The rank of a row: the sum of the weights of the words that it shares with a probe. */
#ifndef FACEVW_PG_RANK_H
#define FACEVW_PG_RANK_H

#include "nodes/primnodes.h"

#include "pg/query.h"
#include "pg/words.h"

/* Ranks many rows against one query. Set the first two fields and zero the rest. */
typedef struct FvwRanker
{
	const FvwQuery *query;
	MemoryContext memory;
	int rows_ranked;
	uint64 *bitset;
	int hash_shift;
} FvwRanker;

/* Raises an error if the row is from another codebook. */
extern int32 fvw_ranker_rank(FvwRanker *ranker, FvwWords row);

/* The arguments of an operator or a function; NIL for any other expression. */
extern List *fvw_call_arguments(Expr *call);

/* The planner recognises these three by their addresses, whatever their schema and names. */
extern PGDLLEXPORT Datum facevw_rank(PG_FUNCTION_ARGS);
extern PGDLLEXPORT Datum facevw_distance(PG_FUNCTION_ARGS);
extern PGDLLEXPORT Datum facevw_matches(PG_FUNCTION_ARGS);

#endif
