#include "footage/photo_library.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>
#include <vips/vips.h>

#include "base/arithmetic.h"
#include "base/host.h"
#include "image/orientation.h"

/* As in the server, what is transparent is laid over this. */
#define MID_GREY 128

/* Browsers show a frame that states no delay for so many milliseconds. */
#define USUAL_DELAY 100

/* Only these loaders are ever called. Others start scripts or open further files. */
static const struct
{
	const char *format;
	const char *loader;
} loaders[] = {
	{"tiff", "tiffload_buffer"},
	{"webp", "webpload_buffer"},
	{"heic", "heifload_buffer"},
	{"heif", "heifload_buffer"},
	{"avif", "heifload_buffer"},
	{"jpeg-2000", "jp2kload_buffer"},
	{"jpeg-xl", "jxlload_buffer"},
};

/* Inside a TIFF, libjpeg makes up damaged pixels and only warns. */
static atomic_bool made_pixels_up;

static void
note_warning(const char *domain, GLogLevelFlags level, const char *message, void *state)
{
	if (strstr(message, "Corrupt JPEG data") != NULL || strstr(message, "Premature end") != NULL)
		made_pixels_up = true;
}

static void
start_library(void)
{
	static bool is_started;

	if (is_started)
		return;
	g_log_set_default_handler(note_warning, NULL);
	if (VIPS_INIT("facevw") != 0)
		fvw_fail(FVW_UNSUPPORTED, NULL, "libvips cannot start: %s", vips_error_buffer());
	/* Each picture is read once, and the cores are busy finding faces. */
	vips_cache_set_max(0);
	vips_concurrency_set(1);
	is_started = true;
}

static const char *
loader_for(const char *format)
{
	for (int i = 0; format != NULL && i < FVW_LENGTH(loaders); i++)
		if (strcmp(loaders[i].format, format) == 0)
			return loaders[i].loader;
	return NULL;
}

bool
fvw_library_reads(const char *format)
{
	return loader_for(format) != NULL;
}

static bool
fail(const char *format, FvwProblem *problem)
{
	const char *cause = made_pixels_up ? "corrupt JPEG data" : vips_error_buffer();

	fvw_problem(problem, FVW_BAD_DATA, NULL, "the picture (%s) is damaged or of a rare kind: %.*s",
		format, (int) strcspn(cause, "\n"), cause);
	vips_error_clear();
	return false;
}

static VipsImage *
load(const char *format, const uint8_t *bytes, size_t size, int number)
{
	const char *loader = loader_for(format);
	VipsBlob *blob = vips_blob_new(NULL, bytes, size);
	VipsImage *image = NULL;
	int failed;

	/* WebP's pages are the frames of an animation. They come as one tall picture. */
	if (strcmp(format, "webp") == 0)
		failed = vips_call(loader, blob, &image, "fail_on", VIPS_FAIL_ON_ERROR, "n", -1, "access",
			VIPS_ACCESS_SEQUENTIAL, NULL);
	else
		failed = vips_call(loader, blob, &image, "fail_on", VIPS_FAIL_ON_ERROR,
			number > 0 ? "page" : NULL, number, NULL);
	vips_area_unref(VIPS_AREA(blob));
	return failed ? NULL : image;
}

bool
fvw_page_open(FvwPage *page, const char *format, const uint8_t *bytes, size_t size, int number,
	FvwProblem *problem)
{
	start_library();
	vips_error_clear();
	made_pixels_up = false;

	VipsImage *image = load(format, bytes, size, number);

	*page = (FvwPage){1, 1, .format = format, .image = image};
	if (image == NULL)
		return fail(format, problem);

	int height = vips_image_get_page_height(image);
	const void *profile;
	size_t profile_size = 0;

	page->frames = image->Ysize / height;
	/* The pages of JPEG 2000 are smaller copies. */
	if (page->frames == 1 && strcmp(format, "jpeg-2000") != 0)
		page->pages = vips_image_get_n_pages(image);
	if (vips_image_get_typeof(image, VIPS_META_ICC_NAME) != 0)
		vips_image_get_blob(image, VIPS_META_ICC_NAME, &profile, &profile_size);
	page->pixels = (int64_t) image->Xsize * height;
	page->plain_bytes = (int64_t) (VIPS_IMAGE_SIZEOF_IMAGE(image) + profile_size);
	if (page->pixels <= FVW_MAX_IMAGE_PIXELS)
		return true;
	fvw_problem(problem, FVW_OVER_LIMIT, NULL,
		"its picture of %d x %d pixels is over the limit of %d megapixels", image->Xsize, height,
		FVW_MAX_IMAGE_PIXELS / 1000000);
	fvw_page_close(page);
	return false;
}

