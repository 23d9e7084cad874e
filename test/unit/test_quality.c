/* Sharpness, contrast and symmetry, on faces whose values follow from the definitions. */
#include <math.h>

#include "check.h"
#include "faces.h"
#include "image/quality.h"

#define LARGEST_SIDE 150

/* Upright stripes with a period of eight pixels; phase 0.5 makes them symmetric. */
static FvwFace
stripes(double amplitude, double phase)
{
	FvwFace face;

	for (int y = 0; y < FVW_FACE_SIZE; y++)
		for (int x = 0; x < FVW_FACE_SIZE; x++)
			face.pixels[y][x] = lround(128 + amplitude * cos((x + phase) * M_PI / 4));
	return face;
}

static FvwFace
blocks(FvwFace face, int size)
{
	for (int y = 0; y < FVW_FACE_SIZE; y++)
		for (int x = 0; x < FVW_FACE_SIZE; x++)
			face.pixels[y][x] = face.pixels[y - y % size][x - x % size];
	return face;
}

static int
sharpness(FvwFace face)
{
	return fvw_face_quality(&face).sharpness;
}

/* Of a crop of any side, made by repeating the pixels of noise of a smaller one. */
static int
sharpness_of_blocks(int from, int side)
{
	static uint8_t pixels[LARGEST_SIDE * LARGEST_SIDE];
	FvwImage crop = {NULL, side, side, FVW_GREY, pixels};
	FvwFace source = noise_face(2, 0, 255), face;

	for (int y = 0; y < side; y++)
		for (int x = 0; x < side; x++)
			pixels[y * side + x] = source.pixels[y * from / side][x * from / side];
	fvw_face_from_crop(&crop, &face);
	return fvw_crop_quality(&crop, &face).sharpness;
}

static int
contrast(FvwFace face)
{
	return fvw_face_quality(&face).contrast;
}

static int
symmetry(FvwFace face)
{
	return fvw_face_symmetry(&face);
}

int
main(void)
{
	FvwFace flat = ramp_face(255, 0, 0);
	FvwFace noise = noise_face(1, 0, 255);

	/* A wave's bend is 2 - 2 cos(angle) times its height; the smoothest line is 3/8 pi off. */
	double expected = 1000 * (2 - sqrt(2)) * cos(3 * M_PI / 8) / (4 / sqrt(2));

	check(sharpness(flat) == 0 && contrast(flat) == 0 && symmetry(flat) == 0, "flat gives zeros");
	check_near(sharpness(stripes(120, 0.5)), expected, 3, "sharpness of stripes");
	check(sharpness(ramp_face(0, 2, 2)) == 0, "a ramp has no detail");
	check(sharpness(noise) > 850, "noise has as much fine detail as coarse");
	check_near(sharpness(enlarged_face(noise_face(1, 96, 159), 40)),
		sharpness(enlarged_face(noise, 40)), 5, "a quarter of the contrast is as sharp");
	for (int size = 8; size <= 16; size *= 2)
	{
		check(sharpness(enlarged_face(noise, size)) < 70, "enlarged smoothly from %d", size);
		check(sharpness(blocks(noise, FVW_FACE_SIZE / size)) == 0, "in blocks from %d", size);
	}
	for (int side = 40; side <= LARGEST_SIDE; side += 22)
		check(sharpness_of_blocks(16, side) < FVW_LEAST_SHARPNESS, "in blocks from 16 to %d", side);
	check(sharpness_of_blocks(48, 144) > FVW_LEAST_SHARPNESS, "blocks from 48 still show enough");

	check(contrast(stripes(100, 0.5)) == 70, "a wave's contrast is its height over root 2");
	check(contrast(ramp_face(0, 0, 4)) == 73, "a ramp's is 4 sqrt((64^2 - 1) / 12)");

	check(symmetry(stripes(100, 0.5)) == 1000, "a mirror image of itself");
	check_near(symmetry(stripes(100, 1)), 1000 * cos(M_PI / 4), 5, "half a pixel off centre");
	check(symmetry(ramp_face(0, 4, 0)) == 0, "lit from one side");
	return check_finish();
}
