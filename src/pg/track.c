/* The aggregates over a track's frames, and the functions for a track that is one value. */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/datum.h"

#include "pg/calls.h"
#include "pg/encoder.h"

enum
{
	STATE_ARGUMENT,
	CODEBOOK_ARGUMENT,
	FRAME_ARGUMENT,
	MIN_RANK_ARGUMENT
};

typedef struct Track
{
	FvwEncoder encoder;
	text *codebook_name;
	int32 min_rank;
	int64 frames;
} Track;

PG_FUNCTION_INFO_V1(facevw_words);
PG_FUNCTION_INFO_V1(facevw_signature_of);
PG_FUNCTION_INFO_V1(facevw_encode);
PG_FUNCTION_INFO_V1(facevw_track_step);
PG_FUNCTION_INFO_V1(facevw_track_words_final);
PG_FUNCTION_INFO_V1(facevw_track_query_final);
PG_FUNCTION_INFO_V1(facevw_track_signature_final);
PG_FUNCTION_INFO_V1(facevw_has_signatures);

static FvwEncoder
encode_argument(FunctionCallInfo fcinfo)
{
	FvwEncoder encoder = fvw_encoder_begin(fvw_cache_open(fcinfo, PG_GETARG_TEXT_PP(0)));

	if (!PG_ARGISNULL(1))
		fvw_encoder_add_frames(&encoder, fvw_frames_argument(fcinfo, 0, encoder.codebook));
	return encoder;
}

Datum
facevw_words(PG_FUNCTION_ARGS)
{
	FvwEncoder encoder = encode_argument(fcinfo);

	PG_RETURN_ARRAYTYPE_P(fvw_encoder_words(&encoder));
}

Datum
facevw_signature_of(PG_FUNCTION_ARGS)
{
	FvwEncoder encoder = encode_argument(fcinfo);

	return fvw_encoder_signature(&encoder);
}

/* Both from one reading of the frames. Without frames, they are those of a blank track. */
Datum
facevw_encode(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();

	FvwEncoder encoder = encode_argument(fcinfo);
	Datum values[] = {
		PointerGetDatum(fvw_encoder_words(&encoder)), fvw_encoder_signature(&encoder)};

	return fvw_row_of(fcinfo, values, (bool[]){false, false});
}

static Track *
begin_track(FunctionCallInfo fcinfo, int32 min_rank)
{
	MemoryContext group_context = fvw_group_memory(fcinfo);

	/* Hash aggregation keeps many groups at once, so the look-up's garbage stays out of theirs. */
	const FvwCachedCodebook *codebook =
		fvw_cache_open(fcinfo, PG_GETARG_TEXT_PP(CODEBOOK_ARGUMENT));
	MemoryContext outer = MemoryContextSwitchTo(group_context);
	Track *track = palloc(sizeof(Track));

	fvw_cache_hold(codebook);
	*track =
		(Track){fvw_encoder_begin(codebook), PG_GETARG_TEXT_P_COPY(CODEBOOK_ARGUMENT), min_rank};
	MemoryContextSwitchTo(outer);
	return track;
}

Datum
facevw_track_step(PG_FUNCTION_ARGS)
{
	const char *hint = "Only frames may be NULL.";
	const text *name =
		DatumGetTextPP(fvw_required_argument(fcinfo, CODEBOOK_ARGUMENT, "codebook", hint));
	int32 min_rank =
		PG_NARGS() > MIN_RANK_ARGUMENT
			? DatumGetInt32(fvw_required_argument(fcinfo, MIN_RANK_ARGUMENT, "min_rank", hint))
			: 1;
	Track *track = PG_ARGISNULL(STATE_ARGUMENT) ? begin_track(fcinfo, min_rank)
												: (Track *) PG_GETARG_POINTER(STATE_ARGUMENT);
	bool same_codebook =
		datum_image_eq(PointerGetDatum(track->codebook_name), PointerGetDatum(name), false, -1);

	if (!same_codebook || min_rank != track->min_rank)
		fvw_fail(FVW_BAD_ARGUMENT, "Give the same value for every frame, or add it to GROUP BY.",
			"%s changes within a track", same_codebook ? "min_rank" : "codebook");

	track->frames++;
	if (!PG_ARGISNULL(FRAME_ARGUMENT))
		fvw_encoder_add(&track->encoder,
			fvw_frames_argument(fcinfo, CODEBOOK_ARGUMENT, track->encoder.codebook).value,
			track->frames);
	PG_RETURN_POINTER(track);
}

Datum
facevw_track_words_final(PG_FUNCTION_ARGS)
{
	const Track *track = (Track *) PG_GETARG_POINTER(STATE_ARGUMENT);

	PG_RETURN_ARRAYTYPE_P(fvw_encoder_words(&track->encoder));
}

Datum
facevw_track_query_final(PG_FUNCTION_ARGS)
{
	const Track *track = (Track *) PG_GETARG_POINTER(STATE_ARGUMENT);

	PG_RETURN_POINTER(fvw_encoder_query(&track->encoder, track->min_rank));
}

Datum
facevw_track_signature_final(PG_FUNCTION_ARGS)
{
	const Track *track = (Track *) PG_GETARG_POINTER(STATE_ARGUMENT);

	return fvw_encoder_signature(&track->encoder);
}

Datum
facevw_has_signatures(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(fvw_method_named(text_to_cstring(PG_GETARG_TEXT_PP(0)))->sign != NULL);
}
