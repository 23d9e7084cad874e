#include "image/format.h"

#include <string.h>
#include <strings.h>

#include "base/arithmetic.h"
#include "image/decoder.h"

#define TEXT_SAMPLE 1024

#define HINT_BYTES                                                                                 \
	FVW_HINT_FORMATS " Pass the file's bytes: decode(text, 'base64') and decode(text, 'hex') "     \
					 "give them from text."
#define HINT_FILE FVW_HINT_FORMATS " Pass the file's bytes, or load the file with \"facevw load\"."
#define HINT_CAST "A value without a type is read as an image. Cast it to real[] or facequery."
#define HINT_VIDEO FVW_HINT_FORMATS " Extract face crops from the video first."

#define MAGIC(bytes) bytes, sizeof(bytes) - 1
#define OTHER(name, title)                                                                         \
	{                                                                                              \
		name, title " format is not supported", FVW_HINT_FORMATS, FVW_UNSUPPORTED                  \
	}
#define VIDEO(name, title)                                                                         \
	{                                                                                              \
		name, title " video is not an image", HINT_VIDEO, FVW_UNSUPPORTED                          \
	}
#define ENCODED(name, title)                                                                       \
	{                                                                                              \
		name, "image is given as " title, HINT_BYTES, FVW_UNSUPPORTED                              \
	}
#define CAMERA_RAW OTHER("raw", "a camera's raw")
#define DAMAGED_PNG                                                                                \
	{                                                                                              \
		"png", "PNG image is corrupt: its signature is damaged, as by a transfer in text mode",    \
			FVW_HINT_DAMAGED, FVW_BAD_DATA                                                         \
	}

typedef struct Signature
{
	const char *magic;
	size_t length;
	FvwFormat format;
	size_t offset;
} Signature;

/* The first match counts. A dot stands for any byte. Letters alone could begin a text as well. */
static const Signature signatures[] = {
	{MAGIC("\xff\xd8"), {"jpeg"}},
	{MAGIC("\x89PNG\r\n\x1a\n\0\0\0\4CgBI"), OTHER("cgbi", "Apple's CgBI variant of the PNG")},
	{MAGIC("\x89PNG\r\n\x1a\n"), {"png"}},
	{MAGIC("\x89PNG"), DAMAGED_PNG},
	{MAGIC("........\0\0\0\rIHDR"), DAMAGED_PNG},
	{MAGIC("GIF8.a"), OTHER("gif", "GIF")},
	{MAGIC("RIFF....WEBP"), OTHER("webp", "WebP")},
	{MAGIC("\0...ftypavi"), OTHER("avif", "AVIF")},
	{MAGIC("\0...ftyphe"), OTHER("heic", "HEIC")},
	{MAGIC("\0...ftypmif1"), OTHER("heif", "HEIF (HEIC or AVIF)")},
	{MAGIC("\0...ftypmsf1"), OTHER("heif", "HEIF (HEIC or AVIF)")},
	{MAGIC("\0...ftypcrx"), OTHER("cr3", "Canon raw")},
	{MAGIC("II*\0....CR\2"), CAMERA_RAW},
	{MAGIC("IIRO"), CAMERA_RAW},
	{MAGIC("IIU\0"), CAMERA_RAW},
	{MAGIC("FUJIFILMCCD-RAW"), CAMERA_RAW},
	{MAGIC("II*\0"), OTHER("tiff", "TIFF")},
	{MAGIC("MM\0*"), OTHER("tiff", "TIFF")},
	{MAGIC("II+\0"), OTHER("tiff", "TIFF")},
	{MAGIC("MM\0+"), OTHER("tiff", "TIFF")},
	{MAGIC("\xff\x0a"), OTHER("jpeg-xl", "JPEG XL")},
	{MAGIC("\0...JXL \r\n"), OTHER("jpeg-xl", "JPEG XL")},
	{MAGIC("\xff\x4f\xff\x51"), OTHER("jpeg-2000", "JPEG 2000")},
	{MAGIC("\0...jP  \r\n"), OTHER("jpeg-2000", "JPEG 2000")},
	{MAGIC("8BPS\0"), OTHER("psd", "Photoshop")},
	{MAGIC("P5\n"), OTHER("pgm", "PGM")},
	{MAGIC("P6\n"), OTHER("ppm", "PPM")},
	{MAGIC("<svg"), OTHER("svg", "SVG")},
	{MAGIC("%PDF-"), OTHER("pdf", "PDF")},
	{MAGIC("PK\3\4"), OTHER("zip", "ZIP")},
	{MAGIC("\x1f\x8b"), OTHER("gzip", "gzip")},
	{MAGIC("Rar!\x1a\x07"), OTHER("rar", "RAR")},
	{MAGIC("7z\xbc\xaf"), OTHER("7z", "7-Zip")},
	{MAGIC("\xd0\xcf\x11\xe0"), OTHER("ole", "Microsoft Office's older")},
	{MAGIC("SQLite format 3\0"), OTHER("sqlite", "SQLite")},
	{MAGIC("\0...ftyp"), VIDEO("mp4", "MP4 or QuickTime")},
	{MAGIC("RIFF....AVI "), VIDEO("avi", "AVI")},
	{MAGIC("\x1a\x45\xdf\xa3"), VIDEO("matroska", "Matroska or WebM")},
	{MAGIC("\0\0\1\xba"), VIDEO("mpeg", "MPEG")},
	{MAGIC("data:"), ENCODED("data-uri", "a data URI, whose base64 text follows the comma")},
	{MAGIC("BM.............\0\0\0"), OTHER("bmp", "BMP")},
	{MAGIC("ustar"), OTHER("tar", "tar"), 257},
};

