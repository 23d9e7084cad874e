/*
 * PNG through libpng, a row at a time. Gamma and colour profiles are ignored, so that the pixels
 * depend on the samples alone and on no floating-point arithmetic.
 */
#include <png.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/host.h"
#include "image/decoder.h"
#include "image/orientation.h"

/* What shows through transparent pixels. */
#define BACKGROUND 128

typedef struct PngReader
{
	FvwDecoding *decoding;
	size_t position;
	png_structp png;
	png_infop info;
	uint8_t *row;
	bool decoded;
} PngReader;

static void __attribute__((noreturn)) on_error(png_structp png, const char *message)
{
	PngReader *reader = png_get_error_ptr(png);

	fvw_problem(reader->decoding->problem, FVW_BAD_DATA, FVW_HINT_DAMAGED,
		"PNG image is corrupt: %s", message);
	png_longjmp(png, 1);
}

/*
 * libpng only warns of some faults that change pixels: a wrong zlib checksum, and transparency or
 * orientation that it drops. It also names the cause of a bad header ahead of a vaguer error.
 */
static void
on_warning(png_structp png, const char *message)
{
	static const char *const faults[] = {
		"incorrect data check", "ADLER32", "tRNS: ", "eXIf: CRC", "in IHDR"};

	/* An alpha channel leaves a tRNS chunk nothing to add. */
	if (strstr(message, "with alpha channel") != NULL)
		return;
	for (int i = 0; i < FVW_LENGTH(faults); i++)
		if (strstr(message, faults[i]) != NULL)
			on_error(png, message);
}

/* The host frees this after a cancel. With malloc, libpng would report a failure as damage. */
static png_voidp
on_alloc(png_structp png, png_alloc_size_t size)
{
	return fvw_alloc(size);
}

static void
on_free(png_structp png, png_voidp memory)
{
	fvw_free(memory);
}

static void
on_read(png_structp png, png_bytep target, size_t length)
{
	PngReader *reader = png_get_io_ptr(png);
	FvwDecoding *decoding = reader->decoding;

	fvw_check_cancel();
	if (length > decoding->size - reader->position)
	{
		fvw_problem(decoding->problem, FVW_BAD_DATA, FVW_HINT_DAMAGED,
			"PNG image is truncated after %zu bytes", decoding->size);
		png_longjmp(png, 1);
	}
	memcpy(target, decoding->bytes + reader->position, length);
	reader->position += length;
}

/* Turns a row of indexes into RGBA in place. libpng would paint a bad index black. */
static void
expand_palette(PngReader *reader, int count)
{
	png_colorp colours = NULL;
	png_bytep alphas = NULL;
	int colour_count = 0;
	int alpha_count = 0;

	png_get_PLTE(reader->png, reader->info, &colours, &colour_count);
	png_get_tRNS(reader->png, reader->info, &alphas, &alpha_count, NULL);
	for (int i = count - 1; i >= 0; i--)
	{
		int index = reader->row[i];
		uint8_t *pixel = reader->row + 4 * i;

		if (index >= colour_count)
			png_error(reader->png, "a pixel lies outside the palette");
		pixel[0] = colours[index].red;
		pixel[1] = colours[index].green;
		pixel[2] = colours[index].blue;
		pixel[3] = index < alpha_count ? alphas[index] : 255;
	}
}

static inline int
over_background(int value, int alpha)
{
	return (value * alpha + BACKGROUND * (255 - alpha) + 127) / 255;
}

/* Stores the row's pixels, step bytes apart. */
static void
store_row(PngReader *reader, int count, uint8_t *out, int step)
{
	FvwChannels channels = reader->decoding->image->channels;
	int samples = png_get_channels(reader->png, reader->info);
	const uint8_t *in = reader->row;

	if (png_get_color_type(reader->png, reader->info) == PNG_COLOR_TYPE_PALETTE)
	{
		expand_palette(reader, count);
		samples = 4;
	}

	bool has_alpha = samples % 2 == 0;
	int green = samples >= 3 ? 1 : 0;
	int blue = 2 * green;

	if (samples == (int) channels && step == samples)
		memcpy(out, in, (size_t) count * samples);
	else if (!has_alpha)
		for (int i = 0; i < count; i++, in += samples, out += step)
			fvw_store_pixel(out, channels, in[0], in[green], in[blue]);
	else
		for (int i = 0; i < count; i++, in += samples, out += step)
		{
			int alpha = in[samples - 1];

			fvw_store_pixel(out, channels, over_background(in[0], alpha),
				over_background(in[green], alpha), over_background(in[blue], alpha));
		}
}

