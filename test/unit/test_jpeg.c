/* JPEG's processes, colour spaces and orientations decode, and damage is refused. */
#include <string.h>

#include "base/host.h"
#include "base/random.h"
#include "check.h"
#include "image/orientation.h"
#include "image_files.h"

#define START_OF_SCAN "\xff\xda"
#define END_OF_IMAGE "\xff\xd9"

/* The mean error that compression may add, in grey levels. */
#define LOSS 3

static const JpegOptions baseline = {JCS_RGB, JCS_YCbCr};
static const JpegOptions progressive = {JCS_RGB, JCS_YCbCr, .progressive = true};

static const char zeros[4096];
static FvwImage picture;

static ImageFile
ended_at(ImageFile file, size_t offset)
{
	return splice(file, offset, file.size - offset, END_OF_IMAGE, 2);
}

static void
test_process(ImageFile clean, const char *name, JpegOptions options)
{
	ImageFile file = write_jpeg(picture.pixels, options);
	size_t scan = find_bytes(file, 0, START_OF_SCAN);
	bool refused = true;

	check(decode_alike(file, clean), "%s gives the baseline's pixels", name);
	check(refuses_every_prefix(file), "%s cut anywhere is refused", name);
	for (; scan < file.size; scan = find_bytes(file, scan + 2, START_OF_SCAN))
		refused &= is_refused(ended_at(file, scan), FVW_BAD_DATA, "JPEG image is");
	check(refused, "%s that ends before any of its scans is refused", name);
}

static void
test_processes(ImageFile clean)
{
	static const jpeg_scan_info planes[] = {{1, {0}, 0, 63}, {1, {1}, 0, 63}, {1, {2}, 0, 63}};
	jpeg_scan_info scans[3 * 64 * 3];
	JpegOptions options = {JCS_RGB, JCS_YCbCr, .scans = planes, .scan_count = 3};

	test_process(clean, "baseline", baseline);
	test_process(clean, "progressive", progressive);
	test_process(clean, "arithmetic", (JpegOptions){JCS_RGB, JCS_YCbCr, false, true});
	test_process(clean, "progressive arithmetic", (JpegOptions){JCS_RGB, JCS_YCbCr, true, true});
	test_process(clean, "a scan a plane", options);

	options.scans = scans;
	options.scan_count = sizeof(scans) / sizeof(*scans);
	for (int i = 0; i < options.scan_count; i++)
	{
		int bit = 2 - i / (3 * 64);

		scans[i] = (jpeg_scan_info){1, {i / 64 % 3}, i % 64, i % 64, (bit + 1) % 3, bit};
	}
	check(is_refused(write_jpeg(picture.pixels, options), FVW_OVER_LIMIT, "500 scans"),
		"the number of scans is limited");
}

static void
test_inks(J_COLOR_SPACE stored, bool marked, bool inverted, bool uses_black)
{
	uint8_t inks[PICTURE_PIXELS][4];
	int flip = inverted ? 0 : 0xFF;

	for (int i = 0; i < PICTURE_PIXELS; i++)
	{
		const uint8_t *rgb = picture.pixels + 3 * i;
		int light = !uses_black ? 255 : rgb[0] > rgb[1] ? rgb[0] : rgb[1];

		for (int ink = 0; ink < 3; ink++)
			inks[i][ink] = (rgb[ink] * 255 / light) ^ flip;
		inks[i][3] = light ^ flip;
	}

	JpegOptions options = {JCS_CMYK, stored, .without_adobe_marker = !marked};

	check(decodes_to(write_jpeg(*inks, options), &picture, LOSS),
		"%s with marker %d, inversion %d, black ink %d is close to RGB",
		stored == JCS_CMYK ? "CMYK" : "YCCK", marked, inverted, uses_black);
}

static void
test_rich_black(void)
{
	static const uint8_t inverted_black[] = {64, 82, 84, 26};
	static uint8_t black[PICTURE_PIXELS];
	FvwImage expected = {NULL, PICTURE_WIDTH, PICTURE_HEIGHT, FVW_GREY, black};
	uint8_t inks[PICTURE_PIXELS][4];

	for (int i = 0; i < PICTURE_PIXELS; i++)
		memcpy(inks[i], inverted_black, 4);
	check(decodes_to(write_jpeg(*inks, (JpegOptions){JCS_CMYK, JCS_CMYK}), &expected, 10),
		"a printer's black does not overrule the Adobe marker");
}

/* With one table and the names of inks, nothing in the header shows that these are not inks. */
static void
test_disguised_ycck(int black)
{
	JpegOptions options = {JCS_CMYK, JCS_CMYK, .without_adobe_marker = true};
	uint8_t planes[PICTURE_PIXELS][4];

	for (int i = 0; i < PICTURE_PIXELS; i++)
	{
		const uint8_t *rgb = picture.pixels + 3 * i;
		int luma = (3 * rgb[0] + 6 * rgb[1] + rgb[2]) / 10;

		memcpy(planes[i],
			(uint8_t[]){luma, 128 + (rgb[2] - luma) / 2, 128 + (rgb[0] - luma) / 2, black}, 4);
	}
	check(is_refused(write_jpeg(*planes, options), FVW_UNSUPPORTED, "negative"),
		"YCCK that nothing marks is refused, with black at %d", black);
}

