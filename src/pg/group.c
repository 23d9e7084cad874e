/* facevw_group: checks its arrays and hands them to metric/grouping.h. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/array.h"

#include "base/host.h"
#include "metric/grouping.h"
#include "pg/calls.h"
#include "pg/values.h"
#include "pg/words.h"

PG_FUNCTION_INFO_V1(facevw_group);

static void
read_signatures(ArrayType *array, FvwGrouping *job)
{
	Datum *values;

	if (ARR_NDIM(array) > 1 || array_contains_nulls(array))
		fvw_fail(FVW_BAD_ARGUMENT, "Leave out tracks that have no signature.",
			"signatures must be a one-dimensional array without NULLs");
	job->count = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
	if (job->count > FVW_MAX_GROUPED)
		fvw_fail(FVW_OVER_LIMIT, "Group fewer tracks at a time.",
			"%d tracks are over the limit of %d for grouping", job->count, FVW_MAX_GROUPED);
	deconstruct_array(
		array, ARR_ELEMTYPE(array), -1, false, TYPALIGN_INT, &values, NULL, &job->count);

	FvwSignature *signatures = palloc(job->count * sizeof(FvwSignature));

	for (int i = 0; i < job->count; i++)
	{
		double unused;

		fvw_check_cancel();
		signatures[i] = fvw_signature_from_datum(values[i]);
		fvw_require_same_codebook(signatures[0].tag, signatures[i].tag);
		/* Raises an error if the shapes differ. */
		fvw_signature_similarity(&signatures[0], &signatures[i], &unused);
	}
	job->signatures = signatures;
}

static void
read_pairs(ArrayType *array, FvwGrouping *job)
{
	const char *hint = "Give positions in the array of signatures, from 1: '{{1,2},{1,5}}'.";
	int count = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
	int32_t *positions = palloc(count * sizeof(int32_t));

	if (count > 0 &&
		(ARR_NDIM(array) != 2 || ARR_DIMS(array)[1] != 2 || array_contains_nulls(array)))
		fvw_fail(FVW_BAD_ARGUMENT, hint, "apart must be an array of pairs without NULLs");
	for (int i = 0; i < count; i++)
	{
		int32 position = ((const int32 *) ARR_DATA_PTR(array))[i];

		fvw_check_cancel();
		if (position < 1 || position > job->count)
			fvw_fail(FVW_BAD_ARGUMENT, hint, "apart names track %d of %d", position, job->count);
		positions[i] = position - 1;
	}
	job->apart = (const int32_t(*)[2]) positions;
	job->apart_count = count / 2;
}

Datum
facevw_group(PG_FUNCTION_ARGS)
{
	FvwGrouping job = {.min_similarity = PG_GETARG_FLOAT8(1)};

	if (!(job.min_similarity > 0 && job.min_similarity <= 1))
		fvw_fail(FVW_BAD_ARGUMENT, "It is on the scale of facevw_similarity.",
			"the least similarity must be above 0 and at most 1, not %g", job.min_similarity);
	read_signatures(PG_GETARG_ARRAYTYPE_P(0), &job);
	read_pairs(PG_GETARG_ARRAYTYPE_P(2), &job);

	int32_t *leaders = palloc(job.count * sizeof(int32_t));

	fvw_group(&job, leaders);
	for (int i = 0; i < job.count; i++)
		leaders[i]++; /* SQL counts from 1 */
	return fvw_array_of(INT4OID, leaders, job.count);
}
