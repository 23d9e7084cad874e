#include "footage/photo_list.h"

#include <libavutil/avstring.h>
#include <libavutil/common.h>
#include <libavutil/intreadwrite.h>
#include <string.h>

#include "base/host.h"
#include "footage/joins.h"
#include "footage/jpeg_scan.h"
#include "footage/photo_library.h"
#include "image/format.h"
#include "image/orientation.h"

#define HEAD_SIZE 1024
#define MAX_PHOTO_MEGABYTES 256
#define MAX_PICTURES 1000

/* A stream shows itself within so many bytes, and may be far too long to hold in memory. */
#define STREAM_SAMPLE (16 << 20)

/* A photo may be followed by a preview, and by bytes that look like one more picture. */
#define LEAST_STREAM_FRAMES 4

/* A raw file's thumbnail is no larger. */
#define THUMBNAIL_PIXELS (256 * 256)

/* Each costs a decoding, and the tiles of a TIFF can look like photos. */
#define MOST_APPENDED_TRIES 4

/* FFmpeg would find the pictures inside these, and take them for a video. */
#define DOCUMENTS "pdf,psd,zip,gzip,tar,rar,7z,ole,sqlite"

/* HEIF, JPEG 2000 and JPEG XL have a header like that of MP4 within so many bytes. */
#define OWN_HEADER 16

#define PNG_SIGNATURE "\x89PNG\r\n\x1a\n"

/* A chunk's length, name and checksum. */
#define PNG_CHUNK_FRAME 12

/* Raw MJPEG starts as a photo does. Cameras that append several pictures list them. */
static bool
is_jpeg_stream(const uint8_t *bytes, size_t size)
{
	FvwJpegPlace first, next;

	if (!fvw_find_jpeg(bytes, size, 0, &first) || first.lists_pictures)
		return false;
	next = first;
	for (int frames = 2; fvw_find_jpeg(bytes, size, next.end, &next); frames++)
		if (next.pixels == first.pixels || frames == LEAST_STREAM_FRAMES)
			return true;
	return false;
}

/* Where a chunk ends, or 0 if the picture has none of that name. */
static size_t
end_of_png_chunk(const uint8_t *bytes, size_t size, const char *name)
{
	for (size_t at = strlen(PNG_SIGNATURE); at + PNG_CHUNK_FRAME <= size;)
	{
		const uint8_t *chunk = bytes + at;

		at += PNG_CHUNK_FRAME + (size_t) AV_RB32(chunk);
		if (memcmp(chunk + 4, name, 4) == 0)
			return FFMIN(at, size);
		if (memcmp(chunk + 4, "IEND", 4) == 0)
			break;
	}
	return 0;
}

/* An animated HEIF or AVIF file is an MP4 in all but name. */
static bool
has_tracks(FvwExtent file)
{
	char type[5];

	for (int64_t at = 0, size; (size = fvw_box_size(file, at, type)) > 0; at += size)
		if (strcmp(type, "moov") == 0 || (at > 0 && strcmp(type, "ftyp") == 0))
			return *type == 'm';
	return false;
}

static bool
is_photo_format(const char *format)
{
	return av_match_name(format, "jpeg,png,cgbi,cr3,raw") || fvw_library_reads(format);
}

static bool
is_video(FvwExtent file, const char *format, const uint8_t *bytes, size_t size)
{
	if (av_match_name(format, "heic,heif,avif"))
		return has_tracks(file);
	if (av_match_name(format, "png"))
		return end_of_png_chunk(bytes, size, "acTL") > 0;
	return av_match_name(format, "jpeg") && is_jpeg_stream(bytes, size);
}

static void
add_place(FvwPhotoList *list, FvwPhotoPlace place)
{
	list->places = fvw_realloc(list->places, (list->count + 1) * sizeof(FvwPhotoPlace));
	list->places[list->count++] = place;
}

static FvwJpegPlace
largest_jpeg(const uint8_t *bytes, size_t start, size_t end)
{
	FvwJpegPlace largest = {0}, next = {.end = start};

	while (fvw_find_jpeg(bytes, end, next.end, &next))
		if (next.pixels > largest.pixels)
			largest = next;
	return largest;
}

