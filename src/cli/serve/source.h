/* A few seconds of a source, for a task. They are read only after a case has logged that. */
#ifndef FACEVW_CLI_SERVE_SOURCE_H
#define FACEVW_CLI_SERVE_SOURCE_H

#include "cli/serve/workbench.h"
#include "footage/video.h"

typedef struct FvwSourcePart
{
	FvwVideo *video; /* the next frame is at the span's start, or before it */
	FvwVideoFacts facts;
	FvwProblem problem;
	json_t *faces; /* the stored ones of the tracks in the span */
} FvwSourcePart;

/*
 * The request names the source, and either a stream or a track whose stream is meant. The gallery
 * gives the path, so no request can choose a file. This ends the program on failure.
 */
extern void fvw_source_open(
	FvwSourcePart *part, const FvwRequest *request, const FvwGallery *gallery, FvwSpan span);

#endif
