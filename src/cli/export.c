/* facevw export: from a track back to the evidence. */
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/host.h"
#include "cli/command.h"
#include "cli/members.h"
#include "cli/options.h"
#include "cli/server/gallery.h"
#include "cli/support/digest.h"
#include "cli/support/file.h"
#include "cli/support/message.h"
#include "cli/support/text.h"
#include "footage/clip.h"
#include "footage/video.h"
#include "image/png_writer.h"

#define USAGE                                                                                      \
	"Usage: facevw export [OPTION]... TRACK\n\n"                                                   \
	"Checks the SHA-256 of a track's source file, then writes the whole frame as\n"                \
	"TRACK.png, the clip around it as TRACK.mp4, and their origin as TRACK.json.\n"

#define USUAL_MARGIN 5
#define TIME_TOLERANCE 1e-5

enum
{
	SOURCE,
	SHA256,
	TIME,
	ORIGIN,
	STREAM
};

typedef struct Export
{
	int stream;
	double time;
	double margin;
	FvwWriter frame;  /* as a PNG */
	char *draft_path; /* of the clip, until it is whole */
	bool has_clip;
	double clip_start;
} Export;

/* Gives a row for each path under which the file was ingested, the first one first. Frame "0" is
 * the one that search shows. */
static PGresult *
find_frame(FvwGallery gallery, const char *track, const char *frame)
{
	PGresult *found = fvw_gallery_call(&gallery, "find_frame", ", $2, $3", track, frame, NULL);

	if (PQntuples(found) == 0)
		fvw_fatal("%s has no %s \"%s\"; \"facevw search\" gives the tracks' names", gallery.name,
			strcmp(frame, "0") == 0 ? "ingested track" : "such frame of track", track);
	fvw_free(gallery.name);
	return found;
}

/* The search of an archive for the member with a hash. */
typedef struct Sought
{
	const char *digest;
	int descriptor;
} Sought;

static void
keep_if_sought(void *state, const char *path, int descriptor)
{
	Sought *sought = state;
	char digest[FVW_DIGEST_TEXT_SIZE];

	if (sought->descriptor < 0 && fvw_digest_file(descriptor, digest) &&
		strcmp(digest, sought->digest) == 0)
		sought->descriptor = dup(descriptor);
}

static void
warn_of_member(void *state, const char *path, const char *why)
{
	fvw_warn("%s: %s", path, why);
}

/* The path of an archive's member leads on past a file. This opens that file, and cuts the path. */
static int
open_file_or_archive(char *path)
{
	int descriptor;

	while (
		(descriptor = fvw_open_regular(path)) < 0 && errno == ENOTDIR && strrchr(path, '/') != NULL)
		*strrchr(path, '/') = '\0';
	return descriptor;
}

/* Returns -1 after saying why the file is not the one that was ingested under the stored name. */
static int
open_verified(const char *given, const char *stored, const char *expected)
{
	char digest[FVW_DIGEST_TEXT_SIZE], *name = fvw_original_name(stored);
	char *path = fvw_format("%s", given != NULL ? given : name);
	int descriptor = open_file_or_archive(path);
	Sought sought = {expected, -1};

	if (descriptor >= 0 && fvw_is_zip(descriptor))
	{
		fvw_visit_members(
			path, descriptor, &(FvwMemberVisitor){keep_if_sought, warn_of_member, &sought, name});
		if (sought.descriptor < 0)
			fvw_warn("%s: has no member of that name whose SHA-256 hash is %s", path, expected);
	}
	else if (descriptor < 0 || !fvw_digest_file(descriptor, digest))
		fvw_warn("%s: cannot be read: %s", path, strerror(errno));
	else if (strcmp(digest, expected) != 0)
		fvw_warn("%s: has changed: its SHA-256 hash is %s, and was %s", path, digest, expected);
	else
		sought.descriptor = dup(descriptor);
	if (descriptor >= 0)
		close(descriptor);
	fvw_free(path);
	fvw_free(name);
	return sought.descriptor;
}

