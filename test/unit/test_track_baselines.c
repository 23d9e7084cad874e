/* NN, the mutual subspace method and best shot, on tracks small enough to work out. */
#include <stdio.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/host.h"
#include "base/random.h"
#include "check.h"
#include "faces.h"
#include "papers/descriptor.h"

#define AXES 4
#define LONG_TRACK 300 /* more than the subspace method and NN each take at once */

typedef uint8_t Point[AXES];

/* Frames whose features are zero but for a few, which lie far apart. */
static FvwShots
track_of(const Point *points, int count)
{
	FvwShots shots = {fvw_alloc_zero(count * sizeof(FvwShot)), count};

	for (int i = 0; i < count; i++)
		for (int axis = 0; axis < AXES; axis++)
			shots.shots[i].features[axis * (FVW_SHOT_LENGTH - 1) / (AXES - 1)] = points[i][axis];
	return shots;
}

#define TRACK(...) track_of((Point[]){__VA_ARGS__}, FVW_LENGTH(((Point[]){__VA_ARGS__})))

static FvwDescriptor
describe(const FvwDescriptorKind *kind, FvwShots shots)
{
	FvwWriter stored = {0};

	fvw_describe_track(kind, &shots, &stored);
	fvw_free(shots.shots);
	return fvw_descriptor_read(stored.bytes, stored.size);
}

static double
similarity(FvwDescriptor left, FvwDescriptor right)
{
	FvwVectors packed = fvw_vectors_pack(left.vectors, left.count, left.kind->length);
	double found = fvw_track_similarity(&packed, &right);

	fvw_vectors_free(&packed);
	return found;
}

static void
check_pair(
	const FvwDescriptorKind *kind, FvwShots left, FvwShots right, double expected, const char *name)
{
	FvwDescriptor a = describe(kind, left);
	FvwDescriptor b = describe(kind, right);
	double tolerance = kind == &fvw_msm_kind ? 0.005 : 1e-12;

	check_near(similarity(a, b), expected, tolerance, "%s", name);
	check_near(similarity(b, a), expected, tolerance, "and the other way round");
}

static void
test_small_tracks(const char *set)
{
	printf("# with %s\n", set);
	check_pair(&fvw_nn_kind, TRACK({200}, {0, 10, 0, 3}), TRACK({0, 0, 90}, {0, 14}, {100}),
		1 - 25 / (32 * 255.0 * 255), "NN takes the closest pair");
	check_pair(&fvw_msm_kind, TRACK({30, 40}), TRACK({200}), 0.36, "two lines");
	check_pair(
		&fvw_msm_kind, TRACK({9, 1}, {2, 7}), TRACK({50, 50, 50}), 2.0 / 3, "a plane and a line");
	check_pair(&fvw_msm_kind, TRACK({9, 1}, {2, 7}), TRACK({40, 0, 30}, {0, 10, 0, 20}), 0.64,
		"two planes have the smaller of their angles");
	check_pair(&fvw_msm_kind, TRACK({9, 1}, {2, 7}), TRACK({0, 0, 5, 1}, {0, 0, 1, 5}), 0,
		"planes at right angles");
}

static FvwShots
noisy_track(int first_seed, int step)
{
	FvwShots shots = fvw_shots_begin();

	for (int i = 0; i < LONG_TRACK; i++)
	{
		FvwFace face = noise_face(fvw_mix(first_seed + i * step), 0, 255);

		fvw_shots_add(&shots, &face);
	}
	return shots;
}

static void
test_long_tracks(const FvwDescriptorKind *kind)
{
	FvwDescriptor forward = describe(kind, noisy_track(1, 1));
	FvwDescriptor backward = describe(kind, noisy_track(LONG_TRACK, -1));

	check(forward.count == fvw_min(LONG_TRACK, kind->most_vectors) &&
			  memcmp(forward.vectors, backward.vectors, forward.count * kind->length) == 0,
		"%s does not depend on the order of frames", kind->name);
	check_near(similarity(forward, backward), 1, 1e-3, "and a track is most like itself");
}

static bool
best_is(FvwFace good, FvwFace poor)
{
	FvwShots shots = fvw_shots_begin();
	uint8_t expected[FVW_SHOT_LENGTH];

	fvw_shots_add(&shots, &poor);
	fvw_shots_add(&shots, &good);
	fvw_lbp_feature.describe(&good, FVW_DEFAULT_GRID, expected);
	return memcmp(describe(&fvw_best_shot_kind, shots).vectors, expected, sizeof(expected)) == 0;
}

static void
test_best_shot(void)
{
	FvwFace sharp = noise_face(1, 0, 255);
	FvwFace frontal = sharp;

	for (int y = 0; y < FVW_FACE_SIZE; y++)
		for (int x = 0; x < FVW_FACE_SIZE / 2; x++)
			frontal.pixels[y][x] = sharp.pixels[y][FVW_FACE_SIZE - 1 - x];
	check(best_is(sharp, enlarged_face(frontal, 16)), "sharp beats blurred, even if frontal");
	check(best_is(sharp, noise_face(2, 100, 130)), "clear beats dim");
	check(best_is(frontal, sharp), "frontal beats lopsided");
}

static void
add_one_too_many(void *unused)
{
	FvwShots shots = fvw_shots_begin();
	FvwFace face = ramp_face(0, 2, 2);

	for (int i = 0; i <= FVW_MAX_SHOTS; i++)
		fvw_shots_add(&shots, &face);
}

int
main(void)
{
	uint8_t no_direction[FVW_SHOT_LENGTH];
	FvwDescriptor forged = {&fvw_msm_kind, 1, memset(no_direction, 128, sizeof(no_direction))};

	check_each_instruction_set(test_small_tracks);
	check(describe(&fvw_msm_kind, TRACK({1, 2}, {2, 4}, {0, 0, 1}, {1, 2, 1})).count == 2,
		"a subspace has no more directions than its frames span");
	check(similarity(forged, forged) == 0, "a direction of length zero is like nothing");
	test_long_tracks(&fvw_nn_kind);
	test_long_tracks(&fvw_msm_kind);
	test_long_tracks(&fvw_best_shot_kind);
	test_best_shot();
	check_raises(add_one_too_many, NULL, FVW_OVER_LIMIT, "at most 10000 frames");
	return check_finish();
}
