/*
 * The methods of Herrmann and Beyerer, "Fast Face Recognition by Using an Inverted Index".
 *
 * Each region of the grid has a k-means vocabulary of its own. A frame gives each region's nearest
 * word, and a track is the set of words that occur in any frame.
 */
#include <string.h>

#include "base/arithmetic.h"
#include "base/host.h"
#include "base/random.h"
#include "base/word.h"
#include "feature/grid.h"
#include "method/regions.h"
#include "method/signature.h"

#define LEAST_FRAMES 4
#define MOST_FRAMES 2000000
#define MOST_POINTS_A_WORD 256

/* pg_dump cannot write a value of 512 MB, and storing one takes several copies of it. */
#define MOST_MODEL_BYTES (256 * 1024 * 1024)

/* By default a word stands for about a dozen descriptors, up to the paper's smallest vocabulary. */
#define DEFAULT_POINTS_A_WORD 12
#define MOST_DEFAULT_WORDS 64000

/* Frames wait until there are so many, so that each vocabulary is read once for all of them. */
#define BATCH 64

/* A frame is described by its regions' descriptors, then a byte a region: 1 unless it is blank. */
typedef struct Layout
{
	const FvwGridFeature *feature;
	int grid;
	int regions;
	int vocabularies;
	int dimensions;
	size_t frame_size;
} Layout;

typedef struct Model
{
	Layout layout;
	FvwRegions regions;
} Model;

typedef struct Encoder
{
	const Model *model;
	bool *is_met;  /* for each word of the model */
	int64_t *sums; /* of the descriptors, for the signature */
	int64_t frames_added;
	int waiting;
	uint8_t frames[];
} Encoder;

static Layout
layout_of(const FvwSettings *settings)
{
	const FvwGridFeature *feature = settings->method->variant;
	int regions = settings->grid * settings->grid;
	int dimensions = feature->dimensions(settings->grid);

	return (Layout){feature, settings->grid, regions, settings->global_index ? 1 : regions,
		dimensions, regions * (dimensions + 1)};
}

static bool
region_is_used(const Layout *layout, const uint8_t *described, int region)
{
	return described[layout->regions * layout->dimensions + region];
}

/* Returns false if the whole frame is blank. */
static bool
describe(const Layout *layout, const FvwFrame *frame, uint8_t *described)
{
	uint8_t *used = described + layout->regions * layout->dimensions;
	FvwFace face;

	fvw_face_from_crop(&frame->image, &face);
	layout->feature->describe(&face, layout->grid, described);
	for (int region = 0; region < layout->regions; region++)
	{
		FvwSquare square = fvw_grid_region(layout->grid, region);

		used[region] = !fvw_face_is_blank(&face, square.left, square.top, square.size);
	}
	return memchr(used, true, layout->regions) != NULL;
}

static FvwTrainingPlan
grid_plan(FvwSettings *settings)
{
	fvw_settle_grid(settings);

	Layout layout = layout_of(settings);
	bool chosen = settings->vocabulary != FVW_UNSET;
	int words = (chosen ? settings->vocabulary : MOST_DEFAULT_WORDS) / layout.vocabularies;
	int points_a_frame = layout.regions / layout.vocabularies;
	int frames_for_words = (words + points_a_frame - 1) / points_a_frame;
	FvwTrainingPlan plan = {
		.record_size = layout.frame_size,
		.least_records = chosen ? fvw_max(frames_for_words, LEAST_FRAMES) : LEAST_FRAMES,
		.most_records = fvw_min((int64_t) frames_for_words * MOST_POINTS_A_WORD,
			fvw_min(MOST_FRAMES, FVW_KMEANS_MAX_POINTS / points_a_frame)),
		.bytes_per_record = points_a_frame * (layout.dimensions + FVW_KMEANS_POINT_BYTES),
	};

	fvw_check_vocabulary(settings->vocabulary, layout.vocabularies, 2);
	if (settings->vocabulary > MOST_MODEL_BYTES / layout.dimensions)
		fvw_fail(FVW_OVER_LIMIT, "A finer grid allows more words.",
			"vocabulary %d is over the limit of %d words for %s with a grid of %d",
			settings->vocabulary, MOST_MODEL_BYTES / layout.dimensions, settings->method->name,
			settings->grid);
	if (chosen)
		plan.fixed_bytes = fvw_regions_bytes(layout.vocabularies, words, layout.dimensions);
	else
		plan.bytes_per_record +=
			fvw_regions_bytes(layout.vocabularies, points_a_frame, layout.dimensions) /
			DEFAULT_POINTS_A_WORD;
	return plan;
}

static bool
grid_record(const FvwSettings *settings, const FvwFrame *frame, uint8_t *record)
{
	Layout layout = layout_of(settings);

	return describe(&layout, frame, record);
}

/* Copies out the descriptors from which a vocabulary learns, and returns their number. */
static int
gather_points(const Layout *layout, const FvwSample *sample, int vocabulary, uint8_t *points)
{
	size_t count = 0;

	for (int frame = 0; frame < sample->count; frame++)
	{
		const uint8_t *described = sample->entries[frame].record;

		fvw_check_cancel();
		for (int region = vocabulary; region < layout->regions; region += layout->vocabularies)
			if (region_is_used(layout, described, region))
				memcpy(points + count++ * layout->dimensions,
					described + region * layout->dimensions, layout->dimensions);
	}
	return (int) count;
}

