/* The five global features, on pictures whose values follow from the definitions. */
#include <stdlib.h>

#include "base/arithmetic.h"
#include "base/host.h"
#include "base/random.h"
#include "check.h"
#include "papers/descriptor.h"

#define SIZE 64

typedef int (*Shade)(int x, int y, int channel);

typedef struct Values
{
	int16_t at[FVW_MAX_STILL_VALUES];
} Values;

/* What the shades below draw with. */
static const int *given;

static FvwImage
draw(FvwChannels channels, int width, int height, Shade shade)
{
	FvwImage image = {NULL, width, height, channels, fvw_alloc(width * height * channels)};

	for (int i = 0; i < width * height * channels; i++)
		image.pixels[i] = shade(i / channels % width, i / channels / width, i % channels);
	return image;
}

static Values
describe(const FvwDescriptorKind *kind, Shade shade, const int *numbers)
{
	Values values = {0};

	given = numbers;

	FvwImage image = draw(kind->channels, SIZE, SIZE, shade);

	kind->describe(&image, values.at);
	fvw_free(image.pixels);
	return values;
}

static int
total(const Values *values)
{
	int sum = 0;

	for (int i = 0; i < FVW_MAX_STILL_VALUES; i++)
		sum += abs(values->at[i]);
	return sum;
}

/* One colour, then so many columns of a second. */
static int
two_colours(int x, int y, int channel)
{
	return given[x < given[6] ? 3 + channel : channel];
}

static int
tiles(int x, int y, int channel)
{
	return given[y % 2 * 2 + x % 2];
}

static int
ramp(int x, int y, int channel)
{
	return given[0] + given[1] * x + given[2] * y;
}

/* So many cycles across and down the picture. */
static int
wave(int x, int y, int channel)
{
	return lround(128 + 100 * cos(2 * M_PI * (given[0] * x + given[1] * y) / SIZE));
}

/* Squares of a given size. */
static int
chessboard(int x, int y, int channel)
{
	return (x / given[0] + y / given[0]) % 2 * 200;
}

/* The fourth DCT frequency across plus the fourth down, in the given channels. */
static int
plaid(int x, int y, int channel)
{
	static const int signs[] = {1, -1, -1, 1};

	return 128 + given[channel] * (40 * signs[x % 4] + 20 * signs[y % 4]);
}

static int
blotches(int x, int y, int channel)
{
	return fvw_mix((x >> 7) * 1000 + (y >> 7)) % 256;
}

static void
test_scalable_color(void)
{
	const FvwDescriptorKind *kind = &fvw_scalable_color_kind;
	Values black = describe(kind, two_colours, (int[7]){0});
	Values red = describe(kind, two_colours, (int[7]){255, 0, 0});
	Values green = describe(kind, two_colours, (int[7]){0, 255, 0});
	Values blue = describe(kind, two_colours, (int[7]){50, 50, 100});
	Values mixed = describe(kind, two_colours, (int[]){0, 0, 0, 255, 0, 0, 8});

	/* One full bin shows in the sum and in one difference at each of eight steps. */
	check(black.at[0] == 15 && black.at[1] == -15 && black.at[128] == -15 && total(&black) == 135,
		"black fills bin 0");
	check(red.at[128 + 240 / 2] == -15, "red: hue 0, saturation 3, value 3");
	check(green.at[128 + 245 / 2] == 15, "green: hue 5");
	check(blue.at[128 + 90 / 2] == -15, "dull blue: hue 10, saturation 1, value 1");
	check(mixed.at[0] == 15 + 9, "an eighth is level 15 (0.125 / 0.4)^0.4");
	check(kind->distance(black.at, mixed.at) == 9 * 9, "colour distance");
}

static void
test_edge_histogram(void)
{
	static const int blocks[][4] = {
		{0, 99, 0, 99}, {0, 0, 99, 99}, {99, 50, 50, 0}, {50, 99, 0, 50}, {99, 0, 0, 99}};
	static const int least[] = {109, 123, 42, 42, 68};
	static const int most[] = {5301, 5643, 2290, 2177, 4510};
	const FvwDescriptorKind *kind = &fvw_edge_histogram_kind;
	Values faint = describe(kind, tiles, (int[]){0, 6, 0, 6});
	Values clear = describe(kind, tiles, (int[]){0, 7, 0, 7});
	Values line = describe(kind, two_colours, (int[]){0, 0, 0, 99, 0, 0, 17});
	Values one_part = faint;

	for (int type = 0; type < FVW_LENGTH(blocks); type++)
	{
		Values values = describe(kind, tiles, blocks[type]);
		bool agrees = true;

		for (int i = 0; i < 80; i++)
			agrees &= values.at[i] == (i % 5 == type ? most : least)[i % 5];
		check(agrees, "edges of type %d alone", type);
	}
	check(faint.at[0] == least[0] && clear.at[0] == most[0], "the threshold for an edge");
	check(line.at[5] == 1448 && line.at[65] == 1448 && line.at[0] == 109 && line.at[10] == 109,
		"a line through an eighth of the blocks of the second column");

	/* The part itself, five times a sixteenth, and a quarter in a row, a column and a corner. */
	one_part.at[0] += 1000;
	check_near(
		kind->distance(faint.at, one_part.at), 0.1 * (1 + 5.0 / 16 + 0.75), 1e-9, "edge distance");
}

