/* The operator <=>, and the aggregate facevw_embedding. */
#include "postgres.h"

#include "pg/cosine.h"

#include <math.h>

#include "catalog/pg_type.h"

#include "base/host.h"
#include "pg/calls.h"
#include "pg/values.h"

/* Each frame is scaled to this length: finer than a real, with room in the sums for 2^31 frames. */
#define UNIT 0x1p32

typedef struct DirectionSum
{
	int dimensions;
	int64_t sums[FLEXIBLE_ARRAY_MEMBER];
} DirectionSum;

static void
require_same_length(int left, int right)
{
	FvwProblem problem;

	if (!fvw_check_same_length(left, right, &problem))
		fvw_raise(&problem);
}

PG_FUNCTION_INFO_V1(facevw_cosine_distance);
Datum
facevw_cosine_distance(PG_FUNCTION_ARGS)
{
	FvwEmbedding left = fvw_embedding_of(PG_GETARG_DATUM(0));
	FvwEmbedding right = fvw_embedding_of(PG_GETARG_DATUM(1));

	require_same_length(left.dimensions, right.dimensions);
	PG_RETURN_FLOAT8(fvw_cosine_distance(left, right));
}

static double
weight_argument(FunctionCallInfo fcinfo)
{
	double weight = PG_NARGS() > 2 && !PG_ARGISNULL(2) ? PG_GETARG_FLOAT4(2) : 1;

	if (!(weight > 0 && weight <= 1))
		fvw_fail(FVW_BAD_ARGUMENT, NULL, "a frame's weight must be above 0 and at most 1, not %g",
			weight);
	return weight;
}

PG_FUNCTION_INFO_V1(facevw_embedding_step);
Datum
facevw_embedding_step(PG_FUNCTION_ARGS)
{
	DirectionSum *sum = PG_ARGISNULL(0) ? NULL : (DirectionSum *) PG_GETARG_POINTER(0);
	MemoryContext group_memory = fvw_group_memory(fcinfo);

	if (!PG_ARGISNULL(1))
	{
		FvwEmbedding frame = fvw_embedding_of(PG_GETARG_DATUM(1));

		if (sum == NULL)
		{
			sum = MemoryContextAllocZero(
				group_memory, offsetof(DirectionSum, sums) + frame.dimensions * sizeof(int64_t));
			sum->dimensions = frame.dimensions;
		}
		require_same_length(sum->dimensions, frame.dimensions);
		fvw_add_direction(sum->sums, frame, UNIT * weight_argument(fcinfo));
	}
	if (sum == NULL)
		PG_RETURN_NULL();
	PG_RETURN_POINTER(sum);
}

PG_FUNCTION_INFO_V1(facevw_embedding_final);
Datum
facevw_embedding_final(PG_FUNCTION_ARGS)
{
	const DirectionSum *sum = (const DirectionSum *) PG_GETARG_POINTER(0);
	float values[FVW_MAX_EMBEDDING];
	double squares = 0;

	for (int i = 0; i < sum->dimensions; i++)
		squares += (double) sum->sums[i] * (double) sum->sums[i];
	if (squares == 0)
		fvw_fail(FVW_BAD_DATA, "Check that the frames show one face, and come from one model.",
			"the frames' embeddings cancel each other out");
	for (int i = 0; i < sum->dimensions; i++)
		values[i] = (float) ((double) sum->sums[i] / sqrt(squares));
	return fvw_array_of(FLOAT4OID, values, sum->dimensions);
}
