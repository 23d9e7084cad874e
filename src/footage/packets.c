#include "footage/packets.h"

#include <fnmatch.h>
#include <libavutil/avstring.h>
#include <math.h>

#include "base/standalone.h"
#include "footage/jpeg_scan.h"
#include "image/image.h"

#define MOST_BYTES_AHEAD (32 << 20)

/* A demuxer that fails so often in a row will not recover. */
#define MOST_FAILURES 1000

#define AVI_CHUNK_HEAD 8

/* FFmpeg counts the positions in a WTV file from the end of this header. */
#define WTV_HEADER 4096

/* These cut a packet into pieces and mix them with others, so it reaches further than its size. */
#define TRANSPORT_FORMATS "mpegts,mpeg,asf,ogg,rm,wtv"
#define TRANSPORT_SLACK 400

/* So many in a row may be a wiped stretch. */
static const uint8_t zeros[64];

/* In the stream's units, or NAN. */
static double
decoding_stamp(const AVPacket *packet)
{
	int64_t stamp = packet->dts != AV_NOPTS_VALUE ? packet->dts : packet->pts;

	return stamp == AV_NOPTS_VALUE ? NAN : (double) stamp;
}

double
fvw_packet_stamp(const FvwPackets *packets, const AVPacket *packet)
{
	const AVStream *stream = packets->container->format->streams[packet->stream_index];
	int64_t stamp = packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;

	return stamp == AV_NOPTS_VALUE ? NAN : (double) stamp * av_q2d(stream->time_base);
}

static void
follow_position(FvwPackets *packets, const AVPacket *packet)
{
	int64_t start = packet->pos, size = packet->size;

	/* Packets that were split from one block have its position, or none. */
	if (start < 0 || (start == packets->last_position && packets->count > 0))
		start = packets->end_position;
	else
	{
		packets->is_out_of_order |= start < packets->last_position;
		packets->last_position = start;
		if (fvw_container_is(packets->container, TRANSPORT_FORMATS))
			size = 2 * size + TRANSPORT_SLACK;
	}
	if (packets->count++ == 0 || start < packets->first_position)
		packets->first_position = start;
	else if (start - packets->end_position > packets->skipped.size)
		packets->skipped =
			fvw_extent_part(packets->container->extent, packets->end_position, start);
	packets->end_position = FFMAX(packets->end_position, start + size);
}

/* Takes note of a packet of any stream. */
static void
follow(FvwPackets *packets, const AVPacket *packet)
{
	const AVStream *stream = packets->container->format->streams[packet->stream_index];
	const AVCodecParameters *codec = stream->codecpar;

	if (fvw_is_cover(stream))
		return;
	follow_position(packets, packet);
	packets->end_stamp = fmax(packets->end_stamp,
		fvw_packet_stamp(packets, packet) + (double) packet->duration * av_q2d(stream->time_base));
	if (codec->codec_id == AV_CODEC_ID_NONE && codec->codec_type != AVMEDIA_TYPE_AUDIO &&
		codec->codec_type != AVMEDIA_TYPE_VIDEO)
		packets->unknown_bytes += packet->size;
}

/*
 * An AVI file's stamps are counts of the chunks read, so after a damaged stretch they are too low.
 * Its index knows better, but reading by the index would skip all that the index lacks.
 */
static void
correct_by_index(FvwPackets *packets, AVPacket *packet)
{
	const AVIndexEntry *entry;

	while ((entry = avformat_index_get_entry(packets->stream, packets->index_entry)) != NULL &&
		   entry->pos + AVI_CHUNK_HEAD < packet->pos)
		packets->index_entry++;
	if (packet->dts == AV_NOPTS_VALUE)
		return;
	if (entry != NULL && entry->pos + AVI_CHUNK_HEAD == packet->pos &&
		entry->timestamp > packet->dts + packets->index_shift)
	{
		packets->index_shift = entry->timestamp - packet->dts;
		packet->flags |= FVW_PACKET_FOLLOWS_LOSS;
	}
	packet->dts += packets->index_shift;
	if (packet->pts != AV_NOPTS_VALUE)
		packet->pts += packets->index_shift;
}

