/* The faces in a dropped file, and the face in a box that the person has drawn on a source. */
#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/arithmetic.h"
#include "base/host.h"
#include "cli/search/probe.h"
#include "cli/serve/process.h"
#include "cli/serve/routes.h"
#include "cli/serve/source.h"
#include "cli/support/file.h"
#include "footage/portrait.h"

#define LEAST_BOX 8

static FvwModels *
open_models(const FvwRequest *request, const FvwGallery *gallery)
{
	FvwModels *models = fvw_models_open(&request->workbench->models);

	fvw_models_choose(models, request->workbench->models.recogniser, gallery);
	return models;
}

/* The page hands a face back as the arguments of a search, so the server keeps no probe. */
static void
send_face(const FvwProbe *face, void *models)
{
	char *png = fvw_base64(face->image.bytes, face->image.size);
	FvwBox box = face->box;

	fvw_task_result(json_pack("{s:s, s:s, s:s, s:s, s:f, s:b, s:[iiii]}", "png", png, "embeddings",
		face->embeddings, "model", ((FvwModels *) models)->recogniser.identity, "sha256",
		face->sha256, "seconds", face->time, "is_doubtful", face->is_doubtful, "box", box.left,
		box.top, box.width, box.height));
	fvw_free(png);
}

static void
list_faces(const FvwRequest *request, const FvwGallery *gallery)
{
	const char *name = fvw_text_in(request->body, "name");
	FvwFootageOptions options = {.min_face = fvw_text_in(request->body, "min_face")};
	FvwModels *models = open_models(request, gallery);

	if (!fvw_probe_each(name != NULL ? name : "the file", STDIN_FILENO, &models->finder, &options,
			send_face, models))
		fvw_stop();
}

void
fvw_open_probe(FvwRequest *request)
{
	FILE *file = fvw_temporary_file();

	if (file == NULL)
		return;
	request->file = dup(fileno(file));
	fclose(file);
}

FvwReply
fvw_post_probe(FvwRequest *request)
{
	return fvw_reply_with_task(request, list_faces);
}

static FvwBox
within(const FvwImage *picture, double left, double top, double right, double bottom)
{
	int x = (int) fmin(fmax(left, 0), picture->width),
		y = (int) fmin(fmax(top, 0), picture->height);

	return (FvwBox){x, y, (int) fmax(fmin(right, picture->width), x) - x,
		(int) fmax(fmin(bottom, picture->height), y) - y};
}

/* The detector looks closely at the box and around it. A neighbour's face there is not taken. */
static FvwDetection *
detect_in(const FvwFinder *finder, const FvwImage *picture, FvwBox box)
{
	FvwExamination closely = {{.smallest_face = fmax(box.width / 3.0, LEAST_BOX)}};
	FvwBox around = within(picture, box.left - box.width, box.top - box.height,
		box.left + 2 * box.width, box.top + 2 * box.height);
	FvwFinderTask task = {
		picture->pixels, picture->width, picture->height, fvw_search_area(&closely, around)};
	FvwDetection *faces, *widest = NULL;
	FvwProblem problem;
	int count = fvw_finder_run(finder, &task, &faces, &problem);

	if (count < 0)
		fvw_raise(&problem);
	for (FvwDetection *face = faces; face < faces + count; face++)
		if (abs(2 * (face->box.left - box.left) + face->box.width - box.width) < box.width &&
			abs(2 * (face->box.top - box.top) + face->box.height - box.height) < box.height &&
			(widest == NULL || face->box.width > widest->box.width))
			widest = face;
	return widest;
}

/* Without landmarks the box is taken for an upright face, and gets the margin of a stored one. */
static FvwDetection *
describe_as_drawn(const FvwFinder *finder, const FvwImage *picture, FvwBox box)
{
	int side = box.width * 3 / 2, left = box.left + (box.width - side) / 2,
		top = box.top + (box.height - side) / 2;
	uint8_t *pixels = fvw_alloc((size_t) side * side * FVW_RGB), *next = pixels;
	FvwDetection *face;
	FvwProblem problem;

	for (int y = top; y < top + side; y++)
		for (int x = left; x < left + side; x++)
		{
			size_t source = (size_t) fvw_clamp(y, 0, picture->height - 1) * picture->width +
							fvw_clamp(x, 0, picture->width - 1);

			next = mempcpy(next, picture->pixels + source * FVW_RGB, FVW_RGB);
		}
	if (fvw_finder_run(
			finder, &(FvwFinderTask){pixels, side, side, .is_chip = true}, &face, &problem) < 0)
		fvw_raise(&problem);
	face->box = box;
	fvw_free(pixels);
	return face;
}

static void
describe_box(const FvwRequest *request, const FvwGallery *gallery)
{
	const json_t *drawn = json_object_get(request->body, "box");
	double time = fvw_number_in(request->body, "seconds");
	FvwSourcePart part;
	FvwImage picture;
	bool has_frame;

	fvw_source_open(&part, request, gallery, (FvwSpan){time - FVW_SAME_TIME, time});
	while ((has_frame = fvw_video_next(part.video)) && part.facts.time < time - FVW_SAME_TIME)
		;
	if (!has_frame || part.facts.time > time + FVW_SAME_TIME ||
		!fvw_video_picture(part.video, &picture))
		fvw_fatal("the source has no frame at %.3f s", time);

	FvwBox box = within(&picture, fvw_number_in(drawn, "left"), fvw_number_in(drawn, "top"),
		fvw_number_in(drawn, "right"), fvw_number_in(drawn, "bottom"));

	if (fvw_min(box.width, box.height) < LEAST_BOX)
		fvw_fatal(
			"the box is under %d pixels wide or high; draw it around the whole face", LEAST_BOX);

	FvwModels *models = open_models(request, gallery);
	FvwDetection *detected = detect_in(&models->finder, &picture, box);
	FvwDetection *face = detected ? detected : describe_as_drawn(&models->finder, &picture, box);

	fvw_keep_off_centre(&models->finder.recogniser, face->embedding);
	send_face(
		&(FvwProbe){.embeddings = fvw_embeddings_literal(face->embedding, 1, face->dimensions),
			.image = fvw_face_png(face),
			.box = face->box,
			.time = part.facts.time,
			.is_doubtful = detected == NULL},
		models);
}

FvwReply
fvw_post_box(FvwRequest *request)
{
	return fvw_reply_with_task(request, describe_box);
}