static const char *const file_endings[] = {
	".png", ".jpg", ".jpeg", ".gif", ".webp", ".heic", ".tif", ".tiff", ".bmp"};

static bool
is_file_name(const char *text, size_t length)
{
	for (int i = 0; i < FVW_LENGTH(file_endings); i++)
	{
		size_t ending = strlen(file_endings[i]);

		if (length > ending && strcasecmp(text + length - ending, file_endings[i]) == 0)
			return true;
	}
	return false;
}

/* Text reaches a bytea argument unchanged when a caller forgets to decode it or read the file. */
static FvwFormat
format_of_text(const uint8_t *bytes, size_t size)
{
	char text[TEXT_SAMPLE + 1] = {0};
	size_t length = fvw_min(size, TEXT_SAMPLE);
	bool is_long = length >= 32; /* a short word fits either alphabet by chance */

	memcpy(text, bytes, length);
	if (is_file_name(text, length))
		return (FvwFormat){NULL, "image is given as a file name or URL", HINT_FILE, FVW_BAD_DATA};
	if (is_long && strspn(text, "0123456789abcdefABCDEF\\x \r\n") == length)
		return (FvwFormat) ENCODED("hex", "hex text");
	if (is_long &&
		strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/-_=\r\n") ==
			length)
		return (FvwFormat) ENCODED("base64", "base64 text");
	if (length > 0 && strspn(text, "{[-+.e0123456789,: of]}") == length)
		return (FvwFormat){NULL, "image is given as a list of numbers", HINT_CAST, FVW_BAD_DATA};
	return (FvwFormat){NULL, "image has no PNG or JPEG signature", FVW_HINT_FORMATS, FVW_BAD_DATA};
}

static bool
has_signature(const uint8_t *bytes, size_t size, const Signature *signature)
{
	for (size_t i = 0; i < signature->length; i++)
		if (signature->offset + i >= size ||
			(signature->magic[i] != '.' &&
				(uint8_t) signature->magic[i] != bytes[signature->offset + i]))
			return false;
	return true;
}

FvwFormat
fvw_format_of(const uint8_t *bytes, size_t size)
{
	if (size == 0)
		return (FvwFormat){NULL, "image is empty", FVW_HINT_FORMATS, FVW_BAD_DATA};

	for (int i = 0; i < FVW_LENGTH(signatures); i++)
		if (has_signature(bytes, size, &signatures[i]))
			return signatures[i].format;
	return format_of_text(bytes, size);
}
