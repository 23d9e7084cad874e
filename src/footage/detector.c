/*
 * YuNet (Wu, Peng and Yu, 2023) finds faces of about 10 to 300 pixels. So a picture is scanned at
 * several scales, down to one at which a face that fills it is in that range. A large pass runs in
 * tiles, which bounds memory.
 *
 * Each face then gets a second look: upright, at a size that suits the network, and also mirrored.
 * That steadies the landmarks, on which recognition depends, and gives a second opinion on whether
 * it is a face at all.
 */
#include "footage/detector.h"

#include <stdlib.h>

#include "base/arithmetic.h"
#include "base/standalone.h"

/* The network gives a grid for each stride: 8, 16 and 32 pixels. These are a grid's planes. */
#define FINEST_STRIDE 8
#define COARSEST_STRIDE 32
enum
{
	CLASS_PLANE,
	OBJECT_PLANE,
	CENTRE_PLANES,
	SIZE_PLANES = 4,
	LANDMARK_PLANES = 6,
	PLANES = 16
};

/* A face that is too large for a tile's margin is whole in the next pass. */
#define TILE_SIDE 896
#define TILE_MARGIN 64

/* The next pass has half the scale if that costs no more pixels than this, and else a quarter. */
#define CHEAP_PASS 100e3
#define SHORTEST_PASS_SIDE 48

#define LOOK_SIDE 128
#define LOOK_FACE 64

#define LEAST_SCORE 0.5
#define LEAST_LOOK_SCORE 0.05

/* A face is kept if its area is nearly that of a square as wide as was asked. */
#define SIZE_TOLERANCE 0.9

/*
 * The network also sees some faces that lie on their side, with a lower score and wrong landmarks.
 * So a photo is tried in the other three turns unless it has a face of CLEAR_SCORE.
 */
#define CLEAR_SCORE 0.88
#define LEAST_TURNED_SCORE 0.82
#define TURNED_HANDICAP 0.04
#define TURN_TRIAL_PIXELS 1e6

/* Two boxes are one face if they share so much of their union, or of the smaller one. */
#define SHARED_UNION 0.3
#define SHARED_SMALLER 0.8

typedef struct Detection
{
	const FvwNetwork *network;
	FvwPyramid *picture;
	const FvwSearchArea *area;
} Detection;

static void
append(FvwOutlines *list, FvwOutline face)
{
	if (list->count == list->room)
	{
		list->room = 2 * list->room + 16;
		list->items = fvw_allocated(realloc(list->items, list->room * sizeof(FvwOutline)));
	}
	list->items[list->count++] = face;
}

static double
sigmoid(double value)
{
	return 1 / (1 + exp(-value));
}

/* Offsets are from the cell, in strides, and sizes are logarithms. */
static FvwOutline
read_cell(const float *cell, size_t plane, FvwView grid, FvwPoint place, double score)
{
	FvwOutline face = {fvw_view_point(grid, place + cell[CENTRE_PLANES * plane] +
												cell[(CENTRE_PLANES + 1) * plane] * I),
		.score = score};
	FvwPoint across = expf(cell[SIZE_PLANES * plane]) * grid.across;
	FvwPoint down = expf(cell[(SIZE_PLANES + 1) * plane]) * grid.down;

	face.width = fabs(creal(across)) + fabs(creal(down));
	face.height = fabs(cimag(across)) + fabs(cimag(down));
	for (int i = 0; i < FVW_LANDMARKS; i++)
	{
		const float *offset = cell + (LANDMARK_PLANES + 2 * i) * plane;

		face.landmarks[i] = fvw_view_point(grid, place + offset[0] + offset[plane] * I);
	}
	return face;
}

/* Appends the cells inside core, a part of the view, that reach a score. */
static void
read_grid(const FvwOutput *output, int stride, int width, FvwView view, FvwBox core,
	double least_score, FvwOutlines *found)
{
	FvwView grid = {view.corner, view.across * stride, view.down * stride};
	size_t plane = output->count / PLANES;
	int columns = width / stride;

	for (int row = core.top / stride; row * stride < core.top + core.height; row++)
		for (int column = core.left / stride; column * stride < core.left + core.width; column++)
		{
			const float *cell = output->values + (size_t) row * columns + column;
			double score =
				sqrt(sigmoid(cell[CLASS_PLANE * plane]) * sigmoid(cell[OBJECT_PLANE * plane]));

			if (score >= least_score)
				append(found, read_cell(cell, plane, grid, column + row * I, score));
		}
}

static int
padded(int side)
{
	return (side + COARSEST_STRIDE - 1) / COARSEST_STRIDE * COARSEST_STRIDE;
}

