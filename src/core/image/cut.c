#include "image/cut.h"

#include "base/arithmetic.h"
#include "base/host.h"
#include "image/resample.h"

/* Larger crops are shrunk to this, since no feature uses finer detail. */
#define LARGEST_SIDE 512

/* Detectors' boxes often overhang the picture; a box may do so by this part of its size. */
#define OVERHANG_DIVISOR 4

/* The usual framing of aligned faces, in a crop of this size: eyes 0.36 apart, 0.32 from the top.
 */
#define ALIGNED_SIDE 128
#define ALIGNED_EYE_DISTANCE 46
#define ALIGNED_EYE_HEIGHT 41

/* Positions are in 1/256ths of a pixel. */
#define ONE 256

#define PLACE_HINT "Positions are in pixels from the top left corner of the upright picture."

typedef struct Area
{
	int left;
	int top;
	int width;
	int height;
} Area;

static FvwImage
new_image(int width, int height, FvwChannels channels)
{
	return (FvwImage){
		"png", width, height, channels, fvw_alloc((size_t) width * height * channels)};
}

/* The picture's edge is repeated outwards. */
static const uint8_t *
pixel_at(const FvwImage *image, int64_t x, int64_t y)
{
	return image->pixels +
		   (fvw_clamp(y, 0, image->height - 1) * image->width + fvw_clamp(x, 0, image->width - 1)) *
			   image->channels;
}

static FvwImage
copy_area(const FvwImage *photo, Area area)
{
	FvwImage copy = new_image(area.width, area.height, photo->channels);
	uint8_t *next = copy.pixels;

	for (int y = area.top; y < area.top + area.height; y++)
	{
		fvw_check_cancel();
		for (int x = area.left; x < area.left + area.width; x++)
			for (int channel = 0; channel < photo->channels; channel++)
				*next++ = pixel_at(photo, x, y)[channel];
	}
	return copy;
}

/* Frees the image if it makes a new one. */
static FvwImage
resized(FvwImage image, int width, int height)
{
	if (width == image.width && height == image.height)
		return image;

	FvwImage result = new_image(width, height, image.channels);

	fvw_image_resample(&image, width, height, result.pixels);
	fvw_free(image.pixels);
	return result;
}

/* False for NaN too. */
static bool
is_within(double low, double high, int size, double margin)
{
	return low >= -margin && high <= size + margin && isfinite(margin);
}

FvwImage
fvw_cut_box(const FvwImage *photo, FvwPoint top_left, FvwPoint bottom_right)
{
	double width = bottom_right.x - top_left.x;
	double height = bottom_right.y - top_left.y;

	if (!is_within(top_left.x, bottom_right.x, photo->width, width / OVERHANG_DIVISOR) ||
		!is_within(top_left.y, bottom_right.y, photo->height, height / OVERHANG_DIVISOR))
		fvw_fail(FVW_BAD_ARGUMENT, PLACE_HINT,
			"box (%g,%g),(%g,%g) is outside the image of %d x %d pixels", top_left.x, top_left.y,
			bottom_right.x, bottom_right.y, photo->width, photo->height);

	Area area = {lround(top_left.x), lround(top_left.y), lround(width), lround(height)};
	int shrink = (fvw_max(area.width, area.height) + LARGEST_SIDE - 1) / LARGEST_SIDE;

	if (area.width < FVW_MIN_CROP_SIDE || area.height < FVW_MIN_CROP_SIDE)
		fvw_fail(FVW_BAD_DATA, PLACE_HINT,
			"box of %d x %d pixels is too small to hold a face: the minimum is %d x %d", area.width,
			area.height, FVW_MIN_CROP_SIDE, FVW_MIN_CROP_SIDE);
	return resized(copy_area(photo, area), fvw_max(area.width / shrink, FVW_MIN_CROP_SIDE),
		fvw_max(area.height / shrink, FVW_MIN_CROP_SIDE));
}

