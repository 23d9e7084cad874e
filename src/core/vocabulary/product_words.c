#include "vocabulary/product_words.h"

#include <string.h>

#include "base/arithmetic.h"
#include "base/cpu.h"
#include "base/host.h"
#include "base/random.h"

/* So many rotations run side by side, one in each lane of a vector register. */
#define LANES 8

/* A rotated vector's values have this standard deviation; sqrt(2048) times it fits 16 bits. */
#define SPREAD 640

/* A weight is a pair's nearness in half standard deviations: 2 * (a + b) / (sqrt(2) * SPREAD). */
#define WEIGHT_STEP 453

#define SPREADING_ROUNDS 2

typedef int16_t Lanes __attribute__((vector_size(LANES * sizeof(int16_t)), aligned(2)));

struct FvwProductWords
{
	FvwProductShape shape;
	int size; /* of a rotation: a power of two */
	int sets_a_rotation;
	int groups;   /* of LANES rotations */
	Lanes *signs; /* [1 + groups][size], each 1 or -1; the first are for spreading */
};

/*
 * One choice in each lane: its nearness in the high bits, and its number, counted backwards, in the
 * low bits. So of two choices the larger is the better one: the nearer, or else the earlier.
 */
typedef uint32_t Choices __attribute__((vector_size(LANES * sizeof(uint32_t))));

#define NUMBER_BITS 16
#define LAST_NUMBER UINT16_MAX

FvwProductShape
fvw_product_shape_within(FvwProductShape largest, int words)
{
	FvwProductShape shape = {largest.dimensions, fvw_min(largest.tables, words / 4)};

	shape.directions = fvw_min(largest.directions, fvw_square_root(words / shape.tables) / 2);
	return shape;
}

const FvwProductWords *
fvw_product_words_make(FvwProductShape shape, uint64_t seed)
{
	FvwProductWords *code = fvw_alloc(sizeof(FvwProductWords));
	FvwRandom random = {seed};
	int size = 32;

	while (size < shape.dimensions || size < 2 * shape.directions)
		size *= 2;

	int sets = size / shape.directions / 2 * 2;
	int groups = (2 * shape.tables + sets * LANES - 1) / (sets * LANES);

	*code = (FvwProductWords){
		shape, size, sets, groups, fvw_alloc((1 + groups) * size * sizeof(Lanes))};
	for (int i = 0; i < (1 + groups) * size; i++)
		for (int lane = 0; lane < LANES; lane++)
			code->signs[i][lane] = fvw_random_below(&random, 2) ? 1 : -1;
	return code;
}

/*
 * Spreads the vector's weight evenly over all dimensions. After that, one round of sign changes and
 * a Hadamard transform is enough to rotate it as if at random.
 */
static bool
spread_vector(const FvwProductWords *code, const int64_t *vector, int16_t *spread)
{
	int64_t values[FVW_PRODUCT_MAX_DIMENSIONS];

	for (int i = 0; i < code->size; i++)
		values[i] = i < code->shape.dimensions ? vector[i] : 0;
	if (!fvw_set_length(values, code->size, 1 << 20))
		return false;

	for (int round = 0; round < SPREADING_ROUNDS; round++)
	{
		for (int i = 0; i < code->size; i++)
			values[i] *= code->signs[i][round];
		for (int span = 1; span < code->size; span *= 2)
			for (int start = 0; start < code->size; start += 2 * span)
				for (int i = start; i < start + span; i++)
				{
					int64_t difference = values[i] - values[i + span];

					values[i] += values[i + span];
					values[i + span] = difference;
				}
	}

	fvw_set_length(values, code->size, SPREAD);
	for (int i = 0; i < code->size; i++)
		spread[i] = (int16_t) values[i];
	return true;
}

static void
rotate(const int16_t *spread, const Lanes *signs, int size, Lanes *restrict rotated)
{
	for (int i = 0; i < size; i++)
		rotated[i] = spread[i] * signs[i];
	for (int span = 1; span < size; span *= 2)
		for (int start = 0; start < size; start += 2 * span)
			for (int i = start; i < start + span; i++)
			{
				Lanes difference = rotated[i] - rotated[i + span];

				rotated[i] += rotated[i + span];
				rotated[i + span] = difference;
			}
}

static inline int32_t
number_of(uint32_t choice)
{
	return LAST_NUMBER - (choice & LAST_NUMBER);
}

/* Keeps the best choices in order, without a branch. They start as zeros. */
static inline void
consider(Choices *restrict best, int wanted, Choices *restrict offered)
{
	for (int place = 0; place < wanted; place++)
	{
		Choices held = best[place];
		Choices better;
		Choices worse;

		for (int lane = 0; lane < LANES; lane++)
		{
			better[lane] = held[lane] > (*offered)[lane] ? held[lane] : (*offered)[lane];
			worse[lane] = held[lane] > (*offered)[lane] ? (*offered)[lane] : held[lane];
		}
		best[place] = better;
		*offered = worse;
	}
}

