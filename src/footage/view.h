/*
 * Views of a picture: a part of it, moved, scaled, turned or mirrored, as a network's input.
 *
 * A point is a complex number, x + y i, in pixels from the top left corner. So the middle of the
 * first pixel is 0.5 + 0.5 i, and multiplying by a number scales and turns.
 */
#ifndef FACEVW_FOOTAGE_VIEW_H
#define FACEVW_FOOTAGE_VIEW_H

#include <complex.h>
#include <stdbool.h>
#include <stdint.h>

#define FVW_PYRAMID_LEVELS 16

/* The eyes, the tip of the nose and the corners of the mouth; the picture's left comes first. */
#define FVW_LANDMARKS 5

typedef double complex FvwPoint;

typedef struct FvwView
{
	FvwPoint corner; /* where the view's top left corner lies in the picture */
	FvwPoint across; /* one of the view's pixels to the right */
	FvwPoint down;
} FvwView;

typedef struct FvwLevel
{
	const uint8_t *pixels; /* RGB, without padding */
	int width;
	int height;
} FvwLevel;

/* The caller sets the first level. Each further one is half as wide, and is made when needed. */
typedef struct FvwPyramid
{
	FvwLevel levels[FVW_PYRAMID_LEVELS];
} FvwPyramid;

static inline FvwPoint
fvw_view_point(FvwView view, FvwPoint point)
{
	return view.corner + creal(point) * view.across + cimag(point) * view.down;
}

/* The view that shows the landmarks nearest to their places, by least squares. */
extern FvwView fvw_view_aligning(const FvwPoint *landmarks, const FvwPoint *places);

extern FvwView fvw_view_mirrored(FvwView view, int width);

/*
 * Fills width x height values of a red, a green and a blue plane, whose rows are stride values
 * apart. The picture's edge is repeated outwards.
 */
extern void fvw_view_sample(
	FvwPyramid *pyramid, FvwView view, int width, int height, int stride, float *const planes[3]);

/* Frees all levels but the first. */
extern void fvw_pyramid_free(FvwPyramid *pyramid);

#endif