static int
open_source(const PGresult *found, const char *given)
{
	int descriptor = -1;

	for (int row = 0; descriptor < 0 && row < (given != NULL ? 1 : PQntuples(found)); row++)
		descriptor =
			open_verified(given, PQgetvalue(found, row, SOURCE), PQgetvalue(found, row, SHA256));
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

/* The frame goes into memory and the clip into its draft, since the frame may not turn up. */
static void
cut_pictures(Export *export, int descriptor)
{
	FvwVideoFacts facts;
	FvwProblem problem;
	FvwVideo *video = fvw_video_open(descriptor, &facts, &problem);
	FvwClip *clip = NULL;

	if (video == NULL)
		fvw_fatal("the source: %s", problem.message);

	FvwSpan range = {export->time - export->margin - TIME_TOLERANCE,
		export->time + export->margin + TIME_TOLERANCE};
	bool has_stream = fvw_video_start(video, export->stream, range);

	while (has_stream && fvw_video_next(video))
	{
		FvwImage picture;

		if (facts.time < range.start || !fvw_video_picture(video, &picture))
			continue;
		if (clip == NULL && !facts.is_photo)
		{
			clip =
				fvw_clip_start(export->draft_path, picture.width, picture.height, facts.frame_rate);
			export->clip_start = facts.time;
			export->has_clip = true;
		}
		if (clip != NULL)
			fvw_clip_add(clip, &picture, facts.time - export->clip_start);
		if (export->frame.size == 0 && fabs(facts.time - export->time) <= TIME_TOLERANCE)
			fvw_write_png(&picture, &export->frame);
		fvw_free(picture.pixels);
	}
	if (clip != NULL)
		fvw_clip_finish(clip);
	fvw_free(facts.unreadable);
	fvw_video_close(video);
}

static void
write_files(Export *export, const char *stem, int descriptor, const char *row)
{
	char *png = fvw_format("%s.png", stem), *mp4 = fvw_format("%s.mp4", stem);
	char *json = fvw_format("%s.json", stem);

	require_free_name(png);
	require_free_name(mp4);
	require_free_name(json);
	export->draft_path = fvw_format("%s.%d.part", mp4, (int) getpid());
	require_free_name(export->draft_path);
	cut_pictures(export, descriptor);
	if (export->frame.size == 0)
	{
		unlink(export->draft_path);
		fvw_fatal("the source has no frame at %.3f s, so nothing was written", export->time);
	}

	char *origin = fvw_format("{\"clip_start\": %.6f, \"frame\": %s}\n", export->clip_start, row);

	fvw_write_new_file(png, export->frame.bytes, export->frame.size);
	if (export->has_clip)
	{
		if (rename(export->draft_path, mp4) != 0)
			fvw_fatal("cannot write \"%s\": %s", mp4, strerror(errno));
		fvw_say("%s", mp4);
	}
	fvw_write_new_file(json, origin, strlen(origin));
	fvw_free(origin);
	fvw_free(export->frame.bytes);
	fvw_free(export->draft_path);
	fvw_free(json);
	fvw_free(mp4);
	fvw_free(png);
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
	const char *table = NULL, *folder = ".", *frame = NULL, *margin = NULL, *source = NULL,
			   *case_name = NULL;
	const FvwOption options[] = {
		{"table", 't', "table that holds the track (default: frames)", "NAME", &table},
		{"case", 0, "case that holds it, in place of a table", "NAME", &case_name},
		{"output", 'o', "folder to write to (default: the current one)", "DIR", &folder},
		{"frame", 0, "which stored frame (default: the one search shows)", "N", &frame},
		{"margin", 0, "length of clip on each side (default: 5)", "SECONDS", &margin},
		{"source", 0, "where the source file is now", "FILE", &source},
		{NULL},
	};
	int operand = fvw_parse_options(argc, argv, USAGE, options, &login);
	Export export = {
		.margin = fvw_number_option(argv[0], "margin", margin, 0, 86400, USUAL_MARGIN)};
	char *number = fvw_format("%d", fvw_count_option(argv[0], "frame", frame, INT16_MAX, 0));

	table = fvw_table_option(argv[0], table, case_name);
	if (argc - operand != 1)
		fvw_usage_error(argv[0], "give exactly one track");

	PGconn *connection = fvw_connect(&login);
	PGresult *found =
		find_frame(fvw_gallery_find(connection, table, case_name), argv[operand], number);

	PQfinish(connection);

	int descriptor = open_source(found, source);
	char *stem = stem_for(folder, argv[operand], frame);

	export.stream = (int) strtol(PQgetvalue(found, 0, STREAM), NULL, 10);
	export.time = strtod(PQgetvalue(found, 0, TIME), NULL);
	write_files(&export, stem, descriptor, PQgetvalue(found, 0, ORIGIN));
	fvw_free(stem);
	fvw_free(number);
	close(descriptor);
	PQclear(found);
	return FVW_EXIT_OK;
}
