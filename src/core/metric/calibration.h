/*
 * Calibration says what a score means. The false-positive identification rate (FPIR) of a threshold
 * is the share of searches for an absent person that return somebody at or above it.
 *
 * The calibrator reads the scores of all pairs of strangers, from the best down. For each probe it
 * counts how many other people have reached the score so far. From those counts follows the chance
 * that a gallery of n people, drawn at random from the others, holds one who reaches it. These
 * chances are stored for a series of thresholds (the steps) and of gallery sizes. fvw_gallery_rates
 * carries them over to a real gallery, which may be far larger.
 *
 * Many tracks of two people are only one piece of evidence, so the unit is the person throughout:
 * each person has the same weight as a probe, and galleries are drawn as people. Where the data
 * give no direct estimate, an upper bound is used, so that a rate errs on the high side.
 */
#ifndef FACEVW_METRIC_CALIBRATION_H
#define FACEVW_METRIC_CALIBRATION_H

#define FVW_CALIBRATION_LEAST_PEOPLE 20
#define FVW_CALIBRATION_MOST_TRACKS 20000

typedef struct FvwCalibration
{
	int people;
	const int *tracks_of_person;
	int steps;
	double *thresholds; /* descending */
	double *rates;      /* fvw_rates_a_step(people) for each threshold */
} FvwCalibration;

typedef struct FvwGallery
{
	double tracks;
	double people;
} FvwGallery;

typedef struct FvwCalibrator FvwCalibrator;

/* Tracks are numbered from 0, those of each person together. */
extern FvwCalibrator *fvw_calibrator_begin(const int *tracks_of_person, int people);

/* Takes every ordered pair of tracks of different people once, best score first. */
extern void fvw_calibrator_add(FvwCalibrator *calibrator, int probe, int candidate, double score);

extern FvwCalibration fvw_calibrator_finish(FvwCalibrator *calibrator);

/* How many rates are stored for each threshold: one for each kind and size of gallery. */
extern int fvw_rates_a_step(int people);

/* Raises an error unless a stored calibration with so many rates is one that a calibrator makes. */
extern void fvw_calibration_check(const FvwCalibration *calibration, int rates);

/* Writes the FPIR of each threshold. It never falls from one step to the next. */
extern void fvw_gallery_rates(const FvwCalibration *calibration, FvwGallery gallery, double *fpir);

#endif
