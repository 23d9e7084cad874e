#include "footage/container.h"

#include <libavcodec/avcodec.h>
#include <libavutil/avstring.h>
#include <libavutil/intreadwrite.h>

#include "base/standalone.h"
#include "footage/joins.h"
#include "image/image.h"

#define BUFFER_SIZE (64 << 10)
#define MAX_STREAMS 128
#define MOST_JPEG_BYTES (4 << 20)

/* Formats that hold their pictures themselves, unlike playlists, scripts and file patterns. */
#define SELF_CONTAINED_FORMATS                                                                     \
	"mov,matroska,avi,mpegts,mpeg,asf,flv,live_flv,ogg,mxf,nut,rm,wtv,dv,ivf,yuv4mpegpipe,dhav,"   \
	"ifv,"                                                                                         \
	"h264,hevc,h263,m4v,mpegvideo,vc1,obu,av1,mjpeg,mpjpeg,mxg,gif,apng,"                          \
	"jpeg_pipe,png_pipe,bmp_pipe,gif_pipe,pgm_pipe,ppm_pipe"

static int
read_bytes(void *state, uint8_t *bytes, int size)
{
	FvwContainer *container = state;
	size_t got = fvw_extent_read(container->extent, container->position, bytes, size);

	if (got == 0)
		return container->position >= container->extent.size ? AVERROR_EOF : AVERROR(EIO);
	container->position += (int64_t) got;
	return (int) got;
}

/* FFmpeg's buffering turns relative moves into absolute ones. */
static int64_t
seek_bytes(void *state, int64_t offset, int whence)
{
	FvwContainer *container = state;

	if (whence == AVSEEK_SIZE)
		return container->extent.size;
	if (whence != SEEK_SET || offset < 0 || offset > INT64_MAX / 2)
		return AVERROR(EINVAL);
	return container->position = offset;
}

static int
refuse_to_open(AVFormatContext *format, AVIOContext **input, const char *url, int flags,
	AVDictionary **options)
{
	return AVERROR(EPERM);
}

/* Where transport streams were joined, each counter of packets starts again at a unit's start. */
static bool
counter_starts_again(const FvwContainer *container)
{
	uint8_t head[4] = {0};

	fvw_extent_read(
		container->extent, avio_tell(container->input) - FVW_TS_PACKET, head, sizeof(head));
	return (head[1] & 0x40) != 0 && (head[3] & 0x0f) == 0;
}

/* Lost and damaged pieces of MPEG-TS and ASF show only in debugging messages. */
static bool
is_demuxer_damage(const FvwContainer *container, int level, const char *message)
{
	if (av_strstart(message, "Continuity check failed", NULL))
		return !counter_starts_again(container);
	return level <= AV_LOG_ERROR || av_strstart(message, "Packet had TEI flag", NULL) ||
		   av_strstart(message, "freeing incomplete packet", NULL) ||
		   av_strstart(message, "skipping asf data pkt", NULL);
}

/*
 * Most decoders hand out a damaged frame as a good one. H.264's marks its frames and logs harmless
 * errors too, but fills in missing frames with only a debugging message. SEI and APP are metadata.
 */
static bool
is_decoder_damage(const AVCodecContext *decoder, int level, const char *message)
{
	const FvwComplaints *complaints = decoder->opaque;

	if (decoder->codec_id == AV_CODEC_ID_H264)
		return !complaints->is_key_frame && av_strstart(message, "Frame num gap", NULL);
	return level <= AV_LOG_ERROR && strstr(message, "SEI") == NULL &&
		   strstr(message, "APP") == NULL;
}

static void
note_complaint(void *source, int level, const char *format, va_list arguments)
{
	if (source == NULL)
		return;

	const AVClass *class = *(AVClass **) source;
	const AVCodecContext *decoder = class == avcodec_get_class() ? source : NULL;
	FvwContainer *container =
		class == avformat_get_class() ? ((AVFormatContext *) source)->opaque : NULL;

	if (decoder != NULL && decoder->opaque != NULL && is_decoder_damage(decoder, level, format))
		((FvwComplaints *) decoder->opaque)->from_decoder = true;
	if (container != NULL && is_demuxer_damage(container, level, format))
	{
		char *first = container->complaints.first;

		container->complaints.position = FFMAX(avio_tell(container->input), 1);
		if (*first == '\0')
			av_log_format_line(NULL, level, format, arguments, first,
				sizeof(container->complaints.first), &(int){0});
		first[strcspn(first, "\n")] = '\0';
	}
}

/* This decodes a first picture, so the limit of size must hold here already. */
static int
find_streams(AVFormatContext *format)
{
	unsigned int count = format->nb_streams;
	AVDictionary **options = fvw_allocated(av_calloc(count + 1, sizeof(AVDictionary *)));

	for (unsigned int i = 0; i < count; i++)
		av_dict_set_int(&options[i], "max_pixels", FVW_MAX_IMAGE_PIXELS, 0);

	int error = avformat_find_stream_info(format, options);

	for (unsigned int i = 0; i < count; i++)
		av_dict_free(&options[i]);
	av_free(options);
	return error;
}

