#include "footage/view.h"

#include <math.h>
#include <stdlib.h>

#include "base/standalone.h"

/* Samples that lie further apart than this would alias, so they are taken from a smaller level. */
#define WIDEST_STEP 1.6

FvwView
fvw_view_aligning(const FvwPoint *landmarks, const FvwPoint *places)
{
	FvwPoint middle = 0, middle_place = 0, product = 0;
	double spread = 0;

	for (int i = 0; i < FVW_LANDMARKS; i++)
	{
		middle += landmarks[i] / FVW_LANDMARKS;
		middle_place += places[i] / FVW_LANDMARKS;
	}
	for (int i = 0; i < FVW_LANDMARKS; i++)
	{
		product += (places[i] - middle_place) * conj(landmarks[i] - middle);
		spread += pow(cabs(landmarks[i] - middle), 2);
	}

	FvwPoint across = product != 0 ? spread / product : 1;

	return (FvwView){middle - middle_place * across, across, across * I};
}

FvwView
fvw_view_mirrored(FvwView view, int width)
{
	return (FvwView){view.corner + width * view.across, -view.across, view.down};
}

static void
halve(const FvwLevel *from, FvwLevel *to)
{
	int width = from->width / 2, height = from->height / 2;
	size_t row = (size_t) 3 * from->width;
	uint8_t *out = fvw_allocated(malloc((size_t) 3 * width * height));

	*to = (FvwLevel){out, width, height};
	for (int y = 0; y < height; y++)
	{
		const uint8_t *in = from->pixels + 2 * y * row;

		for (int x = 0; x < width; x++, in += 6)
			for (int colour = 0; colour < 3; colour++)
				*out++ =
					(in[colour] + in[3 + colour] + in[row + colour] + in[row + 3 + colour] + 2) / 4;
	}
}

/* The two pixels between which a position lies, and the second one's share. */
typedef struct Between
{
	size_t first;
	size_t second;
	float share;
} Between;

static inline Between
between(double position, int size)
{
	double inside = position > 0 ? (position < size - 1 ? position : size - 1) : 0;
	int first = (int) inside;

	return (Between){first, first + (first < size - 1), (float) (inside - first)};
}

static inline float
blend(float first, float second, float share)
{
	return first + (second - first) * share;
}

static bool
is_plain_part(FvwView view, int width, int height, const FvwLevel *level)
{
	double left = creal(view.corner), top = cimag(view.corner);

	return view.across == 1 && view.down == I && left == floor(left) && top == floor(top) &&
		   left >= 0 && top >= 0 && left + width <= level->width && top + height <= level->height;
}

/* The usual case for a video's frames, which needs no blending. */
static void
copy_part(const FvwLevel *level, FvwPoint corner, int width, int height, int stride,
	float *const planes[3])
{
	for (size_t y = 0; y < height; y++)
	{
		const uint8_t *in = level->pixels + 3 * (((size_t) cimag(corner) + y) * level->width +
													(size_t) creal(corner));

		for (size_t x = 0; x < width; x++)
			for (int colour = 0; colour < 3; colour++)
				planes[colour][y * stride + x] = *in++;
	}
}

void
fvw_view_sample(
	FvwPyramid *pyramid, FvwView view, int width, int height, int stride, float *const planes[3])
{
	FvwLevel *level = pyramid->levels;

	for (; cabs(view.across) > WIDEST_STEP && level->width > 1 && level->height > 1 &&
		   level + 1 < pyramid->levels + FVW_PYRAMID_LEVELS;
		 level++)
	{
		if (level[1].pixels == NULL)
			halve(level, level + 1);
		view = (FvwView){view.corner / 2, view.across / 2, view.down / 2};
	}
	if (is_plain_part(view, width, height, level))
	{
		copy_part(level, view.corner, width, height, stride, planes);
		return;
	}

	const FvwLevel source = *level;

	for (int y = 0; y < height; y++)
	{
		FvwPoint point = fvw_view_point(view, 0.5 + (y + 0.5) * I) - (0.5 + 0.5 * I);

		for (int x = 0; x < width; x++, point += view.across)
		{
			Between column = between(creal(point), source.width);
			Between row = between(cimag(point), source.height);
			const uint8_t *upper = source.pixels + 3 * row.first * source.width;
			const uint8_t *lower = source.pixels + 3 * row.second * source.width;

			for (int colour = 0; colour < 3; colour++)
			{
				size_t left = 3 * column.first + colour, right = 3 * column.second + colour;

				planes[colour][y * stride + x] =
					blend(blend(upper[left], upper[right], column.share),
						blend(lower[left], lower[right], column.share), row.share);
			}
		}
	}
}

void
fvw_pyramid_free(FvwPyramid *pyramid)
{
	for (int level = 1; level < FVW_PYRAMID_LEVELS; level++)
		free((void *) pyramid->levels[level].pixels);
}
