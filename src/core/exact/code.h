/*
 * Small codes of embeddings, and the bound that lets a search rule a row out from its code alone.
 *
 * An embedding is rotated to a point of length 1, and a centre is taken off, which leaves its
 * offset. The offset is rounded to a byte a value. The upper four bits of each byte are the coarse
 * code, which a search reads for every row. The lower four are the fine code, which it reads only
 * for the rows that the coarse code leaves in doubt.
 *
 * THE BOUND. Let z be a row's offset and y the probe's, from the same centre. For points of length
 * 1 the cosine distance is half the squared Euclidean distance, which no centre changes. So by the
 * law of cosines, with t the angle between y and z,
 *
 *     distance = (|y|^2 + |z|^2) / 2 - |y| |z| cos t.                                        (1)
 *
 * Let a be the angle between the two rounded offsets, which their integer product gives. Let e be
 * the sum of the angles by which rounding turned y and z; each is measured when it is rounded.
 * Angles obey the triangle inequality, so t >= b = max(a - e, 0), and cos t <= cos b. Between b
 * and a, the cosine's slope is never steeper than s = sin a if a is acute, and s = 1 otherwise.
 * Since a - b <= e,
 *
 *     cos t <= cos a + e s,                                                                  (2)
 *
 * and (2) put into (1) is a lower bound of the distance. It holds for any centre, rotation and
 * rounding: these decide only how many rows are ruled out.
 *
 * FLOATING POINT. With u = 2^-24 and S = |y|^2 + |z|^2, every error is paid for by a margin:
 *
 *   - The integer product is exact. With its conversion, two rounded scales and two
 *     multiplications, cos a is off by less than 6u. So 1 - cos^2 a is off by less than 16u, and
 *     32u are added before the root is taken.
 *   - The angles are computed in double precision, to within 2^-20, and stored 2^-16 too large.
 *   - Rounding reverses no value's sign, so each of the two angles is acute, and e < pi.
 *   - All other single-precision errors, that of cos a included, are relative to S / 2 or to
 *     |y| |z| (1 + e) <= S (1 + pi) / 2. They add up to less than 32u S, and 256u S are taken off.
 *   - The rotation, and the distance that <=> computes, are each within 10^-12 of the true ones.
 *     2^-36 is taken off, which also covers squares that underflow.
 */
#ifndef FACEVW_EXACT_CODE_H
#define FACEVW_EXACT_CODE_H

#include <math.h>

#include "exact/rotation.h"

/* The mean of some points, in steps of 2^-15. Faces lie close together, far from the origin. */
typedef struct FvwCentre
{
	int16_t values[FVW_MAX_EMBEDDING];
} FvwCentre;

#define FVW_CENTRE_STEP 0x1p-15

/* What the bound needs to know of a rounded offset, beside its values. */
typedef struct FvwRounding
{
	float length; /* of the offset */
	float scale;  /* one over the length of the rounded values */
	float angle;  /* by which rounding turned the offset, in radians */
} FvwRounding;

/*
 * In each block of 64 values, byte i has value i in its lower half and value i + 32 in its upper.
 * A coarse half h stands for 2h - 15; with the fine half l, they stand for 32h + 2l - 255.
 */
typedef struct FvwCode
{
	uint8_t halves[FVW_MAX_EMBEDDING / 2];
	FvwRounding rounding;
} FvwCode;

typedef struct FvwRoundedProbe
{
	int8_t *values; /* the caller's, with room for a point */
	int count;
	int32_t sum;
	FvwRounding rounding;
} FvwRoundedProbe;

extern void fvw_encode(
	const double *point, const FvwCentre *centre, int count, FvwCode *coarse, FvwCode *fine);

extern void fvw_round_probe(
	const double *point, const FvwCentre *centre, int count, FvwRoundedProbe *probe);

/* Adds the offset that a coarse code stands for. */
extern void fvw_add_offset(double *sums, const uint8_t *halves, FvwRounding rounding, int count);

/* "coarse" and "fine" are the sums of each code's halves times the probe's values. */
static inline int32_t
fvw_coarse_product(const FvwRoundedProbe *probe, int32_t coarse)
{
	return 2 * coarse - 15 * probe->sum;
}

static inline int32_t
fvw_fine_product(const FvwRoundedProbe *probe, int32_t coarse, int32_t fine)
{
	return 32 * coarse + 2 * fine - 255 * probe->sum;
}

/* No greater than the distance. Written without branches, so that a loop over rows vectorises. */
static inline float
fvw_least_distance(FvwRounding probe, FvwRounding row, int32_t product)
{
	float cosine = (float) product * row.scale * probe.scale;
	float acute_cosine = 0.5F * (cosine + fabsf(cosine));
	float slope = sqrtf(1 + 0x1p-19F - acute_cosine * acute_cosine);
	float most_cosine = cosine + (probe.angle + row.angle) * slope;
	float squares = probe.length * probe.length + row.length * row.length;

	return squares * (0.5F - 0x1p-16F) - probe.length * row.length * most_cosine - 0x1p-36F;
}

/* A guess, which is usually far closer than the bound. No result may depend on it. */
static inline float
fvw_likely_distance(FvwRounding probe, FvwRounding row, int32_t product)
{
	probe.angle = row.angle = 0;
	return fvw_least_distance(probe, row, product);
}

#endif
