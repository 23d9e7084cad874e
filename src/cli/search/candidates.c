/* Fetches the candidates from a gallery. */
#include "cli/search/candidates.h"

#include <stdlib.h>
#include <string.h>

#include "base/host.h"
#include "cli/support/digest.h"
#include "cli/support/text.h"

#define PROBE ", decode($2, 'base64'), $3, $4"
#define IN_CASE                                                                                    \
	PROBE ", $5, $6, jsonb_build_object('file', $7::text, 'sha256', $8::text, 'box', $9::text,"    \
		  " 'seconds', $10::text, 'model', $11::text)"

/* The log names a file by its full path. */
static char *
logged_name(const FvwGallery *gallery, const char *path)
{
	char *full = realpath(path, NULL);
	char *name =
		fvw_storable(full != NULL ? full : path, fvw_takes_only_ascii(gallery->connection));

	free(full);
	return name;
}

static const char *
search_of(const FvwCandidates *candidates)
{
	return PQgetvalue(candidates->rows, 0, PQfnumber(candidates->rows, "search"));
}

FvwCandidates
fvw_fetch_candidates(const FvwGallery *gallery, const FvwCaseRequest *request,
	const FvwProbe *probe, const char *model, int count)
{
	FVW_AUTO char *image = fvw_base64(probe->image.bytes, probe->image.size);
	FVW_AUTO char *limit = fvw_format("%d", count);
	FVW_AUTO char *file = logged_name(gallery, probe->path);
	FVW_AUTO char *time = fvw_format("%.6f", probe->time);
	FVW_AUTO char *box = fvw_format("(%d,%d),(%d,%d)", probe->box.left, probe->box.top,
		probe->box.left + probe->box.width, probe->box.top + probe->box.height);
	const char *arguments = request->references != NULL ? IN_CASE ", $12"
							: gallery->is_case          ? IN_CASE
														: PROBE;
	FvwCandidates candidates = {NULL};

	/* A case's search is logged, and commits before anything is shown. */
	fvw_begin(gallery->connection, gallery->is_case ? FVW_READ_WRITE : FVW_ONE_SNAPSHOT);
	candidates.rows = fvw_gallery_call(gallery, "search_gallery", arguments, image,
		probe->embeddings, limit, request->purpose, request->authorisation, file, probe->sha256,
		box, time, model, request->references, NULL);
	/* The gallery may have moved to another model while the probe was read. */
	fvw_free(fvw_gallery_model(gallery, model));
	candidates.coverage =
		request->references != NULL
			? fvw_format("Each person of the gallery %s is listed once.", request->references)
			: fvw_take_value(fvw_gallery_call(gallery, "coverage", "", NULL));
	fvw_execute(gallery->connection, "COMMIT");

	if (PQntuples(candidates.rows) > 0)
	{
		const char *from = PQgetvalue(candidates.rows, 0, PQfnumber(candidates.rows, "rate_from"));

		candidates.has_rates = *from != '\0';
		candidates.is_calibrated = strcmp(from, "calibration") == 0;
		if (gallery->is_case)
			fvw_append(&candidates.coverage, " Logged as search %s.", search_of(&candidates));
	}
	return candidates;
}

void
fvw_log_sheet(const FvwGallery *gallery, const FvwCandidates *candidates, const char *path)
{
	if (!gallery->is_case || PQntuples(candidates->rows) == 0)
		return;

	FVW_AUTO char *file = logged_name(gallery, path);

	PQclear(fvw_select(gallery->connection, "SELECT casework_internal.log_sheet($1, $2)",
		search_of(candidates), file, NULL));
}
