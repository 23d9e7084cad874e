/* facevw handover: a folder for a prosecutor or a court. The server writes its texts, and this its
 * pictures. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/host.h"
#include "cli/command.h"
#include "cli/examine/models.h"
#include "cli/export/excerpt.h"
#include "cli/export/original.h"
#include "cli/options.h"
#include "cli/server/gallery.h"
#include "cli/support/digest.h"
#include "cli/support/file.h"
#include "cli/support/message.h"
#include "cli/support/text.h"
#include "footage/bystanders.h"

#define USAGE                                                                                      \
	"Usage: facevw handover --case NAME --purpose TEXT --authorisation REF [OPTION]... DIR\n\n"    \
	"Writes a new folder about a person or a whole case: a report, the timeline, verdicts,\n"      \
	"coverage, original frames and clips, copies with other faces blurred, and a manifest.\n"

#define USUAL_MARGIN 2
#define MANIFEST "SHA256SUMS"

/* The columns of casework_internal.hand_over. A row without a source is a text file. */
enum
{
	ENTRY,
	NAME,
	CONTENT,
	SOURCE,
	SHA256,
	STREAM,
	TIME,
	START,
	END,
	SMALLEST_FACE
};

typedef struct HandOver
{
	const char *folder;
	const char *moved_to; /* a folder that may hold the sources, or NULL */
	double margin;
	const FvwNetwork *detector;
	PGresult *rows;
	int source; /* the descriptor of the current row's, or -1 */
	char *manifest;
} HandOver;

static double
number_in(const HandOver *hand_over, int row, int column)
{
	return strtod(PQgetvalue(hand_over->rows, row, column), NULL);
}

/* The rows of one source follow each other, so it is opened and hashed once for them all. */
static void
open_source(HandOver *hand_over, int row)
{
	const char *stored = PQgetvalue(hand_over->rows, row, SOURCE),
			   *sha256 = PQgetvalue(hand_over->rows, row, SHA256);

	if (row > 0 && strcmp(sha256, PQgetvalue(hand_over->rows, row - 1, SHA256)) == 0)
		return;

	FVW_AUTO char *name = fvw_original_name(stored);
	FVW_AUTO char *moved = hand_over->moved_to != NULL
							   ? fvw_format("%s/%s", hand_over->moved_to, fvw_file_name(name))
							   : NULL;

	if (hand_over->source >= 0)
		close(hand_over->source);
	hand_over->source =
		fvw_open_original(moved != NULL && access(moved, F_OK) == 0 ? moved : NULL, stored, sha256);
	if (hand_over->source < 0)
		fvw_fatal("an original is not at hand, so there is no hand-over; --sources names the "
				  "folder of files that have moved");
}

static void
make_folder(const char *parent, const char *name)
{
	FVW_AUTO char *path = fvw_format("%s/%s", parent, name);

	if (mkdir(path, 0777) != 0)
		fvw_fatal("cannot create \"%s\": %s", path, strerror(errno));
}

/* Writes the file unless bytes is NULL, and lists it in the manifest as it is on the disk. */
static void
add_file(HandOver *hand_over, const char *name, const void *bytes, size_t size)
{
	FVW_AUTO char *path = fvw_format("%s/%s", hand_over->folder, name);
	char digest[FVW_DIGEST_TEXT_SIZE];

	if (bytes != NULL)
		fvw_write_new_file(path, bytes, size);
	else
		fvw_say("%s", path);

	int descriptor = fvw_open_regular(path);

	if (descriptor < 0 || !fvw_digest_file(descriptor, digest))
		fvw_fatal("cannot read \"%s\": %s", path, strerror(errno));
	close(descriptor);
	fvw_append(&hand_over->manifest, "%s  %s\n", digest, name);
}

static void
add_copy(HandOver *hand_over, const FvwExcerpt *excerpt, const char *kind, int row,
	FvwPictureVisitor *visit, FvwBystanders *bystanders)
{
	int exhibit = (int) number_in(hand_over, row, NAME);
	FVW_AUTO char *png = fvw_format("%s/%d.png", kind, exhibit);
	FVW_AUTO char *mp4 = fvw_format("%s/%d.mp4", kind, exhibit);
	FVW_AUTO char *clip_path = fvw_format("%s/%s", hand_over->folder, mp4);
	FvwExcerptCopy copy = fvw_copy_excerpt(excerpt, clip_path, visit, bystanders);

	add_file(hand_over, png, copy.frame.bytes, copy.frame.size);
	if (copy.has_clip)
		add_file(hand_over, mp4, NULL, 0);
	fvw_free(copy.frame.bytes);
}

static int
next_integer(char **text)
{
	return (int) strtol(*text, text, 10);
}

/* Each line has a time, a box, and 1 for the subject. The faces are from fvw_alloc. */
static FvwKnownFace *
read_known_faces(char *lines, int *count)
{
	FvwKnownFace *faces = NULL;

	for (*count = 0; *lines != '\0'; lines += strcspn(lines, "\n") + 1)
	{
		faces = fvw_realloc(faces, (*count + 1) * sizeof(FvwKnownFace));

		FvwKnownFace *face = &faces[(*count)++];

		face->time = strtod(lines, &lines);
		face->box.left = next_integer(&lines);
		face->box.top = next_integer(&lines);
		face->box.width = next_integer(&lines);
		face->box.height = next_integer(&lines);
		face->is_subject = next_integer(&lines) == 1;
	}
	return faces;
}

