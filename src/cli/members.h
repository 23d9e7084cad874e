/*
 * The files inside a zip archive, and inside the archives that it holds. A member is unpacked into
 * a temporary file without a name, so its own name never becomes a path on disk.
 */
#ifndef FACEVW_CLI_MEMBERS_H
#define FACEVW_CLI_MEMBERS_H

#include <stdbool.h>

/* A member's path is that of its archive, a slash, and its name there. */
typedef struct FvwMemberVisitor
{
	/* The descriptor is closed afterwards. */
	void (*member)(void *state, const char *path, int descriptor);
	/* For a member or a whole archive. */
	void (*unreadable)(void *state, const char *path, const char *why);
	void *state;
	/* If not NULL, only members whose name is a part of this are unpacked. */
	const char *sought;
} FvwMemberVisitor;

extern bool fvw_is_zip(int descriptor);

extern void fvw_visit_members(const char *path, int descriptor, const FvwMemberVisitor *visitor);

#endif
