#include "feature/sift_match.h"

#include <math.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/host.h"
#include "base/random.h"
#include "vocabulary/vectors.h"

/* A match at this distance counts 1/e in the similarity. */
#define SOFTNESS 200.0

/* For each of count descriptors, the nearest keypoint of the image. The caller frees the result. */
static FvwNearest *
nearest_keypoints(const FvwSift *image, const uint8_t *descriptors, int count)
{
	FvwVectors table = fvw_vectors_pack(image->descriptors, image->count, FVW_SIFT_DIMENSIONS);
	FvwNearest *nearest = fvw_alloc(count * sizeof(FvwNearest));

	fvw_vectors_nearest(&table, descriptors, FVW_SIFT_DIMENSIONS, count, nearest);
	fvw_vectors_free(&table);
	return nearest;
}

static double
shift_between(FvwPose a, FvwPose b)
{
	return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

/*
 * Keeps the matches that also hold from the target to the probe. It runs after the filter, so that
 * only the few remaining matches are looked up that way.
 */
static int
keep_mutual(const FvwSift *probe, const FvwSift *target, FvwMatch *matches, int count)
{
	uint8_t(*matched)[FVW_SIFT_DIMENSIONS] = fvw_alloc(count * sizeof(*matched));
	int kept = 0;

	for (int i = 0; i < count; i++)
		memcpy(matched[i], fvw_sift_descriptor(target, matches[i].target), sizeof(*matched));

	FvwNearest *nearest = nearest_keypoints(probe, matched[0], count);

	for (int i = 0; i < count; i++)
		if (nearest[i].index == matches[i].probe)
			matches[kept++] = matches[i];
	fvw_free(nearest);
	fvw_free(matched);
	return kept;
}

int
fvw_sift_match(const FvwSift *probe, const FvwSift *target, FvwMatchRule rule, FvwMatch *matches)
{
	if (probe->count == 0 || target->count == 0)
		return 0;

	FvwNearest *nearest = nearest_keypoints(target, probe->descriptors, probe->count);
	int count = 0;

	for (int i = 0; i < probe->count; i++)
	{
		double shift =
			shift_between(fvw_sift_pose(probe, i), fvw_sift_pose(target, nearest[i].index));

		if (shift < rule.max_shift)
			matches[count++] = (FvwMatch){i, nearest[i].index, sqrt(nearest[i].distance), shift};
	}
	fvw_free(nearest);
	return rule.mutual && count > 0 ? keep_mutual(probe, target, matches, count) : count;
}

double
fvw_sift_distance(const FvwSift *probe, const FvwSift *target, FvwMatchRule rule)
{
	FvwMatch matches[FVW_SIFT_MAX_KEYPOINTS];
	int count = fvw_sift_match(probe, target, rule, matches);
	double sum = 0;

	for (int i = 0; i < count; i++)
		sum += matches[i].distance;
	return count > 0 ? sum / count : UINT8_MAX * sqrt(FVW_SIFT_DIMENSIONS);
}

static uint64_t
hash_descriptor(const uint8_t *descriptor)
{
	uint64_t pieces[FVW_SIFT_DIMENSIONS / sizeof(uint64_t)];
	uint64_t hash = 0;

	memcpy(pieces, descriptor, sizeof(pieces));
	for (int i = 0; i < FVW_LENGTH(pieces); i++)
		hash += pieces[i];
	return fvw_mix(hash);
}

/* Of keypoints with one descriptor, only the first can be in a mutual match. */
static int
distinct_descriptors(const FvwSift *sift)
{
	uint16_t slots[2 * FVW_SIFT_MAX_KEYPOINTS] = {0}; /* a keypoint's number, from 1 */
	int distinct = 0;

	for (int i = 0; i < sift->count; i++)
	{
		const uint8_t *descriptor = fvw_sift_descriptor(sift, i);
		size_t slot = hash_descriptor(descriptor) % FVW_LENGTH(slots);

		while (slots[slot] != 0 && memcmp(descriptor, fvw_sift_descriptor(sift, slots[slot] - 1),
									   FVW_SIFT_DIMENSIONS) != 0)
			slot = (slot + 1) % FVW_LENGTH(slots);
		distinct += slots[slot] == 0;
		slots[slot] = i + 1;
	}
	return distinct;
}

double
fvw_sift_similarity(const FvwSift *probe, const FvwSift *target, double max_shift)
{
	FvwMatch matches[FVW_SIFT_MAX_KEYPOINTS];
	int count = fvw_sift_match(probe, target, (FvwMatchRule){true, max_shift}, matches);
	double sum = 0;

	for (int i = 0; i < count; i++)
		sum += exp(-matches[i].distance * matches[i].distance / (SOFTNESS * SOFTNESS));
	return count > 0 ? sum / sqrt(distinct_descriptors(probe) * distinct_descriptors(target)) : 0;
}
