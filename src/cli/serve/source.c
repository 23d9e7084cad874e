#include "cli/serve/source.h"

#include <glib.h>
#include <math.h>

#include "cli/export/original.h"
#include "cli/serve/statement.h"
#include "cli/support/message.h"

static json_t *
show_source(const FvwRequest *request, const FvwGallery *gallery, FvwSpan span)
{
	static const char *const of_case[] = {"case_name", "purpose", "authorisation", "source", NULL},
							 *const of_table[] = {"sha256", NULL};
	json_t *arguments = json_pack("{s:f, s:f}", "from_seconds", span.start, "to_seconds", span.end);
	FvwStatement statement = {gallery->connection};

	for (const char *const *name = gallery->is_case ? of_case : of_table; *name != NULL; name++)
		json_object_set(arguments, *name, json_object_get(request->body, *name));
	fvw_statement_call(&statement, request->workbench->table, "show_source", arguments);

	PGresult *result = fvw_require_success(gallery->connection, fvw_statement_run(&statement));

	return json_loads(PQgetvalue(result, 0, 0), 0, NULL);
}

/* There is a row for each path under which the file was ingested. */
static int
open_original(const json_t *rows)
{
	for (size_t i = 0; i < json_array_size(rows); i++)
	{
		const json_t *row = json_array_get(rows, i);
		int descriptor =
			fvw_open_original(NULL, fvw_text_in(row, "path"), fvw_text_in(row, "source_sha256"));

		if (descriptor >= 0)
			return descriptor;
	}
	fvw_fatal("the original is not at hand. Put it back, or start \"facevw serve\" with the folder "
			  "that it has moved to; it must have its old name");
}

static int
stream_of(const FvwRequest *request, const json_t *faces)
{
	const json_t *chosen = request->body;

	for (size_t i = 0; i < json_array_size(faces); i++)
		if (g_strcmp0(fvw_text_in(json_array_get(faces, i), "track"),
				fvw_text_in(request->body, "track")) == 0)
			chosen = json_array_get(faces, i);
	return (int) fmin(fmax(fvw_number_in(chosen, "stream"), 1), INT16_MAX);
}

void
fvw_source_open(
	FvwSourcePart *part, const FvwRequest *request, const FvwGallery *gallery, FvwSpan span)
{
	fvw_begin(gallery->connection, FVW_READ_WRITE);

	json_t *rows = show_source(request, gallery, span);

	if (json_array_size(rows) == 0)
		fvw_fatal("this source was not ingested from a file, so only its faces can be shown");

	int descriptor = open_original(rows);

	fvw_execute(gallery->connection, "COMMIT");
	part->problem = (FvwProblem){.message = "the file has no such stream"};
	part->faces = json_object_get(json_array_get(rows, 0), "faces");
	part->video = fvw_video_open(descriptor, &part->facts, &part->problem);
	if (part->video == NULL || !fvw_video_start(part->video, stream_of(request, part->faces),
								   (FvwSpan){span.start, INFINITY}))
		fvw_fatal("the source cannot be shown: %s", part->problem.message);
}
