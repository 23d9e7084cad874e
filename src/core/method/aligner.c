#include "method/aligner.h"

#include <string.h>

#include "base/arithmetic.h"
#include "base/host.h"
#include "base/linear.h"
#include "base/random.h"
#include "feature/gradients.h"
#include "image/warp.h"
#include "vocabulary/scatter.h"

#define STAGES 4
#define EXAMPLES_A_STAGE 3000
#define MOST_EXAMPLES_A_FACE 20
#define RIDGE 0.3

/* The aligner corrects the motions before FVW_YAW: the two shifts, scale and turn. */
#define MOTIONS FVW_YAW

/* The 6 x 6 cells of 8 x 8 pixels that leave out the rim, where the background is. */
#define CELLS 6
#define FEATURES (CELLS * CELLS * FVW_DIRECTIONS)

/* Weights are in 1/65536ths. */
#define WEIGHT_ONE 65536

/* How far training moves an example. A face is corrected by at most twice this. */
static const int reach[MOTIONS] = {
	5 * FVW_SUBPIXELS, 5 * FVW_SUBPIXELS, 3 * FVW_SUBPIXELS, 3 * FVW_SUBPIXELS};

/* For each motion, a weight for each feature and then a constant. */
typedef struct Stage
{
	int32_t weights[MOTIONS][FEATURES + 1];
} Stage;

struct FvwAligner
{
	Stage stages[STAGES];
};

static void
describe(const FvwFace *face, uint8_t *features)
{
	FvwGradients gradients;

	fvw_gradients(face, &gradients);
	for (int cell = 0; cell < CELLS * CELLS; cell++)
	{
		int y = 2 + cell / CELLS * 2;
		int x = 2 + cell % CELLS * 2;
		int32_t strengths[FVW_DIRECTIONS];

		for (int i = 0; i < FVW_DIRECTIONS; i++)
			strengths[i] = gradients.cells[y][x][i] + gradients.cells[y][x + 1][i] +
						   gradients.cells[y + 1][x][i] + gradients.cells[y + 1][x + 1][i];
		fvw_gradient_shares(strengths, FVW_DIRECTIONS, 255, features + cell * FVW_DIRECTIONS);
	}
}

/* Adds one stage's correction to the warp. seen is the face after the warp so far. */
static void
correct(const Stage *stage, const FvwFace *seen, FvwWarp *warp)
{
	uint8_t features[FEATURES];

	describe(seen, features);
	for (int motion = 0; motion < MOTIONS; motion++)
	{
		int64_t moved = stage->weights[motion][FEATURES];

		for (int i = 0; i < FEATURES; i++)
			moved += (int64_t) stage->weights[motion][i] * (features[i] - 128);
		warp->motions[motion] =
			fvw_clamp(warp->motions[motion] - fvw_divide_rounded(moved, WEIGHT_ONE),
				-2 * reach[motion], 2 * reach[motion]);
	}
}

void
fvw_align(const FvwAligner *aligner, FvwFace *face)
{
	const FvwFace original = *face;
	FvwWarp warp = {0};

	for (int stage = 0; stage < STAGES; stage++)
	{
		correct(&aligner->stages[stage], face, &warp);
		fvw_face_warp(&original, &warp, face);
	}
}

/*
 * Moves a face at random, and mirrors it half the time. The example is a row of its features
 * followed by the motions that were added, each plus 128 to fit a byte.
 */
static void
add_example(FvwScatter *scatter, const FvwFace *face, FvwWarp warp, FvwRandom *random)
{
	bool mirror = fvw_random_below(random, 2);
	uint8_t example[FEATURES + MOTIONS];
	FvwFace moved;
	FvwFace mirrored;

	for (int motion = 0; motion < MOTIONS; motion++)
	{
		int added = (int) fvw_random_below(random, 2 * reach[motion] + 1) - reach[motion];
		bool reversed = mirror && (motion == FVW_ACROSS || motion == FVW_TURN);

		warp.motions[motion] += added;
		example[FEATURES + motion] = 128 + (reversed ? -added : added);
	}
	fvw_face_warp(face, &warp, &moved);
	if (mirror)
		fvw_face_mirror(&moved, &mirrored);
	describe(mirror ? &mirrored : &moved, example);
	fvw_scatter_add(scatter, example, NULL);
}