/* Each step replaces the image by its result, and returns whether it could. */
static bool
replace(VipsImage **image, int failed, VipsImage *const *result)
{
	if (failed)
		return false;
	g_object_unref(*image);
	*image = *result;
	return true;
}

/* Samples that are not 8 or 16 bits have no agreed range: 0 to 1, 0 to 255, or the sensor's own. */
static bool
scale_samples(VipsImage **image)
{
	VipsInterpretation space = (*image)->Type;
	VipsImage *next;
	double most;

	if ((*image)->BandFmt == VIPS_FORMAT_UCHAR || (*image)->BandFmt == VIPS_FORMAT_USHORT ||
		space == VIPS_INTERPRETATION_LABS || space == VIPS_INTERPRETATION_XYZ)
		return true;
	if (vips_max(*image, &most, NULL) != 0)
		return false;
	if (space != VIPS_INTERPRETATION_CMYK)
		space = (*image)->Bands < 3 ? VIPS_INTERPRETATION_B_W : VIPS_INTERPRETATION_sRGB;
	return replace(image,
			   vips_linear1(*image, &next, UINT8_MAX / (most < 4 ? 1 : fmax(most, UINT8_MAX)), 0.5,
				   "uchar", TRUE, NULL),
			   &next) &&
		   replace(image, vips_copy(*image, &next, "interpretation", space, NULL), &next);
}

static bool
make_rgb(VipsImage **image)
{
	VipsImage *next;

	/* A bad colour profile is ignored, as viewers do. */
	if (vips_image_get_typeof(*image, VIPS_META_ICC_NAME) != 0 && (*image)->Bands >= 3 &&
		!replace(image, vips_icc_transform(*image, &next, "srgb", "embedded", TRUE, NULL), &next))
		vips_error_clear();
	if (!replace(image, vips_colourspace(*image, &next, VIPS_INTERPRETATION_sRGB, NULL), &next))
		return false;
	if ((*image)->Bands == FVW_RGB + 1)
	{
		VipsArrayDouble *grey = vips_array_double_newv(1, (double) MID_GREY);
		int failed = vips_flatten(*image, &next, "background", grey, NULL);

		vips_area_unref(VIPS_AREA(grey));
		if (!replace(image, failed, &next))
			return false;
	}
	return replace(image, vips_extract_band(*image, &next, 0, "n", FVW_RGB, NULL), &next) &&
		   replace(image, vips_cast_uchar(*image, &next, NULL), &next);
}

bool
fvw_page_picture(const FvwPage *page, int frame, FvwImage *picture, FvwProblem *problem)
{
	int width = page->image->Xsize, height = page->image->Ysize / page->frames;
	size_t size = (size_t) width * height * FVW_RGB;
	VipsImage *image = NULL;

	*picture = (FvwImage){page->format, width, height, FVW_RGB, fvw_alloc(size)};

	VipsImage *memory = vips_image_new_from_memory(
		picture->pixels, size, width, height, FVW_RGB, VIPS_FORMAT_UCHAR);
	bool is_read = memory != NULL &&
				   vips_crop(page->image, &image, 0, frame * height, width, height, NULL) == 0 &&
				   scale_samples(&image) && make_rgb(&image) &&
				   vips_image_write(image, memory) == 0 && !made_pixels_up;

	g_clear_object(&memory);
	g_clear_object(&image);
	if (!is_read)
	{
		fvw_free(picture->pixels);
		picture->pixels = NULL;
		return fail(page->format, problem);
	}
	fvw_image_turn_upright(picture, vips_image_get_orientation(page->image));
	return true;
}

double
fvw_page_delay(const FvwPage *page, int frame)
{
	int count = 0, *delays = NULL;

	vips_image_get_array_int(page->image, "delay", &delays, &count);
	return (frame < count && delays[frame] > 0 ? delays[frame] : USUAL_DELAY) / 1e3;
}

void
fvw_page_close(FvwPage *page)
{
	g_clear_object(&page->image);
}
