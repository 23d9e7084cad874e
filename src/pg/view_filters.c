/*
 * Casework's views read through functions, and PostgreSQL hands no condition down to a function.
 * This planner support does: if a query demands "track = X" or "track IN (X, Y)" of a function's
 * rows, its argument "only_track" becomes the array of those values. The condition still applies
 * afterwards, so the argument only spares the function from reading other rows.
 */
#include "postgres.h"

#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "nodes/nodeFuncs.h"
#include "nodes/pathnodes.h"
#include "nodes/supportnodes.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

PG_FUNCTION_INFO_V1(facevw_pass_filters);

/* If the condition holds a column to some texts, gives them as an array, and sets the column. */
static Node *
demanded_texts(Node *condition, Var **column)
{
	const OpExpr *one = (const OpExpr *) condition;
	const ScalarArrayOpExpr *any = (const ScalarArrayOpExpr *) condition;
	Node *texts;

	if (IsA(condition, OpExpr) && one->opno == TextEqualOperator)
	{
		ArrayExpr *array = makeNode(ArrayExpr);
		bool is_swapped = !IsA(linitial(one->args), Var);

		array->array_typeid = TEXTARRAYOID;
		array->element_typeid = TEXTOID;
		array->elements = list_make1(list_nth(one->args, !is_swapped));
		*column = list_nth(one->args, is_swapped);
		texts = (Node *) array;
	}
	else if (IsA(condition, ScalarArrayOpExpr) && any->opno == TextEqualOperator && any->useOr)
	{
		*column = linitial(any->args);
		texts = lsecond(any->args);
	}
	else
		return NULL;
	if (!IsA(*column, Var) || !get_collation_isdeterministic(exprInputCollation(condition)) ||
		contain_var_clause(texts) || contain_volatile_functions(texts) || contain_subplans(texts))
		return NULL;
	return texts;
}

static void
pass_filters(FuncExpr *call, const List *column_names, List *restrictions)
{
	HeapTuple routine = SearchSysCache1(PROCOID, ObjectIdGetDatum(call->funcid));
	Oid *types;
	char **names, *modes;
	ListCell *cell;

	get_func_arg_info(routine, &types, &names, &modes);
	ReleaseSysCache(routine);
	foreach (cell, restrictions)
	{
		Var *column;
		Node *texts = demanded_texts((Node *) lfirst_node(RestrictInfo, cell)->clause, &column);

		for (int i = 0; texts != NULL && i < list_length(call->args); i++)
			if (strcmp(names[i],
					psprintf("only_%s", strVal(list_nth(column_names, column->varattno - 1)))) == 0)
				lfirst(list_nth_cell(call->args, i)) = copyObjectImpl(texts);
	}
}

/* The planner asks for the number of rows when it has gathered the conditions on them. */
Datum
facevw_pass_filters(PG_FUNCTION_ARGS)
{
	const SupportRequestRows *request = (const SupportRequestRows *) PG_GETARG_POINTER(0);
	const PlannerInfo *root = IsA(request, SupportRequestRows) ? request->root : NULL;

	for (int i = 1; root != NULL && i < root->simple_rel_array_size; i++)
	{
		const RangeTblEntry *entry = root->simple_rte_array[i];

		if (root->simple_rel_array[i] != NULL && list_length(entry->functions) == 1 &&
			!entry->funcordinality &&
			linitial_node(RangeTblFunction, entry->functions)->funcexpr == request->node)
			pass_filters(castNode(FuncExpr, request->node), entry->eref->colnames,
				root->simple_rel_array[i]->baserestrictinfo);
	}
	PG_RETURN_POINTER(NULL);
}