static void
check_eyes(const FvwImage *photo, FvwPoint left, FvwPoint right)
{
	double distance =
		sqrt((right.x - left.x) * (right.x - left.x) + (right.y - left.y) * (right.y - left.y));
	int least = FVW_MIN_CROP_SIDE * ALIGNED_EYE_DISTANCE / ALIGNED_SIDE;

	for (int i = 0; i < 2; i++)
	{
		FvwPoint eye = i == 0 ? left : right;

		if (!is_within(eye.x, eye.x, photo->width, 0) || !is_within(eye.y, eye.y, photo->height, 0))
			fvw_fail(FVW_BAD_ARGUMENT, PLACE_HINT,
				"eye (%g,%g) is outside the image of %d x %d pixels", eye.x, eye.y, photo->width,
				photo->height);
	}
	if (distance == 0)
		fvw_fail(
			FVW_BAD_ARGUMENT, "Give the centre of each eye.", "the two eyes are at the same point");
	if (distance < least)
		fvw_fail(FVW_BAD_DATA, PLACE_HINT,
			"eyes %.1f pixels apart are too close: the minimum is %d", distance, least);

	/* Such eyes are more likely to be swapped by mistake than to show a face upside down. */
	if (left.x - right.x > distance / 2)
		fvw_fail(FVW_BAD_ARGUMENT,
			"Left means the picture's left. Swap the eyes, or turn the picture upright.",
			"the left eye is to the right of the right eye");
}

static void
interpolate(const FvwImage *image, int64_t x, int64_t y, uint8_t *pixel)
{
	int64_t left = x >> 8;
	int64_t top = y >> 8;
	int across = x & (ONE - 1);
	int down = y & (ONE - 1);
	const uint8_t *corners[] = {pixel_at(image, left, top), pixel_at(image, left + 1, top),
		pixel_at(image, left, top + 1), pixel_at(image, left + 1, top + 1)};

	for (int channel = 0; channel < image->channels; channel++)
		pixel[channel] =
			((corners[0][channel] * (ONE - across) + corners[1][channel] * across) * (ONE - down) +
				(corners[2][channel] * (ONE - across) + corners[3][channel] * across) * down +
				ONE * ONE / 2) >>
			16;
}

FvwImage
fvw_cut_by_eyes(const FvwImage *photo, FvwPoint left_eye, FvwPoint right_eye)
{
	check_eyes(photo, left_eye, right_eye);

	int64_t middle_x = llround((left_eye.x + right_eye.x) * ONE / 2);
	int64_t middle_y = llround((left_eye.y + right_eye.y) * ONE / 2);
	int64_t span_x = llround((right_eye.x - left_eye.x) * ONE);
	int64_t span_y = llround((right_eye.y - left_eye.y) * ONE);
	int64_t distance = fvw_square_root(span_x * span_x + span_y * span_y) / ONE;

	/* A large face is first shrunk to about the crop's scale, so that turning it cannot alias. */
	int64_t reach = distance * 5 / 2 + 2;
	Area area = {fvw_max(middle_x / ONE - reach, 0), fvw_max(middle_y / ONE - reach, 0)};
	int64_t scale = fvw_min(distance, 3 * ALIGNED_EYE_DISTANCE / 2);

	area.width = fvw_min(middle_x / ONE + reach, photo->width) - area.left;
	area.height = fvw_min(middle_y / ONE + reach, photo->height) - area.top;

	FvwImage near = resized(copy_area(photo, area), fvw_max(area.width * scale / distance, 1),
		fvw_max(area.height * scale / distance, 1));
	FvwImage crop = new_image(ALIGNED_SIDE, ALIGNED_SIDE, photo->channels);

	for (int row = 0; row < ALIGNED_SIDE; row++)
		for (int column = 0; column < ALIGNED_SIDE; column++)
		{
			/* From between the eyes to the pixel's centre, in half pixels of the crop. */
			int across = 2 * column + 1 - ALIGNED_SIDE;
			int down = 2 * (row - ALIGNED_EYE_HEIGHT) + 1;
			int64_t x = middle_x + (span_x * across - span_y * down) / (2 * ALIGNED_EYE_DISTANCE);
			int64_t y = middle_y + (span_y * across + span_x * down) / (2 * ALIGNED_EYE_DISTANCE);

			interpolate(&near, (x - area.left * ONE) * near.width / area.width - ONE / 2,
				(y - area.top * ONE) * near.height / area.height - ONE / 2,
				crop.pixels + (row * ALIGNED_SIDE + column) * crop.channels);
		}
	fvw_free(near.pixels);
	return crop;
}
