#include "footage/recording.h"

#include <libavcodec/avcodec.h>

#include "base/standalone.h"
#include "footage/account.h"
#include "footage/cuts.h"
#include "footage/picture.h"

#define MOST_FRAME_RATE 1000

/* No decoder holds so many packets back. */
#define MOST_PENDING 64

/* The numbers of pictures wrap round, so a larger step between two means nothing. */
#define MOST_MISSING 256
#define LEAST_STEADY_STEPS 6

/* A decoder that fails so often in a row without taking a packet will not recover. */
#define MOST_FAILURES 1000

/* Some codecs say that a picture has not changed with a packet of a few bytes, and give no frame.
 */
#define LEAST_PICTURE_BYTES 16

/* A packet that the decoder has taken, and for which it has given no frame yet. */
typedef struct Pending
{
	int64_t serial;
	double not_before; /* the time of the last frame when it was sent */
	int place;         /* as place_of gives it */
} Pending;

struct FvwRecording
{
	FvwVideoFacts *facts;
	int *streams;
	FvwContainer container;
	FvwPackets packets;
	FvwTimeline timeline;
	AVCodecContext *decoder; /* NULL if the recording lacks the stream */
	AVFrame *frame;
	int orientation; /* that the frames themselves state, or 0 */
	FvwCuts cuts;
	AVCodecParserContext *parser; /* of a raw HEVC or H.264 stream, or NULL */
	AVCodecContext *parser_state;
	int last_place;
	int steady_steps;
	int64_t serial; /* of the last packet sent */
	Pending pending[MOST_PENDING];
	int pending_count;
	int64_t second_field; /* the serial of a packet that may belong to the frame before it */
	long lost_frames;     /* since the last frame */
	double last_stamp;    /* of the packets sent */
	bool is_damaged;      /* frames are, until a key frame that comes after the damage */
	bool was_damaged;     /* at the last frame */
	double damage_start;
	int64_t damaged_serial;
	double unheeded; /* damage up to this time comes of a seek */
	double end;
	bool is_finished;
};

/* A packet's serial number comes back with its frame. FFmpeg 6 changed the way. */
#ifdef AV_CODEC_FLAG_COPY_OPAQUE
#define KEEP_SERIALS AV_CODEC_FLAG_COPY_OPAQUE
#define SET_SERIAL(decoder, packet, serial) ((packet)->opaque = (void *) (intptr_t) (serial))
#define SERIAL_OF(frame) ((int64_t) (intptr_t) (frame)->opaque)
#else
#define KEEP_SERIALS 0
#define SET_SERIAL(decoder, packet, serial) ((decoder)->reordered_opaque = (serial))
#define SERIAL_OF(frame) ((frame)->reordered_opaque)
#endif

static double
rate_or(AVRational stated, double otherwise)
{
	double rate = av_q2d(stated);

	return rate > 0 && rate <= MOST_FRAME_RATE ? rate : otherwise;
}

static void
describe(FvwRecording *recording)
{
	FvwVideoFacts *facts = recording->facts;
	AVFormatContext *format = recording->container.format;
	AVStream *stream = recording->packets.stream;

	if (facts->frames == 0)
	{
		snprintf(facts->format, sizeof(facts->format), "%s", format->iformat->name);
		snprintf(
			facts->codec, sizeof(facts->codec), "%s", avcodec_get_name(stream->codecpar->codec_id));
	}
	if (fvw_is_cover(stream))
	{
		facts->is_photo = true;
		return;
	}
	facts->frame_rate = rate_or(av_guess_frame_rate(format, stream, NULL), FVW_USUAL_FRAME_RATE);
	facts->is_photo = strstr(format->iformat->name, "_pipe") != NULL &&
					  fvw_packets_peek(&recording->packets, 1) == NULL;
	facts->times_are_counted = fvw_container_is_raw(&recording->container);
}

