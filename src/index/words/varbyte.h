/* Decodes GIN's posting lists: differences, seven bits a byte, the high bit meaning "more". */
#ifndef FACEVW_INDEX_WORDS_VARBYTE_H
#define FACEVW_INDEX_WORDS_VARBYTE_H

#include "index/position.h"

/* The room that the positions need, for a list of up to BLCKSZ bytes. */
#define FVW_DECODED_CAPACITY (BLCKSZ + 32)

/* Writes first, then each position that the bytes encode, and returns their number. */
extern int fvw_decode_postings(
	FvwPosition first, const uint8 *bytes, int size, FvwPosition *positions);

#endif
