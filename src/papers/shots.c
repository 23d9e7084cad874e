#include "papers/shots.h"

#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/host.h"
#include "image/quality.h"

#define FIRST_CAPACITY 8

/*
 * Sharpness and contrast beyond those of a good photo come from noise or harsh light, and earn
 * nothing.
 */
#define AMPLE_SHARPNESS 250
#define AMPLE_CONTRAST 50

FvwShots
fvw_shots_begin(void)
{
	return (FvwShots){fvw_alloc(FIRST_CAPACITY * sizeof(FvwShot)), .capacity = FIRST_CAPACITY};
}

/*
 * The factors are multiplied, so that one grave fault spoils a frame. Lack of symmetry can at most
 * halve the quality, because light from the side causes it too.
 */
static int32_t
shot_quality(const FvwFace *face)
{
	FvwQuality quality = fvw_face_quality(face);

	return fvw_min(quality.sharpness, AMPLE_SHARPNESS) * fvw_min(quality.contrast, AMPLE_CONTRAST) *
		   (1000 + fvw_face_symmetry(face));
}

void
fvw_shots_add(FvwShots *shots, const FvwFace *face)
{
	if (fvw_face_is_wholly_blank(face))
		return;
	if (++shots->added > FVW_MAX_SHOTS)
		fvw_fail(FVW_OVER_LIMIT, "Split the track, or take every second frame.",
			"a baseline takes at most %d frames a track", FVW_MAX_SHOTS);
	if (shots->count == shots->capacity)
	{
		shots->capacity = fvw_min(2 * shots->capacity, FVW_MAX_SHOTS);
		shots->shots = fvw_realloc(shots->shots, shots->capacity * sizeof(FvwShot));
	}

	FvwShot *shot = &shots->shots[shots->count++];

	shot->quality = shot_quality(face);
	fvw_lbp_feature.describe(face, FVW_DEFAULT_GRID, shot->features);
}

static int
compare_shots(const void *left, const void *right)
{
	const FvwShot *a = left, *b = right;

	return a->quality != b->quality ? fvw_compare(b->quality, a->quality)
									: memcmp(a->features, b->features, sizeof(a->features));
}

void
fvw_shots_sort(FvwShots *shots)
{
	int kept = 0;

	qsort(shots->shots, shots->count, sizeof(FvwShot), compare_shots);
	for (int i = 0; i < shots->count; i++)
		if (kept == 0 || compare_shots(&shots->shots[kept - 1], &shots->shots[i]) != 0)
			shots->shots[kept++] = shots->shots[i];
	shots->count = kept;
}