static void
run_on_view(const Detection *detection, FvwView view, int width, int height, FvwBox core,
	double least_score, FvwOutlines *found)
{
	size_t plane = (size_t) padded(width) * padded(height);
	/* The input's three planes, and a fourth that holds the much smaller outputs. */
	float *memory = fvw_allocated(calloc(4 * plane, sizeof(float))), *next = memory + 3 * plane;
	FvwOutput outputs[FVW_DETECTOR_OUTPUTS];
	FvwProblem problem;

	for (int i = 0, stride = FINEST_STRIDE; i < FVW_DETECTOR_OUTPUTS; i++, stride *= 2)
	{
		outputs[i] = (FvwOutput){next, plane / stride / stride * PLANES};
		next += outputs[i].count;
	}
	fvw_view_sample(detection->picture, view, width, height, padded(width),
		(float *[]){memory + 2 * plane, memory + plane, memory});
	if (!fvw_network_run(
			detection->network, memory, padded(width), padded(height), outputs, &problem))
		fvw_fail(problem.kind, NULL, "a face model failed: %s", problem.message);
	for (int i = 0; i < FVW_DETECTOR_OUTPUTS; i++)
		read_grid(&outputs[i], FINEST_STRIDE << i, padded(width), view, core, least_score, found);
	free(memory);
}

/* Divides a side into equal tiles, at multiples of the coarsest stride so that their grids agree.
 */
static int
tile_side(int side)
{
	int tiles = (side + TILE_SIDE - 1) / TILE_SIDE;

	return padded((side + tiles - 1) / tiles);
}

/* The part of a face that a tile's border leaves can score higher than the whole face does. */
static void
drop_cut_faces(FvwOutlines *found, int first, FvwView view, FvwBox tile, int width, int height)
{
	int kept = first;

	for (int i = first; i < found->count; i++)
	{
		const FvwOutline *face = &found->items[i];
		FvwPoint centre = (face->centre - view.corner) / view.across;
		double reach = fmax(face->width, face->height) / cabs(view.across) / 2 + FINEST_STRIDE;
		int right = tile.left + tile.width, bottom = tile.top + tile.height;

		if ((tile.left == 0 || creal(centre) - reach > tile.left) &&
			(tile.top == 0 || cimag(centre) - reach > tile.top) &&
			(right == width || creal(centre) + reach < right) &&
			(bottom == height || cimag(centre) + reach < bottom))
			found->items[kept++] = *face;
	}
	found->count = kept;
}

static void
run_pass(const Detection *detection, FvwView view, int width, int height, FvwOutlines *found)
{
	int tile_width = tile_side(width), tile_height = tile_side(height);

	for (int y = 0; y < height; y += tile_height)
		for (int x = 0; x < width; x += tile_width)
		{
			int left = fvw_max(x - TILE_MARGIN, 0), top = fvw_max(y - TILE_MARGIN, 0);
			FvwBox tile = {left, top, fvw_min(x + tile_width + TILE_MARGIN, width) - left,
				fvw_min(y + tile_height + TILE_MARGIN, height) - top};
			FvwBox core = {x - left, y - top, fvw_min(tile_width, width - x),
				fvw_min(tile_height, height - y)};
			int first = found->count;

			run_on_view(detection,
				(FvwView){fvw_view_point(view, left + top * I), view.across, view.down}, tile.width,
				tile.height, core, LEAST_SCORE, found);
			drop_cut_faces(found, first, view, tile, width, height);
		}
}

static void
run_passes(const Detection *detection, double scale, int quarter_turns, FvwOutlines *found)
{
	static const FvwPoint directions[] = {1, I, -1, -I};
	FvwBox region = detection->area->region;
	FvwPoint centre = region.left + region.width / 2.0 + (region.top + region.height / 2.0) * I;
	FvwPoint across = directions[quarter_turns];
	double width = quarter_turns % 2 == 0 ? region.width : region.height;
	double height = quarter_turns % 2 == 0 ? region.height : region.width;
	FvwPoint corner = centre - (width + height * I) / 2 * across;

	for (bool is_needed = true; is_needed;)
	{
		bool is_tiled = fmax(width, height) * scale > TILE_SIDE;

		run_pass(detection, (FvwView){corner, across / scale, across * I / scale},
			(int) ceil(width * scale), (int) ceil(height * scale), found);
		scale /= width * height * scale * scale / 4 <= CHEAP_PASS ? 2 : 4;
		is_needed = is_tiled || fmin(width, height) * scale >= SHORTEST_PASS_SIDE;
	}
}

static int
compare_scores(const void *left, const void *right)
{
	const FvwOutline *a = left, *b = right;

	if (a->score != b->score)
		return a->score > b->score ? -1 : 1;
	if (a->centre == b->centre)
		return (a->width > b->width) - (a->width < b->width);
	if (cimag(a->centre) != cimag(b->centre))
		return cimag(a->centre) < cimag(b->centre) ? -1 : 1;
	return creal(a->centre) < creal(b->centre) ? -1 : 1;
}

static double
shared_length(double distance, double a, double b)
{
	return fmax(0, fmin(fmin(a, b), (a + b) / 2 - fabs(distance)));
}

static bool
is_same_face(const FvwOutline *a, const FvwOutline *b)
{
	double a_area = a->width * a->height, b_area = b->width * b->height;
	double shared = shared_length(creal(a->centre - b->centre), a->width, b->width) *
					shared_length(cimag(a->centre - b->centre), a->height, b->height);

	return shared > SHARED_UNION * (a_area + b_area - shared) ||
		   shared > SHARED_SMALLER * fmin(a_area, b_area);
}

