/*
 * An image's SIFT keypoints (Lowe, "Distinctive Image Features from Scale-Invariant Keypoints"),
 * and their stored form.
 *
 * The stored form is four little-endian 32-bit integers (version, width, height, count), then each
 * keypoint's pose, then each keypoint's descriptor. Any bytes make a valid pose or descriptor.
 */
#ifndef FACEVW_FEATURE_SIFT_H
#define FACEVW_FEATURE_SIFT_H

#include "base/bytes.h"
#include "image/image.h"

#define FVW_SIFT_DIMENSIONS 128
#define FVW_SIFT_MAX_KEYPOINTS 1024

/* A view of a stored form. The keypoints of highest contrast come first. */
typedef struct FvwSift
{
	int width; /* of the image */
	int height;
	int count;
	const uint8_t *poses;
	const uint8_t *descriptors; /* [count][FVW_SIFT_DIMENSIONS] */
} FvwSift;

/* Each is a share from 0 up to 1, stored as a little-endian number of 65,536ths. */
typedef struct FvwPose
{
	double x;     /* of the width, from the left edge */
	double y;     /* of the height, from the top edge */
	double scale; /* the Gaussian's deviation, of sqrt(width * height) */
	double angle; /* of a turn, clockwise from the right */
} FvwPose;

typedef struct FvwKeypoint
{
	FvwPose pose;
	uint8_t descriptor[FVW_SIFT_DIMENSIONS];
} FvwKeypoint;

/* Appends the stored form to the writer, and returns a view of it. */
extern FvwSift fvw_sift_write(
	int width, int height, const FvwKeypoint *keypoints, int count, FvwWriter *stored);

/* Raises an error unless the bytes are a stored form. The result points into them. */
extern FvwSift fvw_sift_read(const uint8_t *bytes, size_t size);

extern FvwPose fvw_sift_pose(const FvwSift *sift, int keypoint);

static inline const uint8_t *
fvw_sift_descriptor(const FvwSift *sift, int keypoint)
{
	return sift->descriptors + (size_t) keypoint * FVW_SIFT_DIMENSIONS;
}

#endif