/* A JPEG file starts with a segment of metadata, unlike most of the JPEG strips in a TIFF. */
static bool
starts_photo(const uint8_t *bytes, size_t size)
{
	if (size < OWN_HEADER)
		return false;
	switch (AV_RB32(bytes))
	{
		case MKBETAG('I', 'I', '*', 0):
		case MKBETAG('M', 'M', 0, '*'):
		case MKBETAG(0x89, 'P', 'N', 'G'):
			return true;
		case MKBETAG('R', 'I', 'F', 'F'):
			return memcmp(bytes + 8, "WEBP", 4) == 0;
		default:
			return AV_RB24(bytes) == 0xffd8ff && bytes[3] >= 0xe0;
	}
}

static bool
page_decodes(const char *format, const uint8_t *bytes, size_t size, int number)
{
	FvwPage page;
	FvwImage picture = {NULL};
	FvwProblem problem;
	bool decodes = fvw_page_open(&page, format, bytes, size, number, &problem) &&
				   fvw_page_picture(&page, 0, &picture, &problem);

	fvw_free(picture.pixels);
	fvw_page_close(&page);
	return decodes;
}

/*
 * TIFF and others state no size, and their readers ignore what follows them. So such a photo ends
 * where another seems to start, if its last page can be decoded without the rest.
 */
static size_t
size_without_appended(const FvwPhotoList *list, FvwPhotoPlace place, int pages)
{
	const uint8_t *bytes = list->bytes + place.start;
	int tries = 0;

	for (size_t at = OWN_HEADER; at < place.size && tries < MOST_APPENDED_TRIES; at++)
	{
		if (!starts_photo(bytes + at, place.size - at))
			continue;

		/* Bare pixels can hold the short signature of a TIFF by chance. */
		bool is_tiff = bytes[at] == 'I' || bytes[at] == 'M';

		if ((!is_tiff || page_decodes("tiff", bytes + at, place.size - at, 0)) &&
			page_decodes(place.format, bytes, at, pages - 1))
			return at;
		tries++;
	}
	return place.size;
}

/*
 * A camera's raw file is often a TIFF whose first page is a thumbnail. Beside the sensor's data it
 * holds the picture as a JPEG. Returns false if there is nothing to read.
 */
static bool
add_pages(FvwPhotoList *list, FvwPhotoPlace place, FvwProblem *problem)
{
	const uint8_t *bytes = list->bytes + place.start;
	FvwPage page = {0};
	bool has_pages = fvw_library_reads(place.format) &&
					 fvw_page_open(&page, place.format, bytes, place.size, 0, problem);
	FvwJpegPlace jpeg = {0};

	fvw_page_close(&page);
	if (av_match_name(place.format, "tiff,cr3,raw") && (has_pages || page.pixels == 0))
		jpeg = largest_jpeg(list->bytes, place.start, place.start + place.size);
	if (jpeg.pixels > 0 && (!has_pages || (page.pages == 1 && jpeg.pixels > page.pixels)))
	{
		list->unparsed_bytes += (int64_t) place.size;
		add_place(list, (FvwPhotoPlace){"jpeg", jpeg.start, jpeg.end - jpeg.start, 0,
							jpeg.has_exif ? 0 : fvw_exif_orientation(bytes, place.size)});
		if (has_pages && page.pixels > THUMBNAIL_PIXELS)
			add_place(list, place);
		return true;
	}
	if (!fvw_library_reads(place.format))
		return fvw_problem(
			problem, FVW_UNSUPPORTED, NULL, "a camera's raw file that holds no JPEG picture");

	size_t size = has_pages ? size_without_appended(list, place, page.pages) : place.size;

	list->unparsed_bytes += (int64_t) size;
	list->end = place.start + size;
	for (; has_pages && place.page < page.pages && list->count <= MAX_PICTURES; place.page++)
		add_place(list, place);
	return has_pages;
}

