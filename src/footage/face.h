/* A face that was found in one picture. */
#ifndef FACEVW_FOOTAGE_FACE_H
#define FACEVW_FOOTAGE_FACE_H

#include <math.h>
#include <stdint.h>

#define FVW_MAX_EMBEDDING_SIZE 1024
#define FVW_CHIP_SIDE 150

/* In pixels from the top left corner of the upright picture. */
typedef struct FvwBox
{
	int left;
	int top;
	int width;
	int height;
} FvwBox;

typedef struct FvwDetection
{
	FvwBox box;
	float confidence; /* the detector's margin: below 0 it doubts that this is a face */
	float quality;    /* above 0, up to 1 */
	float yaw;        /* in degrees; positive if the face looks to the picture's right */
	int dimensions;
	float embedding[FVW_MAX_EMBEDDING_SIZE];
	uint8_t chip[FVW_CHIP_SIDE * FVW_CHIP_SIDE * 3]; /* the aligned face, in RGB */
} FvwDetection;

static inline double
fvw_dot(const float *a, const float *b, int dimensions)
{
	double sum = 0;

	for (int i = 0; i < dimensions; i++)
		sum += (double) a[i] * b[i];
	return sum;
}

/* The cosine of two embeddings. */
static inline double
fvw_likeness(const float *a, const float *b, int dimensions)
{
	return fvw_dot(a, b, dimensions) / sqrt(fvw_dot(a, a, dimensions) * fvw_dot(b, b, dimensions));
}

#endif
