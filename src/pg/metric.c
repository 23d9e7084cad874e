/* The metrics of one ranking, and the randomization test, on SQL arrays. */
#include "postgres.h"

#include <math.h>

#include "utils/array.h"

#include "base/arithmetic.h"
#include "base/host.h"
#include "metric/randomization.h"
#include "metric/ranking.h"
#include "pg/calls.h"

PG_FUNCTION_INFO_V1(facevw_measure_ranking);
PG_FUNCTION_INFO_V1(facevw_found_within);
PG_FUNCTION_INFO_V1(facevw_randomization_test);

/* A copy of the array's numbers, without NULL and NaN. */
static FvwScores
numbers_of(ArrayType *array)
{
	int length = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
	FvwScores numbers = {fvw_alloc(length * sizeof(double))};
	ArrayIterator iterator = array_create_iterator(array, 0, NULL);
	Datum value;
	bool is_null;

	while (array_iterate(iterator, &value, &is_null))
	{
		fvw_check_cancel();
		if (!is_null && !isnan(DatumGetFloat8(value)))
			numbers.values[numbers.count++] = DatumGetFloat8(value);
	}
	return numbers;
}

Datum
facevw_measure_ranking(PG_FUNCTION_ARGS)
{
	FvwScores mates = numbers_of(PG_GETARG_ARRAYTYPE_P(0));
	FvwScores strangers = numbers_of(PG_GETARG_ARRAYTYPE_P(1));
	int32 enrolled = PG_GETARG_INT32(2);

	if (enrolled < mates.count)
		fvw_fail(FVW_BAD_ARGUMENT, "Count every mate in the gallery, scored or not.",
			"%d mates have a score, but only %d are enrolled", mates.count, enrolled);

	FvwRanking ranking = fvw_measure_ranking(mates, strangers, Max(enrolled, 1));
	Datum values[] = {Int32GetDatum(mates.count + strangers.count),
		Float8GetDatum(ranking.average_precision), Float8GetDatum(ranking.precision_at_10),
		Float8GetDatum(1 - fvw_found_within(ranking.first, 1)),
		Int32GetDatum(ranking.first.strangers_ahead), Int32GetDatum(ranking.first.strangers_tied),
		Int32GetDatum(ranking.first.mates_tied)};
	bool nulls[FVW_LENGTH(values)];

	/* With no mate to find, only the number of candidates means anything. */
	for (int column = 0; column < FVW_LENGTH(values); column++)
		nulls[column] = column > 0 && enrolled == 0;
	return fvw_row_of(fcinfo, values, nulls);
}

Datum
facevw_found_within(PG_FUNCTION_ARGS)
{
	FvwFirstMate first = {PG_GETARG_INT32(1), PG_GETARG_INT32(2), PG_GETARG_INT32(3)};

	if (first.strangers_ahead < 0 || first.strangers_tied < 0 || first.mates_tied < 0)
		fvw_fail(FVW_BAD_ARGUMENT, "Pass the columns of an outcome unchanged.",
			"a number of candidates is negative");
	PG_RETURN_FLOAT8(fvw_found_within(first, PG_GETARG_INT32(0)));
}

Datum
facevw_randomization_test(PG_FUNCTION_ARGS)
{
	ArrayType *array = PG_GETARG_ARRAYTYPE_P(0);
	FvwScores differences = numbers_of(array);
	int32 rounds = PG_GETARG_INT32(1);
	double magnitude = 0;

	for (int i = 0; i < differences.count; i++)
		magnitude += fabs(differences.values[i]);
	if (differences.count < ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)) || isinf(magnitude))
		fvw_fail(FVW_BAD_ARGUMENT, "Leave out the probes that have no mate.",
			"a difference is NULL, NaN or infinite");
	if (rounds < 1)
		fvw_fail(FVW_BAD_ARGUMENT, "It is the number of random choices of signs.",
			"rounds must be positive, not %d", rounds);
	PG_RETURN_FLOAT8(
		fvw_randomization_test(differences.values, differences.count, rounds, PG_GETARG_INT32(2)));
}
