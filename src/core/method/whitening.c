/*
 * Two pictures of one person differ in light, pose and blur, often by more than two people differ.
 * So the raw descriptor of a patch is a poor guide. Training looks for the directions in which
 * people differ much and pictures of one person little. This is Fisher's linear discriminant, and
 * it needs two matrices for each patch:
 *
 *   B  ("between") is the covariance of the tracks' mean descriptors.
 *   W  ("within") is the mean of d d' over differences d between two views of one person.
 *
 * The views come from two frames of a track, from a frame and a randomly warped or blurred copy of
 * it, and, where the user gave person labels, from two tracks of one person.
 *
 * The directions v are the leading solutions of the generalised eigenproblem B v = lambda W v,
 * scaled so that v' W v = 1. Along each, one person's views then vary by 1 and the tracks by
 * lambda. A multiple of the identity (a ridge) is added to both matrices first, because a small
 * sample leaves them singular.
 *
 * The directions are stored as bytes, so that encoding a frame takes integer arithmetic alone.
 */
#include "method/whitening.h"

#include <string.h>

#include "base/arithmetic.h"
#include "base/host.h"
#include "base/linear.h"
#include "base/random.h"
#include "image/warp.h"
#include "vocabulary/scatter.h"
#include "vocabulary/vectors.h"

#define INPUTS FVW_PATCH_DIMENSIONS
#define OUTPUTS FVW_WHITENED_DIMENSIONS

/* The ridge of W, as a share of its mean variance. */
#define WITHIN_RIDGE 0.1

/*
 * The ridge of B. A few tracks span only a few directions, so every direction is given the variance
 * that this many further tracks would add.
 */
#define IMAGINED_TRACKS 4.0

/* Small samples get several warped copies of each face, up to about this many in all. */
#define WANTED_COPIES 2000
#define MOST_COPIES_A_FACE 8

/*
 * Two tracks of one person differ in ways that the frames of one track never do, such as age and
 * camera. So their difference is added to W this many times.
 */
#define PERSON_WEIGHT 4

/*
 * In a sample of the largest size, a face adds one copy to W, and at most PERSON_WEIGHT
 * differences.
 */
_Static_assert((1 + PERSON_WEIGHT) * FVW_WHITENING_MAX_FACES <= FVW_SCATTER_MAX_ROWS,
	"the sums of a scatter could overflow");

/* How far a copy may be warped, in the units of image/warp.h. */
static const int copy_reach[FVW_MOTIONS] = {[FVW_ACROSS] = 32,
	[FVW_DOWN] = 32,
	[FVW_SCALE] = 20,
	[FVW_TURN] = 26,
	[FVW_YAW] = 48,
	[FVW_PITCH] = 48};

struct FvwWhitening
{
	FvwVectors weights[FVW_PATCHES];
	int32_t origins[FVW_PATCHES][OUTPUTS];
};

typedef struct Learner
{
	FvwScatter *within[FVW_PATCHES];
	FvwScatter *between[FVW_PATCHES];
	int copies;

	/* The sums of the track that is being read. */
	int32_t sums[FVW_PATCHES][INPUTS];
	int frames[FVW_PATCHES];
	FvwPatches last_frame;
	FvwPatches last_track;
} Learner;

size_t
fvw_whitening_training_bytes(void)
{
	/* Three matrices for the eigenproblem, and the model, whose buffer may be twice its size. */
	return sizeof(Learner) + 2 * FVW_PATCHES * fvw_scatter_bytes(INPUTS) +
		   3 * INPUTS * INPUTS * sizeof(double) + 2 * FVW_PATCHES * OUTPUTS * INPUTS;
}

static void
add_difference(Learner *learner, const FvwPatches *one, const FvwPatches *other)
{
	for (int patch = 0; patch < FVW_PATCHES; patch++)
		if (one->used[patch] && other->used[patch])
			fvw_scatter_add(
				learner->within[patch], one->descriptors[patch], other->descriptors[patch]);
}

static void
describe_copy(const FvwFace *face, FvwRandom *random, FvwPatches *patches)
{
	FvwWarp warp;
	FvwFace warped;
	FvwFace blurred;
	bool blur = fvw_random_below(random, 3) == 0;

	for (int motion = 0; motion < FVW_MOTIONS; motion++)
		warp.motions[motion] =
			(int) fvw_random_below(random, 2 * copy_reach[motion] + 1) - copy_reach[motion];
	fvw_face_warp(face, &warp, &warped);
	if (blur)
		fvw_face_blur(&warped, &blurred);
	fvw_patches_describe(blur ? &blurred : &warped, patches);
}

static void
add_frame(Learner *learner, const FvwSampleEntry *entry, bool first_of_track)
{
	const FvwFace *face = (const FvwFace *) entry->record;
	FvwRandom random = {entry->hash};
	FvwPatches patches;
	FvwPatches copy;

	fvw_patches_describe(face, &patches);
	if (!first_of_track)
		add_difference(learner, &patches, &learner->last_frame);
	learner->last_frame = patches;

	/*
	 * Made-up variation must not drown the real kind, so later frames get a copy only half the
	 * time.
	 */
	for (int i = 0; i < (first_of_track ? learner->copies : fvw_random_below(&random, 2)); i++)
	{
		describe_copy(face, &random, &copy);
		add_difference(learner, &patches, &copy);
	}

	for (int patch = 0; patch < FVW_PATCHES; patch++)
	{
		learner->frames[patch] += patches.used[patch];
		for (int i = 0; i < INPUTS; i++)
			learner->sums[patch][i] += patches.descriptors[patch][i];
	}
}

