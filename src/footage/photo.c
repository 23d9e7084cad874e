#include "footage/photo.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/host.h"
#include "footage/jpeg_scan.h"
#include "footage/photo_library.h"
#include "footage/photo_list.h"
#include "image/orientation.h"
#include "image/resample.h"

/* A preview has at most half the pixels, and at this size differs nowhere by more grey levels. */
#define MINIATURE_SIDE 24
#define MOST_DIFFERENCE 20

/* Compression may add a little to a picture, and descriptions of it take so many bytes at most. */
#define MOST_EXPANSION 1.5
#define METADATA_BYTES (128 << 10)

struct FvwPhotos
{
	FvwPhotoList list;
	FvwVideoFacts *facts;
	FvwProblem *problem;
	int number;
	int frame;
	FvwPage page;
	FvwImage picture;
	int64_t explained_bytes;

	/* Of the last photo that was handed out. */
	int64_t last_pixels;
	uint8_t miniature[MINIATURE_SIDE * MINIATURE_SIDE * FVW_RGB];
};

FvwPhotos *
fvw_photos_open(FvwExtent file, int *count, int64_t *end, FvwVideoFacts *facts, FvwProblem *problem)
{
	FvwPhotos *photos = fvw_alloc_zero(sizeof(FvwPhotos));

	photos->facts = facts;
	photos->problem = problem;
	if (!fvw_list_photos(file, &photos->list, problem))
	{
		fvw_photos_close(photos);
		return NULL;
	}
	if (fvw_may_hold_picture(photos->list.between, 0))
		fvw_note_unexplained_bytes(facts);
	*count = photos->list.count;
	*end = (int64_t) photos->list.end;
	return photos;
}

void
fvw_photos_start(FvwPhotos *photos, int number)
{
	fvw_page_close(&photos->page);
	photos->page = (FvwPage){.frames = 1};
	photos->number = number;
	photos->frame = 0;
}

/* PNG and JPEG go to the server's decoders, so that a file fares alike in both. */
static bool
decode(FvwPhotos *photos)
{
	const FvwPhotoPlace *place = &photos->list.places[photos->number];
	const uint8_t *bytes = photos->list.bytes + place->start;
	FvwImage *picture = &photos->picture;

	if (!fvw_library_reads(place->format))
	{
		if (!fvw_image_decode(bytes, place->size, FVW_RGB, picture, photos->problem))
			return false;
		if (place->orientation != 0)
			fvw_image_turn_upright(picture, place->orientation);
		photos->explained_bytes += (int64_t) picture->width * picture->height * FVW_RGB;
		return true;
	}
	if (photos->frame == 0)
	{
		if (!fvw_page_open(
				&photos->page, place->format, bytes, place->size, place->page, photos->problem))
			return false;
		photos->explained_bytes += photos->page.plain_bytes;
	}
	return fvw_page_picture(&photos->page, photos->frame, picture, photos->problem);
}

/* Phones list maps of brightness and depth among a photo's pictures. They are small, or grey. */
static bool
is_map(const FvwPhotos *photos, int64_t pixels, const uint8_t *miniature)
{
	const FvwPhotoPlace *place = &photos->list.places[photos->number];
	const uint8_t *bytes = photos->list.bytes + place->start;
	FvwJpegPlace first;

	if (!fvw_find_jpeg(photos->list.bytes, place->start, 0, &first) || !first.lists_pictures)
		return false;
	if (memmem(bytes, place->size, "hdrgm:", 6) != NULL ||
		memmem(bytes, place->size, "HDRGainMap", 10) != NULL)
		return true;
	for (size_t i = 0; i < sizeof(photos->miniature); i += FVW_RGB)
		if (miniature[i] != miniature[i + 1] || miniature[i] != miniature[i + 2])
			return false;
	return 2 * pixels <= photos->last_pixels;
}

/* A preview would give the same faces again, and they would take several places in a search. */
static bool
is_preview(FvwPhotos *photos)
{
	int64_t pixels = (int64_t) photos->picture.width * photos->picture.height;
	uint8_t miniature[sizeof(photos->miniature)];
	bool is_copy = 2 * pixels <= photos->last_pixels;

	if (photos->list.count == 1)
		return false;
	fvw_image_resample(&photos->picture, MINIATURE_SIDE, MINIATURE_SIDE, miniature);
	for (size_t i = 0; i < sizeof(miniature); i++)
		is_copy &= abs(miniature[i] - photos->miniature[i]) <= MOST_DIFFERENCE;
	if (is_copy || (photos->last_pixels > 0 && is_map(photos, pixels, miniature)))
		return true;
	memcpy(photos->miniature, miniature, sizeof(miniature));
	photos->last_pixels = pixels;
	return false;
}

static void
describe_frame(const FvwPhotos *photos)
{
	FvwVideoFacts *facts = photos->facts;

	if (facts->frames++ == 0)
	{
		snprintf(facts->format, sizeof(facts->format), "%s", photos->picture.format);
		snprintf(facts->codec, sizeof(facts->codec), "%s", photos->picture.format);
	}
	facts->is_photo = photos->page.frames == 1;
	facts->starts_scene = photos->frame == 0;
	facts->time =
		photos->frame == 0 ? 0 : facts->time + fvw_page_delay(&photos->page, photos->frame - 1);
	if (!facts->is_photo)
		facts->frame_rate = 1 / fvw_page_delay(&photos->page, 0);
}

bool
fvw_photos_next(FvwPhotos *photos)
{
	FvwVideoFacts *facts = photos->facts;

	fvw_free(photos->picture.pixels);
	photos->picture.pixels = NULL;
	if (photos->frame >= photos->page.frames)
		return false;
	if (!decode(photos))
	{
		facts->left_out = "holds a picture that is damaged or of a rare kind, and was not examined";
		return false;
	}
	if (photos->number == photos->list.count - 1 &&
		(double) photos->list.unparsed_bytes >
			MOST_EXPANSION * (double) photos->explained_bytes + METADATA_BYTES)
		fvw_note_unexplained_bytes(facts);
	if (photos->page.frames == 1 && is_preview(photos))
		return false;
	describe_frame(photos);
	photos->frame++;
	return true;
}

bool
fvw_photos_picture(FvwPhotos *photos, FvwImage *picture)
{
	*picture = photos->picture;
	photos->picture.pixels = NULL;
	return true;
}

void
fvw_photos_close(FvwPhotos *photos)
{
	fvw_page_close(&photos->page);
	fvw_photo_list_free(&photos->list);
	fvw_free(photos->picture.pixels);
	fvw_free(photos);
}
