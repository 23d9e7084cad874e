#include "image/quality.h"

#include "base/arithmetic.h"
#include "image/blocks.h"
#include "image/resample.h"

#define PIXELS (FVW_FACE_SIZE * FVW_FACE_SIZE)

/* The reach of coarse detail, and so the margin that is left out. */
#define COARSE 4
#define INNER (FVW_FACE_SIZE - 2 * COARSE)

/* Squared second differences in one direction, summed along each line that crosses it. */
typedef struct Profile
{
	int32_t fine[FVW_FACE_SIZE];
	int32_t coarse[FVW_FACE_SIZE];
} Profile;

static inline int32_t
squared_bend(const uint8_t *pixel, int step)
{
	int16_t bend = (int16_t) (2 * pixel[0] - pixel[-step] - pixel[step]);

	return bend * bend;
}

/* Whole rows vectorise. In the margin they wrap round, and those columns are never read. */
static void
measure_profiles(const uint8_t *pixels, Profile *restrict columns, Profile *restrict rows)
{
	for (int y = COARSE; y < COARSE + INNER; y++)
	{
		const uint8_t *row = pixels + y * FVW_FACE_SIZE;

		for (int x = 0; x < FVW_FACE_SIZE; x++)
		{
			columns->fine[x] += squared_bend(row + x, 1);
			columns->coarse[x] += squared_bend(row + x, COARSE);
			rows->fine[y] += squared_bend(row + x, FVW_FACE_SIZE);
			rows->coarse[y] += squared_bend(row + x, COARSE * FVW_FACE_SIZE);
		}
	}
}

/*
 * An enlarged picture has sharp seams between smooth lines, while true detail shows in every line.
 * So each group of a few lines counts as its smoothest line. Rounding to whole grey levels adds 1/2
 * to every pixel's squared difference.
 */
static int64_t
fine_detail(const Profile *profile, int line_length)
{
	int64_t sum = 0;

	for (int first = COARSE; first < COARSE + INNER; first += COARSE)
	{
		int64_t least = profile->fine[first];

		for (int line = first + 1; line < first + COARSE; line++)
			least = fvw_min(least, profile->fine[line]);
		sum += COARSE * least;
	}
	return fvw_max(sum - INNER * line_length / 2, 0);
}

static int
sharpness(const uint8_t *pixels)
{
	Profile columns = {0};
	Profile rows = {0};
	int64_t coarse = 1;

	measure_profiles(pixels, &columns, &rows);
	for (int line = COARSE; line < COARSE + INNER; line++)
		coarse += columns.coarse[line] + rows.coarse[line];

	int64_t fine = fine_detail(&columns, INNER) + fine_detail(&rows, FVW_FACE_SIZE);

	return fvw_square_root(fvw_min(fine, coarse) * FVW_MAX_SHARPNESS * FVW_MAX_SHARPNESS / coarse);
}

/* The variance, multiplied by the square of the number of pixels. */
static int64_t
variance(const uint8_t *pixels)
{
	int32_t sum = 0;
	int32_t squares = 0;

	for (int i = 0; i < PIXELS; i++)
	{
		sum += pixels[i];
		squares += pixels[i] * pixels[i];
	}
	return (int64_t) PIXELS * squares - (int64_t) sum * sum;
}

FvwQuality
fvw_face_quality(const FvwFace *face)
{
	const uint8_t *pixels = (const uint8_t *) face->pixels;

	return (FvwQuality){sharpness(pixels), fvw_square_root(variance(pixels)) / PIXELS};
}

/* Goes back and forth over a line, so that its detail carries on without a seam. */
static int
reflect(int position, int length)
{
	position %= 2 * length;
	return position < length ? position : 2 * length - 1 - position;
}

/* A crop that was enlarged in blocks is no sharper than one enlarged smoothly from the same size.
 */
static int
sharpness_without_blocks(const FvwImage *crop, const FvwFace *face)
{
	uint8_t source[PIXELS], smooth[PIXELS];
	FvwImage small = {.channels = FVW_GREY, .pixels = source};

	if (!fvw_count_blocks(crop, &small.width, &small.height) ||
		fvw_max(small.width, small.height) >= FVW_FACE_SIZE)
		return FVW_MAX_SHARPNESS;
	fvw_image_resample(
		&(FvwImage){NULL, FVW_FACE_SIZE, FVW_FACE_SIZE, FVW_GREY, (uint8_t *) face->pixels},
		small.width, small.height, source);
	fvw_image_resample(&small, FVW_FACE_SIZE, FVW_FACE_SIZE, smooth);
	return sharpness(smooth);
}

FvwQuality
fvw_crop_quality(const FvwImage *crop, const FvwFace *face)
{
	FvwQuality quality = fvw_face_quality(face);
	int width = fvw_min(crop->width, FVW_FACE_SIZE);
	int height = fvw_min(crop->height, FVW_FACE_SIZE);

	if (width * height < PIXELS)
	{
		uint8_t small[PIXELS];
		uint8_t filled[PIXELS];

		fvw_image_resample(crop, width, height, small);
		for (int y = 0; y < FVW_FACE_SIZE; y++)
			for (int x = 0; x < FVW_FACE_SIZE; x++)
				filled[y * FVW_FACE_SIZE + x] =
					small[reflect(y, height) * width + reflect(x, width)];
		quality.sharpness = sharpness(filled);
	}
	quality.sharpness = fvw_min(quality.sharpness, sharpness_without_blocks(crop, face));
	return quality;
}

int
fvw_face_symmetry(const FvwFace *face)
{
	int64_t spread = variance((const uint8_t *) face->pixels);
	int64_t differences = 0;

	for (int y = 0; y < FVW_FACE_SIZE; y++)
		for (int x = 0; x < FVW_FACE_SIZE / 2; x++)
		{
			int difference = face->pixels[y][x] - face->pixels[y][FVW_FACE_SIZE - 1 - x];

			differences += difference * difference;
		}
	return 1000 * fvw_max(spread - PIXELS * differences, 0) / fvw_max(spread, 1);
}
