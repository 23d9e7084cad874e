/* What was found in one file, held on disk until the file has been read to its end. */
#ifndef FACEVW_CLI_INGEST_FINDINGS_H
#define FACEVW_CLI_INGEST_FINDINGS_H

#include <stdio.h>

#include "cli/server/gallery.h"
#include "cli/support/digest.h"
#include "footage/examine.h"

/* Starts zeroed. */
typedef struct FvwFindings
{
	char *source;                      /* the absolute path, fit to be stored */
	char digest[FVW_DIGEST_TEXT_SIZE]; /* empty if the file could not be read */
	const char *settings; /* a JSON object; with the digest, it names the examination */
	char *record;         /* a JSON object, whose keys docs/footage.md lists */
	int tracks;
	FILE *spool;
} FvwFindings;

extern void fvw_findings_add_track(FvwFindings *findings, const FvwFaceTrack *track, int stream);

typedef enum FvwFileState
{
	FVW_FILE_IS_NEW,
	FVW_FILE_IS_KNOWN, /* these bytes have been examined with these settings */
	FVW_FILE_WAS_ERASED
} FvwFileState;

/* Asks the gallery about the file, before it is examined. What the user should know is shown. */
extern FvwFileState fvw_findings_check(const FvwFindings *findings, const FvwGallery *gallery);

/* Asks again, since another run may have been quicker, and stores a new file in one transaction. */
extern FvwFileState fvw_findings_store(
	const FvwFindings *findings, const FvwGallery *gallery, int *new_tracks);

extern void fvw_findings_free(FvwFindings *findings);

#endif
