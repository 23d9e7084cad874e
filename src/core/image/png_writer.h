/* Pixels to PNG bytes. */
#ifndef FACEVW_IMAGE_PNG_WRITER_H
#define FACEVW_IMAGE_PNG_WRITER_H

#include "base/bytes.h"
#include "image/image.h"

extern void fvw_write_png(const FvwImage *image, FvwWriter *file);

#endif
