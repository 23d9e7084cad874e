#include "image/face.h"

#include "image/resample.h"

/* In grey levels squared. Noise of up to two levels either way has a variance of 2. */
#define BLANK_VARIANCE_TIMES_4 9

#define PART_SIZE 16

void
fvw_face_from_crop(const FvwImage *crop, FvwFace *face)
{
	fvw_image_resample(crop, FVW_FACE_SIZE, FVW_FACE_SIZE, (uint8_t *) face->pixels);
}

bool
fvw_face_is_blank(const FvwFace *face, int left, int top, int size)
{
	int64_t allowed = size * size * BLANK_VARIANCE_TIMES_4 / 4;
	int sum = 0;
	int squares = 0;

	for (int row = 0; row < size; row++)
	{
		const uint8_t *pixels = &face->pixels[top + row][left];
		int64_t count = (row + 1) * size;

		for (int x = 0; x < size; x++)
		{
			sum += pixels[x];
			squares += pixels[x] * pixels[x];
		}
		/* More rows can only add to the squared deviations, so most regions end early. */
		if (count * squares - (int64_t) sum * sum > count * allowed)
			return false;
	}
	return true;
}

bool
fvw_face_is_wholly_blank(const FvwFace *face)
{
	for (int top = 0; top < FVW_FACE_SIZE; top += PART_SIZE)
		for (int left = 0; left < FVW_FACE_SIZE; left += PART_SIZE)
			if (!fvw_face_is_blank(face, left, top, PART_SIZE))
				return false;
	return true;
}
