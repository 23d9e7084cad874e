/* Notices a crop that was enlarged by repeating its pixels. The blocks' edges would pass for
 * detail. */
#ifndef FACEVW_IMAGE_BLOCKS_H
#define FACEVW_IMAGE_BLOCKS_H

#include "image/image.h"

/* Returns whether a grey crop is made of blocks, and then gives the size that it came from. */
extern bool fvw_count_blocks(const FvwImage *crop, int *across, int *down);

#endif
