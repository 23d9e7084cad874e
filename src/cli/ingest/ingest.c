/* facevw ingest: examines each file once, and hands what it finds to a gallery. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/host.h"
#include "cli/command.h"
#include "cli/examine/gaps.h"
#include "cli/examine/models.h"
#include "cli/examine/settings.h"
#include "cli/ingest/findings.h"
#include "cli/ingest/names.h"
#include "cli/ingest/record.h"
#include "cli/members.h"
#include "cli/options.h"
#include "cli/server/frame_table.h"
#include "cli/support/clutter.h"
#include "cli/support/file.h"
#include "cli/support/message.h"
#include "cli/support/progress.h"
#include "cli/support/text.h"
#include "cli/support/walk.h"
#include "footage/workers.h"

#define USAGE                                                                                      \
	"Usage: facevw ingest [OPTION]... PATH...\n\n"                                                 \
	"Finds the faces in videos and photos, follows them into tracks, and stores them\n"            \
	"ready for \"facevw search\". Folders and zip archives are read whole. A rerun adds\n"         \
	"only what is new.\n"

#define MEGABYTE 1e6

typedef struct Ingest
{
	FvwGallery gallery;
	FvwModels *models;
	FvwWorkers *workers;
	FvwExamineSettings settings;
	char *settings_json;
	const char *folder; /* that is being walked */
	size_t name_start;  /* in a path, of the name that the user gave */
	void (*visit)(struct Ingest *ingest, const char *path);
	double megabytes;
	long files;
	long tracks;
	long known_files;
	long erased_files;
	long faceless_files;
	long partial_files;
	long bad_files;
	long skipped_files;
} Ingest;

typedef struct File
{
	FvwExamination examination;
	Ingest *ingest;
	FvwFindings findings;
	int64_t size;
	double share_done;
	bool has_changed;
} File;

static void
advance_to(File *file, double share)
{
	if (share <= file->share_done)
		return;
	fvw_progress_advance((share - file->share_done) * file->size / MEGABYTE);
	file->share_done = share;
}

static void
show_progress(FvwExamination *examination)
{
	advance_to((File *) examination, examination->facts.share_read);
}

static void
keep_track(FvwExamination *examination, const FvwFaceTrack *track)
{
	fvw_findings_add_track(&((File *) examination)->findings, track, examination->stream);
}

static void
free_file(File *file)
{
	advance_to(file, 1);
	fvw_findings_free(&file->findings);
	fvw_free(file->examination.facts.unreadable);
	fvw_free(file);
}

static void
report(const File *file, FvwFileState state, int new_tracks)
{
	const FvwExamination *examination = &file->examination;
	const char *source = file->findings.source;
	Ingest *ingest = file->ingest;

	if (state == FVW_FILE_IS_KNOWN)
		ingest->known_files++;
	else if (state == FVW_FILE_WAS_ERASED)
		ingest->erased_files++;
	else if (examination->frames_examined == 0)
	{
		fvw_warn("%s: %s", source, examination->problem.message);
		ingest->bad_files++;
	}
	else
	{
		ingest->files++;
		ingest->tracks += new_tracks;
		ingest->partial_files += fvw_warn_of_gaps(source, &examination->facts);
		ingest->faceless_files += file->findings.tracks == 0;
		if (file->findings.tracks == 0)
			fvw_warn("%s: no face found in %ld frame%s (faces under %d pixels were not looked for)",
				source, examination->frames_examined, fvw_plural(examination->frames_examined),
				examination->smallest_face);
	}
}

static void
finish_file(FvwExamination *examination)
{
	File *file = (File *) examination;
	int new_tracks = 0;

	/* The hash would not be that of what was examined. */
	if (file->has_changed)
	{
		examination->frames_examined = file->findings.tracks = 0;
		*file->findings.digest = '\0';
		fvw_problem(&examination->problem, FVW_BAD_DATA, NULL,
			"changed while it was read; ingest it again when it is complete");
	}
	file->findings.record = fvw_record_json(examination, file->ingest->models, file->size);

	FvwFileState state = fvw_findings_store(&file->findings, &file->ingest->gallery, &new_tracks);

	report(file, state, new_tracks);
	free_file(file);
}

