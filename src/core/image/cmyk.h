/* Four inks to grey or RGB. */
#ifndef FACEVW_IMAGE_CMYK_H
#define FACEVW_IMAGE_CMYK_H

#include "image/image.h"

/*
 * Replaces pixels of four bytes by ones of image->channels. Fails if it cannot tell the picture
 * from its negative.
 */
extern bool fvw_image_from_cmyk(FvwImage *image, bool has_adobe_marker, FvwProblem *problem);

#endif
