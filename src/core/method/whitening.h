/*
 * Whitening: for each patch of the face, a learned projection that keeps what tells people apart
 * and shrinks what changes between pictures of one person. whitening.c explains how it is learned.
 */
#ifndef FACEVW_METHOD_WHITENING_H
#define FACEVW_METHOD_WHITENING_H

#include "base/bytes.h"
#include "feature/patches.h"
#include "vocabulary/sample.h"

/* The dimensions are in order: the first tell people apart best. */
#define FVW_WHITENED_DIMENSIONS 64

#define FVW_WHITENING_MAX_FACES 20000

typedef struct FvwWhitening FvwWhitening;

/* The memory that training needs, whatever the size of the sample. */
extern size_t fvw_whitening_training_bytes(void);

/* Learns from a sample of aligned FvwFace records, and appends the result. */
extern void fvw_whitening_train(const FvwSample *faces, FvwWriter *model);

extern const FvwWhitening *fvw_whitening_load(FvwReader *model);

/* Projects one patch's descriptor to whitened[FVW_WHITENED_DIMENSIONS]. */
extern void fvw_whiten(
	const FvwWhitening *whitening, const FvwPatches *patches, int patch, int64_t *whitened);

#endif
