/*
 * Product words turn a direction into words without any training. The method is cross-polytope
 * hashing (Andoni and others, 2015), with two hashes to a word.
 *
 * There are many tables, and each has two sets of random directions. From each set, take the
 * direction that lies nearest to the vector; a direction's opposite counts too. That pair is the
 * table's word. The smaller the angle between two vectors, the more tables give them the same word,
 * so the number of shared words measures the angle. A probe also takes each table's next best
 * pairs, weighted by how near they are.
 *
 * Nearness to all directions at once comes from rotating the vector at random, by sign changes and
 * Hadamard transforms. Each coordinate of the result is the nearness to one direction. So only a
 * seed is stored.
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

/*
 * The largest shape within the given one whose tables hold at most `words` words in all. words is
 * at least 4.
 */
extern FvwProductShape fvw_product_shape_within(FvwProductShape largest, int words);

extern const FvwProductWords *fvw_product_words_make(FvwProductShape shape, uint64_t seed);

/*
 * Fills indexes[tables][probes] with each table's best words in ascending order, and weights
 * likewise. A vector of zeros has no words; then it returns false. probes is at most directions^2.
 */
extern bool fvw_product_words(const FvwProductWords *code, const int64_t *vector, int probes,
	int32_t *indexes, int32_t *weights);

#endif