/* Between an AVI file's packets lie only other chunks, after at most a byte of padding. */
static bool
starts_with_chunk(FvwExtent skipped)
{
	char name[5] = {0};

	for (int offset = 0; offset < 2; offset++)
	{
		fvw_extent_read(skipped, offset, name, 4);
		if (av_match_name(name, "JUNK,LIST,RIFF,idx1") || fnmatch("ix[0-9][0-9]", name, 0) == 0 ||
			fnmatch("[0-9][0-9][a-z][a-z]", name, 0) == 0)
			return true;
	}
	return false;
}

/*
 * Demuxers search for the next packet without a word. Where the stamps jump and nothing was passed
 * over, the recorder paused. Where data or zeros were, frames are lost. That does not hold for MP4,
 * which is read by its index, or for ASF, which pads its blocks with zeros.
 */
static bool
follows_silent_loss(const FvwPackets *packets, const AVPacket *packet, double step)
{
	if (packets->is_out_of_order || packets->skipped.size <= 4 * AVI_CHUNK_HEAD ||
		fvw_container_is(packets->container, "mov,asf"))
		return false;
	if (fvw_container_is(packets->container, "avi"))
		return !starts_with_chunk(packets->skipped);
	/* Many demuxers give no duration, and the step before then stands for it. */
	if (isnan(step) ||
		(step >= 0 && step <= 1.5 * fmax((double) packet->duration, packets->last_step)))
		return false;

	FvwContent content = fvw_content_of(packets->skipped);

	return fvw_may_hold_picture(content, 0) || (step > 0 && content.zeros > 0);
}

static void
mark_damage(FvwPackets *packets, AVPacket *packet)
{
	FvwComplaints *complaints = &packets->container->complaints;
	double stamp = decoding_stamp(packet), step = stamp - packets->last_stamp;

	/* A demuxer may be some packets ahead when it complains. */
	if (complaints->position > 0 && packet->pos >= 0 && packet->pos < complaints->position)
		packet->flags |= AV_PKT_FLAG_CORRUPT;
	else if (complaints->position > 0 || follows_silent_loss(packets, packet, step))
	{
		packet->flags |= FVW_PACKET_FOLLOWS_LOSS;
		complaints->position = 0;
	}
	packets->skipped.size = 0;
	packets->last_stamp = stamp;
	packets->last_step = step;
}

/*
 * A raw stream's packet is all that lies between two pictures' starts, and a decoder ignores what
 * it does not need of that. So a hole that has swallowed whole pictures shows only in the packet.
 */
static bool
is_whole_jpeg(const AVPacket *packet)
{
	FvwJpegPlace place;
	FvwContent around = {0};
	FvwImage image;
	FvwProblem problem;

	if (!fvw_find_jpeg(packet->data, packet->size, 0, &place) || place.padding >= sizeof(zeros))
		return false;
	fvw_add_content(&around, packet->data, place.start);
	fvw_add_content(&around, packet->data + place.end, packet->size - place.end);
	if (fvw_may_hold_picture(around, 0))
		return false;

	/* A flat picture is coded as zeros too, so only a strict decoder can tell. */
	if (memmem(packet->data + place.start, place.end - place.start, zeros, sizeof(zeros)) == NULL)
		return true;

	bool is_whole = fvw_image_decode(
		packet->data + place.start, place.end - place.start, FVW_GREY, &image, &problem);

	fvw_free(image.pixels);
	return is_whole || problem.kind != FVW_BAD_DATA;
}

/* In H.264 and HEVC, zeros may only be padding, which ends with the next start code. */
static bool
has_wiped_stretch(const AVPacket *packet)
{
	const uint8_t *next = packet->data, *end = packet->data + packet->size;

	while ((next = memmem(next, end - next, zeros, sizeof(zeros))) != NULL)
	{
		while (next < end && *next == 0)
			next++;
		if (next < end && *next != 1)
			return true;
	}
	return false;
}

static bool
is_wanted(FvwPackets *packets, const AVPacket *packet)
{
	AVStream *stream = packets->container->format->streams[packet->stream_index];

	if (packets->stream == NULL && stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
		stream == fvw_container_video(packets->container, packets->number))
	{
		packets->stream = stream;
		packets->last_stamp = NAN;
	}
	return stream == packets->stream && packet->size > 0;
}

