/*
 * SIFT keypoints as words, so that the index makes a short list for matching them in full.
 *
 * Each cell of the grid has a k-means vocabulary of descriptors. A stored keypoint gives its own
 * cell's nearest word. A probe's keypoint gives several near words in every cell within reach,
 * which stands in for the filter on a match's shift.
 */
#ifndef FACEVW_METHOD_SIFT_WORDS_H
#define FACEVW_METHOD_SIFT_WORDS_H

#include "feature/sift.h"
#include "method/method.h"

extern const FvwMethod fvw_sift_method;

/* Adds to this method's encoder a frame whose keypoints are already known. */
extern void fvw_sift_words_add(void *state, const FvwSift *sift);

#endif
