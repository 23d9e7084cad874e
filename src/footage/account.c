#include "footage/account.h"

#include <glib.h>
#include <libavutil/avstring.h>
#include <math.h>

#include "footage/joins.h"

/* A recording that ends so many seconds before its header says is cut off. */
#define END_TOLERANCE 0.5

/* What an AVI file states if its writer could not go back to fill the number in. */
#define UNKNOWN_FRAMES (1 << 30)

/* No container's index takes more bytes for a packet. */
#define INDEX_BYTES 32

/* An MP4's boxes that describe its pictures and hold none. */
#define DESCRIBING_BOXES "ftyp,moov,moof,mfra,sidx,ssix,styp,meta,udta,uuid,emsg,prft"

/* Bytes of an MP4 that its index explains. */
typedef struct Claim
{
	int64_t start;
	int64_t size;
	double time; /* NAN unless they are a frame of the stream that was read */
} Claim;

/* The stamp at which the header says that the recording ends, or 0. */
static double
stated_end(const FvwPackets *packets)
{
	const AVFormatContext *format = packets->container->format;

	/* FFmpeg shortens the duration of a cut-off AVI file. */
	if (fvw_container_is(packets->container, "avi"))
		return packets->stream->nb_frames < UNKNOWN_FRAMES
				   ? (double) packets->stream->nb_frames * av_q2d(packets->stream->time_base)
				   : 0;
	if (format->duration_estimation_method != AVFMT_DURATION_FROM_STREAM || format->duration <= 0)
		return 0;
	return ((double) format->duration +
			   (format->start_time == AV_NOPTS_VALUE ? 0 : fmin((double) format->start_time, 0))) /
		   AV_TIME_BASE;
}

/* Codecs' tables, covers and fonts are compressed data that no packet holds. */
static int64_t
attached_bytes(const AVFormatContext *format)
{
	int64_t bytes = 0;

	for (unsigned int i = 0; i < format->nb_streams; i++)
		bytes +=
			format->streams[i]->codecpar->extradata_size + format->streams[i]->attached_pic.size;
	return bytes;
}

/* Matroska can carry any file. Subtitles need fonts, and pictures are examined as covers. */
static bool
has_unexamined_attachment(const AVFormatContext *format)
{
	for (unsigned int i = 0; i < format->nb_streams; i++)
	{
		const AVCodecParameters *file = format->streams[i]->codecpar;
		const AVDictionaryEntry *type =
			av_dict_get(format->streams[i]->metadata, "mimetype", NULL, 0);
		FvwContent content = {0};

		if (file->codec_type != AVMEDIA_TYPE_ATTACHMENT || file->codec_id == AV_CODEC_ID_OTF ||
			(type != NULL && strstr(type->value, "font") != NULL))
			continue;
		fvw_add_content(&content, file->extradata, file->extradata_size);
		if (fvw_may_hold_picture(content, 0))
			return true;
	}
	return false;
}

static bool
is_unexplained(const FvwPackets *packets, int64_t from, int64_t to)
{
	FvwContent content = fvw_content_of(fvw_extent_part(packets->container->extent, from, to));

	/* After a seek the number of packets, and so the size of their index, is not known. */
	content.varied = packets->has_sought ? 0 : content.varied - INDEX_BYTES * packets->count;
	return fvw_may_hold_picture(content, attached_bytes(packets->container->format));
}

