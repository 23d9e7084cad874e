#include "postgres.h"

#include "index/exact/clauses.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "utils/fmgroids.h"

#include "index/exact/method.h"
#include "index/planning.h"
#include "pg/cosine.h"

bool
fvw_parse_distance(
	PlannerInfo *root, const RelOptInfo *table, Expr *expression, FvwDistanceCall *call)
{
	List *arguments = fvw_call_arguments(expression);

	if (list_length(arguments) != 2 || exprType(linitial(arguments)) != FLOAT4ARRAYOID ||
		fvw_function_address(fvw_called_function(expression)) != facevw_cosine_distance)
		return false;
	for (int side = 0; side < 2; side++)
	{
		*call =
			(FvwDistanceCall){expression, list_nth(arguments, side), list_nth(arguments, 1 - side)};
		if (bms_overlap(pull_varnos(root, call->embedding), table->relids) &&
			fvw_is_fixed_probe(root, table, call->probe))
			return true;
	}
	return false;
}

static Node *
call_float_function(Oid function, List *arguments)
{
	return (Node *) makeFuncExpr(
		function, FLOAT8OID, arguments, InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL);
}

static Node *
as_double(Node *number)
{
	return exprType(number) == FLOAT4OID ? call_float_function(F_FLOAT8_FLOAT4, list_make1(number))
										 : number;
}

/* Whether it compares floats. If so, it can be true only where lesser <= greater. */
static bool
parse_comparison(Expr *clause, Node **lesser, Node **greater)
{
	List *arguments = fvw_call_arguments(clause);

	switch (fvw_called_function(clause))
	{
		case F_FLOAT8LT:
		case F_FLOAT8LE:
		case F_FLOAT84LT:
		case F_FLOAT84LE:
		case F_FLOAT48LT:
		case F_FLOAT48LE:
		case F_FLOAT8EQ:
			*lesser = linitial(arguments);
			*greater = lsecond(arguments);
			return true;
		case F_FLOAT8GT:
		case F_FLOAT8GE:
		case F_FLOAT84GT:
		case F_FLOAT84GE:
		case F_FLOAT48GT:
		case F_FLOAT48GE:
			*lesser = lsecond(arguments);
			*greater = linitial(arguments);
			return true;
		default:
			return false;
	}
}

static bool
is_one_minus(Node *expression)
{
	const Const *one;

	if (fvw_called_function((Expr *) expression) != F_FLOAT8MI)
		return false;
	one = linitial(fvw_call_arguments((Expr *) expression));
	return IsA(one, Const) && !one->constisnull && DatumGetFloat8(one->constvalue) == 1;
}

/* The clause itself stays in the filter. The bound's margin covers the subtractions' rounding. */
bool
fvw_parse_range(PlannerInfo *root, const RelOptInfo *table, Expr *clause, FvwDistanceCall *call)
{
	Node *lesser;
	Node *greater;

	if (!parse_comparison(clause, &lesser, &greater))
		return false;
	if (is_one_minus(greater))
	{
		List *terms = fvw_call_arguments((Expr *) greater);

		greater = call_float_function(F_FLOAT8MI, list_make2(linitial(terms), as_double(lesser)));
		lesser = lsecond(terms);
	}
	if (!fvw_parse_distance(root, table, (Expr *) lesser, call))
		return false;
	call->radius = as_double(greater);
	return fvw_is_fixed_probe(root, table, call->radius);
}

IndexOptInfo *
fvw_find_exact_index(const RelOptInfo *table, Node *embedding)
{
	IndexOptInfo *best = NULL;
	ListCell *cell;

	foreach (cell, table->indexlist)
	{
		IndexOptInfo *index = lfirst(cell);

		if (fvw_is_exact_index(index) && fvw_is_better_index(index, best) &&
			match_index_to_operand(embedding, 0, index))
			best = index;
	}
	return best;
}
