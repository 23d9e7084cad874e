/* Four inks to grey or RGB. */
/*
 * Adobe's programs store inks inverted, with 0 for full ink, and add a marker. Others store them
 * either way, with or without the marker. The wrong reading is the one that piles all four inks on
 * each other, which leaves the picture nearly black.
 */

#include <math.h>

#include "base/host.h"
#include "image/decoder.h"

/*
 * How many times lighter a reading must be to count without the marker, or against it. A printer's
 * rich black is some 25 times lighter when misread.
 */
#define MARGIN 32

/* A difference of colour is 0 at this level. In a photo it strays so far, as a root mean square. */
#define MIDDLE 128
#define USUAL_CHROMA 48
#define FAINT_CHROMA 10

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

/*
 * YCCK stores brightness and two differences of colour. Those stay near the middle of the range,
 * and vary little or each in its own way, while magenta and yellow ink rise and fall with the
 * brightness.
 */
static bool
looks_like_ycck(const FvwImage *image)
{
	const uint8_t *inks = image->pixels;
	double count = (double) image->width * image->height, variance[3];
	int64_t sums[3] = {0}, squares[3] = {0}, products[3] = {0}; /* with the third plane */

	for (int y = 0; y < image->height; y++)
	{
		fvw_check_cancel();
		for (int x = 0; x < image->width; x++, inks += 4)
		{
			for (int ink = 0; ink < 3; ink++)
			{
				sums[ink] += inks[ink] - MIDDLE;
				squares[ink] += (inks[ink] - MIDDLE) * (inks[ink] - MIDDLE);
				products[ink] += (inks[ink] - MIDDLE) * (inks[2] - MIDDLE);
			}
		}
	}
	for (int ink = 0; ink < 3; ink++)
		variance[ink] = (squares[ink] - sums[ink] * (sums[ink] / count)) / count;

	double larger = fmax(variance[1], variance[2]);
	bool go_together = true;

	for (int ink = 0; ink < 2; ink++)
		go_together &= 2 * (products[ink] - sums[ink] * (sums[2] / count)) / count >=
					   sqrt(variance[ink] * variance[2]);
	return fmax(squares[1], squares[2]) < count * USUAL_CHROMA * USUAL_CHROMA &&
		   (larger < FAINT_CHROMA * FAINT_CHROMA || 4 * larger < variance[0] || !go_together);
}

static inline int
light_through(const uint8_t *inks, int ink, int reading)
{
	return ((inks[ink] ^ reading) * (inks[3] ^ reading) + 127) / 255;
}

bool
fvw_image_from_cmyk(
	FvwImage *image, bool has_adobe_marker, bool are_surely_inks, FvwProblem *problem)
{
	int64_t inverted = lightness(image, INVERTED);
	int64_t direct = lightness(image, DIRECT);
	int reading = direct > MARGIN * inverted ? DIRECT : INVERTED;

	if ((!has_adobe_marker && reading == INVERTED && inverted <= MARGIN * direct) ||
		(!are_surely_inks && looks_like_ycck(image)))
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
