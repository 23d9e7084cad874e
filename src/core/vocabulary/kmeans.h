/*
 * Lloyd's k-means, which finds the words of a vocabulary. It starts with random points as centres.
 * Each round gives every point to its nearest centre, and then moves each centre to the mean of its
 * points. Points and centres are byte vectors and all arithmetic is in integers, so a seed fixes
 * the result on any machine.
 */
#ifndef FACEVW_VOCABULARY_KMEANS_H
#define FACEVW_VOCABULARY_KMEANS_H

#include <stddef.h>
#include <stdint.h>

/* Keeps a centre's sums within 32 bits. */
#define FVW_KMEANS_MAX_POINTS 16000000

typedef struct FvwKmeans
{
	const uint8_t *points; /* [count][dimensions] */
	int count;
	int dimensions; /* a multiple of four */
	int wanted;
	uint64_t seed;

	/* For reports of progress: this is run number `run`, from 0, of `runs` in all. */
	int run;
	int runs;
} FvwKmeans;

/*
 * Fills centres[wanted][dimensions] and returns how many it found, which is fewer than wanted if
 * there are too few distinct points: a centre is never invented.
 */
extern int fvw_kmeans(const FvwKmeans *job, uint8_t *centres);

/* The working memory that fvw_kmeans takes for each point, and for each centre. */
#define FVW_KMEANS_POINT_BYTES 8
extern size_t fvw_kmeans_centre_bytes(int dimensions);

#endif
