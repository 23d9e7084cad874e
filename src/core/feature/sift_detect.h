/* Finds an image's SIFT keypoints with VLFeat. */
#ifndef FACEVW_FEATURE_SIFT_DETECT_H
#define FACEVW_FEATURE_SIFT_DETECT_H

#include "feature/sift.h"

/* The least contrast of a keypoint in the paper, as a share of the range of shades an octave. */
#define FVW_SIFT_CONTRAST 0.04

/*
 * Appends the keypoints of a grey image to the writer, and returns a view of them. The image is
 * first brought to a fixed area, which bounds time and memory and gives a face the same keypoints
 * at any size.
 */
extern FvwSift fvw_sift_detect(const FvwImage *image, double min_contrast, FvwWriter *stored);

#endif