static File *
start_file(Ingest *ingest, const char *path)
{
	File *file = fvw_alloc(sizeof(File));

	*file = (File){{ingest->settings, keep_track, show_progress, finish_file}, ingest,
		{fvw_storable(path, fvw_takes_only_ascii(ingest->gallery.connection)),
			.settings = ingest->settings_json}};
	return file;
}

static void
refuse(File *file, const char *why)
{
	*file->findings.digest = '\0';
	fvw_problem(&file->examination.problem, FVW_BAD_DATA, NULL, "%s", why);
	finish_file(&file->examination);
}

static void
fail_to_read(File *file, int error)
{
	FVW_AUTO char *why = fvw_format("cannot be read: %s",
		error == ESPIPE  ? "not a regular file"
		: error == EXDEV ? "it is a link out of your folders; name its target's folder too"
						 : strerror(error));

	refuse(file, why);
}

static void
examine_open_file(File *file, int descriptor)
{
	Ingest *ingest = file->ingest;
	struct stat before, after;

	if (strlen(file->findings.source) > FVW_MAX_NAME_BYTES)
	{
		fail_to_read(file, ENAMETOOLONG);
		return;
	}
	if (fstat(descriptor, &before) != 0 || !fvw_digest_file(descriptor, file->findings.digest))
	{
		fail_to_read(file, errno);
		return;
	}
	file->size = before.st_size;

	FvwFileState state = fvw_findings_check(&file->findings, &ingest->gallery);

	if (state != FVW_FILE_IS_NEW)
	{
		report(file, state, 0);
		free_file(file);
		return;
	}
	fvw_examine(ingest->workers, descriptor, &file->examination);
	file->has_changed = fstat(descriptor, &after) != 0 || after.st_size != before.st_size ||
						after.st_mtim.tv_sec != before.st_mtim.tv_sec ||
						after.st_mtim.tv_nsec != before.st_mtim.tv_nsec;
}

static void
ingest_source(void *state, const char *path, int descriptor)
{
	Ingest *ingest = state;

	if (fvw_is_clutter(path + ingest->name_start, descriptor))
		ingest->skipped_files++;
	else
		examine_open_file(start_file(ingest, path), descriptor);
}

static void
refuse_member(void *state, const char *path, const char *why)
{
	refuse(start_file(state, path), why);
}

static void
ingest_file(Ingest *ingest, const char *path)
{
	int descriptor = fvw_open_regular(path), error = errno;

	if (descriptor < 0)
	{
		fail_to_read(start_file(ingest, path), error);
		return;
	}
	if (fvw_is_zip(descriptor))
		fvw_visit_members(
			path, descriptor, &(FvwMemberVisitor){ingest_source, refuse_member, ingest});
	else
		ingest_source(ingest, path, descriptor);
	close(descriptor);
}

static void
measure_file(Ingest *ingest, const char *path)
{
	struct stat status;

	if (stat(path, &status) == 0)
		ingest->megabytes += status.st_size / MEGABYTE;
}

static void
visit_in_folder(void *state, const char *path)
{
	Ingest *ingest = state;
	FVW_AUTO char *whole =
		fvw_format("%s/%s", strcmp(ingest->folder, "/") == 0 ? "" : ingest->folder, path);

	ingest->visit(ingest, whole);
}

static void
note_unreadable(void *state, const char *path, int error)
{
	Ingest *ingest = state;
	FVW_AUTO char *whole = fvw_format("%s/%s", ingest->folder, path);

	if (ingest->visit == ingest_file)
		fail_to_read(start_file(ingest, whole), error);
}

static void
visit_all(Ingest *ingest, char **paths, void (*visit)(Ingest *, const char *))
{
	ingest->visit = visit;
	for (; *paths != NULL; paths++)
	{
		char *real = realpath(*paths, NULL);
		struct stat status;

		ingest->folder = real;
		ingest->name_start = real != NULL ? strrchr(real, '/') - real : 0;
		if (real != NULL && stat(real, &status) == 0 && S_ISDIR(status.st_mode))
			fvw_walk(real, &(FvwWalker){visit_in_folder, NULL, note_unreadable, ingest});
		else if (real != NULL)
			visit(ingest, real);
		else if (visit == ingest_file)
		{
			/* No record: a mistyped name is not a file, and an address may hold a password. */
			fvw_warn("%s: cannot be read: %s (only local files are)", *paths, strerror(errno));
			ingest->bad_files++;
		}
		free(real);
	}
}

