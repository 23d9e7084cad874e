/*
 * Uniform local binary patterns (Ojala, Pietikäinen and Mäenpää, 2002).
 *
 * Each of a pixel's eight neighbours gives one bit: whether it is at least as bright. The 58 codes
 * whose ring of bits changes at most twice (spots, edges, corners) get a bin each; the rest share
 * one.
 */
#ifndef FACEVW_FEATURE_LBP_H
#define FACEVW_FEATURE_LBP_H

#include "feature/patterns.h"

/* 59, and an empty one to reach a multiple of four. */
#define FVW_LBP_BINS 60

/* Radii 1, 2 and 3. */
#define FVW_LBP_SCALES 3

/* The uniform codes, in ascending order. */
extern const FvwBins *fvw_lbp_bins(void);

/* Bit 0 of a code is the right-hand neighbour; the others follow clockwise. */
extern void fvw_lbp_patterns(const FvwFace *face, FvwPatterns scales[FVW_LBP_SCALES]);

#endif
