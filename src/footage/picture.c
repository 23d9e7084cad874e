#include "footage/picture.h"

#include <libswscale/swscale.h>

#include "base/arithmetic.h"
#include "base/host.h"
#include "footage/tone_map.h"
#include "image/orientation.h"

/* The scaler's vector code may read and write past the last pixel. */
#define SLACK 256

#define WIDEST_PIXEL 4

/*
 * Recorders save space by storing every second column or row, and their own players know which
 * sizes mean that. These are the sizes that nothing else uses, with the shape of their pixels.
 */
static const struct
{
	int width;
	int height;
	double aspect;
} halved_modes[] = {
	{640, 720, 2},
	{944, 1080, 2},
	{960, 1080, 2},
	{960, 1088, 2},
	{1280, 1440, 2},
	{1280, 1944, 2},
	{1296, 1944, 2},
	{1344, 1520, 2},
	{1440, 1620, 2},
	{1920, 2160, 2},
	{352, 480, 2},
	{352, 576, 2},
	{640, 240, 0.5},
	{704, 240, 0.5},
	{704, 288, 0.5},
	{720, 240, 0.5},
	{720, 288, 0.5},
};

/* The matrix shows the point (x, y) at (m0 x + m3 y, m1 x + m4 y). */
static int
matrix_orientation(const void *matrix)
{
	const int32_t *m = matrix;

	if (llabs(m[0]) >= llabs(m[1]))
		return m[0] >= 0 ? (m[4] >= 0 ? 1 : 4) : (m[4] >= 0 ? 2 : 3);
	return m[1] > 0 ? (m[3] > 0 ? 5 : 6) : (m[3] > 0 ? 8 : 7);
}

static int
stream_orientation(const AVStream *stream)
{
#if LIBAVFORMAT_VERSION_INT >= AV_VERSION_INT(60, 15, 100)
	const AVPacketSideData *side = av_packet_side_data_get(stream->codecpar->coded_side_data,
		stream->codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
	const uint8_t *matrix = side != NULL ? side->data : NULL;
#else
	const uint8_t *matrix = av_stream_get_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, NULL);
#endif

	return matrix != NULL ? matrix_orientation(matrix) : FVW_UPRIGHT;
}

int
fvw_frame_orientation(const AVFrame *frame, int last)
{
	const AVFrameSideData *side = av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
	const AVDictionaryEntry *tag = av_dict_get(frame->metadata, "Orientation", NULL, 0);

	if (side != NULL)
		return matrix_orientation(side->data);
	if (tag != NULL)
		return fvw_clamp(strtol(tag->value, NULL, 10), 1, 8);
	return FVW_IS_KEY(frame) ? 0 : last;
}

static void
set_colours(struct SwsContext *scaler, const AVFrame *frame)
{
	int *from, *to, from_range, to_range, brightness, contrast, saturation;

	if (sws_getColorspaceDetails(
			scaler, &from, &from_range, &to, &to_range, &brightness, &contrast, &saturation) >= 0)
		sws_setColorspaceDetails(scaler, sws_getCoefficients(frame->colorspace),
			from_range || frame->color_range == AVCOL_RANGE_JPEG, to, to_range, brightness,
			contrast, saturation);
}

/* A pixel's width over its height. */
static double
pixel_aspect(AVFormatContext *format, AVStream *stream, AVFrame *frame)
{
	double stated = av_q2d(av_guess_sample_aspect_ratio(format, stream, frame));

	if (stated >= 1.0 / WIDEST_PIXEL && stated <= WIDEST_PIXEL)
		return stated;
	for (int i = 0; i < FVW_LENGTH(halved_modes) && !strstr(format->iformat->name, "_pipe"); i++)
		if (frame->width == halved_modes[i].width && frame->height == halved_modes[i].height)
			return halved_modes[i].aspect;
	return 1;
}

bool
fvw_frame_picture(
	AVFormatContext *format, AVStream *stream, AVFrame *frame, int orientation, FvwImage *picture)
{
	double aspect = pixel_aspect(format, stream, frame);
	int sample_size = fvw_is_hdr(frame) ? sizeof(uint16_t) : sizeof(uint8_t);
	/* The fields are moments apart, and together would comb whatever moves. */
	int row_step = FVW_IS_INTERLACED(frame) && frame->height >= 4 ? 2 : 1;
	int strides[AV_NUM_DATA_POINTERS];

	/* Stretching, unlike squeezing, loses no detail. */
	*picture = (FvwImage){NULL, lround(frame->width * fmax(aspect, 1)),
		lround(frame->height / fmin(aspect, 1)), FVW_RGB};
	if ((int64_t) picture->width * picture->height > FVW_MAX_IMAGE_PIXELS)
		return false;

	/* Not kept between frames: it would remember a colour range that the stream has left. */
	struct SwsContext *scaler =
		sws_getContext(frame->width, frame->height / row_step, frame->format, picture->width,
			picture->height, fvw_is_hdr(frame) ? AV_PIX_FMT_RGB48 : AV_PIX_FMT_RGB24,
			SWS_BICUBIC | SWS_ACCURATE_RND | SWS_BITEXACT | SWS_FULL_CHR_H_INT, NULL, NULL, NULL);

	if (scaler == NULL)
		return false;
	set_colours(scaler, frame);
	for (int plane = 0; plane < AV_NUM_DATA_POINTERS; plane++)
		strides[plane] = frame->linesize[plane] * row_step;

	size_t size = (size_t) picture->width * picture->height * FVW_RGB + SLACK;

	picture->pixels = fvw_alloc(size * sample_size);
	sws_scale(scaler, (const uint8_t *const *) frame->data, strides, 0, frame->height / row_step,
		(uint8_t *[4]){picture->pixels}, (int[4]){picture->width * FVW_RGB * sample_size});
	sws_freeContext(scaler);
	if (fvw_is_hdr(frame))
		fvw_tone_map(frame, picture->pixels, (size_t) picture->width * picture->height);
	fvw_image_turn_upright(picture, orientation != 0 ? orientation : stream_orientation(stream));
	picture->pixels = fvw_realloc(picture->pixels, size);
	return true;
}
