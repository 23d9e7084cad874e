/*
 * Postings come one word at a time, and each word's rows are spread over the whole table. Counting
 * therefore jumps about in memory, and is fast only if the counters are small and simple to find.
 *
 * A row's position is a block and an offset in that block. A block could hold 291 rows but usually
 * has about ten, so only the lowest offsets get counters. Each such offset has a "plane", which is
 * an array of one counter for each block. A counter is one byte, unless the weights are large.
 *
 * What does not fit the planes is "spilled" to a list of rows and scores:
 *
 * - a sum that would overflow its counter;
 * - a "stray", which is a posting whose offset has no plane.
 *
 * Planes are added as long as strays are common. So a few crowded blocks do not cost a plane for
 * each of their rows.
 *
 * When the planes or the list outgrow their memory, the range of blocks is shortened. The caller
 * counts the remaining blocks in another pass.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"

#include "base/cpu.h"
#include "index/words/tally.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

/* With weights up to this, few rows overflow a byte. */
#define MAX_NARROW_WEIGHT 48

#define MIN_PLANES 4

/* Spilling one stray takes about as long as clearing and reporting so many bytes of counters. */
#define BYTES_A_STRAY 1024

/* Postings that are added between two checks of the memory. */
#define GROUP_SIZE 256

/* Counters that are compared with the floor at once. A plane's length is a multiple of this. */
#define RUN_LENGTH 32

/* Blocks that are reported in one call. */
#define WINDOW_BLOCKS 2048

struct FvwTally
{
	BlockNumber table_blocks;
	BlockNumber first_block;
	BlockNumber end_block;
	uint32 blocks_that_fit; /* a guess at the next range's length */

	char *counters;
	uint32 counter_capacity; /* one more comes after these, and is always full */
	int width;               /* of a counter, in bytes */
	uint32 plane_length;
	uint32 plane_count;
	Size strays;          /* since planes were last added */
	uint32 planes_wanted; /* the highest offset that was spilled */

	FvwScoredRows spilled;
	Size spill_limit;
	FvwScoredRows minimums;
	Size peak_memory;
	FvwInstructions instructions;
};

FvwTally *
fvw_tally_create(
	BlockNumber table_blocks, Size memory_limit, uint32 usual_weight, FvwScoredRows minimums)
{
	FvwTally *tally = palloc0(sizeof(FvwTally));

	tally->table_blocks = table_blocks;
	tally->width = usual_weight <= MAX_NARROW_WEIGHT ? sizeof(uint8) : sizeof(uint32);
	tally->plane_count = MIN_PLANES;
	tally->minimums = minimums;

	tally->spill_limit = pg_prevpower2_64(memory_limit / 4 / sizeof(FvwScoredRow));
	fvw_scored_rows_reserve(&tally->spilled, GROUP_SIZE);

	/*
	 * This reserves room for the most planes, but only the part in use is ever touched. malloc
	 * keeps that part for the next search, which then has no page faults.
	 */
	tally->counter_capacity =
		Min((memory_limit - tally->spill_limit * sizeof(FvwScoredRow)) / tally->width,
			TYPEALIGN(RUN_LENGTH, (Size) table_blocks) * MaxHeapTuplesPerPage);
	tally->counters = palloc(((Size) tally->counter_capacity + 1) * tally->width);
	memset(tally->counters + (Size) tally->counter_capacity * tally->width, 0xff, tally->width);
	tally->blocks_that_fit = tally->counter_capacity;
	tally->instructions = fvw_instructions();
	return tally;
}

FvwPosition
fvw_tally_start(const FvwTally *tally)
{
	return fvw_position(tally->first_block, 0);
}

FvwPosition
fvw_tally_end(const FvwTally *tally)
{
	return fvw_position(tally->end_block, 0);
}

Size
fvw_tally_peak_memory(const FvwTally *tally)
{
	return tally->peak_memory;
}

/* Counters */

static inline Size
plane_bytes(const FvwTally *tally)
{
	return (Size) tally->plane_length * tally->width;
}

static inline uint32
longest_plane(const FvwTally *tally, uint32 plane_count)
{
	return TYPEALIGN_DOWN(RUN_LENGTH, tally->counter_capacity / plane_count);
}

/* Offsets start at one. */
static inline uint32
plane_number(FvwRelativePosition position)
{
	return position % (1 << FVW_OFFSET_BITS) - 1;
}

static inline bool
has_counter(const FvwTally *tally, FvwRelativePosition position)
{
	return plane_number(position) < tally->plane_count;
}