/* Reads the pixels from (left, top) on, at the given spacing: all of them, or an interlace pass. */
static void
read_pass(PngReader *reader, int left, int top, int x_spacing, int y_spacing)
{
	FvwImage *image = reader->decoding->image;
	int count = (image->width - left + x_spacing - 1) / x_spacing;

	for (int y = top; y < image->height && count > 0; y += y_spacing)
	{
		fvw_check_cancel();
		png_read_row(reader->png, reader->row, NULL);
		store_row(reader, count,
			image->pixels + ((size_t) y * image->width + left) * image->channels,
			x_spacing * (int) image->channels);
	}
}

static void
read_pixels(PngReader *reader)
{
	FvwImage *image = reader->decoding->image;

	if (png_get_color_type(reader->png, reader->info) == PNG_COLOR_TYPE_PALETTE)
		png_set_packing(reader->png);
	else
		png_set_expand(reader->png);
	png_set_scale_16(reader->png);
	png_read_update_info(reader->png, reader->info);

	image->pixels = fvw_alloc((size_t) image->width * image->height * image->channels);
	reader->row = fvw_alloc((size_t) image->width * 4);
	if (png_get_interlace_type(reader->png, reader->info) == PNG_INTERLACE_NONE)
		read_pass(reader, 0, 0, 1, 1);
	else
		for (int pass = 0; pass < PNG_INTERLACE_ADAM7_PASSES; pass++)
			read_pass(reader, PNG_PASS_START_COL(pass), PNG_PASS_START_ROW(pass),
				PNG_PASS_COL_OFFSET(pass), PNG_PASS_ROW_OFFSET(pass));
}

/* Notes the size and orientation, as far as the chunks read so far give them. */
static void
describe_image(PngReader *reader)
{
	FvwDecoding *decoding = reader->decoding;
	png_uint_32 exif_size;
	png_bytep exif;

	decoding->image->width = (int) png_get_image_width(reader->png, reader->info);
	decoding->image->height = (int) png_get_image_height(reader->png, reader->info);
	if (png_get_eXIf_1(reader->png, reader->info, &exif_size, &exif) != 0)
		decoding->orientation = fvw_exif_orientation(exif, exif_size);
}

static void
read_chunks(PngReader *reader)
{
	png_structp png = reader->png;

	png_set_read_fn(png, reader, on_read);
	png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);

	/* Text and profiles are skipped unread, so no chunk takes more memory than the file has. */
	png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
	png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, (png_const_bytep) "eXIf", 1);
	png_set_chunk_malloc_max(png, reader->decoding->size);

	png_read_info(png, reader->info);
	describe_image(reader);
	if (!fvw_image_within_limits(reader->decoding->image))
		return;
	read_pixels(reader);
	png_read_end(png, reader->info);
	reader->decoded = true;
}

/* Apart from its caller, whose variables a longjmp would leave undefined. */
static void
read_catching(PngReader *reader)
{
	if (setjmp(png_jmpbuf(reader->png)) == 0)
		read_chunks(reader);
}

bool
fvw_decode_png(FvwDecoding *decoding)
{
	PngReader reader = {.decoding = decoding};

	reader.png = png_create_read_struct_2(
		PNG_LIBPNG_VER_STRING, &reader, on_error, on_warning, NULL, on_alloc, on_free);
	if (reader.png == NULL)
		fvw_fail(FVW_UNSUPPORTED, "Rebuild facevw.", "facevw was built for another libpng");
	reader.info = png_create_info_struct(reader.png);

	read_catching(&reader);
	describe_image(&reader);
	png_destroy_read_struct(&reader.png, &reader.info, NULL);
	fvw_free(reader.row);
	return reader.decoded;
}

void
fvw_write_png(const FvwImage *image, FvwWriter *file)
{
	png_image png = {.version = PNG_IMAGE_VERSION,
		.width = image->width,
		.height = image->height,
		.format = image->channels == FVW_RGB ? PNG_FORMAT_RGB : PNG_FORMAT_GRAY,
		.flags = PNG_IMAGE_FLAG_FAST};
	png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);

	fvw_write_reserve(file, size);
	if (!png_image_write_to_memory(
			&png, file->bytes + file->size, &size, false, image->pixels, 0, NULL))
		fvw_fail(FVW_NO_MEMORY, NULL, "could not write a PNG: %s", png.message);
	file->size += size;
}
