/* A model's descriptor: a text file of "key = value" lines, which docs/models.md explains. */
#ifndef FACEVW_CLI_EXAMINE_DESCRIPTOR_H
#define FACEVW_CLI_EXAMINE_DESCRIPTOR_H

#include "cli/support/digest.h"
#include "footage/recogniser.h"

#define FVW_DESCRIPTOR_ENDING ".model"
#define FVW_DEFAULT_RECOGNISER "dlib"

typedef enum FvwModelKind
{
	FVW_RECOGNISER,
	FVW_DETECTOR,
	FVW_RUNTIME
} FvwModelKind;

/* The strings are from fvw_alloc. */
typedef struct FvwDescriptor
{
	char *path;
	char *name; /* the descriptor's file name, without its ending */
	FvwModelKind kind;
	char *file; /* the path of what it describes */
	char sha256[FVW_DIGEST_TEXT_SIZE];
	char *licence;

	/* Of a recogniser alone. */
	FvwRecogniser recogniser; /* without its network */
	char *identity;           /* under which its embeddings are stored */
} FvwDescriptor;

extern const char *const fvw_model_kinds[];

/* The descriptor must be freed even after a problem. */
extern bool fvw_descriptor_read(const char *path, FvwDescriptor *descriptor, FvwProblem *problem);
extern void fvw_descriptor_free(FvwDescriptor *descriptor);

#endif
