/* From a face to its embedding, with any model that takes an aligned, square picture. */
#ifndef FACEVW_FOOTAGE_RECOGNISER_H
#define FACEVW_FOOTAGE_RECOGNISER_H

#include "footage/face.h"
#include "footage/network.h"
#include "footage/view.h"

/* Cosines between embeddings. */
typedef struct FvwThresholds
{
	double different; /* below it, two faces are different people's wherever they are */
	double same;      /* from it on, a face continues a track however good it is */
} FvwThresholds;

/* Any number of threads may use one. */
typedef struct FvwRecogniser
{
	FvwNetwork *network;
	int side;
	FvwPoint landmarks[FVW_LANDMARKS]; /* where the model expects them */
	bool takes_bgr;
	double mean[3]; /* a plane's input is (value - mean) / deviation, for values from 0 to 255 */
	double deviation[3];
	bool mirrors; /* the embedding is the mean of the face's and its mirror image's */
	int dimensions;
	FvwThresholds thresholds;
	float centre[FVW_MAX_EMBEDDING_SIZE]; /* where featureless faces point, or zeros */
	double centre_limit;                  /* the highest cosine that a face may have with it */
} FvwRecogniser;

extern bool fvw_recognise(const FvwRecogniser *recogniser, FvwPyramid *picture,
	const FvwPoint *landmarks, float *embedding, FvwProblem *problem);

/*
 * A model gives a small or blurred face an embedding near the centre, which is like everybody's and
 * would head every list. So before it is stored or searched with, such an embedding is turned
 * straight away from the centre, to the limit. It keeps its length, and can still be compared with
 * the model's plain embeddings.
 */
extern void fvw_keep_off_centre(const FvwRecogniser *recogniser, float *embedding);

/* The mean of the model's embeddings, each at length 1, of blurs of colours that show no face. */
extern bool fvw_measure_centre(
	const FvwRecogniser *recogniser, double *centre, FvwProblem *problem);

/* Runs the model on test patterns, to see that it fits its description and tells pictures apart. */
extern bool fvw_recogniser_check(const FvwRecogniser *recogniser, FvwProblem *problem);

#endif
