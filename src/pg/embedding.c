#include "postgres.h"

#include "pg/embedding.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/builtins.h"

#include "base/host.h"

#define MODEL_HINT "Check the model that made it; for a frame without a face, store NULL."

bool
fvw_is_embedding_type(Oid type)
{
	return type == FLOAT4ARRAYOID || type == FLOAT8ARRAYOID || type == NUMERICARRAYOID;
}

/* Every type is rounded to real, so that it makes no difference which one a driver chose. */
static const float *
values_as_real(ArrayType *array, int count)
{
	if (ARR_ELEMTYPE(array) == FLOAT4OID)
		return (const float *) ARR_DATA_PTR(array);

	float *values = palloc(count * sizeof(float));
	ArrayIterator iterator = array_create_iterator(array, 0, NULL);
	Datum value;
	bool is_null;

	for (int i = 0; array_iterate(iterator, &value, &is_null); i++)
	{
		if (ARR_ELEMTYPE(array) == NUMERICOID)
		{
			fvw_check_cancel();
			value = DirectFunctionCall1(numeric_float8_no_overflow, value);
		}
		values[i] = (float) DatumGetFloat8(value);
	}
	return values;
}

static bool
check_shape(ArrayType *array, int count, FvwProblem *problem)
{
	if (ARR_NDIM(array) > 1)
		return fvw_problem(problem, FVW_BAD_DATA,
			"Pass one frame at a time; facevw_embedding and facevw_track combine frames.",
			"embedding must be a one-dimensional array, not one of %d dimensions", ARR_NDIM(array));
	if (count == 0)
		return fvw_problem(problem, FVW_BAD_DATA, MODEL_HINT, "embedding is empty");
	if (count > FVW_MAX_EMBEDDING)
		return fvw_problem(problem, FVW_OVER_LIMIT, "Reduce its dimensions first.",
			"embedding has %d values, over the limit of %d", count, FVW_MAX_EMBEDDING);
	if (array_contains_nulls(array))
		return fvw_problem(problem, FVW_BAD_DATA, MODEL_HINT, "embedding contains NULL");
	return true;
}

/* Every row of a search passes here, so the usual case takes one loop without branches. */
static bool
check_values(FvwEmbedding embedding, FvwProblem *problem)
{
	double norm = fvw_embedding_norm(embedding);
	int place = 0;

	if (norm == 0)
		return fvw_problem(problem, FVW_BAD_DATA, MODEL_HINT, "embedding is all zeros");
	if (isfinite(norm))
		return true;
	while (isfinite(embedding.values[place]))
		place++;
	return fvw_problem(problem, FVW_BAD_DATA, MODEL_HINT, "embedding's value %d is %s", place + 1,
		isnan(embedding.values[place]) ? "NaN" : "infinite, or too large for type real");
}

bool
fvw_embedding_from_datum(Datum value, FvwEmbedding *embedding, FvwProblem *problem)
{
	ArrayType *array = DatumGetArrayTypeP(value);
	int count = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));

	if (!check_shape(array, count, problem))
		return false;
	*embedding = (FvwEmbedding){values_as_real(array, count), count};
	return check_values(*embedding, problem);
}

FvwEmbedding
fvw_embedding_of(Datum value)
{
	FvwEmbedding embedding;
	FvwProblem problem;

	if (!fvw_embedding_from_datum(value, &embedding, &problem))
		fvw_raise(&problem);
	return embedding;
}
