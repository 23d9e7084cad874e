/* facewords: an integer array of a codebook's negative tag, then words in ascending order. */
#ifndef FACEVW_PG_WORDS_H
#define FACEVW_PG_WORDS_H

#include "utils/array.h"

#include "base/problem.h"

/* A view into an array. */
typedef struct FvwWords
{
	int32 tag;
	int count;
	const int32 *words;
} FvwWords;

/* The words must be ascending and unique. */
extern ArrayType *fvw_words_make(int32 tag, const int32 *words, int count);

/* Raises an error if the array is malformed. */
extern FvwWords fvw_words_read(ArrayType *array);

/* Whether the tag is negative, and the words are ascending, not negative and not too many. */
extern bool fvw_words_check(FvwWords words, FvwProblem *problem);

extern void fvw_require_same_codebook(int32 left_tag, int32 right_tag);

#endif
