/* PNG and JPEG bytes to upright pixels. */
#ifndef FACEVW_IMAGE_IMAGE_H
#define FACEVW_IMAGE_IMAGE_H

#include <stddef.h>
#include <stdint.h>

#include "base/bytes.h"
#include "base/problem.h"

#define FVW_MAX_IMAGE_PIXELS 120000000
#define FVW_MAX_IMAGE_SIDE 65500 /* libjpeg's own limit */
#define FVW_MIN_CROP_SIDE 40

/* The value is the number of bytes a pixel. */
typedef enum FvwChannels
{
	FVW_GREY = 1,
	FVW_RGB = 3
} FvwChannels;

typedef struct FvwImage
{
	const char *format; /* "png", "jpeg", the name of a format that is refused, or NULL */
	int width;          /* when upright; 0 if the header could not be read */
	int height;
	FvwChannels channels;
	uint8_t *pixels; /* rows from the top, without padding; from fvw_alloc */
} FvwImage;

/*
 * Decodes an image. On bad bytes it returns false and leaves no pixels, but still gives the
 * format and size as far as they are known. Only cancel and lack of memory are raised.
 */
extern bool fvw_image_decode(
	const uint8_t *bytes, size_t size, FvwChannels channels, FvwImage *image, FvwProblem *problem);

/* The same, and refuses a picture too small to hold a face. */
extern bool fvw_crop_decode(
	const uint8_t *bytes, size_t size, FvwChannels channels, FvwImage *image, FvwProblem *problem);

extern void fvw_write_png(const FvwImage *image, FvwWriter *file);

#endif