static inline uint32
counter_number(const FvwTally *tally, FvwRelativePosition position)
{
	return plane_number(position) * tally->plane_length + (position >> FVW_OFFSET_BITS);
}

static inline FvwRelativePosition
relative(const FvwTally *tally, FvwPosition position)
{
	return position - fvw_tally_start(tally);
}

static inline uint32
get_counter(const char *counters, Size number, int width)
{
	return width == 1 ? ((const uint8 *) counters)[number] : ((const uint32 *) counters)[number];
}

static inline void
set_counter(char *counters, Size number, int width, uint32 value)
{
	if (width == 1)
		((uint8 *) counters)[number] = value;
	else
		((uint32 *) counters)[number] = value;
}

static uint32
counted_score(const FvwTally *tally, FvwPosition row)
{
	FvwRelativePosition position = relative(tally, row);

	return has_counter(tally, position)
			   ? get_counter(tally->counters, counter_number(tally, position), tally->width)
			   : 0;
}

static void
clear_counter(FvwTally *tally, FvwPosition row)
{
	FvwRelativePosition position = relative(tally, row);

	if (has_counter(tally, position))
		set_counter(tally->counters, counter_number(tally, position), tally->width, 0);
}

/* Memory */

void
fvw_tally_restart(FvwTally *tally, FvwPosition start)
{
	uint32 blocks;

	/* Try fewer planes and more blocks, or one crowded stretch would keep all later ranges short.
	 */
	tally->plane_count = Max(tally->plane_count - tally->plane_count / 16, MIN_PLANES);
	blocks = Min(tally->blocks_that_fit, longest_plane(tally, tally->plane_count));
	blocks = Min(blocks, FVW_RELATIVE_SPAN >> FVW_OFFSET_BITS);
	tally->blocks_that_fit = blocks + blocks / 8 + 1;

	tally->first_block = fvw_position_block(start);
	blocks = Min(blocks, tally->table_blocks - tally->first_block);
	tally->end_block = tally->first_block + blocks;
	tally->plane_length = TYPEALIGN(RUN_LENGTH, blocks);
	tally->spilled.count = tally->strays = tally->planes_wanted = 0;
	memset(tally->counters, 0, tally->plane_count * plane_bytes(tally));
}

static void
shorten_range(FvwTally *tally, uint32 blocks)
{
	tally->end_block = tally->first_block + Min(blocks, tally->end_block - tally->first_block);
	tally->blocks_that_fit = tally->end_block - tally->first_block;
}

/*
 * Adds planes once the strays have cost as much time as the new planes will. Adding may move all
 * the counters, so it waits until it can add an eighth more, or all that are wanted.
 */
static void
add_planes_if_due(FvwTally *tally)
{
	uint32 old_count = tally->plane_count;
	Size old_bytes = plane_bytes(tally);
	uint32 wanted = Min(tally->planes_wanted, tally->counter_capacity / RUN_LENGTH);
	uint32 count = Min(wanted, old_count + tally->strays * BYTES_A_STRAY / old_bytes);

	if (count <= old_count || count < Min(wanted, old_count + old_count / 8))
		return;
	if (tally->plane_length > longest_plane(tally, count))
	{
		tally->plane_length = longest_plane(tally, count);
		shorten_range(tally, tally->plane_length);
		for (Size plane = 1; plane < old_count; plane++)
			memmove(tally->counters + plane * plane_bytes(tally),
				tally->counters + plane * old_bytes, plane_bytes(tally));
	}
	memset(tally->counters + old_count * plane_bytes(tally), 0,
		(count - old_count) * plane_bytes(tally));
	tally->plane_count = count;
	tally->strays = 0;
}

/* The list must be merged. */
static void
drop_spilled_past_end(FvwTally *tally)
{
	tally->spilled.count = fvw_scored_rows_seek(&tally->spilled, fvw_tally_end(tally));
}

static void
merge_spilled(FvwTally *tally)
{
	fvw_scored_rows_merge(&tally->spilled);
	drop_spilled_past_end(tally);
}

/*
 * Makes sure that the list can take a whole group of postings. If merging does not free half of
 * it, the range is shortened, though never to less than one block.
 */
