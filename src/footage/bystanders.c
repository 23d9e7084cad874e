#include "footage/bystanders.h"

#include <libavcodec/avcodec.h>
#include <libswscale/swscale.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/standalone.h"
#include "footage/examine.h"

/* A face stays blurred for so many seconds around a sighting, since the detector misses some. */
#define LINGERING 0.3

/*
 * The chain bridges this many seconds without a face. It stops at the track's ends, beyond which
 * nothing says whose face it is.
 */
#define LONGEST_GAP 0.3

/* Shares of two boxes' union that both cover. */
#define SAME_FACE 0.4
#define CROSSING 0.1

/* The share of a box's side that is blurred around it, for hair and ears. */
#define SURROUND 0.2

/* The widest blurred face is shrunk to this many pixels, so nothing can sharpen it again. */
#define FACE_PIXELS_LEFT 3

#define TIME_TOLERANCE 1e-3
#define NOBODY (-1)

struct FvwShot
{
	double time;
	bool starts_scene;
	FvwBox *faces;
	int count;
	int subject; /* among the faces */
};

/* What a pixel of a mask stands for. */
enum
{
	SHARP,
	BLURRED
};

void
fvw_bystanders_note(void *state, FvwImage *picture, const FvwVideoFacts *facts)
{
	FvwBystanders *bystanders = state;
	FvwExamination usual = {{fmin(bystanders->smallest_face, FVW_DETECTOR_FACE)}, .facts = *facts};
	FvwSearchArea area = fvw_search_area(&usual, (FvwBox){0, 0, picture->width, picture->height});
	FvwPyramid pyramid = {{{picture->pixels, picture->width, picture->height}}};

	/* A face that is too small to search with may still be recognised by those who know it. */
	area.smallest_face = 0;

	FvwOutlines found = fvw_detect(bystanders->detector, &pyramid, &area);
	FvwShot shot = {facts->time, facts->starts_scene, fvw_alloc((found.count + 1) * sizeof(FvwBox)),
		found.count, NOBODY};

	for (int i = 0; i < found.count; i++)
		shot.faces[i] = fvw_outline_box(&found.items[i]);
	bystanders->shots =
		fvw_realloc(bystanders->shots, (bystanders->shot_count + 1) * sizeof(FvwShot));
	bystanders->shots[bystanders->shot_count++] = shot;
	free(found.items);
	fvw_pyramid_free(&pyramid);
}

static double
overlap(FvwBox a, FvwBox b)
{
	double across = fvw_min(a.left + a.width, b.left + b.width) - fvw_max(a.left, b.left);
	double down = fvw_min(a.top + a.height, b.top + b.height) - fvw_max(a.top, b.top);
	double both = fmax(across, 0) * fmax(down, 0);

	return both / fmax((double) a.width * a.height + (double) b.width * b.height - both, 1);
}

/* Returns how many faces touch the box. If that is one, and it fits, it becomes the subject. */
static int
claim(FvwShot *shot, FvwBox box)
{
	int touching = 0, last = NOBODY;

	for (int i = 0; i < shot->count; i++)
		if (overlap(shot->faces[i], box) > CROSSING)
		{
			touching++;
			last = i;
		}
	if (touching == 1 && overlap(shot->faces[last], box) > SAME_FACE)
		shot->subject = last;
	return touching;
}

static void
follow(const FvwBystanders *bystanders, int from, int step)
{
	const FvwShot *last = &bystanders->shots[from];

	for (int i = from + step; i >= 0 && i < bystanders->shot_count; i += step)
	{
		FvwShot *shot = &bystanders->shots[i];
		bool is_after_gap = shot - step != last && fabs(shot->time - last->time) > LONGEST_GAP;

		if (shot->subject != NOBODY || is_after_gap ||
			bystanders->shots[step > 0 ? i : i + 1].starts_scene ||
			shot->time < bystanders->track.start - TIME_TOLERANCE ||
			shot->time > bystanders->track.end + TIME_TOLERANCE)
			return;
		if (claim(shot, last->faces[last->subject]) == 0)
			continue;
		if (shot->subject == NOBODY)
			return;
		last = shot;
	}
}

void
fvw_bystanders_follow_subject(FvwBystanders *bystanders)
{
	const FvwKnownFace *end = bystanders->known + bystanders->known_count;

	for (const FvwKnownFace *known = bystanders->known; known < end; known++)
		for (int i = 0; known->is_subject && i < bystanders->shot_count; i++)
		{
			FvwShot *shot = &bystanders->shots[i];

			if (fabs(shot->time - known->time) > TIME_TOLERANCE)
				continue;
			claim(shot, known->box);
			if (shot->subject != NOBODY)
			{
				follow(bystanders, i, 1);
				follow(bystanders, i, -1);
			}
		}
}

