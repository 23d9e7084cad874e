/* A k-means vocabulary for each region of the face: sizing, training, storing and loading. */
#ifndef FACEVW_METHOD_REGIONS_H
#define FACEVW_METHOD_REGIONS_H

#include "feature/grid.h"
#include "method/method.h"
#include "vocabulary/kmeans.h"
#include "vocabulary/vectors.h"

#define FVW_MAX_VOCABULARY 512000

/* A vocabulary may be empty, if its region was blank in every training frame. */
typedef struct FvwRegions
{
	int words;
	int first_word[FVW_MAX_GRID * FVW_MAX_GRID]; /* counting over all regions */
	FvwVectors vocabularies[FVW_MAX_GRID * FVW_MAX_GRID];
} FvwRegions;

/* Raises an error unless the vocabulary is unset or gives each region at least so many words. */
extern void fvw_check_vocabulary(int vocabulary, int regions, int least);

/* Fills in the default if the grid is unset, and raises an error if it is out of range. */
extern void fvw_settle_grid(FvwSettings *settings);

/* For a method whose regions are fixed. */
extern void fvw_refuse_grid(const FvwSettings *settings);

/* The memory that fvw_region_train takes over all regions, the stored form included. */
extern size_t fvw_regions_bytes(int regions, int words, int dimensions);

/* Appends one region's vocabulary to the model, and returns the number of its words. */
extern int fvw_region_train(const FvwKmeans *job, FvwWriter *model);

extern void fvw_regions_load(FvwReader *model, int count, int dimensions, FvwRegions *regions);

#endif
