/* Visits the files below a folder, in natural order. */
#ifndef FACEVW_CLI_SUPPORT_WALK_H
#define FACEVW_CLI_SUPPORT_WALK_H

#include <stdbool.h>

/* Paths are relative to the root, whose own path is "". Any callback may be NULL. */
typedef struct FvwWalker
{
	/* Each regular file. A folder's files come together, before those of its subfolders. */
	void (*file)(void *state, const char *path);
	/* After the last file directly in a folder. */
	void (*folder_done)(void *state, const char *path);
	void (*unreadable)(void *state, const char *path, int error);
	void *state;
} FvwWalker;

/*
 * root is a real path, as from realpath. Links are followed, except to folders that the walk
 * reaches anyway or that would lead it in a circle. Devices, pipes and sockets are left out.
 */
extern void fvw_walk(const char *root, const FvwWalker *walker);

/* Whether a real path is in one of these real folders, whose list ends with NULL. */
extern bool fvw_lies_in(char *const *folders, const char *real);

/* From now on, a link that leads out of these folders is unreadable to a walk, with EXDEV. */
extern void fvw_confine_links(char *const *folders);
extern bool fvw_leaves_confines(const char *path);

#endif
