#include "postgres.h"

#include "pg/encoder.h"

#include "utils/builtins.h"
#include "utils/memutils.h"

#include "base/host.h"
#include "pg/embedding.h"
#include "pg/frame.h"
#include "pg/varlena.h"
#include "pg/words.h"

static const FvwMethod *
method_of(const FvwEncoder *encoder)
{
	return encoder->codebook->codebook.settings.method;
}

const FvwCachedCodebook *
fvw_open_for_frames(FunctionCallInfo fcinfo, int argument)
{
	const text *name = PG_GETARG_TEXT_PP(argument);
	const FvwCachedCodebook *codebook = fvw_cache_open(fcinfo, name);
	bool takes_embeddings = codebook->codebook.settings.method->input == FVW_EMBEDDINGS;

	if (takes_embeddings !=
		fvw_is_embedding_type(get_fn_expr_argtype(fcinfo->flinfo, argument + 1)))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg("codebook \"%s\" takes %s", text_to_cstring(name),
				takes_embeddings ? "embeddings, not images" : "images, not embeddings"),
			errhint("A value without a type is read as an image. Cast an embedding to real[]."));
	return codebook;
}

FvwEncoder
fvw_encoder_begin(const FvwCachedCodebook *codebook)
{
	FvwEncoder encoder = {codebook};

	encoder.state = method_of(&encoder)->begin(codebook->codebook.model);
	return encoder;
}

void
fvw_encoder_add(const FvwEncoder *encoder, Datum value, int64 position)
{
	FvwFrame frame;
	FvwProblem problem;

	fvw_check_cancel();
	if (fvw_frame_from_datum(&encoder->codebook->codebook.settings, value, &frame, &problem))
		method_of(encoder)->add(encoder->state, &frame);
	else if (position == 0)
		fvw_raise(&problem);
	else
		fvw_raise_at(psprintf("frame " INT64_FORMAT, position), &problem);
}

void
fvw_encoder_add_images(const FvwEncoder *encoder, Datum images)
{
	ArrayIterator iterator = array_create_iterator(DatumGetArrayTypeP(images), 0, NULL);
	MemoryContext frame_context =
		AllocSetContextCreate(CurrentMemoryContext, "facevw frame", ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(frame_context);
	Datum image;
	bool is_null;

	for (int position = 1; array_iterate(iterator, &image, &is_null); position++)
	{
		if (!is_null)
			fvw_encoder_add(encoder, image, position);
		MemoryContextReset(frame_context);
	}
	MemoryContextSwitchTo(outer);
	MemoryContextDelete(frame_context);
}

ArrayType *
fvw_encoder_words(const FvwEncoder *encoder)
{
	FvwWordList found = method_of(encoder)->finish(encoder->state, FVW_TO_STORE);

	return fvw_words_make(encoder->codebook->tag, found.words, found.count);
}

FvwQuery *
fvw_encoder_query(const FvwEncoder *encoder, int32 min_rank)
{
	FvwWordList found = method_of(encoder)->finish(encoder->state, FVW_TO_SEARCH);

	return fvw_query_make(
		encoder->codebook->tag, found.words, found.weights, found.count, min_rank);
}

Datum
fvw_encoder_signature(const FvwEncoder *encoder)
{
	const FvwMethod *method = method_of(encoder);
	FvwWriter stored = fvw_varlena_begin();

	if (method->sign == NULL)
		fvw_fail(FVW_UNSUPPORTED,
			"Store facevw_sift(image) in a column \"sift\" to re-rank by keypoints.",
			"method %s has no signature", method->name);
	method->sign(encoder->state, encoder->codebook->tag, &stored);
	return fvw_varlena_finish(&stored);
}
