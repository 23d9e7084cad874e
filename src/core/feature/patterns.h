/* LBP and LDP both give each pixel a pattern, and count the patterns in a region. They share this.
 */
#ifndef FACEVW_FEATURE_PATTERNS_H
#define FACEVW_FEATURE_PATTERNS_H

#include "feature/grid.h"

#define FVW_BORDER 3

/* A face with its edge pixels repeated outwards, so that every pixel has neighbours. */
typedef struct FvwBorderedFace
{
	uint8_t pixels[FVW_FACE_SIZE + 2 * FVW_BORDER][FVW_FACE_SIZE + 2 * FVW_BORDER];
} FvwBorderedFace;

/* Each pixel's pattern: a bit for each of eight directions. */
typedef struct FvwPatterns
{
	uint8_t codes[FVW_FACE_SIZE][FVW_FACE_SIZE];
} FvwPatterns;

#define FVW_MAX_BINS 64

/* The codes that have a bin each. All other codes share the bin that follows. */
typedef struct FvwBins
{
	int count;
	uint8_t codes[FVW_MAX_BINS];
} FvwBins;

extern void fvw_add_border(const FvwFace *face, FvwBorderedFace *bordered);

/* Counts a square's patterns over several layers, into bins->count + 1 counts. */
extern void fvw_count_patterns(const FvwPatterns *layers, int layer_count, FvwSquare square,
	const FvwBins *bins, uint16_t *counts);

/*
 * Turns counts into 255 * sqrt(count / total). The root makes Euclidean distance the Hellinger
 * distance, in which large bins do not drown small ones.
 */
extern void fvw_root_shares(const uint16_t *counts, int length, int total, uint8_t *shares);

#endif
