#include "metric/calibration.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/host.h"

/*
 * A rate is trusted once it rests on this many pairs of people, no two with a member in common. Its
 * standard error is then about a third of itself.
 */
#define LEAST_EVIDENCE 10

/*
 * No rate is reported below 3 / people. This is the rule of three: something that none of n people
 * showed may still happen to 3 in n.
 */
#define UNSEEN_PEOPLE 3.0

/*
 * A new threshold is stored whenever the pairs that reach the score have grown by 1 / STEP_GROWTH.
 */
#define STEP_GROWTH 32

/* Rates are measured for galleries that hold one track of each person, and all tracks of each. */
enum
{
	ONE_TRACK,
	ALL_TRACKS,
	GALLERY_KINDS
};

struct FvwCalibrator
{
	FvwCalibration result;
	int tracks;
	int *person_of_track;
	double *reached[GALLERY_KINDS]; /* for each probe: how many people reach the last score */
	uint8_t *seen;                  /* a bit for each probe and person */
	bool *is_evidence;              /* for each person */
	int evidence;
	int64_t pairs;
	int64_t pairs_at_step;
	double last_score;
};

/* The measured galleries hold 1, 2, 3… people, in widening steps up to all but the probe's. */
static int
next_size(int size, int people)
{
	return (int) fvw_min(size + fvw_max(size / 3, 1), fvw_max(people - 1, size + 1));
}

int
fvw_rates_a_step(int people)
{
	int sizes = 0;

	for (int size = 1; size < people; size = next_size(size, people))
		sizes++;
	return sizes * GALLERY_KINDS;
}

static int
count_tracks(const int *tracks_of_person, int people)
{
	int64_t tracks = 0;

	if (people < FVW_CALIBRATION_LEAST_PEOPLE)
		fvw_fail(FVW_BAD_DATA, "Label more people. Tracks without a usable frame do not count.",
			"calibration needs %d people, and there are %d", FVW_CALIBRATION_LEAST_PEOPLE, people);
	for (int person = 0; person < people; person++)
	{
		if (tracks_of_person[person] < 1)
			fvw_fail(FVW_BAD_ARGUMENT, NULL, "a person has no tracks");
		tracks += tracks_of_person[person];
	}
	if (tracks > FVW_CALIBRATION_MOST_TRACKS)
		fvw_fail(FVW_OVER_LIMIT, "Keep all the people, with fewer tracks of each.",
			"calibration takes at most %d tracks, not %lld", FVW_CALIBRATION_MOST_TRACKS,
			(long long) tracks);
	return (int) tracks;
}

FvwCalibrator *
fvw_calibrator_begin(const int *tracks_of_person, int people)
{
	int tracks = count_tracks(tracks_of_person, people);
	FvwCalibrator *calibrator = fvw_alloc(sizeof(FvwCalibrator));

	*calibrator = (FvwCalibrator){.result = {people, tracks_of_person},
		.tracks = tracks,
		.person_of_track = fvw_alloc(tracks * sizeof(int)),
		.seen = fvw_alloc_zero((size_t) tracks * people / 8 + 1),
		.is_evidence = fvw_alloc_zero(people * sizeof(bool)),
		.last_score = INFINITY};
	for (int kind = 0; kind < GALLERY_KINDS; kind++)
		calibrator->reached[kind] = fvw_alloc_zero(tracks * sizeof(double));
	for (int person = 0, track = 0; person < people; person++)
		for (int i = 0; i < tracks_of_person[person]; i++)
			calibrator->person_of_track[track++] = person;
	return calibrator;
}

/*
 * Sets shares[k] to the share of searches in which k people reach the current score.
 *
 * In a gallery with one track of each person, a person counts by the share of their tracks that
 * reach the score, so k may be fractional. It is then split between the two nearest whole numbers,
 * which can only raise the resulting rate.
 */
static void
tally_searches(const FvwCalibrator *calibrator, int kind, double *shares)
{
	const FvwCalibration *result = &calibrator->result;

	memset(shares, 0, (result->people + 1) * sizeof(double));
	for (int probe = 0; probe < calibrator->tracks; probe++)
	{
		double reached = fmin(calibrator->reached[kind][probe], result->people - 1);
		double weight =
			1.0 / result->people / result->tracks_of_person[calibrator->person_of_track[probe]];
		int whole = (int) reached;

		shares[whole] += weight * (whole + 1 - reached);
		shares[whole + 1] += weight * (reached - whole);
	}
}

/*
 * The share of searches that return somebody from a gallery of `size` people, drawn at random from
 * the others. If k of those reach the score, the chance of drawing none of them is hypergeometric.
 */
static double
share_answered(const double *shares, int others, int size)
{
	double none_drawn = 1;
	double answered = 0;

	for (int reached = 1; reached <= others; reached++)
	{
		none_drawn *= fmax(0, 1 - (double) size / (others - reached + 1));
		answered += shares[reached] * (1 - none_drawn);
	}
	return answered;
}

/*
 * Stores a threshold, with the rates that the pairs so far give for each kind and size of gallery.
 */
static void
add_step(FvwCalibrator *calibrator, double threshold)
{
	FvwCalibration *result = &calibrator->result;
	int people = result->people;
	size_t width = fvw_rates_a_step(people);
	size_t step = result->steps++;
	double *shares = fvw_alloc((people + 1) * sizeof(double));

	/*
	 * For each pair of people that is missing from LEAST_EVIDENCE, assume one that always matches.
	 */
	double lacking = (double) fvw_max(LEAST_EVIDENCE - calibrator->evidence, 0);
	double assumed_pair_rate = 2 * lacking / people / (people - 1);

	result->thresholds = fvw_realloc(result->thresholds, (step + 1) * sizeof(double));
	result->rates = fvw_realloc(result->rates, (step + 1) * width * sizeof(double));
	result->thresholds[step] = threshold;

	double *rate = result->rates + step * width;

	for (int kind = 0; kind < GALLERY_KINDS; kind++)
	{
		tally_searches(calibrator, kind, shares);
		for (int size = 1; size < people; size = next_size(size, people))
			*rate++ = fmin(share_answered(shares, people - 1, size) + size * assumed_pair_rate, 1);
	}
	calibrator->pairs_at_step = calibrator->pairs;
	fvw_free(shares);
}

