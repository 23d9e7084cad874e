/*
 * A table of byte vectors, laid out for comparing other vectors with all of them at once.
 *
 * All arithmetic is exact, so every instruction set gives the same answer.
 */
#ifndef FACEVW_VOCABULARY_VECTORS_H
#define FACEVW_VOCABULARY_VECTORS_H

#include <stddef.h>
#include <stdint.h>

/* Keeps every sum within 32 bits. */
#define FVW_MAX_DIMENSIONS 4096

typedef struct FvwVectors
{
	int count;
	int dimensions;
	int blocks;     /* groups of 16 vectors; the last is padded */
	int8_t *values; /* [block][dimension / 4][vector][dimension % 4], each less 128 */
	int32_t *norms; /* squared lengths; padding is further away than any vector */
	int32_t largest_norm;
	void *memory;
} FvwVectors;

typedef struct FvwNearest
{
	int32_t index;
	int32_t distance; /* Euclidean, squared */
} FvwNearest;

/* Vectors are padded with zeros to a multiple of four dimensions. */
static inline int
fvw_padded(int dimensions)
{
	return (dimensions + 3) & ~3;
}

/* rows holds count vectors, one after the other. dimensions is a multiple of four. */
extern FvwVectors fvw_vectors_pack(const uint8_t *rows, int count, int dimensions);
extern void fvw_vectors_free(FvwVectors *table);

/*
 * For each of count queries, stride bytes apart, the nearest vector of a table that is not empty.
 * Of equally near vectors the first wins. Many queries in one call are faster than one at a time.
 */
extern void fvw_vectors_nearest(
	const FvwVectors *table, const uint8_t *queries, size_t stride, int count, FvwNearest *nearest);

/* The wanted nearest vectors to one query, nearest first. Returns how many the table had. */
extern int fvw_vectors_ranked(
	const FvwVectors *table, const uint8_t *query, int wanted, FvwNearest *nearest);

/*
 * The dot products of one query with each vector less 128, which lets a table hold signed weights.
 * products has room for 16 * blocks values.
 */
extern void fvw_vectors_products(const FvwVectors *table, const uint8_t *query, int32_t *products);

#endif
