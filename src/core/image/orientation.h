/* EXIF orientation: which of eight turns and flips shows a stored picture upright. */
#ifndef FACEVW_IMAGE_ORIENTATION_H
#define FACEVW_IMAGE_ORIENTATION_H

#include "image/image.h"

#define FVW_UPRIGHT 1

/* From 1 to 8, given EXIF data from its TIFF header on. A missing or damaged tag means upright. */
extern int fvw_exif_orientation(const uint8_t *exif, size_t size);

/* Changes the size and, if there are any, the pixels. */
extern void fvw_image_turn_upright(FvwImage *image, int orientation);

#endif
