/* A track's frames as the first paper's baselines see them: LBP features and a quality. */
#ifndef FACEVW_PAPERS_SHOTS_H
#define FACEVW_PAPERS_SHOTS_H

#include "feature/lbp.h"

#define FVW_MAX_SHOTS 10000

#define FVW_SHOT_REGIONS (FVW_DEFAULT_GRID * FVW_DEFAULT_GRID)
#define FVW_SHOT_LENGTH (FVW_SHOT_REGIONS * FVW_LBP_BINS)

typedef struct FvwShot
{
	int32_t quality;
	uint8_t features[FVW_SHOT_LENGTH];
} FvwShot;

typedef struct FvwShots
{
	FvwShot *shots;
	int count;
	int capacity;
	int added; /* repeats included, so that the limit does not depend on when they are dropped */
} FvwShots;

/* This is the only allocation, so the shots stay in its memory context as they grow. */
extern FvwShots fvw_shots_begin(void);

/* A blank face is left out. One too many is an error. */
extern void fvw_shots_add(FvwShots *shots, const FvwFace *face);

/* Best first, without repeats, in an order that does not depend on the order of adding. */
extern void fvw_shots_sort(FvwShots *shots);

#endif
