/*
 * A page of the exact index, or a row and a probe for it. An input is the start of a page, whose
 * checksum is then made right, so that the other checks have to do the work.
 */
#include <string.h>

#include "base/arithmetic.h"
#include "exact/kernels.h"
#include "fuzz.h"

#define BLOCK 3

/* Seeds end here, since the rest of a page of one row is zeros or is not looked at. */
#define SEED_BYTES 256

static void
make_seeds(void)
{
	static const int sizes[] = {1, 70, 128, FVW_MAX_EMBEDDING};
	static FvwPage coarse, fine;
	static float values[FVW_MAX_EMBEDDING];
	static double point[FVW_MAX_EMBEDDING];

	for (int i = 0; i < FVW_MAX_EMBEDDING; i++)
		values[i] = (float) (i % 7) - 2.5F;
	for (int i = 0; i < FVW_LENGTH(sizes); i++)
	{
		fvw_page_init(&coarse,
			(FvwPageHeader){.kind = FVW_COARSE_PAGE, .block = BLOCK, .dimensions = sizes[i]});
		fvw_rotate(fvw_embedding(values, sizes[i]), point);
		fvw_put_row(&coarse, &fine, 0, (FvwRowId){0, 0, 1}, point, &(FvwCentre){0});
		fuzz_add_seed(&coarse, SEED_BYTES);
	}
}

/* Takes any bits as values, so that all sizes of number meet. */
static FvwEmbedding
embedding_at(const FvwPage *page, int start, double *point)
{
	int dimensions = (int) page->header.dimensions;
	float *values = fvw_alloc(dimensions * sizeof(float));

	for (int i = 0; i < dimensions; i++)
	{
		memcpy(&values[i], &page->bytes[(start + 4 * i) % (SEED_BYTES - FVW_PAGE_HEADER_SIZE - 4)],
			sizeof(float));
		if (!isfinite(values[i]) || (i == 0 && values[i] == 0))
			values[i] = 1;
	}
	fvw_rotate(fvw_embedding(values, dimensions), point);
	return fvw_embedding(values, dimensions);
}

static void
run(FuzzInput input)
{
	FvwPage *page = fvw_alloc_zero(sizeof(FvwPage));
	FvwPage *fine = fvw_alloc_zero(sizeof(FvwPage));

	memcpy(page, input.bytes, fvw_min((int64_t) input.size, sizeof(FvwPage)));
	fvw_page_seal(page);
	if (!fvw_page_is_sound(page, BLOCK))
		fvw_fail(FVW_CORRUPT, NULL, "the page is damaged");

	int count = fvw_point_values((int) page->header.dimensions);
	double *row_point = fvw_alloc(count * sizeof(double));
	double *probe_point = fvw_alloc(count * sizeof(double));
	double distance =
		fvw_cosine_distance(embedding_at(page, 0, row_point), embedding_at(page, 1, probe_point));
	FvwRoundedProbe probe = {fvw_alloc(count)};
	FvwCentre centre = page->centre;
	int slot = fvw_free_slot(page);
	FvwScreening screening;

	fvw_round_probe(probe_point, &centre, count, &probe);
	if (slot >= 0)
		fvw_put_row(page, fine, slot, (FvwRowId){0, 0, 1}, row_point, &centre);

	FvwCoarseRows rows = fvw_coarse_rows(page);

	fvw_code_kernels()->multiply(rows.codes, rows.count, &probe, screening.sums, rows.codes);
	fvw_code_kernels()->mark_near(&rows, &probe, nextafterf((float) distance, 3), &screening);
	if (slot < 0)
		return;

	const FvwFineRow *row = fvw_fine_row(fine, (FvwFinePlace){BLOCK + 1, slot, rows.code_bytes});
	int32_t sums[FVW_ROW_GROUP];

	fvw_code_kernels()->multiply(row->halves, 1, &probe, sums, row->halves);
	REQUIRE(screening.is_near[slot]);
	REQUIRE(fvw_least_distance(probe.rounding, row->rounding,
				fvw_fine_product(&probe, screening.sums[slot], sums[0])) <= distance);
}

const FuzzTarget fuzz_index = {"index", make_seeds, run};
