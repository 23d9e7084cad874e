/*
 * A pass reads every coarse code, and keeps as candidates all rows that may lie within its reach.
 * The reach starts at the radius, and shrinks as the pass finds rows that are likely to be near,
 * until it is likely to hold a few times the rows that are wanted.
 *
 * The rows are then given out in bands of distance. For a band, the candidates that may lie in it
 * are refined, those that still may are fetched and measured, and those that do are sorted. So a
 * band has exactly the rows that belong in it, however good or bad the guesses were. When the bands
 * have used up the reach, another pass reaches farther.
 */
#include "postgres.h"

#include "index/exact/nearest.h"

#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "executor/tuptable.h"
#include "miscadmin.h"
#include "utils/float.h"
#include "utils/memutils.h"
#include "utils/tuplesort.h"

#include "index/exact/histogram.h"
#include "index/exact/recent.h"
#include "index/prefetch.h"

#define BAND_GROWTH 1.3
#define PASS_GROWTH 8

/* So many fine codes are on their way from memory at once. */
#define REFINED_TOGETHER 6

struct FvwNearestRows
{
	FvwSource *source;
	FvwNearestRequest request;
	FvwProbe probe;
	FvwWalk walk;

	FvwHistogram histogram;
	double pass_rows; /* that the pass aims to reach; zero before the first */
	double band_rows; /* of those, the rows that the bands so far aim to reach */

	double band_start; /* all rows up to this distance have been given out */
	double band_end;
	double reach;

	/* In the order of the index's pages. */
	FvwCandidate *candidates;
	Size count;
	Size capacity;

	Tuplesortstate *band; /* of distances and TIDs */
	bool is_sorted;
	TupleTableSlot *unsorted_row;
	TupleTableSlot *sorted_row;
};

/*
 * Three eighths of work_mem are for the candidates, and one for a sieve. The band's sort is told
 * that it has one eighth, since it may take twice as much and more.
 */
static Size
most_candidates(void)
{
	return Max((Size) work_mem * 1024 / 8 * 3 / sizeof(FvwCandidate), 4 * FVW_MAX_SLOTS);
}

static void
begin_band_sort(FvwNearestRows *rows)
{
	TupleDesc columns = CreateTemplateTupleDesc(2);

	TupleDescInitEntry(columns, 1, "distance", FLOAT8OID, -1, 0);
	TupleDescInitEntry(columns, 2, "position", INT8OID, -1, 0);
	rows->unsorted_row = MakeSingleTupleTableSlot(columns, &TTSOpsVirtual);
	rows->sorted_row = MakeSingleTupleTableSlot(columns, &TTSOpsMinimalTuple);
	rows->band = tuplesort_begin_heap(columns, 2, (AttrNumber[]){1, 2},
		(Oid[]){Float8LessOperator, Int8LessOperator}, (Oid[]){InvalidOid, InvalidOid},
		(bool[]){false, false}, work_mem / 8, NULL, 0);
}

FvwNearestRows *
fvw_nearest_begin(FvwSource *source, const FvwNearestRequest *request)
{
	FvwNearestRows *rows = palloc0(sizeof(FvwNearestRows));

	rows->source = source;
	rows->request = *request;
	rows->probe = fvw_make_probe(request->range.probe);
	rows->walk = fvw_source_walk(source);
	rows->band_start = rows->band_end = rows->reach = -get_float8_infinity();
	rows->capacity = 4 * FVW_MAX_SLOTS;
	rows->candidates = palloc(rows->capacity * sizeof(FvwCandidate));
	begin_band_sort(rows);
	return rows;
}