static void
grid_train(FvwSettings *settings, const FvwSample *sample, FvwWriter *model)
{
	Layout layout = layout_of(settings);
	size_t most_points = (size_t) sample->count * (layout.regions / layout.vocabularies);
	uint8_t *points = fvw_alloc(most_points * layout.dimensions);
	FvwRandom random = {settings->seed};
	FvwKmeans job = {
		.points = points, .dimensions = layout.dimensions, .runs = layout.vocabularies};

	if (settings->vocabulary != FVW_UNSET)
		job.wanted = settings->vocabulary / layout.vocabularies;
	else
		job.wanted = fvw_clamp(most_points / DEFAULT_POINTS_A_WORD, fvw_square_root(most_points),
			MOST_DEFAULT_WORDS / layout.vocabularies);

	settings->vocabulary = 0;
	for (job.run = 0; job.run < job.runs; job.run++)
	{
		job.count = gather_points(&layout, sample, job.run, points);
		job.seed = fvw_random_bits(&random);
		settings->vocabulary += fvw_region_train(&job, model);
	}
	fvw_free(points);
}

static void *
grid_load(const FvwSettings *settings, FvwReader *stored)
{
	Model *model = fvw_alloc(sizeof(Model));

	model->layout = layout_of(settings);
	fvw_regions_load(stored, model->layout.vocabularies, model->layout.dimensions, &model->regions);
	return model;
}

static void *
grid_begin(const void *loaded)
{
	const Model *model = loaded;
	Encoder *encoder = fvw_alloc(sizeof(Encoder) + BATCH * model->layout.frame_size);

	encoder->model = model;
	encoder->is_met = fvw_alloc_zero(model->regions.words);
	encoder->sums =
		fvw_alloc_zero(model->layout.regions * model->layout.dimensions * sizeof(int64_t));
	encoder->frames_added = encoder->waiting = 0;
	return encoder;
}

static void
assign_waiting_frames(Encoder *encoder)
{
	const Layout *layout = &encoder->model->layout;

	for (int region = 0; region < layout->regions; region++)
	{
		int number = region % layout->vocabularies;
		const FvwVectors *vocabulary = &encoder->model->regions.vocabularies[number];
		bool *is_met = encoder->is_met + encoder->model->regions.first_word[number];
		FvwNearest nearest[BATCH];

		if (vocabulary->count == 0)
			continue;
		fvw_vectors_nearest(vocabulary, encoder->frames + region * layout->dimensions,
			layout->frame_size, encoder->waiting, nearest);
		for (int frame = 0; frame < encoder->waiting; frame++)
			if (region_is_used(layout, encoder->frames + frame * layout->frame_size, region))
				is_met[nearest[frame].index] = true;
	}
	encoder->waiting = 0;
}

static void
add_descriptor(int64_t *restrict sums, const uint8_t *restrict descriptor, int dimensions)
{
	for (int i = 0; i < dimensions; i++)
		sums[i] += descriptor[i];
}

static void
grid_add(void *state, const FvwFrame *frame)
{
	Encoder *encoder = state;
	const Layout *layout = &encoder->model->layout;
	uint8_t *described = encoder->frames + encoder->waiting * layout->frame_size;

	if (!describe(layout, frame, described))
		return;
	for (int region = 0; region < layout->regions; region++)
		if (region_is_used(layout, described, region))
			add_descriptor(encoder->sums + region * layout->dimensions,
				described + region * layout->dimensions, layout->dimensions);
	encoder->frames_added++;
	if (++encoder->waiting == BATCH)
		assign_waiting_frames(encoder);
}

static FvwWordList
grid_finish(void *state, FvwPurpose purpose)
{
	Encoder *encoder = state;
	const FvwRegions *regions = &encoder->model->regions;
	/* Each frame has met at most one word a region. */
	int64_t most = fvw_min(regions->words, encoder->frames_added * encoder->model->layout.regions);
	int32_t *words = fvw_alloc(most * sizeof(int32_t));
	int count = 0;

	assign_waiting_frames(encoder);
	for (int number = 0; number < encoder->model->layout.vocabularies; number++)
	{
		const bool *first = encoder->is_met + regions->first_word[number];
		const bool *end = first + regions->vocabularies[number].count;

		for (const bool *met = first; (met = memchr(met, true, end - met)) != NULL; met++)
			words[count++] = fvw_word(number, (int) (met - first));
	}
	return (FvwWordList){words, NULL, count};
}

/*
 * The signature holds each region's descriptor, summed over the frames, less the mean of its own
 * values. If that would be too long for a signature, neighbouring values are added in pairs.
 */
static void
grid_sign(void *state, int32_t tag, FvwWriter *stored)
{
	const Encoder *encoder = state;
	const Layout *layout = &encoder->model->layout;
	int merged = layout->regions * layout->dimensions > FVW_SIGNATURE_MAX_VALUES ? 2 : 1;
	int dimensions = layout->dimensions / merged;
	int64_t vectors[FVW_SIGNATURE_MAX_VALUES] = {0};

	for (int region = 0; region < layout->regions; region++)
	{
		const int64_t *sums = encoder->sums + region * layout->dimensions;
		int64_t *vector = vectors + region * dimensions;
		int64_t total = 0;

		for (int i = 0; i < layout->dimensions; i++)
		{
			vector[i / merged] += sums[i];
			total += sums[i];
		}
		for (int i = 0; i < dimensions; i++)
			vector[i] = vector[i] * dimensions - total;
	}
	fvw_signature_write(stored, tag, vectors, layout->regions, dimensions);
}

#define GRID_FUNCTIONS                                                                             \
	grid_plan, grid_record, grid_train, grid_load, grid_begin, grid_add, grid_finish, grid_sign

const FvwMethod fvw_lbp_method = {"lbp", 1, &fvw_lbp_feature, GRID_FUNCTIONS};
const FvwMethod fvw_ldp_method = {"ldp", 2, &fvw_ldp_feature, GRID_FUNCTIONS};
const FvwMethod fvw_intensity_method = {"intensity", 3, &fvw_intensity_feature, GRID_FUNCTIONS};
