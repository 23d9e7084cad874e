#include "cli/support/walk.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/support/text.h"

typedef struct Folder
{
	const char *path;
	const char *real_path;
	const struct Folder *parent;
} Folder;

static char *const *confines;

static int
is_not_dots(const struct dirent *entry)
{
	return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int
compare_entries(const struct dirent **left, const struct dirent **right)
{
	return fvw_compare_naturally((*left)->d_name, (*right)->d_name);
}

static char *
join(const char *folder, const char *name)
{
	size_t length = strlen(folder);

	return fvw_format("%s%s%s", folder, length == 0 || folder[length - 1] == '/' ? "" : "/", name);
}

static bool
contains(const char *outer, const char *inner)
{
	size_t length = strlen(outer);

	return strcmp(outer, "/") == 0 ||
		   (strncmp(outer, inner, length) == 0 && (inner[length] == '/' || inner[length] == '\0'));
}

bool
fvw_lies_in(char *const *folders, const char *real)
{
	while (*folders != NULL && !contains(*folders, real))
		folders++;
	return *folders != NULL;
}

void
fvw_confine_links(char *const *folders)
{
	confines = folders;
}

bool
fvw_leaves_confines(const char *path)
{
	char *real = confines != NULL ? realpath(path, NULL) : NULL;
	bool leaves = real != NULL && !fvw_lies_in(confines, real);

	free(real);
	return leaves;
}

static bool
overlaps_walk(const Folder *folder, const char *target)
{
	for (; folder != NULL; folder = folder->parent)
		if (contains(target, folder->real_path) || contains(folder->real_path, target))
			return true;
	return false;
}

static void
report_unreadable(const FvwWalker *walker, const char *path)
{
	if (errno != ELOOP && walker->unreadable != NULL)
		walker->unreadable(walker->state, path, errno);
}

/* Hands an entry to the walker if it is a file. Returns whether it is a folder. */
static bool
visit_entry(const FvwWalker *walker, const Folder *folder, const char *name)
{
	FVW_AUTO char *path = join(folder->path, name);
	FVW_AUTO char *location = join(folder->real_path, name);
	struct stat status = {0};

	if (fvw_leaves_confines(location))
	{
		errno = EXDEV;
		report_unreadable(walker, path);
	}
	else if (stat(location, &status) != 0)
		report_unreadable(walker, path);
	else if (S_ISREG(status.st_mode) && walker->file != NULL)
		walker->file(walker->state, path);
	return S_ISDIR(status.st_mode);
}

/* NOLINTBEGIN(misc-no-recursion): the length of a path bounds the depth. */
static void walk_folder(const FvwWalker *walker, const Folder *folder);

static void
enter_subfolder(const FvwWalker *walker, const Folder *parent, const char *name)
{
	FVW_AUTO char *path = join(parent->path, name);
	FVW_AUTO char *location = join(parent->real_path, name);
	char *target = realpath(location, NULL);

	if (target == NULL)
		report_unreadable(walker, path);
	else if (strcmp(target, location) == 0 || !overlaps_walk(parent, target))
		walk_folder(walker, &(Folder){path, target, parent});
	free(target);
}

static void
walk_folder(const FvwWalker *walker, const Folder *folder)
{
	struct dirent **entries;
	int count = scandir(folder->real_path, &entries, is_not_dots, compare_entries);
	int subfolders = 0;

	if (count < 0)
	{
		report_unreadable(walker, folder->path);
		return;
	}
	for (int i = 0; i < count; i++)
	{
		if (visit_entry(walker, folder, entries[i]->d_name))
			entries[subfolders++] = entries[i];
		else
			free(entries[i]);
	}
	if (walker->folder_done != NULL)
		walker->folder_done(walker->state, folder->path);

	for (int i = 0; i < subfolders; i++)
	{
		enter_subfolder(walker, folder, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
}
/* NOLINTEND(misc-no-recursion) */

void
fvw_walk(const char *root, const FvwWalker *walker)
{
	walk_folder(walker, &(Folder){"", root, NULL});
}
