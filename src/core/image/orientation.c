/*
 * Only the first directory of the EXIF data is read, in place. An EXIF library would also parse
 * maker notes and thumbnails inside the backend, for the sake of one number.
 */
#include "image/orientation.h"

#include "base/host.h"

#define ORIENTATION_TAG 0x0112
#define TYPE_LONG 4
#define ENTRY_SIZE 12

/* How the upright picture's axes run through the stored one. */
typedef struct Turn
{
	bool swaps_axes;
	bool from_right;
	bool from_bottom;
} Turn;

static const Turn turns[] = {
	[2] = {.from_right = true},
	[3] = {.from_right = true, .from_bottom = true},
	[4] = {.from_bottom = true},
	[5] = {.swaps_axes = true},
	[6] = {.swaps_axes = true, .from_bottom = true},
	[7] = {.swaps_axes = true, .from_right = true, .from_bottom = true},
	[8] = {.swaps_axes = true, .from_right = true},
};

/* Gives 0 for a number that lies past the end. */
static uint32_t
read_number(const uint8_t *exif, size_t size, uint64_t offset, int length)
{
	uint32_t number = 0;

	if (offset + length > size)
		return 0;
	for (int i = 0; i < length; i++)
		number = number << 8 | exif[offset + (exif[0] == 'M' ? i : length - 1 - i)];
	return number;
}

int
fvw_exif_orientation(const uint8_t *exif, size_t size)
{
	if (read_number(exif, size, 2, 2) != 42)
		return FVW_UPRIGHT;

	uint64_t directory = read_number(exif, size, 4, 4);
	uint64_t entries = read_number(exif, size, directory, 2);

	for (uint64_t i = 0, entry = directory + 2; i < entries && entry < size;
		 i++, entry += ENTRY_SIZE)
	{
		if (read_number(exif, size, entry, 2) != ORIENTATION_TAG)
			continue;

		int length = read_number(exif, size, entry + 2, 2) == TYPE_LONG ? 4 : 2;
		uint32_t orientation = read_number(exif, size, entry + 8, length);

		return orientation >= 1 && orientation <= 8 ? (int) orientation : FVW_UPRIGHT;
	}
	return FVW_UPRIGHT;
}

static void
copy_turned(const FvwImage *stored, Turn turn, FvwImage *upright)
{
	ptrdiff_t pixel_size = stored->channels;
	ptrdiff_t row_size = pixel_size * stored->width;
	ptrdiff_t across = turn.from_right ? -pixel_size : pixel_size;
	ptrdiff_t down = turn.from_bottom ? -row_size : row_size;
	ptrdiff_t x_step = turn.swaps_axes ? down : across;
	ptrdiff_t y_step = turn.swaps_axes ? across : down;
	const uint8_t *corner = stored->pixels + (turn.from_right ? row_size - pixel_size : 0) +
							(turn.from_bottom ? row_size * (stored->height - 1) : 0);
	uint8_t *out = upright->pixels;

	for (int y = 0; y < upright->height; y++)
	{
		fvw_check_cancel();
		for (int x = 0; x < upright->width; x++)
			for (int channel = 0; channel < pixel_size; channel++)
				*out++ = corner[y * y_step + x * x_step + channel];
	}
}

void
fvw_image_turn_upright(FvwImage *image, int orientation)
{
	FvwImage stored = *image;

	if (turns[orientation].swaps_axes)
	{
		image->width = stored.height;
		image->height = stored.width;
	}
	if (orientation == FVW_UPRIGHT || stored.pixels == NULL)
		return;

	image->pixels = fvw_alloc((size_t) image->width * image->height * image->channels);
	copy_turned(&stored, turns[orientation], image);
	fvw_free(stored.pixels);
}
