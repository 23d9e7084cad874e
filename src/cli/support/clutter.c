#include "cli/support/clutter.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "base/arithmetic.h"
#include "cli/support/text.h"

#define HEAD_SIZE 64

/* These hold only what a system derived from the files beside them, such as thumbnails. */
static const char *const folders[] = {
	"@eaDir", ".@__thumb", ".AppleDouble", ".Spotlight-V100", ".fseventsd", ".wdmc"};

/* The content must agree, so that a photo cannot be hidden by its name. NULL stands for text. */
static const struct
{
	const char *pattern;
	const char *magic;
	ssize_t length;
} files[] = {
	{"._*", "\0\5\x16\7", 4},
	{".DS_Store", "\0\0\0\1Bud1", 8},
	{".localized"},
	{"Icon\r"},
	{"*.aae"},
	{"*thumbs*.db", "\xd0\xcf\x11\xe0", 4},
	{"desktop.ini"},
	{"*:Zone.Identifier"},
	{"IndexerVolumeGuid"},
	{".nomedia"},
	{"*picasa.ini"},
	{"*.xmp"},
	{"*.???.json"},
	{"*.????.json"},
	{"*.supplemental-*.json"},
};

/* In UTF-8 or, as Windows writes it, in UTF-16. An empty file counts too. */
static bool
is_text(const unsigned char *head, ssize_t size)
{
	int step = size >= 2 && (head[0] == 0xFF ? head[1] == 0xFE : head[1] == 0) ? 2 : 1;

	for (ssize_t i = 0; i < size; i += step)
		if (head[i] < '\t' || (head[i] > '\r' && head[i] < ' '))
			return false;
	return size >= 0;
}

static bool
is_in_system_folder(const char *path)
{
	FVW_AUTO char *framed = fvw_format("/%s", path);
	bool is_inside = false;

	for (int i = 0; i < FVW_LENGTH(folders) && !is_inside; i++)
	{
		FVW_AUTO char *part = fvw_format("/%s/", folders[i]);

		is_inside = strstr(framed, part) != NULL;
	}
	return is_inside;
}

bool
fvw_is_clutter(const char *path, int descriptor)
{
	for (int i = 0; i < FVW_LENGTH(files); i++)
	{
		if (fnmatch(files[i].pattern, fvw_file_name(path), FNM_CASEFOLD) != 0)
			continue;

		unsigned char head[HEAD_SIZE];
		ssize_t size = pread(descriptor, head, sizeof(head), 0);

		if (files[i].magic == NULL || size == 0
				? is_text(head, size)
				: size >= files[i].length && memcmp(head, files[i].magic, files[i].length) == 0)
			return true;
	}
	return is_in_system_folder(path);
}
