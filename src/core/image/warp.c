#include "image/warp.h"

#include "base/arithmetic.h"

#define LAST (FVW_FACE_SIZE - 1)
#define LEVER 20

/* Positions are in 1/65536ths of a pixel, and interpolation weights in 1/256ths. */
#define ONE 65536
#define STEP (ONE / FVW_SUBPIXELS)

/* Returns 1/256ths of a pixel. No warp takes a position beyond 16 bits of those. */
static inline int16_t
within_face(int32_t position)
{
	int16_t coarse = (int16_t) (position >> 8);
	int16_t positive = coarse < 0 ? 0 : coarse;

	return positive > LAST * 256 ? LAST * 256 : positive;
}

/* A dome over the face, in 1/64ths: 64 in the middle and 0 at the given distance from it. */
static inline int32_t
dome(int coordinate, int reach)
{
	int doubled = 2 * coordinate - LAST;

	return 64 - 16 * doubled * doubled / (reach * reach);
}

/* Each pixel with its right, lower and lower right neighbours, so that one load fetches all four.
 */
static void
gather_corners(const FvwFace *face, uint32_t corners[restrict FVW_FACE_SIZE][FVW_FACE_SIZE])
{
	for (int y = 0; y < FVW_FACE_SIZE; y++)
	{
		const uint8_t *upper = face->pixels[y];
		const uint8_t *lower = face->pixels[fvw_min(y + 1, LAST)];

		for (int x = 0; x < LAST; x++)
			corners[y][x] =
				upper[x] | upper[x + 1] << 8 | lower[x] << 16 | (uint32_t) lower[x + 1] << 24;
		corners[y][LAST] = upper[LAST] | lower[LAST] << 16;
	}
}

static inline uint8_t
interpolate(uint32_t corners, uint16_t across, uint16_t down)
{
	uint16_t upper = corners;
	uint16_t lower = corners >> 16;
	uint16_t above = (upper & 255) * (256 - across) + (upper >> 8) * across;
	uint16_t below = (lower & 255) * (256 - across) + (lower >> 8) * across;

	return ((uint32_t) above * (uint16_t) (256 - down) + (uint32_t) below * down + ONE / 2) >> 16;
}

void
fvw_face_warp(const FvwFace *face, const FvwWarp *warp, FvwFace *warped)
{
	const int *motions = warp->motions;
	int32_t half_scale = (ONE + motions[FVW_SCALE] * STEP / LEVER) / 2;
	int32_t half_turn = motions[FVW_TURN] * STEP / LEVER / 2;
	uint32_t corners[FVW_FACE_SIZE][FVW_FACE_SIZE];
	int16_t domes[FVW_FACE_SIZE];

	gather_corners(face, corners);
	for (int x = 0; x < FVW_FACE_SIZE; x++)
		domes[x] = (int16_t) dome(x, 32);

	for (int y = 0; y < FVW_FACE_SIZE; y++)
	{
		int32_t row_x = LAST * ONE / 2 + motions[FVW_ACROSS] * STEP - half_turn * (2 * y - LAST);
		int32_t row_y = LAST * ONE / 2 + motions[FVW_DOWN] * STEP + half_scale * (2 * y - LAST);
		int16_t yaw = (int16_t) (motions[FVW_YAW] * dome(y, 48));
		int16_t pitch = (int16_t) (motions[FVW_PITCH] * dome(y, 48));
		int16_t xs[FVW_FACE_SIZE];
		int16_t ys[FVW_FACE_SIZE];
		uint16_t places[FVW_FACE_SIZE];
		uint32_t fetched[FVW_FACE_SIZE];

		/* In three loops, so that all but the fetching is vectorised. */
		for (int x = 0; x < FVW_FACE_SIZE; x++)
		{
			xs[x] = within_face(row_x + half_scale * (2 * x - LAST) + yaw * domes[x]);
			ys[x] = within_face(row_y + half_turn * (2 * x - LAST) + pitch * domes[x]);
			places[x] = (ys[x] >> 8) * FVW_FACE_SIZE + (xs[x] >> 8);
		}
		for (int x = 0; x < FVW_FACE_SIZE; x++)
			fetched[x] = ((const uint32_t *) corners)[places[x]];
		for (int x = 0; x < FVW_FACE_SIZE; x++)
			warped->pixels[y][x] = interpolate(fetched[x], xs[x] & 255, ys[x] & 255);
	}
}

void
fvw_face_mirror(const FvwFace *face, FvwFace *mirrored)
{
	for (int y = 0; y < FVW_FACE_SIZE; y++)
		for (int x = 0; x < FVW_FACE_SIZE; x++)
			mirrored->pixels[y][x] = face->pixels[y][LAST - x];
}

void
fvw_face_blur(const FvwFace *face, FvwFace *blurred)
{
	for (int y = 0; y < FVW_FACE_SIZE; y++)
	{
		const uint8_t *above = face->pixels[fvw_max(y - 1, 0)];
		const uint8_t *below = face->pixels[fvw_min(y + 1, LAST)];
		int sums[FVW_FACE_SIZE];

		for (int x = 0; x < FVW_FACE_SIZE; x++)
			sums[x] = above[x] + 2 * face->pixels[y][x] + below[x];
		for (int x = 0; x < FVW_FACE_SIZE; x++)
			blurred->pixels[y][x] =
				(sums[fvw_max(x - 1, 0)] + 2 * sums[x] + sums[fvw_min(x + 1, LAST)] + 8) / 16;
	}
}
