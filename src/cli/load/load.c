/* facevw load: decides which files make a track. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/host.h"
#include "cli/command.h"
#include "cli/load/loader.h"
#include "cli/options.h"
#include "cli/server/gallery.h"
#include "cli/support/message.h"
#include "cli/support/progress.h"
#include "cli/support/text.h"
#include "cli/support/walk.h"

#define USAGE                                                                                      \
	"Usage: facevw load [OPTION]... DIR\n\n"                                                       \
	"Copies the PNG and JPEG face crops below DIR into a table, which is created if\n"             \
	"missing. A track is a folder, named by its path below DIR. A rerun adds only\n"               \
	"what is new.\n"

typedef struct Load
{
	char *root;
	bool stills;
	FvwLoader *loader;
	FvwLoadTotals totals;
	long erased_frames;
} Load;

static void
count_file(void *count, const char *path)
{
	++*(long *) count;
}

static void
add_file(void *state, const char *path)
{
	Load *load = state;

	fvw_loader_add_file(load->loader, path);
	if (load->stills)
		fvw_loader_end_track(load->loader, path);
}

static void
end_folder(void *state, const char *path)
{
	Load *load = state;

	if (*path != '\0')
	{
		fvw_loader_end_track(load->loader, path);
		return;
	}

	const char *name = fvw_file_name(load->root);

	if (fvw_loader_end_track(load->loader, *name != '\0' ? name : load->root) > 1)
		fvw_warn("the images directly in %s count as one track; --stills makes a track of each",
			load->root);
	/* A subfolder may bear the same name, and the names in a batch must differ. */
	fvw_loader_flush(load->loader);
}

static void
report_unreadable(void *state, const char *path, int error)
{
	Load *load = state;

	fvw_warn("%s: cannot be read: %s", *path != '\0' ? path : load->root, strerror(error));
	load->totals.bad_files++;
}

static void
load_folder(Load *load, const FvwFrameTable *table)
{
	long files = 0;

	if (fvw_progress_is_visible())
		fvw_walk(load->root, &(FvwWalker){count_file, .state = &files});
	fvw_progress_start(files, "files");

	load->loader = fvw_loader_start(table, &load->totals);
	fvw_walk(load->root, &(FvwWalker){add_file, end_folder, report_unreadable, load});
	fvw_loader_finish(load->loader);
}

/* The totals then tell what was new to the case. */
static void
move_into_case(const FvwGallery *gallery, const char *source, Load *load)
{
	FvwLoadTotals *totals = &load->totals;
	long staged = totals->frames;

	fvw_begin(gallery->connection, FVW_READ_WRITE);

	PGresult *added = fvw_gallery_call(
		gallery, "add_file", ", jsonb_build_object('source', $2::text)", source, NULL);

	totals->tracks = strtol(PQgetvalue(added, 0, 0), NULL, 10);
	totals->frames = strtol(PQgetvalue(added, 0, 1), NULL, 10);
	load->erased_frames = strtol(PQgetvalue(added, 0, 2), NULL, 10);
	totals->stored_before += staged - totals->frames - load->erased_frames;
	if (load->erased_frames > 0)
		fvw_warn("a part or all of %s %s", load->root, PQgetvalue(added, 0, 3));
	PQclear(added);
	fvw_execute(gallery->connection, "COMMIT");
}

static FvwExitCode
summarise(const Load *load, const char *case_name, const FvwFrameTable *table)
{
	const FvwLoadTotals *totals = &load->totals;

	fvw_say("Loaded %ld frame%s of %ld track%s into %s%s "
			"(%ld already there, %ld bad, %ld other file%s skipped).",
		totals->frames, fvw_plural(totals->frames), totals->tracks, fvw_plural(totals->tracks),
		case_name != NULL ? "case " : "", case_name != NULL ? case_name : table->name,
		totals->stored_before, totals->bad_files, totals->other_files,
		fvw_plural(totals->other_files));
	if (load->erased_frames > 0)
	{
		fvw_say("Kept out: %ld frame%s of erased tracks.", load->erased_frames,
			fvw_plural(load->erased_frames));
		return FVW_EXIT_BAD_INPUT;
	}
	if (totals->frames + totals->stored_before == 0)
	{
		fvw_warn("no usable PNG or JPEG image in %s", load->root);
		return FVW_EXIT_BAD_INPUT;
	}
	return totals->bad_files > 0 ? FVW_EXIT_BAD_INPUT : FVW_EXIT_OK;
}

FvwExitCode
fvw_load_command(int argc, char **argv)
{
	Load load = {NULL};
	FvwLogin login = {NULL};
	const char *table_name = NULL, *case_name = NULL, *source = NULL;
	const FvwOption options[] = {
		{"table", 't', "table to fill (default: frames)", "NAME", &table_name},
		{"case", 0, "case to add to, in place of a table", "NAME", &case_name},
		{"source", 0, "the folder's name in the case (default: its path)", "NAME", &source},
		{"stills", 0, "make a track of each file", .flag = &load.stills},
		{NULL},
	};
	int operand = fvw_parse_options(argc, argv, USAGE, options, &login);

	table_name = fvw_table_option(argv[0], table_name, case_name);
	if (argc - operand != 1)
		fvw_usage_error(argv[0], "give exactly one folder");
	if (source != NULL && case_name == NULL)
		fvw_usage_error(argv[0], "--source needs --case");

	const char *folder = argv[operand];

	load.root = realpath(folder, NULL);
	if (load.root == NULL)
		fvw_fatal("cannot open folder \"%s\": %s", folder, strerror(errno));

	/* libpq may be given files by relative paths, so it connects before the directory changes. */
	PGconn *connection = fvw_connect(&login);

	if (chdir(load.root) != 0)
		fvw_fatal("cannot open folder \"%s\": %s", folder, strerror(errno));

	FvwGallery gallery = {NULL};

	if (case_name != NULL)
	{
		gallery = fvw_gallery_open(connection, NULL, case_name, NULL);
		fvw_stage_faces(connection);
	}

	FvwFrameTable table =
		fvw_frame_table_open(connection, case_name != NULL ? FVW_STAGED_FACES : table_name);

	load_folder(&load, &table);
	if (case_name != NULL)
	{
		FVW_AUTO char *name = fvw_storable(source != NULL ? source : load.root, table.ascii_only);

		move_into_case(&gallery, name, &load);
		fvw_free(gallery.name);
	}

	FvwExitCode code = summarise(&load, case_name, &table);

	fvw_free(table.name);
	PQfinish(connection);
	free(load.root);
	return code;
}
