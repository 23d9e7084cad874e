/* facevw models: lists, checks and installs the models, and moves a gallery to another. */
#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/host.h"
#include "cli/command.h"
#include "cli/examine/models.h"
#include "cli/examine/settings.h"
#include "cli/options.h"
#include "cli/support/file.h"
#include "cli/support/text.h"

#define USAGE                                                                                      \
	"Usage: facevw models [OPTION]... [ACTION]\n\n"                                                \
	"  list              shows what is installed; this is the default\n"                           \
	"  check             compares each file with its hash, and tries each model\n"                 \
	"  install           downloads ONNX Runtime, the detector and the default model\n"             \
	"  install PATH...   copies models from descriptors, or from folders of them\n"                \
	"  centre            prints the centre of --model, as a line for its descriptor\n"             \
	"  move              gives a table or a case the embeddings of --model\n"

#define PIECE_BYTES (1 << 30)

typedef bool Action(const FvwDescriptor *descriptor, const char *folder, FvwProblem *problem);

/* Returns the number of descriptors for which the action failed. Each has been named. */
static int
for_each(char **paths, size_t count, Action *action, const char *folder)
{
	int failures = 0;

	for (size_t i = 0; i < count; i++)
	{
		FvwDescriptor descriptor;
		FvwProblem problem;

		if (!fvw_descriptor_read(paths[i], &descriptor, &problem) ||
			!action(&descriptor, folder, &problem))
		{
			fvw_warn("%s: %s", paths[i], problem.message);
			failures++;
		}
		fvw_descriptor_free(&descriptor);
	}
	return failures;
}

static int
for_each_in(const char *source, Action *action, const char *folder)
{
	glob_t paths = fvw_list_descriptors(source);

	if (paths.gl_pathc == 0)
		fvw_fatal("%s holds no file NAME" FVW_DESCRIPTOR_ENDING "%s", source,
			source == folder ? "; \"facevw models install\" installs the models" : "");

	int failures = for_each(paths.gl_pathv, paths.gl_pathc, action, folder);

	globfree(&paths);
	return failures;
}

static bool
list(const FvwDescriptor *descriptor, const char *folder, FvwProblem *problem)
{
	if (access(descriptor->file, R_OK) != 0)
		return fvw_problem(
			problem, FVW_BAD_DATA, NULL, "%s: %s", descriptor->file, strerror(errno));
	fvw_say("%-14s %-11s %-13s%s%s", descriptor->name, fvw_model_kinds[descriptor->kind],
		descriptor->licence, descriptor->identity != NULL ? " stored as " : "",
		descriptor->identity != NULL ? descriptor->identity : "");
	return true;
}

static bool
is_sound(const FvwDescriptor *descriptor, FvwProblem *problem)
{
	FvwProblem cause;

	return fvw_model_check(descriptor, &cause) ||
		   fvw_problem(problem, FVW_BAD_DATA, NULL, "cannot use %s: %s",
			   fvw_file_name(descriptor->file), cause.message);
}

static bool
check(const FvwDescriptor *descriptor, const char *folder, FvwProblem *problem)
{
	if (!is_sound(descriptor, problem) || !fvw_model_has_own_identity(descriptor, folder, problem))
		return false;
	fvw_say("%s is in order.", descriptor->name);
	return true;
}

/* The copy gets its name only when it is whole. */
static void
copy_into(const char *folder, const char *source)
{
	FVW_AUTO char *target = fvw_format("%s/%s", folder, fvw_file_name(source));
	FVW_AUTO char *part = fvw_format("%s/.partXXXXXX", folder);
	int from = fvw_open_regular(source), to = from >= 0 ? mkstemp(part) : -1;
	ssize_t copied = to >= 0 ? 1 : -1;

	while (copied > 0)
		copied = sendfile(to, from, NULL, PIECE_BYTES);
	if (copied < 0 || fchmod(to, 0644) != 0 || close(to) != 0 || rename(part, target) != 0)
	{
		int error = errno;

		unlink(part);
		fvw_fatal("cannot copy %s to %s: %s", source, folder, strerror(error));
	}
	close(from);
}

/* A gallery may hold an installed recogniser's embeddings, so none is replaced by another. */
static bool
keeps_installed(const FvwDescriptor *descriptor, const char *folder, FvwProblem *problem)
{
	glob_t paths = fvw_list_descriptors(folder);
	FVW_AUTO char *file = fvw_format("%s/%s", folder, fvw_file_name(descriptor->file));
	bool is_harmless = true;

	for (size_t i = 0; is_harmless && i < paths.gl_pathc; i++)
	{
		FvwDescriptor old;

		if (fvw_descriptor_read(paths.gl_pathv[i], &old, problem))
		{
			if (strcmp(old.name, descriptor->name) != 0)
				is_harmless =
					strcmp(old.file, file) != 0 || strcmp(old.sha256, descriptor->sha256) == 0;
			else if (old.kind != descriptor->kind)
				is_harmless = false;
			else if (old.kind == FVW_RECOGNISER)
				is_harmless = strcmp(old.identity, descriptor->identity) == 0 &&
							  strcmp(old.sha256, descriptor->sha256) == 0;
		}
		if (!is_harmless)
			fvw_problem(problem, FVW_BAD_DATA, NULL,
				"it would replace the installed model %s with another; rename its files", old.name);
		fvw_descriptor_free(&old);
	}
	globfree(&paths);
	return is_harmless;
}

