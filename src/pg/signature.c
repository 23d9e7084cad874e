/* The type facesignature, the functions that read it, and facevw_raw_signature. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/array.h"

#include "base/host.h"
#include "method/signature.h"
#include "pg/calls.h"
#include "pg/values.h"
#include "pg/varlena.h"
#include "pg/words.h"

PG_FUNCTION_INFO_V1(facevw_similarity);
PG_FUNCTION_INFO_V1(facevw_direction);
PG_FUNCTION_INFO_V1(facevw_tag);

FVW_INPUT_AS_BYTEA(facesignature, fvw_signature_from_datum)

Datum
facevw_similarity(PG_FUNCTION_ARGS)
{
	FvwSignature left = fvw_signature_from_datum(PG_GETARG_DATUM(0));
	FvwSignature right = fvw_signature_from_datum(PG_GETARG_DATUM(1));
	double similarity;

	fvw_require_same_codebook(left.tag, right.tag);
	if (!fvw_signature_similarity(&left, &right, &similarity))
		PG_RETURN_NULL();
	PG_RETURN_FLOAT4((float4) similarity);
}

/* Small integers and their sums are exact, so <=> on these orders tracks as facevw_similarity does.
 */
Datum
facevw_direction(PG_FUNCTION_ARGS)
{
	FvwSignature signature = fvw_signature_from_datum(PG_GETARG_DATUM(0));
	float values[FVW_SIGNATURE_MAX_VALUES];

	if (signature.regions > 1)
		fvw_fail(FVW_UNSUPPORTED, "Only an embedding's signature has a single direction.",
			"the signature has a direction in each of %d regions", signature.regions);
	if (fvw_signature_is_blank(&signature))
		PG_RETURN_NULL();
	for (int i = 0; i < signature.dimensions; i++)
		values[i] = signature.values[i];
	return fvw_array_of(FLOAT4OID, values, signature.dimensions);
}

Datum
facevw_tag(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		PG_RETURN_INT32(0);

	int32 tag = fvw_words_read(PG_GETARG_ARRAYTYPE_P(0)).tag;

	PG_RETURN_INT32(fvw_signature_from_datum(PG_GETARG_DATUM(1)).tag == tag ? tag : 0);
}

#define RAW_TAG (-1)

/* The length to which each embedding is scaled before they are added. */
#define UNIT (1 << 20)

PG_FUNCTION_INFO_V1(facevw_raw_signature);

/* Its similarities depend on no codebook. */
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
