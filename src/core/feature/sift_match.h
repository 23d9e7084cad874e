/*
 * Comparing two images by their keypoints, after Neshov, "Content-Based Facial Image Retrieval
 * Using SIFT Descriptor with Reduced Number of Matched Keypoints".
 *
 * Each probe keypoint is matched to the target keypoint with the nearest descriptor. The paper's
 * naive Bayes filter looks only at the shift between the two, so it amounts to a limit on it.
 */
#ifndef FACEVW_FEATURE_SIFT_MATCH_H
#define FACEVW_FEATURE_SIFT_MATCH_H

#include "feature/sift.h"

typedef struct FvwMatchRule
{
	bool mutual;      /* the probe keypoint must also be the target keypoint's nearest */
	double max_shift; /* a match is kept below this */
} FvwMatchRule;

typedef struct FvwMatch
{
	int probe;
	int target;
	double distance; /* between the descriptors */
	double shift;    /* between the positions, with both images scaled to the unit square */
} FvwMatch;

/* Fills matches[probe->count] with those kept, in the probe's order, and gives their number. */
extern int fvw_sift_match(
	const FvwSift *probe, const FvwSift *target, FvwMatchRule rule, FvwMatch *matches);

/* The mean distance of the matches kept; with none, the largest that two descriptors can have. */
extern double fvw_sift_distance(const FvwSift *probe, const FvwSift *target, FvwMatchRule rule);

/*
 * From 0 to 1, and 1 for an image with itself. Each mutual match that is kept counts the more, the
 * nearer its descriptors are. The sum is divided by the geometric mean of the two images' numbers
 * of distinct descriptors.
 */
extern double fvw_sift_similarity(const FvwSift *probe, const FvwSift *target, double max_shift);

#endif
