/*
 * Paints a face in layers, one pixel at a time. x and y run from -1 to 1, rightwards and down.
 *
 * Only operations that IEEE 754 rounds exactly are used (no sin, exp or pow), and random numbers
 * are drawn one a statement, so every machine gives the same pixels.
 */
#include "portrait.h"

#include <math.h>

#include "base/random.h"

typedef struct Colour
{
	double red, green, blue;
} Colour;

typedef struct Person
{
	uint64_t texture;
	Colour skin, hair, iris;
	double head_width, chin_y, jaw_taper;
	double hairline, hair_slant, hair_length, beard;
	double eye_x, eye_y, eye_width, eye_height, eye_slant;
	double brow_gap, brow_arch, brow_slant, brow_thickness;
	double nose_y, nose_width;
	double mouth_y, mouth_width, lip_thickness;
	double glasses_radius; /* 0 for none */
} Person;

typedef struct Shot
{
	Colour background, shirt;
	double shift_x, shift_y, zoom, roll, turn;
	double brightness, side_light, smile, gaze;
} Shot;

static const Colour BLACK = {0.06, 0.05, 0.05};
static const Colour WHITE = {0.92, 0.90, 0.87};
static const Colour LIP = {0.62, 0.22, 0.24};

static double
square(double value)
{
	return value * value;
}

/* Falls smoothly from 1 at a distance of -softness to 0 at +softness. */
static double
inside(double distance, double softness)
{
	double t = 0.5 - distance / (2 * softness);

	return t <= 0 ? 0 : t >= 1 ? 1 : t * t * (3 - 2 * t);
}

static double
ellipse(double x, double y, double width, double height, double softness)
{
	return inside(sqrt(square(x / width) + square(y / height)) - 1, softness);
}

static double
line(double distance, double thickness)
{
	return inside(fabs(distance) - thickness, 0.018);
}

static Colour
blend(Colour under, Colour over, double cover)
{
	return (Colour){under.red + (over.red - under.red) * cover,
		under.green + (over.green - under.green) * cover,
		under.blue + (over.blue - under.blue) * cover};
}

static Colour
lit(Colour colour, double light)
{
	return (Colour){colour.red * light, colour.green * light, colour.blue * light};
}

/* Smooth noise from -1 to 1, with features about one unit across. */
static double
noise(uint64_t seed, double x, double y)
{
	double left = floor(x), top = floor(y), sum = 0;

	for (int down = 0; down < 2; down++)
		for (int across = 0; across < 2; across++)
		{
			FvwRandom corner = {seed + (int64_t) ((top + down) * 4096 + left + across)};

			sum += fvw_random_between(&corner, -1, 1) * inside(fabs(x - left - across) - 0.5, 0.5) *
				   inside(fabs(y - top - down) - 0.5, 0.5);
		}
	return sum;
}

static Colour
random_colour(FvwRandom *random, Colour one, Colour other)
{
	return blend(one, other, fvw_random_between(random, 0, 1));
}

static Person
invent_person(uint64_t seed)
{
	FvwRandom random = {seed};
	Person person;

	person.texture = fvw_random_bits(&random);
	person.skin = random_colour(&random, (Colour){0.95, 0.79, 0.68}, (Colour){0.47, 0.31, 0.22});
	person.hair = blend(BLACK, (Colour){0.6, 0.42, 0.2}, square(fvw_random_between(&random, 0, 1)));
	person.iris = random_colour(&random, (Colour){0.25, 0.13, 0.06}, (Colour){0.25, 0.4, 0.48});
	person.head_width = fvw_random_between(&random, 0.64, 0.78);
	person.chin_y = fvw_random_between(&random, 0.84, 0.98);
	person.jaw_taper = fvw_random_between(&random, -0.15, 0.2);
	person.hairline = fvw_random_between(&random, -0.82, -0.58);
	person.hair_slant = fvw_random_between(&random, -0.2, 0.2);
	person.hair_length = fvw_random_between(&random, -0.4, 1.1);
	person.beard = person.hair_length < 0.2 ? fmax(0, fvw_random_between(&random, -0.5, 0.9)) : 0;
	person.eye_x = fvw_random_between(&random, 0.27, 0.35);
	person.eye_y = fvw_random_between(&random, -0.22, -0.14);
	person.eye_width = fvw_random_between(&random, 0.12, 0.16);
	person.eye_height = fvw_random_between(&random, 0.045, 0.075);
	person.eye_slant = fvw_random_between(&random, -0.18, 0.08);
	person.brow_gap = fvw_random_between(&random, 0.13, 0.2);
	person.brow_arch = fvw_random_between(&random, 0.3, 2);
	person.brow_slant = fvw_random_between(&random, -0.18, 0.15);
	person.brow_thickness = fvw_random_between(&random, 0.015, 0.04);
	person.nose_y = fvw_random_between(&random, 0.15, 0.27);
	person.nose_width = fvw_random_between(&random, 0.11, 0.18);
	person.mouth_y = person.nose_y + fvw_random_between(&random, 0.22, 0.3);
	person.mouth_width = fvw_random_between(&random, 0.2, 0.3);
	person.lip_thickness = fvw_random_between(&random, 0.045, 0.085);
	person.glasses_radius =
		fvw_random_below(&random, 5) == 0 ? fvw_random_between(&random, 0.19, 0.23) : 0;
	return person;
}