static int
compare_claims(const void *left, const void *right)
{
	const Claim *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

static GArray *
claims_of_index(const FvwTimeline *timeline)
{
	const FvwContainer *container = timeline->packets->container;
	GArray *claims = g_array_new(false, false, sizeof(Claim));
	const AVIndexEntry *entry;
	char type[5];

	for (int64_t start = 0, size; (size = fvw_box_size(container->extent, start, type)) > 0;
		 start += size)
		if (av_match_name(type, DESCRIBING_BOXES) && size <= container->extent.size - start)
			g_array_append_vals(claims, &(Claim){start, size, NAN}, 1);
	for (unsigned int i = 0; i < container->format->nb_streams; i++)
	{
		AVStream *stream = container->format->streams[i];
		double tick = stream == timeline->packets->stream ? av_q2d(stream->time_base) : NAN;

		for (int n = 0; (entry = avformat_index_get_entry(stream, n)) != NULL; n++)
			if (entry->pos >= 0 && entry->pos < container->extent.size)
				g_array_append_vals(claims,
					&(Claim){entry->pos, entry->size,
						(double) entry->timestamp * tick - timeline->origin},
					1);
	}
	g_array_append_vals(claims, &(Claim){container->extent.size, 0, NAN}, 1);
	g_array_sort(claims, compare_claims);
	return claims;
}

/* An MP4 is read by its index alone. Returns whether bytes after the last frame are unexplained. */
static bool
check_index(const FvwTimeline *timeline, FvwVideoFacts *facts)
{
	const FvwPackets *packets = timeline->packets;
	g_autoptr(GArray) claims = claims_of_index(timeline);
	const Claim *first = &g_array_index(claims, Claim, 0);
	int64_t reached = packets->has_sought ? packets->first_position : 0;
	double time = timeline->start;
	/* The index has the times of decoding, and frames are shown a little later. */
	double delay = packets->stream->codecpar->video_delay * timeline->period;
	bool is_in_gap = false;

	for (const Claim *claim = first; claim < first + claims->len; claim++)
	{
		if (claim->start > reached &&
			fvw_may_hold_picture(
				fvw_content_of(fvw_extent_part(packets->container->extent, reached, claim->start)),
				0))
		{
			fvw_note_unexplained_bytes(facts);
			is_in_gap = true;
		}
		reached = FFMAX(reached, claim->start + claim->size);
		if (isnan(claim->time))
			continue;
		if (is_in_gap && claim->time > time + 1.5 * timeline->period)
			fvw_note_unreadable(
				facts, fvw_timeline_earliest_hurt(timeline, time), claim->time + delay);
		is_in_gap = false;
		time = claim->time;
	}
	return is_in_gap;
}

/* Others are read from end to end, and packets.c watches the middle. Returns the same. */
static bool
check_ends(const FvwTimeline *timeline, FvwVideoFacts *facts)
{
	const FvwPackets *packets = timeline->packets;
	int64_t size = packets->container->extent.size;

	if ((!packets->has_sought && is_unexplained(packets, 0, packets->first_position)) ||
		packets->unknown_bytes > size / 4)
		fvw_note_unexplained_bytes(facts);
	return is_unexplained(packets, packets->end_position, size);
}

double
fvw_account_for_recording(const FvwTimeline *timeline, double end, FvwVideoFacts *facts)
{
	const FvwPackets *packets = timeline->packets;

	if (has_unexamined_attachment(packets->container->format))
		facts->left_out = "holds an attached file, which was not examined; take it out first";
	/* A cover has no duration, and the first stream has accounted for the bytes. */
	if (fvw_is_cover(packets->stream) && packets->number > 1)
		return fmax(end, stated_end(packets) - timeline->origin);

	bool has_more = fvw_container_is(packets->container, "mov") ? check_index(timeline, facts)
																: check_ends(timeline, facts);
	/* Sound may outlast the pictures, but after damage its stamps prove nothing. */
	double missing = stated_end(packets) -
					 (packets->ends_badly ? end + timeline->origin
										  : fmax(packets->end_stamp, end - timeline->start));
	/* A file that has lost only the index at its end has all its frames. */
	bool is_cut =
		packets->ends_badly || (fvw_is_cut_short(packets->container->extent) &&
								   (stated_end(packets) == 0 || missing > timeline->period / 2));
	double start = fvw_timeline_earliest_hurt(timeline, end);

	if (has_more)
		fvw_note_unexplained_bytes(facts);
	if (missing > (is_cut || has_more ? timeline->period / 2 : timeline->period + END_TOLERANCE))
	{
		end = fmax(end + timeline->period, stated_end(packets) - timeline->origin);
		fvw_note_unreadable(facts, start, end);
	}
	else if (has_more || is_cut)
		fvw_note_unreadable(facts, start, has_more || stated_end(packets) == 0 ? INFINITY : end);
	/* Streams of different lengths must start together in the next recording. */
	if (fvw_container_video(packets->container, 2) != NULL && stated_end(packets) > 0)
		end = fmax(end, stated_end(packets) - timeline->origin);
	return end;
}
