/*
 * The sharpness and contrast of a face. They are integers, and cheap enough to measure for every
 * frame.
 */
#ifndef FACEVW_IMAGE_QUALITY_H
#define FACEVW_IMAGE_QUALITY_H

#include "image/face.h"

#define FVW_MAX_SHARPNESS 1000

/* Below this a face is blurred, and blurred faces resemble each other. */
#define FVW_LEAST_SHARPNESS 75

typedef struct FvwQuality
{
	/*
	 * The strength of detail one pixel wide, in thousandths of the strength of detail four pixels
	 * wide. Being a ratio, it does not change with contrast. Faces from video give 85 to 220, and
	 * photos more. A face that is blurred by two pixels, or enlarged from 16, gives about 70 or
	 * less. Noise counts as detail, and a flat face gives 0.
	 */
	int sharpness;

	/* The standard deviation of the grey levels: 0 to 127. */
	int contrast;
} FvwQuality;

extern FvwQuality fvw_face_quality(const FvwFace *face);

/* The same for a crop and its face. A small crop is measured as it is, since enlarging blurs it. */
extern FvwQuality fvw_crop_quality(const FvwImage *crop, const FvwFace *face);

/* The correlation of the face with its mirror image in thousandths, or 0 if that is negative. */
extern int fvw_face_symmetry(const FvwFace *face);

#endif