static bool
open_decoder(FvwRecording *recording, FvwProblem *problem)
{
	const AVStream *stream = recording->packets.stream;
	const AVCodecParameters *parameters = stream->codecpar;
	const AVCodec *codec = avcodec_find_decoder(parameters->codec_id);

	if ((int64_t) parameters->width * parameters->height > FVW_MAX_IMAGE_PIXELS)
		return fvw_problem(problem, FVW_OVER_LIMIT, NULL,
			"its pictures of %d x %d pixels are over the limit of %d megapixels", parameters->width,
			parameters->height, FVW_MAX_IMAGE_PIXELS / 1000000);

	AVCodecContext *decoder = recording->decoder = fvw_allocated(avcodec_alloc_context3(codec));

	decoder->opaque = &recording->container.complaints;
	decoder->max_pixels = FVW_MAX_IMAGE_PIXELS;
	decoder->pkt_timebase = stream->time_base;
	/* A frame whose predecessors are lost may still show a face. */
	decoder->flags |= AV_CODEC_FLAG_BITEXACT | AV_CODEC_FLAG_OUTPUT_CORRUPT | KEEP_SERIALS;
	if (codec == NULL || avcodec_parameters_to_context(decoder, parameters) < 0 ||
		avcodec_open2(decoder, codec, NULL) < 0)
		return fvw_problem(problem, FVW_UNSUPPORTED, NULL, "its video (%s) cannot be decoded",
			avcodec_get_name(parameters->codec_id));
	/* Only what the decoder reads from the stream counts, not the demuxer's guess. */
	decoder->framerate = (AVRational){0, 1};
	recording->container.complaints.from_decoder = false;
	recording->frame = fvw_allocated(av_frame_alloc());
	if (fvw_container_is(&recording->container, "h264,hevc"))
	{
		recording->parser = fvw_allocated(av_parser_init(parameters->codec_id));
		recording->parser->flags |= PARSER_FLAG_COMPLETE_FRAMES;
		recording->parser_state = fvw_allocated(avcodec_alloc_context3(NULL));
	}
	return true;
}

/* A stream without packets is still opened, so that it can be refused for what its header says. */
static bool
open_stream(FvwRecording *recording, FvwExtent extent, int number, FvwProblem *problem)
{
	FvwPackets *packets = &recording->packets;

	*packets = (FvwPackets){&recording->container, number};
	if (!fvw_container_open(&recording->container, extent, problem))
		return false;
	if (fvw_packets_peek(packets, 0) == NULL)
	{
		packets->stream = fvw_container_video(&recording->container, number);
		if (packets->stream == NULL && number == 1)
			return fvw_problem(problem, FVW_UNSUPPORTED, NULL, "holds no video");
		if (packets->stream != NULL && number == 1 && open_decoder(recording, problem))
			fvw_problem(problem, FVW_BAD_DATA, NULL, "damaged or cut off before its first frame");
		return number > 1;
	}
	describe(recording);
	recording->timeline =
		fvw_timeline_start(packets, 1 / recording->facts->frame_rate, recording->end);
	return open_decoder(recording, problem);
}

FvwRecording *
fvw_recording_open(FvwExtent extent, int stream, double start, FvwVideoFacts *facts, int *streams,
	FvwProblem *problem)
{
	FvwRecording *recording = fvw_alloc(sizeof(FvwRecording));

	*recording =
		(FvwRecording){facts, streams, .last_stamp = NAN, .unheeded = -INFINITY, .end = start};
	if (!open_stream(recording, extent, stream, problem))
	{
		fvw_recording_close(recording);
		return NULL;
	}
	return recording;
}

/* In other formats stamps may start again or be missing, so only reading it all gives the time. */
bool
fvw_recording_skip_towards(FvwRecording *recording, double time)
{
	if (recording->decoder == NULL || time <= recording->timeline.start ||
		fvw_is_cover(recording->packets.stream) ||
		!fvw_container_is(&recording->container, "mov,matroska"))
		return true;
	recording->unheeded = time;
	return fvw_packets_seek(&recording->packets, time + recording->timeline.origin);
}

static void
name_span(FvwRecording *recording, double start, double end)
{
	if (end > recording->unheeded)
		fvw_note_unreadable(recording->facts,
			fvw_timeline_earliest_hurt(&recording->timeline, start),
			fmax(end, start + recording->timeline.period));
}

/* Frames are predicted from earlier ones, so damage lasts until the next key frame. */
static void
note_damage(FvwRecording *recording, int64_t serial, double start)
{
	recording->damage_start = recording->is_damaged ? fmin(recording->damage_start, start) : start;
	recording->damaged_serial = FFMAX(recording->damaged_serial, serial);
	recording->is_damaged = true;
}

static void
remove_pending(FvwRecording *recording, int index)
{
	memmove(&recording->pending[index], &recording->pending[index + 1],
		(--recording->pending_count - index) * sizeof(Pending));
}

/* Gives up on the oldest packet. */
static void
write_off(FvwRecording *recording)
{
	Pending oldest = recording->pending[0];

	remove_pending(recording, 0);
	note_damage(recording, oldest.serial, oldest.not_before);
	recording->lost_frames++;
}

