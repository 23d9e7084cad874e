/*
 * Codes are finer the nearer their centre is to the rows, but an index that is made on an empty
 * table cannot know its rows. So the first pair of pages has the origin as its centre, and whenever
 * the index has doubled, the pairs that follow get the mean of the rows before them. Nothing is
 * ever encoded again.
 */
#include "postgres.h"

#include "index/exact/append.h"

#include "base/arithmetic.h"

/* A centre is taken from at most so many pages. */
#define SAMPLED_PAGES 32

struct FvwAppender
{
	Relation index;
	FvwPageHeader head;
	FvwCentre centre;
	bool has_rows; /* in the pair below, which is not written yet */
	FvwPage first;
	FvwPage second;
};

FvwAppender *
fvw_appender_begin(Relation index)
{
	FvwAppender *appender = palloc0(sizeof(FvwAppender));

	appender->index = index;
	appender->head = fvw_read_head(index);
	if (appender->head.dimensions != 0)
		fvw_read_centre(index, appender->head.centre, &appender->centre);
	return appender;
}

static void
start_pair(FvwAppender *appender, FvwPageKind kind)
{
	FvwPageHeader header = {.kind = kind,
		.block = appender->head.end,
		.dimensions = appender->head.dimensions,
		.centre = appender->head.centre};

	fvw_page_init(&appender->first, header);
	header.kind = FVW_FINE_PAGE;
	header.block++;
	fvw_page_init(&appender->second, header);
}

/* An append that failed may have left the block behind, beyond the end that the head names. */
static Buffer
lock_new_block(Relation index, BlockNumber block)
{
	BlockNumber blocks = RelationGetNumberOfBlocks(index);

	if (blocks < block)
		fvw_report_damage(index, blocks);
	return ReadBufferExtended(
		index, MAIN_FORKNUM, blocks > block ? block : P_NEW, RBM_ZERO_AND_LOCK, NULL);
}

static void
put_page(GenericXLogState *record, Buffer buffer, const FvwPage *contents)
{
	Page page = GenericXLogRegisterBuffer(record, buffer, GENERIC_XLOG_FULL_IMAGE);

	fvw_format_page(page);
	memcpy(page + SizeOfPageHeaderData, (const char *) contents + SizeOfPageHeaderData,
		FVW_PAGE_SIZE - SizeOfPageHeaderData);
}

/* The pair and the head's new end are one WAL record, so a crash leaves both or neither. */
static void
write_pair(FvwAppender *appender)
{
	Relation index = appender->index;
	Buffer first = lock_new_block(index, appender->head.end);
	Buffer second = lock_new_block(index, appender->head.end + 1);
	Buffer head_buffer = ReadBuffer(index, FVW_HEAD_BLOCK);
	GenericXLogState *record = GenericXLogStart(index);
	FvwPage *head;

	LockBuffer(head_buffer, BUFFER_LOCK_EXCLUSIVE);
	fvw_page_seal(&appender->first);
	put_page(record, first, &appender->first);
	put_page(record, second, &appender->second);

	appender->head.end += 2;
	head = (FvwPage *) GenericXLogRegisterBuffer(record, head_buffer, 0);
	fvw_page_init(head, appender->head);
	fvw_page_seal(head);
	GenericXLogFinish(record);

	UnlockReleaseBuffer(head_buffer);
	UnlockReleaseBuffer(second);
	UnlockReleaseBuffer(first);
	appender->has_rows = false;
}

static void
write_centre(FvwAppender *appender)
{
	appender->head.centre = appender->head.end;
	start_pair(appender, FVW_CENTRE_PAGE);
	appender->first.centre = appender->centre;
	write_pair(appender);
}

/* Returns the number of rows. */
static int
add_offsets(Relation index, BlockNumber block, double *sums)
{
	Buffer buffer = ReadBuffer(index, block);
	FvwCoarseRows rows = fvw_coarse_rows(fvw_lock_page(index, buffer, BUFFER_LOCK_SHARE));
	int count = 0;

	for (int slot = 0; slot < rows.count; slot++)
	{
		if (rows.ids[slot].offset == 0)
			continue;
		fvw_add_offset(sums, rows.codes + slot * rows.code_bytes, fvw_coarse_rounding(&rows, slot),
			2 * rows.code_bytes);
		count++;
	}
	UnlockReleaseBuffer(buffer);
	return count;
}

/* Moves the centre to the mean of the rows that were encoded with it. */
static void
move_centre(FvwAppender *appender)
{
	BlockNumber start = appender->head.centre + 2;
	BlockNumber step = 2 * ((appender->head.end - start) / 2 / SAMPLED_PAGES + 1);
	double sums[FVW_MAX_EMBEDDING] = {0};
	int rows = 0;

	for (BlockNumber block = start; block < appender->head.end; block += step)
		rows += add_offsets(appender->index, block, sums);
	for (int i = 0; rows > 0 && i < FVW_MAX_EMBEDDING; i++)
		appender->centre.values[i] = (int16_t) fvw_clamp(
			appender->centre.values[i] + llround(sums[i] / rows / FVW_CENTRE_STEP), INT16_MIN,
			INT16_MAX);
	write_centre(appender);
}

static bool
has_doubled(const FvwPageHeader *head)
{
	return head->end - (head->centre + 2) > head->centre - head->first_centre;
}

void
fvw_append_length(FvwAppender *appender, int dimensions)
{
	if (dimensions == appender->head.dimensions)
		return;
	if (appender->has_rows)
		write_pair(appender);
	appender->head.dimensions = dimensions;
	appender->head.first_centre = appender->head.end;
	memset(&appender->centre, 0, sizeof(FvwCentre));
	write_centre(appender);
}

void
fvw_append_row(FvwAppender *appender, FvwEmbedding embedding, ItemPointer tid)
{
	FvwPage *coarse = &appender->first;
	double point[FVW_MAX_EMBEDDING];

	fvw_append_length(appender, embedding.dimensions);
	if (!appender->has_rows)
	{
		if (has_doubled(&appender->head))
			move_centre(appender);
		start_pair(appender, FVW_COARSE_PAGE);
		appender->has_rows = true;
	}
	fvw_rotate(embedding, point);
	fvw_put_row(coarse, &appender->second, (int) coarse->header.slots_used, fvw_row_id(tid), point,
		&appender->centre);
	if (coarse->header.slots_used == fvw_slots_of_page(embedding.dimensions))
		write_pair(appender);
}

void
fvw_appender_end(FvwAppender *appender)
{
	if (appender->has_rows)
		write_pair(appender);
	pfree(appender);
}

void
fvw_refuse_length(Relation index, int found, int expected)
{
	ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
		errmsg("embedding has %d values, but the others in index \"%s\" have %d", found,
			RelationGetRelationName(index), expected),
		errhint("An index holds the embeddings of one model. Give each model its own column, "
				"partition or partial index."));
}
