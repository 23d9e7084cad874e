/* NN compares two tracks by their closest pair of frames. Best shot keeps one frame of each. */
#include <string.h>

#include "base/arithmetic.h"
#include "papers/descriptor.h"

#define FRAMES_AT_A_TIME 256

/* Each region's histogram has the length 255 and no negative value. */
#define GREATEST_DISTANCE (2.0 * FVW_SHOT_REGIONS * 255 * 255)

static int
keep_all(const FvwShot *shots, int count, uint8_t *vectors)
{
	for (int i = 0; i < count; i++)
		memcpy(vectors + i * FVW_SHOT_LENGTH, shots[i].features, sizeof(shots[i].features));
	return count;
}

static int
keep_best(const FvwShot *shots, int count, uint8_t *vectors)
{
	return keep_all(shots, 1, vectors);
}

/* The Bhattacharyya coefficient of the closest pair's histograms, averaged over the regions. */
static double
closest_pair(const FvwVectors *packed, const FvwDescriptor *other)
{
	int64_t least = INT32_MAX;

	for (int first = 0; first < other->count; first += FRAMES_AT_A_TIME)
	{
		int count = fvw_min(FRAMES_AT_A_TIME, other->count - first);
		FvwNearest nearest[FRAMES_AT_A_TIME];

		fvw_vectors_nearest(
			packed, other->vectors + first * FVW_SHOT_LENGTH, packed->dimensions, count, nearest);
		for (int i = 0; i < count; i++)
			least = fvw_min(least, nearest[i].distance);
	}
	return 1 - (double) least / GREATEST_DISTANCE;
}

const FvwDescriptorKind fvw_nn_kind = {
	"nn", 1, FVW_SHOT_LENGTH, FVW_MAX_SHOTS, keep_all, closest_pair};

const FvwDescriptorKind fvw_best_shot_kind = {
	"best_shot", 3, FVW_SHOT_LENGTH, 1, keep_best, closest_pair};
