/*
 * JPEG through libjpeg-turbo. The library makes up missing or damaged data and only warns, so a
 * warning is an error here unless it is known to leave the pixels alone.
 */
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>

#include "base/host.h"
#include "image/decoder.h"
#include "image/jpeg_end.h"
#include "image/orientation.h"

/* Encoders write about ten. Each costs a pass over the picture, however few bytes it has. */
#define MAX_SCANS 500

/* The bytes that libjpeg may take from beyond a scan's end without counting them as skipped. */
#define READ_AHEAD 8

/* An APP1 segment's length, this name with its zero, and a byte of padding. */
#define EXIF_NAME "Exif"
#define EXIF_START (2 + sizeof(EXIF_NAME) + 1)

#define HINT_BASELINE "If it looks whole, save it as a baseline JPEG."

typedef struct JpegReader
{
	FvwDecoding *decoding;
	struct jpeg_decompress_struct jpeg;
	struct jpeg_error_mgr errors;
	struct jpeg_progress_mgr progress;
	jmp_buf on_failure;
	bool saw_exif;
	bool decoded;
} JpegReader;

static bool
is_lossless(int marker)
{
	return marker == 0xC3 || marker == 0xCB;
}

/* Names the valid kinds of JPEG at which libjpeg stops. NULL if the error means damage. */
static const char *
unsupported_process(const JpegReader *reader)
{
	int marker = reader->errors.msg_parm.i[0];

	switch (reader->errors.msg_code)
	{
		case JTRC_SOF:
		case JERR_SOF_UNSUPPORTED:
			return is_lossless(marker) ? "lossless JPEG" : "hierarchical JPEG";
		case JERR_UNKNOWN_MARKER:
			if (marker == 0xF7 || marker == 0xF8)
				return "JPEG-LS";
			return marker == 0xDE ? "hierarchical JPEG" : NULL;
		case JERR_BAD_PRECISION:
			return reader->jpeg.data_precision == 12 ? "12-bit JPEG" : NULL;
		case JERR_EMPTY_IMAGE:
			return reader->jpeg.image_height == 0 ? "JPEG with its height in a DNL marker" : NULL;
		case JERR_FRACT_SAMPLE_NOTIMPL:
			return "JPEG with fractional subsampling";
		case JERR_CONVERSION_NOTIMPL:
			return "JPEG that is not grey, colour or CMYK";
		default:
			return NULL;
	}
}

static void __attribute__((noreturn)) on_error(j_common_ptr jpeg)
{
	JpegReader *reader = jpeg->client_data;
	FvwProblem *problem = reader->decoding->problem;
	const char *process = unsupported_process(reader);
	char message[JMSG_LENGTH_MAX];

	jpeg->err->format_message(jpeg, message);
	/* The second comes of a limit in the environment variable JPEGMEM. */
	if (jpeg->err->msg_code == JERR_OUT_OF_MEMORY || jpeg->err->msg_code == JERR_NO_BACKING_STORE)
		fvw_fail(FVW_NO_MEMORY, NULL, "out of memory for the JPEG decoder");

	if (process != NULL)
		fvw_problem(problem, FVW_UNSUPPORTED, FVW_HINT_FORMATS, "%s is not supported", process);
	else if (jpeg->err->msg_code == JWRN_JPEG_EOF)
		fvw_problem(problem, FVW_BAD_DATA, FVW_HINT_DAMAGED,
			"JPEG image is truncated after %zu bytes", reader->decoding->size);
	else
		fvw_problem(problem, FVW_BAD_DATA, FVW_HINT_DAMAGED, "JPEG image is corrupt: %s", message);
	longjmp(reader->on_failure, 1);
}

/*
 * Whether the bytes that libjpeg has just skipped are padding. Once pixel data has begun, only
 * zeros are: other bytes are left over when damage makes a scan end early. The zeros must not reach
 * back into the scan, as they do when its end was wiped.
 */
static bool
skipped_padding(const JpegReader *reader)
{
	const uint8_t *end = reader->jpeg.src->next_input_byte;
	const uint8_t *zeros = end;
	int64_t skipped = reader->errors.msg_parm.i[0];

	/* A progressive file's last scan adds only the lowest bits, so damage there does no harm. */
	if (reader->jpeg.input_scan_number == 0 ||
		(reader->jpeg.progressive_mode && reader->jpeg.Ah > 0 &&
			reader->errors.msg_parm.i[1] == JPEG_EOI))
		return true;
	while (zeros > reader->decoding->bytes && zeros[-1] == 0)
		zeros--;
	return end - zeros >= skipped && end - zeros <= skipped + READ_AHEAD;
}

