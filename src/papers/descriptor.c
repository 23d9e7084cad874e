#include "papers/descriptor.h"

#include <string.h>

#include "base/arithmetic.h"
#include "base/host.h"
#include "image/resample.h"

#define VERSION 1
#define HEADER_SIZE 4

/*
 * A larger still is shrunk, which bounds the time. A thin one is widened until the features' blocks
 * fit in it.
 */
#define LONGEST_SIDE 1024
#define SHORTEST_SIDE 16

#define REMAKE_HINT "It may have been cut short or altered. Make it again from the images."

static const FvwDescriptorKind *const kinds[] = {&fvw_nn_kind, &fvw_msm_kind, &fvw_best_shot_kind,
	&fvw_scalable_color_kind, &fvw_edge_histogram_kind, &fvw_dct_kind, &fvw_tamura_kind,
	&fvw_gabor_kind};

const FvwDescriptorKind *
fvw_descriptor_kind_named(const char *name, size_t length)
{
	for (int i = 0; i < FVW_LENGTH(kinds); i++)
		if (strlen(kinds[i]->name) == length && memcmp(kinds[i]->name, name, length) == 0)
			return kinds[i];
	fvw_fail(FVW_BAD_ARGUMENT, "Call the function of one kind, such as facevw_gabor.",
		"no such kind of facedescriptor");
}

static const FvwDescriptorKind *
kind_numbered(int number)
{
	for (int i = 0; i < FVW_LENGTH(kinds); i++)
		if (kinds[i]->number == number)
			return kinds[i];
	fvw_fail(FVW_BAD_DATA, REMAKE_HINT, "malformed facedescriptor: unknown kind %d", number);
}

FvwDescriptor
fvw_descriptor_read(const uint8_t *bytes, size_t size)
{
	if (size < HEADER_SIZE)
		fvw_fail(FVW_BAD_DATA, REMAKE_HINT, "malformed facedescriptor: it has no header");
	if (bytes[0] != VERSION)
		fvw_fail(
			FVW_BAD_DATA, REMAKE_HINT, "malformed facedescriptor: unknown version %d", bytes[0]);

	const FvwDescriptorKind *kind = kind_numbered(bytes[1]);
	bool is_track = fvw_kind_is_for_tracks(kind);
	int count = bytes[2] | bytes[3] << 8;
	size_t expected = HEADER_SIZE + (size_t) count * kind->length * (is_track ? 1 : 2);

	if (count > kind->most_vectors || (count == 0 && !is_track))
		fvw_fail(FVW_BAD_DATA, REMAKE_HINT, "malformed facedescriptor: %s cannot have %d vectors",
			kind->name, count);
	if (size != expected)
		fvw_fail(FVW_BAD_DATA, REMAKE_HINT, "malformed facedescriptor: it has %zu bytes, not %zu",
			size, expected);
	return (FvwDescriptor){kind, count, bytes + HEADER_SIZE};
}

static inline int16_t
still_value(const FvwDescriptor *descriptor, int index)
{
	return (int16_t) (descriptor->vectors[2 * index] | descriptor->vectors[2 * index + 1] << 8);
}

int
fvw_descriptor_value(const FvwDescriptor *descriptor, int index)
{
	return fvw_kind_is_for_tracks(descriptor->kind) ? descriptor->vectors[index]
													: still_value(descriptor, index);
}

static void
write_header(FvwWriter *stored, const FvwDescriptorKind *kind, int count)
{
	fvw_write_bytes(stored, (uint8_t[]){VERSION, kind->number, count, count >> 8}, HEADER_SIZE);
}

void
fvw_describe_track(const FvwDescriptorKind *kind, FvwShots *shots, FvwWriter *stored)
{
	fvw_shots_sort(shots);

	uint8_t *vectors = fvw_alloc(fvw_min(shots->count, kind->most_vectors) * kind->length);
	int count = shots->count == 0 ? 0 : kind->summarise(shots->shots, shots->count, vectors);

	write_header(stored, kind, count);
	fvw_write_bytes(stored, vectors, (size_t) count * kind->length);
	fvw_free(vectors);
}

static bool
is_blank(const FvwImage *image)
{
	uint8_t small[FVW_FACE_SIZE][FVW_FACE_SIZE * FVW_RGB];
	const uint8_t *next = (const uint8_t *) small;
	FvwFace planes[FVW_RGB];

	fvw_image_resample(image, FVW_FACE_SIZE, FVW_FACE_SIZE, (uint8_t *) small);
	for (int y = 0; y < FVW_FACE_SIZE; y++)
		for (int x = 0; x < FVW_FACE_SIZE; x++)
			for (int channel = 0; channel < image->channels; channel++)
				planes[channel].pixels[y][x] = *next++;
	for (int channel = 0; channel < image->channels; channel++)
		if (!fvw_face_is_wholly_blank(&planes[channel]))
			return false;
	return true;
}

FvwImage
fvw_fitted_copy(const FvwImage *image, int side)
{
	int64_t longest = fvw_max(image->width, image->height);
	FvwImage copy = *image;

	copy.width = fvw_max((int64_t) image->width * side / longest, SHORTEST_SIDE);
	copy.height = fvw_max((int64_t) image->height * side / longest, SHORTEST_SIDE);
	copy.pixels = fvw_alloc((size_t) copy.width * copy.height * copy.channels);
	fvw_image_resample(image, copy.width, copy.height, copy.pixels);
	return copy;
}

bool
fvw_describe_still(const FvwDescriptorKind *kind, const FvwImage *image, FvwWriter *stored)
{
	FvwImage bounded =
		fvw_fitted_copy(image, fvw_min(fvw_max(image->width, image->height), LONGEST_SIDE));
	bool usable = !is_blank(&bounded);

	if (usable)
	{
		int16_t values[FVW_MAX_STILL_VALUES] = {0};

		kind->describe(&bounded, values);
		write_header(stored, kind, 1);
		for (int i = 0; i < kind->length; i++)
			fvw_write_bytes(stored, (uint8_t[]){values[i], (uint16_t) values[i] >> 8}, 2);
	}
	fvw_free(bounded.pixels);
	return usable;
}

double
fvw_track_similarity(const FvwVectors *packed, const FvwDescriptor *other)
{
	if (packed->count == 0 || other->count == 0)
		return 0;

	/* Rounding to bytes can take a score just past either end. */
	return fmin(fmax(other->kind->similarity(packed, other), 0), 1);
}

double
fvw_still_distance(const FvwDescriptor *left, const FvwDescriptor *right)
{
	int16_t values[2][FVW_MAX_STILL_VALUES];

	for (int i = 0; i < left->kind->length; i++)
	{
		values[0][i] = still_value(left, i);
		values[1][i] = still_value(right, i);
	}
	return left->kind->distance(values[0], values[1]);
}
