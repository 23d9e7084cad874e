#include "cli/members.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

#include "base/host.h"
#include "cli/support/file.h"
#include "cli/support/text.h"

/* These hold for an archive together with all archives inside it. */
#define MAX_MEMBERS 100000
#define MAX_DEPTH 3
#define MAX_EXPANSION 100
#define LEAST_MEGABYTES 256 /* to which any archive may expand */

#define MAX_MEMBER_GIGABYTES 64

/* What an archive needs to describe a member, beside its name, and to describe itself. */
#define MEMBER_OVERHEAD 256
#define ARCHIVE_OVERHEAD 256

typedef struct Visit
{
	const FvwMemberVisitor *visitor;
	int depth;
	int64_t members_left;
	double most_bytes;
	double bytes;
} Visit;

bool
fvw_is_zip(int descriptor)
{
	char head[4];

	return pread(descriptor, head, sizeof(head), 0) == sizeof(head) &&
		   (memcmp(head, "PK\3\4", 4) == 0 || memcmp(head, "PK\5\6", 4) == 0);
}

static double
size_of(int descriptor)
{
	struct stat status;

	return fstat(descriptor, &status) == 0 ? (double) status.st_size : 0;
}

/* Frees why. */
static void
report(const Visit *visit, const char *path, char *why)
{
	visit->visitor->unreadable(visit->visitor->state, path, why);
	fvw_free(why);
}

/* Returns why it failed, or NULL. The stated size has been checked, so no more is taken. */
static char *
copy_member(zip_file_t *member, zip_uint64_t size, FILE *copy)
{
	char block[1 << 16];
	zip_int64_t got;

	for (; (got = zip_fread(member, block, sizeof(block))) > 0; size -= got)
	{
		if ((zip_uint64_t) got > size)
			return fvw_format("damaged: it is larger than its archive says");
		if (fwrite(block, got, 1, copy) != 1)
			break;
	}
	if (got < 0)
		return fvw_format("damaged in its archive: %s", zip_file_strerror(member));
	if (got > 0 || fflush(copy) != 0)
		return fvw_format("cannot be unpacked: %s; TMPDIR chooses the folder", strerror(errno));
	return NULL;
}

static char *
unpack(zip_t *archive, const zip_stat_t *entry, FILE *copy)
{
	if (entry->encryption_method != ZIP_EM_NONE)
		return fvw_format("is encrypted; unpack it with its password first");
	if (entry->size > (zip_uint64_t) MAX_MEMBER_GIGABYTES << 30)
		return fvw_format(
			"is over the limit of %d GB for an archive's member", MAX_MEMBER_GIGABYTES);
	if (copy == NULL)
		return fvw_format("cannot be unpacked: %s; TMPDIR chooses the folder", strerror(errno));

	zip_file_t *member = zip_fopen_index(archive, entry->index, 0);

	if (member == NULL)
		return fvw_format("cannot be unpacked: %s", zip_strerror(archive));

	char *why = copy_member(member, entry->size, copy);

	zip_fclose(member);
	return why;
}

/* Two members may have one name. And a path that is stored must not seem to lead out of the
 * archive. */
static char *
name_of(zip_t *archive, const zip_stat_t *entry)
{
	char *name = fvw_format("%s", entry->name + strspn(entry->name, "/"));

	for (char *dots = name; (dots = strstr(dots, "../")) != NULL; dots += 3)
		dots[0] = dots[1] = '_';
	if (zip_name_locate(archive, entry->name, 0) != (zip_int64_t) entry->index)
		fvw_append(&name, " (%llu)", (unsigned long long) entry->index + 1);
	return name;
}

