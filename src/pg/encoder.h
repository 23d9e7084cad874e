/* A track on its way to words, as the encoding functions and aggregates share it. */
#ifndef FACEVW_PG_ENCODER_H
#define FACEVW_PG_ENCODER_H

#include "utils/array.h"

#include "pg/cache.h"
#include "pg/query.h"

typedef struct FvwEncoder
{
	const FvwCachedCodebook *codebook;
	void *state;
} FvwEncoder;

typedef struct FvwFrames
{
	Datum value;
	enum
	{
		FVW_ONE_FRAME,      /* an image or an embedding */
		FVW_SEVERAL_IMAGES, /* a bytea[] */
		FVW_KEYPOINTS       /* a facesift, for the method "sift" */
	} kind;
} FvwFrames;

/*
 * Reads a value of any type as what the codebook takes, or raises an error that names the codebook.
 * An embedding may arrive as text, in square brackets or in braces.
 */
extern FvwFrames fvw_frames_for(
	const FvwCachedCodebook *codebook, const text *name, Datum value, Oid type);

/* The same for the argument that follows the one which names the codebook. */
extern FvwFrames fvw_frames_argument(
	FunctionCallInfo fcinfo, int name_argument, const FvwCachedCodebook *codebook);

/* Lasts as long as the current memory context. */
extern FvwEncoder fvw_encoder_begin(const FvwCachedCodebook *codebook);

/* An error names the frame's position, unless that is 0. */
extern void fvw_encoder_add(const FvwEncoder *encoder, Datum value, int64 position);

/* Skips the images of a bytea[] that are NULL. */
extern void fvw_encoder_add_frames(const FvwEncoder *encoder, FvwFrames frames);

extern ArrayType *fvw_encoder_words(const FvwEncoder *encoder);
extern FvwQuery *fvw_encoder_query(const FvwEncoder *encoder, int32 min_rank);
extern Datum fvw_encoder_signature(const FvwEncoder *encoder);

/* The result of a call facevw_query(codebook, frames, min_rank); see probe.c. */
extern Datum fvw_encode_probe(
	FunctionCallInfo fcinfo, const FvwCachedCodebook *codebook, FvwFrames frames);

#endif
