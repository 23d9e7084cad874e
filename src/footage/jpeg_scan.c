#include "footage/jpeg_scan.h"

#include <libavutil/intreadwrite.h>
#include <string.h>

enum
{
	BASELINE = 0xC0,
	PROGRESSIVE = 0xC2,
	ARITHMETIC = 0xC9,
	ARITHMETIC_PROGRESSIVE = 0xCA,
	FIRST_RESTART = 0xD0,
	START_OF_IMAGE = 0xD8,
	END_OF_IMAGE = 0xD9,
	START_OF_SCAN = 0xDA,
	APP1 = 0xE1,
	APP2 = 0xE2
};

/* A segment's name, or its precision and size, fit in so many bytes after its marker. */
#define SEGMENT_HEAD 7

static void
read_segment(int marker, const uint8_t *segment, FvwJpegPlace *place)
{
	if ((marker >= BASELINE && marker <= PROGRESSIVE) || marker == ARITHMETIC ||
		marker == ARITHMETIC_PROGRESSIVE)
		place->pixels = (int64_t) AV_RB16(segment + 3) * AV_RB16(segment + 5);
	place->has_exif |= marker == APP1 && memcmp(segment + 2, "Exif", 5) == 0;
	place->lists_pictures |= marker == APP2 && memcmp(segment + 2, "MPF", 4) == 0;
}

/* Leaves place->end where it stopped, even if that is not the end of a picture. */
static bool
follow_markers(const uint8_t *bytes, size_t size, FvwJpegPlace *place)
{
	bool has_scan = false;

	for (size_t at = place->start + 2; at + 1 < size;)
	{
		const uint8_t *next = memchr(bytes + at, 0xFF, size - 1 - at);

		if (next == NULL)
			break;
		place->end = next - bytes;
		place->padding += has_scan ? 0 : place->end - at;
		at = place->end + 1;

		int marker = next[1];

		/* In a scan, the byte 0xFF is followed by 0 or by a restart marker. */
		if (marker == 0 || marker == 0xFF || (marker >= FIRST_RESTART && marker < START_OF_IMAGE))
			continue;
		if (marker == END_OF_IMAGE)
		{
			place->end += 2;
			return has_scan;
		}
		if (marker == START_OF_IMAGE || marker < BASELINE || size - at <= SEGMENT_HEAD)
			return false;
		read_segment(marker, next + 2, place);
		has_scan |= marker == START_OF_SCAN;
		at += 1 + AV_RB16(next + 2);
	}
	return false;
}

bool
fvw_find_jpeg(const uint8_t *bytes, size_t size, size_t from, FvwJpegPlace *place)
{
	const uint8_t *start;

	/* The search goes on where a false start failed, so no byte is looked at twice. */
	for (; from < size && (start = memmem(bytes + from, size - from, "\xff\xd8\xff", 3)) != NULL;
		 from = place->end)
	{
		*place = (FvwJpegPlace){start - bytes, start - bytes + 2};
		if (follow_markers(bytes, size, place))
			return true;
	}
	return false;
}