static void
test_unmarked_inks(const char *name, const uint8_t colour[4])
{
	JpegOptions options = {JCS_CMYK, JCS_CMYK, .without_adobe_marker = true};
	uint8_t inks[PICTURE_PIXELS][4];

	for (int i = 0; i < PICTURE_PIXELS; i++)
		memcpy(inks[i], colour, 4);
	check(is_refused(write_jpeg(*inks, options), FVW_UNSUPPORTED, "negative"),
		"unmarked %s fits both readings, and is refused", name);
}

#define EXIF_HEADER 10
#define EXIF_SIZE 32

static ImageFile
with_orientation(ImageFile file, int orientation, bool big_endian)
{
	ImageFile tagged = splice(file, 2, 0,
		big_endian ? "\xff\xe1\0\x1e"
					 "Exif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0\0\0\0"
				   : "\xff\xe1\0\x1e"
					 "Exif\0\0II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0\0\0\0\0",
		EXIF_SIZE);

	tagged.bytes[2 + EXIF_SIZE - 4 + big_endian] = orientation;
	return tagged;
}

/* Each orientation is a mirror image or not, followed by quarter turns clockwise. */
static void
test_orientations(ImageFile clean, FvwChannels channels)
{
	static const int orientations[2][4] = {{1, 6, 3, 8}, {2, 7, 4, 5}};
	FvwProblem problem;
	FvwImage shown;

	fvw_image_decode(clean.bytes, clean.size, channels, &shown, &problem);
	for (int step = 0; step < 8; step++)
	{
		int orientation = orientations[step / 4][step % 4];
		FvwImage next = {
			NULL, shown.height, shown.width, channels, fvw_alloc(PICTURE_PIXELS * channels)};

		check(decodes_to(with_orientation(clean, orientation, false), &shown, 0) &&
				  decodes_to(with_orientation(clean, orientation, true), &shown, 0),
			"orientation %d is upright in both byte orders, %d channels", orientation, channels);

		/* Mirroring the fourth turn leaves a transposition. */
		for (int y = 0; y < next.height; y++)
			for (int x = 0; x < next.width; x++)
				memcpy(next.pixels + (y * next.width + x) * channels,
					shown.pixels +
						((step == 3 ? x : next.width - 1 - x) * shown.width + y) * channels,
					channels);
		shown = next;
	}
}

static void
test_damaged_exif(ImageFile clean)
{
	FvwRandom random = {3};
	bool decoded = true;

	for (int trial = 0; trial < 500; trial++)
	{
		ImageFile file = with_orientation(clean, 6, trial % 2);
		FvwProblem problem;
		FvwImage image;

		file.bytes[2 + EXIF_HEADER + fvw_random_below(&random, EXIF_SIZE - EXIF_HEADER)] =
			fvw_random_bits(&random);
		decoded &= fvw_image_decode(file.bytes, file.size, FVW_GREY, &image, &problem);
	}
	check(decoded, "damaged EXIF data does not stop decoding");
	check(
		decode_alike(with_orientation(clean, 9, true), clean), "an unknown orientation is upright");

	ImageFile turned = with_orientation(clean, 6, true);

	check(decode_alike(splice(turned, 2 + EXIF_HEADER - 1, 1, "\xff", 1), turned),
		"any byte may pad the name of the EXIF data");

	const uint8_t *exif = with_orientation(clean, 6, true).bytes + 2 + EXIF_HEADER;

	check(fvw_exif_orientation(exif, 20) == 6 && fvw_exif_orientation(exif, 19) == FVW_UPRIGHT,
		"nothing past the end of the EXIF data is read");
}

static void
test_quirks(ImageFile clean)
{
	size_t tables = find_bytes(clean, 0, "\xff\xdb");
	size_t scan = find_bytes(clean, 0, START_OF_SCAN);

	check(decode_alike(splice(clean, clean.size, 0, "more", 4), clean),
		"trailing bytes are harmless");
	check(decode_alike(splice(clean, tables, 0, "pad", 3), clean), "so is padding in the header");
	check(decode_alike(splice(clean, clean.size - 2, 0, zeros, sizeof(zeros)), clean),
		"so are zeros after the scan");
	check(decode_alike(splice(clean, find_bytes(clean, 0, "JFIF") + 5, 1, "\7", 1), clean),
		"so is an unknown JFIF version");
	check(decode_alike(splice(clean, 2, 0, "\xff\xe2\0\x10ICC_PROFILE\0\7\1", 18), clean),
		"so is a bad colour profile");
	check(decode_alike(splice(clean, scan + 12, 1, zeros, 1), clean),
		"so is a sequential scan that states no coefficient range");
}

