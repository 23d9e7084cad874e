#include "postgres.h"

#include "pg/calls.h"

#include "access/htup_details.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/lsyscache.h"

#define MOST_COLUMNS 16

Datum
fvw_required_argument(FunctionCallInfo fcinfo, int place, const char *name, const char *hint)
{
	if (PG_ARGISNULL(place))
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("%s must not be NULL", name),
			errhint("%s", hint));
	return PG_GETARG_DATUM(place);
}

MemoryContext
fvw_group_memory(FunctionCallInfo fcinfo)
{
	MemoryContext memory;

	if (!AggCheckCallContext(fcinfo, &memory))
		elog(ERROR, "an aggregate's step was called outside an aggregate");
	return memory;
}

Datum
fvw_array_of(Oid type, const void *numbers, int count)
{
	Datum *elements = palloc(count * sizeof(Datum));
	int16 size;
	bool by_value;
	char alignment;

	get_typlenbyvalalign(type, &size, &by_value, &alignment);
	for (int i = 0; i < count; i++)
		elements[i] = fetch_att((const char *) numbers + (size_t) i * size, by_value, size);
	return PointerGetDatum(construct_array(elements, count, type, size, by_value, alignment));
}

Datum
fvw_row_of(FunctionCallInfo fcinfo, Datum *values, bool *nulls)
{
	TupleDesc row_type;

	if (get_call_result_type(fcinfo, NULL, &row_type) != TYPEFUNC_COMPOSITE)
		elog(ERROR, "function must return a row");
	return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(row_type), values, nulls));
}

ReturnSetInfo *
fvw_begin_rows(FunctionCallInfo fcinfo)
{
	ReturnSetInfo *rows = (ReturnSetInfo *) fcinfo->resultinfo;

	if (rows == NULL || !IsA(rows, ReturnSetInfo) || !(rows->allowedModes & SFRM_Materialize))
		elog(ERROR, "function called where no set can be returned");

	MemoryContext outer = MemoryContextSwitchTo(rows->econtext->ecxt_per_query_memory);

	rows->returnMode = SFRM_Materialize;
	rows->setDesc = CreateTupleDescCopy(rows->expectedDesc);
	rows->setResult =
		tuplestore_begin_heap(rows->allowedModes & SFRM_Materialize_Random, false, work_mem);
	MemoryContextSwitchTo(outer);
	return rows;
}

void
fvw_add_row(ReturnSetInfo *rows, Datum *values)
{
	bool nulls[MOST_COLUMNS] = {0};

	Assert(rows->setDesc->natts <= MOST_COLUMNS);
	tuplestore_putvalues(rows->setResult, rows->setDesc, values, nulls);
}
