#include "postgres.h"

#include "pg/values.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/builtins.h"

#include "base/host.h"
#include "pg/compat.h"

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

/* Every row of a search passes here, so the sum of squares decides the usual case. */
static bool
check_values(FvwEmbedding embedding, FvwProblem *problem)
{
	int place = 0;

	if (embedding.squares == 0)
		return fvw_problem(problem, FVW_BAD_DATA, MODEL_HINT, "embedding is all zeros");
	if (isfinite(embedding.squares))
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
	*embedding = fvw_embedding(values_as_real(array, count), count);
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

bool
fvw_crop_from_datum(Datum image, FvwChannels channels, FvwImage *crop, FvwProblem *problem)
{
	const bytea *bytes = DatumGetByteaPP(image);

	return fvw_crop_decode(
		(const uint8 *) VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes), channels, crop, problem);
}

FvwImage
fvw_crop_of(Datum image, FvwChannels channels)
{
	FvwImage crop;
	FvwProblem problem;

	if (!fvw_crop_from_datum(image, channels, &crop, &problem))
		fvw_raise(&problem);
	return crop;
}

bool
fvw_frame_from_datum(const FvwSettings *settings, Datum value, FvwFrame *frame, FvwProblem *problem)
{
	FvwEmbedding embedding;

	if (settings->method->input == FVW_IMAGES)
		return fvw_crop_from_datum(value, FVW_GREY, &frame->image, problem);
	if (!fvw_embedding_from_datum(value, &embedding, problem))
		return false;
	frame->embedding = embedding.values;
	frame->dimensions = embedding.dimensions;
	return settings->dimensions == FVW_UNSET || embedding.dimensions == settings->dimensions ||
		   fvw_problem(problem, FVW_BAD_DATA, "One codebook serves the embeddings of one model.",
			   "embedding has %d values, but the codebook's have %d", embedding.dimensions,
			   settings->dimensions);
}

void
fvw_raise_at(const char *place, const FvwProblem *problem)
{
	fvw_fail(problem->kind, problem->hint, "%s: %s", place, problem->message);
}

FvwSignature
fvw_signature_from_datum(Datum value)
{
	const bytea *bytes = DatumGetByteaPP(value);

	return fvw_signature_read((const uint8 *) VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes));
}

FvwSift
fvw_sift_from_datum(Datum value)
{
	const bytea *stored = DatumGetByteaPP(value);

	return fvw_sift_read((const uint8 *) VARDATA_ANY(stored), VARSIZE_ANY_EXHDR(stored));
}
