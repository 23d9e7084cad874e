/*
 * A table with a facevw index is offered these paths:
 *
 * - for each "words @@ probe", the matching rows in the table's order;
 * - if the query is ordered by rank, the rows best first, also sieved by a B-tree on the filter.
 *
 * If the probe of that order comes from another relation, the scan goes on the inner side of a
 * nested loop, whose result has no order in general. Two cases still avoid fetching every row:
 *
 * - The other relation has at most one row. Then the loop keeps the scan's order.
 * - The query has a LIMIT, and nothing filters rows after the scan. Then no probe needs to give
 *   more than that many rows, and the planner sorts those.
 */
#include "postgres.h"

#include "catalog/pg_opfamily.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/plancat.h"
#include "optimizer/restrictinfo.h"

#include "index/planning.h"
#include "index/words/calls.h"
#include "index/words/cost.h"
#include "index/words/paths.h"
#include "index/words/scan.h"
#include "pg/compat.h"

static get_relation_info_hook_type next_relation_info_hook;
static set_rel_pathlist_hook_type next_table_hook;
static set_join_pathlist_hook_type next_join_hook;

/* A scan's clauses, by what it can make of them. */
typedef struct Clauses
{
	RestrictInfo *condition; /* @@ with the scan's own words and probe */
	List *other_conditions;  /* @@ with its words and any other fixed probe */
	List *filter;            /* every clause but the condition */
} Clauses;

static Clauses
sort_out_clauses(PlannerInfo *root, const RelOptInfo *table, Expr *call, List *restrictions)
{
	Clauses clauses = {0};
	ListCell *cell;

	foreach (cell, restrictions)
	{
		RestrictInfo *restriction = lfirst(cell);
		Expr *clause = restriction->clause;

		if (fvw_call_kind(clause) == FVW_MATCH_CALL &&
			equal(fvw_call_words(clause), fvw_call_words(call)))
		{
			if (clauses.condition == NULL && equal(fvw_call_probe(clause), fvw_call_probe(call)))
			{
				clauses.condition = restriction;
				continue;
			}
			if (fvw_is_fixed_probe(root, table, fvw_call_probe(clause)))
				clauses.other_conditions = lappend(clauses.other_conditions, restriction);
		}
		clauses.filter = lappend(clauses.filter, restriction);
	}
	return clauses;
}

static Plan *
create_plan_node(PlannerInfo *root, RelOptInfo *table, CustomPath *path, List *target_list,
	List *restrictions, List *child_plans)
{
	Expr *call = linitial(path->custom_private);
	Clauses clauses = sort_out_clauses(root, table, call, restrictions);
	Expr *order = fvw_call_kind(call) != FVW_MATCH_CALL ? call : NULL;
	Expr *condition = clauses.condition != NULL ? clauses.condition->clause : NULL;
	List *other_probes = NIL;
	ListCell *cell;

	if (order == NULL && condition == NULL)
		elog(ERROR, "%s has lost its condition", FVW_SCAN_NAME);
	foreach (cell, clauses.other_conditions)
		other_probes =
			lappend(other_probes, fvw_call_probe(((RestrictInfo *) lfirst(cell))->clause));
	return fvw_make_scan_plan(path, target_list, clauses.filter,
		list_make3(order, condition, other_probes), child_plans, &fvw_scan_methods);
}

static const CustomPathMethods path_methods = {FVW_SCAN_NAME, create_plan_node, fvw_translate_call};

static Path *
create_path(PlannerInfo *root, RelOptInfo *table, const FvwScanShape *shape, Relids outer)
{
	Path *path = fvw_make_scan_path(root, table, shape->call, outer, shape->sieve, &path_methods);
	Clauses clauses = sort_out_clauses(root, table, shape->call, fvw_path_clauses(path));
	double fetches = fvw_cost_scan(root, path, shape,
		clauses.condition != NULL ? list_make1(clauses.condition)
								  : list_truncate(clauses.other_conditions, 1),
		clauses.filter);
	List *settings = list_make5_int((int) shape->index->indexoid, fvw_is_under_policy(root),
		shape->column + 1, shape->nulls_first, (int) Min(fetches, PG_INT32_MAX));

	((CustomPath *) path)->custom_private =
		list_make2(shape->call, lappend_int(settings, shape->row_limit));
	return path;
}

