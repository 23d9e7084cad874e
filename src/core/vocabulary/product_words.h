/*
 * Words that need no training: cross-polytope hashing (Andoni and others, 2015), in pairs.
 *
 * A table has two sets of random directions. Its word is the pair of directions, one from each
 * set and either way round, that lie nearest to the vector. Two vectors share a word the more often
 * the smaller their angle, so the hits over many tables measure the angle. A search also takes each
 * table's next best pairs, weighted by how near they are. The directions come from sign changes and
 * Hadamard transforms, so only a seed is stored.
 */
#ifndef FACEVW_VOCABULARY_PRODUCT_WORDS_H
#define FACEVW_VOCABULARY_PRODUCT_WORDS_H

#include <stdbool.h>
#include <stdint.h>

#define FVW_PRODUCT_MAX_DIMENSIONS 2048
#define FVW_PRODUCT_MAX_PROBES 32

typedef struct FvwProductShape
{
	int dimensions;
	int tables;
	int directions; /* in each set */
} FvwProductShape;

typedef struct FvwProductWords FvwProductWords;

static inline int
fvw_product_table_words(FvwProductShape shape)
{
	return 4 * shape.directions * shape.directions;
}

/* The largest shape within the given one that has at most so many words, which is 4 or more. */
extern FvwProductShape fvw_product_shape_within(FvwProductShape largest, int words);

extern const FvwProductWords *fvw_product_words_make(FvwProductShape shape, uint64_t seed);

/*
 * Fills indexes[tables][probes] with each table's best words in ascending order, and weights
 * likewise. A vector of zeros has no words; then it returns false. probes is at most directions^2.
 */
extern bool fvw_product_words(const FvwProductWords *code, const int64_t *vector, int probes,
	int32_t *indexes, int32_t *weights);

#endif