typedef struct Mask
{
	uint8_t *pixels;
	int width;
	int height;
	int widest_face;
} Mask;

static void
paint(Mask *mask, FvwBox box, double surround, uint8_t value)
{
	int margin = (int) lround(surround * fvw_max(box.width, box.height));
	int left = fvw_max(box.left - margin, 0),
		right = fvw_min(box.left + box.width + margin, mask->width);
	int bottom = fvw_min(box.top + box.height + margin, mask->height);

	for (int y = fvw_max(box.top - margin, 0); y < bottom && left < right; y++)
		memset(mask->pixels + (size_t) y * mask->width + left, value, right - left);
	if (value == BLURRED)
		mask->widest_face = fvw_max(mask->widest_face, box.width);
}

static void
paint_others(Mask *mask, const FvwShot *shot, double surround)
{
	for (int i = 0; i < shot->count; i++)
		if (i != shot->subject)
			paint(mask, shot->faces[i], surround, BLURRED);
}

/* The subject is spared the blur around other faces, but not where one of them is in its box. */
static Mask
mask_for(const FvwBystanders *bystanders, const FvwShot *shot, const FvwImage *picture)
{
	Mask mask = {
		fvw_alloc_zero((size_t) picture->width * picture->height), picture->width, picture->height};

	for (int i = 0; i < bystanders->shot_count; i++)
		if (fabs(bystanders->shots[i].time - shot->time) <= LINGERING)
			paint_others(&mask, &bystanders->shots[i], SURROUND);
	for (int i = 0; i < bystanders->known_count; i++)
		if (!bystanders->known[i].is_subject &&
			fabs(bystanders->known[i].time - shot->time) <= LINGERING)
			paint(&mask, bystanders->known[i].box, SURROUND, BLURRED);
	if (shot->subject != NOBODY)
		paint(&mask, shot->faces[shot->subject], 0, SHARP);
	paint_others(&mask, shot, 0);
	return mask;
}

static FvwImage
scaled(const FvwImage *from, int width, int height, int filter)
{
	/* FFmpeg may read and write a little beyond the last pixel. */
	FvwImage to = {NULL, width, height, FVW_RGB,
		fvw_alloc((size_t) width * height * FVW_RGB + AV_INPUT_BUFFER_PADDING_SIZE)};
	struct SwsContext *scaler =
		fvw_allocated(sws_getContext(from->width, from->height, AV_PIX_FMT_RGB24, width, height,
			AV_PIX_FMT_RGB24, filter | SWS_FULL_CHR_H_INT, NULL, NULL, NULL));

	sws_scale(scaler, (const uint8_t *[4]){from->pixels}, (int[4]){from->width * FVW_RGB}, 0,
		from->height, (uint8_t *[4]){to.pixels}, (int[4]){width * FVW_RGB});
	sws_freeContext(scaler);
	return to;
}

void
fvw_bystanders_blur(void *state, FvwImage *picture, const FvwVideoFacts *facts)
{
	FvwBystanders *bystanders = state;

	if (bystanders->next_shot == bystanders->shot_count ||
		bystanders->shots[bystanders->next_shot].time != facts->time)
		fvw_fail(FVW_BAD_DATA, NULL, "the source gave other frames when it was read again");

	Mask mask = mask_for(bystanders, &bystanders->shots[bystanders->next_shot++], picture);

	if (mask.widest_face > 0)
	{
		int factor = fvw_max(mask.widest_face / FACE_PIXELS_LEFT, 2);
		FvwImage small = scaled(picture, fvw_max(picture->width / factor, 2),
			fvw_max(picture->height / factor, 2), SWS_AREA);
		FvwImage blurred = scaled(&small, picture->width, picture->height, SWS_BILINEAR);

		for (size_t i = 0; i < (size_t) mask.width * mask.height; i++)
			if (mask.pixels[i] == BLURRED)
				memcpy(picture->pixels + i * FVW_RGB, blurred.pixels + i * FVW_RGB, FVW_RGB);
		fvw_free(blurred.pixels);
		fvw_free(small.pixels);
	}
	fvw_free(mask.pixels);
}

void
fvw_bystanders_free(FvwBystanders *bystanders)
{
	for (int i = 0; i < bystanders->shot_count; i++)
		fvw_free(bystanders->shots[i].faces);
	fvw_free(bystanders->shots);
}
