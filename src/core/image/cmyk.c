/*
 * Adobe's programs store inks inverted, with 0 for full ink, and add a marker. Others store them
 * either way, with or without the marker. The wrong reading is the one that piles all four inks on
 * each other, which leaves the picture nearly black.
 */
#include "image/cmyk.h"

#include "base/host.h"
#include "image/decoder.h"

/*
 * How many times lighter a reading must be to count without the marker, or against it. A printer's
 * rich black is some 25 times lighter when misread.
 */
#define MARGIN 32

/* XORed with a sample, these give the light that its ink lets through. */
#define INVERTED 0x00
#define DIRECT 0xFF

/* The sum of each pixel's darkest channel. */
static int64_t
lightness(const FvwImage *image, int reading)
{
	const uint8_t *inks = image->pixels;
	int64_t sum = 0;

	for (int y = 0; y < image->height; y++)
	{
		fvw_check_cancel();
		for (int x = 0; x < image->width; x++, inks += 4)
		{
			int darkest = 255;

			for (int ink = 0; ink < 3; ink++)
				if ((inks[ink] ^ reading) < darkest)
					darkest = inks[ink] ^ reading;
			sum += darkest * (inks[3] ^ reading);
		}
	}
	return sum;
}

static inline int
light_through(const uint8_t *inks, int ink, int reading)
{
	return ((inks[ink] ^ reading) * (inks[3] ^ reading) + 127) / 255;
}

bool
fvw_image_from_cmyk(FvwImage *image, bool has_adobe_marker, FvwProblem *problem)
{
	int64_t inverted = lightness(image, INVERTED);
	int64_t direct = lightness(image, DIRECT);
	int reading = direct > MARGIN * inverted ? DIRECT : INVERTED;

	if (!has_adobe_marker && reading == INVERTED && inverted <= MARGIN * direct)
		return fvw_problem(problem, FVW_UNSUPPORTED, "Save the image as RGB.",
			"CMYK JPEG has no Adobe marker and cannot be told from its negative");

	const uint8_t *inks = image->pixels;
	uint8_t *out = image->pixels;

	for (int y = 0; y < image->height; y++)
	{
		fvw_check_cancel();
		for (int x = 0; x < image->width; x++, inks += 4, out += image->channels)
			fvw_store_pixel(out, image->channels, light_through(inks, 0, reading),
				light_through(inks, 1, reading), light_through(inks, 2, reading));
	}
	image->pixels = fvw_realloc(image->pixels, out - image->pixels);
	return true;
}
