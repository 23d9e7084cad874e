/* Features that describe each region of a k x k grid over the face. */
#ifndef FACEVW_FEATURE_GRID_H
#define FACEVW_FEATURE_GRID_H

#include "image/face.h"

#define FVW_MAX_GRID 8
#define FVW_DEFAULT_GRID 4

typedef struct FvwSquare
{
	int left;
	int top;
	int size;
} FvwSquare;

typedef struct FvwGridFeature
{
	/* The bytes in one region's descriptor: a multiple of four. */
	int (*dimensions)(int grid);

	/* Fills descriptors[grid * grid][dimensions]. */
	void (*describe)(const FvwFace *face, int grid, uint8_t *descriptors);
} FvwGridFeature;

extern const FvwGridFeature fvw_lbp_feature;
extern const FvwGridFeature fvw_ldp_feature;
extern const FvwGridFeature fvw_intensity_feature;

/* Regions are numbered row by row from the top left. All have the same size. */
static inline FvwSquare
fvw_grid_region(int grid, int region)
{
	int size = FVW_FACE_SIZE / grid;
	int margin = FVW_FACE_SIZE % grid / 2;

	return (FvwSquare){margin + region % grid * size, margin + region / grid * size, size};
}

#endif
