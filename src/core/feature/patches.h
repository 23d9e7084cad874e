/*
 * The descriptors of the whitened method: 7 x 7 overlapping patches of 16 x 16 pixels, each with
 * LBP histograms at three scales and 4 x 4 gradient histograms side by side.
 *
 * A patch is averaged with the mirror image of its twin on the other side of the face, which evens
 * out side light and a turned head. That leaves 7 rows of 4, the last of each on the midline.
 */
#ifndef FACEVW_FEATURE_PATCHES_H
#define FACEVW_FEATURE_PATCHES_H

#include "feature/gradients.h"
#include "feature/lbp.h"

#define FVW_PATCH_ROWS 7
#define FVW_PATCH_COLUMNS 4
#define FVW_PATCHES (FVW_PATCH_ROWS * FVW_PATCH_COLUMNS)
#define FVW_PATCH_DIMENSIONS (FVW_LBP_SCALES * FVW_LBP_BINS + 16 * FVW_DIRECTIONS)

typedef struct FvwPatches
{
	uint8_t descriptors[FVW_PATCHES][FVW_PATCH_DIMENSIONS];
	bool used[FVW_PATCHES]; /* false if both twins are blank */
} FvwPatches;

extern void fvw_patches_describe(const FvwFace *face, FvwPatches *patches);

#endif
