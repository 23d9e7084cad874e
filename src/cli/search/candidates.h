/* The answer to a search: how it is fetched, and how it is shown. */
#ifndef FACEVW_CLI_SEARCH_CANDIDATES_H
#define FACEVW_CLI_SEARCH_CANDIDATES_H

#include "cli/options.h"
#include "cli/search/probe.h"
#include "cli/server/gallery.h"

typedef struct FvwCandidates
{
	/*
	 * A row a candidate, best first. Every column is shown under its name, but for one called
	 * "image", which holds a PNG in base64. A table and a sheet need place, track, source, time,
	 * score and face_size, and add false_positive_rate where it is not NULL.
	 */
	PGresult *rows;
	char *coverage; /* a sentence on what was searched; from fvw_alloc */
	bool has_rates;
	bool is_calibrated; /* the rates are from the user's calibration, and not the model's own */
} FvwCandidates;

extern FvwCandidates fvw_fetch_candidates(const FvwGallery *gallery, const FvwCaseRequest *request,
	const FvwProbe *probe, const char *model, int count);

/* A case's contact sheet is logged before it is written. */
extern void fvw_log_sheet(
	const FvwGallery *gallery, const FvwCandidates *candidates, const char *path);

/* These write to standard output. */
extern void fvw_print_table(const FvwCandidates *candidates);
extern void fvw_print_csv(const FvwCandidates *candidates);
extern void fvw_print_json(const FvwCandidates *candidates);

/* One HTML file that needs no other. */
extern void fvw_write_sheet(
	const char *path, const FvwProbe *probe, const FvwCandidates *candidates);

/* What a reader must know about the scores. */
extern const char *fvw_score_caution(const FvwCandidates *candidates);

/* A value as people read it, safe for a terminal, or NULL if it is null. From fvw_alloc. */
extern char *fvw_candidate_text(const FvwCandidates *candidates, int row, const char *column);

#endif
