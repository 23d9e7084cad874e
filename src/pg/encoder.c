#include "postgres.h"

#include "pg/encoder.h"

#include "catalog/pg_type.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "base/host.h"
#include "method/sift_words.h"
#include "pg/values.h"
#include "pg/varlena.h"
#include "pg/words.h"

static const FvwMethod *
method_of(const FvwEncoder *encoder)
{
	return encoder->codebook->codebook.settings.method;
}

static bool
opens_a_list(const char *characters, size_t length)
{
	size_t blanks = 0;

	while (blanks < length && characters[blanks] == ' ')
		blanks++;
	return blanks < length && (characters[blanks] == '[' || characters[blanks] == '{');
}

/* pgvector and JSON write square brackets where an array has braces. */
static Datum
embedding_from_text(char *list)
{
	for (char *character = list; *character != '\0'; character++)
		if (*character == '[' || *character == ']')
			*character = *character == '[' ? '{' : '}';
	return OidInputFunctionCall(F_ARRAY_IN, list, FLOAT8OID, -1);
}

/*
 * An untyped value has been read as bytes, whatever it was meant to be. No image starts with a
 * bracket or a brace, so such a value is an embedding.
 */
static Datum
frame_from_untyped(Datum value, Oid type, bool *is_embedding)
{
	Oid output;
	bool is_varlena;

	if (IsBinaryCoercible(type, BYTEAOID))
	{
		const bytea *bytes = DatumGetByteaPP(value);

		*is_embedding = opens_a_list(VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes));
		return *is_embedding ? embedding_from_text(text_to_cstring(bytes)) : PointerGetDatum(bytes);
	}
	getTypeOutputInfo(type, &output, &is_varlena);

	char *written = OidOutputFunctionCall(output, value);

	*is_embedding = opens_a_list(written, strlen(written));
	return *is_embedding ? embedding_from_text(written)
						 : DirectFunctionCall1(byteain, CStringGetDatum(written));
}

FvwFrames
fvw_frames_for(const FvwCachedCodebook *codebook, const text *name, Datum value, Oid type)
{
	Oid base = getBaseType(type);
	bool takes_embeddings = codebook->codebook.settings.method->input == FVW_EMBEDDINGS;
	bool is_embedding = fvw_is_embedding_type(base);

	if (!is_embedding && base != BYTEAOID && base != BYTEAARRAYOID)
		value = frame_from_untyped(value, base, &is_embedding);
	if (is_embedding != takes_embeddings)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg("codebook \"%s\" takes %s", text_to_cstring(name),
				takes_embeddings ? "embeddings, not images" : "images, not embeddings"),
			errhint("An image is a bytea. An embedding is an array, or text like '[0.1, 0.2]'."));
	return (FvwFrames){value, base == BYTEAARRAYOID ? FVW_SEVERAL_IMAGES : FVW_ONE_FRAME};
}

FvwFrames
fvw_frames_argument(FunctionCallInfo fcinfo, int name_argument, const FvwCachedCodebook *codebook)
{
	return fvw_frames_for(codebook, PG_GETARG_TEXT_PP(name_argument),
		PG_GETARG_DATUM(name_argument + 1), get_fn_expr_argtype(fcinfo->flinfo, name_argument + 1));
}

FvwEncoder
fvw_encoder_begin(const FvwCachedCodebook *codebook)
{
	FvwEncoder encoder = {codebook};

	encoder.state = method_of(&encoder)->begin(codebook->codebook.model);
	return encoder;
}

/*
 * Adds the image's digest to an error. A function cannot tell which row it was given, but the user
 * can find the row by that.
 */
static void
identify_image(void *digest)
{
	errcontext("the image for which sha256(image) = '%s'", (const char *) digest);
}

static void
refuse_frame(const FvwEncoder *encoder, Datum value, int64 position, const FvwProblem *problem)
{
	ErrorContextCallback context = {error_context_stack, identify_image};

	if (method_of(encoder)->input == FVW_IMAGES)
	{
		const bytea *digest = DatumGetByteaPP(DirectFunctionCall1(sha256_bytea, value));
		char *hex = palloc0(2 * VARSIZE_ANY_EXHDR(digest) + 1);

		hex_encode(VARDATA_ANY(digest), VARSIZE_ANY_EXHDR(digest), hex);
		context.arg = psprintf("\\x%s", hex);
		error_context_stack = &context;
	}
	if (position == 0)
		fvw_raise(problem);
	fvw_raise_at(psprintf("frame " INT64_FORMAT, position), problem);
}

void
fvw_encoder_add(const FvwEncoder *encoder, Datum value, int64 position)
{
	FvwFrame frame;
	FvwProblem problem;

	fvw_check_cancel();
	if (fvw_frame_from_datum(&encoder->codebook->codebook.settings, value, &frame, &problem))
		method_of(encoder)->add(encoder->state, &frame);
	else
		refuse_frame(encoder, value, position, &problem);
}

static void
add_images(const FvwEncoder *encoder, Datum images)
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

void
fvw_encoder_add_frames(const FvwEncoder *encoder, FvwFrames frames)
{
	if (frames.kind == FVW_KEYPOINTS)
	{
		FvwSift keypoints = fvw_sift_from_datum(frames.value);

		fvw_sift_words_add(encoder->state, &keypoints);
	}
	else if (frames.kind == FVW_SEVERAL_IMAGES)
		add_images(encoder, frames.value);
	else
		fvw_encoder_add(encoder, frames.value, 0);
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
