/* Prints the seconds that decoding the named files to grey takes, once they are in memory. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/host.h"
#include "image/image.h"

static double
now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec * 1e-9;
}

int
main(int argc, char **argv)
{
	uint8_t **contents = fvw_alloc(argc * sizeof(uint8_t *));
	size_t *sizes = fvw_alloc(argc * sizeof(size_t));

	for (int i = 1; i < argc; i++)
	{
		int file = open(argv[i], O_RDONLY);
		struct stat status;

		if (file < 0 || fstat(file, &status) != 0)
			err(1, "%s", argv[i]);
		sizes[i] = status.st_size;
		contents[i] = fvw_alloc(sizes[i]);
		if (read(file, contents[i], sizes[i]) != status.st_size)
			err(1, "%s", argv[i]);
		close(file);
	}

	double start = now();

	for (int i = 1; i < argc; i++)
	{
		FvwImage image;
		FvwProblem problem;

		if (!fvw_image_decode(contents[i], sizes[i], FVW_GREY, &image, &problem))
			errx(1, "%s: %s", argv[i], problem.message);
		fvw_free(image.pixels);
	}
	printf("%f\n", now() - start);
	return 0;
}