static FvwExitCode
summarise(const Ingest *ingest)
{
	fvw_say("Ingested %ld track%s from %ld file%s into %s%s "
			"(%ld already there, %ld without a face, %ld read in part, %ld unreadable).",
		ingest->tracks, fvw_plural(ingest->tracks), ingest->files, fvw_plural(ingest->files),
		ingest->gallery.is_case ? "case " : "", ingest->gallery.name, ingest->known_files,
		ingest->faceless_files, ingest->partial_files, ingest->bad_files);
	if (ingest->skipped_files > 0)
		fvw_say("Skipped %ld file%s that systems leave beside photos.", ingest->skipped_files,
			fvw_plural(ingest->skipped_files));
	if (ingest->erased_files > 0)
		fvw_say(
			"Kept out: %ld erased file%s.", ingest->erased_files, fvw_plural(ingest->erased_files));
	return ingest->partial_files + ingest->bad_files + ingest->erased_files > 0 ||
				   ingest->files + ingest->known_files == 0
			   ? FVW_EXIT_BAD_INPUT
			   : FVW_EXIT_OK;
}

FvwExitCode
fvw_ingest_command(int argc, char **argv)
{
	FvwLogin login = {NULL};
	FvwFootageOptions given = {NULL};
	const char *table = NULL, *case_name = NULL, *method = NULL, *names_file = NULL;
	const FvwOption options[] = {
		{"table", 't', "table to fill (default: frames)", "NAME", &table},
		{"case", 0, "case to add to, in place of a table", "NAME", &case_name},
		{"method", 0, "embedding (default), or a pixel method such as lbp", "NAME", &method},
		{"names", 0, "CSV file that names a folder's photos, for a reference gallery", "FILE",
			&names_file},
		FVW_FOOTAGE_OPTIONS(given),
		{NULL},
	};
	char **paths = argv + fvw_parse_options(argc, argv, USAGE, options, &login);
	Ingest ingest = {.settings = fvw_examine_settings(argv[0], &given)};
	int jobs = fvw_job_count(argv[0], &given);

	table = fvw_table_option(argv[0], table, case_name);
	if (*paths == NULL)
		fvw_usage_error(argv[0], "give at least one file or folder");
	if (names_file != NULL && (case_name == NULL || paths[1] != NULL))
		fvw_usage_error(argv[0], "--names needs a reference gallery in --case, and one folder");

	FvwNames names = {NULL};

	if (names_file != NULL)
	{
		if (!fvw_names_read(&names, names_file, *paths))
			fvw_fatal("nothing was loaded");
		paths = (char **) names.paths->pdata;
	}

	ingest.models = fvw_models_open(&given.models);

	PGconn *connection = fvw_connect(&login);
	FVW_AUTO char *quoted = fvw_quote_table_name(connection, table);

	/* A bad model must leave nothing behind, so only one that the gallery chooses is loaded later.
	 */
	if (given.models.recogniser != NULL ||
		(case_name == NULL && fvw_find_table(connection, quoted) == InvalidOid))
		fvw_models_choose(ingest.models, given.models.recogniser, NULL);
	ingest.gallery = fvw_gallery_open(connection, table, case_name, method);
	if (names_file != NULL)
		fvw_require_references(&ingest.gallery);
	fvw_models_choose(ingest.models, given.models.recogniser, &ingest.gallery);
	ingest.settings_json = fvw_settings_json(&ingest.settings);
	if (fvw_progress_is_visible())
		visit_all(&ingest, paths, measure_file);
	fvw_progress_start(ingest.megabytes, "MB");

	ingest.workers = fvw_examiners_start(&ingest.models->finder, jobs);
	visit_all(&ingest, paths, ingest_file);
	fvw_workers_finish(ingest.workers);

	FvwExitCode code = summarise(&ingest);

	if (names_file != NULL)
	{
		if (!fvw_names_store(&names, &ingest.gallery))
			code = FVW_EXIT_BAD_INPUT;
		fvw_names_free(&names);
	}
	fvw_free(ingest.gallery.name);
	PQfinish(connection);
	fvw_models_close(ingest.models);
	fvw_free(ingest.settings_json);
	return code;
}
