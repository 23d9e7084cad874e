/* Cutting a face out of a whole photo. */
#ifndef FACEVW_IMAGE_CUT_H
#define FACEVW_IMAGE_CUT_H

#include "image/image.h"

/* In pixels from the top left corner of the upright picture. */
typedef struct FvwPoint
{
	double x;
	double y;
} FvwPoint;

/* These raise an error if the place is not in the photo, or is too small to hold a face. */
extern FvwImage fvw_cut_box(const FvwImage *photo, FvwPoint top_left, FvwPoint bottom_right);

/* A square crop with the eyes level and in a fixed place. Left means the picture's left. */
extern FvwImage fvw_cut_by_eyes(const FvwImage *photo, FvwPoint left_eye, FvwPoint right_eye);

#endif
