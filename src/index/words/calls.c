#include "postgres.h"

#include "access/gin.h"
#include "catalog/pg_am.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/paths.h"
#include "utils/lsyscache.h"

#include "index/planning.h"
#include "index/words/calls.h"
#include "index/words/opclass.h"

FvwCallKind
fvw_call_kind(Expr *expression)
{
	PGFunction address;

	if (list_length(fvw_call_arguments(expression)) != 2 ||
		exprType(fvw_call_words(expression)) != INT4ARRAYOID)
		return FVW_OTHER_CALL;

	address = fvw_function_address(fvw_called_function(expression));
	if (address == facevw_rank)
		return FVW_RANK_CALL;
	if (address == facevw_distance)
		return FVW_DISTANCE_CALL;
	return address == facevw_matches ? FVW_MATCH_CALL : FVW_OTHER_CALL;
}

bool
fvw_is_words_column(const IndexOptInfo *index, int column)
{
	Oid extract;

	if (index->relam != GIN_AM_OID || index->opcintype[column] != INT4ARRAYOID)
		return false;
	extract = get_opfamily_proc(
		index->opfamily[column], INT4ARRAYOID, INT4ARRAYOID, GIN_EXTRACTVALUE_PROC);
	return OidIsValid(extract) && fvw_function_address(extract) == facevw_gin_extract_value;
}

IndexOptInfo *
fvw_find_index(const RelOptInfo *table, Node *words, int *column)
{
	IndexOptInfo *best = NULL;
	ListCell *cell;

	foreach (cell, table->indexlist)
	{
		IndexOptInfo *index = lfirst(cell);

		if (!fvw_is_better_index(index, best))
			continue;
		for (int i = 0; i < index->nkeycolumns; i++)
		{
			if (match_index_to_operand(words, i, index) && fvw_is_words_column(index, i))
			{
				best = index;
				*column = i;
			}
		}
	}
	return best;
}
