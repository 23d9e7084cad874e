/*
 * The constants are multiples of cpu_operator_cost. They were set from the times of cached plans,
 * on the scale at which a sequential scan's pages and rows cost what PostgreSQL charges for them.
 */
#include "postgres.h"

#include "index/exact/cost.h"

#include "access/detoast.h"
#include "access/genam.h"
#include "access/heaptoast.h"
#include "catalog/pg_statistic.h"
#include "miscadmin.h"
#include "nodes/supportnodes.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "utils/selfuncs.h"
#include "utils/spccache.h"

#include "index/exact/screen.h"
#include "index/planning.h"

#define DISTANCE_CALL_COST 10
#define DISTANCE_VALUE_COST 0.15
#define DETOAST_COST 1600

#define SCREENED_PAGE_COST 100
#define CANDIDATE_COST 200 /* of the fine codes that are read for each row that is fetched */
#define SORTED_ROW_COST 40

/* For a probe that is not known yet, and a column that has not been analyzed. */
#define DEFAULT_DIMENSIONS 512
#define DEFAULT_RANGE_SELECTIVITY 0.0002
#define DEFAULT_ROWS_WANTED 100

/* A join above the scan drops an unknown share of its rows. */
#define ROWS_WANTED_FOR_A_JOINED_ROW 4

#define SAMPLED_PAGES 16

/* In the time that PostgreSQL takes to start a worker. */
#define PAGES_MAPPED_IN_A_SETUP 4000

/* A value that is stored out of line has the width of its pointer in the statistics. */
static double
guess_dimensions(PlannerInfo *root, List *arguments)
{
	double dimensions = DEFAULT_DIMENSIONS;
	ListCell *cell;

	foreach (cell, arguments)
	{
		const Const *value = lfirst(cell);
		VariableStatData column;

		if (IsA(value, Const) && !value->constisnull)
			return (double) toast_raw_datum_size(value->constvalue) / sizeof(float);
		column = fvw_column_statistics(root, lfirst(cell));
		if (HeapTupleIsValid(column.statsTuple))
		{
			int width = ((Form_pg_statistic) GETSTRUCT(column.statsTuple))->stawidth;

			if (width > TOAST_POINTER_SIZE)
				dimensions = (double) width / sizeof(float);
		}
		ReleaseVariableStats(column);
	}
	return dimensions;
}

/* PostgreSQL charges nothing for fetching a value that is stored out of line, as long ones are. */
PG_FUNCTION_INFO_V1(facevw_cosine_support);
Datum
facevw_cosine_support(PG_FUNCTION_ARGS)
{
	SupportRequestCost *request = (SupportRequestCost *) PG_GETARG_POINTER(0);
	double dimensions;

	if (!IsA(request, SupportRequestCost))
		PG_RETURN_POINTER(NULL);
	dimensions = guess_dimensions(
		request->root, request->node != NULL ? fvw_call_arguments((Expr *) request->node) : NIL);
	request->startup = 0;
	request->per_tuple =
		(DISTANCE_CALL_COST + dimensions * DISTANCE_VALUE_COST +
			(dimensions * sizeof(float) > TOAST_TUPLE_THRESHOLD ? DETOAST_COST : 0)) *
		cpu_operator_cost;
	PG_RETURN_POINTER(request);
}

static Selectivity
sample_index(const IndexOptInfo *index, FvwRange range)
{
	FvwExactCounts counts = {0};
	FvwSource source = {index_open(index->indexoid, NoLock), NULL, &counts};
	FvwWalk walk = fvw_source_walk(&source);
	FvwProbe probe = fvw_make_probe(range.probe);
	BlockNumber step = 2 * (walk.end / 2 / SAMPLED_PAGES + 1);
	FvwPageCandidates found;
	const FvwPage *page;
	double near = 0;

	for (; (page = fvw_walk_next(&walk)) != NULL; walk.next += step - 2)
	{
		fvw_screen_page(&source, &probe, page, InvalidBuffer, fvw_limit_of(range.radius), &found);
		fvw_walk_pause(&walk);
		for (int i = 0; i < found.count; i++)
			near += found.likely_distances[i] <= range.radius;
	}
	index_close(source.index, NoLock);
	return near > 0 ? near / (double) counts.screened : DEFAULT_RANGE_SELECTIVITY;
}

Selectivity
fvw_range_selectivity(PlannerInfo *root, const IndexOptInfo *index, const FvwDistanceCall *range)
{
	const Const *probe = (const Const *) estimate_expression_value(root, range->probe);
	const Const *radius = (const Const *) estimate_expression_value(root, range->radius);

	/* Under a policy, a sample would tell how many hidden rows resemble the probe. */
	if (index == NULL || fvw_is_under_policy(root) || !IsA(probe, Const) || probe->constisnull ||
		!IsA(radius, Const) || radius->constisnull)
		return DEFAULT_RANGE_SELECTIVITY;
	return sample_index(
		index, fvw_make_range(probe->constvalue, DatumGetFloat8(radius->constvalue)));
}

