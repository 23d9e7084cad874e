/* The one face, in a photo or clip, that a search is for. */
#ifndef FACEVW_CLI_SEARCH_PROBE_H
#define FACEVW_CLI_SEARCH_PROBE_H

#include "base/bytes.h"
#include "cli/examine/settings.h"
#include "cli/support/digest.h"
#include "cli/support/message.h"

#define FVW_MAX_PROBE_FRAMES 32

typedef struct FvwProbe
{
	const char *path;
	char *embeddings; /* as fvw_embeddings_literal gives them */
	FvwWriter image;  /* the best frame's face, as a PNG */
	char *place;      /* says where that is */
	FvwBox box;
	double time;
	bool is_doubtful;
	char sha256[FVW_DIGEST_TEXT_SIZE]; /* of the file */
} FvwProbe;

/*
 * face counts from 1 in the list that is shown when there are several, and is 0 for no choice.
 * Unless the result is FVW_EXIT_OK, the cause has been shown and there is no probe.
 */
extern FvwExitCode fvw_probe_read(const char *path, const FvwFinder *finder,
	const FvwFootageOptions *options, int face, FvwProbe *probe);

typedef void FvwProbeVisitor(const FvwProbe *probe, void *state);

/* Visits that whole list. Returns false, after saying why, if no picture could be read. */
extern bool fvw_probe_each(const char *name, int descriptor, const FvwFinder *finder,
	const FvwFootageOptions *options, FvwProbeVisitor *visit, void *state);

/* Embeddings that follow each other, as the rows of an SQL array; from fvw_alloc. */
extern char *fvw_embeddings_literal(const float *values, int count, int dimensions);

extern void fvw_probe_free(FvwProbe *probe);

#endif
