#include "vocabulary/word_set.h"

#include <stdlib.h>

#include "base/arithmetic.h"
#include "base/host.h"

#define FIRST_CAPACITY 256

FvwWordSet
fvw_word_set_begin(void)
{
	return (FvwWordSet){fvw_alloc(FIRST_CAPACITY * sizeof(int32_t)), 0, FIRST_CAPACITY};
}

static int
compare_words(const void *left, const void *right)
{
	return fvw_compare(*(const int32_t *) left, *(const int32_t *) right);
}

void
fvw_word_set_sort(FvwWordSet *set)
{
	int distinct = 0;

	qsort(set->words, set->count, sizeof(int32_t), compare_words);
	for (int i = 0; i < set->count; i++)
		if (distinct == 0 || set->words[i] != set->words[distinct - 1])
			set->words[distinct++] = set->words[i];
	set->count = distinct;
}

void
fvw_word_set_add(FvwWordSet *set, int32_t word)
{
	/* Successive frames mostly repeat a region's word. */
	if (set->count > 0 && set->words[set->count - 1] == word)
		return;

	if (set->count == set->capacity)
	{
		fvw_word_set_sort(set);
		if (set->count > set->capacity / 2)
		{
			set->words = fvw_realloc(set->words, 2 * set->capacity * sizeof(int32_t));
			set->capacity *= 2;
		}
	}
	set->words[set->count++] = word;
}