/* Fills in the shape if an index of the table can answer the call. */
static bool
find_shape(PlannerInfo *root, RelOptInfo *table, Expr *call, FvwScanShape *shape)
{
	*shape = (FvwScanShape){.call = call};
	shape->index = fvw_find_index(table, fvw_call_words(call), &shape->column);
	return shape->index != NULL && fvw_is_fixed_probe(root, table, fvw_call_probe(call));
}

/* Fills in the shape if the query wants the table's rows best first, and an index can give them. */
static bool
find_ordered_shape(PlannerInfo *root, RelOptInfo *table, FvwScanShape *shape)
{
	const PathKey *key = root->query_pathkeys != NIL ? linitial(root->query_pathkeys) : NULL;
	ListCell *cell;

	if (key == NULL || key->pk_opfamily != INTEGER_BTREE_FAM_OID)
		return false;
	foreach (cell, key->pk_eclass->ec_members)
	{
		const EquivalenceMember *member = lfirst(cell);
		FvwCallKind best_first = fvw_pathkey_ascends(key) ? FVW_DISTANCE_CALL : FVW_RANK_CALL;

		if (!member->em_is_child && fvw_call_kind(member->em_expr) == best_first &&
			find_shape(root, table, fvw_translate_to_child(root, member->em_expr, table), shape))
		{
			shape->is_ordered = true;
			shape->nulls_first = key->pk_nulls_first;
			return true;
		}
	}
	return false;
}

/*
 * Whether an ordered scan with a LIMIT makes an unordered one for the same condition needless.
 * Sorting the matches would gain little if they are as few as estimated, and lose much if not.
 */
static bool
is_needless(const PlannerInfo *root, Expr *condition, const Path *ordered)
{
	return ordered != NULL && root->limit_tuples > 0 &&
		   equal(fvw_call_arguments(condition),
			   fvw_call_arguments(linitial(((const CustomPath *) ordered)->custom_private)));
}

static void
add_match_paths(PlannerInfo *root, RelOptInfo *table, List *restrictions, const Path *ordered)
{
	ListCell *cell;

	foreach (cell, restrictions)
	{
		RestrictInfo *restriction = lfirst(cell);
		Relids outer;
		FvwScanShape shape;

		if (fvw_call_kind(restriction->clause) != FVW_MATCH_CALL ||
			is_needless(root, restriction->clause, ordered) ||
			!find_shape(root, table, restriction->clause, &shape))
			continue;
		outer = bms_difference(restriction->clause_relids, table->relids);
		if (restrictions == table->baserestrictinfo ||
			(!bms_is_empty(outer) && join_clause_is_movable_to(restriction, table)))
			add_path(table, create_path(root, table, &shape, outer));
	}
}

static bool
is_absent_or_constant(const Node *expression)
{
	return expression == NULL || IsA(expression, Const);
}

/*
 * How many rows the query takes from the top of its join, or zero if that is not certain. It is not
 * if an outer join, a semi-join or a row lock may drop a row after the scan has returned it.
 */
static int
certain_row_limit(const PlannerInfo *root)
{
	const Query *query = root->parse;

	/* The planner has already withheld limit_tuples if rows are grouped or made distinct. */
	if (root->limit_tuples < 1 || root->limit_tuples > PG_INT32_MAX ||
		!is_absent_or_constant(query->limitCount) || !is_absent_or_constant(query->limitOffset) ||
		query->rowMarks != NIL || root->join_info_list != NIL || root->placeholder_list != NIL)
		return 0;
	return (int) root->limit_tuples;
}

