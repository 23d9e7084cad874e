#include "footage/finder.h"

#include <stdlib.h>

#include "base/arithmetic.h"
#include "footage/quality.h"

#define CHIP_PIXELS (FVW_CHIP_SIDE * FVW_CHIP_SIDE)

/*
 * Where a chip shows the landmarks, whatever the recogniser. These are their median places in the
 * chips that dlib cuts, so that stored pictures of all releases are framed alike.
 */
static const FvwPoint chip_landmarks[FVW_LANDMARKS] = {
	47.6 + 44.7 * I, 99.3 + 44.7 * I, 73.5 + 77.8 * I, 51.8 + 102.4 * I, 95.1 + 102.4 * I};

static bool
cut_chip(FvwPyramid *picture, FvwView view, uint8_t *chip)
{
	float red[CHIP_PIXELS], green[CHIP_PIXELS], blue[CHIP_PIXELS];
	float *const planes[] = {red, green, blue};

	if (!fvw_view_sample(picture, view, FVW_CHIP_SIDE, FVW_CHIP_SIDE, FVW_CHIP_SIDE, planes))
		return false;
	for (int i = 0; i < CHIP_PIXELS; i++)
		for (int colour = 0; colour < 3; colour++)
			*chip++ = (uint8_t) lrintf(planes[colour][i]);
	return true;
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
	if (!cut_chip(picture, view, face->chip))
		return fvw_problem(problem, FVW_NO_MEMORY, NULL, "out of memory");
	face->quality = (float) fvw_face_quality(face, picture->levels, view);
	return fvw_recognise(
		&finder->recogniser, picture, outline->landmarks, face->embedding, problem);
}

static bool
outline_chip(const FvwFinderTask *task, FvwOutlines *found, FvwProblem *problem)
{
	FvwView scaled = {
		0, (double) task->width / FVW_CHIP_SIDE, (double) task->height / FVW_CHIP_SIDE * I};
	FvwOutline *outline = calloc(1, sizeof(FvwOutline));

	if (outline == NULL)
		return fvw_problem(problem, FVW_NO_MEMORY, NULL, "out of memory");
	for (int i = 0; i < FVW_LANDMARKS; i++)
		outline->landmarks[i] = fvw_view_point(scaled, chip_landmarks[i]);
	*found = (FvwOutlines){outline, 1, 1};
	return true;
}

int
fvw_finder_run(
	const FvwFinder *finder, const FvwFinderTask *task, FvwDetection **faces, FvwProblem *problem)
{
	FvwPyramid picture = {{{task->pixels, task->width, task->height}}};
	FvwOutlines found = {NULL};
	bool is_good = task->is_chip
					   ? outline_chip(task, &found, problem)
					   : fvw_detect(finder->detector, &picture, &task->area, &found, problem);

	*faces = NULL;
	found.count = fvw_min(found.count, FVW_MAX_FACES);
	if (is_good && found.count > 0 && (*faces = calloc(found.count, sizeof(FvwDetection))) == NULL)
	{
		fvw_problem(problem, FVW_NO_MEMORY, NULL, "out of memory");
		is_good = false;
	}
	for (int i = 0; is_good && i < found.count; i++)
		is_good = describe(finder, &picture, &found.items[i], &(*faces)[i], problem);
	free(found.items);
	fvw_pyramid_free(&picture);
	return is_good ? found.count : -1;
}

/* After a problem the whole picture is scanned, which meets the problem again and reports it. */
bool
fvw_finder_may_see(const FvwFinder *finder, const FvwFinderTask *task, FvwBox part)
{
	FvwPyramid picture = {{{task->pixels, task->width, task->height}}};
	FvwSearchArea area = task->area;
	FvwOutlines found = {NULL};
	FvwProblem problem;

	area.region = part;

	bool may_see =
		part.width > 0 &&
		(!fvw_detect(finder->detector, &picture, &area, &found, &problem) || found.count > 0);

	free(found.items);
	fvw_pyramid_free(&picture);
	return may_see;
}
