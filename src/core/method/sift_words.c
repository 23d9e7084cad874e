#include "method/sift_words.h"

#include <string.h>

#include "base/arithmetic.h"
#include "base/host.h"
#include "base/random.h"
#include "base/word.h"
#include "feature/grid.h"
#include "feature/sift_detect.h"
#include "method/regions.h"

/* Only the keypoints of highest contrast count, so that no image wins by having more of them. */
#define KEYPOINTS_A_FRAME 64

#define LEAST_FRAMES 4
#define MOST_POINTS_A_WORD 256
#define DEFAULT_POINTS_A_WORD 12
#define MOST_DEFAULT_WORDS 16384

/* A probe's keypoint takes WORDS_A_CELL words from each cell within REACH of the image's side. */
#define REACH 0.05
#define WORDS_A_CELL 2

/* A word's weight falls from the greatest as exp(-(distance / softness)^2). */
#define GREATEST_WEIGHT 64
#define SOFTNESS 200.0

typedef struct Record
{
	uint8_t count;
	uint8_t cells[KEYPOINTS_A_FRAME];
	uint8_t descriptors[KEYPOINTS_A_FRAME][FVW_SIFT_DIMENSIONS];
} Record;

typedef struct Model
{
	int grid;
	FvwRegions cells;
} Model;

/* What a track's frames say about one word of the vocabulary. */
typedef struct Mark
{
	uint8_t stored : 1;
	uint8_t weight : 7; /* in a probe: the greatest that any keypoint gave it */
} Mark;

typedef struct Encoder
{
	const Model *model;
	Mark marks[];
} Encoder;

static int
grid_of(const FvwSettings *settings)
{
	return settings->global_index ? 1 : settings->grid;
}

/* The row or column that holds a position. */
static int
band_at(int grid, double position)
{
	return fvw_clamp((int) (position * grid), 0, grid - 1);
}

static int
cell_of(int grid, FvwPose pose)
{
	return band_at(grid, pose.y) * grid + band_at(grid, pose.x);
}

static FvwTrainingPlan
sift_plan(FvwSettings *settings)
{
	fvw_settle_grid(settings);

	int cells = grid_of(settings) * grid_of(settings);

	fvw_check_vocabulary(settings->vocabulary, cells, 2);

	bool chosen = settings->vocabulary != FVW_UNSET;
	int words = chosen ? settings->vocabulary : MOST_DEFAULT_WORDS;
	int frames_for_words = (words + KEYPOINTS_A_FRAME - 1) / KEYPOINTS_A_FRAME;

	return (FvwTrainingPlan){
		.record_size = sizeof(Record),
		.least_records = chosen ? fvw_max(frames_for_words, LEAST_FRAMES) : LEAST_FRAMES,
		.most_records = fvw_min(
			frames_for_words * MOST_POINTS_A_WORD, FVW_KMEANS_MAX_POINTS / KEYPOINTS_A_FRAME),
		.fixed_bytes = fvw_regions_bytes(cells, words / cells, FVW_SIFT_DIMENSIONS),
		.bytes_per_record = KEYPOINTS_A_FRAME * (FVW_SIFT_DIMENSIONS + FVW_KMEANS_POINT_BYTES),
	};
}

static bool
sift_record(const FvwSettings *settings, const FvwFrame *frame, uint8_t *bytes)
{
	Record *record = (Record *) bytes;
	FvwWriter stored = {0};
	FvwSift sift = fvw_sift_detect(&frame->image, FVW_SIFT_CONTRAST, &stored);

	record->count = fvw_min(sift.count, KEYPOINTS_A_FRAME);
	for (int i = 0; i < record->count; i++)
		record->cells[i] = cell_of(grid_of(settings), fvw_sift_pose(&sift, i));
	memcpy(record->descriptors, sift.descriptors, record->count * FVW_SIFT_DIMENSIONS);
	fvw_free(stored.bytes);
	return record->count > 0;
}

/* Copies out the descriptors of one cell, and returns their number. */
static int
gather_points(const FvwSample *sample, int cell, uint8_t *points)
{
	size_t count = 0;

	for (int frame = 0; frame < sample->count; frame++)
	{
		const Record *record = (const Record *) sample->entries[frame].record;

		fvw_check_cancel();
		for (int i = 0; i < record->count; i++)
			if (record->cells[i] == cell)
				memcpy(points + count++ * FVW_SIFT_DIMENSIONS, record->descriptors[i],
					FVW_SIFT_DIMENSIONS);
	}
	return (int) count;
}

