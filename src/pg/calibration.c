/* Calibration: fitting a curve to scored pairs, storing it, and reading it for a gallery. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "parser/parse_func.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/varlena.h"

#include "base/host.h"
#include "metric/calibration.h"
#include "pg/calls.h"
#include "pg/names.h"

#define PAIRS_A_FETCH 4096

PG_FUNCTION_INFO_V1(facevw_calibrate);
PG_FUNCTION_INFO_V1(facevw_fit_curve);
PG_FUNCTION_INFO_V1(facevw_gallery_rates);

/* The types are exact, so that another role's overload neither takes over nor gets in the way. */
static Oid
own_function(FunctionCallInfo fcinfo, const char *name, int argument_count, const Oid *types)
{
	text *qualified = cstring_to_text(fvw_internal_routine(fcinfo, name));

	return LookupFuncName(textToQualifiedNameList(qualified), argument_count, types, false);
}

/*
 * The user's query runs with the user's rights, and only the result reaches the table's owner. A
 * call from C needs no EXECUTE privilege, so the grant on this function is the only one to give.
 */
Datum
facevw_calibrate(PG_FUNCTION_ARGS)
{
	PreventCommandIfReadOnly("facevw_calibrate()");

	const char *hint = "Call facevw_calibrate(codebook, frames).";
	Datum codebook = fvw_required_argument(fcinfo, 0, "codebook", hint);
	Datum frames = fvw_required_argument(fcinfo, 1, "frames", hint);
	Oid measure = own_function(fcinfo, "measure_calibration", 2, (Oid[]){TEXTOID, TEXTOID});
	Oid store = own_function(fcinfo, "store_calibration", 1, (Oid[]){get_func_rettype(measure)});

	return OidFunctionCall1(
		store, OidFunctionCall2Coll(measure, PG_GET_COLLATION(), codebook, frames));
}

static void *
elements_of(ArrayType *array, int *count)
{
	if (array_contains_nulls(array))
		fvw_fail(FVW_CORRUPT, "Calibrate again.", "calibration holds a NULL");
	*count = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
	return ARR_DATA_PTR(array);
}

static Datum
column_of(HeapTuple row, TupleDesc columns, int column, Oid type)
{
	bool is_null = true;
	Datum value =
		SPI_gettypeid(columns, column) == type ? SPI_getbinval(row, columns, column, &is_null) : 0;

	if (is_null)
		fvw_fail(FVW_BAD_ARGUMENT, NULL, "a scored pair must be two integers and a float8");
	return value;
}

static void
read_pairs(const char *cursor, FvwCalibrator *calibrator)
{
	MemoryContext outer = CurrentMemoryContext;
	Portal portal = SPI_cursor_find(cursor);
	uint64 count;

	if (portal == NULL)
		fvw_fail(FVW_BAD_ARGUMENT, NULL, "cursor \"%s\" does not exist", cursor);
	SPI_connect();
	do
	{
		SPI_cursor_fetch(portal, true, PAIRS_A_FETCH);
		count = SPI_processed;

		/* What the calibrator allocates must outlive SPI's memory. */
		MemoryContextSwitchTo(outer);
		for (uint64 i = 0; i < count; i++)
		{
			HeapTuple row = SPI_tuptable->vals[i];
			TupleDesc columns = SPI_tuptable->tupdesc;

			fvw_calibrator_add(calibrator, DatumGetInt32(column_of(row, columns, 1, INT4OID)),
				DatumGetInt32(column_of(row, columns, 2, INT4OID)),
				DatumGetFloat8(column_of(row, columns, 3, FLOAT8OID)));
		}
		SPI_freetuptable(SPI_tuptable);
	} while (count > 0);
	SPI_finish();
}

Datum
facevw_fit_curve(PG_FUNCTION_ARGS)
{
	int people;
	const int *tracks_of_person = elements_of(PG_GETARG_ARRAYTYPE_P(1), &people);
	FvwCalibrator *calibrator = fvw_calibrator_begin(tracks_of_person, people);

	read_pairs(text_to_cstring(PG_GETARG_TEXT_PP(0)), calibrator);

	FvwCalibration fitted = fvw_calibrator_finish(calibrator);
	Datum values[] = {fvw_array_of(FLOAT8OID, fitted.thresholds, fitted.steps),
		fvw_array_of(FLOAT8OID, fitted.rates, fitted.steps * fvw_rates_a_step(people))};

	return fvw_row_of(fcinfo, values, (bool[]){false, false});
}

Datum
facevw_gallery_rates(PG_FUNCTION_ARGS)
{
	FvwGallery gallery = {(double) PG_GETARG_INT64(3), (double) PG_GETARG_INT64(4)};
	FvwCalibration stored;
	int rates;

	if (gallery.people < 1 || gallery.people > gallery.tracks)
		fvw_fail(FVW_BAD_ARGUMENT, "gallery_size counts tracks, and gallery_people their people.",
			"a gallery cannot hold %.0f tracks of %.0f people", gallery.tracks, gallery.people);

	stored.tracks_of_person = elements_of(PG_GETARG_ARRAYTYPE_P(0), &stored.people);
	stored.thresholds = elements_of(PG_GETARG_ARRAYTYPE_P(1), &stored.steps);
	stored.rates = elements_of(PG_GETARG_ARRAYTYPE_P(2), &rates);
	fvw_calibration_check(&stored, rates);

	double *fpir = palloc(stored.steps * sizeof(double));

	fvw_gallery_rates(&stored, gallery, fpir);
	return fvw_array_of(FLOAT8OID, fpir, stored.steps);
}
