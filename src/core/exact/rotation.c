/*
 * A round flips the signs of a fixed, random half of the values, applies the Hadamard transform to
 * each block of 64, and deals every block's values out among all blocks. Each step keeps lengths
 * and angles. After two rounds every value depends on every value of the embedding.
 */
#include "exact/rotation.h"

#include <math.h>
#include <string.h>

#include "base/random.h"

#define ROUNDS 2

/* The transform makes a block 8 times as long, which is taken back along with the signs. */
static const double signed_scales[2] = {0.125, -0.125};

static void
mix_block(double *block, uint64_t signs)
{
	for (int i = 0; i < FVW_POINT_BLOCK; i++)
		block[i] *= signed_scales[signs >> i & 1];

#pragma GCC unroll 6
	for (int half = 1; half < FVW_POINT_BLOCK; half *= 2)
		for (int start = 0; start < FVW_POINT_BLOCK; start += 2 * half)
			for (int i = start; i < start + half; i++)
			{
				double sum = block[i] + block[i + half];

				block[i + half] = block[i] - block[i + half];
				block[i] = sum;
			}
}

void
fvw_rotate(FvwEmbedding embedding, double *point)
{
	int count = fvw_point_values(embedding.dimensions);
	int blocks = count / FVW_POINT_BLOCK;
	double scale = 1 / sqrt(embedding.squares);
	FvwRandom random = {0};

	for (int i = 0; i < count; i++)
		point[i] = i < embedding.dimensions ? embedding.values[i] * scale : 0;

	for (int round = 0; round < ROUNDS; round++)
	{
		double mixed[FVW_MAX_EMBEDDING];

		memcpy(mixed, point, count * sizeof(double));
		for (int block = 0; block < blocks; block++)
		{
			double *values = mixed + block * FVW_POINT_BLOCK;

			mix_block(values, fvw_random_bits(&random));
			for (int i = 0; i < FVW_POINT_BLOCK; i++)
				point[i * blocks + block] = values[i];
		}
	}
}