static void
add_exhibit(HandOver *hand_over, int row)
{
	FvwBystanders bystanders = {hand_over->detector, number_in(hand_over, row, SMALLEST_FACE),
		{number_in(hand_over, row, START), number_in(hand_over, row, END)}};
	FVW_AUTO FvwKnownFace *known =
		read_known_faces(PQgetvalue(hand_over->rows, row, CONTENT), &bystanders.known_count);

	bystanders.known = known;
	open_source(hand_over, row);

	FvwExcerpt excerpt = {hand_over->source, (int) number_in(hand_over, row, STREAM),
		{bystanders.track.start - hand_over->margin, bystanders.track.end + hand_over->margin},
		number_in(hand_over, row, TIME)};

	add_copy(hand_over, &excerpt, "originals", row, fvw_bystanders_note, &bystanders);
	fvw_bystanders_follow_subject(&bystanders);
	add_copy(hand_over, &excerpt, "viewing", row, fvw_bystanders_blur, &bystanders);
	fvw_bystanders_free(&bystanders);
}

/* The manifest comes last, so a folder that has one is whole. */
static void
fill_folder(HandOver *hand_over, PGconn *connection)
{
	FVW_AUTO char *path = fvw_format("%s/" MANIFEST, hand_over->folder);
	char digest[FVW_DIGEST_TEXT_SIZE];

	make_folder(hand_over->folder, "originals");
	make_folder(hand_over->folder, "viewing");
	for (int row = 0; row < PQntuples(hand_over->rows); row++)
		if (PQgetisnull(hand_over->rows, row, SOURCE))
			add_file(hand_over, PQgetvalue(hand_over->rows, row, NAME),
				PQgetvalue(hand_over->rows, row, CONTENT),
				PQgetlength(hand_over->rows, row, CONTENT));
		else
			add_exhibit(hand_over, row);

	fvw_digest_bytes(hand_over->manifest, strlen(hand_over->manifest), digest);
	fvw_begin(connection, FVW_READ_WRITE);
	PQclear(fvw_select(connection, "SELECT casework_internal.log_manifest($1, $2)",
		PQgetvalue(hand_over->rows, 0, ENTRY), digest, NULL));
	fvw_execute(connection, "COMMIT");
	fvw_write_new_file(path, hand_over->manifest, strlen(hand_over->manifest));
	fvw_warn("watch the viewing copies before you pass them on: a face that the detector misses is "
			 "not blurred");
}

/* The hand-over is logged only once every original is at hand and the folder is there. */
static void
fetch_contents(HandOver *hand_over, const FvwGallery *gallery, const FvwCaseRequest *request,
	const char *person)
{
	FVW_AUTO char *margin = fvw_format("%g", hand_over->margin);

	fvw_begin(gallery->connection, FVW_READ_WRITE);
	hand_over->rows =
		fvw_gallery_call(gallery, "hand_over", person != NULL ? ", $2, $3, $4, $5" : ", $2, $3, $4",
			request->purpose, request->authorisation, margin, person, NULL);
	for (int row = 0; row < PQntuples(hand_over->rows); row++)
		if (!PQgetisnull(hand_over->rows, row, SOURCE))
			open_source(hand_over, row);
	if (mkdir(hand_over->folder, 0777) != 0)
		fvw_fatal(
			"cannot create \"%s\", so nothing was written: %s", hand_over->folder, strerror(errno));
	fvw_execute(gallery->connection, "COMMIT");
}

FvwExitCode
fvw_handover_command(int argc, char **argv)
{
	FvwLogin login = {NULL};
	FvwCaseRequest request = {NULL};
	FvwModelOptions given = {NULL};
	HandOver hand_over = {.source = -1};
	const char *person = NULL, *margin = NULL;
	const FvwOption options[] = {
		{"case", 0, "case to hand over from; logged", "NAME", &request.case_name},
		{"purpose", 0, "why, and to whom", "TEXT", &request.purpose},
		{"authorisation", 0, "reference of what permits it", "REF", &request.authorisation},
		{"person", 0, "only this person (default: the whole case)", "LABEL", &person},
		{"margin", 0, "length of clip on each side of a track (default: 2)", "SECONDS", &margin},
		{"sources", 0, "folder to which source files have moved", "DIR", &hand_over.moved_to},
		{"models", 0, "folder of the models", "DIR", &given.folder},
		{NULL},
	};
	int operand = fvw_parse_options(argc, argv, USAGE, options, &login);

	hand_over.margin = fvw_number_option(argv[0], "margin", margin, 0, 86400, USUAL_MARGIN);
	if (argc - operand != 1)
		fvw_usage_error(argv[0], "give exactly one new folder");
	if (request.case_name == NULL)
		fvw_usage_error(argv[0], "give --case, --purpose and --authorisation");
	fvw_check_case_request(argv[0], &request);
	hand_over.folder = argv[operand];

	PGconn *connection = fvw_connect(&login);
	FvwGallery gallery = fvw_gallery_find(connection, NULL, request.case_name);
	FvwModels *models = fvw_models_open(&given);

	hand_over.detector = models->finder.detector;
	fetch_contents(&hand_over, &gallery, &request, person);
	fill_folder(&hand_over, connection);
	if (hand_over.source >= 0)
		close(hand_over.source);
	fvw_free(hand_over.manifest);
	PQclear(hand_over.rows);
	fvw_models_close(models);
	fvw_free(gallery.name);
	PQfinish(connection);
	return FVW_EXIT_OK;
}