/* Whether the bytes start with a JPEG picture, after any padding or the end of another. */
static bool
starts_with_jpeg(FvwExtent extent)
{
	uint8_t *bytes = fvw_alloc(MOST_JPEG_BYTES);
	size_t size = fvw_extent_read(extent, 0, bytes, MOST_JPEG_BYTES);
	const uint8_t *start = memmem(bytes, size, "\xff\xd8\xff", 3);

	while (start != NULL && start > bytes && start[-1] == 0)
		start--;

	bool starts =
		start == bytes || (start != NULL && start > bytes + 1 && AV_RB16(start - 2) == 0xffd9);

	fvw_free(bytes);
	return starts;
}

/* FFmpeg takes anything that holds a few JPEG pictures for a stream of them, but no damaged stream.
 */
static const AVInputFormat *
find_format(const FvwContainer *container)
{
	const AVInputFormat *kind = NULL;

	if (av_probe_input_buffer2(container->input, &kind, "", NULL, 0, 0) >= 0 &&
		!av_match_name(kind->name, "mjpeg,jpeg_pipe"))
		return kind;
	if (!starts_with_jpeg(container->extent))
		return NULL;
	return kind != NULL ? kind : av_find_input_format("mjpeg");
}

static int
read_header(FvwContainer *container, const AVInputFormat *kind)
{
	AVDictionary *options = NULL;

	container->format = fvw_allocated(avformat_alloc_context());
	container->format->pb = container->input;
	container->format->opaque = container;
	container->format->max_streams = MAX_STREAMS;
	container->format->io_open = refuse_to_open;
	container->format->protocol_whitelist = fvw_allocated(av_strdup("none"));
	/* It would take stamps that start again for an overflow, and add 26 hours to them. */
	container->format->correct_ts_overflow = 0;
	/* An MP4's edit list then only shifts the times, and hides no frame. */
	av_dict_set(&options, "advanced_editlist", "0", 0);

	int error = avformat_open_input(&container->format, "", kind, &options);

	av_dict_free(&options);
	return error;
}

bool
fvw_container_open(FvwContainer *container, FvwExtent extent, FvwProblem *problem)
{
	FvwComplaints *complaints = &container->complaints;

	*container = (FvwContainer){.extent = extent};
	container->input = fvw_allocated(avio_alloc_context(fvw_allocated(av_malloc(BUFFER_SIZE)),
		BUFFER_SIZE, 0, container, read_bytes, NULL, seek_bytes));

	av_log_set_callback(note_complaint);

	const AVInputFormat *kind = find_format(container);

	if (kind == NULL)
		return fvw_problem(
			problem, FVW_UNSUPPORTED, NULL, "not a video or photo of a known format");
	if (av_match_list(kind->name, SELF_CONTAINED_FORMATS, ',') <= 0)
		return fvw_problem(problem, FVW_UNSUPPORTED, NULL,
			"holds no video that facevw reads (its format is %s)", kind->name);

	int error = read_header(container, kind);

	if (error >= 0)
	{
		*complaints = (FvwComplaints){0};
		error = find_streams(container->format);
		container->streams_at_start = container->format->nb_streams;
	}
	if (error < 0 && av_strstart(complaints->first, "moov atom not found", NULL))
		return fvw_problem(problem, FVW_BAD_DATA, NULL,
			"cut off before its index (the moov atom), as when a recording is interrupted; a tool "
			"that rebuilds the index may save its pictures");
	if (error < 0)
		return fvw_problem(problem, FVW_BAD_DATA, NULL, "damaged or cut off, and unreadable: %s",
			*complaints->first != '\0' ? complaints->first : av_err2str(error));
	/* These are read again from their start; of others, the packets read so far are kept. */
	if (fvw_container_is(container, "mpeg,mpegts"))
		*complaints = (FvwComplaints){0};
	return true;
}

bool
fvw_container_is(const FvwContainer *container, const char *formats)
{
	return av_match_list(container->format->iformat->name, formats, ',') > 0;
}

bool
fvw_container_is_raw(const FvwContainer *container)
{
	return (container->format->iformat->flags & AVFMT_NOTIMESTAMPS) != 0 ||
		   fvw_container_is(container, "h264,hevc,mjpeg") ||
		   strstr(container->format->iformat->name, "_pipe") != NULL;
}

bool
fvw_is_cover(const AVStream *stream)
{
	return (stream->disposition & AV_DISPOSITION_ATTACHED_PIC) != 0;
}

/* By this, streams are numbered. It is -1 for sound and data. */
static int64_t
importance(const FvwContainer *container, unsigned int index)
{
	const AVStream *stream = container->format->streams[index];

	if (stream->codecpar->codec_type != AVMEDIA_TYPE_VIDEO)
		return -1;
	if (index >= container->streams_at_start || fvw_is_cover(stream))
		return 0;
	return (int64_t) stream->codecpar->width * stream->codecpar->height;
}

AVStream *
fvw_container_video(const FvwContainer *container, int number)
{
	unsigned int count = container->format->nb_streams;

	for (unsigned int i = 0; i < count; i++)
	{
		int64_t own = importance(container, i);
		int place = 1;

		for (unsigned int other = 0; own >= 0 && other < count; other++)
			place += importance(container, other) + (other < i) > own;
		if (own >= 0 && place == number)
			return container->format->streams[i];
	}
	return NULL;
}

void
fvw_container_close(FvwContainer *container)
{
	avformat_close_input(&container->format);
	if (container->input != NULL)
		av_freep(&container->input->buffer);
	avio_context_free(&container->input);
}
