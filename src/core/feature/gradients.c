#include "feature/gradients.h"

#include "base/arithmetic.h"
#include "feature/patterns.h"

#define LAST_CELL (FVW_GRADIENT_CELLS - 1)

/* Keeps the faint noise of a nearly flat area from filling its histogram. */
#define STRENGTH_FLOOR 16

static inline int16_t
larger(int16_t a, int16_t b)
{
	return a > b ? a : b;
}

/* The part of (along, aside) on the axis itself, when the rest lies on a diagonal. */
static inline int16_t
on_axis(int16_t along, int16_t aside)
{
	return larger(along - larger(aside, -aside), 0);
}

static inline int16_t
on_diagonal(int16_t a, int16_t b)
{
	return larger(a < b ? a : b, 0);
}

static void
add_row(const uint8_t *restrict above, const uint8_t *restrict row, const uint8_t *restrict below,
	int16_t columns[restrict FVW_DIRECTIONS][FVW_FACE_SIZE])
{
	for (int x = 0; x < FVW_FACE_SIZE; x++)
	{
		int16_t right = row[x + 1] - row[x - 1];
		int16_t down = below[x] - above[x];

		columns[0][x] += on_axis(right, down);
		columns[1][x] += on_diagonal(right, down);
		columns[2][x] += on_axis(down, right);
		columns[3][x] += on_diagonal(-right, down);
		columns[4][x] += on_axis(-right, down);
		columns[5][x] += on_diagonal(-right, -down);
		columns[6][x] += on_axis(-down, right);
		columns[7][x] += on_diagonal(right, -down);
	}
}

void
fvw_gradients(const FvwFace *face, FvwGradients *gradients)
{
	FvwBorderedFace bordered;

	fvw_add_border(face, &bordered);
	for (int cell_y = 0; cell_y < FVW_GRADIENT_CELLS; cell_y++)
	{
		int16_t columns[FVW_DIRECTIONS][FVW_FACE_SIZE] = {0};
		int top = FVW_BORDER + cell_y * FVW_GRADIENT_CELL;

		for (int y = top; y < top + FVW_GRADIENT_CELL; y++)
			add_row(&bordered.pixels[y - 1][FVW_BORDER], &bordered.pixels[y][FVW_BORDER],
				&bordered.pixels[y + 1][FVW_BORDER], columns);

		for (int cell_x = 0; cell_x < FVW_GRADIENT_CELLS; cell_x++)
			for (int direction = 0; direction < FVW_DIRECTIONS; direction++)
			{
				const int16_t *part = &columns[direction][cell_x * FVW_GRADIENT_CELL];

				/* A diagonal step is longer by the root of 2: nearly 7 to 5. */
				gradients->cells[cell_y][cell_x][direction] =
					(part[0] + part[1] + part[2] + part[3]) * (direction % 2 ? 7 : 5);
			}
	}
}

static void
blend_cells(
	const int32_t *before, const int32_t *middle, const int32_t *after, int32_t *restrict blend)
{
	for (int direction = 0; direction < FVW_DIRECTIONS; direction++)
		blend[direction] = before[direction] + 4 * middle[direction] + after[direction];
}

void
fvw_gradients_smooth(FvwGradients *gradients)
{
	FvwGradients across;

	for (int y = 0; y <= LAST_CELL; y++)
		for (int x = 0; x <= LAST_CELL; x++)
			blend_cells(gradients->cells[y][fvw_max(x - 1, 0)], gradients->cells[y][x],
				gradients->cells[y][fvw_min(x + 1, LAST_CELL)], across.cells[y][x]);
	for (int y = 0; y <= LAST_CELL; y++)
		for (int x = 0; x <= LAST_CELL; x++)
			blend_cells(across.cells[fvw_max(y - 1, 0)][x], across.cells[y][x],
				across.cells[fvw_min(y + 1, LAST_CELL)][x], gradients->cells[y][x]);
}

void
fvw_gradient_shares(
	const int32_t *restrict strengths, int length, int scale, uint8_t *restrict shares)
{
	int32_t total = STRENGTH_FLOOR * length;

	for (int i = 0; i < length; i++)
		total += strengths[i];

	/* The scale has 32 bits of fraction. The rounded root of x is (floor(sqrt(4 x)) + 1) / 2. */
	int64_t factor = ((int64_t) 4 * scale * scale << 32) / total;
	int32_t squares[FVW_GRADIENT_CELLS * FVW_DIRECTIONS];

	for (int i = 0; i < length; i++)
		squares[i] = fvw_min(strengths[i] * factor >> 32, 4 * 255 * 255);
	for (int i = 0; i < length; i++)
		shares[i] = (fvw_small_root(squares[i]) + 1) / 2;
}
