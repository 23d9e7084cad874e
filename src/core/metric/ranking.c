#include "metric/ranking.h"

#include "base/arithmetic.h"
#include "base/host.h"

#define TOP_PLACES 10

/* Candidates of one score. */
typedef struct Tie
{
	int ahead;
	int mates_ahead;
	int size;
	int mates;
} Tie;

static int
best_first(const void *left, const void *right)
{
	double a = *(const double *) left;
	double b = *(const double *) right;

	return (a < b) - (a > b);
}

static int
run_length(FvwScores scores, int start, double score)
{
	int end = start;

	while (end < scores.count && scores.values[end] == score)
		end++;
	return end - start;
}

/*
 * The expected sum of the precisions at a tie's mates, over all orders of the tie. Each of its
 * places holds a mate with the chance mates / size. If it does, each earlier place of the tie holds
 * one with the chance (mates - 1) / (size - 1).
 */
static double
sum_of_precisions(Tie tie)
{
	double other_mate = tie.size > 1 ? (tie.mates - 1.0) / (tie.size - 1) : 0;
	double sum = 0;

	for (int earlier = 0; earlier < tie.size; earlier++)
		sum += (tie.mates_ahead + 1 + earlier * other_mate) / (tie.ahead + earlier + 1);
	return sum * tie.mates / tie.size;
}

FvwRanking
fvw_measure_ranking(FvwScores mates, FvwScores strangers, int enrolled_mates)
{
	FvwRanking ranking = {.first.strangers_ahead = strangers.count};
	int stranger = 0;

	fvw_sort(mates.values, mates.count, sizeof(double), best_first);
	fvw_sort(strangers.values, strangers.count, sizeof(double), best_first);
	for (int mate = 0; mate < mates.count;)
	{
		double score = mates.values[mate];

		fvw_check_cancel();
		while (stranger < strangers.count && strangers.values[stranger] > score)
			stranger++;

		int mates_tied = run_length(mates, mate, score);
		int strangers_tied = run_length(strangers, stranger, score);
		Tie tie = {mate + stranger, mate, mates_tied + strangers_tied, mates_tied};
		double top_places = (double) fvw_clamp(TOP_PLACES - tie.ahead, 0, tie.size);

		if (mate == 0)
			ranking.first = (FvwFirstMate){stranger, strangers_tied, mates_tied};
		ranking.average_precision += sum_of_precisions(tie);
		ranking.precision_at_10 += top_places * tie.mates / tie.size;
		mate += mates_tied;
	}
	ranking.average_precision /= enrolled_mates;
	ranking.precision_at_10 /= TOP_PLACES;
	return ranking;
}

double
fvw_found_within(FvwFirstMate first, int places)
{
	int64_t drawn = (int64_t) places - first.strangers_ahead;
	double only_strangers = 1;

	if (first.mates_tied == 0)
		return 0;
	if (drawn > first.strangers_tied)
		return 1;

	/*
	 * The chance that no tied mate falls within the places that remain. The formula is symmetric in
	 * the two counts, so the loop runs over the smaller one.
	 */
	double tied = (double) first.strangers_tied + first.mates_tied;
	double others = (double) fvw_max(drawn, first.mates_tied);

	for (int i = 0; i < fvw_min(drawn, first.mates_tied); i++)
	{
		fvw_check_cancel();
		only_strangers *= (tied - others - i) / (tied - i);
	}
	return 1 - only_strangers;
}