/* Adds the photo at list->end, and moves that on. limit is where a recording starts. */
static bool
add_photo(FvwPhotoList *list, const char *format, size_t limit, FvwProblem *problem)
{
	FvwPhotoPlace place = {format, list->end, limit - list->end};
	const uint8_t *bytes = list->bytes + place.start;
	FvwJpegPlace jpeg;

	if (av_match_name(format, "jpeg") && fvw_find_jpeg(bytes, place.size, 0, &jpeg) &&
		jpeg.start == 0)
		place.size = jpeg.end;
	if (av_match_name(format, "png") && end_of_png_chunk(bytes, place.size, "IEND") > 0)
		place.size = end_of_png_chunk(bytes, place.size, "IEND");
	if (av_match_name(format, "webp"))
		place.size = FFMIN(place.size, 8 + (size_t) AV_RL32(bytes + 4));
	list->end += place.size;
	if (!av_match_name(format, "jpeg,png,cgbi"))
		return add_pages(list, place, problem);
	add_place(list, place);
	return true;
}

/* Moves list->end to the next photo and returns its format, or to the limit and returns NULL. */
static const char *
skip_to_photo(FvwPhotoList *list, size_t limit)
{
	const uint8_t *bytes = list->bytes + list->end;
	size_t size = limit - list->end;
	const char *format = fvw_format_of(bytes, size).name;
	FvwJpegPlace jpeg;

	if (av_match_name(format, "jpeg,png,webp,tiff"))
		return format;

	bool has_jpeg = fvw_find_jpeg(bytes, size, 0, &jpeg);

	fvw_add_content(&list->between, bytes, has_jpeg ? jpeg.start : size);
	list->end += has_jpeg ? jpeg.start : size;
	return has_jpeg ? "jpeg" : NULL;
}

static bool
list_all(FvwExtent file, FvwPhotoList *list, const char *format, size_t size, FvwProblem *problem)
{
	FvwJpegPlace jpeg;
	/* What a JPEG holds in its own segments is no reason to cut it short. */
	bool is_jpeg = fvw_find_jpeg(list->bytes, size, 0, &jpeg) && jpeg.start == 0;
	size_t limit =
		FFMIN(size, (size_t) fvw_find_header(file, is_jpeg ? (int64_t) jpeg.end : OWN_HEADER));

	if (!add_photo(list, format, limit, problem))
		return false;
	while (list->count <= MAX_PICTURES && (format = skip_to_photo(list, limit)) != NULL)
		add_photo(list, format, limit, problem);
	return list->count <= MAX_PICTURES || fvw_problem(problem, FVW_OVER_LIMIT, NULL,
											  "is over the limit of %d pictures", MAX_PICTURES);
}

static size_t
read_start(FvwExtent file, FvwPhotoList *list, int64_t most)
{
	list->bytes = fvw_realloc(list->bytes, FFMIN(file.size, most));
	return fvw_extent_read(file, 0, list->bytes, FFMIN(file.size, most));
}

bool
fvw_list_photos(FvwExtent file, FvwPhotoList *list, FvwProblem *problem)
{
	*list = (FvwPhotoList){NULL};

	size_t size = read_start(file, list, HEAD_SIZE);
	FvwFormat format = fvw_format_of(list->bytes, size);

	if (av_match_name(format.name, DOCUMENTS))
		return fvw_problem(problem, FVW_UNSUPPORTED, NULL,
			"%s; any pictures in it must be taken out first", format.refusal);
	if (!is_photo_format(format.name))
		return true;
	size = read_start(file, list, STREAM_SAMPLE);
	if (is_video(file, format.name, list->bytes, size))
		return true;
	if (file.size > MAX_PHOTO_MEGABYTES << 20)
		return fvw_problem(
			problem, FVW_OVER_LIMIT, NULL, "photo is over the limit of %d MB", MAX_PHOTO_MEGABYTES);
	if (file.size > STREAM_SAMPLE)
		size = read_start(file, list, file.size);
	if ((int64_t) size < file.size)
		return fvw_problem(problem, FVW_BAD_DATA, NULL, "cannot be read to its end");
	return list_all(file, list, format.name, size, problem);
}

void
fvw_photo_list_free(FvwPhotoList *list)
{
	fvw_free(list->places);
	fvw_free(list->bytes);
}
