/* The folder of models: finding them, checking that they are what they claim, and loading them. */
#ifndef FACEVW_CLI_EXAMINE_MODELS_H
#define FACEVW_CLI_EXAMINE_MODELS_H

#include <glob.h>

#include "cli/examine/descriptor.h"
#include "cli/server/gallery.h"
#include "footage/finder.h"

#define FVW_RUNTIME_NAME "onnxruntime"
#define FVW_DETECTOR_NAME "yunet"

/* As given; NULL if not. */
typedef struct FvwModelOptions
{
	const char *folder;
	const char *recogniser;
	const char *provider;
} FvwModelOptions;

/* Entries for a list of FvwOption. */
/* clang-format off */
#define FVW_MODEL_OPTIONS(given) \
	{"models", 0, "folder of the models", "DIR", &(given).folder}, \
	{"model", 0, "recogniser (default: the gallery's, or dlib)", "NAME", &(given).recogniser}, \
	{"provider", 0, "cpu (default); untested: cuda, tensorrt, rocm, migraphx", "NAME", &(given).provider}
/* clang-format on */

typedef struct FvwModels
{
	char *folder;
	FvwDescriptor detector;
	FvwDescriptor recogniser;
	FvwFinder finder;
} FvwModels;

/* The folder that is read, and the one that is installed into. Both are from fvw_alloc. */
extern char *fvw_model_folder(const char *given);
extern char *fvw_model_folder_to_fill(const char *given);

/* The paths of a folder's descriptors, in order. The caller passes them to globfree. */
extern glob_t fvw_list_descriptors(const char *folder);

/* Loads ONNX Runtime: the library that FACEVW_ONNXRUNTIME names, or else the folder's. */
extern void fvw_start_runtime(const char *folder, const char *provider);

/* Checks a file against its hash. It also tries a network, so the runtime must be started. */
extern bool fvw_model_check(const FvwDescriptor *descriptor, FvwProblem *problem);

/* False if the folder has a model with other weights whose embeddings are stored under one name. */
extern bool fvw_model_has_own_identity(
	const FvwDescriptor *descriptor, const char *folder, FvwProblem *problem);

/*
 * These end the program on failure. The first loads the runtime and the detector. The second loads
 * the recogniser that is named, which must be the gallery's if one is given. Without a name it
 * loads the gallery's, or the default for an empty one. A second call only checks the gallery.
 */
extern FvwModels *fvw_models_open(const FvwModelOptions *given);
extern void fvw_models_choose(FvwModels *models, const char *name, const FvwGallery *gallery);

/* To the recogniser that has been chosen. Ends the program on failure; a new call goes on. */
extern void fvw_move_gallery(const FvwGallery *gallery, const FvwModels *models, int jobs);

extern void fvw_models_close(FvwModels *models);

#endif
