/*
 * Selectivity and costs.
 *
 * The constants are multiples of cpu_operator_cost. They were set from the times of cached plans,
 * on the scale at which a sequential scan's pages and rows cost what PostgreSQL charges for them.
 */
#include "postgres.h"

#include <math.h>

#include "access/genam.h"
#include "access/htup_details.h"
#include "catalog/pg_statistic.h"
#include "nodes/supportnodes.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "utils/index_selfuncs.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "index/planning.h"
#include "index/words/calls.h"
#include "index/words/candidates.h"
#include "index/words/cost.h"
#include "index/words/opclass.h"

#define RANK_CALL_COST 20
#define RANK_WORD_COST 0.2
#define DETOAST_COST 600

#define ENTRY_PAGE_COST 100
#define LOOKUP_COST 15
#define POSTING_COST 0.6
#define CANDIDATE_COST 10
#define CACHED_ROW_COST 200 /* to fetch and rank it */

#define BITMAP_KEY_COST 0.8 /* for each key and each row that has any of them */
#define BITMAP_KEY_PAIR_COST 0.1

/* For a probe that is not known yet, and a column that has not been analyzed. */
#define DEFAULT_PROBE_WORDS 500
#define DEFAULT_HITS_PER_ROW 0.5
#define DEFAULT_ROW_WORDS 400
#define DEFAULT_TOASTED_SHARE 0.25
#define DEFAULT_ROWS_WANTED 100

#define SAMPLED_WORDS 12
#define TALLY_BYTES_PER_ROW 2.5

typedef struct ProbeEstimate
{
	double words;
	double hits_per_row;
	double hits_needed; /* to reach the minimum rank */
} ProbeEstimate;

/* A column's statistics list too few of its words to help, so this asks the index. */
static double
sample_postings(const IndexOptInfo *index, int column, const FvwQuery *query)
{
	FvwIndexColumn source = {index_open(index->indexoid, NoLock), column + 1, NULL};
	int samples = Min(query->count, SAMPLED_WORDS);
	double postings = 0;

	for (int i = 0; i < samples; i++)
	{
		/* Even steps could hit the same place in every region. Steps of the golden ratio cannot. */
		int place = samples < query->count ? (int) (fmod(0.5 + i * 0.618034, 1) * query->count) : i;

		postings += fvw_postings_estimate(source, query->words[place]) * query->count / samples;
	}
	index_close(source.index, NoLock);
	return postings;
}

/* The index may be NULL. */
static ProbeEstimate
estimate_probe(PlannerInfo *root, const IndexOptInfo *index, int column, Node *probe)
{
	Const *value = (Const *) estimate_expression_value(root, probe);
	const FvwQuery *query;
	ProbeEstimate estimate;

	if (!IsA(value, Const) || value->constisnull)
		return (ProbeEstimate){DEFAULT_PROBE_WORDS, DEFAULT_HITS_PER_ROW, 1};

	query = DatumGetFvwQuery(value->constvalue);
	estimate.words = query->count;
	estimate.hits_needed =
		ceil((double) query->min_rank * query->count / Max(query->total_weight, 1));
	estimate.hits_needed = Max(estimate.hits_needed, 1);
	/* Under a policy, the estimate would tell how many hidden rows have a word. */
	if (index == NULL || index->tuples < 1 || fvw_is_under_policy(root))
		estimate.hits_per_row = query->count * DEFAULT_HITS_PER_ROW / DEFAULT_PROBE_WORDS;
	else
		estimate.hits_per_row =
			Min(sample_postings(index, column, query) / index->tuples, query->count);
	return estimate;
}

/*
 * The share of rows with at least this many hits. Some rows are much more like a probe than others,
 * so hits follow a negative binomial distribution (of order two) better than Poisson's.
 */
static Selectivity
share_reaching(double hits, double mean)
{
	double chance = mean / (mean + 2);

	return pow(chance, hits) * (1 + hits * (1 - chance));
}

PG_FUNCTION_INFO_V1(facevw_matches_selectivity);
Datum
facevw_matches_selectivity(PG_FUNCTION_ARGS)
{
	PlannerInfo *root = (PlannerInfo *) PG_GETARG_POINTER(0);
	List *arguments = (List *) PG_GETARG_POINTER(2);
	IndexOptInfo *index = NULL;
	int column = 0;
	int table;
	ProbeEstimate estimate;

	/* The indexes of a partitioned table have no pages. */
	if (bms_get_singleton_member(pull_varnos(root, linitial(arguments)), &table) &&
		root->simple_rel_array[table] != NULL && !planner_rt_fetch(table, root)->inh)
		index = fvw_find_index(root->simple_rel_array[table], linitial(arguments), &column);
	estimate = estimate_probe(root, index, column, lsecond(arguments));
	PG_RETURN_FLOAT8(share_reaching(estimate.hits_needed, estimate.hits_per_row));
}

PG_FUNCTION_INFO_V1(facevw_matches_join_selectivity);
Datum
facevw_matches_join_selectivity(PG_FUNCTION_ARGS)
{
	PG_RETURN_FLOAT8(share_reaching(1, DEFAULT_HITS_PER_ROW));
}

/*
 * The cost of ranking one row. The statistics give a value's stored width and its number of words.
 * The width is less than the words need if values are compressed or out of line, which costs more.
 */