static void
sift_train(FvwSettings *settings, const FvwSample *sample, FvwWriter *model)
{
	uint8_t *points = fvw_alloc((size_t) sample->count * KEYPOINTS_A_FRAME * FVW_SIFT_DIMENSIONS);
	int cells = grid_of(settings) * grid_of(settings);
	int chosen = settings->vocabulary;
	FvwRandom random = {settings->seed};
	FvwKmeans job = {.points = points, .dimensions = FVW_SIFT_DIMENSIONS, .runs = cells};

	settings->vocabulary = 0;
	for (job.run = 0; job.run < cells; job.run++)
	{
		job.count = gather_points(sample, job.run, points);
		job.seed = fvw_random_bits(&random);
		if (chosen != FVW_UNSET)
			job.wanted = chosen / cells;
		else
			job.wanted = fvw_clamp(job.count / DEFAULT_POINTS_A_WORD,
				fvw_square_root(job.count) + 1, MOST_DEFAULT_WORDS / cells);
		settings->vocabulary += fvw_region_train(&job, model);
	}
	fvw_free(points);
}

static void *
sift_load(const FvwSettings *settings, FvwReader *stored)
{
	Model *model = fvw_alloc_zero(sizeof(Model));

	model->grid = grid_of(settings);
	fvw_regions_load(stored, model->grid * model->grid, FVW_SIFT_DIMENSIONS, &model->cells);
	return model;
}

static void *
sift_begin(const void *loaded)
{
	const Model *model = loaded;
	Encoder *encoder = fvw_alloc_zero(sizeof(Encoder) + model->cells.words * sizeof(Mark));

	encoder->model = model;
	return encoder;
}

static void
mark_words(Encoder *encoder, int cell, bool own_cell, const uint8_t *descriptor)
{
	Mark *marks = encoder->marks + encoder->model->cells.first_word[cell];
	FvwNearest nearest[WORDS_A_CELL];
	int found = fvw_vectors_ranked(
		&encoder->model->cells.vocabularies[cell], descriptor, WORDS_A_CELL, nearest);

	if (own_cell && found > 0)
		marks[nearest[0].index].stored = true;
	for (int i = 0; i < found; i++)
	{
		Mark *mark = &marks[nearest[i].index];
		double weight = GREATEST_WEIGHT * exp(-nearest[i].distance / (SOFTNESS * SOFTNESS));

		mark->weight = fvw_max(mark->weight, (int) ceil(weight));
	}
}

static bool
is_within_reach(int grid, int cell, FvwPose pose)
{
	int column = cell % grid;
	int row = cell / grid;
	double across = fmax(fabs(pose.x * grid - (column + 0.5)) - 0.5, 0);
	double down = fmax(fabs(pose.y * grid - (row + 0.5)) - 0.5, 0);

	return across * across + down * down <= REACH * REACH * grid * grid;
}

void
fvw_sift_words_add(void *state, const FvwSift *sift)
{
	Encoder *encoder = state;
	int grid = encoder->model->grid;

	/* Cell by cell, so that each vocabulary is fetched from memory once. */
	for (int cell = 0; cell < grid * grid; cell++)
		for (int i = 0; i < fvw_min(sift->count, KEYPOINTS_A_FRAME); i++)
		{
			FvwPose pose = fvw_sift_pose(sift, i);

			fvw_check_cancel();
			if (is_within_reach(grid, cell, pose))
				mark_words(
					encoder, cell, cell == cell_of(grid, pose), fvw_sift_descriptor(sift, i));
		}
}

static void
sift_add(void *state, const FvwFrame *frame)
{
	FvwWriter stored = {0};
	FvwSift sift = fvw_sift_detect(&frame->image, FVW_SIFT_CONTRAST, &stored);

	fvw_sift_words_add(state, &sift);
	fvw_free(stored.bytes);
}

static FvwWordList
sift_finish(void *state, FvwPurpose purpose)
{
	const Encoder *encoder = state;
	const Model *model = encoder->model;
	int32_t *words = fvw_alloc(2 * sizeof(int32_t) * model->cells.words);
	int32_t *weights = words + model->cells.words;
	int count = 0;

	for (int cell = 0; cell < model->grid * model->grid; cell++)
		for (int i = 0; i < model->cells.vocabularies[cell].count; i++)
		{
			Mark mark = encoder->marks[model->cells.first_word[cell] + i];

			if (purpose == FVW_TO_STORE ? mark.stored : mark.weight > 0)
			{
				words[count] = fvw_word(cell, i);
				weights[count++] = mark.weight;
			}
		}
	return (FvwWordList){words, purpose == FVW_TO_STORE ? NULL : weights, count};
}

const FvwMethod fvw_sift_method = {.name = "sift",
	.number = 4,
	.plan = sift_plan,
	.record = sift_record,
	.train = sift_train,
	.load = sift_load,
	.begin = sift_begin,
	.add = sift_add,
	.finish = sift_finish};