/* Adds the track's mean to B, and to W its difference from the same person's previous track. */
static void
end_track(Learner *learner, bool first_of_person)
{
	FvwPatches track = {0};

	for (int patch = 0; patch < FVW_PATCHES; patch++)
	{
		track.used[patch] = learner->frames[patch] > 0;
		if (!track.used[patch])
			continue;
		for (int i = 0; i < INPUTS; i++)
			track.descriptors[patch][i] =
				fvw_divide_rounded(learner->sums[patch][i], learner->frames[patch]);
		fvw_scatter_add(learner->between[patch], track.descriptors[patch], NULL);
	}

	for (int i = 0; i < PERSON_WEIGHT && !first_of_person; i++)
		add_difference(learner, &track, &learner->last_track);
	learner->last_track = track;
	memset(learner->sums, 0, sizeof(learner->sums));
	memset(learner->frames, 0, sizeof(learner->frames));
}

/*
 * Stores the directions as bytes around 128, and then their products with the mean descriptor.
 * fvw_whiten subtracts those, which centres its result.
 */
static void
write_projection(const double *directions, const double *mean, FvwWriter *model)
{
	uint8_t weights[OUTPUTS * INPUTS];
	double largest = 0;

	for (int i = 0; i < OUTPUTS * INPUTS; i++)
		largest = fmax(largest, fabs(directions[i]));
	for (int i = 0; i < OUTPUTS * INPUTS; i++)
		weights[i] = 128 + lround(directions[i] / largest * INT8_MAX);
	fvw_write_bytes(model, weights, sizeof(weights));

	for (int output = 0; output < OUTPUTS; output++)
	{
		double origin = 0;

		for (int i = 0; i < INPUTS; i++)
			origin += (weights[output * INPUTS + i] - 128) * (mean[i] + 128);
		fvw_write_integer(model, (int32_t) lround(origin));
	}
}

static void
learn_projection(Learner *learner, int patch, FvwWriter *model)
{
	double *between = fvw_alloc((2 * INPUTS + OUTPUTS) * INPUTS * sizeof(double));
	double *within = between + INPUTS * INPUTS;
	double *directions = within + INPUTS * INPUTS;
	double variances[OUTPUTS];
	double mean[INPUTS];
	int tracks = fvw_scatter_finish(learner->between[patch], between, mean);

	fvw_scatter_finish(learner->within[patch], within, NULL);
	fvw_add_ridge(between, INPUTS, IMAGINED_TRACKS / fvw_max(tracks, 1));
	fvw_add_ridge(within, INPUTS, WITHIN_RIDGE);
	fvw_eigen_relative(between, within, INPUTS, OUTPUTS, variances, directions);

	/*
	 * The tracks' standard deviation along a direction is the square root of its eigenvalue.
	 * Dividing by the fourth root evens these out halfway, so that a few strong directions do not
	 * decide everything.
	 */
	for (int i = 0; i < OUTPUTS * INPUTS; i++)
		directions[i] /= sqrt(sqrt(variances[i / INPUTS]));
	write_projection(directions, mean, model);
	fvw_free(between);
}

void
fvw_whitening_train(const FvwSample *faces, FvwWriter *model)
{
	Learner *learner = fvw_alloc_zero(sizeof(Learner));
	const FvwSampleEntry *entries = faces->entries;

	learner->copies = fvw_clamp(WANTED_COPIES / faces->count, 1, MOST_COPIES_A_FACE);
	for (int patch = 0; patch < FVW_PATCHES; patch++)
	{
		learner->within[patch] = fvw_scatter_begin(INPUTS);
		learner->between[patch] = fvw_scatter_begin(INPUTS);
	}

	for (int first = 0, end; first < faces->count; first = end)
	{
		fvw_report_progress("describing faces", first, faces->count);
		end = fvw_sample_track_end(faces, first);
		for (int i = first; i < end; i++)
			add_frame(learner, &entries[i], i == first);
		end_track(learner, first == 0 || entries[first].person != entries[first - 1].person);
	}

	for (int patch = 0; patch < FVW_PATCHES; patch++)
	{
		fvw_report_progress("whitening, region", patch + 1, FVW_PATCHES);
		learn_projection(learner, patch, model);
		fvw_free(learner->within[patch]);
		fvw_free(learner->between[patch]);
	}
	fvw_free(learner);
}

const FvwWhitening *
fvw_whitening_load(FvwReader *model)
{
	FvwWhitening *whitening = fvw_alloc(sizeof(FvwWhitening));

	for (int patch = 0; patch < FVW_PATCHES; patch++)
	{
		whitening->weights[patch] =
			fvw_vectors_pack(fvw_read_bytes(model, OUTPUTS * INPUTS), OUTPUTS, INPUTS);
		for (int output = 0; output < OUTPUTS; output++)
			whitening->origins[patch][output] = fvw_read_integer(model, INT32_MIN, INT32_MAX);
	}
	return whitening;
}

void
fvw_whiten(const FvwWhitening *whitening, const FvwPatches *patches, int patch, int64_t *whitened)
{
	int32_t products[OUTPUTS];

	fvw_vectors_products(&whitening->weights[patch], patches->descriptors[patch], products);
	for (int output = 0; output < OUTPUTS; output++)
		whitened[output] = (int64_t) products[output] - whitening->origins[patch][output];
}
