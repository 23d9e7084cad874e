/*
 * Pictures are compared by the means of blocks, which noise hardly moves. A block is so small that
 * the smallest face covers some wholly, and one changed block is enough. The comparison is with the
 * last picture that had changed, so a slow change adds up until it counts.
 */
#include "footage/changes.h"

#include "base/arithmetic.h"
#include "base/host.h"

#define BLOCKS_ACROSS_A_FACE 2.5

/* The change that counts, in levels of 255. It is less in the dark, where faces have less contrast.
 */
#define LEAST_CHANGE 1.5
#define SHARE_OF_LEVEL 0.03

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

bool
fvw_has_changed(FvwChanges *changes, const FvwFinderTask *task)
{
	int side = (int) ceil(FVW_DETECTOR_FACE / task->area.scale / BLOCKS_ACROSS_A_FACE);
	int columns = (task->area.region.width + side - 1) / side;
	int rows = (task->area.region.height + side - 1) / side;
	float *levels = fvw_alloc(sizeof(float) * columns * rows);
	bool has_changed = columns != changes->columns || rows != changes->rows ||
					   changes->unchanged == MOST_UNCHANGED;

	for (int i = 0; i < columns * rows; i++)
	{
		levels[i] = block_level(task, side, i % columns, i / columns);
		has_changed = has_changed || fabsf(levels[i] - changes->levels[i]) >
										 LEAST_CHANGE + SHARE_OF_LEVEL * levels[i];
	}
	if (has_changed)
	{
		fvw_free(changes->levels);
		*changes = (FvwChanges){levels, columns, rows};
	}
	else
	{
		fvw_free(levels);
		changes->unchanged++;
	}
	return has_changed;
}
