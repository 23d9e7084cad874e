/* From a decoded frame to the picture that a viewer would see. */
#ifndef FACEVW_FOOTAGE_PICTURE_H
#define FACEVW_FOOTAGE_PICTURE_H

#include <libavformat/avformat.h>

#include "image/image.h"

#ifdef AV_FRAME_FLAG_KEY
#define FVW_IS_KEY(frame) ((frame)->flags & AV_FRAME_FLAG_KEY)
#define FVW_IS_INTERLACED(frame) ((frame)->flags & AV_FRAME_FLAG_INTERLACED)
#else
#define FVW_IS_KEY(frame) ((frame)->key_frame)
#define FVW_IS_INTERLACED(frame) ((frame)->interlaced_frame)
#endif

/*
 * The orientation that a frame states, as EXIF numbers it, or 0. Takes every frame in turn, with
 * the last result: H.264 states it once, for all frames up to the next key frame.
 */
extern int fvw_frame_orientation(const AVFrame *frame, int last);

/*
 * Upright RGB with square pixels; of an interlaced frame, one field. An orientation of 0 stands for
 * the stream's. Returns false if the frame's size or pixel format is beyond conversion.
 */
extern bool fvw_frame_picture(
	AVFormatContext *format, AVStream *stream, AVFrame *frame, int orientation, FvwImage *picture);

#endif
