/* The facedescriptor type, and looking inside one. */
#include "postgres.h"

#include "pg/descriptor.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"

#include "pg/results.h"
#include "pg/varlena.h"

PG_FUNCTION_INFO_V1(facevw_descriptor_kind);
PG_FUNCTION_INFO_V1(facevw_descriptor_values);

FvwDescriptor
fvw_descriptor_from_datum(Datum value)
{
	const bytea *bytes = DatumGetByteaPP(value);

	return fvw_descriptor_read((const uint8 *) VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes));
}

FVW_INPUT_AS_BYTEA(facedescriptor, fvw_descriptor_from_datum)

Datum
facevw_descriptor_kind(PG_FUNCTION_ARGS)
{
	PG_RETURN_TEXT_P(cstring_to_text(fvw_descriptor_from_datum(PG_GETARG_DATUM(0)).kind->name));
}

Datum
facevw_descriptor_values(PG_FUNCTION_ARGS)
{
	FvwDescriptor descriptor = fvw_descriptor_from_datum(PG_GETARG_DATUM(0));
	int count = descriptor.count * descriptor.kind->length;
	int16 *values = palloc(count * sizeof(int16));

	for (int i = 0; i < count; i++)
		values[i] = (int16) fvw_descriptor_value(&descriptor, i);
	return fvw_array_of(INT2OID, values, count);
}
