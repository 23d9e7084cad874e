/*
 * Descriptors for the methods that the two papers compare against.
 * To add one, write a file that fills in an FvwDescriptorKind and list it in descriptor.c.
 *
 * The stored form is a byte for the version, a byte for the kind, two for the number of vectors,
 * and the vectors. Numbers are little-endian. Any values are safe to compare.
 */
#ifndef FACEVW_PAPERS_DESCRIPTOR_H
#define FACEVW_PAPERS_DESCRIPTOR_H

#include "base/bytes.h"
#include "papers/shots.h"
#include "vocabulary/vectors.h"

/* The longest vector of a still. */
#define FVW_MAX_STILL_VALUES 256

typedef struct FvwDescriptor FvwDescriptor;

typedef struct FvwDescriptorKind
{
	const char *name;
	int number; /* stored, so never reused */
	int length; /* values in a vector */
	int most_vectors;

	/*
	 * A kind for tracks has vectors of bytes. summarise gets at least one shot, and returns the
	 * number of vectors that it wrote.
	 */
	int (*summarise)(const FvwShot *shots, int count, uint8_t *vectors);
	double (*similarity)(const FvwVectors *packed, const FvwDescriptor *other);

	/* A kind for stills has one vector of 16-bit values. describe gets it filled with zeros. */
	FvwChannels channels;
	void (*describe)(const FvwImage *image, int16_t *values);
	double (*distance)(const int16_t *left, const int16_t *right);
} FvwDescriptorKind;

struct FvwDescriptor
{
	const FvwDescriptorKind *kind;
	int count;
	const uint8_t *vectors;
};

extern const FvwDescriptorKind fvw_nn_kind;
extern const FvwDescriptorKind fvw_msm_kind;
extern const FvwDescriptorKind fvw_best_shot_kind;
extern const FvwDescriptorKind fvw_scalable_color_kind;
extern const FvwDescriptorKind fvw_edge_histogram_kind;
extern const FvwDescriptorKind fvw_dct_kind;
extern const FvwDescriptorKind fvw_tamura_kind;
extern const FvwDescriptorKind fvw_gabor_kind;

static inline bool
fvw_kind_is_for_tracks(const FvwDescriptorKind *kind)
{
	return kind->summarise != NULL;
}

/* An unknown name is an error. The name need not end in a zero. */
extern const FvwDescriptorKind *fvw_descriptor_kind_named(const char *name, size_t length);

/* Raises an error unless the bytes are a descriptor. The result points into them. */
extern FvwDescriptor fvw_descriptor_read(const uint8_t *bytes, size_t size);

/* One value. The index counts through all the vectors. */
extern int fvw_descriptor_value(const FvwDescriptor *descriptor, int index);

/* Appends a track's descriptor, which has no vectors if there are no shots. Sorts the shots. */
extern void fvw_describe_track(const FvwDescriptorKind *kind, FvwShots *shots, FvwWriter *stored);

/* Scales an image so that its longer side is side. The pixels are from fvw_alloc. */
extern FvwImage fvw_fitted_copy(const FvwImage *image, int side);

/* Appends the descriptor of an image with the kind's channels, or returns false if it is blank. */
extern bool fvw_describe_still(
	const FvwDescriptorKind *kind, const FvwImage *image, FvwWriter *stored);

/*
 * From 0 to 1, and 0 if either track has no vectors. packed holds the vectors of a track of the
 * same kind as other.
 */
extern double fvw_track_similarity(const FvwVectors *packed, const FvwDescriptor *other);

/* Both are of the same kind. */
extern double fvw_still_distance(const FvwDescriptor *left, const FvwDescriptor *right);

#endif
