#include "cli/support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/support/message.h"
#include "cli/support/text.h"

int
fvw_open_regular(const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0)
		return -1;
	if (S_ISREG(status.st_mode))
		return open(path, O_RDONLY | O_NONBLOCK);
	errno = S_ISDIR(status.st_mode) ? EISDIR : ESPIPE;
	return -1;
}

FILE *
fvw_temporary_file(void)
{
	const char *folder = getenv("TMPDIR");
	FVW_AUTO char *path =
		fvw_format("%s/facevw.XXXXXX", folder != NULL && *folder != '\0' ? folder : "/tmp");
	int descriptor = mkstemp(path);

	return descriptor >= 0 && unlink(path) == 0 ? fdopen(descriptor, "w+") : NULL;
}

void
fvw_write_new_file(const char *path, const void *bytes, size_t size)
{
	FILE *file = fopen(path, "wx");

	if (file == NULL || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
	{
		int error = errno;

		if (file != NULL)
			unlink(path);
		fvw_fatal("cannot write \"%s\": %s", path, strerror(error));
	}
	fvw_say("%s", path);
}
