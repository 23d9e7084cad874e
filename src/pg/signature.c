/* The facesignature type, and the functions that read it. */
#include "postgres.h"

#include "pg/signature.h"

#include "catalog/pg_type.h"

#include "base/host.h"
#include "pg/varlena.h"
#include "pg/words.h"

PG_FUNCTION_INFO_V1(facevw_similarity);
PG_FUNCTION_INFO_V1(facevw_direction);
PG_FUNCTION_INFO_V1(facevw_tag);

FvwSignature
fvw_signature_from_datum(Datum value)
{
	const bytea *bytes = DatumGetByteaPP(value);

	return fvw_signature_read((const uint8 *) VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes));
}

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
	Datum values[FVW_SIGNATURE_MAX_VALUES];

	if (signature.regions > 1)
		fvw_fail(FVW_UNSUPPORTED, "Only an embedding's signature has a single direction.",
			"the signature has a direction in each of %d regions", signature.regions);
	if (fvw_signature_is_blank(&signature))
		PG_RETURN_NULL();
	for (int i = 0; i < signature.dimensions; i++)
		values[i] = Float4GetDatum(signature.values[i]);
	PG_RETURN_ARRAYTYPE_P(construct_array(
		values, signature.dimensions, FLOAT4OID, sizeof(float4), true, TYPALIGN_INT));
}

Datum
facevw_tag(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		PG_RETURN_INT32(0);

	int32 tag = fvw_words_read(PG_GETARG_ARRAYTYPE_P(0)).tag;

	PG_RETURN_INT32(fvw_signature_from_datum(PG_GETARG_DATUM(1)).tag == tag ? tag : 0);
}
