/* Synthetic face crops, which show nobody. */
#ifndef FACEVW_DEMO_PORTRAIT_H
#define FACEVW_DEMO_PORTRAIT_H

#include <stdint.h>

#define PORTRAIT_SIZE 96

typedef struct Portrait
{
	uint8_t pixels[PORTRAIT_SIZE][PORTRAIT_SIZE][3];
} Portrait;

#define FIGURE_WIDTH 144
#define FIGURE_HEIGHT 270

/* A cut-out. A pixel is its colour on black, and the share of the background that shows through. */
typedef struct Figure
{
	uint8_t pixels[FIGURE_HEIGHT][FIGURE_WIDTH][4];
} Figure;

/*
 * The person's seed decides features, skin and hair; the track's pose, light and background;
 * the frame's small movements and noise.
 */
extern void draw_portrait(
	uint64_t person_seed, uint64_t track_seed, uint64_t frame_seed, Portrait *portrait);

/* The same person from the waist up, in clothes that are the same in every track. */
extern void draw_figure(
	uint64_t person_seed, uint64_t track_seed, uint64_t frame_seed, Figure *figure);

#endif