static int32_t
to_weight(double value)
{
	return (int32_t) lround(fmax(fmin(value * WEIGHT_ONE, INT32_MAX), -INT32_MAX));
}

/*
 * Ridge regression of the motions on the features. The examples' covariance holds both sides of the
 * normal equations: features by features, and motions by features.
 */
static void
fit_stage(FvwScatter *examples, Stage *stage)
{
	enum
	{
		ALL = FEATURES + MOTIONS
	};
	double *covariance = fvw_alloc(ALL * ALL * sizeof(double));
	double slopes[MOTIONS][FEATURES];
	double mean[ALL];

	fvw_scatter_finish(examples, covariance, mean);
	for (int motion = 0; motion < MOTIONS; motion++)
		memcpy(slopes[motion], covariance + (FEATURES + motion) * ALL, sizeof(slopes[motion]));
	for (int i = 0; i < FEATURES; i++)
		memmove(covariance + i * FEATURES, covariance + i * ALL, FEATURES * sizeof(double));
	fvw_add_ridge(covariance, FEATURES, RIDGE);
	fvw_solve(covariance, FEATURES, (double *) slopes, MOTIONS);

	for (int motion = 0; motion < MOTIONS; motion++)
	{
		double constant = mean[FEATURES + motion];

		for (int i = 0; i < FEATURES; i++)
		{
			stage->weights[motion][i] = to_weight(slopes[motion][i]);
			constant -= slopes[motion][i] * mean[i];
		}
		stage->weights[motion][FEATURES] = to_weight(constant);
	}
	fvw_free(covariance);
}

/*
 * Each face seeds its random numbers with its own hash, so that the order and the names of the
 * faces change nothing.
 */
static void
train_stage(const FvwSample *faces, const FvwWarp *warps, int number, Stage *stage)
{
	FvwScatter *examples = fvw_scatter_begin(FEATURES + MOTIONS);

	for (int i = 0; i < faces->count; i++)
	{
		FvwRandom random = {fvw_mix(faces->entries[i].hash + number)};
		int count = (EXAMPLES_A_STAGE + fvw_random_below(&random, faces->count)) / faces->count;

		for (int example = 0; example < fvw_min(count, MOST_EXAMPLES_A_FACE); example++)
			add_example(examples, (const FvwFace *) faces->entries[i].record, warps[i], &random);
	}
	fit_stage(examples, stage);
	fvw_free(examples);
}

void
fvw_aligner_train(const FvwSample *faces, FvwWriter *model)
{
	FvwWarp *warps = fvw_alloc_zero(faces->count * sizeof(FvwWarp));

	for (int number = 0; number < STAGES; number++)
	{
		Stage stage;

		fvw_report_progress("aligning, stage", number + 1, STAGES);
		train_stage(faces, warps, number, &stage);
		for (int motion = 0; motion < MOTIONS; motion++)
			for (int i = 0; i <= FEATURES; i++)
				fvw_write_integer(model, stage.weights[motion][i]);

		for (int i = 0; i < faces->count; i++)
		{
			FvwFace *face = (FvwFace *) faces->entries[i].record;
			FvwFace seen;

			fvw_check_cancel();
			fvw_face_warp(face, &warps[i], &seen);
			correct(&stage, &seen, &warps[i]);
			if (number == STAGES - 1)
			{
				fvw_face_warp(face, &warps[i], &seen);
				*face = seen;
			}
		}
	}
	fvw_free(warps);
}

const FvwAligner *
fvw_aligner_load(FvwReader *model)
{
	FvwAligner *aligner = fvw_alloc(sizeof(FvwAligner));

	for (Stage *stage = aligner->stages; stage < aligner->stages + STAGES; stage++)
		for (int motion = 0; motion < MOTIONS; motion++)
			for (int i = 0; i <= FEATURES; i++)
				stage->weights[motion][i] = fvw_read_integer(model, INT32_MIN, INT32_MAX);
	return aligner;
}
