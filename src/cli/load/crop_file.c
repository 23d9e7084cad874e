#include "cli/load/crop_file.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/standalone.h"
#include "cli/support/file.h"
#include "cli/support/text.h"
#include "image/format.h"
#include "image/image.h"

#define HEAD_SIZE 1024
/* As hex text, which is how pg_dump sends it, a row must stay under PostgreSQL's 1 GB. */
#define MAX_FILE_MEGABYTES 256

/* Formats and file endings of photographs, as opposed to documents, archives and videos. */
static const char *const picture_types[] = {"avif", "bmp", "cgbi", "cr3", "gif", "heic", "heif",
	"jpeg", "jpeg-2000", "jpeg-xl", "jpg", "pgm", "png", "ppm", "psd", "tif", "tiff", "webp", NULL};

static bool
is_picture_type(const char *type)
{
	for (const char *const *known = picture_types; type != NULL && *known != NULL; known++)
		if (strcasecmp(type, *known) == 0)
			return true;
	return false;
}

/* An empty or overwritten "3.jpg" is a lost frame, which the user must hear of. */
static bool
is_meant_as_picture(const char *path, const char *format)
{
	const char *name = fvw_file_name(path), *dot = strrchr(name, '.');
	/* macOS keeps the attributes of "3.jpg" in "._3.jpg". */
	bool is_apple_double = strncmp(name, "._", 2) == 0;

	return is_picture_type(format) || (dot != NULL && is_picture_type(dot + 1) && !is_apple_double);
}

static FvwFileKind
unreadable(FvwProblem *problem)
{
	fvw_problem(problem, FVW_BAD_DATA, NULL, "cannot be read: %s", strerror(errno));
	return FVW_FILE_BAD;
}

static FvwFileKind
read_open_file(int descriptor, const char *path, FvwCropFile *file, FvwProblem *problem)
{
	uint8_t head[HEAD_SIZE];
	struct stat status;
	ssize_t got = read(descriptor, head, sizeof(head));

	if (got < 0 || fstat(descriptor, &status) != 0)
		return unreadable(problem);

	FvwFormat format = fvw_format_of(head, got);

	if (format.refusal != NULL)
	{
		fvw_problem(problem, FVW_UNSUPPORTED, format.hint, "%s", format.refusal);
		return is_meant_as_picture(path, format.name) ? FVW_FILE_BAD : FVW_FILE_OTHER;
	}
	if (status.st_size > MAX_FILE_MEGABYTES << 20)
	{
		fvw_problem(
			problem, FVW_OVER_LIMIT, NULL, "file is over the limit of %d MB", MAX_FILE_MEGABYTES);
		return FVW_FILE_BAD;
	}

	uint8_t *bytes = fvw_alloc(status.st_size);
	off_t size = 0;

	while (size < status.st_size &&
		   (got = pread(descriptor, bytes + size, status.st_size - size, size)) > 0)
		size += got;
	if (got < 0)
	{
		unreadable(problem);
		fvw_free(bytes);
		return FVW_FILE_BAD;
	}
	*file = (FvwCropFile){bytes, size};
	return FVW_FILE_IMAGE;
}

FvwFileKind
fvw_crop_file_read(const char *path, FvwCropFile *file, FvwProblem *problem)
{
	int descriptor = fvw_open_regular(path);

	*file = (FvwCropFile){NULL};
	if (descriptor < 0)
		return unreadable(problem);

	FvwFileKind kind = read_open_file(descriptor, path, file, problem);

	close(descriptor);
	return kind;
}

static void
decode(void *state)
{
	const FvwCropFile *file = state;
	FvwImage image;
	FvwProblem problem;

	if (!fvw_crop_decode(file->bytes, file->size, FVW_GREY, &image, &problem))
		fvw_raise(&problem);
	fvw_free(image.pixels);
}

bool
fvw_crop_file_check(const FvwCropFile *file, FvwProblem *problem)
{
	return fvw_try(decode, (void *) file, problem);
}
