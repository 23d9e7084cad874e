#include "footage/finder.h"

#include <stdlib.h>

#include "base/arithmetic.h"
#include "base/standalone.h"
#include "footage/quality.h"

#define CHIP_PIXELS (FVW_CHIP_SIDE * FVW_CHIP_SIDE)

/*
 * Where a chip shows the landmarks, whatever the recogniser. These are their median places in the
 * chips that dlib cuts, so that stored pictures of all releases are framed alike.
 */
static const FvwPoint chip_landmarks[FVW_LANDMARKS] = {
	47.6 + 44.7 * I, 99.3 + 44.7 * I, 73.5 + 77.8 * I, 51.8 + 102.4 * I, 95.1 + 102.4 * I};

static void
cut_chip(FvwPyramid *picture, FvwView view, uint8_t *chip)
{
	float red[CHIP_PIXELS], green[CHIP_PIXELS], blue[CHIP_PIXELS];
	float *const planes[] = {red, green, blue};

	fvw_view_sample(picture, view, FVW_CHIP_SIDE, FVW_CHIP_SIDE, FVW_CHIP_SIDE, planes);
	for (int i = 0; i < CHIP_PIXELS; i++)
		for (int colour = 0; colour < 3; colour++)
			*chip++ = (uint8_t) lrintf(planes[colour][i]);
}

static bool
describe(const FvwFinder *finder, FvwPyramid *picture, const FvwOutline *outline,
	FvwDetection *face, FvwProblem *problem)
{
	FvwView view = fvw_view_aligning(outline->landmarks, chip_landmarks);

	face->box = fvw_outline_box(outline);
	face->confidence = (float) (outline->score - FVW_SURE_SCORE);
	face->yaw = (float) fvw_face_yaw(outline->landmarks);
	face->dimensions = finder->recogniser.dimensions;
	cut_chip(picture, view, face->chip);
	face->quality = (float) fvw_detection_quality(face, picture->levels, view);
	return fvw_recognise(
		&finder->recogniser, picture, outline->landmarks, face->embedding, problem);
}

static FvwOutlines
outline_chip(const FvwFinderTask *task)
{
	FvwView scaled = {
		0, (double) task->width / FVW_CHIP_SIDE, (double) task->height / FVW_CHIP_SIDE * I};
	FvwOutline *outline = fvw_allocated(calloc(1, sizeof(FvwOutline)));

	for (int i = 0; i < FVW_LANDMARKS; i++)
		outline->landmarks[i] = fvw_view_point(scaled, chip_landmarks[i]);
	return (FvwOutlines){outline, 1, 1};
}

int
fvw_finder_run(
	const FvwFinder *finder, const FvwFinderTask *task, FvwDetection **faces, FvwProblem *problem)
{
	FvwPyramid picture = {{{task->pixels, task->width, task->height}}};
	FvwOutlines found =
		task->is_chip ? outline_chip(task) : fvw_detect(finder->detector, &picture, &task->area);
	bool is_good = true;

	found.count = fvw_min(found.count, FVW_MAX_FACES);
	*faces = found.count > 0 ? fvw_allocated(calloc(found.count, sizeof(FvwDetection))) : NULL;
	for (int i = 0; is_good && i < found.count; i++)
		is_good = describe(finder, &picture, &found.items[i], &(*faces)[i], problem);
	free(found.items);
	fvw_pyramid_free(&picture);
	return is_good ? found.count : -1;
}

bool
fvw_finder_may_see(const FvwFinder *finder, const FvwFinderTask *task, FvwBox part)
{
	FvwPyramid picture = {{{task->pixels, task->width, task->height}}};
	FvwSearchArea area = task->area;
	FvwOutlines found = {NULL};

	area.region = part;
	if (part.width > 0)
		found = fvw_detect(finder->detector, &picture, &area);
	free(found.items);
	fvw_pyramid_free(&picture);
	return found.count > 0;
}