static void
refine_together(FvwNearestRows *rows, FvwCandidate **group, int count)
{
	Buffer buffers[REFINED_TOGETHER];

	CHECK_FOR_INTERRUPTS();
	for (int i = 0; i < count; i++)
		fvw_prefetch_recent(rows->source->index, group[i]->fine_block);
	for (int i = 0; i < count; i++)
	{
		buffers[i] = i > 0 && group[i]->fine_block == group[i - 1]->fine_block
						 ? buffers[i - 1]
						 : fvw_read_recent(rows->source->index, group[i]->fine_block);
		fvw_prefetch_fine_code(&rows->probe, group[i], buffers[i]);
	}
	for (int i = 0; i < count; i++)
	{
		if (i == 0 || buffers[i] != buffers[i - 1])
			LockBuffer(buffers[i], BUFFER_LOCK_SHARE);
		fvw_refine(rows->source, &rows->probe, group[i], buffers[i]);
		if (i == count - 1 || buffers[i] != buffers[i + 1])
			UnlockReleaseBuffer(buffers[i]);
	}
}

/*
 * Fills the group with candidates from "*next" on that may lie within the distance, and have not
 * gone past "last_stage". Returns their number.
 */
static int
next_group(const FvwNearestRows *rows, Size *next, double distance, FvwCandidateStage last_stage,
	FvwCandidate **group, int size)
{
	int count = 0;

	for (; *next < rows->count && count < size; ++*next)
	{
		FvwCandidate *row = &rows->candidates[*next];

		if (row->least_distance <= distance && row->stage <= last_stage)
			group[count++] = row;
	}
	return count;
}

static void
refine_within(FvwNearestRows *rows, double distance)
{
	FvwCandidate *group[REFINED_TOGETHER];

	for (Size next = 0; next < rows->count;)
		refine_together(
			rows, group, next_group(rows, &next, distance, FVW_SCREENED, group, REFINED_TOGETHER));
}

static void
drop_out_of_reach(FvwNearestRows *rows)
{
	Size kept = 0;

	for (Size i = 0; i < rows->count; i++)
	{
		rows->candidates[kept] = rows->candidates[i];
		kept += rows->candidates[i].least_distance <= rows->reach;
	}
	rows->count = kept;
}

static void
add_to_band(FvwNearestRows *rows, const ItemPointerData *tid, double distance)
{
	TupleTableSlot *slot = ExecClearTuple(rows->unsorted_row);

	slot->tts_values[0] = Float8GetDatum(distance);
	slot->tts_values[1] = Int64GetDatum((int64) fvw_position_of(tid));
	slot->tts_isnull[0] = slot->tts_isnull[1] = false;
	tuplesort_puttupleslot(rows->band, ExecStoreVirtualTuple(slot));
}

/* The row stays a candidate only if it belongs to a later band of this pass. */
static void
place_row(FvwNearestRows *rows, FvwCandidate *row, double end)
{
	double distance;

	rows->source->counts->kept += row->stage != FVW_FETCHED;
	row->stage = FVW_FETCHED;
	/* No comparison with NaN is true, so this drops the row even if the reach is infinite. */
	row->least_distance = get_float4_nan();

	if (!rows->request.measure(rows->request.state, row->tid, &distance) || distance > rows->reach)
		return;
	if (distance > end)
		row->least_distance = nextafterf((float) distance, 0);
	else if (distance > rows->band_start)
		add_to_band(rows, &row->tid, distance);
}

/* Moves every row up to this distance from the candidates into the band. */
static void
fill_band(FvwNearestRows *rows, double end)
{
	refine_within(rows, end);
	for (Size next = 0; next < rows->count;)
	{
		FvwCandidate *group[FVW_PREFETCHED_ROWS];
		FvwPosition positions[FVW_PREFETCHED_ROWS] = {0};
		int count = next_group(rows, &next, end, FVW_FETCHED, group, FVW_PREFETCHED_ROWS);

		for (int i = 0; i < count; i++)
			positions[i] = fvw_position_of(&group[i]->tid);
		fvw_prefetch_rows(rows->request.table, positions, count);
		for (int i = 0; i < count; i++)
			place_row(rows, group[i], end);
	}
	drop_out_of_reach(rows);
}

