/* Scales an image to any size, without aliasing and in integers. */
#ifndef FACEVW_IMAGE_RESAMPLE_H
#define FACEVW_IMAGE_RESAMPLE_H

#include "image/image.h"

/*
 * Stretches the whole image to width x height, both positive. The caller supplies pixels, with
 * room for width * height * image->channels bytes. Working memory is about twice height rows of
 * the image.
 */
extern void fvw_image_resample(const FvwImage *image, int width, int height, uint8_t *pixels);

#endif
