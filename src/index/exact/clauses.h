/* Recognises <=> in a query, and the indexes that can answer it. */
#ifndef FACEVW_INDEX_EXACT_CLAUSES_H
#define FACEVW_INDEX_EXACT_CLAUSES_H

#include "nodes/pathnodes.h"

/* A call of <=>, seen from the table that has the embeddings. */
typedef struct FvwDistanceCall
{
	Expr *call;
	Node *embedding;
	Node *probe;
	Node *radius; /* in a condition: the greatest distance that passes, as a double precision */
} FvwDistanceCall;

/* Whether it is <=> between a value of the table and a probe that is fixed during its scan. */
extern bool fvw_parse_distance(
	PlannerInfo *root, const RelOptInfo *table, Expr *expression, FvwDistanceCall *call);

/* Likewise for "distance < radius" and "1 - distance > similarity", in any of their forms. */
extern bool fvw_parse_range(
	PlannerInfo *root, const RelOptInfo *table, Expr *clause, FvwDistanceCall *call);

/* The smallest index of the table that holds the embeddings of all the rows needed, or NULL. */
extern IndexOptInfo *fvw_find_exact_index(const RelOptInfo *table, Node *embedding);

#endif
