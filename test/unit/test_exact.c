/* The exact index's bound holds, is tight enough to be of use, and is the same with every kernel.
 */
#include <float.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/random.h"
#include "check.h"
#include "exact/kernels.h"

#define ROUNDS 12

typedef enum Kind
{
	SCATTERED,
	CLUSTERED,
	NEARLY_EQUAL,
	EQUAL,
	SPARSE,
	HUGE_AND_TINY,
	OPPOSITE,
	KIND_COUNT
} Kind;

static const char *const kind_names[] = {
	"scattered", "clustered", "nearly equal", "equal", "sparse", "huge and tiny", "opposite"};

static const int sizes[] = {1, 2, 3, 64, 65, 128, 500, 512, FVW_MAX_EMBEDDING};

/* A full pair of pages, and a probe. */
typedef struct Trial
{
	int dimensions;
	int rows;
	FvwPage coarse;
	FvwPage fine;
	double distances[FVW_MAX_SLOTS];
	int8_t probe_values[FVW_MAX_EMBEDDING];
	FvwRoundedProbe probe;
} Trial;

static Trial trial;

static float
draw_value(FvwRandom *random, Kind kind, float base)
{
	float noise = (float) fvw_random_between(random, -1, 1);

	switch (kind)
	{
		case CLUSTERED:
			return base + 0.4F * noise;
		case NEARLY_EQUAL:
			return base * (1 + noise * FLT_EPSILON * 4);
		case EQUAL:
			return base;
		case SPARSE:
			return fvw_random_below(random, 50) == 0 ? noise : FLT_TRUE_MIN;
		case HUGE_AND_TINY:
			return ldexpf(1.5F + noise / 2, (int) fvw_random_below(random, 275) - 148);
		case OPPOSITE:
			return -base + 0.001F * noise;
		default:
			return noise;
	}
}

static FvwEmbedding
draw_embedding(FvwRandom *random, Kind kind, const float *base, float *values, double *point)
{
	for (int i = 0; i < trial.dimensions; i++)
		values[i] = draw_value(random, kind, base[i]);

	FvwEmbedding embedding = fvw_embedding(values, trial.dimensions);

	fvw_rotate(embedding, point);
	return embedding;
}

/* The centre is the origin, the rows' base, or far from them, by turns. */
static void
make_trial(FvwRandom *random, Kind kind, int dimensions, int round)
{
	static float base[FVW_MAX_EMBEDDING], probe_values[FVW_MAX_EMBEDDING],
		values[FVW_MAX_EMBEDDING];
	static double point[FVW_MAX_EMBEDDING];
	FvwPageHeader header = {.kind = FVW_COARSE_PAGE, .block = 3, .dimensions = dimensions};
	int count = fvw_point_values(dimensions);
	FvwCentre centre;

	trial.dimensions = dimensions;
	trial.rows = fvw_slots_of_page(dimensions);
	for (int i = 0; i < dimensions; i++)
		base[i] = (float) fvw_random_between(random, -1, 1);
	draw_embedding(random, EQUAL, base, values, point);
	for (int i = 0; i < count; i++)
		centre.values[i] = (int16_t) llround(point[i] * INT16_MAX * (round % 3 - 1));

	FvwEmbedding probe =
		draw_embedding(random, kind == OPPOSITE ? EQUAL : kind, base, probe_values, point);

	trial.probe.values = trial.probe_values;
	fvw_round_probe(point, &centre, count, &trial.probe);
	fvw_page_init(&trial.coarse, header);
	for (int slot = 0; slot < trial.rows; slot++)
	{
		trial.distances[slot] =
			fvw_cosine_distance(draw_embedding(random, kind, base, values, point), probe);
		fvw_put_row(&trial.coarse, &trial.fine, slot, (FvwRowId){0, 0, slot + 1}, point, &centre);
	}
	fvw_page_seal(&trial.coarse);
}

static FvwFinePlace
place_of(int slot)
{
	return (FvwFinePlace){4, slot, trial.probe.count / 2};
}

static int32_t
obvious_sum(const uint8_t *halves)
{
	int32_t sum = 0;

	for (int i = 0; i < trial.probe.count; i++)
		sum += (halves[i / 64 * 32 + i % 32] >> (i % 64 / 32 * 4) & 15) * trial.probe.values[i];
	return sum;
}

static float
bound_of(int slot, bool is_fine)
{
	FvwCoarseRows rows = fvw_coarse_rows(&trial.coarse);
	const FvwFineRow *fine = fvw_fine_row(&trial.fine, place_of(slot));
	int32_t sum = obvious_sum(rows.codes + slot * rows.code_bytes);

	if (is_fine)
		return fvw_least_distance(trial.probe.rounding, fine->rounding,
			fvw_fine_product(&trial.probe, sum, obvious_sum(fine->halves)));
	return fvw_least_distance(trial.probe.rounding, fvw_coarse_rounding(&rows, slot),
		fvw_coarse_product(&trial.probe, sum));
}

static void
test_bound_holds(Kind kind)
{
	FvwRandom random = {kind};
	int broken = 0;
	int tried = 0;

	for (int size = 0; size < FVW_LENGTH(sizes); size++)
		for (int round = 0; round < ROUNDS; round++)
		{
			make_trial(&random, kind, sizes[size], round);
			for (int slot = 0; slot < trial.rows; slot++, tried++)
				broken += !(bound_of(slot, false) <= trial.distances[slot] &&
							bound_of(slot, true) <= trial.distances[slot]);
		}
	check(broken == 0, "the bounds hold for %d %s rows", tried, kind_names[kind]);
}

