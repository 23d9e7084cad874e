/* From high dynamic range to what an ordinary screen shows. */
#ifndef FACEVW_FOOTAGE_TONE_MAP_H
#define FACEVW_FOOTAGE_TONE_MAP_H

#include <libavutil/frame.h>
#include <stdbool.h>

extern bool fvw_is_hdr(const AVFrame *frame);

/* Replaces so many RGB pixels of 16 bits a sample, taken from such a frame, by ones of 8 bits. */
extern void fvw_tone_map(const AVFrame *frame, uint8_t *pixels, size_t count);

#endif
