#include "cli/export/original.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/host.h"
#include "cli/members.h"
#include "cli/support/digest.h"
#include "cli/support/file.h"
#include "cli/support/message.h"
#include "cli/support/text.h"

/* The search of an archive for the member with a hash. */
typedef struct Sought
{
	const char *digest;
	int descriptor;
} Sought;

static void
keep_if_sought(void *state, const char *path, int descriptor)
{
	Sought *sought = state;
	char digest[FVW_DIGEST_TEXT_SIZE];

	if (sought->descriptor < 0 && fvw_digest_file(descriptor, digest) &&
		strcmp(digest, sought->digest) == 0)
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

int
fvw_open_original(const char *given, const char *stored, const char *expected)
{
	char digest[FVW_DIGEST_TEXT_SIZE], *name = fvw_original_name(stored);
	char *path = fvw_format("%s", given != NULL ? given : name);
	int descriptor = open_file_or_archive(path);
	Sought sought = {expected, -1};

	if (descriptor >= 0 && fvw_is_zip(descriptor))
	{
		fvw_visit_members(
			path, descriptor, &(FvwMemberVisitor){keep_if_sought, warn_of_member, &sought, name});
		if (sought.descriptor < 0)
			fvw_warn("%s: has no member of that name whose SHA-256 hash is %s", path, expected);
	}
	else if (descriptor < 0 || !fvw_digest_file(descriptor, digest))
		fvw_warn("%s: cannot be read: %s", path, strerror(errno));
	else if (strcmp(digest, expected) != 0)
		fvw_warn("%s: has changed: its SHA-256 hash is %s, and was %s", path, digest, expected);
	else
		sought.descriptor = dup(descriptor);
	if (descriptor >= 0)
		close(descriptor);
	fvw_free(path);
	fvw_free(name);
	return sought.descriptor;
}
