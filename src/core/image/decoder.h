/* What image.c and the decoder of each format share. */
#ifndef FACEVW_IMAGE_DECODER_H
#define FACEVW_IMAGE_DECODER_H

#include "image/image.h"

#define FVW_HINT_FORMATS "facevw accepts PNG and 8-bit JPEG images."
#define FVW_HINT_DAMAGED "Load the image again from an intact copy."

/*
 * A decoder is given image->channels. It fills in the size and pixels as they are stored, and the
 * EXIF orientation if there is one. On failure it leaves the pixels for the caller to free.
 */
typedef struct FvwDecoding
{
	const uint8_t *bytes;
	size_t size;
	FvwImage *image;
	int orientation;
	FvwProblem *problem;
} FvwDecoding;

extern bool fvw_decode_png(FvwDecoding *decoding);
extern bool fvw_decode_jpeg(FvwDecoding *decoding);

/*
 * Replaces pixels of four bytes by ones of image->channels. Fails if it cannot tell the picture
 * from its negative. Unless they are surely inks, they may be YCCK that nothing marks as such.
 */
extern bool fvw_image_from_cmyk(
	FvwImage *image, bool has_adobe_marker, bool are_surely_inks, FvwProblem *problem);

static inline bool
fvw_image_within_limits(const FvwImage *image)
{
	return image->width <= FVW_MAX_IMAGE_SIDE && image->height <= FVW_MAX_IMAGE_SIDE &&
		   (int64_t) image->width * image->height <= FVW_MAX_IMAGE_PIXELS;
}

/* Grey is JPEG's luma, whose weights add up to one: equal red, green and blue keep their value. */
static inline void
fvw_store_pixel(uint8_t *pixel, FvwChannels channels, int red, int green, int blue)
{
	if (channels == FVW_GREY)
		pixel[0] = (19595 * red + 38470 * green + 7471 * blue + 32768) >> 16;
	else
	{
		pixel[0] = red;
		pixel[1] = green;
		pixel[2] = blue;
	}
}

#endif
