/*
 * Writes synthetic footage to standard output, as PPM pictures for ffmpeg: people walk through a
 * room, whose number decides its colours, its light and their direction. Each passes the middle
 * at the given second. They have the numbers that draw-faces gives them.
 */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/random.h"
#include "portrait.h"

#define USAGE "usage: draw-scene ROOM FRAMES [PERSON@SECOND]..."
#define WIDTH 640
#define HEIGHT 360
#define FRAMES_A_SECOND 10
#define PIXELS_A_SECOND 110
#define FRAMES_A_STEP 6
#define POSES 3

typedef struct Walker
{
	double passes_at;
	int top;
	Figure poses[POSES];
} Walker;

static uint8_t picture[HEIGHT][WIDTH][3];

/* Reads a number that is followed by the given character, and moves past both. */
static double
read_number(char **text, char follower)
{
	char *start = *text;
	double number = strtod(start, text);

	if (*text == start || *(*text)++ != follower || !(fabs(number) <= 100000))
		errx(2, USAGE);
	return number;
}

/* How bright the room is at a pixel: a wall with windows above panelling. */
static double
room_light(int room, int row, int column)
{
	int bay = 160 + 40 * (room % 3), across = (column + 50 * room) % bay;
	int from_frame = abs(across - bay / 2);

	if (row >= 250)
		return row < 256 ? 0.62 : across % 40 == 0 ? 0.72 : 0.78;
	if (row < 36 || row > 200 || from_frame > bay / 3)
		return 1 - row / 2500.0;
	if (row < 41 || row > 195 || from_frame > bay / 3 - 5 || from_frame < 2)
		return 0.7;
	return 1.2 - row / 2000.0;
}

static void
paint_room(int room)
{
	static const uint8_t walls[][3] = {
		{176, 190, 200}, {204, 194, 174}, {178, 196, 182}, {200, 184, 178}, {188, 188, 198}};

	for (int row = 0; row < HEIGHT; row++)
		for (int column = 0; column < WIDTH; column++)
		{
			double light = room_light(room, row, column);

			for (int channel = 0; channel < 3; channel++)
				picture[row][column][channel] = (uint8_t) (walls[room % 5][channel] * light);
		}
}

static void
paint_walker(const Walker *walker, int direction, int frame)
{
	double seconds = (double) frame / FRAMES_A_SECOND - walker->passes_at;
	int left = (WIDTH - FIGURE_WIDTH) / 2 + (int) (direction * seconds * PIXELS_A_SECOND);
	int stride = frame + walker->top;
	int top = walker->top + abs(stride % FRAMES_A_STEP - FRAMES_A_STEP / 2);
	const Figure *figure = &walker->poses[stride / FRAMES_A_STEP % POSES];

	for (int row = top; row < HEIGHT; row++)
		for (int column = left < 0 ? 0 : left; column < left + FIGURE_WIDTH && column < WIDTH;
			 column++)
		{
			const uint8_t *over = figure->pixels[row - top][column - left];
			uint8_t *pixel = picture[row][column];

			for (int channel = 0; channel < 3; channel++)
				pixel[channel] = (uint8_t) (over[channel] + pixel[channel] * over[3] / 255);
		}
}

int
main(int argc, char **argv)
{
	if (argc < 3)
		errx(2, USAGE);

	int room = abs((int) read_number(&argv[1], '\0'));
	int frames = (int) read_number(&argv[2], '\0');
	Walker *walkers = calloc(argc, sizeof(Walker));

	if (walkers == NULL)
		errx(1, "out of memory");
	for (int i = 3; i < argc; i++)
	{
		uint64_t person = fvw_mix(fvw_mix(1) + (int) read_number(&argv[i], '@'));
		uint64_t track = fvw_mix(person + room);

		walkers[i].passes_at = read_number(&argv[i], '\0');
		walkers[i].top = HEIGHT - FIGURE_HEIGHT + (int) (person % 32);
		for (int pose = 0; pose < POSES; pose++)
			draw_figure(person, track, fvw_mix(track + pose), &walkers[i].poses[pose]);
	}
	for (int frame = 0; frame < frames; frame++)
	{
		paint_room(room);
		for (int i = 3; i < argc; i++)
			paint_walker(&walkers[i], room % 2 ? 1 : -1, frame);
		printf("P6\n%d %d\n255\n", WIDTH, HEIGHT);
		if (fwrite(picture, sizeof(picture), 1, stdout) != 1)
			err(1, "cannot write");
	}
	free(walkers);
	return 0;
}
