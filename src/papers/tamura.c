/*
 * Tamura, Mori and Yamawaki's texture features (1978): coarseness, contrast and a histogram of
 * directions. As in LIRE, the distance compares the directions alone.
 */
#include "base/arithmetic.h"
#include "base/host.h"
#include "papers/descriptor.h"

#define LONGER_SIDE 64
#define LARGEST_WINDOW 16
#define DIRECTIONS 16
#define RADIANS_A_BIN 0.2

enum
{
	COARSENESS, /* in hundredths of a pixel */
	CONTRAST,   /* in hundredths of a grey level */
	FIRST_DIRECTION,
	VALUES = FIRST_DIRECTION + DIRECTIONS
};

/* The sum of the pixels above and to the left of each corner. */
typedef struct Sums
{
	int width;
	int height;
	int at[LONGER_SIDE + 1][LONGER_SIDE + 1];
} Sums;

static int
pixel(const FvwImage *image, int x, int y)
{
	return image->pixels[y * image->width + x];
}

/* The mean grey level of a square, or of the part of it that lies within the image. */
static double
window_mean(const Sums *sums, int left, int top, int size)
{
	int right = fvw_min(left + size, sums->width);
	int bottom = fvw_min(top + size, sums->height);

	left = fvw_max(left, 0);
	top = fvw_max(top, 0);
	return (double) (sums->at[bottom][right] - sums->at[bottom][left] - sums->at[top][right] +
					 sums->at[top][left]) /
		   ((right - left) * (bottom - top));
}

/* The size of the windows that differ most on opposite sides of a point; in a tie, the larger. */
static int
best_window(const Sums *sums, int x, int y)
{
	double greatest = 0;
	int best = 0;

	for (int size = 1; size <= LARGEST_WINDOW; size *= 2)
	{
		int left = x - size / 2;
		int top = y - size / 2;
		double across = window_mean(sums, x, top, size) - window_mean(sums, x - size, top, size);
		double down = window_mean(sums, left, y, size) - window_mean(sums, left, y - size, size);
		double difference = fmax(fabs(across), fabs(down));

		if (difference >= greatest)
		{
			greatest = difference;
			best = size;
		}
	}
	return best;
}

static double
coarseness(const FvwImage *image)
{
	Sums sums = {image->width, image->height};
	double total = 0;

	for (int y = 0; y < image->height; y++)
		for (int x = 0; x < image->width; x++)
			sums.at[y + 1][x + 1] =
				pixel(image, x, y) + sums.at[y][x + 1] + sums.at[y + 1][x] - sums.at[y][x];
	for (int y = 1; y < image->height; y++)
		for (int x = 1; x < image->width; x++)
			total += best_window(&sums, x, y);
	return total / ((image->width - 1) * (image->height - 1));
}

/* The standard deviation over the fourth root of the kurtosis. */
static double
contrast(const FvwImage *image)
{
	const uint8_t *pixels = image->pixels;
	int count = image->width * image->height;
	double mean = 0, second = 0, fourth = 0;

	for (int i = 0; i < count; i++)
		mean += pixels[i];
	mean /= count;
	for (int i = 0; i < count; i++)
	{
		double square = (pixels[i] - mean) * (pixels[i] - mean);

		second += square / count;
		fourth += square * square / count;
	}
	return fourth == 0 ? 0 : second / sqrt(sqrt(fourth));
}

/* Counts the pixels by the angle of Prewitt's gradient, clockwise from the right, up to pi. */
static void
count_directions(const FvwImage *image, int16_t *counts)
{
	for (int y = 1; y < image->height - 1; y++)
		for (int x = 1; x < image->width - 1; x++)
		{
			int across = 0, down = 0;

			for (int i = -1; i <= 1; i++)
			{
				across += pixel(image, x + 1, y + i) - pixel(image, x - 1, y + i);
				down += pixel(image, x + i, y + 1) - pixel(image, x + i, y - 1);
			}
			if (across != 0 || down != 0)
				counts[(int) (fmod(atan2(down, across) + M_PI, M_PI) / RADIANS_A_BIN)]++;
		}
}

static void
describe_texture(const FvwImage *image, int16_t *values)
{
	FvwImage small = fvw_fitted_copy(image, LONGER_SIDE);

	values[COARSENESS] = lround(100 * coarseness(&small));
	values[CONTRAST] = lround(100 * contrast(&small));
	count_directions(&small, values + FIRST_DIRECTION);
	fvw_free(small.pixels);
}

static double
texture_distance(const int16_t *left, const int16_t *right)
{
	double sum = 0;

	for (int i = FIRST_DIRECTION; i < VALUES; i++)
		sum += (double) (left[i] - right[i]) * (left[i] - right[i]);
	return sum;
}

const FvwDescriptorKind fvw_tamura_kind = {"tamura", 7, VALUES, 1, .channels = FVW_GREY,
	.describe = describe_texture, .distance = texture_distance};