static bool
promises_frame(const FvwRecording *recording, const AVPacket *packet)
{
	enum AVCodecID codec = recording->decoder->codec_id;

	/* This bit says whether a frame is shown, or only predicted from. */
	if (codec == AV_CODEC_ID_VP8)
		return (packet->data[0] & 0x10) != 0;
	return recording->serial != recording->second_field &&
		   (packet->size > LEAST_PICTURE_BYTES || codec == AV_CODEC_ID_H264 ||
			   codec == AV_CODEC_ID_HEVC);
}

/*
 * A raw stream has no stamps, but its pictures state their place in the order of showing, counted
 * from a key frame. That tells how many a hole has taken. H.264 counts fields.
 */
static int
place_of(FvwRecording *recording, const AVPacket *packet)
{
	uint8_t *bytes;
	int size;

	if (recording->parser == NULL)
		return 0;
	recording->parser_state->codec_id = recording->decoder->codec_id;
	av_parser_parse2(recording->parser, recording->parser_state, &bytes, &size, packet->data,
		packet->size, AV_NOPTS_VALUE, AV_NOPTS_VALUE, -1);
	return recording->parser->output_picture_number /
		   (recording->decoder->codec_id == AV_CODEC_ID_H264 ? 2 : 1);
}

/* Gives the decoder one packet, or tells it that there are no more. Returns whether it took it. */
static bool
feed_decoder(FvwRecording *recording)
{
	AVPacket *packet = fvw_packets_peek(&recording->packets, 0);
	double time = recording->timeline.time;

	if (packet == NULL)
		return avcodec_send_packet(recording->decoder, NULL) >= 0;
	SET_SERIAL(recording->decoder, packet, recording->serial + 1);
	recording->container.complaints.is_key_frame = (packet->flags & AV_PKT_FLAG_KEY) != 0;

	/* After an error the decoder may still hold input, and wants this packet again later. */
	int error = avcodec_send_packet(recording->decoder, packet);

	if (error == AVERROR(EAGAIN))
		return false;
	recording->serial++;
	recording->last_stamp =
		fmax(recording->last_stamp, fvw_packet_stamp(&recording->packets, packet));
	if (error < 0 || (packet->flags & AV_PKT_FLAG_CORRUPT))
		note_damage(recording, recording->serial, time);
	if (packet->flags & FVW_PACKET_FOLLOWS_LOSS)
		note_damage(recording, recording->serial - 1, time);
	if (recording->pending_count == MOST_PENDING)
		write_off(recording);

	Pending sent = {recording->serial, time, place_of(recording, packet)};

	if (promises_frame(recording, packet))
		recording->pending[recording->pending_count++] = sent;
	fvw_packets_drop(&recording->packets);
	return true;
}

/* Places that have risen by one with each frame, and then skip some, show a hole. */
static void
follow_place(FvwRecording *recording, int place, int64_t serial)
{
	int64_t missing = (int64_t) place - recording->last_place - 1;

	if (missing > 0 && missing <= MOST_MISSING && recording->steady_steps >= LEAST_STEADY_STEPS)
	{
		note_damage(recording, serial, recording->timeline.time);
		recording->lost_frames = FFMAX(recording->lost_frames, missing);
	}
	if (missing == 0 && recording->steady_steps < LEAST_STEADY_STEPS)
		recording->steady_steps++;
	else if (missing > 0 && !recording->is_damaged)
		recording->steady_steps = 0;
	recording->last_place = place;
}

/*
 * Decoders drop packets without a word. A frame overtakes at most has_b_frames earlier packets on
 * its way out, and a key frame none, so any more that are still pending are lost.
 */
static void
settle_pending(FvwRecording *recording, const AVFrame *frame, int64_t serial)
{
	int earlier = 0, place = recording->last_place + 1;

	/* H.264 may store the two fields of a frame in two packets. */
	if (recording->decoder->codec_id == AV_CODEC_ID_H264 && FVW_IS_INTERLACED(frame))
		recording->second_field = serial + 1;
	for (int i = recording->pending_count - 1; i >= 0; i--)
	{
		int64_t own = recording->pending[i].serial;

		place = own == serial ? recording->pending[i].place : place;
		if (own == serial || own == recording->second_field)
			remove_pending(recording, i);
		else
			earlier += own < serial;
	}
	for (; earlier > (FVW_IS_KEY(frame) ? 0 : recording->decoder->has_b_frames); earlier--)
		write_off(recording);
	follow_place(recording, place, serial);
}