Cost
fvw_reading_cost(const IndexOptInfo *index)
{
	double page_cost;

	get_tablespace_page_costs(index->reltablespace, NULL, &page_cost);
	return index->pages / 2.0 * page_cost;
}

/* As PostgreSQL reckons it: the leader does less, the more workers it has to serve. */
static double
parallel_divisor(int workers)
{
	if (workers == 0)
		return 1;
	return workers + (parallel_leader_participation ? Max(1 - 0.3 * workers, 0) : 0);
}

/*
 * A worker is a new process. It must load facevw, and map each page of shared memory that it reads.
 * An index that does not fit there is read through a few buffers, which are soon mapped.
 */
static Cost
worker_setup_cost(const IndexOptInfo *index)
{
	double mapped_pages = index->pages / 2 <= NBuffers ? index->pages / 2.0 : 0;

	return parallel_setup_cost * (1 + mapped_pages / PAGES_MAPPED_IN_A_SETUP);
}

/* The shares of rows that lie within the scan's radius, and that pass the other clauses. */
typedef struct Shares
{
	Selectivity within;
	Selectivity filter;
} Shares;

static Shares
estimate_shares(PlannerInfo *root, const FvwExactShape *shape, List *restrictions)
{
	const RelOptInfo *table = shape->index->rel;
	Shares shares = {1, 1};
	List *others = NIL;
	ListCell *cell;

	foreach (cell, restrictions)
	{
		RestrictInfo *restriction = lfirst(cell);
		FvwDistanceCall range;

		if (fvw_parse_range(root, table, restriction->clause, &range) &&
			equal(range.embedding, shape->call.embedding) && restriction->norm_selec >= 0)
			shares.within = Min(shares.within, restriction->norm_selec);
		else
			others = lappend(others, restriction);
	}
	shares.filter = clauselist_selectivity(root, others, (int) table->relid, JOIN_INNER, NULL);
	return shares;
}

static FvwExactAim
choose_aim(const PlannerInfo *root, double rows, double fetches)
{
	double wanted = root->limit_tuples > 0 ? root->limit_tuples : DEFAULT_ROWS_WANTED;

	if (bms_membership(root->all_baserels) == BMS_MULTIPLE)
		wanted *= ROWS_WANTED_FOR_A_JOINED_ROW;
	wanted = Min(wanted, PG_INT32_MAX);
	return (FvwExactAim){wanted, Min(wanted * Max(fetches / rows, 1), PG_INT32_MAX)};
}

FvwExactAim
fvw_cost_exact_scan(PlannerInfo *root, Path *path, const FvwExactShape *shape, List *restrictions)
{
	const RelOptInfo *table = path->parent;
	Shares shares = estimate_shares(root, shape, restrictions);
	double divisor = parallel_divisor(shape->workers);
	double rows = clamp_row_est(table->tuples * shares.within * shares.filter);
	double fetches = clamp_row_est(shape->index->tuples * shares.within *
								   (shape->sieve != NULL ? shape->sieve->indexselectivity : 1));
	FvwExactAim aim = choose_aim(root, rows, fetches);
	Cost pass_cost = fvw_reading_cost(shape->index) +
					 shape->index->pages / 2.0 * SCREENED_PAGE_COST * cpu_operator_cost / divisor;
	QualCost filter_cost;
	QualCost call_cost;
	Cost cpu_cost;

	cost_qual_eval(&filter_cost, restrictions, root);
	cost_qual_eval_node(&call_cost, (Node *) shape->call.call, root);
	cpu_cost = fetches * (cpu_tuple_cost + filter_cost.per_tuple) +
			   rows * path->pathtarget->cost.per_tuple;
	path->startup_cost = filter_cost.startup + call_cost.startup + path->pathtarget->cost.startup;
	if (shape->sieve != NULL)
		path->startup_cost += shape->sieve->indextotalcost;
	if (shape->workers > 0)
		path->startup_cost += worker_setup_cost(shape->index);

	if (shape->is_ordered)
	{
		path->startup_cost +=
			pass_cost + Min(aim.fetches, fetches) * CANDIDATE_COST * cpu_operator_cost;
		cpu_cost += rows * (call_cost.per_tuple + SORTED_ROW_COST * cpu_operator_cost);
		/* Each further pass reaches eight times as far. */
		pass_cost *= Max(log(fetches / aim.fetches) / log(8), 0);
	}
	path->total_cost = path->startup_cost + pass_cost + cpu_cost / divisor +
					   fvw_heap_cost(root, table, fetches, shape->is_ordered);
	path->rows = clamp_row_est(rows / divisor);
	return aim;
}
