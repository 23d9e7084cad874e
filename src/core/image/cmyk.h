/* Four inks to grey or RGB. */
#ifndef FACEVW_IMAGE_CMYK_H
#define FACEVW_IMAGE_CMYK_H

#include "image/image.h"

/*
 * Replaces pixels of four bytes by ones of image->channels. Fails if it cannot tell the picture
 * from its negative. Unless they are surely inks, they may be YCCK that nothing marks as such.
 */
extern bool fvw_image_from_cmyk(
	FvwImage *image, bool has_adobe_marker, bool are_surely_inks, FvwProblem *problem);

#endif
