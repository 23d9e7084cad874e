/* A job's record becomes the arguments of "facevw ingest", "export" or "handover". */
#include <errno.h>
#include <getopt.h>
#include <glib.h>
#include <string.h>
#include <zip.h>

#include "cli/command.h"
#include "cli/serve/folders.h"
#include "cli/serve/job.h"
#include "cli/support/text.h"
#include "cli/support/walk.h"

static void
add_option(GStrvBuilder *arguments, const char *name, const char *value)
{
	if (value != NULL)
		g_strv_builder_add(arguments, fvw_format("--%s=%s", name, value));
}

/* Only the options that are named here can come from a page, and none of them is a path. */
static GStrvBuilder *
start_arguments(const FvwJob *job, const char *command, const char *const *options)
{
	const FvwWorkbench *workbench = job->workbench;
	const char *case_name = fvw_text_in(job->record, "case_name");
	GStrvBuilder *arguments = g_strv_builder_new();

	if (workbench->table == NULL && case_name == NULL)
		fvw_fatal("the job names no case");
	g_strv_builder_add_many(arguments, command, "--no-password", NULL);
	add_option(arguments, "dbname", workbench->conninfo);
	add_option(arguments, workbench->table ? "table" : "case",
		workbench->table ? workbench->table : case_name);
	for (; *options != NULL; options++)
		add_option(
			arguments, *options, fvw_text_in(json_object_get(job->record, "options"), *options));
	return arguments;
}

static FvwExitCode
run(FvwExitCode (*command)(int, char **), GStrvBuilder *arguments)
{
	char **argv = g_strv_builder_end(arguments);

	/* This makes getopt forget the server's own options. */
	optind = 0;
	return command((int) g_strv_length(argv), argv);
}

/* A relative name is that of an upload. */
static char *
require_footage(const FvwJob *job, const char *name)
{
	char *path = name == NULL || *name == '/'
					 ? fvw_path_within(job->workbench->folders, name)
					 : fvw_path_within((char *[]){(char *) job->uploads, NULL},
						   fvw_format("%s/%s", job->uploads, name));

	if (path == NULL)
		fvw_fatal(
			"\"%s\" is not in a folder of yours; name its folder when you start \"facevw serve\"",
			name != NULL ? name : "");
	return path;
}

static FvwExitCode
ingest(const FvwJob *job)
{
	GStrvBuilder *arguments =
		start_arguments(job, "ingest", (const char *[]){"method", "min-face", "rate", NULL});
	const json_t *paths = json_object_get(job->record, "paths");
	const char *names = fvw_text_in(job->record, "names");
	GStrvBuilder *confines = g_strv_builder_new();

	/* A folder of evidence may hold links to anywhere on this machine. */
	g_strv_builder_addv(confines, (const char **) job->workbench->folders);
	g_strv_builder_add(confines, job->uploads);
	fvw_confine_links(g_strv_builder_end(confines));
	add_option(arguments, "models", job->workbench->models.folder);
	add_option(arguments, "model", job->workbench->models.recogniser);
	add_option(arguments, "provider", job->workbench->models.provider);
	if (names != NULL)
	{
		char *file = require_footage(job, names);

		add_option(arguments, "names", file);
		g_strv_builder_add(arguments, g_path_get_dirname(file));
	}
	else if (json_array_size(paths) > 0)
		for (size_t i = 0; i < json_array_size(paths); i++)
			g_strv_builder_add(
				arguments, require_footage(job, json_string_value(json_array_get(paths, i))));
	else if (g_file_test(job->uploads, G_FILE_TEST_IS_DIR))
		g_strv_builder_add(arguments, job->uploads);
	else
		fvw_fatal("no file has arrived; drop them again");
	return run(fvw_ingest_command, arguments);
}

typedef struct Packing
{
	zip_t *archive;
	const char *folder;
} Packing;

static void
pack_file(void *state, const char *name)
{
	const Packing *packing = state;
	zip_source_t *source =
		zip_source_file(packing->archive, fvw_format("%s/%s", packing->folder, name), 0, 0);
	zip_int64_t index = source != NULL ? zip_file_add(packing->archive, name, source, 0) : -1;

	if (index < 0 || zip_set_file_compression(packing->archive, index, ZIP_CM_STORE, 0) != 0)
		fvw_fatal("cannot pack %s: %s", name, zip_strerror(packing->archive));
}

/* A browser saves one file at a time, so what the command has written becomes an archive. */
static FvwExitCode
run_and_pack(const FvwJob *job, FvwExitCode (*command)(int, char **), GStrvBuilder *arguments)
{
	FvwJobPath folder = fvw_job_path(job, "files");

	fvw_remove_folder(folder.text);

	FvwExitCode code = run(command, arguments);
	Packing packing = {
		zip_open(fvw_job_path(job, "files.zip").text, ZIP_CREATE | ZIP_TRUNCATE, NULL),
		folder.text};

	if (packing.archive == NULL)
		fvw_fatal("cannot write an archive in %s: %s", job->folder, strerror(errno));
	fvw_walk(folder.text, &(FvwWalker){pack_file, .state = &packing});
	if (zip_close(packing.archive) != 0)
		fvw_fatal("cannot write an archive in %s: %s", job->folder, zip_strerror(packing.archive));
	fvw_remove_folder(folder.text);
	return code;
}

static FvwExitCode
export_track(const FvwJob *job)
{
	GStrvBuilder *arguments =
		start_arguments(job, "export", (const char *[]){"purpose", "authorisation", NULL});

	add_option(arguments, "output", fvw_job_path(job, "files").text);
	g_strv_builder_add_many(arguments, "--", fvw_text_in(job->record, "track"), NULL);
	return run_and_pack(job, fvw_export_command, arguments);
}

static FvwExitCode
hand_over(const FvwJob *job)
{
	GStrvBuilder *arguments = start_arguments(
		job, "handover", (const char *[]){"purpose", "authorisation", "person", NULL});

	add_option(arguments, "models", job->workbench->models.folder);
	g_strv_builder_add(arguments, fvw_job_path(job, "files").text);
	return run_and_pack(job, fvw_handover_command, arguments);
}

/* The process ends after this, so nothing here is freed. */
FvwExitCode
fvw_job_run_command(const FvwJob *job)
{
	const char *command = fvw_text_in(job->record, "command");

	if (g_strcmp0(command, "ingest") == 0)
		return ingest(job);
	if (g_strcmp0(command, "export") == 0)
		return export_track(job);
	if (g_strcmp0(command, "handover") == 0)
		return hand_over(job);
	fvw_fatal("the job names no command");
}
