/*
 * For each patch, a projection that shrinks what varies within a person and keeps what varies
 * between tracks: a regularised generalised eigenproblem.
 *
 * What varies within a person is seen in a track's frames, in randomly warped and blurred copies of
 * them, and, where there are person labels, in one person's tracks.
 */
#ifndef FACEVW_METHOD_WHITENING_H
#define FACEVW_METHOD_WHITENING_H

#include "base/bytes.h"
#include "feature/patches.h"
#include "vocabulary/sample.h"

/* The most telling come first. */
#define FVW_WHITENED_DIMENSIONS 64

#define FVW_WHITENING_MAX_FACES 20000

typedef struct FvwWhitening FvwWhitening;

extern size_t fvw_whitening_training_bytes(void);

/* Learns from a sample of aligned FvwFace records, and appends the result. */
extern void fvw_whitening_train(const FvwSample *faces, FvwWriter *model);

extern const FvwWhitening *fvw_whitening_load(FvwReader *model);
extern void fvw_whiten(
	const FvwWhitening *whitening, const FvwPatches *patches, int patch, int64_t *whitened);

#endif
