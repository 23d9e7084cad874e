#include "footage/extent.h"

#include <unistd.h>

/*
 * Bytes are judged in blocks. Of 256 random bytes about 160 differ, and none occurs over ten times.
 * Text has fewer different bytes, and in a table of numbers one byte in four or eight is the same.
 */
#define BLOCK 256
#define LEAST_DIFFERENT 80
#define MOST_REPEATS (BLOCK / 10)

/* The smallest picture of a face, compressed and not. */
#define LEAST_COMPRESSED 512
#define LEAST_UNCOMPRESSED (16 << 10)

size_t
fvw_extent_read(FvwExtent extent, int64_t offset, void *bytes, size_t size)
{
	FvwExtent part = fvw_extent_part(extent, offset, offset + (int64_t) size);
	ssize_t got = pread(part.descriptor, bytes, part.size, part.start);

	return got > 0 ? got : 0;
}

FvwExtent
fvw_extent_part(FvwExtent extent, int64_t from, int64_t to)
{
	to = to < extent.size ? to : extent.size;
	if (from < 0 || from >= to)
		return (FvwExtent){extent.descriptor, extent.start, 0};
	return (FvwExtent){extent.descriptor, extent.start + from, to - from};
}

void
fvw_add_content(FvwContent *content, const uint8_t *bytes, size_t size)
{
	for (; size >= BLOCK; size -= BLOCK, bytes += BLOCK)
	{
		int counts[UINT8_MAX + 1] = {0}, different = 0, repeats = 0;

		for (int i = 0; i < BLOCK; i++)
			counts[bytes[i]]++;
		for (int value = 0; value <= UINT8_MAX; value++)
		{
			different += counts[value] > 0;
			repeats = counts[value] > repeats ? counts[value] : repeats;
		}
		content->compressed += different >= LEAST_DIFFERENT && repeats <= MOST_REPEATS ? BLOCK : 0;
		content->varied += BLOCK - repeats;
		content->zeros += counts[0] == BLOCK ? BLOCK : 0;
	}
}

FvwContent
fvw_content_of(FvwExtent extent)
{
	FvwContent content = {0};
	uint8_t bytes[256 * BLOCK];
	size_t got;

	for (int64_t done = 0; (got = fvw_extent_read(extent, done, bytes, sizeof(bytes))) > 0;
		 done += (int64_t) got)
		fvw_add_content(&content, bytes, got);
	return content;
}

bool
fvw_may_hold_picture(FvwContent content, int64_t expected)
{
	return content.compressed >= LEAST_COMPRESSED + expected ||
		   content.varied >= LEAST_UNCOMPRESSED + expected;
}