static Cost
rank_cost(PlannerInfo *root, Node *words)
{
	double count = DEFAULT_ROW_WORDS;
	double toasted_share = DEFAULT_TOASTED_SHARE;
	VariableStatData column = fvw_column_statistics(root, words);
	AttStatsSlot counts;

	if (HeapTupleIsValid(column.statsTuple) &&
		get_attstatsslot(
			&counts, column.statsTuple, STATISTIC_KIND_DECHIST, InvalidOid, ATTSTATSSLOT_NUMBERS))
	{
		double width = ((Form_pg_statistic) GETSTRUCT(column.statsTuple))->stawidth;

		count = Max(counts.numbers[counts.nnumbers - 1], 1);
		toasted_share = Max(1 - width / (count * sizeof(int32)), 0);
		free_attstatsslot(&counts);
	}
	ReleaseVariableStats(column);
	return (RANK_CALL_COST + count * RANK_WORD_COST + toasted_share * DETOAST_COST) *
		   cpu_operator_cost;
}

/*
 * The planner also calls this while it simplifies a query. That loads the library, and so its
 * hooks, in time for the first query of a connection.
 */
PG_FUNCTION_INFO_V1(facevw_rank_support);
Datum
facevw_rank_support(PG_FUNCTION_ARGS)
{
	SupportRequestCost *request = (SupportRequestCost *) PG_GETARG_POINTER(0);
	List *arguments;

	if (!IsA(request, SupportRequestCost))
		PG_RETURN_POINTER(NULL);
	arguments = request->node != NULL ? fvw_call_arguments((Expr *) request->node) : NIL;
	request->startup = 0;
	request->per_tuple = rank_cost(request->root, arguments != NIL ? linitial(arguments) : NULL);
	PG_RETURN_POINTER(request);
}

void
fvw_cost_bitmap_scan(PlannerInfo *root, IndexPath *path, double loop_count, Cost *startup_cost,
	Cost *total_cost, Selectivity *selectivity, double *correlation, double *pages)
{
	ListCell *cell;

	gincostestimate(
		root, path, loop_count, startup_cost, total_cost, selectivity, correlation, pages);
	foreach (cell, path->indexclauses)
	{
		const IndexClause *clause = lfirst(cell);
		ProbeEstimate probe;
		double rows;

		if (fvw_call_kind(clause->rinfo->clause) != FVW_MATCH_CALL)
			continue;
		probe = estimate_probe(
			root, path->indexinfo, clause->indexcol, fvw_call_probe(clause->rinfo->clause));
		rows = path->indexinfo->tuples * share_reaching(1, probe.hits_per_row);
		if (probe.words > FVW_MAX_BITMAP_WORDS)
			*selectivity = 1;
		else
			*total_cost += probe.words *
						   (rows * BITMAP_KEY_COST + probe.words * BITMAP_KEY_PAIR_COST) *
						   cpu_operator_cost;
	}
}

/* The cost of reading the probe's postings and counting them once. */
static Cost
counting_cost(const IndexOptInfo *index, ProbeEstimate probe)
{
	double postings = probe.hits_per_row * index->tuples;
	double passes =
		Max(ceil(index->tuples * TALLY_BYTES_PER_ROW / fvw_candidates_tally_limit()), 1);
	double entry_pages = index->pages * -expm1(-probe.words / Max(index->pages, 1));

	return (passes * (entry_pages * ENTRY_PAGE_COST + probe.words * LOOKUP_COST) +
			   postings * POSTING_COST) *
		   cpu_operator_cost;
}

/* Page costs alone would favour a sieve even for a few rows, which are quick to rank if cached. */
bool
fvw_sieve_pays(PlannerInfo *root, const FvwScanShape *shape, const IndexPath *sieve)
{
	ProbeEstimate probe =
		estimate_probe(root, shape->index, shape->column, fvw_call_probe(shape->call));

	return sieve->indexselectivity * shape->index->rel->tuples * CACHED_ROW_COST *
			   cpu_operator_cost >
		   counting_cost(shape->index, probe);
}

double
fvw_cost_scan(
	PlannerInfo *root, Path *path, const FvwScanShape *shape, List *conditions, List *filter)
{
	RelOptInfo *table = path->parent;
	ProbeEstimate probe =
		estimate_probe(root, shape->index, shape->column, fvw_call_probe(shape->call));
	Cost counting = counting_cost(shape->index, probe);
	double fetches = clamp_row_est(shape->index->tuples * clauselist_selectivity(root, conditions,
															  table->relid, JOIN_INNER, NULL));
	double wanted = root->limit_tuples > 0 ? root->limit_tuples : DEFAULT_ROWS_WANTED;
	double expected_fetches;
	QualCost filter_cost;
	QualCost call_cost;
	Cost run_cost;

	if (shape->sieve != NULL)
		fetches = clamp_row_est(fetches * shape->sieve->indexselectivity);
	path->rows = path->param_info != NULL ? path->param_info->ppi_rows : table->rows;
	expected_fetches = fetches * Min(wanted / path->rows, 1);
	if (shape->row_limit > 0)
	{
		fetches = expected_fetches;
		path->rows = Min(path->rows, shape->row_limit);
	}

	cost_qual_eval(&filter_cost, filter, root);
	cost_qual_eval_node(&call_cost, (Node *) shape->call, root);
	run_cost =
		fvw_heap_cost(root, table, fetches, shape->is_ordered) +
		fetches * (CANDIDATE_COST * cpu_operator_cost + cpu_tuple_cost + filter_cost.per_tuple) +
		path->rows * path->pathtarget->cost.per_tuple;
	if (shape->is_ordered)
		run_cost +=
			path->rows * call_cost.per_tuple + counting * fetches / fvw_candidates_batch_limit();

	path->startup_cost =
		counting + filter_cost.startup + call_cost.startup + path->pathtarget->cost.startup;
	if (shape->sieve != NULL)
		path->startup_cost += shape->sieve->indextotalcost;
	path->total_cost = path->startup_cost + run_cost;
	return expected_fetches;
}
