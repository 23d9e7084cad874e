/*
 * The method "embedding", which turns the embeddings of any face model into words.
 *
 * A track is the mean direction of its frames. The mean of the training tracks is subtracted,
 * because all faces of one model point roughly the same way. Each table of product words
 * (vocabulary/product_words.h) then gives one word, and counts as a region.
 *
 * Only that mean is learned, so a codebook from a few faces serves for all others.
 */
#include "base/arithmetic.h"
#include "base/host.h"
#include "base/word.h"
#include "method/regions.h"
#include "method/signature.h"
#include "vocabulary/product_words.h"

#define FRAMES_A_TRACK 4
#define MOST_FRAMES 100000

/* Directions are integer vectors of this length. */
#define UNIT (1 << 20)

/*
 * The training mean is shrunk towards zero, as if this many further tracks were all zeros. If the
 * tracks showed one person, subtracting their plain mean would leave only noise of that person.
 */
#define IMAGINED_TRACKS 8

/*
 * How much of the training mean is subtracted. Words need all of it, or most tracks would share the
 * same few words. A signature ranks best with most of it.
 */
#define WORDS_CENTRING_PERCENT 100
#define SIGNATURE_CENTRING_PERCENT 75

#define TABLES 128
#define DIRECTIONS 64

/* A probe asks each table for its nearest words: one for every this many words in the table. */
#define WORDS_A_PROBE 1600

typedef struct Model
{
	FvwProductShape shape;
	const FvwProductWords *code;
	int32_t centre[];
} Model;

typedef struct Encoder
{
	const Model *model;
	int64_t sums[];
} Encoder;

/*
 * The embedding as integers of length UNIT. It is first scaled by a power of two, which is exact,
 * so the result does not depend on how a CPU rounds.
 */
static void
direction_of(const FvwFrame *frame, int64_t *direction)
{
	float largest = 0;
	int exponent;

	for (int i = 0; i < frame->dimensions; i++)
		largest = fabsf(frame->embedding[i]) > largest ? fabsf(frame->embedding[i]) : largest;
	frexpf(largest, &exponent);

	double scale = ldexp(1, 30 - exponent);

	for (int i = 0; i < frame->dimensions; i++)
		direction[i] = (int64_t) (frame->embedding[i] * scale);
	fvw_set_length(direction, frame->dimensions, UNIT);
}

static FvwTrainingPlan
embedding_plan(FvwSettings *settings)
{
	fvw_refuse_grid(settings);
	if (settings->vocabulary != FVW_UNSET && settings->vocabulary < 4)
		fvw_fail(FVW_BAD_ARGUMENT, "Leave it out to get the default.",
			"vocabulary must be at least 4, not %d", settings->vocabulary);
	return (FvwTrainingPlan){.record_size = fvw_max(settings->dimensions, 1) * sizeof(int32_t),
		.least_records = 1,
		.most_records = MOST_FRAMES,
		.records_a_track = FRAMES_A_TRACK};
}

static bool
embedding_record(const FvwSettings *settings, const FvwFrame *frame, uint8_t *record)
{
	int64_t direction[FVW_MAX_EMBEDDING];

	direction_of(frame, direction);
	for (int i = 0; i < frame->dimensions; i++)
		((int32_t *) record)[i] = (int32_t) direction[i];
	return true;
}

