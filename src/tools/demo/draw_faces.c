/* Writes synthetic face crops as DIR/personNN/trackN/N.png. Larger counts only add files. */
#include <err.h>
#include <errno.h>
#include <limits.h>
#include <png.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/random.h"
#include "portrait.h"

#define USAGE "usage: draw-faces DIR [PEOPLE=40 [TRACKS=3 [FRAMES=5 [SEED=1]]]]"

static int
number_argument(int argc, char **argv, int position, int fallback)
{
	if (position >= argc)
		return fallback;

	char *end;
	long number = strtol(argv[position], &end, 10);

	if (*end != '\0' || number < 1 || number >= INT_MAX)
		errx(2, USAGE);
	return (int) number;
}

static void
make_folder(const char *path)
{
	if (mkdir(path, 0777) != 0 && errno != EEXIST)
		err(1, "cannot create %s", path);
}

static void
write_track(const char *folder, uint64_t person_seed, uint64_t track_seed, int frames)
{
	make_folder(folder);
	for (int frame = 1; frame <= frames; frame++)
	{
		png_image png = {.version = PNG_IMAGE_VERSION,
			.width = PORTRAIT_SIZE,
			.height = PORTRAIT_SIZE,
			.format = PNG_FORMAT_RGB};
		Portrait portrait;
		char path[96];

		snprintf(path, sizeof(path), "%s/%d.png", folder, frame);
		draw_portrait(person_seed, track_seed, fvw_mix(track_seed + frame), &portrait);
		if (!png_image_write_to_file(&png, path, 0, portrait.pixels, 0, NULL))
			errx(1, "cannot write %s: %s", path, png.message);
	}
}

int
main(int argc, char **argv)
{
	int people = number_argument(argc, argv, 2, 40);
	int tracks = number_argument(argc, argv, 3, 3);
	int frames = number_argument(argc, argv, 4, 5);
	uint64_t seed = fvw_mix(number_argument(argc, argv, 5, 1));

	if (argc < 2 || argc > 6 || argv[1][0] == '-')
		errx(2, USAGE);
	make_folder(argv[1]);
	if (chdir(argv[1]) != 0)
		err(1, "cannot enter %s", argv[1]);

	for (int person = 1; person <= people; person++)
	{
		uint64_t person_seed = fvw_mix(seed + person);
		char folder[48];

		snprintf(folder, sizeof(folder), "person%02d", person);
		make_folder(folder);
		for (int track = 1; track <= tracks; track++)
		{
			snprintf(folder, sizeof(folder), "person%02d/track%d", person, track);
			write_track(folder, person_seed, fvw_mix(person_seed + track), frames);
		}
	}
	return 0;
}
