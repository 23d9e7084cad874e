#include "cli/examine/models.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/host.h"
#include "cli/support/file.h"
#include "cli/support/message.h"
#include "cli/support/text.h"

#define SHARED_MODELS "/usr/local/share/facevw/models"
#define OWN_MODELS ".local/share/facevw/models"

/* Protocol Buffers, in which ONNX files are written, hold no more. */
#define MOST_MODEL_BYTES INT32_MAX

#define HOW_TO_INSTALL                                                                             \
	"\"facevw models install\" or, in the source folder, \"make models\" installs the models"

static char *
named_or_usual_folder(const char *given, bool (*is_own)(const char *own))
{
	const char *named = given != NULL ? given : getenv("FACEVW_MODELS"), *home = getenv("HOME");

	if (named != NULL && *named != '\0')
		return fvw_format("%s", named);

	char *own = fvw_format("%s/" OWN_MODELS, home != NULL ? home : "");

	if (is_own(own))
		return own;
	fvw_free(own);
	return fvw_format(SHARED_MODELS);
}

static bool
exists(const char *path)
{
	return access(path, F_OK) == 0;
}

static bool
exists_or_is_not_root(const char *path)
{
	return exists(path) || geteuid() != 0;
}

char *
fvw_model_folder(const char *given)
{
	return named_or_usual_folder(given, exists);
}

char *
fvw_model_folder_to_fill(const char *given)
{
	return named_or_usual_folder(given, exists_or_is_not_root);
}

glob_t
fvw_list_descriptors(const char *folder)
{
	FVW_AUTO char *pattern = NULL;
	glob_t paths = {0};

	/* The folder's name is no pattern, whatever it holds. */
	for (const char *next = folder; *next != '\0'; next++)
		fvw_append(&pattern, "%s%c", strchr("*?[\\", *next) != NULL ? "\\" : "", *next);
	fvw_append(&pattern, "/*" FVW_DESCRIPTOR_ENDING);
	glob(pattern, 0, NULL, &paths);
	return paths;
}

/* Returns the bytes, from fvw_alloc, or NULL unless they are the ones described. */
static void *
read_described(const FvwDescriptor *descriptor, size_t *size, FvwProblem *problem)
{
	int file = fvw_open_regular(descriptor->file);
	struct stat status;

	if (file < 0 || fstat(file, &status) != 0)
	{
		fvw_problem(problem, FVW_BAD_DATA, NULL, "%s", strerror(errno));
		return NULL;
	}

	size_t room = status.st_size <= MOST_MODEL_BYTES ? status.st_size : 0;
	char *bytes = fvw_alloc(room), digest[FVW_DIGEST_TEXT_SIZE];
	ssize_t part;

	for (*size = 0; (part = read(file, bytes + *size, room - *size)) > 0;)
		*size += part;
	close(file);
	fvw_digest_bytes(bytes, *size, digest);
	if (strcmp(digest, descriptor->sha256) == 0)
		return bytes;
	fvw_free(bytes);
	fvw_problem(problem, FVW_BAD_DATA, NULL, "%s",
		room < status.st_size ? "it is over the limit of 2 GB"
							  : "it is cut off, altered or another file, since its SHA-256 is not "
								"the one in its descriptor");
	return NULL;
}

static bool
is_whole(const FvwDescriptor *descriptor, FvwProblem *problem)
{
	size_t size;
	FVW_AUTO void *bytes = read_described(descriptor, &size, problem);

	return bytes != NULL;
}

static bool
fits_descriptor(FvwNetwork *network, const FvwDescriptor *descriptor, FvwProblem *problem)
{
	FvwRecogniser recogniser = descriptor->recogniser;
	FvwProblem cause;

	recogniser.network = network;
	return descriptor->kind != FVW_RECOGNISER || fvw_recogniser_check(&recogniser, &cause) ||
		   fvw_problem(problem, FVW_BAD_DATA, NULL,
			   "run as its descriptor says, on %d x %d pixels: %s", recogniser.side,
			   recogniser.side, cause.message);
}

static FvwNetwork *
load_network(const FvwDescriptor *descriptor, FvwProblem *problem)
{
	size_t size;
	FVW_AUTO void *bytes = read_described(descriptor, &size, problem);
	int outputs = descriptor->kind == FVW_DETECTOR ? FVW_DETECTOR_OUTPUTS : 1;
	FvwNetwork *network = bytes != NULL ? fvw_network_load(bytes, size, outputs, problem) : NULL;

	if (network == NULL || fits_descriptor(network, descriptor, problem))
		return network;
	fvw_network_free(network);
	return NULL;
}

bool
fvw_model_check(const FvwDescriptor *descriptor, FvwProblem *problem)
{
	if (descriptor->kind == FVW_RUNTIME)
		return is_whole(descriptor, problem);

	FvwNetwork *network = load_network(descriptor, problem);

	if (network == NULL)
		return false;
	fvw_network_free(network);
	return true;
}

