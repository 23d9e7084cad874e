/* facevw_words and facevw_query for a facesift. */
#include "postgres.h"

#include "utils/builtins.h"

#include "method/sift_words.h"
#include "pg/probe.h"
#include "pg/sift_type.h"

static const FvwCachedCodebook *
open_codebook(FunctionCallInfo fcinfo)
{
	const text *name = PG_GETARG_TEXT_PP(0);
	const FvwCachedCodebook *codebook = fvw_cache_open(fcinfo, name);
	const FvwMethod *method = codebook->codebook.settings.method;

	if (method != &fvw_sift_method)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("codebook \"%s\" has the method %s, which does not use keypoints",
				text_to_cstring(name), method->name),
			errhint("Train a codebook with method => 'sift'."));
	return codebook;
}

static void
add_keypoints(const FvwEncoder *encoder, FvwFrames keypoints)
{
	FvwSift sift = fvw_sift_from_datum(keypoints.value);

	fvw_sift_words_add(encoder->state, &sift);
}

PG_FUNCTION_INFO_V1(facevw_sift_words);
Datum
facevw_sift_words(PG_FUNCTION_ARGS)
{
	FvwEncoder encoder = fvw_encoder_begin(open_codebook(fcinfo));

	add_keypoints(&encoder, (FvwFrames){PG_GETARG_DATUM(1)});
	PG_RETURN_ARRAYTYPE_P(fvw_encoder_words(&encoder));
}

PG_FUNCTION_INFO_V1(facevw_sift_query);
Datum
facevw_sift_query(PG_FUNCTION_ARGS)
{
	return fvw_encode_probe(
		fcinfo, open_codebook(fcinfo), (FvwFrames){PG_GETARG_DATUM(1)}, add_keypoints);
}
