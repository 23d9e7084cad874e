/*
 * A signature holds a track's direction in each region, at one byte a value. It is a finer
 * description than words, and serves to re-rank the few tracks that the words have found.
 */
#ifndef FACEVW_METHOD_SIGNATURE_H
#define FACEVW_METHOD_SIGNATURE_H

#include <stdbool.h>

#include "base/bytes.h"

#define FVW_SIGNATURE_MAX_VALUES 2400

typedef struct FvwSignature
{
	int32_t tag;
	int regions;
	int dimensions;
	const int8_t *values; /* [regions][dimensions]; zeros where the region was blank */
} FvwSignature;

/* Appends the signature of vectors[regions][dimensions], of any scale. */
extern void fvw_signature_write(
	FvwWriter *stored, int32_t tag, const int64_t *vectors, int regions, int dimensions);

/* The result points into the bytes. */
extern FvwSignature fvw_signature_read(const uint8_t *bytes, size_t size);

extern bool fvw_signature_is_blank(const FvwSignature *signature);

/*
 * The mean of the regions' cosines, where a region that is blank in either counts as 0. Returns
 * false if one of the two is blank throughout.
 */
extern bool fvw_signature_similarity(
	const FvwSignature *left, const FvwSignature *right, double *similarity);

#endif