static void
test_bound_is_tight(Kind kind, int dimensions, int round, double coarse_gap, double fine_gap)
{
	double gaps[2] = {0};

	make_trial(&(FvwRandom){1}, kind, dimensions, round);
	for (int slot = 0; slot < trial.rows; slot++)
		for (int is_fine = 0; is_fine < 2; is_fine++)
			gaps[is_fine] += (trial.distances[slot] - bound_of(slot, is_fine)) / trial.rows;
	check(gaps[0] < coarse_gap && gaps[1] < fine_gap, "%s rows of %d values are within %g and %g",
		kind_names[kind], dimensions, gaps[0], gaps[1]);
}

/* With the extreme values too, which would saturate a narrow sum. */
static bool
kernels_agree(int count, bool is_extreme)
{
	FvwCoarseRows rows = fvw_coarse_rows(&trial.coarse);
	float limit = bound_of(count / 2, false);
	FvwScreening screening;
	bool agrees = true;

	if (is_extreme)
	{
		memset(rows.codes, 0xff, count * rows.code_bytes);
		memset(trial.probe.values, -INT8_MAX, trial.probe.count);
	}
	rows.count = count;
	fvw_code_kernels()->multiply(rows.codes, count, &trial.probe, screening.sums, rows.codes);
	fvw_code_kernels()->mark_near(&rows, &trial.probe, limit, &screening);
	for (int slot = 0; slot < count; slot++)
		agrees &= screening.sums[slot] == obvious_sum(rows.codes + slot * rows.code_bytes) &&
				  screening.is_near[slot] == (bound_of(slot, false) <= limit);
	return agrees;
}

static void
test_kernels(const char *set)
{
	FvwRandom random = {7};
	uint8_t bytes[256];
	bool agree = true;

	for (int size = 0; size < FVW_LENGTH(sizes); size++)
	{
		make_trial(&random, CLUSTERED, sizes[size], size);
		for (int count = 1; count <= trial.rows; count++)
			agree &= kernels_agree(count, false);
		agree &= kernels_agree(trial.rows, true);
	}
	check(agree, "%s gives the obvious sums and marks", set);

	for (int i = 0; i < FVW_LENGTH(bytes); i++)
		bytes[i] = (uint8_t) fvw_mix(i);
	check(fvw_code_kernels()->checksum(bytes, sizeof(bytes)) == fvw_checksum(bytes, sizeof(bytes)),
		"%s gives the same checksum", set);
}

static void
test_damage_is_noticed(void)
{
	uint8_t *coarse = (uint8_t *) &trial.coarse;
	int unnoticed = 0;

	make_trial(&(FvwRandom){3}, CLUSTERED, 128, 1);
	check(fvw_page_is_sound(&trial.coarse, 3) && !fvw_page_is_sound(&trial.coarse, 5),
		"a page is sound in its own place alone");
	for (int at = sizeof(trial.coarse.header.for_postgresql); at < FVW_PAGE_SIZE; at++)
	{
		coarse[at] ^= 1 << at % 8;
		unnoticed += fvw_page_is_sound(&trial.coarse, 3);
		coarse[at] ^= 1 << at % 8;
	}

	FvwFineRow *row = (FvwFineRow *) fvw_fine_row(&trial.fine, place_of(5));

	check(fvw_fine_row_is_sound(row, place_of(5)) && !fvw_fine_row_is_sound(row, place_of(6)),
		"so is a fine row");
	for (int bit = 0; bit < 8 * (sizeof(FvwFineRow) + 64); bit++)
	{
		((uint8_t *) row)[bit / 8] ^= 1 << bit % 8;
		unnoticed += fvw_fine_row_is_sound(row, place_of(5));
		((uint8_t *) row)[bit / 8] ^= 1 << bit % 8;
	}
	check(unnoticed == 0, "a flipped bit is noticed in any byte");
}

static void
test_slots(void)
{
	static const uint8_t zeros[64];

	make_trial(&(FvwRandom){3}, CLUSTERED, 128, 1);
	check(fvw_free_slot(&trial.coarse) == -1, "a full page has no free slot");
	fvw_wipe_row(&trial.coarse, &trial.fine, 17);
	check(fvw_free_slot(&trial.coarse) == 17 && trial.coarse.header.rows == trial.rows - 1,
		"a wiped slot is free");
	check(memcmp(fvw_coarse_rows(&trial.coarse).codes + 17 * 64, zeros, 64) == 0 &&
			  memcmp(fvw_fine_row(&trial.fine, place_of(17))->halves, zeros, 64) == 0,
		"and holds no code");
	check(2 * FVW_PAGE_SIZE / fvw_slots_of_page(512) <= 700,
		"a row of 512 values takes 700 bytes or less");
}

int
main(void)
{
	for (int kind = 0; kind < KIND_COUNT; kind++)
		test_bound_holds(kind);
	test_bound_is_tight(SCATTERED, 512, 1, 0.14, 0.02);
	test_bound_is_tight(SPARSE, 512, 1, 0.14, 0.02);
	test_bound_is_tight(CLUSTERED, 128, 2, 0.018, 0.0025);
	check_each_instruction_set(test_kernels);
	test_damage_is_noticed();
	test_slots();
	return check_finish();
}