static Shot
invent_shot(uint64_t seed)
{
	FvwRandom random = {seed};
	Shot shot = {.zoom = 1};

	shot.background = random_colour(&random, (Colour){0.3, 0.38, 0.48}, (Colour){0.78, 0.78, 0.7});
	shot.shirt = random_colour(&random, (Colour){0.1, 0.2, 0.4}, (Colour){0.6, 0.25, 0.2});
	shot.turn = fvw_random_between(&random, -0.04, 0.04);
	shot.brightness = fvw_random_between(&random, 0.85, 1.08);
	shot.side_light = fvw_random_between(&random, -0.2, 0.2);
	shot.smile = fvw_random_between(&random, -0.1, 0.7);
	return shot;
}

static void
move_head(Shot *shot, FvwRandom *random, double amount)
{
	shot->shift_x += fvw_random_between(random, -amount, amount);
	shot->shift_y += fvw_random_between(random, -amount, amount);
	shot->zoom += fvw_random_between(random, -amount, amount);
	shot->roll += fvw_random_between(random, -amount, amount) * 2;
	shot->gaze += fvw_random_between(random, -amount, amount);
}

/* How much light the relief of the face returns, around 1. */
static double
relief(const Person *person, double x, double y)
{
	double side = fabs(x), nose = person->nose_width, below_nose = y - person->nose_y;

	return 1 - 0.16 * ellipse(side - person->eye_x + 0.03, y - person->eye_y, 0.22, 0.13, 0.7) +
		   0.08 * ellipse(x, below_nose + 0.17, nose * 0.45, 0.24, 0.9) -
		   0.13 * ellipse(side - nose * 0.9, below_nose + 0.1, 0.05, 0.2, 0.9) -
		   0.2 * ellipse(x, below_nose - 0.04, nose * 1.1, 0.04, 0.8) -
		   0.45 * ellipse(side - nose * 0.55, below_nose - 0.015, nose * 0.3, 0.022, 0.7) +
		   0.06 * ellipse(side - 0.4, y - 0.13, 0.2, 0.16, 1) -
		   0.12 * ellipse(x, y - person->mouth_y - 0.14, 0.16, 0.04, 1) +
		   0.05 * noise(person->texture, x * 6, y * 6) +
		   0.045 * noise(fvw_mix(person->texture), x * 13, y * 13);
}

static Colour
paint_eyes(Colour colour, const Person *person, const Shot *shot, double x, double y)
{
	double outward = fabs(x) - person->eye_x, down = y - person->eye_y;
	double slanted = down - person->eye_slant * outward;
	double opening = person->eye_height * (1 - square(outward / person->eye_width));
	double from_pupil = x - copysign(person->eye_x, x) - shot->gaze;
	double brow = down + person->brow_gap - person->brow_slant * outward -
				  person->brow_arch * square(outward);
	Colour eye = blend(WHITE, person->iris, ellipse(from_pupil, down, 0.062, 0.062, 0.2));

	eye = blend(eye, BLACK, ellipse(from_pupil, down, 0.028, 0.028, 0.4));
	colour = blend(colour, eye, line(slanted, opening));
	colour = blend(colour, BLACK, 0.8 * line(slanted + opening, 0.01) * inside(-opening, 0.02));
	colour = blend(colour, lit(person->hair, 0.7),
		line(brow, person->brow_thickness * (1 - 2 * outward)) *
			inside(fabs(outward) - 0.18, 0.04));
	if (person->glasses_radius > 0)
	{
		double rim = sqrt(square(outward) + square(down * 1.3)) - person->glasses_radius;

		colour = blend(
			colour, BLACK, fmax(line(rim, 0.01), rim > 0 ? line(down + 0.04, 0.01) : 0) * 0.85);
	}
	return colour;
}

static Colour
paint_mouth(Colour colour, const Person *person, const Shot *shot, double x, double y)
{
	double down = y - person->mouth_y + shot->smile * square(x);
	double fullness = 1 - square(x / person->mouth_width);
	double lips = line(down - 0.01, person->lip_thickness * fullness);

	colour = blend(colour, lit(blend(person->skin, LIP, 0.5), down < 0 ? 0.8 : 0.95), lips);
	return blend(colour, BLACK, 0.6 * line(down, 0.005) * inside(-fullness, 0.2));
}

static Colour
paint_face(const Person *person, const Shot *shot, double x, double y)
{
	Colour colour = lit(person->skin, relief(person, x, y));
	double beard = inside(person->nose_y + 0.11 - y - 0.7 * square(x), 0.06);

	colour = blend(colour, person->hair,
		person->beard * beard * (0.85 + 0.15 * noise(person->texture, x * 30, y * 18)));
	return paint_mouth(paint_eyes(colour, person, shot, x, y), person, shot, x, y);
}

