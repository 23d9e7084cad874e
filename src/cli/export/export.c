/* facevw export: from a track back to the evidence. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/host.h"
#include "cli/command.h"
#include "cli/export/excerpt.h"
#include "cli/export/original.h"
#include "cli/options.h"
#include "cli/server/gallery.h"
#include "cli/support/file.h"
#include "cli/support/message.h"
#include "cli/support/text.h"

#define USAGE                                                                                      \
	"Usage: facevw export [OPTION]... TRACK\n\n"                                                   \
	"Checks the SHA-256 of a track's source file, then writes the whole frame as\n"                \
	"TRACK.png, the clip around it as TRACK.mp4, and their origin as TRACK.json.\n"

#define USUAL_MARGIN 5

enum
{
	SOURCE,
	SHA256,
	TIME,
	ORIGIN,
	STREAM
};

/* Gives a row for each path under which the file was ingested, the first one first. Frame "0" is
 * the one that search shows. */
static PGresult *
find_frame(FvwGallery gallery, const FvwCaseRequest *request, const char *track, const char *frame,
	double margin)
{
	FVW_AUTO char *seconds = fvw_format("%g", margin);
	PGresult *found = fvw_gallery_call(&gallery, "find_frame",
		gallery.is_case ? ", $2, $3, $4, $5, $6" : ", $2, $3", track, frame, request->purpose,
		request->authorisation, seconds, NULL);

	if (PQntuples(found) == 0)
		fvw_fatal("%s has no %s \"%s\"; \"facevw search\" gives the tracks' names", gallery.name,
			strcmp(frame, "0") == 0 ? "ingested track" : "such frame of track", track);
	fvw_free(gallery.name);
	return found;
}

static int
open_source(const PGresult *found, const char *given)
{
	int descriptor = -1;

	for (int row = 0; descriptor < 0 && row < (given != NULL ? 1 : PQntuples(found)); row++)
		descriptor = fvw_open_original(
			given, PQgetvalue(found, row, SOURCE), PQgetvalue(found, row, SHA256));
	if (descriptor < 0)
		fvw_fatal("the original is not at hand, so nothing was written; --source gives its path");
	return descriptor;
}

/* Before any is written, so that a refusal leaves nothing. */
static void
require_free_name(const char *path)
{
	struct stat status;

	if (lstat(path, &status) == 0)
		fvw_fatal("\"%s\" exists, so nothing was written", path);
}

/* Only the frames that 0.1.0 ingested have no quality. */
static bool
is_from_first_release(PGconn *connection, const char *row)
{
	return fvw_take_number(fvw_select(connection,
			   "SELECT ($1::jsonb ->> 'face_quality' IS NULL)::integer", row, NULL)) == 1;
}

/* A case's export is logged by the open transaction, which commits once nothing stands in its way.
 */
static void
write_files(PGconn *connection, const FvwExcerpt *excerpt, const char *stem, const char *row)
{
	FVW_AUTO char *png = fvw_format("%s.png", stem);
	FVW_AUTO char *mp4 = fvw_format("%s.mp4", stem);
	FVW_AUTO char *json = fvw_format("%s.json", stem);
	FVW_AUTO char *draft = fvw_format("%s.%d.part", mp4, (int) getpid());

	require_free_name(png);
	require_free_name(mp4);
	require_free_name(json);
	require_free_name(draft);

	bool is_old = is_from_first_release(connection, row);

	fvw_execute(connection, "COMMIT");

	FvwExcerptCopy copy = fvw_copy_excerpt(excerpt, draft, NULL, NULL);
	FVW_AUTO char *origin =
		fvw_format("{\"clip_start\": %.6f, \"frame\": %s}\n", copy.clip_start, row);

	fvw_write_new_file(png, copy.frame.bytes, copy.frame.size);
	if (copy.has_clip)
	{
		if (rename(draft, mp4) != 0)
			fvw_fatal("cannot write \"%s\": %s", mp4, strerror(errno));
		fvw_say("%s", mp4);
	}
	fvw_write_new_file(json, origin, strlen(origin));
	if (is_old && copy.is_irregular)
		fvw_warn("version 0.1.0 gave wrong times to some raw or damaged videos such as this, so "
				 "check that \"%s\" shows the face; a new ingest adds the track at its true time",
			png);
	fvw_free(copy.frame.bytes);
}

/* A track may have been renamed to anything, and must not choose the folder. */
static char *
stem_for(const char *folder, const char *track, const char *frame)
{
	char *stem = fvw_format("%s/%s%s%s", folder, track, frame ? "-" : "", frame ? frame : "");

	for (char *next = stem + strlen(folder) + 1; *next != '\0'; next++)
		if (!isalnum((unsigned char) *next) && *next != '-')
			*next = '_';
	if (mkdir(folder, 0777) != 0 && errno != EEXIST)
		fvw_fatal("cannot create \"%s\": %s", folder, strerror(errno));
	return stem;
}

FvwExitCode
fvw_export_command(int argc, char **argv)
{
	FvwLogin login = {NULL};
	FvwCaseRequest request = {NULL};
	const char *table = NULL, *folder = ".", *frame = NULL, *margin = NULL, *source = NULL;
	const FvwOption options[] = {
		{"table", 't', "table that holds the track (default: frames)", "NAME", &table},
		{"case", 0, "case that holds it, in place of a table; logged", "NAME", &request.case_name},
		{"purpose", 0, "why it leaves the case", "TEXT", &request.purpose},
		{"authorisation", 0, "reference of what permits it", "REF", &request.authorisation},
		{"output", 'o', "folder to write to (default: the current one)", "DIR", &folder},
		{"frame", 0, "which stored frame (default: the one search shows)", "N", &frame},
		{"margin", 0, "length of clip on each side (default: 5)", "SECONDS", &margin},
		{"source", 0, "where the source file is now", "FILE", &source},
		{NULL},
	};
	int operand = fvw_parse_options(argc, argv, USAGE, options, &login);
	double seconds = fvw_number_option(argv[0], "margin", margin, 0, 86400, USUAL_MARGIN);
	FVW_AUTO char *number =
		fvw_format("%d", fvw_count_option(argv[0], "frame", frame, INT16_MAX, 0));

	table = fvw_table_option(argv[0], table, request.case_name);
	if (argc - operand != 1)
		fvw_usage_error(argv[0], "give exactly one track");
	fvw_check_case_request(argv[0], &request);

	PGconn *connection = fvw_connect(&login);
	FvwGallery gallery = fvw_gallery_find(connection, table, request.case_name);

	fvw_begin(connection, gallery.is_case ? FVW_READ_WRITE : FVW_ONE_SNAPSHOT);

	PGresult *found = find_frame(gallery, &request, argv[operand], number, seconds);
	double time = strtod(PQgetvalue(found, 0, TIME), NULL);
	FvwExcerpt excerpt = {open_source(found, source),
		(int) strtol(PQgetvalue(found, 0, STREAM), NULL, 10), {time - seconds, time + seconds},
		time};
	FVW_AUTO char *stem = stem_for(folder, argv[operand], frame);

	write_files(connection, &excerpt, stem, PQgetvalue(found, 0, ORIGIN));
	close(excerpt.descriptor);
	PQclear(found);
	PQfinish(connection);
	return FVW_EXIT_OK;
}
