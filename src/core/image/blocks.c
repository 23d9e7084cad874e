/*
 * Between two blocks lies a seam: a line at which the picture changes far more than just before and
 * after it. Any picture has a few. One of blocks has them at even distances over most of its
 * length.
 */
#include "image/blocks.h"

#include "base/arithmetic.h"
#include "base/host.h"

/* In squared differences. That leaves room for the noise of JPEG inside the blocks. */
#define SEAM_CONTRAST 4

#define LEAST_BLOCKS 4

/* Lines are compared at so many places at most, which keeps large crops cheap. */
#define MOST_SAMPLES 32

/* The squared differences between each line and the one before. Steps are in bytes. */
static void
measure_changes(
	const FvwImage *crop, int lines, size_t line_step, int length, size_t step, int32_t *changes)
{
	int stride = (length + MOST_SAMPLES - 1) / MOST_SAMPLES;

	for (int line = 1; line < lines; line++)
	{
		const uint8_t *own = crop->pixels + line * line_step, *before = own - line_step;
		int32_t sum = 0;

		for (size_t at = 0; at < length * step; at += stride * step)
			sum += (own[at] - before[at]) * (own[at] - before[at]);
		changes[line] = sum;
	}
}

/* Scaling the blocks once more may have spread a seam over two lines. */
static bool
is_seam(const int32_t *change)
{
	return change[0] > change[-1] && change[0] >= change[1] &&
		   change[0] > SEAM_CONTRAST *
						   fvw_max(fvw_min(change[-1], change[-2]), fvw_min(change[1], change[2]));
}

/* The number of blocks along one side, or 0. A factor that is not whole gives two sizes of block.
 */
static int
count_along(const int32_t *changes, int lines)
{
	int *of_size = fvw_alloc_zero((lines + 1) * sizeof(int));
	int blocks = 0, covered = 0;

	for (int line = 3, last = 0; line < lines - 2; line++)
		if (is_seam(changes + line))
		{
			of_size[line - last] += last > 0;
			last = line;
		}
	for (int size = 2; size < lines; size++)
	{
		int count = of_size[size] + of_size[size + 1], length = count * size + of_size[size + 1];

		if (count >= LEAST_BLOCKS && length > covered)
		{
			blocks = count;
			covered = length;
		}
	}
	fvw_free(of_size);
	if (covered == 0 || 2 * covered < lines)
		return 0;
	return (int) (((int64_t) lines * blocks + covered / 2) / covered);
}

bool
fvw_count_blocks(const FvwImage *crop, int *across, int *down)
{
	int32_t *changes = fvw_alloc(fvw_max(crop->width, crop->height) * sizeof(int32_t));

	measure_changes(crop, crop->height, crop->width, crop->width, 1, changes);
	*down = count_along(changes, crop->height);
	if (*down > 0)
		measure_changes(crop, crop->width, 1, crop->height, crop->width, changes);
	*across = *down > 0 ? count_along(changes, crop->width) : 0;
	fvw_free(changes);
	return *across > 0;
}