static bool
install(const FvwDescriptor *descriptor, const char *folder, FvwProblem *problem)
{
	if (!is_sound(descriptor, problem) || !keeps_installed(descriptor, folder, problem) ||
		!fvw_model_has_own_identity(descriptor, folder, problem))
		return false;
	if (g_mkdir_with_parents(folder, 0755) != 0)
		fvw_fatal("cannot create %s: %s", folder, strerror(errno));
	copy_into(folder, descriptor->file);
	copy_into(folder, descriptor->path);
	fvw_say("Installed %s in %s.", descriptor->name, folder);
	return true;
}

/* Models are tried before they are installed: with the runtime that comes along, if one does. */
static int
install_from(char **sources, const FvwModelOptions *given)
{
	FVW_AUTO char *folder = fvw_model_folder_to_fill(given->folder);
	FVW_AUTO char *usual = fvw_model_folder(given->folder);
	const char *with_runtime = usual;
	int failures = 0;

	for (char **source = sources; *source != NULL; source++)
	{
		FVW_AUTO char *runtime = fvw_format("%s/" FVW_RUNTIME_NAME FVW_DESCRIPTOR_ENDING, *source);

		if (access(*source, R_OK) != 0)
			fvw_fatal("cannot read %s: %s", *source, strerror(errno));
		if (access(runtime, F_OK) == 0)
			with_runtime = *source;
	}
	fvw_start_runtime(with_runtime, given->provider);
	/* A user's own folder hides the shared one, so a new one starts with the shared models. */
	if (with_runtime == usual && strcmp(folder, usual) != 0 &&
		g_file_test(usual, G_FILE_TEST_IS_DIR))
		failures = for_each_in(usual, install, folder);
	for (char **source = sources; *source != NULL; source++)
		failures += g_file_test(*source, G_FILE_TEST_IS_DIR) ? for_each_in(*source, install, folder)
															 : for_each(source, 1, install, folder);
	return failures;
}

static void __attribute__((noreturn)) download(const char *given)
{
	execl(FACEVW_INSTALLER, FACEVW_INSTALLER, fvw_model_folder_to_fill(given), NULL);
	fvw_fatal("cannot run " FACEVW_INSTALLER ": %s; in the source folder, run \"make models\"",
		strerror(errno));
}

static int
inspect(const FvwModelOptions *given, bool tries)
{
	FVW_AUTO char *folder = fvw_model_folder(given->folder);

	if (tries)
		fvw_models_close(fvw_models_open(given));
	fvw_say("In %s:", folder);
	return for_each_in(folder, tries ? check : list, folder);
}

static void
print_centre(const FvwModelOptions *given)
{
	FvwModels *models = fvw_models_open(given);
	const FvwRecogniser *recogniser = &models->finder.recogniser;
	double centre[FVW_MAX_EMBEDDING_SIZE];
	FVW_AUTO char *values = NULL;
	FvwProblem problem;

	fvw_models_choose(models, given->recogniser, NULL);
	if (!fvw_measure_centre(recogniser, centre, &problem))
		fvw_fatal("cannot use %s: %s", models->recogniser.file, problem.message);
	for (int i = 0; i < recogniser->dimensions; i++)
		fvw_append(&values, " %ld", lround(1000 * centre[i]));
	fvw_say("centre =%s", values);
	fvw_models_close(models);
}

static void
move(
	const FvwLogin *login, const char *table, const char *case_name, const FvwFootageOptions *given)
{
	int jobs = fvw_job_count("models", given);

	table = fvw_table_option("models", table, case_name);
	if (given->models.recogniser == NULL)
		fvw_usage_error("models", "name the model to move to with --model");

	FvwModels *models = fvw_models_open(&given->models);

	fvw_models_choose(models, given->models.recogniser, NULL);

	FvwGallery gallery = fvw_gallery_find(fvw_connect(login), table, case_name);

	fvw_move_gallery(&gallery, models, jobs);
	PQfinish(gallery.connection);
	fvw_free(gallery.name);
	fvw_models_close(models);
}

FvwExitCode
fvw_models_command(int argc, char **argv)
{
	FvwLogin login = {NULL};
	FvwFootageOptions given = {{NULL}};
	const char *table = NULL, *case_name = NULL;
	const FvwOption options[] = {
		FVW_MODEL_OPTIONS(given.models),
		{"table", 't', "table to move (default: frames)", "NAME", &table},
		{"case", 0, "case to move, in place of a table", "NAME", &case_name},
		{"jobs", 'j', "threads for a move (default: one a core)", "N", &given.jobs},
		{NULL},
	};
	char **operands = argv + fvw_parse_options(argc, argv, USAGE, options, &login);
	const char *action = *operands != NULL ? *operands++ : "list";
	int failures = 0;

	if (strcmp(action, "install") == 0 && *operands == NULL)
		download(given.models.folder);
	else if (strcmp(action, "install") == 0)
		failures = install_from(operands, &given.models);
	else if (*operands != NULL)
		fvw_usage_error(argv[0], "only \"install\" takes paths");
	else if (strcmp(action, "centre") == 0)
		print_centre(&given.models);
	else if (strcmp(action, "move") == 0)
		move(&login, table, case_name, &given);
	else if (strcmp(action, "list") == 0 || strcmp(action, "check") == 0)
		failures = inspect(&given.models, strcmp(action, "check") == 0);
	else
		fvw_usage_error(argv[0], "unknown action \"%s\"", action);
	return failures > 0 ? FVW_EXIT_BAD_INPUT : FVW_EXIT_OK;
}