static bool
read_packet(FvwPackets *packets, AVPacket *packet)
{
	FvwContainer *container = packets->container;

	for (int failures = 0; failures < MOST_FAILURES; av_packet_unref(packet))
	{
		int error = av_read_frame(container->format, packet);

		/* A multipart stream ends with a boundary, after which FFmpeg misses a picture. */
		if (error == AVERROR_EOF ||
			(error < 0 && fvw_container_is(container, "mpjpeg") && avio_feof(container->input)))
			break;
		failures = error < 0 ? failures + 1 : 0;
		if (error < 0)
		{
			if (error != AVERROR(EAGAIN))
				container->complaints.position = FFMAX(avio_tell(container->input), 1);
			continue;
		}
		/* There the flag is also set where whole streams were joined. The complaints tell more. */
		if (fvw_container_is(container, "mpegts"))
			packet->flags &= ~AV_PKT_FLAG_CORRUPT;
		if (fvw_container_is(container, "wtv") && packet->pos >= 0)
			packet->pos += WTV_HEADER;
		follow(packets, packet);
		if (!is_wanted(packets, packet))
		{
			/* A false header of another stream's packet may have swallowed frames. */
			if (packet->flags & AV_PKT_FLAG_CORRUPT)
				container->complaints.position = FFMAX(packet->pos, 1);
			continue;
		}
		if (fvw_container_is(container, "avi"))
			correct_by_index(packets, packet);
		if ((fvw_container_is(container, "mjpeg,jpeg_pipe") && !is_whole_jpeg(packet)) ||
			(fvw_container_is(container, "h264,hevc") && has_wiped_stretch(packet)))
			packet->flags |= AV_PKT_FLAG_CORRUPT;
		mark_damage(packets, packet);
		return true;
	}
	packets->ends_badly = container->complaints.position > 0;
	return packets->stream != NULL && fvw_salvage_packet(&packets->salvage, container,
										  packets->stream, packets->end_position, packet);
}

static AVPacket **
slot(FvwPackets *packets, int ahead)
{
	return &packets->ahead[(packets->first_ahead + ahead) % FVW_MOST_PACKETS_AHEAD];
}

AVPacket *
fvw_packets_peek(FvwPackets *packets, int ahead)
{
	while (packets->ahead_count <= ahead && !packets->is_at_end && ahead < FVW_MOST_PACKETS_AHEAD &&
		   packets->ahead_bytes < MOST_BYTES_AHEAD)
	{
		AVPacket *packet = fvw_allocated(av_packet_alloc());

		packets->is_at_end = !read_packet(packets, packet);
		if (packets->is_at_end)
			av_packet_free(&packet);
		else
		{
			*slot(packets, packets->ahead_count++) = packet;
			packets->ahead_bytes += packet->size;
		}
	}
	return ahead < packets->ahead_count ? *slot(packets, ahead) : NULL;
}

void
fvw_packets_drop(FvwPackets *packets)
{
	packets->ahead_bytes -= (*slot(packets, 0))->size;
	av_packet_free(slot(packets, 0));
	packets->first_ahead = (packets->first_ahead + 1) % FVW_MOST_PACKETS_AHEAD;
	packets->ahead_count--;
}

void
fvw_packets_free(FvwPackets *packets)
{
	while (packets->ahead_count > 0)
		fvw_packets_drop(packets);
}

/*
 * A seek goes by the time of decoding, so the key frame that it finds may be shown much later.
 * Returns the stamp of one that is shown before the given stamp, or NAN.
 */
static double
seek_before(FvwPackets *packets, double stamp, double earliest)
{
	AVStream *stream = packets->stream;

	for (int attempt = 0; stamp - ldexp(0.01, attempt) > earliest; attempt += 2)
	{
		double target = (stamp - ldexp(0.01, attempt)) / av_q2d(stream->time_base);

		fvw_packets_free(packets);
		*packets = (FvwPackets){packets->container, packets->number, .has_sought = true};
		if (!(fabs(target) < 0x1p62) || av_seek_frame(packets->container->format, stream->index,
											llround(target), AVSEEK_FLAG_BACKWARD) < 0)
			break;

		const AVPacket *packet = fvw_packets_peek(packets, 0);

		if (packet != NULL && (packet->flags & AV_PKT_FLAG_KEY) &&
			fvw_packet_stamp(packets, packet) < stamp)
			return fvw_packet_stamp(packets, packet);
	}
	return NAN;
}

/* Frames may refer back across a key frame, so decoding starts at the one before. */
bool
fvw_packets_seek(FvwPackets *packets, double stamp)
{
	double earliest = fvw_packet_stamp(packets, fvw_packets_peek(packets, 0));
	double key = seek_before(packets, stamp, earliest);

	return !isnan(key) && !isnan(seek_before(packets, key, earliest));
}