/* Also called, with a level of 0 or more, for every marker. */
static void
on_message(j_common_ptr jpeg, int level)
{
	int code = jpeg->err->msg_code;

	fvw_check_cancel();

	/* libjpeg-turbo 3 would read on, and a file must fare alike under every release. */
	if (code == JTRC_SOF && is_lossless(jpeg->err->msg_parm.i[0]))
		on_error(jpeg);
	if (level >= 0 || code == JWRN_JFIF_MAJOR || code == JWRN_NOT_SEQUENTIAL ||
		(code == JWRN_EXTRANEOUS_DATA && skipped_padding(jpeg->client_data)))
		return;
	on_error(jpeg);
}

/*
 * An arithmetic coder leaves out the zeros at a scan's end, so libjpeg makes up any number without
 * a warning. Whole rows of blocks are then a lost end or a flat border, and nothing tells which. A
 * progressive file shows a loss by its missing scans.
 */
static bool
makes_up_rows(j_decompress_ptr jpeg)
{
	size_t rows_read = (size_t) jpeg->input_iMCU_row * jpeg->max_v_samp_factor * DCTSIZE;

	return jpeg->arith_code && !jpeg->progressive_mode && jpeg->unread_marker == JPEG_EOI &&
		   jpeg->cur_comp_info[0]->component_index == 0 &&
		   rows_read + DCTSIZE <= jpeg->image_height;
}

static void
on_progress(j_common_ptr jpeg)
{
	JpegReader *reader = jpeg->client_data;
	FvwProblem *problem = reader->decoding->problem;

	fvw_check_cancel();
	if (reader->jpeg.input_scan_number > MAX_SCANS)
		fvw_problem(problem, FVW_OVER_LIMIT, HINT_BASELINE,
			"JPEG image is over the limit of %d scans", MAX_SCANS);
	else if (makes_up_rows(&reader->jpeg))
		fvw_problem(problem, FVW_BAD_DATA, HINT_BASELINE,
			"arithmetic-coded JPEG image has no data for its last rows, and may be truncated");
	else
		return;
	longjmp(reader->on_failure, 1);
}

/* Reads an APP1 segment in place; jpeg_save_markers takes quadratic time over many of them. */
static boolean
on_app1(j_decompress_ptr jpeg)
{
	JpegReader *reader = jpeg->client_data;
	struct jpeg_source_mgr *source = jpeg->src;
	const uint8_t *segment = source->next_input_byte;
	size_t length = source->bytes_in_buffer < 2 ? 2 : segment[0] << 8 | segment[1];

	fvw_check_cancel();
	if (length > source->bytes_in_buffer)
		ERREXIT(jpeg, JWRN_JPEG_EOF);
	if (!reader->saw_exif && length > EXIF_START &&
		memcmp(segment + 2, EXIF_NAME, sizeof(EXIF_NAME)) == 0)
	{
		reader->saw_exif = true;
		reader->decoding->orientation =
			fvw_exif_orientation(segment + EXIF_START, length - EXIF_START);
	}
	source->skip_input_data(jpeg, (long) length);
	return TRUE;
}

/* A file that ends properly after some of its scans draws no warning. */
static bool
has_all_scans(j_decompress_ptr jpeg)
{
	for (int component = 0; component < jpeg->num_components; component++)
	{
		/* A component's first scan sets its table. */
		if (jpeg->comp_info[component].quant_table == NULL)
			return false;
		for (int i = 0; jpeg->progressive_mode && i < DCTSIZE2; i++)
			if (jpeg->coef_bits[component][i] != 0)
				return false;
	}
	return true;
}

/* Without an Adobe marker, YCCK shows in that its two chroma planes share a table of their own. */
static bool
is_unmarked_ycck(j_decompress_ptr jpeg)
{
	const jpeg_component_info *planes = jpeg->comp_info;

	return !jpeg->saw_Adobe_marker && planes[0].component_id != 'C' &&
		   planes[1].quant_tbl_no == planes[2].quant_tbl_no &&
		   planes[1].quant_tbl_no != planes[0].quant_tbl_no;
}

