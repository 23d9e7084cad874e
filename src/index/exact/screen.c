#include "postgres.h"

#include "index/exact/screen.h"

#include "utils/float.h"

#include "exact/kernels.h"
#include "index/prefetch.h"
#include "pg/compat.h"

FvwProbe
fvw_make_probe(FvwEmbedding embedding)
{
	int count = fvw_point_values(embedding.dimensions);
	FvwProbe probe = {embedding.dimensions, palloc(count * sizeof(double))};

	probe.rounded.values = palloc(count);
	if (embedding.dimensions > 0)
		fvw_rotate(embedding, probe.point);
	return probe;
}

FvwWalk
fvw_source_walk(const FvwSource *source)
{
	FvwPageHeader head = fvw_read_head(source->index);

	return fvw_walk_begin(source->index, &head, source->stretches_taken);
}

static const FvwRoundedProbe *
round_from_centre(FvwSource *source, FvwProbe *probe, BlockNumber centre_block)
{
	if (probe->centre_block != centre_block)
	{
		if (source->centre_block != centre_block)
			fvw_read_centre(source->index, centre_block, &source->centre);
		source->centre_block = probe->centre_block = centre_block;
		fvw_round_probe(
			probe->point, &source->centre, fvw_point_values(probe->dimensions), &probe->rounded);
	}
	return &probe->rounded;
}

static bool
is_wanted(const FvwSource *source, const ItemPointerData *tid)
{
	if (!ItemPointerIsValid(tid))
		return false;
	if (source->sieve == NULL || fvw_sieve_passes(source->sieve, fvw_position_of(tid)))
		return true;
	source->counts->sieved++;
	return false;
}

static void
keep_all_rows(const FvwSource *source, const FvwCoarseRows *rows, FvwPageCandidates *result)
{
	for (int slot = 0; slot < rows->count; slot++)
	{
		ItemPointerData tid = fvw_row_tid(rows->ids[slot]);

		if (!is_wanted(source, &tid))
			continue;
		result->likely_distances[result->count] = get_float4_infinity();
		result->rows[result->count++] = (FvwCandidate){
			.least_distance = -get_float4_infinity(), .tid = tid, .stage = FVW_REFINED};
		source->counts->refined++;
	}
}

/*
 * Computing takes about as long as reading from memory, so the next page is fetched meanwhile. That
 * is spread over the steps, since a CPU drops requests when it has more than two dozen or so.
 */
static void
mark_near_rows(const FvwCoarseRows *rows, const FvwRoundedProbe *probe, float limit,
	Buffer upcoming, FvwScreening *screening)
{
	const FvwCodeKernels *kernels = fvw_code_kernels();
	const uint8 *ahead = rows->codes;
	Size multiplied = rows->count * rows->code_bytes / 2;
	Size burst = 0;

	if (BufferIsValid(upcoming))
	{
		ahead = (const uint8 *) BufferGetPage(upcoming) + FVW_WALK_PREFETCH;
		burst = (FVW_PAGE_SIZE - FVW_WALK_PREFETCH - multiplied) / 2 + FVW_CACHE_LINE / 2;
	}
	kernels->multiply(rows->codes, rows->count, probe, screening->sums, ahead);
	fvw_prefetch(ahead + multiplied, burst);
	kernels->mark_near(rows, probe, limit, screening);
	fvw_prefetch(ahead + multiplied + burst, burst);
}

/* The first slot from "from" on that is marked, or -1. Few are, and memchr is quick. */
static int
next_near(const FvwScreening *screening, int from, int count)
{
	const char *mark = memchr(screening->is_near + from, 1, (count - from) * sizeof(int32));

	return mark == NULL ? -1 : (int) ((mark - (const char *) screening->is_near) / sizeof(int32));
}

void
fvw_screen_page(FvwSource *source, FvwProbe *probe, const FvwPage *page, Buffer upcoming,
	float limit, FvwPageCandidates *result)
{
	FvwCoarseRows rows = fvw_coarse_rows(page);
	FvwScreening screening;

	fvw_check_snapshot_age(source->snapshot, source->index, (Page) page);
	source->counts->screened += page->header.rows;
	result->count = 0;
	if (page->header.dimensions != probe->dimensions)
	{
		keep_all_rows(source, &rows, result);
		return;
	}

	const FvwRoundedProbe *rounded = round_from_centre(source, probe, page->header.centre);

	mark_near_rows(&rows, rounded, limit, upcoming, &screening);
	for (int slot = -1; (slot = next_near(&screening, slot + 1, rows.count)) >= 0;)
	{
		ItemPointerData tid = fvw_row_tid(rows.ids[slot]);

		if (!is_wanted(source, &tid))
			continue;

		FvwRounding rounding = fvw_coarse_rounding(&rows, slot);
		int32 product = fvw_coarse_product(rounded, screening.sums[slot]);

		result->likely_distances[result->count] =
			fvw_likely_distance(rounded->rounding, rounding, product);
		result->rows[result->count++] =
			(FvwCandidate){fvw_least_distance(rounded->rounding, rounding, product),
				screening.sums[slot], page->header.block + 1, page->header.centre, tid, slot};
	}
}

static FvwFinePlace
place_of(const FvwProbe *probe, const FvwCandidate *row)
{
	return (FvwFinePlace){row->fine_block, row->slot, fvw_point_values(probe->dimensions) / 2};
}

void
fvw_prefetch_fine_code(const FvwProbe *probe, const FvwCandidate *row, Buffer fine)
{
	FvwFinePlace place = place_of(probe, row);

	fvw_prefetch(fvw_fine_row((const FvwPage *) BufferGetPage(fine), place),
		sizeof(FvwFineRow) + place.code_bytes + FVW_CACHE_LINE - 1);
}

/*
 * Since the row was screened, VACUUM may have freed its slot for another row. The bound is then
 * meaningless, which does no harm: no snapshot sees a row that VACUUM has removed.
 */
void
fvw_refine(FvwSource *source, FvwProbe *probe, FvwCandidate *row, Buffer fine)
{
	FvwFinePlace place = place_of(probe, row);
	const FvwFineRow *code = fvw_fine_row((const FvwPage *) BufferGetPage(fine), place);
	const FvwRoundedProbe *rounded = round_from_centre(source, probe, row->centre_block);
	int32 sums[FVW_ROW_GROUP];

	fvw_check_snapshot_age(source->snapshot, source->index, BufferGetPage(fine));
	if (!fvw_fine_row_is_sound(code, place))
		fvw_report_damage(source->index, place.block);
	fvw_code_kernels()->multiply(code->halves, 1, rounded, sums, code->halves);
	row->least_distance = fvw_least_distance(
		rounded->rounding, code->rounding, fvw_fine_product(rounded, row->coarse_sum, sums[0]));
	row->stage = FVW_REFINED;
	source->counts->refined++;
}
