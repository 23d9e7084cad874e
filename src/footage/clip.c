#include "footage/clip.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/opt.h>
#include <libswscale/swscale.h>

#include "base/standalone.h"

#define TICKS_A_SECOND 90000

/* x264's scale; at 18 the loss is already hard to see. */
#define QUALITY "12"

struct FvwClip
{
	AVFormatContext *format;
	AVCodecContext *encoder;
	AVStream *stream;
	AVFrame *frame;
	AVPacket *packet;
	struct SwsContext *scaler;
	int64_t period;
};

static void
require(int result)
{
	if (result < 0)
		fvw_fail(FVW_BAD_DATA, NULL, "cannot write the clip: %s", av_err2str(result));
}

static AVCodecContext *
open_encoder(int width, int height, double frame_rate)
{
	const AVCodec *codec = avcodec_find_encoder(AV_CODEC_ID_H264);
	AVCodecContext *encoder = fvw_allocated(avcodec_alloc_context3(codec));

	require(codec != NULL ? 0 : AVERROR_ENCODER_NOT_FOUND);
	encoder->width = FFALIGN(width, 2);
	encoder->height = FFALIGN(height, 2);
	encoder->pix_fmt = AV_PIX_FMT_YUV420P;
	encoder->colorspace = AVCOL_SPC_SMPTE170M;
	encoder->time_base = (AVRational){1, TICKS_A_SECOND};
	encoder->framerate = av_d2q(frame_rate, TICKS_A_SECOND);
	encoder->max_b_frames = 0;
	encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
	av_opt_set(encoder->priv_data, "crf", QUALITY, 0);
	av_opt_set(encoder->priv_data, "preset", "veryfast", 0);
	require(avcodec_open2(encoder, codec, NULL));
	return encoder;
}

FvwClip *
fvw_clip_start(const char *path, int width, int height, double frame_rate)
{
	FvwClip *clip = fvw_alloc_zero(sizeof(FvwClip));
	/* Without the prefix, a name with a colon would choose a protocol. */
	char *url = fvw_allocated(av_asprintf("file:%s", path));

	/* The encoder would print its statistics. */
	av_log_set_level(AV_LOG_QUIET);
	clip->period = llround(TICKS_A_SECOND / frame_rate);
	clip->encoder = open_encoder(width, height, frame_rate);
	require(avformat_alloc_output_context2(&clip->format, NULL, "mp4", NULL));
	clip->stream = fvw_allocated(avformat_new_stream(clip->format, NULL));
	clip->stream->time_base = clip->encoder->time_base;
	require(avcodec_parameters_from_context(clip->stream->codecpar, clip->encoder));
	require(avio_open(&clip->format->pb, url, AVIO_FLAG_WRITE));
	require(avformat_write_header(clip->format, NULL));
	av_free(url);

	clip->packet = fvw_allocated(av_packet_alloc());
	clip->frame = fvw_allocated(av_frame_alloc());
	clip->frame->width = clip->encoder->width;
	clip->frame->height = clip->encoder->height;
	clip->frame->format = clip->encoder->pix_fmt;
	clip->frame->pts = -1;
	require(av_frame_get_buffer(clip->frame, 0));
	return clip;
}

static void
encode(FvwClip *clip, const AVFrame *frame)
{
	int result;

	require(avcodec_send_frame(clip->encoder, frame));
	while ((result = avcodec_receive_packet(clip->encoder, clip->packet)) >= 0)
	{
		clip->packet->duration = clip->period;
		av_packet_rescale_ts(clip->packet, clip->encoder->time_base, clip->stream->time_base);
		require(av_interleaved_write_frame(clip->format, clip->packet));
	}
	if (result != AVERROR(EAGAIN) && result != AVERROR_EOF)
		require(result);
}

void
fvw_clip_add(FvwClip *clip, const FvwImage *picture, double time)
{
	AVFrame *frame = clip->frame;

	clip->scaler = fvw_allocated(
		sws_getCachedContext(clip->scaler, picture->width, picture->height, AV_PIX_FMT_RGB24,
			frame->width, frame->height, frame->format, SWS_BICUBIC, NULL, NULL, NULL));
	require(av_frame_make_writable(frame));
	sws_scale(clip->scaler, (const uint8_t *[4]){picture->pixels},
		(int[4]){picture->width * FVW_RGB}, 0, picture->height, frame->data, frame->linesize);
	frame->pts = FFMAX(llround(time * TICKS_A_SECOND), frame->pts + 1);
	encode(clip, frame);
}

void
fvw_clip_finish(FvwClip *clip)
{
	encode(clip, NULL);
	require(av_write_trailer(clip->format));
	require(avio_closep(&clip->format->pb));
	avformat_free_context(clip->format);
	avcodec_free_context(&clip->encoder);
	av_frame_free(&clip->frame);
	av_packet_free(&clip->packet);
	sws_freeContext(clip->scaler);
	fvw_free(clip);
}