/*
 * Whether a scan that takes these relations as parameters applies all the table's join clauses
 * itself. PostgreSQL leaves some to the join, such as "random() < 0.5", which names no column.
 */
static bool
applies_every_join_clause(PlannerInfo *root, RelOptInfo *table, Relids outer)
{
	const ParamPathInfo *parameters = get_baserel_parampathinfo(root, table, outer);

	return parameters != NULL &&
		   list_difference_ptr(table->joininfo, parameters->ppi_clauses) == NIL;
}

/* Returns NULL if the query's order allows no such path, or if the sieve does not pay. */
static Path *
create_ordered_path(PlannerInfo *root, RelOptInfo *table, IndexPath *sieve)
{
	FvwScanShape shape;
	Relids own = table->top_parent_relids != NULL ? table->top_parent_relids : table->relids;
	Relids others = bms_difference(root->all_baserels, own);

	if (!find_ordered_shape(root, table, &shape) ||
		(sieve != NULL && !fvw_sieve_pays(root, &shape, sieve)))
		return NULL;
	shape.sieve = sieve;
	if (bms_is_empty(pull_varnos(root, fvw_call_probe(shape.call))))
	{
		Path *path = create_path(root, table, &shape, NULL);

		path->pathkeys = fvw_first_pathkey(root);
		return path;
	}

	/* The scan may stop at the LIMIT only if nothing above it can drop some of its rows. */
	shape.row_limit = certain_row_limit(root);
	if (shape.row_limit == 0 || !bms_is_empty(table->lateral_referencers) ||
		!applies_every_join_clause(root, table, others))
		return NULL;
	return create_path(root, table, &shape, others);
}

static void
add_table_paths(PlannerInfo *root, RelOptInfo *table, Index number, RangeTblEntry *entry)
{
	if (next_table_hook != NULL)
		next_table_hook(root, table, number, entry);
	if (!fvw_may_scan(root, table))
		return;

	IndexPath *sieve = fvw_find_sieve(table);
	Path *ordered = create_ordered_path(root, table, NULL);
	Path *sieved = sieve != NULL ? create_ordered_path(root, table, sieve) : NULL;

	add_match_paths(root, table, table->baserestrictinfo, ordered);
	add_match_paths(root, table, table->joininfo, ordered);
	if (ordered != NULL)
		add_path(table, ordered);
	if (sieved != NULL)
		add_path(table, sieved);
}

static void
add_join_path(PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer, RelOptInfo *table,
	JoinType type, JoinPathExtraData *extra)
{
	FvwScanShape shape;

	if (next_join_hook != NULL)
		next_join_hook(root, join, outer, table, type, extra);
	if (fvw_may_scan(root, table) && find_ordered_shape(root, table, &shape) &&
		fvw_is_single_probe_join(root, join, outer, table, type, fvw_call_probe(shape.call)))
		fvw_add_single_probe_join(
			root, join, outer, create_path(root, table, &shape, outer->relids), extra);
}

/* GIN's own estimate is far too low for a probe of many words, so ours takes its place. */
static void
correct_bitmap_costs(PlannerInfo *root, Oid table_id, bool is_parent, RelOptInfo *table)
{
	ListCell *cell;

	if (next_relation_info_hook != NULL)
		next_relation_info_hook(root, table_id, is_parent, table);
	foreach (cell, table->indexlist)
	{
		IndexOptInfo *index = lfirst(cell);

		for (int column = 0; column < index->nkeycolumns; column++)
		{
			if (!index->hypothetical && fvw_is_words_column(index, column))
				index->amcostestimate = fvw_cost_bitmap_scan;
		}
	}
}

void
fvw_register_words_scan(void)
{
	RegisterCustomScanMethods(&fvw_scan_methods);

	next_relation_info_hook = get_relation_info_hook;
	get_relation_info_hook = correct_bitmap_costs;
	next_table_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = add_table_paths;
	next_join_hook = set_join_pathlist_hook;
	set_join_pathlist_hook = add_join_path;
}
