/* Moving, turning and scaling a face by small amounts. */
#ifndef FACEVW_IMAGE_WARP_H
#define FACEVW_IMAGE_WARP_H

#include "image/face.h"

/* Motions are in sixteenths of a pixel; scale and turn are what they move a point 20 pixels out.
 * None is over 10 pixels. */
#define FVW_SUBPIXELS 16

typedef enum FvwMotion
{
	FVW_ACROSS,
	FVW_DOWN,
	FVW_SCALE,
	FVW_TURN,
	FVW_YAW, /* these two move the middle of the face but not its outline, as turning the head does
			  */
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
