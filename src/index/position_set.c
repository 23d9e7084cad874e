#include "postgres.h"

#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"

#include "index/position_set.h"
#include "pg/compat.h"

void
fvw_position_set_add(FvwPositionSet *set, FvwPosition position)
{
	if (set->sort == NULL)
		set->sort = tuplesort_begin_datum(
			INT8OID, Int8LessOperator, InvalidOid, false, work_mem / 8, NULL, 0);
	tuplesort_putdatum(set->sort, UInt64GetDatum(position), false);
}

FvwPosition
fvw_position_set_seek(FvwPositionSet *set, FvwPosition position)
{
	if (set->sort == NULL)
		return FVW_NO_POSITION;
	if (set->first == 0)
		tuplesort_performsort(set->sort);
	/* Offsets start at one, so no row has position zero. */
	while (set->first < Max(position, 1))
	{
		Datum next;

		set->first = fvw_next_sorted(set->sort, &next) ? DatumGetUInt64(next) : FVW_NO_POSITION;
	}
	return set->first;
}

void
fvw_position_set_clear(FvwPositionSet *set)
{
	if (set->sort != NULL)
		tuplesort_end(set->sort);
	*set = (FvwPositionSet){0};
}