static void
test_stray_bytes(ImageFile clean)
{
	FvwRandom random = {5};
	ImageFile refined = write_jpeg(picture.pixels, progressive);
	size_t scan = find_bytes(clean, 0, START_OF_SCAN) + 20;
	uint8_t stray[200];
	int accepted = 0, refused = 0;

	for (int trial = 0; trial < 100; trial++)
	{
		size_t size = 1 + fvw_random_below(&random, sizeof(stray));
		size_t place = scan + 150 + fvw_random_below(&random, clean.size - scan - 200);

		for (size_t i = 0; i < size; i++)
			stray[i] = fvw_random_below(&random, 0xFF);
		accepted += decode_alike(splice(clean, clean.size - 2, 0, stray, size), clean);
		refused += is_refused(
			splice(clean, place, 0, clean.bytes + place - 150, 150), FVW_BAD_DATA, "corrupt");
	}
	check(accepted >= 98, "stray bytes after the scan are harmless: %d of 100", accepted);
	check(refused >= 98, "bytes that damage leaves over are not: %d of 100", refused);
	check(decode_alike(splice(clean, clean.size - 2, 0, "stray \xff\x13 marker", 15), clean),
		"stray bytes may look like a marker");
	check(decode_alike(splice(refined, refined.size - 2, 0, "sixteen more bytes", 16), clean),
		"or follow a progressive file's last scan");
	check(is_refused(splice(clean, clean.size - 2, 2, "sixteen more bytes", 16), FVW_BAD_DATA,
			  "truncated"),
		"but the end marker must follow");
}

static void
test_damage(ImageFile clean)
{
	size_t middle = (find_bytes(clean, 0, START_OF_SCAN) + clean.size) / 2;
	ImageFile file = write_jpeg(picture.pixels, progressive);
	size_t size_field = find_bytes(file, 0, "\xff\xc2") + 5;

	check(is_refused(ended_at(clean, middle), FVW_BAD_DATA, "premature end"),
		"a scan that stops short is refused");
	check(is_refused(
			  splice(clean, middle, 0, clean.bytes + middle - 150, 150), FVW_BAD_DATA, "corrupt"),
		"so is one with bytes left over");
	check(is_refused(splice(clean, middle, clean.size - 2 - middle, zeros, sizeof(zeros)),
			  FVW_BAD_DATA, "corrupt"),
		"so is one whose end was wiped with zeros");
	check(refuses_every_prefix(with_orientation(clean, 6, true)), "so is a cut in EXIF data");
	check(is_refused(splice(file, size_field, 4, "\x75\x30\x75\x30", 4), FVW_OVER_LIMIT,
			  "30000 x 30000 pixels is over the limit of 120 megapixels"),
		"too many pixels are refused from the header");
	check(is_refused(splice(file, size_field, 2, "\xff\xff", 2), FVW_OVER_LIMIT, "53 x 65535"),
		"so is too long a side");
	check(is_refused(splice(file, size_field - 1, 1, "\x0c", 1), FVW_UNSUPPORTED, "12-bit"),
		"12-bit samples are named");
	check(is_refused(splice(file, size_field - 4, 1, "\xc3", 1), FVW_UNSUPPORTED, "lossless"),
		"so is lossless coding");

	file = write_jpeg(picture.pixels, (JpegOptions){JCS_RGB, JCS_YCbCr, .arithmetic = true});
	middle = (find_bytes(file, 0, START_OF_SCAN) + file.size) / 2;
	check(is_refused(ended_at(file, middle), FVW_BAD_DATA, "no data for its last rows"),
		"rows that an arithmetic-coded scan lacks are not made up");
}

int
main(void)
{
	picture = test_picture();

	ImageFile clean = write_jpeg(picture.pixels, baseline);
	ImageFile png = write_png(picture.pixels, (PngOptions){PNG_COLOR_TYPE_RGB, 8});
	FvwProblem problem;
	FvwImage grey;

	check(decodes_to(clean, &picture, LOSS), "YCbCr is close to the picture");
	fvw_image_decode(png.bytes, png.size, FVW_GREY, &grey, &problem);
	check(decodes_to(clean, &grey, LOSS), "its grey is close to a PNG's");
	check(decodes_to(write_jpeg(picture.pixels, (JpegOptions){JCS_RGB, JCS_RGB}), &grey, LOSS),
		"so is the grey of an RGB JPEG");

	test_processes(clean);
	for (int bits = 0; bits < 16; bits++)
		test_inks(bits & 1 ? JCS_YCCK : JCS_CMYK, bits & 2, bits & 4, bits & 8);
	test_rich_black();
	test_disguised_ycck(0);
	test_disguised_ycck(255);
	test_unmarked_inks("grey", (uint8_t[]){120, 120, 120, 120});
	test_unmarked_inks("rich black", (uint8_t[]){191, 173, 171, 229});
	test_unmarked_inks("red", (uint8_t[]){0, 255, 255, 0});
	test_orientations(clean, FVW_GREY);
	test_orientations(clean, FVW_RGB);
	test_damaged_exif(clean);
	test_quirks(clean);
	test_stray_bytes(clean);
	test_damage(clean);
	return check_finish();
}
