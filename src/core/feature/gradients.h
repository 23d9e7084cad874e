/* Histograms of gradient direction, in cells of 4 x 4 pixels. */
#ifndef FACEVW_FEATURE_GRADIENTS_H
#define FACEVW_FEATURE_GRADIENTS_H

#include "image/face.h"

#define FVW_GRADIENT_CELL 4
#define FVW_GRADIENT_CELLS (FVW_FACE_SIZE / FVW_GRADIENT_CELL)
#define FVW_DIRECTIONS 8

/* Direction 0 brightens to the right; the others follow clockwise. */
typedef struct FvwGradients
{
	int32_t cells[FVW_GRADIENT_CELLS][FVW_GRADIENT_CELLS][FVW_DIRECTIONS];
} FvwGradients;

/* Each pixel's gradient is split between the two directions beside it. */
extern void fvw_gradients(const FvwFace *face, FvwGradients *gradients);

/* Lets each cell take a share of its neighbours, so that a small shift changes little. */
extern void fvw_gradients_smooth(FvwGradients *gradients);

/* Turns up to 128 strengths into scale * sqrt(strength / their sum), at most 255. */
extern void fvw_gradient_shares(const int32_t *strengths, int length, int scale, uint8_t *shares);

#endif