static Colour
paint(Colour colour, const Person *person, const Shot *shot, double x, double y)
{
	double width = person->head_width * (1 - person->jaw_taper * square(fmax(y, 0)));
	double outline = square(x / width) + square(y / (y > 0 ? person->chin_y : 1.05));
	double strands = noise(person->texture, x * 22 / (1.6 + y * 0.5), y * 2.5);
	double hair_outline = ellipse(x, fmin(y + 0.15, 0), person->head_width + 0.12, 0.98, 0.03);
	double fringe = y - person->hairline - person->hair_slant * x - 1.3 * square(square(x) * 1.3);
	Colour hair = lit(person->hair, 1 + 0.3 * strands);
	/* The middle of a turned face moves farther than its edge. */
	Colour face = paint_face(person, shot, x - shot->turn * (1 - fmin(outline, 1)), y);

	colour = blend(colour, hair, hair_outline * inside(y - person->hair_length, 0.08));
	colour = blend(colour, shot->shirt, ellipse(x, y - 1.35, 1.2, 0.5, 0.03));
	colour = blend(colour, lit(person->skin, 0.62), ellipse(x, y - 0.7, 0.42, 0.55, 0.04));
	colour = blend(colour, lit(person->skin, 0.75),
		ellipse(fabs(x) - person->head_width, y, 0.08, 0.18, 0.2) * (person->hair_length < 0.2));
	colour = blend(colour, lit(face, 1 - 0.24 * square(outline)), inside(outline - 1, 0.05));
	colour = blend(colour, hair, hair_outline * inside(fmax(fringe + 0.025 * strands, y), 0.03));
	return lit(colour, shot->brightness * (1 + shot->side_light * x));
}

static uint8_t
to_byte(double level)
{
	return (uint8_t) fmin(fmax(level * 255 + 0.5, 0), 255);
}

void
draw_portrait(uint64_t person_seed, uint64_t track_seed, uint64_t frame_seed, Portrait *portrait)
{
	Person person = invent_person(person_seed);
	Shot shot = invent_shot(track_seed);
	FvwRandom track = {fvw_mix(track_seed)}, frame = {frame_seed};

	move_head(&shot, &track, 0.02);
	move_head(&shot, &frame, 0.012);
	for (int row = 0; row < PORTRAIT_SIZE; row++)
		for (int column = 0; column < PORTRAIT_SIZE; column++)
		{
			double x = ((2 * column + 1.0) / PORTRAIT_SIZE - 1) / shot.zoom + shot.shift_x;
			double y = ((2 * row + 1.0) / PORTRAIT_SIZE - 1) / shot.zoom + shot.shift_y;
			double across = x + shot.roll * y, down = y - shot.roll * x;
			Colour colour =
				paint(lit(shot.background, 1 - 0.1 * down), &person, &shot, across, down);
			double grain = fvw_random_between(&frame, -0.008, 0.008);
			uint8_t *pixel = portrait->pixels[row][column];

			pixel[0] = to_byte(colour.red + grain);
			pixel[1] = to_byte(colour.green + grain);
			pixel[2] = to_byte(colour.blue + grain);
		}
}

/* The person from the waist up, in front of a plain grey. */
static Colour
paint_figure(double grey, const Person *person, const Shot *shot, double x, double y)
{
	double body = ellipse(x, fmin(y - 1.65, 0), 1.45, 0.82, 0.02);
	double sleeve = 1 - 0.25 * line(fabs(x) - 1, 0.01) * inside(2.4 - y, 0.3);
	double light = shot->brightness * (1 + shot->side_light * x);
	Colour shirt = lit(shot->shirt, sleeve * fmin(1, 1.15 - 0.08 * y));
	Colour colour = blend(lit((Colour){grey, grey, grey}, 1 / light), shirt, body);

	if (y > 1.9)
		return lit(colour, light);
	return paint(colour, person, shot, x + shot->roll * y, y - shot->roll * x);
}

void
draw_figure(uint64_t person_seed, uint64_t track_seed, uint64_t frame_seed, Figure *figure)
{
	Person person = invent_person(person_seed);
	Shot shot = invent_shot(track_seed);
	FvwRandom frame = {frame_seed};

	shot.shirt = invent_shot(person_seed).shirt;
	move_head(&shot, &frame, 0.02);
	for (int row = 0; row < FIGURE_HEIGHT; row++)
		for (int column = 0; column < FIGURE_WIDTH; column++)
		{
			double x = (2 * column + 1.0 - FIGURE_WIDTH) / PORTRAIT_SIZE;
			double y = 2.0 * row / PORTRAIT_SIZE - 1.25;
			Colour on_black = paint_figure(0, &person, &shot, x, y);
			uint8_t *pixel = figure->pixels[row][column];

			pixel[0] = to_byte(on_black.red);
			pixel[1] = to_byte(on_black.green);
			pixel[2] = to_byte(on_black.blue);
			pixel[3] = to_byte(paint_figure(1, &person, &shot, x, y).red - on_black.red);
		}
}
