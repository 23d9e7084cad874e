/* Finds, aligns and describes the faces in a picture. Any number of threads may use one finder. */
#ifndef FACEVW_FOOTAGE_FINDER_H
#define FACEVW_FOOTAGE_FINDER_H

#include "footage/detector.h"
#include "footage/recogniser.h"
#include "image/image.h"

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
} FvwFinderTask;

/* Returns the number of faces, which are from malloc, or -1 after a problem. */
extern int fvw_finder_run(
	const FvwFinder *finder, const FvwFinderTask *task, FvwDetection **faces, FvwProblem *problem);

/* The embedding of a face from its stored picture, which is a chip of any size in RGB. */
extern bool fvw_finder_describe_chip(
	const FvwFinder *finder, const FvwImage *chip, float *embedding, FvwProblem *problem);

#endif