static void
test_dct(void)
{
	const FvwDescriptorKind *kind = &fvw_dct_kind;
	Values grey = describe(kind, plaid, (int[]){1, 1, 1});
	Values blue = describe(kind, plaid, (int[]){0, 0, 1});

	check(grey.at[4] == 255 && grey.at[32] == 127 && total(&grey) == 255 + 127,
		"the second frequency has half a vote, and grey has no chroma");
	check(blue.at[64 + 4] == 255 && blue.at[128 + 32] == 127, "blue shows in Cb and Cr");
	check_near(kind->distance(grey.at, blue.at), sqrt(2 * (255 * 255 + 127 * 127) / 192.0), 1e-9,
		"DCT distance");
}

static void
test_tamura(void)
{
	const FvwDescriptorKind *kind = &fvw_tamura_kind;
	Values fine = describe(kind, chessboard, (int[]){1});
	Values medium = describe(kind, chessboard, (int[]){4});
	Values sparse = describe(kind, tiles, (int[]){200, 0, 0, 0});
	Values across = describe(kind, ramp, (int[]){255, -4, 0});
	Values down = describe(kind, ramp, (int[]){0, 0, 4});
	Values slant = describe(kind, ramp, (int[]){128, -2, 2});

	check(fine.at[0] == 100 && across.at[0] == 1600, "coarseness runs from 1 to 16 pixels");
	check(medium.at[0] > 200 && medium.at[0] < 600, "squares of four lie between");
	check(fine.at[1] == 10000, "two equal shares have a kurtosis of 1");
	check_near(sparse.at[1], 100 * sqrt(7500) / pow(7.0 / 3, 0.25), 0.5, "one in four has 7/3");
	check(across.at[2] == 62 * 62 && down.at[2 + 7] == 62 * 62 && slant.at[2 + 11] == 62 * 62,
		"directions of 0, 90 and 135 degrees");
	check(kind->distance(across.at, down.at) == 2 * pow(62, 4), "Tamura distance");
}

static void
test_gabor(void)
{
	const FvwDescriptorKind *kind = &fvw_gabor_kind;
	Values across = describe(kind, wave, (int[]){9, 0});
	Values down = describe(kind, wave, (int[]){0, 9});
	Values slant = describe(kind, wave, (int[]){8, 4});
	Values between = describe(kind, wave, (int[]){19, 0});
	Values flat = describe(kind, wave, (int[]){0, 0});
	Values other = {{300, 400, 0, 100}};

	/* Nine cycles are the third scale's centre. A filter passes one of a cosine's two halves. */
	check_near(across.at[2 * (2 * 6)], 5000, 20, "the matching filter gives half the height");
	check_near(across.at[2 * (2 * 6) + 1], 0, 20, "evenly");
	check_near(down.at[2 * (2 * 6 + 3)], 5000, 20, "the fourth orientation is upright");
	check(across.at[2 * (2 * 6 + 3)] < 20, "and ignores a wave across");
	check(slant.at[2 * (2 * 6 + 1)] > 4500 && slant.at[2 * (2 * 6 + 5)] < 20, "30 is not 150");
	check_near(between.at[2 * (3 * 6)], 2500, 100, "two scales meet at half height");
	check_near(between.at[2 * (4 * 6)], 2500, 100, "from either side");
	check(total(&flat) == 0, "brightness gives no response");
	check_near(kind->distance(flat.at, other.at), 5 + 1, 1e-9, "Gabor distance");
}

static bool
takes_shape(const FvwDescriptorKind *kind, int width, int height)
{
	FvwImage image = draw(kind->channels, width, height, blotches);
	FvwWriter stored = {0};
	bool usable = fvw_describe_still(kind, &image, &stored) &&
				  fvw_descriptor_read(stored.bytes, stored.size).kind == kind;

	fvw_free(stored.bytes);
	fvw_free(image.pixels);
	return usable;
}

int
main(void)
{
	const FvwDescriptorKind *kinds[] = {&fvw_scalable_color_kind, &fvw_edge_histogram_kind,
		&fvw_dct_kind, &fvw_tamura_kind, &fvw_gabor_kind};

	test_scalable_color();
	test_edge_histogram();
	test_dct();
	test_tamura();
	test_gabor();
	for (int i = 0; i < FVW_LENGTH(kinds); i++)
		check(takes_shape(kinds[i], 8000, FVW_MIN_CROP_SIDE) &&
				  takes_shape(kinds[i], FVW_MIN_CROP_SIDE, 8000) &&
				  takes_shape(kinds[i], 1100, 1030),
			"%s takes strips and large pictures", kinds[i]->name);
	return check_finish();
}
