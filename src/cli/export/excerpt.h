/* A part of a source, and copies of it: one frame as a PNG, and all of them as a clip. */
#ifndef FACEVW_CLI_EXPORT_EXCERPT_H
#define FACEVW_CLI_EXPORT_EXCERPT_H

#include "base/bytes.h"
#include "footage/clip.h"
#include "footage/facts.h"

typedef struct FvwExcerpt
{
	int descriptor;
	int stream;
	FvwSpan span;
	double time; /* of the frame that is copied on its own */
} FvwExcerpt;

/* It sees each picture before that is copied, and may change its pixels. */
typedef void FvwPictureVisitor(void *state, FvwImage *picture, const FvwVideoFacts *facts);

typedef struct FvwExcerptCopy
{
	FvwWriter frame; /* as a PNG, from fvw_alloc */
	bool has_clip;   /* a photo has none */
	double clip_start;
	bool is_irregular; /* the source has no time stamps, or is damaged in what was read */
} FvwExcerptCopy;

/*
 * Writes the clip, and keeps the frame in memory. visit may be NULL. If the source has no such
 * frame, this removes the clip and ends the program.
 */
extern FvwExcerptCopy fvw_copy_excerpt(
	const FvwExcerpt *excerpt, const char *clip_path, FvwPictureVisitor *visit, void *state);

#endif
