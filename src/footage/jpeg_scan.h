/* Finds whole JPEG pictures among other bytes, by their markers and without decoding them. */
#ifndef FACEVW_FOOTAGE_JPEG_SCAN_H
#define FACEVW_FOOTAGE_JPEG_SCAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct FvwJpegPlace
{
	size_t start;
	size_t end;
	int64_t pixels;      /* 0 for a lossless one, as a camera uses for its sensor's data */
	bool lists_pictures; /* it has a table (MPF) of the pictures that follow it */
	bool has_exif;
	size_t padding; /* bytes between the segments of its header */
} FvwJpegPlace;

/* The first that starts at or after an offset. */
extern bool fvw_find_jpeg(const uint8_t *bytes, size_t size, size_t from, FvwJpegPlace *place);

#endif
