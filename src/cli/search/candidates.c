/* Fetches the candidates from a gallery. */
#include "cli/search/candidates.h"

#include <string.h>

#include "base/host.h"
#include "cli/support/digest.h"
#include "cli/support/text.h"

#define PROBE ", decode($2, 'base64'), ARRAY(SELECT one::real[] FROM unnest($3::text[]) one), $4"

FvwCandidates
fvw_fetch_candidates(const FvwGallery *gallery, const FvwCaseRequest *request,
	const FvwProbe *probe, const char *model, int count)
{
	char *image = fvw_base64(probe->image.bytes, probe->image.size);
	char *limit = fvw_format("%d", count);
	FvwCandidates candidates = {NULL};

	/* A case's search is logged, and commits before anything is shown. */
	fvw_begin(gallery->connection, gallery->is_case ? FVW_READ_WRITE : FVW_ONE_SNAPSHOT);
	candidates.rows =
		fvw_gallery_call(gallery, "search_gallery", gallery->is_case ? PROBE ", $5, $6" : PROBE,
			image, probe->embeddings, limit, request->purpose, request->authorisation, NULL);
	/* The gallery may have moved to another model while the probe was read. */
	fvw_free(fvw_gallery_model(gallery, model));
	candidates.coverage = fvw_take_value(fvw_gallery_call(gallery, "coverage", "", NULL));
	fvw_execute(gallery->connection, "COMMIT");

	if (PQntuples(candidates.rows) > 0)
	{
		const char *from = PQgetvalue(candidates.rows, 0, PQfnumber(candidates.rows, "rate_from"));

		candidates.has_rates = *from != '\0';
		candidates.is_calibrated = strcmp(from, "calibration") == 0;
		if (gallery->is_case)
			fvw_append(&candidates.coverage, " Logged as search %s.",
				PQgetvalue(candidates.rows, 0, PQfnumber(candidates.rows, "search")));
	}
	fvw_free(limit);
	fvw_free(image);
	return candidates;
}