/* Tries the cheapest way first. Returns whether rows had to go into the band already. */
static bool
make_room(FvwNearestRows *rows)
{
	drop_out_of_reach(rows);
	if (rows->count <= rows->capacity / 2)
		return false;
	if (rows->capacity < most_candidates())
	{
		rows->capacity = Min(4 * rows->capacity, most_candidates());
		rows->candidates = repalloc_huge(rows->candidates, rows->capacity * sizeof(FvwCandidate));
		if (rows->count + FVW_MAX_SLOTS <= rows->capacity)
			return false;
	}
	fvw_walk_pause(&rows->walk);
	refine_within(rows, rows->reach);
	drop_out_of_reach(rows);
	if (rows->count <= rows->capacity / 2)
		return false;
	fill_band(rows, rows->reach);
	return true;
}

/* Enough to leave the wanted rows nearly always, if the filter has nothing to do with the face. */
static double
rows_of_first_pass(const FvwNearestRequest *request)
{
	return (request->rows_wanted + 3 * sqrt(request->rows_wanted) + 4) / request->selectivity;
}

static void
run_pass(FvwNearestRows *rows)
{
	const FvwPage *page;
	FvwPageCandidates found;
	bool has_overflowed = false;
	float limit;

	if (rows->pass_rows == 0)
		rows->pass_rows = rows_of_first_pass(&rows->request);
	else
	{
		rows->pass_rows *= PASS_GROWTH;
		fvw_walk_repeat(&rows->walk);
	}
	fvw_histogram_reset(&rows->histogram, rows->pass_rows);
	rows->source->counts->passes++;
	rows->count = 0;
	rows->reach = rows->request.range.radius;
	limit = fvw_limit_of(rows->reach);

	while ((page = fvw_walk_next(&rows->walk)) != NULL)
	{
		fvw_screen_page(rows->source, &rows->probe, page, rows->walk.upcoming, limit, &found);
		if (found.count == 0)
			continue;
		memcpy(rows->candidates + rows->count, found.rows, found.count * sizeof(FvwCandidate));
		rows->count += found.count;
		fvw_histogram_add(&rows->histogram, found.likely_distances, found.count, rows->band_start);
		if (fvw_histogram_reach(&rows->histogram) < rows->reach)
			rows->reach = limit = (float) fvw_histogram_reach(&rows->histogram);
		if (rows->count + FVW_MAX_SLOTS > rows->capacity)
			has_overflowed |= make_room(rows);
	}
	drop_out_of_reach(rows);

	/* A band that was begun during the pass holds rows from all over the reach. */
	rows->band_rows = has_overflowed ? get_float8_infinity()
									 : rows->request.rows_wanted / rows->request.selectivity;
}

static bool
next_band(FvwNearestRows *rows)
{
	if (rows->is_sorted && rows->band_end >= rows->request.range.radius)
		return false;
	if (rows->is_sorted)
		tuplesort_reset(rows->band);
	rows->band_start = rows->band_end;
	if (rows->band_start >= rows->reach)
		run_pass(rows);

	/* Each band reaches at least as far as the next row that is likely to be found. */
	do
	{
		rows->band_end =
			Min(fvw_histogram_reach_of(&rows->histogram, rows->band_rows), rows->reach);
		rows->band_rows *= BAND_GROWTH;
	} while (rows->band_end <= rows->band_start && rows->band_end < rows->reach);

	fill_band(rows, rows->band_end);
	fvw_note_memory(rows->source->counts);
	tuplesort_performsort(rows->band);
	fvw_note_memory(rows->source->counts);
	rows->is_sorted = true;
	return true;
}

static bool
next_in_band(FvwNearestRows *rows, ItemPointer tid)
{
	TupleTableSlot *slot = rows->sorted_row;

	if (!rows->is_sorted || !tuplesort_gettupleslot(rows->band, true, false, slot, NULL))
		return false;
	slot_getallattrs(slot);
	*tid = fvw_position_tid((FvwPosition) DatumGetInt64(slot->tts_values[1]));
	/* The reach may have shrunk since the row went in. Then the next pass finds it again. */
	return DatumGetFloat8(slot->tts_values[0]) <= rows->band_end;
}

bool
fvw_nearest_next(FvwNearestRows *rows, ItemPointer tid)
{
	while (!next_in_band(rows, tid))
		if (!next_band(rows))
			return false;
	return true;
}

void
fvw_nearest_end(FvwNearestRows *rows)
{
	tuplesort_end(rows->band);
}
