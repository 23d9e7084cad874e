/* Moving, turning and scaling a face by small amounts. */
#ifndef FACEVW_IMAGE_WARP_H
#define FACEVW_IMAGE_WARP_H

#include "image/face.h"

/*
 * Motions are in sixteenths of a pixel, and none exceeds 10 pixels. Scale and turn are measured by
 * how far they move a point that is 20 pixels from the centre.
 */
#define FVW_SUBPIXELS 16

typedef enum FvwMotion
{
	FVW_ACROSS,
	FVW_DOWN,
	FVW_SCALE,
	FVW_TURN,
	/* These two move the middle of the face but not its outline, as turning the head does. */
	FVW_YAW,
	FVW_PITCH,
	FVW_MOTIONS
} FvwMotion;

typedef struct FvwWarp
{
	int motions[FVW_MOTIONS];
} FvwWarp;

/* Each pixel is taken from where the warp sends it. The face's edge is repeated outwards. */
extern void fvw_face_warp(const FvwFace *face, const FvwWarp *warp, FvwFace *warped);

extern void fvw_face_mirror(const FvwFace *face, FvwFace *mirrored);

/* With the kernel 1 2 1, in both directions. */
extern void fvw_face_blur(const FvwFace *face, FvwFace *blurred);

#endif
