/* Synthetic face crops, which show nobody. */
#ifndef FACEVW_DEMO_PORTRAIT_H
#define FACEVW_DEMO_PORTRAIT_H

#include <stdint.h>

#define PORTRAIT_SIZE 96

typedef struct Portrait
{
	uint8_t pixels[PORTRAIT_SIZE][PORTRAIT_SIZE][3];
} Portrait;

/*
 * The person's seed decides features, skin and hair; the track's pose, light and background;
 * the frame's small movements and noise.
 */
extern void draw_portrait(
	uint64_t person_seed, uint64_t track_seed, uint64_t frame_seed, Portrait *portrait);

#endif