static void
make_room_to_spill(FvwTally *tally)
{
	FvwScoredRows *spilled = &tally->spilled;
	Size half = tally->spill_limit / 2;

	if (spilled->count + GROUP_SIZE > tally->spill_limit)
	{
		merge_spilled(tally);
		if (spilled->count > half)
		{
			shorten_range(tally,
				Max(fvw_position_block(spilled->rows[half].position) - tally->first_block, 1));
			drop_spilled_past_end(tally);
		}
	}
	fvw_scored_rows_reserve(spilled, GROUP_SIZE);
}

/* Counting */

/* Moves the row's score so far, plus the weight, to the list. */
static pg_noinline void
spill(FvwTally *tally, FvwRelativePosition position, uint32 weight)
{
	FvwPosition row = fvw_tally_start(tally) + position;

	tally->spilled.rows[tally->spilled.count++] =
		(FvwScoredRow){row, counted_score(tally, row) + weight};
	clear_counter(tally, row);
	tally->strays += !has_counter(tally, position);
	tally->planes_wanted = Max(tally->planes_wanted, fvw_position_offset(row));
}

/*
 * Finds each posting's counter, without branches so that the loop is vectorised. A stray is given
 * the counter that is always full, so it overflows and is spilled like any other overflow.
 */
static pg_attribute_always_inline void
number_counters(
	const FvwTally *tally, const FvwRelativePosition *positions, int count, uint32 *numbers)
{
	const FvwTally layout = *tally;

	for (int i = 0; i < count; i++)
	{
		uint32 number = counter_number(&layout, positions[i]);

		numbers[i] = has_counter(&layout, positions[i]) ? number : layout.counter_capacity;
	}
}

static pg_attribute_always_inline bool
add_if_it_fits(char *counters, uint32 number, int width, uint32 weight)
{
	uint64 sum = (uint64) get_counter(counters, number, width) + weight;

	if (unlikely(sum > (width == 1 ? PG_UINT8_MAX : PG_UINT32_MAX)))
		return false;
	set_counter(counters, number, width, sum);
	return true;
}

static pg_attribute_always_inline void
add_group(
	FvwTally *tally, const FvwRelativePosition *positions, int count, uint32 weight, int width)
{
	char *counters = tally->counters;
	uint32 numbers[GROUP_SIZE];

	number_counters(tally, positions, count, numbers);
#pragma GCC unroll 8
	for (int i = 0; i < count; i++)
	{
		if (!add_if_it_fits(counters, numbers[i], width, weight))
			spill(tally, positions[i], weight);
	}
}

#ifdef __x86_64__
static FVW_TARGET_AVX2 void
add_to_bytes_avx2(FvwTally *tally, const FvwRelativePosition *positions, int count, uint32 weight)
{
	add_group(tally, positions, count, weight, sizeof(uint8));
}
#endif

/* How many of the positions are less than the bound. */
static inline int
count_below(const FvwRelativePosition *positions, int count, FvwRelativePosition bound)
{
	int low = 0;

	if (count == 0 || positions[0] >= bound)
		return 0;
	while (positions[count - 1] >= bound)
	{
		int middle = (low + count - 1) / 2;

		if (positions[middle] < bound)
			low = middle + 1;
		else
			count = middle;
	}
	return count;
}

void
fvw_tally_add(FvwTally *tally, const FvwRelativePosition *positions, int count, uint32 weight)
{
	for (int done = 0; done < count;)
	{
		const FvwRelativePosition *group = positions + done;
		int size = count_below(
			group, Min(count - done, GROUP_SIZE), relative(tally, fvw_tally_end(tally)));
		Size spilled_before = tally->spilled.count;

		if (size == 0)
			return;
		if (tally->width > 1)
			add_group(tally, group, size, weight, sizeof(uint32));
#ifdef __x86_64__
		else if (tally->instructions >= FVW_AVX2)
			add_to_bytes_avx2(tally, group, size, weight);
#endif
		else
			add_group(tally, group, size, weight, sizeof(uint8));
		done += size;
		if (tally->spilled.count > spilled_before)
		{
			add_planes_if_due(tally);
			make_room_to_spill(tally);
		}
	}
}

/* Afterwards a row's score is all in its counter, or all in the list. */
void
fvw_tally_finish(FvwTally *tally)
{
	FvwScoredRows *spilled = &tally->spilled;

	merge_spilled(tally);
	for (Size i = 0; i < spilled->count; i++)
	{
		spilled->rows[i].score += counted_score(tally, spilled->rows[i].position);
		clear_counter(tally, spilled->rows[i].position);
	}
	tally->peak_memory = Max(tally->peak_memory,
		tally->plane_count * plane_bytes(tally) + spilled->capacity * sizeof(FvwScoredRow));
}