void
fvw_calibrator_add(FvwCalibrator *calibrator, int probe, int candidate, double score)
{
	if (probe < 0 || probe >= calibrator->tracks || candidate < 0 ||
		candidate >= calibrator->tracks || !isfinite(score) || score > calibrator->last_score)
		fvw_fail(FVW_BAD_ARGUMENT, NULL, "a scored pair is out of range or out of order");

	fvw_check_cancel();
	if (calibrator->pairs == 0)
		add_step(calibrator, nextafter(score, INFINITY));
	else if (score < calibrator->last_score &&
			 calibrator->pairs - calibrator->pairs_at_step > calibrator->pairs / STEP_GROWTH)
		add_step(calibrator, calibrator->last_score);

	int seeker = calibrator->person_of_track[probe];
	int found = calibrator->person_of_track[candidate];
	size_t bit = (size_t) probe * calibrator->result.people + found;

	calibrator->pairs++;
	calibrator->last_score = score;
	calibrator->reached[ONE_TRACK][probe] += 1.0 / calibrator->result.tracks_of_person[found];
	calibrator->reached[ALL_TRACKS][probe] += !(calibrator->seen[bit / 8] >> bit % 8 & 1);
	calibrator->seen[bit / 8] |= 1 << bit % 8;
	if (!calibrator->is_evidence[seeker] && !calibrator->is_evidence[found])
	{
		calibrator->is_evidence[seeker] = calibrator->is_evidence[found] = true;
		calibrator->evidence++;
	}
}

FvwCalibration
fvw_calibrator_finish(FvwCalibrator *calibrator)
{
	FvwCalibration result = calibrator->result;

	for (int kind = 0; kind < GALLERY_KINDS; kind++)
		fvw_free(calibrator->reached[kind]);
	fvw_free(calibrator->person_of_track);
	fvw_free(calibrator->seen);
	fvw_free(calibrator->is_evidence);
	fvw_free(calibrator);
	return result;
}

void
fvw_calibration_check(const FvwCalibration *calibration, int rates)
{
	const double *thresholds = calibration->thresholds;
	bool is_sound = calibration->people >= FVW_CALIBRATION_LEAST_PEOPLE &&
					rates == (int64_t) calibration->steps * fvw_rates_a_step(calibration->people);

	for (int person = 0; person < calibration->people; person++)
		is_sound &= calibration->tracks_of_person[person] >= 1;
	for (int step = 0; step < calibration->steps; step++)
		is_sound &= step == 0 ? !isnan(thresholds[0]) : thresholds[step] < thresholds[step - 1];
	for (int i = 0; i < rates; i++)
		is_sound &= calibration->rates[i] >= 0 && calibration->rates[i] <= 1;
	if (!is_sound)
		fvw_fail(FVW_CORRUPT, "Calibrate again.", "calibration is damaged");
}

/*
 * The rate for a gallery of any size. From the largest measured size that fits, the gallery is
 * taken to be several independent galleries of that size. Some probes match strangers more readily
 * than others, so the true rate grows more slowly than this (by Jensen's inequality).
 */
static double
rate_for_size(const double *rates, int people, double wanted)
{
	int size = 1;

	for (int next; (next = next_size(size, people)) < people && next <= wanted; size = next)
		rates++;

	double rate = -expm1(log1p(-rates[0]) * wanted / size);

	return size < people - 1 ? fmin(rate, rates[1]) : rate;
}

/* The tracks of an average person in the calibration, if nobody counts for more than `most`. */
static double
mean_tracks_up_to(const FvwCalibration *calibration, double most)
{
	double tracks = 0;

	for (int person = 0; person < calibration->people; person++)
		tracks += fmin(calibration->tracks_of_person[person], most);
	return tracks / calibration->people;
}

/*
 * How many of the calibration's people, with all their tracks, are at least as likely to match a
 * stranger as the real gallery is.
 *
 * Each further track of a person adds less to the chance that this person matches. So the worst
 * case is a gallery whose tracks are shared evenly among its people, and in which tracks count in
 * full up to that share and not at all beyond it.
 */
static double
equivalent_people(const FvwCalibration *calibration, FvwGallery gallery)
{
	double share = floor(gallery.tracks / gallery.people);

	return fmax(gallery.people * share / mean_tracks_up_to(calibration, share),
		gallery.tracks / mean_tracks_up_to(calibration, share + 1));
}

void
fvw_gallery_rates(const FvwCalibration *calibration, FvwGallery gallery, double *fpir)
{
	int people = calibration->people;
	size_t width = fvw_rates_a_step(people);
	double sizes[] = {
		[ONE_TRACK] = gallery.tracks, [ALL_TRACKS] = equivalent_people(calibration, gallery)};
	double rate = 1;

	/* Both kinds of gallery give an upper bound, as does every lower threshold: take the least. */
	for (int step = calibration->steps - 1; step >= 0; step--)
	{
		fvw_check_cancel();
		for (int kind = 0; kind < GALLERY_KINDS; kind++)
			rate = fmin(rate,
				rate_for_size(calibration->rates + step * width + kind * width / GALLERY_KINDS,
					people, sizes[kind]));
		fpir[step] = fmax(rate, UNSEEN_PEOPLE / people);
	}
}
