/*
 * Decodes GIN's posting lists. A list holds its first position, and then the gap from each position
 * to the next. A gap takes seven bits of each byte, the lowest first. The high bit is set in all of
 * its bytes but the last.
 */
#ifndef FACEVW_INDEX_WORDS_VARBYTE_H
#define FACEVW_INDEX_WORDS_VARBYTE_H

#include "index/position.h"

/* A position less some origin. Twice as many of these fit a vector register. */
typedef uint32 FvwRelativePosition;

#define FVW_RELATIVE_SPAN ((uint32) 1 << 31)

/* The room that the positions need, for a list of up to BLCKSZ bytes. */
#define FVW_DECODED_CAPACITY (BLCKSZ + 32)

/*
 * Writes those of the list's positions that lie from the origin on and less than FVW_RELATIVE_SPAN
 * after it, and returns their number.
 */
extern int fvw_decode_postings(FvwPosition first, const uint8 *bytes, int size, FvwPosition origin,
	FvwRelativePosition *positions);

#endif
