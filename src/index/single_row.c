#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "parser/parsetree.h"

#include "index/single_row.h"

static bool
query_has_at_most_one_row(const Query *query)
{
	Node *limit = query->limitCount;

	if (query->commandType != CMD_SELECT)
		return false;
	/* The parser leaves LIMIT 1 as a cast of an integer to bigint. */
	if (limit != NULL && query->limitOption == LIMIT_OPTION_COUNT)
	{
		const Const *count = (const Const *) eval_const_expressions(NULL, limit);

		if (IsA(count, Const) && !count->constisnull && DatumGetInt64(count->constvalue) <= 1)
			return true;
	}
	if (query->hasTargetSRFs || query->setOperations != NULL || query->groupingSets != NIL)
		return false;
	return query->jointree->fromlist == NIL || (query->hasAggs && query->groupClause == NIL);
}

static const Query *
find_cte(const PlannerInfo *root, const RangeTblEntry *entry)
{
	ListCell *cell;

	for (Index level = 0; level < entry->ctelevelsup; level++)
		root = root->parent_root;
	foreach (cell, root->parse->cteList)
	{
		const CommonTableExpr *cte = lfirst(cell);

		if (strcmp(cte->ctename, entry->ctename) == 0)
			return (const Query *) cte->ctequery;
	}
	elog(ERROR, "could not find CTE \"%s\"", entry->ctename);
}

bool
fvw_has_at_most_one_row(PlannerInfo *root, RelOptInfo *relation)
{
	const RangeTblEntry *entry;

	if (relation->reloptkind != RELOPT_BASEREL)
		return false;
	entry = planner_rt_fetch(relation->relid, root);
	switch (entry->rtekind)
	{
		case RTE_FUNCTION:
			return !expression_returns_set((Node *) entry->functions);
		case RTE_SUBQUERY:
			return !entry->inh && query_has_at_most_one_row(entry->subquery);
		case RTE_CTE:
			return !entry->self_reference && query_has_at_most_one_row(find_cte(root, entry));
		case RTE_RELATION:
			return relation_has_unique_index_for(root, relation, NIL, NIL, NIL);
		default:
			return false;
	}
}