/* A direction's number is twice its place in the set, plus one if it is turned round. */
static void
nearest_directions(const Lanes *set, int directions, int wanted, Choices *restrict best)
{
	memset(best, 0, wanted * sizeof(Choices));
	for (uint32_t i = 0; i < directions; i++)
	{
		Choices value = __builtin_convertvector(set[i], Choices);
		Choices turned = value >> 31;
		Choices nearness = (value ^ -turned) + turned;
		Choices offered = nearness << NUMBER_BITS | (LAST_NUMBER - 2 * i - turned);

		consider(best, wanted, &offered);
	}
}

/* A pair's number is made of its directions' places in their sets. */
static void
nearest_pairs(
	const Choices *first, const Choices *second, int choices, int wanted, Choices *restrict best)
{
	memset(best, 0, wanted * sizeof(Choices));

	/*
	 * Both lists are in order, so at least (i + 1) (j + 1) - 1 pairs are as near as pair (i, j).
	 * Most pairs can therefore be skipped.
	 */
	for (int i = 0; i < choices; i++)
		for (int j = 0; j < choices && (i + 1) * (j + 1) <= wanted; j++)
		{
			Choices nearness = (first[i] >> NUMBER_BITS) + (second[j] >> NUMBER_BITS);
			Choices offered =
				nearness << NUMBER_BITS | (LAST_NUMBER - i * FVW_PRODUCT_MAX_PROBES - j);

			consider(best, wanted, &offered);
		}
}

/* Finds the words of up to LANES tables at once. Each table's two sets are in one lane. */
static void
table_words(
	const Lanes *sets, int tables, int directions, int probes, int32_t *indexes, int32_t *weights)
{
	Choices first[FVW_PRODUCT_MAX_PROBES];
	Choices second[FVW_PRODUCT_MAX_PROBES];
	Choices pairs[FVW_PRODUCT_MAX_PROBES];
	int choices = fvw_min(probes, directions);

	nearest_directions(sets, directions, choices, first);
	nearest_directions(sets + directions, directions, choices, second);
	nearest_pairs(first, second, choices, probes, pairs);

	for (int lane = 0; lane < tables; lane++, indexes += probes, weights += probes)
	{
		int32_t words[FVW_PRODUCT_MAX_PROBES];

		for (int i = 0; i < probes; i++)
		{
			int pair = number_of(pairs[i][lane]);

			words[i] = number_of(first[pair / FVW_PRODUCT_MAX_PROBES][lane]) * 2 * directions +
					   number_of(second[pair % FVW_PRODUCT_MAX_PROBES][lane]);
		}
		for (int i = 0; i < probes; i++)
		{
			int place = 0;

			for (int j = 0; j < probes; j++)
				place += words[j] < words[i];
			indexes[place] = words[i];
			weights[place] =
				fvw_max(fvw_divide_rounded(pairs[i][lane] >> NUMBER_BITS, WEIGHT_STEP), 1);
		}
	}
}

static void
all_words(const FvwProductWords *code, const int16_t *spread, int probes, int32_t *indexes,
	int32_t *weights)
{
	Lanes rotated[FVW_PRODUCT_MAX_DIMENSIONS];
	FvwProductShape shape = code->shape;
	int table = 0;

	for (int group = 1; group <= code->groups; group++)
	{
		rotate(spread, code->signs + group * code->size, code->size, rotated);
		for (int set = 0; set < code->sets_a_rotation && table < shape.tables;
			 set += 2, table += LANES)
			table_words(rotated + set * shape.directions, fvw_min(LANES, shape.tables - table),
				shape.directions, probes, indexes + table * probes, weights + table * probes);
	}
}

#ifdef __x86_64__
/* The same code, compiled for wider registers, with a copy for a stored track's single word. */
FVW_TARGET_AVX2 __attribute__((flatten)) static void
all_words_avx2(const FvwProductWords *code, const int16_t *spread, int probes, int32_t *indexes,
	int32_t *weights)
{
	if (probes == 1)
		all_words(code, spread, 1, indexes, weights);
	else
		all_words(code, spread, probes, indexes, weights);
}
#endif

bool
fvw_product_words(const FvwProductWords *code, const int64_t *vector, int probes, int32_t *indexes,
	int32_t *weights)
{
	int16_t spread[FVW_PRODUCT_MAX_DIMENSIONS];

	if (!spread_vector(code, vector, spread))
		return false;
#ifdef __x86_64__
	if (fvw_instructions() >= FVW_AVX2)
	{
		all_words_avx2(code, spread, probes, indexes, weights);
		return true;
	}
#endif
	all_words(code, spread, probes, indexes, weights);
	return true;
}