/* A descriptor that began as a copy of another may have kept its "stored_as". */
bool
fvw_model_has_own_identity(const FvwDescriptor *descriptor, const char *folder, FvwProblem *problem)
{
	glob_t paths = fvw_list_descriptors(folder);
	bool is_own = true;

	for (size_t i = 0; is_own && descriptor->identity != NULL && i < paths.gl_pathc; i++)
	{
		FvwDescriptor other;
		FvwProblem unreadable;

		if (fvw_descriptor_read(paths.gl_pathv[i], &other, &unreadable) && other.identity != NULL &&
			strcmp(other.identity, descriptor->identity) == 0 &&
			strcmp(other.sha256, descriptor->sha256) != 0)
			is_own = fvw_problem(problem, FVW_BAD_DATA, NULL,
				"%s and %s are different models with one \"stored_as\", so their embeddings would "
				"be mixed; remove that line from the descriptor that it does not belong in",
				descriptor->name, other.name);
		fvw_descriptor_free(&other);
	}
	globfree(&paths);
	return is_own;
}

static FvwDescriptor
require_descriptor(const char *folder, const char *name, FvwModelKind kind)
{
	FVW_AUTO char *path = fvw_format("%s/%s" FVW_DESCRIPTOR_ENDING, folder, name);
	FvwDescriptor descriptor;
	FvwProblem problem;

	if (!fvw_descriptor_read(path, &descriptor, &problem))
		fvw_fatal("cannot read the model %s: %s%s", path, problem.message,
			exists(path) ? "" : ". " HOW_TO_INSTALL);
	if (descriptor.kind != kind)
		fvw_fatal("%s describes a %s, not a %s", path, fvw_model_kinds[descriptor.kind],
			fvw_model_kinds[kind]);
	return descriptor;
}

static void __attribute__((noreturn)) refuse(const char *file, const FvwProblem *problem)
{
	fvw_fatal("cannot use %s: %s", file, problem->message);
}

static FvwNetwork *
require_network(const FvwDescriptor *descriptor)
{
	FvwProblem problem;
	FvwNetwork *network = load_network(descriptor, &problem);

	if (network == NULL)
		refuse(descriptor->file, &problem);
	return network;
}

void
fvw_start_runtime(const char *folder, const char *provider)
{
	const char *library = getenv("FACEVW_ONNXRUNTIME");
	FvwDescriptor descriptor = {NULL};
	FvwProblem problem;

	if (library == NULL || *library == '\0')
	{
		descriptor = require_descriptor(folder, FVW_RUNTIME_NAME, FVW_RUNTIME);
		library = descriptor.file;
		if (!is_whole(&descriptor, &problem))
			refuse(library, &problem);
	}
	if (!fvw_runtime_load(library, provider != NULL ? provider : "cpu", &problem))
		refuse(library, &problem);
	fvw_descriptor_free(&descriptor);
}

FvwModels *
fvw_models_open(const FvwModelOptions *given)
{
	FvwModels *models = fvw_alloc(sizeof(FvwModels));

	*models = (FvwModels){fvw_model_folder(given->folder)};
	fvw_start_runtime(models->folder, given->provider);
	models->detector = require_descriptor(models->folder, FVW_DETECTOR_NAME, FVW_DETECTOR);
	models->finder.detector = require_network(&models->detector);
	return models;
}

/* A faulty descriptor of some other model must not stop the work. */
static FvwDescriptor
descriptor_of_stored(const char *folder, const char *stored)
{
	glob_t paths = fvw_list_descriptors(folder);
	FvwDescriptor descriptor;
	FvwProblem problem;

	for (size_t i = 0; i < paths.gl_pathc; i++)
	{
		if (!fvw_descriptor_read(paths.gl_pathv[i], &descriptor, &problem))
			fvw_warn("cannot read the model %s: %s", paths.gl_pathv[i], problem.message);
		else if (descriptor.kind == FVW_RECOGNISER && strcmp(descriptor.identity, stored) == 0)
		{
			globfree(&paths);
			return descriptor;
		}
		fvw_descriptor_free(&descriptor);
	}
	fvw_fatal("the gallery holds embeddings of the model %s, which is not in %s. Install it with "
			  "\"facevw models install\", or change the gallery with \"facevw models move\"",
		stored, folder);
}

void
fvw_models_choose(FvwModels *models, const char *name, const FvwGallery *gallery)
{
	FVW_AUTO char *stored = gallery != NULL ? fvw_gallery_model(gallery, NULL) : NULL;
	FvwProblem problem;

	if (models->finder.recogniser.network == NULL)
	{
		models->recogniser =
			name == NULL && stored != NULL
				? descriptor_of_stored(models->folder, stored)
				: require_descriptor(
					  models->folder, name != NULL ? name : FVW_DEFAULT_RECOGNISER, FVW_RECOGNISER);
		if (!fvw_model_has_own_identity(&models->recogniser, models->folder, &problem))
			refuse(models->recogniser.path, &problem);
		models->finder.recogniser = models->recogniser.recogniser;
		models->finder.recogniser.network = require_network(&models->recogniser);
	}
	if (gallery != NULL)
		fvw_free(fvw_gallery_model(gallery, models->recogniser.identity));
}

void
fvw_models_close(FvwModels *models)
{
	if (models->finder.recogniser.network != NULL)
		fvw_network_free(models->finder.recogniser.network);
	fvw_network_free(models->finder.detector);
	fvw_descriptor_free(&models->recogniser);
	fvw_descriptor_free(&models->detector);
	fvw_free(models->folder);
	fvw_free(models);
}