/* Reporting */

static inline void
offer(FvwRowSink *sink, FvwScoredRow row)
{
	if (row.score >= sink->floor)
		sink->take(sink, row);
}

/* Reports the spilled rows, and the rows whose minimum is more than their counted score. */
static void
report_lists(FvwTally *tally, FvwPosition start, FvwPosition end, FvwRowSink *sink)
{
	FvwScoredRows *spilled = &tally->spilled;
	const FvwScoredRows *minimums = &tally->minimums;

	for (Size i = fvw_scored_rows_seek(minimums, start);
		 i < minimums->count && minimums->rows[i].position < end; i++)
	{
		FvwScoredRow least = minimums->rows[i];
		Size place = fvw_scored_rows_seek(spilled, least.position);

		if (place < spilled->count && spilled->rows[place].position == least.position)
			spilled->rows[place].score = Max(spilled->rows[place].score, least.score);
		else if (counted_score(tally, least.position) < least.score)
		{
			clear_counter(tally, least.position);
			offer(sink, least);
		}
	}
	for (Size i = fvw_scored_rows_seek(spilled, start);
		 i < spilled->count && spilled->rows[i].position < end; i++)
		offer(sink, spilled->rows[i]);
}

/* A function of this type sets a bit for each counter of the run that reaches the floor. */
typedef uint32 (*FindReaching)(const char *run, uint32 floor, int width);

static inline uint32
find_reaching_plain(const char *run, uint32 floor, int width)
{
	uint32 found = 0;
	uint8 count = 0;

	for (int i = 0; i < RUN_LENGTH; i++)
		count += get_counter(run, i, width) >= (width == 1 ? (uint8) floor : floor);
	for (int i = 0; count > 0 && i < RUN_LENGTH; i++)
		found |= (uint32) (get_counter(run, i, width) >= floor) << i;
	return found;
}

static pg_attribute_always_inline void
report_planes(const FvwTally *tally, BlockNumber first, BlockNumber end, FvwRowSink *sink,
	FindReaching find, int width)
{
	for (OffsetNumber offset = FirstOffsetNumber; offset <= tally->plane_count; offset++)
	{
		const char *counters =
			tally->counters +
			(Size) counter_number(tally, relative(tally, fvw_position(first, offset))) * width;

		for (Size run = 0; run < end - first; run += RUN_LENGTH)
		{
			uint32 found = find(counters + run * width, sink->floor, width);

			for (; unlikely(found != 0); found &= found - 1)
			{
				Size block = run + pg_rightmost_one_pos32(found);

				if (block < end - first)
					offer(sink, (FvwScoredRow){fvw_position(first + block, offset),
									get_counter(counters, block, width)});
			}
		}
	}
}

#ifdef __x86_64__
static inline FVW_TARGET_AVX2 uint32
find_reaching_avx2(const char *run, uint32 floor, int width)
{
	__m256i counters = _mm256_loadu_si256((const __m256i *) run);

	return _mm256_movemask_epi8(
		_mm256_cmpeq_epi8(_mm256_max_epu8(counters, _mm256_set1_epi8((char) floor)), counters));
}

static FVW_TARGET_AVX2 void
report_bytes_avx2(const FvwTally *tally, BlockNumber first, BlockNumber end, FvwRowSink *sink)
{
	report_planes(tally, first, end, sink, find_reaching_avx2, sizeof(uint8));
}
#endif

FvwPosition
fvw_tally_report(FvwTally *tally, FvwPosition position, FvwRowSink *sink)
{
	BlockNumber block = fvw_position_block(position);
	BlockNumber first = block - (block - tally->first_block) % WINDOW_BLOCKS;
	BlockNumber end = first + Min(WINDOW_BLOCKS, tally->end_block - first);

	CHECK_FOR_INTERRUPTS();
	report_lists(tally, fvw_position(first, 0), fvw_position(end, 0), sink);
	if (tally->width > 1)
		report_planes(tally, first, end, sink, find_reaching_plain, sizeof(uint32));
	else if (sink->floor > PG_UINT8_MAX)
		return fvw_position(end, 0);
#ifdef __x86_64__
	else if (tally->instructions >= FVW_AVX2)
		report_bytes_avx2(tally, first, end, sink);
#endif
	else
		report_planes(tally, first, end, sink, find_reaching_plain, sizeof(uint8));
	return fvw_position(end, 0);
}
