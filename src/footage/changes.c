/*
 * Pictures are compared by the means of blocks, which noise hardly moves. A block is so small that
 * the smallest face covers some wholly, and every changed block counts. The comparison is with the
 * last picture that had changed, so a slow change adds up until it counts.
 */
#include "footage/changes.h"

#include "base/arithmetic.h"
#include "base/host.h"

#define BLOCKS_ACROSS_A_FACE 2.5

/* The change that counts, in levels of 255. It is less in the dark, where faces have less contrast.
 */
#define LEAST_CHANGE 3
#define SHARE_OF_LEVEL 0.05

/* A camera's exposure drifts, which brightens or darkens all blocks by up to this factor. */
#define MOST_GAIN 1.25

/* The changed part gets a margin of so many blocks, and may be this share of the picture. */
#define MARGIN 6
#define LARGEST_PART 0.4

/* After so many pictures one counts as changed anyway, in case a face is fainter than that. */
#define MOST_UNCHANGED 15

/* Blocks at the right and bottom edges overlap their neighbours, so that all are whole. */
static float
block_level(const FvwFinderTask *task, int side, int column, int row)
{
	FvwBox region = task->area.region;
	int width = fvw_min(side, region.width), height = fvw_min(side, region.height);
	size_t left = region.left + fvw_min((int64_t) column * side, region.width - width);
	size_t top = region.top + fvw_min((int64_t) row * side, region.height - height);
	uint64_t sum = 0;

	for (size_t y = top; y < top + height; y++)
	{
		const uint8_t *values = task->pixels + 3 * (y * task->width + left);

		for (int i = 0; i < 3 * width; i++)
			sum += values[i];
	}
	return (float) ((double) sum / 3 / width / height);
}

static double
gain_between(const float *before, const float *after, int count)
{
	double total_before = 1, total_after = 1;

	for (int i = 0; i < count; i++)
	{
		total_before += before[i];
		total_after += after[i];
	}
	return fmin(fmax(total_after / total_before, 1 / MOST_GAIN), MOST_GAIN);
}

static FvwBox
changed_part(const FvwChanges *changes, const float *levels, FvwBox region, int side)
{
	int columns = changes->columns, count = columns * changes->rows;
	double gain = gain_between(changes->levels, levels, count);
	int64_t left = region.width, top = region.height, right = 0, bottom = 0;

	for (int i = 0; i < count; i++)
		if (fabs(levels[i] - gain * changes->levels[i]) > LEAST_CHANGE + SHARE_OF_LEVEL * levels[i])
		{
			int64_t column = i % columns, row = i / columns;

			left = fvw_clamp((column - MARGIN) * side, 0, left);
			top = fvw_clamp((row - MARGIN) * side, 0, top);
			right = fvw_clamp((column + 1 + MARGIN) * side, right, region.width);
			bottom = fvw_clamp((row + 1 + MARGIN) * side, bottom, region.height);
		}
	if (right == 0)
		return (FvwBox){0};
	return (FvwBox){region.left + left, region.top + top, right - left, bottom - top};
}

bool
fvw_has_changed(FvwChanges *changes, const FvwFinderTask *task, bool after_cut, FvwBox *part)
{
	FvwBox region = task->area.region;
	int side = (int) ceil(FVW_DETECTOR_FACE / task->area.scale / BLOCKS_ACROSS_A_FACE);
	int columns = (region.width + side - 1) / side, rows = (region.height + side - 1) / side;
	float *levels = fvw_alloc(sizeof(float) * columns * rows);

	for (int i = 0; i < columns * rows; i++)
		levels[i] = block_level(task, side, i % columns, i / columns);
	if (!after_cut && columns == changes->columns && rows == changes->rows &&
		changes->unchanged < MOST_UNCHANGED)
	{
		*part = changed_part(changes, levels, region, side);
		if ((double) part->width * part->height <= LARGEST_PART * region.width * region.height)
		{
			fvw_free(levels);
			changes->unchanged++;
			return false;
		}
	}
	fvw_free(changes->levels);
	*changes = (FvwChanges){levels, columns, rows};
	return true;
}
