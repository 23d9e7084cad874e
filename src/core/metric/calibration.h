/*
 * What a score means: the false-positive identification rate (FPIR), which is the share of searches
 * for an absent person that return anyone at or above a threshold, for a gallery of any size.
 *
 * People, not pairs, are the unit throughout. Each has the same weight as a probe, galleries are
 * drawn as people, and evidence is counted in pairs of people that have no member in common.
 * Wherever the data give no direct estimate, a bound from above takes its place.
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

extern int fvw_rates_a_step(int people);

/* Raises an error unless a stored calibration with so many rates is one that a calibrator makes. */
extern void fvw_calibration_check(const FvwCalibration *calibration, int rates);

/* Writes the FPIR of each threshold. It never falls from one step to the next. */
extern void fvw_gallery_rates(const FvwCalibration *calibration, FvwGallery gallery, double *fpir);

#endif
