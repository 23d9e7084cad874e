/*
 * The method "sift", which turns SIFT keypoints into words. The index then finds a short list of
 * images, and only those are matched keypoint by keypoint.
 *
 * Each cell of the grid has a k-means vocabulary of descriptors. A stored keypoint gives the
 * nearest word of its own cell. A probe's keypoint gives several near words in every cell close to
 * it. So two keypoints share a word only if they lie near each other, as the full matching also
 * demands.
 */
#ifndef FACEVW_METHOD_SIFT_WORDS_H
#define FACEVW_METHOD_SIFT_WORDS_H

#include "feature/sift.h"
#include "method/method.h"

extern const FvwMethod fvw_sift_method;

/* Adds to this method's encoder a frame whose keypoints are already known. */
extern void fvw_sift_words_add(void *state, const FvwSift *sift);

#endif
