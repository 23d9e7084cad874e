/* facevw_raw_signature, whose similarities depend on no codebook. */
#include "postgres.h"

#include "utils/array.h"

#include "base/host.h"
#include "method/signature.h"
#include "pg/embedding.h"
#include "pg/varlena.h"

#define RAW_TAG (-1)

/* The length to which each embedding is scaled before they are added. */
#define UNIT (1 << 20)

PG_FUNCTION_INFO_V1(facevw_raw_signature);

Datum
facevw_raw_signature(PG_FUNCTION_ARGS)
{
	ArrayType *embeddings = PG_GETARG_ARRAYTYPE_P(0);
	FvwWriter stored = fvw_varlena_begin();
	int64_t sums[FVW_MAX_EMBEDDING] = {0};
	int dimensions = 0;
	Datum value;
	bool is_null;

	if (ARR_NDIM(embeddings) == 0)
		PG_RETURN_NULL();

	ArrayIterator rows = array_create_iterator(embeddings, 1, NULL);

	while (array_iterate(rows, &value, &is_null))
	{
		FvwEmbedding embedding = fvw_embedding_of(value);

		fvw_check_cancel();
		fvw_add_direction(sums, embedding, UNIT);
		dimensions = embedding.dimensions;
		pfree(DatumGetPointer(value));
	}
	fvw_signature_write(&stored, RAW_TAG, sums, 1, dimensions);
	return fvw_varlena_finish(&stored);
}
