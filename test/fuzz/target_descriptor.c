/* A facedescriptor of each kind, compared with itself and with a true one. */
#include "../unit/faces.h"
#include "../unit/image_files.h"
#include "base/arithmetic.h"
#include "fuzz.h"
#include "papers/descriptor.h"

#define SHOTS 3

/* A track with more vectors is compared only with the true one, to keep runs short. */
#define FEW_VECTORS 20

static const FvwDescriptorKind *const kinds[] = {&fvw_nn_kind, &fvw_msm_kind, &fvw_best_shot_kind,
	&fvw_scalable_color_kind, &fvw_edge_histogram_kind, &fvw_dct_kind, &fvw_tamura_kind,
	&fvw_gabor_kind};

static FvwDescriptor genuine[FVW_LENGTH(kinds)];

static void
describe(const FvwDescriptorKind *kind, FvwWriter *stored)
{
	FvwImage picture = test_picture();
	FvwShots shots = fvw_shots_begin();

	picture.channels = kind->channels;
	for (int i = 0; i < SHOTS; i++)
	{
		FvwFace face = noise_face(i, 0, 255);

		fvw_shots_add(&shots, &face);
	}
	if (fvw_kind_is_for_tracks(kind))
		fvw_describe_track(kind, &shots, stored);
	else
		REQUIRE(fvw_describe_still(kind, &picture, stored));
}

static void
make_seeds(void)
{
	for (int i = 0; i < FVW_LENGTH(kinds); i++)
	{
		FvwWriter stored = {0};

		describe(kinds[i], &stored);
		genuine[i] = fvw_descriptor_read(stored.bytes, stored.size);
		fuzz_add_stretched_seed(&stored, 12);
		fuzz_add_stretched_seed(&stored, 1024);
	}
}

static void
compare(const FvwDescriptor *left, const FvwDescriptor *right)
{
	if (fvw_kind_is_for_tracks(left->kind))
	{
		FvwVectors packed = fvw_vectors_pack(left->vectors, left->count, left->kind->length);
		double similarity = fvw_track_similarity(&packed, right);

		REQUIRE(similarity >= 0 && similarity <= 1);
	}
	else
	{
		double distance = fvw_still_distance(left, right);

		REQUIRE(distance >= 0 && isfinite(distance));
	}
}

static void
run(FuzzInput input)
{
	FuzzInput stored = fuzz_stretch(input);
	FvwDescriptor descriptor = fvw_descriptor_read(stored.bytes, stored.size);

	if (descriptor.count > 0)
		fvw_descriptor_value(&descriptor, descriptor.count * descriptor.kind->length - 1);
	if (descriptor.count <= FEW_VECTORS)
		compare(&descriptor, &descriptor);
	for (int i = 0; i < FVW_LENGTH(kinds); i++)
		if (kinds[i] == descriptor.kind)
		{
			compare(&descriptor, &genuine[i]);
			compare(&genuine[i], &descriptor);
		}
}

const FuzzTarget fuzz_descriptor = {"descriptor", make_seeds, run};