static void
choose_output(j_decompress_ptr jpeg, FvwChannels channels)
{
	/* The one transform that gives the same pixels with and without vector instructions. */
	jpeg->dct_method = JDCT_ISLOW;

	if (jpeg->num_components == 4)
	{
		jpeg->out_color_space = JCS_CMYK;
		if (is_unmarked_ycck(jpeg))
			jpeg->jpeg_color_space = JCS_YCCK;
	}
	else
		jpeg->out_color_space = channels == FVW_GREY ? JCS_GRAYSCALE : JCS_RGB;
}

/* Call it after the last row. Some cameras leave other bytes between the scan and the end marker.
 */
static bool
has_stray_bytes(j_decompress_ptr jpeg, const uint8_t *scan)
{
	const uint8_t *next = jpeg->src->next_input_byte, *end = next + jpeg->src->bytes_in_buffer;

	if (jpeg->arith_code || jpeg_has_multiple_scans(jpeg) || jpeg->unread_marker == JPEG_EOI ||
		(end - next >= 2 && next[0] == 0xFF && next[1] == JPEG_EOI))
		return false;
	return fvw_scan_ends_cleanly(jpeg, scan, end);
}

static bool
read_pixels(JpegReader *reader)
{
	j_decompress_ptr jpeg = &reader->jpeg;
	FvwImage *image = reader->decoding->image;
	const uint8_t *scan = jpeg->src->next_input_byte;

	choose_output(jpeg, image->channels);
	jpeg_start_decompress(jpeg);
	if (!has_all_scans(jpeg))
		return fvw_problem(reader->decoding->problem, FVW_BAD_DATA, FVW_HINT_DAMAGED,
			"JPEG image is truncated: scans are missing");

	size_t row_size = (size_t) jpeg->output_width * jpeg->output_components;

	image->pixels = fvw_alloc(row_size * jpeg->output_height);
	while (jpeg->output_scanline < jpeg->output_height)
	{
		JSAMPROW row = image->pixels + row_size * jpeg->output_scanline;

		jpeg_read_scanlines(jpeg, &row, 1);
	}
	if (!has_stray_bytes(jpeg, scan))
		jpeg_finish_decompress(jpeg);

	return jpeg->out_color_space != JCS_CMYK ||
		   fvw_image_from_cmyk(image, jpeg->saw_Adobe_marker,
			   jpeg->saw_Adobe_marker || jpeg->jpeg_color_space == JCS_YCCK,
			   reader->decoding->problem);
}

/* Notes the size, as far as the markers read so far give it. */
static void
describe_image(JpegReader *reader)
{
	if (reader->jpeg.image_width > 0 && reader->jpeg.image_height > 0)
	{
		reader->decoding->image->width = (int) reader->jpeg.image_width;
		reader->decoding->image->height = (int) reader->jpeg.image_height;
	}
}

static void
read_jpeg(void *state)
{
	JpegReader *reader = state;
	j_decompress_ptr jpeg = &reader->jpeg;

	jpeg->client_data = reader;
	jpeg->err = jpeg_std_error(&reader->errors);
	reader->errors.error_exit = on_error;
	reader->errors.emit_message = on_message;
	reader->progress.progress_monitor = on_progress;
	if (setjmp(reader->on_failure) != 0)
	{
		describe_image(reader);
		return;
	}

	jpeg_create_decompress(jpeg);
	jpeg->progress = &reader->progress;
	jpeg_mem_src(jpeg, reader->decoding->bytes, reader->decoding->size);
	jpeg_set_marker_processor(jpeg, JPEG_APP0 + 1, on_app1);
	jpeg_read_header(jpeg, TRUE);
	describe_image(reader);
	reader->decoded = fvw_image_within_limits(reader->decoding->image) && read_pixels(reader);
}

static void
close_reader(void *state)
{
	JpegReader *reader = state;

	jpeg_destroy_decompress(&reader->jpeg);
}

bool
fvw_decode_jpeg(FvwDecoding *decoding)
{
	JpegReader reader = {.decoding = decoding};

	fvw_with_cleanup(read_jpeg, close_reader, &reader);
	return reader.decoded;
}