/* Goes by the sizes that the archive states, so a refusal costs nothing. */
static bool
admit(Visit *visit, const char *path, zip_t *archive, double size)
{
	zip_int64_t count = zip_get_num_entries(archive, 0);
	double unpacked = 0, explained = ARCHIVE_OVERHEAD;
	int comment = 0;
	zip_stat_t entry;

	if (count == 0)
		report(visit, path, fvw_format("the zip archive is empty"));
	if (count > visit->members_left)
	{
		report(
			visit, path, fvw_format("is over the limit of %d members for an archive", MAX_MEMBERS));
		return false;
	}
	for (zip_int64_t i = 0; i < count && zip_stat_index(archive, i, 0, &entry) == 0; i++)
	{
		unpacked += (double) entry.size;
		explained += (double) (entry.comp_size + 2 * strlen(entry.name) + MEMBER_OVERHEAD);
	}
	if (visit->bytes + unpacked > visit->most_bytes)
	{
		report(visit, path,
			fvw_format("would unpack to %.0f MB, over the limit of %d times an archive's size",
				ldexp(visit->bytes + unpacked, -20), MAX_EXPANSION));
		return false;
	}
	zip_get_archive_comment(archive, &comment, ZIP_FL_ENC_RAW);
	if (size > explained + comment)
		report(visit, path, fvw_format("holds data beside its members, which was not examined"));
	visit->members_left -= count;
	visit->bytes += unpacked;
	return true;
}

static zip_t *
open_archive(const Visit *visit, const char *path, int descriptor)
{
	int own = dup(descriptor), code = ZIP_ER_OPEN;
	zip_t *archive = own >= 0 ? zip_fdopen(own, 0, &code) : NULL;
	zip_error_t error;

	if (archive != NULL)
		return archive;
	if (own >= 0)
		close(own);
	zip_error_init_with_code(&error, code);
	report(visit, path,
		fvw_format("the zip archive is damaged or cut off: %s", zip_error_strerror(&error)));
	zip_error_fini(&error);
	return NULL;
}

/* NOLINTBEGIN(misc-no-recursion): MAX_DEPTH bounds it. */
static void visit_archive(Visit *visit, const char *path, int descriptor);

static void
visit_member(Visit *visit, const char *path, zip_t *archive, const zip_stat_t *entry)
{
	FILE *copy = fvw_temporary_file();
	char *why = unpack(archive, entry, copy);

	if (why != NULL)
		report(visit, path, why);
	else if (!fvw_is_zip(fileno(copy)))
		visit->visitor->member(visit->visitor->state, path, fileno(copy));
	else if (visit->depth == MAX_DEPTH)
		report(
			visit, path, fvw_format("is over the limit of %d archives in each other", MAX_DEPTH));
	else
		visit_archive(visit, path, fileno(copy));
	if (copy != NULL)
		fclose(copy);
}

static void
visit_archive(Visit *visit, const char *path, int descriptor)
{
	zip_t *archive = open_archive(visit, path, descriptor);
	const char *sought = visit->visitor->sought;
	zip_stat_t entry;

	if (archive == NULL)
		return;

	zip_int64_t count =
		admit(visit, path, archive, size_of(descriptor)) ? zip_get_num_entries(archive, 0) : 0;

	visit->depth++;
	for (zip_int64_t i = 0; i < count; i++)
	{
		if (zip_stat_index(archive, i, 0, &entry) != 0)
		{
			report(
				visit, path, fvw_format("the zip archive is damaged: %s", zip_strerror(archive)));
			break;
		}

		FVW_AUTO char *name = name_of(archive, &entry);
		FVW_AUTO char *whole = fvw_format("%s/%s", path, name);
		bool is_folder = entry.size == 0 && whole[strlen(whole) - 1] == '/';

		if (!is_folder && (sought == NULL || strstr(sought, name) != NULL))
			visit_member(visit, whole, archive, &entry);
	}
	visit->depth--;
	zip_discard(archive);
}
/* NOLINTEND(misc-no-recursion) */

void
fvw_visit_members(const char *path, int descriptor, const FvwMemberVisitor *visitor)
{
	Visit visit = {visitor, 0, MAX_MEMBERS,
		fmax(MAX_EXPANSION * size_of(descriptor), ldexp(LEAST_MEGABYTES, 20))};

	visit_archive(&visit, path, descriptor);
}
