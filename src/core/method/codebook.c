#include "method/codebook.h"

#include <string.h>

#include "base/arithmetic.h"
#include "base/host.h"
#include "feature/grid.h"

/* Raise this whenever the stored layout changes, or a frame would get other words. */
#define FORMAT_VERSION 1

#define MEGABYTE ((size_t) 1024 * 1024)

FvwTrainer
fvw_trainer_begin(FvwSettings settings, size_t memory_budget)
{
	FvwTrainingPlan plan = settings.method->plan(&settings);
	size_t record_bytes = fvw_sample_bytes(plan.record_size) + plan.bytes_per_record;
	size_t least = fvw_max(plan.least_records, plan.least_tracks * plan.records_a_track);
	size_t needed = plan.fixed_bytes + least * record_bytes;

	if (needed > memory_budget)
		fvw_fail(FVW_OVER_LIMIT, "Raise maintenance_work_mem, or ask for a smaller vocabulary.",
			"training needs %zu MB, but maintenance_work_mem is %zu MB",
			(needed + MEGABYTE - 1) / MEGABYTE, memory_budget / MEGABYTE);

	int limit = fvw_min((memory_budget - plan.fixed_bytes) / record_bytes, plan.most_records);

	return (FvwTrainer){settings, plan,
		fvw_sample_begin(plan.record_size, limit, plan.records_a_track, settings.seed),
		fvw_alloc(plan.record_size), memory_budget};
}

void
fvw_trainer_add(FvwTrainer *trainer, const FvwFrame *frame, FvwLabels labels)
{
	if (trainer->settings.method->input == FVW_EMBEDDINGS &&
		trainer->settings.dimensions == FVW_UNSET)
	{
		trainer->settings.dimensions = frame->dimensions;
		*trainer = fvw_trainer_begin(trainer->settings, trainer->memory_budget);
	}
	memset(trainer->record, 0, trainer->plan.record_size);
	if (trainer->settings.method->record(&trainer->settings, frame, trainer->record))
		fvw_sample_offer(&trainer->sample, trainer->record, labels);
}

static void
require_enough_data(const FvwSample *sample, const FvwTrainingPlan *plan)
{
	int tracks = 0;

	if (sample->count < plan->least_records)
		fvw_fail(FVW_BAD_DATA,
			"Train on more frames, or ask for a smaller vocabulary. NULL, blank and repeated "
			"frames do not count.",
			"too little training data: the number of frames is %d, and must be at least %d",
			sample->count, plan->least_records);

	for (int first = 0; first < sample->count; first = fvw_sample_track_end(sample, first))
		tracks++;
	if (tracks < plan->least_tracks)
		fvw_fail(FVW_BAD_DATA,
			"Train on more people. Leave out the column \"track\" if each frame is a photo of its "
			"own.",
			"too little training data: the number of tracks is %d, and must be at least %d", tracks,
			plan->least_tracks);
}

void
fvw_trainer_finish(FvwTrainer *trainer, FvwWriter *stored)
{
	FvwSettings *settings = &trainer->settings;

	fvw_sample_finish(&trainer->sample);
	require_enough_data(&trainer->sample, &trainer->plan);

	fvw_write_integer(stored, FORMAT_VERSION);
	fvw_write_integer(stored, settings->method->number);
	fvw_write_integer(stored, settings->seed);
	fvw_write_integer(stored, settings->grid);
	fvw_write_integer(stored, settings->global_index);
	if (settings->method->input == FVW_EMBEDDINGS)
		fvw_write_integer(stored, settings->dimensions);
	settings->method->train(settings, &trainer->sample, stored);
}

/* Whether a method has the option "grid". If it has, planning fills in a default. */
static bool
takes_grid(const FvwMethod *method)
{
	FvwSettings defaults = {method, .vocabulary = FVW_UNSET, .grid = FVW_UNSET, .dimensions = 1};

	method->plan(&defaults);
	return defaults.grid != FVW_UNSET;
}

FvwCodebook
fvw_codebook_open(FvwReader *stored)
{
	FvwCodebook codebook = {.settings = {.vocabulary = FVW_UNSET, .dimensions = FVW_UNSET}};
	FvwSettings *settings = &codebook.settings;

	fvw_read_version(stored, FORMAT_VERSION);
	settings->method = fvw_method_numbered(fvw_read_integer(stored, 1, UINT8_MAX));
	if (settings->method == NULL)
		fvw_refuse_later_format(stored);

	bool has_grid = takes_grid(settings->method);

	settings->seed = fvw_read_integer(stored, INT32_MIN, INT32_MAX);
	settings->grid = has_grid ? fvw_read_integer(stored, 1, FVW_MAX_GRID)
							  : fvw_read_integer(stored, FVW_UNSET, FVW_UNSET);
	settings->global_index = fvw_read_integer(stored, false, has_grid);
	if (settings->method->input == FVW_EMBEDDINGS)
		settings->dimensions = fvw_read_integer(stored, 1, FVW_MAX_EMBEDDING);
	codebook.model = settings->method->load(settings, stored);
	fvw_read_end(stored);
	return codebook;
}
