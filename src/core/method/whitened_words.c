/*
 * The method "whitened", which is the default for images.
 *
 * Each frame is aligned (aligner.h) and cut into patches (feature/patches.h). Each patch is
 * whitened (whitening.h) and scaled to a fixed length, which leaves a direction. A track is the sum
 * of its frames' directions, patch by patch, and each sum gives a fixed number of words
 * (vocabulary/product_words.h). So one photo and a long track get equally many words.
 */
#include <string.h>

#include "base/arithmetic.h"
#include "base/host.h"
#include "base/word.h"
#include "image/quality.h"
#include "method/aligner.h"
#include "method/regions.h"
#include "method/signature.h"
#include "method/whitening.h"
#include "vocabulary/product_words.h"

#define LEAST_TRACKS 4
#define FRAMES_A_TRACK 8

/* Every frame's direction has this length, so that no odd frame outweighs the others. */
#define FRAME_LENGTH 4096

/* A probe asks each table for its nearest words: one for every this many words in the table. */
#define WORDS_A_PROBE 512

/*
 * Words are made from the first 32 whitened dimensions only. A word has few bits, and describes a
 * short vector better than a long one.
 */
static const FvwProductShape full_shape = {.dimensions = 32, .tables = 16, .directions = 16};

typedef struct Model
{
	const FvwAligner *aligner;
	const FvwWhitening *whitening;
	FvwProductShape shape;
	const FvwProductWords *code;
} Model;

typedef struct Encoder
{
	const Model *model;
	bool has_sharp_frame;
	int64_t sums[FVW_PATCHES][FVW_WHITENED_DIMENSIONS];
} Encoder;

static FvwTrainingPlan
whitened_plan(FvwSettings *settings)
{
	fvw_refuse_grid(settings);
	fvw_check_vocabulary(settings->vocabulary, FVW_PATCHES, 4);
	return (FvwTrainingPlan){.record_size = sizeof(FvwFace),
		.least_records = LEAST_TRACKS,
		.most_records = FVW_WHITENING_MAX_FACES,
		.records_a_track = FRAMES_A_TRACK,
		.least_tracks = LEAST_TRACKS,
		.fixed_bytes = fvw_whitening_training_bytes(),
		.bytes_per_record = FVW_ALIGNER_FACE_BYTES};
}

static bool
whitened_record(const FvwSettings *settings, const FvwFrame *frame, uint8_t *record)
{
	FvwFace *face = (FvwFace *) record;

	fvw_face_from_crop(&frame->image, face);
	return !fvw_face_is_wholly_blank(face);
}

static void
whitened_train(FvwSettings *settings, const FvwSample *sample, FvwWriter *model)
{
	FvwProductShape shape =
		settings->vocabulary == FVW_UNSET
			? full_shape
			: fvw_product_shape_within(full_shape, settings->vocabulary / FVW_PATCHES);

	settings->vocabulary = FVW_PATCHES * shape.tables * fvw_product_table_words(shape);
	fvw_write_integer(model, shape.tables);
	fvw_write_integer(model, shape.directions);
	fvw_aligner_train(sample, model);
	fvw_whitening_train(sample, model);
}

static void *
whitened_load(const FvwSettings *settings, FvwReader *stored)
{
	Model *model = fvw_alloc(sizeof(Model));

	model->shape = full_shape;
	model->shape.tables = fvw_read_integer(stored, 1, full_shape.tables);
	model->shape.directions = fvw_read_integer(stored, 1, full_shape.directions);
	model->code = fvw_product_words_make(model->shape, settings->seed);
	model->aligner = fvw_aligner_load(stored);
	model->whitening = fvw_whitening_load(stored);
	return model;
}

static void *
whitened_begin(const void *model)
{
	Encoder *encoder = fvw_alloc_zero(sizeof(Encoder));

	encoder->model = model;
	return encoder;
}

/*
 * Whether a frame counts. Blurred frames count only until a sharp one arrives, which then replaces
 * them. A track that is blurred throughout keeps its frames, since it could never be found
 * otherwise.
 */
static bool
admit_frame(Encoder *encoder, const FvwImage *crop, const FvwFace *face)
{
	if (fvw_face_is_wholly_blank(face))
		return false;
	if (fvw_crop_quality(crop, face).sharpness < FVW_LEAST_SHARPNESS)
		return !encoder->has_sharp_frame;
	if (!encoder->has_sharp_frame)
		memset(encoder->sums, 0, sizeof(encoder->sums));
	encoder->has_sharp_frame = true;
	return true;
}

static void
whitened_add(void *state, const FvwFrame *frame)
{
	Encoder *encoder = state;
	FvwPatches patches;
	FvwFace face;

	fvw_face_from_crop(&frame->image, &face);
	if (!admit_frame(encoder, &frame->image, &face))
		return;
	fvw_align(encoder->model->aligner, &face);
	fvw_patches_describe(&face, &patches);

	for (int patch = 0; patch < FVW_PATCHES; patch++)
	{
		int64_t direction[FVW_WHITENED_DIMENSIONS];

		if (!patches.used[patch])
			continue;
		fvw_whiten(encoder->model->whitening, &patches, patch, direction);
		fvw_set_length(direction, FVW_WHITENED_DIMENSIONS, FRAME_LENGTH);
		for (int i = 0; i < FVW_WHITENED_DIMENSIONS; i++)
			encoder->sums[patch][i] += direction[i];
	}
}

static FvwWordList
whitened_finish(void *state, FvwPurpose purpose)
{
	const Encoder *encoder = state;
	FvwProductShape shape = encoder->model->shape;
	int table_words = fvw_product_table_words(shape);
	int probes = purpose == FVW_TO_STORE ? 1 : fvw_max(table_words / WORDS_A_PROBE, 1);
	int patch_words = shape.tables * probes;
	int32_t *words = fvw_alloc(2 * FVW_PATCHES * patch_words * sizeof(int32_t));
	int32_t *weights = words + FVW_PATCHES * patch_words;
	int count = 0;

	for (int patch = 0; patch < FVW_PATCHES; patch++)
		if (fvw_product_words(
				encoder->model->code, encoder->sums[patch], probes, words + count, weights + count))
			for (int i = 0; i < patch_words; i++, count++)
				words[count] = fvw_word(patch, i / probes * table_words + words[count]);
	return (FvwWordList){words, weights, count};
}

static void
whitened_sign(void *state, int32_t tag, FvwWriter *stored)
{
	const Encoder *encoder = state;

	fvw_signature_write(
		stored, tag, (const int64_t *) encoder->sums, FVW_PATCHES, FVW_WHITENED_DIMENSIONS);
}

const FvwMethod fvw_whitened_method = {.name = "whitened",
	.number = 5,
	.plan = whitened_plan,
	.record = whitened_record,
	.train = whitened_train,
	.load = whitened_load,
	.begin = whitened_begin,
	.add = whitened_add,
	.finish = whitened_finish,
	.sign = whitened_sign};
