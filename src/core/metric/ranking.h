/*
 * How well one probe's candidates are ranked. A mate shows the probe's person; a stranger does not.
 *
 * Where scores tie, each figure is its mean over all orders of the tied candidates (McSherry and
 * Najork, "Computing Information Retrieval Performance Measures Efficiently in the Presence of
 * Tied Scores"), so no result depends on how a tie happens to be broken.
 */
#ifndef FACEVW_METRIC_RANKING_H
#define FACEVW_METRIC_RANKING_H

/* Larger is better. None is NaN. */
typedef struct FvwScores
{
	double *values;
	int count;
} FvwScores;

/* Where the best mate stands. mates_tied counts that mate too, and is 0 if no mate was returned. */
typedef struct FvwFirstMate
{
	int strangers_ahead;
	int strangers_tied;
	int mates_tied;
} FvwFirstMate;

typedef struct FvwRanking
{
	double average_precision;
	double precision_at_10;
	FvwFirstMate first;
} FvwRanking;

/*
 * Sorts both lists. enrolled_mates, which is at least 1, counts all mates in the gallery. Those
 * that have no score are misses.
 */
extern FvwRanking fvw_measure_ranking(FvwScores mates, FvwScores strangers, int enrolled_mates);

/* The chance of a mate among the first places: one probe's term of the CMC curve. */
extern double fvw_found_within(FvwFirstMate first, int places);

#endif
