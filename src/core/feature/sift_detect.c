#include "feature/sift_detect.h"

#include <stdlib.h>
#include <vl/sift.h>

#include "base/arithmetic.h"
#include "base/host.h"
#include "image/resample.h"

/* The working image has the area of a square of this side. VLFeat then doubles it. */
#define WORKING_SIDE 160
#define MOST_ASPECT 4.0

/* The settings of the paper's SIFT, OpenIMAJ's. */
#define FIRST_OCTAVE (-1)
#define SCALES_AN_OCTAVE 3
#define MOST_EDGE_RATIO 10
#define DESCRIPTOR_LENGTH 512

#define ALL_OCTAVES (-1)
#define MOST_ANGLES 4

typedef struct Candidate
{
	FvwKeypoint keypoint;
	float contrast;
	int number;
} Candidate;

typedef struct Detection
{
	int width;
	int height;
	double min_contrast;
	float *shades; /* from 0 to 1 */
	Candidate *candidates;
	int count;
} Detection;

static Detection
begin_detection(const FvwImage *image, double min_contrast)
{
	double aspect = fmin(fmax((double) image->width / image->height, 1 / MOST_ASPECT), MOST_ASPECT);
	Detection detection = {(int) lround(WORKING_SIDE * sqrt(aspect)),
		(int) lround(WORKING_SIDE / sqrt(aspect)), min_contrast};
	size_t area = (size_t) detection.width * detection.height;
	uint8_t *pixels = fvw_alloc(area);

	fvw_image_resample(image, detection.width, detection.height, pixels);
	detection.shades = fvw_alloc(area * sizeof(float));
	for (size_t i = 0; i < area; i++)
		detection.shades[i] = (float) pixels[i] / UINT8_MAX;
	fvw_free(pixels);
	return detection;
}

/* VLFeat keeps no keypoint's contrast, so it is read from the octave's differences of Gaussians. */
static float
contrast_at(const VlSiftFilt *filter, const VlSiftKeypoint *point)
{
	size_t row = (size_t) (point->is - filter->s_min) * filter->octave_height + point->iy;

	return fabsf(filter->dog[row * filter->octave_width + point->ix]);
}

static void
describe(Detection *detection, VlSiftFilt *filter, const VlSiftKeypoint *point, double angle)
{
	Candidate *candidate = &detection->candidates[detection->count];
	float values[FVW_SIFT_DIMENSIONS] = {0};
	bool described = false;

	/* For a point in the last row, VLFeat leaves the values as they are. */
	vl_sift_calc_keypoint_descriptor(filter, values, point, angle);
	for (int i = 0; i < FVW_SIFT_DIMENSIONS; i++)
	{
		candidate->keypoint.descriptor[i] =
			fvw_min((int) (values[i] * DESCRIPTOR_LENGTH), UINT8_MAX);
		described |= values[i] > 0;
	}
	if (!described)
		return;

	/* VLFeat's coordinates count from the centre of the first pixel. */
	candidate->keypoint.pose =
		(FvwPose){(point->x + 0.5) / detection->width, (point->y + 0.5) / detection->height,
			(double) point->sigma / WORKING_SIDE, fmod(angle / (2 * M_PI), 1)};
	candidate->contrast = contrast_at(filter, point);
	candidate->number = detection->count++;
}

static void
describe_octave(Detection *detection, VlSiftFilt *filter)
{
	const VlSiftKeypoint *points = vl_sift_get_keypoints(filter);
	int count = vl_sift_get_nkeypoints(filter);

	detection->candidates = fvw_realloc(
		detection->candidates, (detection->count + count * MOST_ANGLES) * sizeof(Candidate));
	for (int i = 0; i < count; i++)
	{
		double angles[MOST_ANGLES];
		int angle_count = vl_sift_calc_keypoint_orientations(filter, angles, &points[i]);

		fvw_check_cancel();
		for (int j = 0; j < angle_count; j++)
			describe(detection, filter, &points[i], angles[j]);
	}
}

static void *
allocate_zeroed(size_t count, size_t size)
{
	return fvw_alloc_zero(count * size);
}

/*
 * VLFeat's SIFT checks no allocation, so it gets the host's allocator, which never returns NULL.
 * It takes no lock and starts no thread, so an error may leave it at any point.
 */
static void
run_vlfeat(void *state)
{
	Detection *detection = state;

	vl_set_alloc_func(fvw_alloc, fvw_realloc, allocate_zeroed, fvw_free);

	VlSiftFilt *filter = vl_sift_new(
		detection->width, detection->height, ALL_OCTAVES, SCALES_AN_OCTAVE, FIRST_OCTAVE);

	vl_sift_set_peak_thresh(filter, detection->min_contrast / SCALES_AN_OCTAVE);
	vl_sift_set_edge_thresh(filter, MOST_EDGE_RATIO);
	for (int status = vl_sift_process_first_octave(filter, detection->shades); status == VL_ERR_OK;
		 status = vl_sift_process_next_octave(filter))
	{
		fvw_check_cancel();
		vl_sift_detect(filter);
		describe_octave(detection, filter);
	}
	vl_sift_delete(filter);
}

/* The allocator is set for the whole process, where another library may use VLFeat too. */
static void
restore_allocator(void *state)
{
	vl_set_alloc_func(malloc, realloc, calloc, free);
}

static int
compare_candidates(const void *first, const void *second)
{
	const Candidate *a = first;
	const Candidate *b = second;

	if (a->contrast != b->contrast)
		return a->contrast > b->contrast ? -1 : 1;
	return fvw_compare(a->number, b->number);
}

FvwSift
fvw_sift_detect(const FvwImage *image, double min_contrast, FvwWriter *stored)
{
	Detection detection = begin_detection(image, min_contrast);

	fvw_with_cleanup(run_vlfeat, restore_allocator, &detection);
	qsort(detection.candidates, detection.count, sizeof(Candidate), compare_candidates);

	int count = fvw_min(detection.count, FVW_SIFT_MAX_KEYPOINTS);
	FvwKeypoint *keypoints = fvw_alloc(count * sizeof(FvwKeypoint));

	for (int i = 0; i < count; i++)
		keypoints[i] = detection.candidates[i].keypoint;

	FvwSift sift = fvw_sift_write(image->width, image->height, keypoints, count, stored);

	fvw_free(keypoints);
	fvw_free(detection.candidates);
	fvw_free(detection.shades);
	return sift;
}
