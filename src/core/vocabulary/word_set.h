/* The distinct words of a track, in memory that grows with their number and not with the frames. */
#ifndef FACEVW_VOCABULARY_WORD_SET_H
#define FACEVW_VOCABULARY_WORD_SET_H

#include <stdint.h>

typedef struct FvwWordSet
{
	int32_t *words;
	int count;
	int capacity;
} FvwWordSet;

extern FvwWordSet fvw_word_set_begin(void);
extern void fvw_word_set_add(FvwWordSet *set, int32_t word);

/* After this, words holds count distinct words in ascending order. More may be added. */
extern void fvw_word_set_sort(FvwWordSet *set);

#endif