static void
embedding_train(FvwSettings *settings, const FvwSample *sample, FvwWriter *model)
{
	FvwProductShape shape = {settings->dimensions, TABLES, DIRECTIONS};
	int64_t sums[FVW_MAX_EMBEDDING] = {0};
	int tracks = 0;

	for (int first = 0, end; first < sample->count; first = end, tracks++)
	{
		int64_t track[FVW_MAX_EMBEDDING] = {0};

		fvw_check_cancel();
		end = fvw_sample_track_end(sample, first);
		for (int frame = first; frame < end; frame++)
			for (int i = 0; i < shape.dimensions; i++)
				track[i] += ((const int32_t *) sample->entries[frame].record)[i];
		fvw_set_length(track, shape.dimensions, UNIT);
		for (int i = 0; i < shape.dimensions; i++)
			sums[i] += track[i];
	}

	if (settings->vocabulary != FVW_UNSET)
		shape = fvw_product_shape_within(shape, settings->vocabulary);
	settings->vocabulary = shape.tables * fvw_product_table_words(shape);
	fvw_write_integer(model, shape.tables);
	fvw_write_integer(model, shape.directions);
	for (int i = 0; i < shape.dimensions; i++)
		fvw_write_integer(model, fvw_divide_rounded(sums[i], tracks + IMAGINED_TRACKS));
}

static void *
embedding_load(const FvwSettings *settings, FvwReader *stored)
{
	Model *model = fvw_alloc(sizeof(Model) + settings->dimensions * sizeof(int32_t));

	model->shape.dimensions = settings->dimensions;
	model->shape.tables = fvw_read_integer(stored, 1, TABLES);
	model->shape.directions = fvw_read_integer(stored, 1, DIRECTIONS);
	model->code = fvw_product_words_make(model->shape, settings->seed);
	for (int i = 0; i < settings->dimensions; i++)
		model->centre[i] = fvw_read_integer(stored, -UNIT, UNIT);
	return model;
}

static void *
embedding_begin(const void *loaded)
{
	const Model *model = loaded;
	Encoder *encoder = fvw_alloc_zero(sizeof(Encoder) + model->shape.dimensions * sizeof(int64_t));

	encoder->model = model;
	return encoder;
}

static void
embedding_add(void *state, const FvwFrame *frame)
{
	Encoder *encoder = state;
	int64_t direction[FVW_MAX_EMBEDDING];

	direction_of(frame, direction);
	for (int i = 0; i < frame->dimensions; i++)
		encoder->sums[i] += direction[i];
}

/* The track's direction less a percentage of the training mean; zeros if there were no frames. */
static void
centred_track(const Encoder *encoder, int percent, int64_t *vector)
{
	int dimensions = encoder->model->shape.dimensions;

	for (int i = 0; i < dimensions; i++)
		vector[i] = encoder->sums[i];
	if (fvw_set_length(vector, dimensions, UNIT))
		for (int i = 0; i < dimensions; i++)
			vector[i] -= encoder->model->centre[i] * percent / 100;
}

static FvwWordList
embedding_finish(void *state, FvwPurpose purpose)
{
	const Encoder *encoder = state;
	FvwProductShape shape = encoder->model->shape;
	int probes =
		purpose == FVW_TO_STORE ? 1 : fvw_max(fvw_product_table_words(shape) / WORDS_A_PROBE, 1);
	int count = shape.tables * probes;
	int32_t *words = fvw_alloc(2 * count * sizeof(int32_t));
	int64_t vector[FVW_MAX_EMBEDDING];

	centred_track(encoder, WORDS_CENTRING_PERCENT, vector);
	if (!fvw_product_words(encoder->model->code, vector, probes, words, words + count))
		count = 0;
	for (int i = 0; i < count; i++)
		words[i] = fvw_word(i / probes, words[i]);
	return (FvwWordList){words, words + count, count};
}

static void
embedding_sign(void *state, int32_t tag, FvwWriter *stored)
{
	const Encoder *encoder = state;
	int64_t vector[FVW_MAX_EMBEDDING];

	centred_track(encoder, SIGNATURE_CENTRING_PERCENT, vector);
	fvw_signature_write(stored, tag, vector, 1, encoder->model->shape.dimensions);
}

const FvwMethod fvw_embedding_method = {.name = "embedding",
	.number = 6,
	.input = FVW_EMBEDDINGS,
	.plan = embedding_plan,
	.record = embedding_record,
	.train = embedding_train,
	.load = embedding_load,
	.begin = embedding_begin,
	.add = embedding_add,
	.finish = embedding_finish,
	.sign = embedding_sign};