/* FFmpeg's guess at a raw stream's rate may be a default, where the stream itself states one. */
static double
time_of_frame(FvwRecording *recording)
{
	FvwVideoFacts *facts = recording->facts;
	const AVCodecContext *decoder = recording->decoder;
	int64_t stamp = recording->frame->best_effort_timestamp;

	if (facts->times_are_counted)
	{
		facts->frame_rate = rate_or(decoder->framerate, facts->frame_rate);
		recording->timeline.period = 1 / facts->frame_rate;
	}
	facts->rate_is_assumed = facts->times_are_counted && rate_or(decoder->framerate, 0) == 0;
	return fvw_timeline_add(&recording->timeline,
		facts->times_are_counted || stamp == AV_NOPTS_VALUE
			? NAN
			: (double) stamp * av_q2d(decoder->pkt_timebase),
		recording->lost_frames);
}

static void
accept_frame(FvwRecording *recording)
{
	FvwVideoFacts *facts = recording->facts;
	const AVFrame *frame = recording->frame;
	int64_t serial = SERIAL_OF(frame);

	/* A decoder that does not pass the serial on gives its frames in order. */
	if ((serial <= 0 || serial > recording->serial) && recording->pending_count > 0)
		serial = recording->pending[0].serial;
	settle_pending(recording, frame, serial);
	if (frame->decode_error_flags || (frame->flags & AV_FRAME_FLAG_CORRUPT))
		note_damage(recording, serial, recording->timeline.time);

	facts->time = time_of_frame(recording);
	facts->starts_scene = fvw_starts_scene(&recording->cuts, frame) ||
						  (recording->is_damaged && !recording->was_damaged);
	facts->frames++;
	if (recording->is_damaged)
		name_span(recording, fmin(recording->damage_start, facts->time), facts->time);
	if (FVW_IS_KEY(frame) && serial > recording->damaged_serial)
		recording->is_damaged = false;
	recording->was_damaged = recording->is_damaged;
	recording->lost_frames = 0;
	recording->orientation = fvw_frame_orientation(frame, recording->orientation);
}

static void
finish(FvwRecording *recording)
{
	const FvwTimeline *timeline = &recording->timeline;

	while (recording->pending_count > 0)
		write_off(recording);
	if (fvw_packets_peek(&recording->packets, 0) != NULL)
		recording->packets.ends_badly = true;

	double end = timeline->time +
				 (double) (recording->lost_frames + (timeline->frames > 0)) * timeline->period;

	if (recording->lost_frames > 0 && !recording->facts->times_are_counted)
		end = fmax(end, recording->last_stamp - timeline->origin + timeline->period);
	if (recording->is_damaged)
		name_span(recording, recording->damage_start, end);
	recording->end = fvw_account_for_recording(timeline, end, recording->facts);
	recording->is_finished = true;
}

bool
fvw_recording_next(FvwRecording *recording)
{
	FvwComplaints *complaints = &recording->container.complaints;

	if (recording->decoder == NULL)
		recording->end += fmax((double) recording->container.format->duration / AV_TIME_BASE, 0);
	for (int failures = 0; recording->decoder != NULL && !recording->is_finished;)
	{
		int error = avcodec_receive_frame(recording->decoder, recording->frame);

		if (complaints->from_decoder ||
			(error < 0 && error != AVERROR(EAGAIN) && error != AVERROR_EOF))
			note_damage(recording, recording->serial, recording->timeline.time);
		complaints->from_decoder = false;
		if (error >= 0)
		{
			accept_frame(recording);
			return true;
		}
		if (error == AVERROR_EOF || failures > MOST_FAILURES)
			finish(recording);
		else
			failures = feed_decoder(recording) ? 0 : failures + 1;
	}
	return false;
}

bool
fvw_recording_picture(FvwRecording *recording, FvwImage *picture)
{
	if (fvw_frame_picture(recording->container.format, recording->packets.stream, recording->frame,
			recording->orientation, picture))
		return true;
	name_span(recording, recording->facts->time, recording->facts->time);
	return false;
}

double
fvw_recording_progress(const FvwRecording *recording)
{
	return fmin((double) recording->packets.end_position / recording->container.extent.size, 1);
}

double
fvw_recording_close(FvwRecording *recording)
{
	double end = recording->end;

	while (recording->container.format != NULL &&
		   fvw_container_video(&recording->container, *recording->streams + 1) != NULL)
		++*recording->streams;
	sws_freeContext(recording->cuts.scaler);
	av_frame_free(&recording->frame);
	avcodec_free_context(&recording->decoder);
	av_parser_close(recording->parser);
	avcodec_free_context(&recording->parser_state);
	fvw_packets_free(&recording->packets);
	fvw_container_close(&recording->container);
	fvw_free(recording);
	return end;
}
