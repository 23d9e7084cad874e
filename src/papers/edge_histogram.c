/*
 * MPEG-7's Edge Histogram: in each of 4 x 4 parts of the image, the shares of small blocks that
 * hold an upright, level, 45 degree, 135 degree or undirected edge.
 */
#include <stdlib.h>

#include "base/arithmetic.h"
#include "papers/descriptor.h"

#define SIDE 4
#define PARTS (SIDE * SIDE)
#define TYPES 5
#define VALUES (PARTS * TYPES)
#define LEVELS 8
#define WANTED_BLOCKS 1100
#define GLOBAL_WEIGHT 5

/*
 * The standard's threshold is 11 levels of video luminance, which has 219 levels where grey has
 * 256.
 */
#define LEAST_STRENGTH (11.0 * 256 / 219)

/* The shares that the standard's three bits stand for, in ten-thousandths. */
#define WHOLE 10000
static const int16_t levels[TYPES][LEVELS] = {{109, 579, 995, 1448, 1956, 2605, 3580, 5301},
	{123, 699, 1259, 1823, 2434, 3146, 4117, 5643}, {42, 259, 469, 685, 933, 1235, 1615, 2290},
	{42, 259, 462, 672, 897, 1154, 1519, 2177}, {68, 517, 1087, 1663, 2242, 2857, 3564, 4510}};

/*
 * The groups of parts that the distance also compares, with one bit for each part: the four rows,
 * the four columns, the four corners and the middle.
 */
static const uint16_t groups[] = {0x000f, 0x00f0, 0x0f00, 0xf000, 0x1111, 0x2222, 0x4444, 0x8888,
	0x0033, 0x00cc, 0x3300, 0xcc00, 0x0660};

/* The filter that responds most to the block's four quarters, or TYPES if there is no edge. */
static int
edge_type(const FvwImage *image, int left, int top, int size)
{
	int half = size / 2;
	int sums[2][2] = {0};
	int strongest = 0;

	for (int y = 0; y < size; y++)
		for (int x = 0; x < size; x++)
			sums[y >= half][x >= half] += image->pixels[(top + y) * image->width + left + x];

	int falling = sums[0][0] - sums[1][1];
	int rising = sums[0][1] - sums[1][0];
	double strengths[TYPES] = {abs(falling - rising), abs(falling + rising), M_SQRT2 * abs(falling),
		M_SQRT2 * abs(rising), 2 * abs(sums[0][0] - sums[0][1] - sums[1][0] + sums[1][1])};

	for (int type = 1; type < TYPES; type++)
		if (strengths[type] > strengths[strongest])
			strongest = type;
	return strengths[strongest] < LEAST_STRENGTH * half * half ? TYPES : strongest;
}

static int16_t
nearest_level(const int16_t *choices, int count, int total)
{
	int level = 0;

	while (level < LEVELS - 1 && 2 * WHOLE * count > (choices[level] + choices[level + 1]) * total)
		level++;
	return choices[level];
}

static void
describe_edges(const FvwImage *image, int16_t *values)
{
	int size = fvw_max(fvw_square_root(image->width * image->height / WANTED_BLOCKS) / 2 * 2, 2);
	int counts[PARTS][TYPES + 1] = {0};
	int blocks[PARTS] = {0};

	for (int top = 0; top + size <= image->height; top += size)
		for (int left = 0; left + size <= image->width; left += size)
		{
			int part = top * SIDE / image->height * SIDE + left * SIDE / image->width;

			counts[part][edge_type(image, left, top, size)]++;
			blocks[part]++;
		}
	for (int part = 0; part < PARTS; part++)
		for (int type = 0; type < TYPES; type++)
			*values++ = nearest_level(levels[type], counts[part][type], blocks[part]);
}

/* The distance between the mean histograms of some parts. */
static double
group_distance(const int16_t *left, const int16_t *right, unsigned parts)
{
	int differences[TYPES] = {0};
	double sum = 0;

	for (unsigned rest = parts; rest != 0; rest &= rest - 1)
		for (int type = 0, first = __builtin_ctz(rest) * TYPES; type < TYPES; type++)
			differences[type] += left[first + type] - right[first + type];
	for (int type = 0; type < TYPES; type++)
		sum += abs(differences[type]);
	return sum / __builtin_popcount(parts);
}

static double
edge_distance(const int16_t *left, const int16_t *right)
{
	double sum = GLOBAL_WEIGHT * group_distance(left, right, UINT16_MAX);

	for (int i = 0; i < VALUES; i++)
		sum += abs(left[i] - right[i]);
	for (int i = 0; i < FVW_LENGTH(groups); i++)
		sum += group_distance(left, right, groups[i]);
	return sum / WHOLE;
}

const FvwDescriptorKind fvw_edge_histogram_kind = {"edge_histogram", 5, VALUES, 1,
	.channels = FVW_GREY, .describe = describe_edges, .distance = edge_distance};
