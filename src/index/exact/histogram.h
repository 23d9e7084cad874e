/* Counts rows by their likely distance, to guess how far one must look for so many of them. */
#ifndef FACEVW_INDEX_EXACT_HISTOGRAM_H
#define FACEVW_INDEX_EXACT_HISTOGRAM_H

/* 128 bins for each power of two from 2^-16 to 4. */
#define FVW_HISTOGRAM_BINS (18 * 128)

typedef struct FvwHistogram
{
	uint64 wanted;
	uint64 total; /* of the bins up to the last */
	int last_bin; /* later bins are not needed to reach the wanted rows */
	uint32 bins[FVW_HISTOGRAM_BINS];
} FvwHistogram;

extern void fvw_histogram_reset(FvwHistogram *histogram, double wanted);

extern void fvw_histogram_add(
	FvwHistogram *histogram, const float *distances, int count, double over);

/* A distance within which the wanted rows lie, or infinity if there are not so many. */
extern double fvw_histogram_reach(const FvwHistogram *histogram);

/* The same for fewer rows. */
extern double fvw_histogram_reach_of(const FvwHistogram *histogram, double rows);

#endif
