#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"

#include "index/words/scored_rows.h"

#include "base/host.h"

#define ST_SORT sort_by_position
#define ST_ELEMENT_TYPE FvwScoredRow
#define ST_COMPARE(a, b) (((a)->position > (b)->position) - ((a)->position < (b)->position))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

void
fvw_scored_rows_reserve(FvwScoredRows *list, Size more)
{
	if (list->count + more <= list->capacity)
		return;
	list->capacity = pg_nextpower2_64(list->count + more);
	list->rows = fvw_realloc(list->rows, list->capacity * sizeof(FvwScoredRow));
}

void
fvw_scored_rows_merge(FvwScoredRows *list)
{
	FvwScoredRow *rows = list->rows;
	Size kept = 0;

	sort_by_position(rows, list->count);
	for (Size i = 0; i < list->count; i++)
	{
		if (kept > 0 && rows[kept - 1].position == rows[i].position)
			rows[kept - 1].score += rows[i].score;
		else
			rows[kept++] = rows[i];
	}
	list->count = kept;
}

Size
fvw_scored_rows_seek(const FvwScoredRows *list, FvwPosition position)
{
	Size low = 0;

	for (Size high = list->count; low < high;)
	{
		Size middle = low + (high - low) / 2;

		if (list->rows[middle].position < position)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}
