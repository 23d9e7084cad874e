#include "footage/recogniser.h"

#include <stdlib.h>
#include <string.h>

#include "base/standalone.h"

#define PATTERN_SIDE 8
#define CENTRE_PATTERNS 256

/* Embeddings that are so alike are one vector, but for rounding. */
#define SAME_VECTOR 0.99999

static bool
embed_view(const FvwRecogniser *recogniser, FvwPyramid *picture, FvwView view, float *embedding,
	FvwProblem *problem)
{
	int side = recogniser->side;
	size_t size = (size_t) side * side;
	float *input = fvw_allocated(malloc(3 * size * sizeof(float)));
	size_t red = recogniser->takes_bgr ? 2 * size : 0;

	fvw_view_sample(picture, view, side, side, side,
		(float *[]){input + red, input + size, input + 2 * size - red});
	for (int plane = 0; plane < 3; plane++)
		for (size_t i = plane * size; i < (plane + 1) * size; i++)
			input[i] =
				(float) ((input[i] - recogniser->mean[plane]) / recogniser->deviation[plane]);

	bool is_good = fvw_network_run(recogniser->network, input, side, side,
		&(FvwOutput){embedding, recogniser->dimensions}, problem);

	free(input);
	return is_good;
}

void
fvw_keep_off_centre(const FvwRecogniser *recogniser, float *embedding)
{
	const float *centre = recogniser->centre;
	int dimensions = recogniser->dimensions;
	double cosine = fvw_likeness(embedding, centre, dimensions), limit = recogniser->centre_limit;

	/* Without a centre the cosine is NaN. On the centre itself, no way leads away. */
	if (!(cosine > limit && cosine < SAME_VECTOR))
		return;

	double stretch = sqrt((1 - limit * limit) / (1 - cosine * cosine));
	double shift = (limit - stretch * cosine) * sqrt(fvw_dot(embedding, embedding, dimensions) /
													 fvw_dot(centre, centre, dimensions));

	for (int i = 0; i < dimensions; i++)
		embedding[i] = (float) (stretch * embedding[i] + shift * centre[i]);
}

bool
fvw_recognise(const FvwRecogniser *recogniser, FvwPyramid *picture, const FvwPoint *landmarks,
	float *embedding, FvwProblem *problem)
{
	FvwView view = fvw_view_aligning(landmarks, recogniser->landmarks);
	float mirrored[FVW_MAX_EMBEDDING_SIZE] = {0};

	if (!embed_view(recogniser, picture, view, embedding, problem))
		return false;
	if (recogniser->mirrors)
	{
		if (!embed_view(
				recogniser, picture, fvw_view_mirrored(view, recogniser->side), mirrored, problem))
			return false;
		for (int i = 0; i < recogniser->dimensions; i++)
			embedding[i] = embedding[i] / 2 + mirrored[i] / 2;
	}
	return fvw_dot(embedding, embedding, recogniser->dimensions) > 0 ||
		   fvw_problem(problem, FVW_BAD_DATA, NULL, "it gives nothing but zeros");
}

/* A blur of colours, which differs with the seed. */
static bool
embed_pattern(const FvwRecogniser *recogniser, uint32_t seed, float *embedding, FvwProblem *problem)
{
	uint8_t pixels[PATTERN_SIDE * PATTERN_SIDE * 3];
	FvwPyramid picture = {{{pixels, PATTERN_SIDE, PATTERN_SIDE}}};
	double step = (double) PATTERN_SIDE / recogniser->side;

	for (size_t i = 0; i < sizeof(pixels); i++)
	{
		seed = seed * 1664525 + 1013904223;
		pixels[i] = seed >> 24;
	}
	return embed_view(recogniser, &picture, (FvwView){0, step, step * I}, embedding, problem);
}

bool
fvw_measure_centre(const FvwRecogniser *recogniser, double *centre, FvwProblem *problem)
{
	int dimensions = recogniser->dimensions;
	float embedding[FVW_MAX_EMBEDDING_SIZE];

	memset(centre, 0, dimensions * sizeof(double));
	for (int seed = 1; seed <= CENTRE_PATTERNS; seed++)
	{
		if (!embed_pattern(recogniser, seed, embedding, problem))
			return false;

		double length = sqrt(fvw_dot(embedding, embedding, dimensions));

		for (int i = 0; length > 0 && i < dimensions; i++)
			centre[i] += embedding[i] / length / CENTRE_PATTERNS;
	}
	return true;
}

bool
fvw_recogniser_check(const FvwRecogniser *recogniser, FvwProblem *problem)
{
	float first[FVW_MAX_EMBEDDING_SIZE], second[FVW_MAX_EMBEDDING_SIZE];

	if (!embed_pattern(recogniser, 1, first, problem) ||
		!embed_pattern(recogniser, 2, second, problem))
		return false;
	/* Zeros give NaN, which fails too. */
	return fvw_likeness(first, second, recogniser->dimensions) < SAME_VECTOR ||
		   fvw_problem(problem, FVW_BAD_DATA, NULL, "it gives one vector for every picture");
}
