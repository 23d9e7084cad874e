/*
 * A visual word is an integer. Its high bits give the region of the face, and its low bits the
 * word's place in that region's vocabulary. So a nose never matches an eye.
 */
#ifndef FACEVW_BASE_WORD_H
#define FACEVW_BASE_WORD_H

#include <stdint.h>

#define FVW_REGION_SHIFT 20

/* The most words that a stored track or a query may hold. */
#define FVW_MAX_WORDS 1000000

static inline int32_t
fvw_word(int region, int index)
{
	return region << FVW_REGION_SHIFT | index;
}

static inline int
fvw_word_region(int32_t word)
{
	return word >> FVW_REGION_SHIFT;
}

#endif
