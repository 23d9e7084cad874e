#include "postgres.h"

#include "index/exact/range.h"

#include "executor/executor.h"
#include "utils/float.h"

#include "pg/values.h"

FvwRange
fvw_make_range(Datum probe, double radius)
{
	/* In SQL every number is less than NaN. */
	FvwRange range = {.radius = isnan(radius) ? get_float8_infinity() : radius};
	FvwProblem problem;

	if (!fvw_embedding_from_datum(probe, &range.probe, &problem))
		range.probe = (FvwEmbedding){0};
	return range;
}

bool
fvw_evaluate_range(ExprState *probe, ExprState *radius, ExprContext *context, FvwRange *range)
{
	bool is_probe_null;
	bool is_radius_null;
	Datum probe_value = ExecEvalExprSwitchContext(probe, context, &is_probe_null);
	Datum radius_value = ExecEvalExprSwitchContext(radius, context, &is_radius_null);

	if (is_probe_null || is_radius_null)
		return false;
	*range = fvw_make_range(
		PointerGetDatum(PG_DETOAST_DATUM_COPY(probe_value)), DatumGetFloat8(radius_value));
	return true;
}

bool
fvw_is_same_probe(FvwEmbedding left, FvwEmbedding right)
{
	return left.dimensions > 0 && left.dimensions == right.dimensions &&
		   memcmp((const void *) left.values, (const void *) right.values,
			   left.dimensions * sizeof(float)) == 0;
}

float
fvw_limit_of(double radius)
{
	return nextafterf((float) radius, get_float4_infinity());
}
