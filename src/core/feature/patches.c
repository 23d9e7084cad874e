#include "feature/patches.h"

#include <string.h>

#include "image/warp.h"

#define PATCH_SIZE 16
#define STRIDE 8
#define CELLS_A_SIDE (PATCH_SIZE / FVW_GRADIENT_CELL)

/* Twice LBP's 255, so that the gradients weigh about as much as its three histograms. */
#define GRADIENT_SCALE 510

/* What the left half of a face gives, before it is cut into patches. */
typedef struct Half
{
	uint16_t counts[FVW_PATCH_ROWS + 1][FVW_PATCH_COLUMNS + 1][FVW_LBP_SCALES * FVW_LBP_BINS];
	FvwGradients gradients;
} Half;

static void
measure_half(const FvwFace *face, Half *half)
{
	FvwPatterns scales[FVW_LBP_SCALES];

	fvw_lbp_patterns(face, scales);
	memset(half->counts, 0, sizeof(half->counts));
	for (int row = 0; row <= FVW_PATCH_ROWS; row++)
		for (int column = 0; column <= FVW_PATCH_COLUMNS; column++)
			for (int scale = 0; scale < FVW_LBP_SCALES; scale++)
				fvw_count_patterns(&scales[scale], 1,
					(FvwSquare){column * STRIDE, row * STRIDE, STRIDE}, fvw_lbp_bins(),
					half->counts[row][column] + scale * FVW_LBP_BINS);

	fvw_gradients(face, &half->gradients);
	fvw_gradients_smooth(&half->gradients);
}

static void
describe_patch(const Half *half, int row, int column, uint8_t *descriptor)
{
	uint16_t counts[FVW_LBP_SCALES * FVW_LBP_BINS];
	int32_t strengths[CELLS_A_SIDE][CELLS_A_SIDE * FVW_DIRECTIONS];

	for (int i = 0; i < FVW_LBP_SCALES * FVW_LBP_BINS; i++)
		counts[i] = half->counts[row][column][i] + half->counts[row][column + 1][i] +
					half->counts[row + 1][column][i] + half->counts[row + 1][column + 1][i];
	fvw_root_shares(counts, FVW_LBP_SCALES * FVW_LBP_BINS, PATCH_SIZE * PATCH_SIZE, descriptor);

	for (int y = 0; y < CELLS_A_SIDE; y++)
		memcpy(strengths[y], &half->gradients.cells[2 * row + y][2 * column], sizeof(strengths[y]));
	fvw_gradient_shares((const int32_t *) strengths, sizeof(strengths) / sizeof(int32_t),
		GRADIENT_SCALE, descriptor + FVW_LBP_SCALES * FVW_LBP_BINS);
}

static void
add_side(const FvwFace *face, FvwPatches *patches)
{
	Half half;

	measure_half(face, &half);
	for (int patch = 0; patch < FVW_PATCHES; patch++)
	{
		int row = patch / FVW_PATCH_COLUMNS;
		int column = patch % FVW_PATCH_COLUMNS;
		uint8_t *descriptor = patches->descriptors[patch];
		bool has_twin = patches->used[patch];
		uint8_t twin[FVW_PATCH_DIMENSIONS];

		if (fvw_face_is_blank(face, column * STRIDE, row * STRIDE, PATCH_SIZE))
			continue;
		describe_patch(&half, row, column, has_twin ? twin : descriptor);
		if (has_twin)
			for (int i = 0; i < FVW_PATCH_DIMENSIONS; i++)
				descriptor[i] = (descriptor[i] + twin[i] + 1) / 2;
		patches->used[patch] = true;
	}
}

void
fvw_patches_describe(const FvwFace *face, FvwPatches *patches)
{
	FvwFace mirrored;

	memset(patches, 0, sizeof(*patches));
	fvw_face_mirror(face, &mirrored);
	add_side(face, patches);
	add_side(&mirrored, patches);
}
