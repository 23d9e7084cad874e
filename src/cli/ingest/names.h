/* The CSV file that says whom each photo of a reference gallery shows. */
#ifndef FACEVW_CLI_INGEST_NAMES_H
#define FACEVW_CLI_INGEST_NAMES_H

#include <glib.h>

#include "cli/server/gallery.h"

typedef struct FvwNames
{
	const char *file;
	GArray *rows;
	GPtrArray *paths; /* the rows' photos, ended by NULL */
} FvwNames;

/* The photos are looked for in folder. Returns false after naming every bad row. */
extern bool fvw_names_read(FvwNames *names, const char *file, const char *folder);

/* Ends the program unless this is a reference gallery. */
extern void fvw_require_references(const FvwGallery *gallery);

/* Gives the ingested photos to their persons. Returns false after naming each row that failed. */
extern bool fvw_names_store(const FvwNames *names, const FvwGallery *gallery);

extern void fvw_names_free(FvwNames *names);

#endif
