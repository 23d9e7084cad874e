#include "cli/export/original.h"

#include <errno.h>
#include <glib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/host.h"
#include "cli/members.h"
#include "cli/support/digest.h"
#include "cli/support/file.h"
#include "cli/support/message.h"
#include "cli/support/text.h"
#include "cli/support/walk.h"

#define REMEMBERED_FILES 256

/* A case tells two files of one path apart by adding so many digits of the hash. */
#define SUFFIX_DIGITS 12

static GSList *other_folders;

/* Each stands for a file's identity, its last change and its hash. All processes share them. */
static char (*remembered)[FVW_DIGEST_TEXT_SIZE];

void
fvw_seek_originals_in(const char *folder)
{
	other_folders = g_slist_append(other_folders, (char *) folder);
}

void
fvw_remember_originals(void)
{
	void *memory = mmap(NULL, REMEMBERED_FILES * sizeof(*remembered), PROT_READ | PROT_WRITE,
		MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	remembered = memory != MAP_FAILED ? memory : NULL;
}

/* No program can set the time of a file's last change, as it can that of its last modification. */
static bool
has_digest(int descriptor, const char *expected)
{
	char digest[FVW_DIGEST_TEXT_SIZE], token[FVW_DIGEST_TEXT_SIZE];
	struct stat status;

	if (fstat(descriptor, &status) != 0)
		return false;

	char *state =
		fvw_format("%lld %lld %lld.%ld %s", (long long) status.st_dev, (long long) status.st_ino,
			(long long) status.st_ctim.tv_sec, status.st_ctim.tv_nsec, expected);

	fvw_digest_bytes(state, strlen(state), token);
	fvw_free(state);

	char *slot = remembered != NULL ? remembered[g_str_hash(token) % REMEMBERED_FILES] : NULL;

	if (slot != NULL && memcmp(slot, token, sizeof(token)) == 0)
		return true;
	if (!fvw_digest_file(descriptor, digest) || strcmp(digest, expected) != 0)
		return false;
	if (slot != NULL)
		memcpy(slot, token, sizeof(token));
	return true;
}

/* The search for the file, or the member of an archive, that has a hash. */
typedef struct Sought
{
	const char *name;
	const char *digest;
	int descriptor;
	const char *folder; /* that is being walked */
} Sought;

static void
keep_if_sought(void *state, const char *path, int descriptor)
{
	Sought *sought = state;

	if (sought->descriptor < 0 && has_digest(descriptor, sought->digest))
		sought->descriptor = dup(descriptor);
}

static void
warn_of_member(void *state, const char *path, const char *why)
{
	fvw_warn("%s: %s", path, why);
}

/* The path of an archive's member leads on past a file. This opens that file, and cuts the path. */
static int
open_file_or_archive(char *path)
{
	int descriptor;

	while (
		(descriptor = fvw_open_regular(path)) < 0 && errno == ENOTDIR && strrchr(path, '/') != NULL)
		*strrchr(path, '/') = '\0';
	return descriptor;
}

/* Closes the descriptor. */
static void
look_in(Sought *sought, const char *path, int descriptor)
{
	if (fvw_is_zip(descriptor))
		fvw_visit_members(path, descriptor,
			&(FvwMemberVisitor){keep_if_sought, warn_of_member, sought, sought->name});
	else
		keep_if_sought(sought, path, descriptor);
	close(descriptor);
}

/* The file's name is the last part of the stored one or, for an archive, an earlier part. */
static void
look_if_namesake(void *state, const char *path)
{
	Sought *sought = state;
	FVW_AUTO char *whole = fvw_format("%s/%s", sought->folder, path);
	FVW_AUTO char *part = fvw_format("%s/", strrchr(whole, '/'));
	FVW_AUTO char *parts = fvw_format("%s/", sought->name);
	int descriptor = sought->descriptor < 0 && strstr(parts, part) ? fvw_open_regular(whole) : -1;

	if (descriptor >= 0)
		look_in(sought, whole, descriptor);
}

/* The message keeps the file's present hash to itself, since that would be enough to ask for it. */
int
fvw_open_original(const char *given, const char *stored, const char *expected)
{
	FVW_AUTO char *name = fvw_original_name(stored);
	FVW_AUTO char *suffix = fvw_format(" (%.*s)", SUFFIX_DIGITS, expected);

	if (g_str_has_suffix(name, suffix))
		name[strlen(name) - strlen(suffix)] = '\0';

	FVW_AUTO char *path = fvw_format("%s", given != NULL ? given : name);
	int descriptor = open_file_or_archive(path), error = errno;
	bool is_archive = descriptor >= 0 && fvw_is_zip(descriptor);
	Sought sought = {name, expected, -1};

	if (descriptor >= 0)
		look_in(&sought, path, descriptor);
	for (GSList *other = other_folders; other != NULL && sought.descriptor < 0; other = other->next)
		fvw_walk(sought.folder = other->data, &(FvwWalker){look_if_namesake, .state = &sought});

	if (sought.descriptor < 0 && descriptor < 0)
		fvw_warn("%s: cannot be read: %s", path, strerror(error));
	else if (sought.descriptor < 0 && is_archive)
		fvw_warn("%s: has no member of that name whose SHA-256 hash is %s", path, expected);
	else if (sought.descriptor < 0)
		fvw_warn("%s: has changed: its SHA-256 hash is no longer %s", path, expected);
	return sought.descriptor;
}
