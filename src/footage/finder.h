/* Finds, aligns and describes the faces in a picture. Any number of threads may use one finder. */
#ifndef FACEVW_FOOTAGE_FINDER_H
#define FACEVW_FOOTAGE_FINDER_H

#include "footage/detector.h"
#include "footage/recogniser.h"

/* Each face takes about 150 kB until its track ends, so only a picture's best are described. */
#define FVW_MAX_FACES 1000

typedef struct FvwFinder
{
	FvwNetwork *detector;
	FvwRecogniser recogniser;
} FvwFinder;

typedef struct FvwFinderTask
{
	const uint8_t *pixels; /* RGB, without padding */
	int width;
	int height;
	FvwSearchArea area;
	bool is_chip; /* the picture is one aligned face as it was stored, so nothing is looked for */
} FvwFinderTask;

/* Returns the number of faces, which are from malloc, or -1 if the recogniser fails. */
extern int fvw_finder_run(
	const FvwFinder *finder, const FvwFinderTask *task, FvwDetection **faces, FvwProblem *problem);

/* False if a part of the picture, which may be empty, shows nothing like a face. */
extern bool fvw_finder_may_see(const FvwFinder *finder, const FvwFinderTask *task, FvwBox part);

#endif
