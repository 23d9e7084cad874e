/*
 * The mutual subspace method (Yamaguchi, Fukui and Maeda, 1998).
 *
 * A track is the subspace that the leading principal directions of its frames span, without
 * centring. Two subspaces meet at several "canonical" angles. If P holds the dot products of their
 * orthonormal bases, the eigenvalues of P P' are the squared cosines of those angles. The
 * similarity is the largest eigenvalue; their mean would favour short tracks.
 */
#include <string.h>

#include "base/arithmetic.h"
#include "base/host.h"
#include "base/linear.h"
#include "papers/descriptor.h"

#define MOST_DIRECTIONS 10

/* Keeps the eigenproblem, which cannot be cancelled, under a tenth of a second. */
#define MOST_FRAMES 256

/* A direction with less of the first one's energy than this is rounding error. */
#define LEAST_ENERGY 1e-10

/* A direction is stored as bytes around this, its largest value scaled to 127. */
#define ZERO 128

/* fvw_vectors_products fills whole blocks. */
#define PRODUCTS 16

static int32_t
product(const uint8_t *left, const uint8_t *right, int zero)
{
	int32_t sum = 0;

	for (int i = 0; i < FVW_SHOT_LENGTH; i++)
		sum += (int16_t) (left[i] - zero) * (int16_t) (right[i] - zero);
	return sum;
}

static void
store_direction(const uint8_t *const *frames, const double *weights, int count, uint8_t *stored)
{
	double direction[FVW_SHOT_LENGTH] = {0};
	double peak = 0;

	for (int frame = 0; frame < count; frame++)
		for (int i = 0; i < FVW_SHOT_LENGTH; i++)
			direction[i] += weights[frame] * frames[frame][i];
	for (int i = 0; i < FVW_SHOT_LENGTH; i++)
		if (fabs(direction[i]) > fabs(peak))
			peak = direction[i];
	for (int i = 0; i < FVW_SHOT_LENGTH; i++)
		stored[i] = ZERO + lround(127 * direction[i] / peak);
}

/* The eigenvectors of the frames' Gram matrix say how to mix them into principal directions. */
static int
principal_directions(const FvwShot *shots, int shot_count, uint8_t *vectors)
{
	int count = fvw_min(shot_count, MOST_FRAMES);
	int wanted = fvw_min(count, MOST_DIRECTIONS);
	double *gram = fvw_alloc((size_t) count * (count + wanted) * sizeof(double));
	double *mixes = gram + count * count;
	double energies[MOST_DIRECTIONS];
	const uint8_t *frames[MOST_FRAMES];
	int found = 0;

	for (int i = 0; i < count; i++)
	{
		frames[i] = shots[i * shot_count / count].features;
		for (int j = 0; j <= i; j++)
			gram[i * count + j] = gram[j * count + i] = product(frames[i], frames[j], 0);
	}
	fvw_eigen(gram, count, wanted, energies, mixes);
	for (; found < wanted && energies[found] > LEAST_ENERGY * energies[0]; found++)
		store_direction(frames, mixes + found * count, count, vectors + found * FVW_SHOT_LENGTH);
	fvw_free(gram);
	return found;
}

/* Fills cosines[other's direction][packed direction]. */
static void
direction_cosines(
	const FvwVectors *packed, const FvwDescriptor *other, double cosines[][MOST_DIRECTIONS])
{
	uint8_t origin[FVW_SHOT_LENGTH];
	int32_t offsets[PRODUCTS];

	memset(origin, ZERO, sizeof(origin));
	fvw_vectors_products(packed, origin, offsets);
	for (int row = 0; row < other->count; row++)
	{
		const uint8_t *direction = other->vectors + row * FVW_SHOT_LENGTH;
		double row_norm = product(direction, direction, ZERO);
		int32_t products[PRODUCTS];

		fvw_vectors_products(packed, direction, products);
		for (int i = 0; i < packed->count; i++)
		{
			double norm = packed->norms[i] - 2 * offsets[i] - ZERO * ZERO * FVW_SHOT_LENGTH;

			cosines[row][i] = (products[i] - offsets[i]) / sqrt(fmax(norm * row_norm, 1));
		}
	}
}

static double
smallest_angle(const FvwVectors *packed, const FvwDescriptor *other)
{
	double cosines[MOST_DIRECTIONS][MOST_DIRECTIONS];
	double squared[MOST_DIRECTIONS * MOST_DIRECTIONS] = {0};
	double vector[MOST_DIRECTIONS];
	double largest;

	direction_cosines(packed, other, cosines);
	for (int row = 0; row < other->count; row++)
		for (int column = 0; column < other->count; column++)
			for (int i = 0; i < packed->count; i++)
				squared[row * other->count + column] += cosines[row][i] * cosines[column][i];
	fvw_eigen(squared, other->count, 1, &largest, vector);
	return largest;
}

const FvwDescriptorKind fvw_msm_kind = {
	"msm", 2, FVW_SHOT_LENGTH, MOST_DIRECTIONS, principal_directions, smallest_angle};