/* Sorts by score, and keeps the best box of each face if it is good and large enough. */
static void
keep_best(const Detection *detection, double least_score, FvwOutlines *found)
{
	int kept = 0;

	if (found->count > 1)
		qsort(found->items, found->count, sizeof(FvwOutline), compare_scores);
	for (int i = 0; i < found->count && found->items[i].score >= least_score; i++)
	{
		const FvwOutline *face = &found->items[i];
		bool is_new =
			sqrt(face->width * face->height) >= SIZE_TOLERANCE * detection->area->smallest_face;

		for (int better = 0; is_new && better < kept; better++)
			is_new = !is_same_face(face, &found->items[better]);
		if (is_new)
			found->items[kept++] = *face;
	}
	found->count = kept;
}

/* Gives the best score in a view of one face, and the mean landmarks of the cells that come near.
 */
static void
look(const Detection *detection, FvwView view, const FvwOutline *face, FvwOutline *seen)
{
	double size = fmax(face->width, face->height);
	FvwOutlines found = {NULL};
	int count = 0;

	run_on_view(detection, view, LOOK_SIDE, LOOK_SIDE, (FvwBox){0, 0, LOOK_SIDE, LOOK_SIDE},
		LEAST_LOOK_SCORE, &found);
	*seen = (FvwOutline){0};
	for (int i = 0; i < found.count; i++)
	{
		FvwOutline *cell = &found.items[i];

		if (cabs(cell->centre - face->centre) > 0.3 * size ||
			fmax(cell->width, cell->height) < 0.5 * size)
			cell->score = 0;
		seen->score = fmax(seen->score, cell->score);
	}
	for (int i = 0; i < found.count; i++)
		if (found.items[i].score > 0.9 * seen->score)
		{
			count++;
			for (int k = 0; k < FVW_LANDMARKS; k++)
				seen->landmarks[k] += (found.items[i].landmarks[k] - seen->landmarks[k]) / count;
		}
	free(found.items);
}

static void
look_again(const Detection *detection, FvwOutline *face)
{
	static const int in_mirror[FVW_LANDMARKS] = {1, 0, 2, 4, 3};
	FvwPoint *marks = face->landmarks;
	FvwPoint down = cexp(carg(marks[3] + marks[4] - marks[0] - marks[1]) * I) *
					fmax(face->width, face->height) / LOOK_FACE;
	FvwView view = {face->centre - LOOK_SIDE / 2.0 * (down - down * I), -down * I, down};
	FvwOutline plain, mirrored;

	look(detection, view, face, &plain);
	look(detection, fvw_view_mirrored(view, LOOK_SIDE), face, &mirrored);

	double total = plain.score + mirrored.score;

	for (int i = 0; total > 0 && i < FVW_LANDMARKS; i++)
		marks[i] =
			(plain.score * plain.landmarks[i] + mirrored.score * mirrored.landmarks[in_mirror[i]]) /
			total;
	face->score = (face->score + fmax(plain.score, mirrored.score)) / 2;
}

/* Replaces what has been found by the faces that are upright after so many quarter turns. */
static void
scan(const Detection *detection, double scale, int quarter_turns, FvwOutlines *found)
{
	found->count = 0;
	run_passes(detection, scale, quarter_turns, found);
	keep_best(detection, LEAST_SCORE, found);
	for (int i = 0; i < found->count; i++)
		look_again(detection, &found->items[i]);
	keep_best(detection, quarter_turns == 0 ? LEAST_SCORE : LEAST_TURNED_SCORE, found);
}

/* A large photo is scanned in full only in a turn in which a quick pass shows a face. */
static void
add_turned(const Detection *detection, FvwOutlines *faces)
{
	const FvwSearchArea *area = detection->area;
	double quick = sqrt(TURN_TRIAL_PIXELS / area->region.width / area->region.height);
	FvwOutlines turned = {NULL};

	for (int turns = 1; turns < 4; turns++)
	{
		scan(detection, fmin(quick, area->scale), turns, &turned);
		if (turned.count > 0 && quick < area->scale)
			scan(detection, area->scale, turns, &turned);
		for (int i = 0; i < turned.count; i++)
		{
			turned.items[i].score -= TURNED_HANDICAP;
			append(faces, turned.items[i]);
		}
	}
	free(turned.items);
	keep_best(detection, LEAST_SCORE, faces);
}

FvwOutlines
fvw_detect(const FvwNetwork *detector, FvwPyramid *picture, const FvwSearchArea *area)
{
	const Detection detection = {detector, picture, area};
	FvwOutlines faces = {NULL};

	scan(&detection, area->scale, 0, &faces);
	if (area->may_be_turned && !(faces.count > 0 && faces.items[0].score >= CLEAR_SCORE))
		add_turned(&detection, &faces);
	return faces;
}

FvwBox
fvw_outline_box(const FvwOutline *outline)
{
	return (FvwBox){lround(creal(outline->centre) - outline->width / 2),
		lround(cimag(outline->centre) - outline->height / 2), fvw_max(lround(outline->width), 1),
		fvw_max(lround(outline->height), 1)};
}
