/*
 * This is the only file that knows GIN's pages. It locks them as GIN's own scan does, and holds no
 * lock or pin between calls.
 *
 * GIN's entry tree is a B-tree of words. A leaf holds a rare word's rows itself, as a posting list.
 * For a common word it points to a posting tree, whose leaves hold the lists. New rows may wait in
 * the pending list until a cleanup moves them to the trees.
 *
 * A row that the snapshot sees had all its keys written before the scan began, either to the trees
 * or to the pending list. Cleanup copies a whole row to the trees before it unlinks any of the
 * row's pending pages. So if the pending list is read first, the row is complete in at least one
 * of the two places, and the larger of its two scores is its rank. Rows that the snapshot does not
 * see may get any score.
 */
#include "postgres.h"

#include <math.h>

#include "access/gin_private.h"
#include "access/xlog.h"
#include "miscadmin.h"
#include "storage/predicate.h"

#include "index/prefetch.h"
#include "index/words/postings.h"
#include "index/words/varbyte.h"
#include "pg/compat.h"

/* On a page with more tuples than this, loading them all costs more than a search saves. */
#define MAX_PREFETCHED_TUPLES 64

/* In a leaf of a posting tree, the next list to be read follows the current one. */
#define PREFETCH_BEYOND_LIST 512

/* GIN's column number, null category and key, as one number in GIN's order. */
typedef uint64 Key;

/* A key to look up, and how far the current pass has got with it. */
typedef struct FvwTerm
{
	Key key;
	uint32 weight;

	/*
	 * Where a pass starts: the root of the key's posting tree, or else the lowest entry page found
	 * so far. Neither kind of page is ever removed, and keys only move right.
	 */
	BlockNumber start;
	BlockNumber page; /* the next to visit; invalid once the pass has read the term */
	bool keeps_left;  /* enters its posting tree by the leftmost pages, which are never deleted */
} Term;

static inline Key
make_key(AttrNumber column, GinNullCategory category, int32 value)
{
	return (uint64) column << 40 | (uint64) category << 32 | ((uint32) value ^ 0x80000000);
}

static inline Key
word_key(const FvwIndexColumn *column, int32 word)
{
	return make_key(column->number, GIN_CAT_NORM_KEY, word);
}

static inline int32
key_value(Key key)
{
	return (int32) ((uint32) key ^ 0x80000000);
}

static inline IndexTuple
tuple_at(Page page, OffsetNumber offset)
{
	return (IndexTuple) PageGetItem(page, PageGetItemId(page, offset));
}

static inline Key
tuple_key(const FvwIndexColumn *column, IndexTuple tuple)
{
	const char *data = (const char *) tuple + IndexInfoFindDataOffset(tuple->t_info);
	bool has_column_number = IndexRelationGetNumberOfKeyAttributes(column->index) > 1;

	if (has_column_number && *(const int16 *) data != column->number)
		return make_key(*(const int16 *) data, GIN_CAT_NORM_KEY, 0);
	if (IndexTupleHasNulls(tuple))
		return make_key(column->number, data[has_column_number ? sizeof(int16) : 0], 0);
	return word_key(column, ((const int32 *) data)[has_column_number ? 1 : 0]);
}

static Page
lock_buffer(const FvwIndexColumn *column, Buffer buffer)
{
	LockBuffer(buffer, GIN_SHARE);
	fvw_check_snapshot_age(column->snapshot, column->index, BufferGetPage(buffer));
	return BufferGetPage(buffer);
}

static Buffer
lock_page(const FvwIndexColumn *column, BlockNumber block)
{
	Buffer buffer = ReadBuffer(column->index, block);

	lock_buffer(column, buffer);
	return buffer;
}

/* Pins a page that is needed soon, if any, and has the CPU load its two ends meanwhile. */
static Buffer
pin_ahead(const FvwIndexColumn *column, BlockNumber block)
{
	Buffer buffer;

	if (block == InvalidBlockNumber)
		return InvalidBuffer;
	buffer = ReadBuffer(column->index, block);
	fvw_prefetch(BufferGetPage(buffer), 4 * FVW_CACHE_LINE);
	fvw_prefetch(BufferGetPage(buffer) + BLCKSZ - FVW_CACHE_LINE, FVW_CACHE_LINE);
	return buffer;
}

/*
 * PostgreSQL holds off interrupts while a page is locked, and a walk along pages always has one
 * locked. So a cancel is noticed here, and the lock is given up to let it through.
 */
static void
stop_if_cancelled(Buffer locked)
{
	if (likely(!QueryCancelPending && !ProcDiePending) || InterruptHoldoffCount > 1 ||
		QueryCancelHoldoffCount > 0)
		return;
	LockBuffer(locked, GIN_UNLOCK);
	CHECK_FOR_INTERRUPTS();
	elog(ERROR, "a search of the index was interrupted");
}

/* Locks the next page before it lets go of this one, so that the next cannot be removed. */
static Buffer
step_to(const FvwIndexColumn *column, Buffer buffer, Buffer next)
{
	stop_if_cancelled(buffer);
	if (next != InvalidBuffer)
		lock_buffer(column, next);
	UnlockReleaseBuffer(buffer);
	return next;
}

static void
lock_predicate(const FvwIndexColumn *column, BlockNumber block)
{
	if (column->snapshot != NULL)
		PredicateLockPage(column->index, block, column->snapshot);
}

/* The entry tree */

/*
 * Whether the key has moved to a page on the right, because this page split after its parent was
 * read. found is what search_page returned.
 */
static inline bool
lies_further_right(const FvwIndexColumn *column, Page page, Key key, OffsetNumber found)
{
	OffsetNumber last = PageGetMaxOffsetNumber(page);

	return found >= last && !GinPageRightMost(page) &&
		   key > tuple_key(column, tuple_at(page, last));
}

/* The first offset from low on whose key is at least this one. On a leaf it may be past the end. */
static OffsetNumber
search_page(const FvwIndexColumn *column, Page page, Key key, OffsetNumber low)
{
	/* The last link of an inner page takes all that the others do not. */
	OffsetNumber high = PageGetMaxOffsetNumber(page) + (GinPageIsLeaf(page) ? 1 : 0);

	while (low < high)
	{
		OffsetNumber middle = (low + high) / 2;

		if (tuple_key(column, tuple_at(page, middle)) < key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Locks the leaf where the key belongs, and finds the first tuple from the key on, if any. */
static Buffer
seek_key(const FvwIndexColumn *column, Key key, IndexTuple *tuple)
{
	for (BlockNumber block = GIN_ROOT_BLKNO;;)
	{
		Buffer buffer = lock_page(column, block);
		Page page = BufferGetPage(buffer);
		OffsetNumber offset = search_page(column, page, key, FirstOffsetNumber);

		if (lies_further_right(column, page, key, offset))
			block = GinPageGetOpaque(page)->rightlink;
		else if (!GinPageIsLeaf(page))
			block = GinGetDownlink(tuple_at(page, offset));
		else
		{
			lock_predicate(column, block);
			*tuple = offset <= PageGetMaxOffsetNumber(page) ? tuple_at(page, offset) : NULL;
			return buffer;
		}
		UnlockReleaseBuffer(buffer);
	}
}

static void
read_list(FvwPostings *postings, const GinPostingList *list, uint32 weight, FvwTally *tally)
{
	int count;

	if (list->nbytes >= BLCKSZ)
		ereport(ERROR, errcode(ERRCODE_INDEX_CORRUPTED),
			errmsg("index \"%s\" has a posting list of %d bytes",
				RelationGetRelationName(postings->column.index), list->nbytes));
	fvw_prefetch(list, list->nbytes + PREFETCH_BEYOND_LIST);
	count = fvw_decode_postings(fvw_position_of(&list->first), list->bytes, list->nbytes,
		fvw_tally_start(tally), postings->decoded);
	postings->postings_read += count;
	fvw_tally_add(tally, postings->decoded, count, weight);
}

/* The words are sorted, so all those that pass through a page share one visit to it. */
static void
visit_entry_page(FvwPostings *postings, Page page, Term **terms, int count, FvwTally *tally)
{
	const FvwIndexColumn *column = &postings->column;
	OffsetNumber offset = FirstOffsetNumber;
	OffsetNumber last = PageGetMaxOffsetNumber(page);

	for (OffsetNumber each = offset; each <= last && last <= MAX_PREFETCHED_TUPLES; each++)
		__builtin_prefetch(tuple_at(page, each));
	for (int i = 0; i < count; i++)
	{
		Term *term = terms[i];
		IndexTuple tuple = NULL;

		offset = search_page(column, page, term->key, offset);
		if (lies_further_right(column, page, term->key, offset))
		{
			term->start = term->page = GinPageGetOpaque(page)->rightlink;
			continue;
		}
		if (!GinPageIsLeaf(page))
		{
			term->start = term->page = GinGetDownlink(tuple_at(page, offset));
			continue;
		}

		if (offset <= last && tuple_key(column, tuple_at(page, offset)) == term->key)
			tuple = tuple_at(page, offset);
		if (tuple != NULL && GinIsPostingTree(tuple))
		{
			term->start = term->page = GinGetPostingTree(tuple);
			continue;
		}
		lock_predicate(column, term->page);
		term->page = InvalidBlockNumber;
		if (tuple != NULL && GinGetNPosting(tuple) > 0)
			read_list(postings, (GinPostingList *) GinGetPosting(tuple), term->weight, tally);
	}
}

/* Posting trees */

/*
 * The next page to visit after an inner or a deleted page. It leads to the leaf that holds the
 * position, or to one on its left.
 */
static BlockNumber
descend_posting_tree(Page page, FvwPosition position)
{
	OffsetNumber low = FirstOffsetNumber;
	OffsetNumber high = GinPageGetOpaque(page)->maxoff;

	/* VACUUM empties an inner page before it deletes it. */
	if (GinPageIsDeleted(page) || high < low)
		return GinPageGetOpaque(page)->rightlink;
	while (low < high)
	{
		OffsetNumber middle = (low + high) / 2;

		if (fvw_position_of(&GinDataPageGetPostingItem(page, middle)->key) < position)
			low = middle + 1;
		else
			high = middle;
	}
	return PostingItemGetBlockNumber(GinDataPageGetPostingItem(page, low));
}

static void
read_posting_leaf(FvwPostings *postings, Page page, uint32 weight, FvwTally *tally)
{
	GinPostingList *list = GinDataLeafPageGetPostingList(page);
	GinPostingList *end =
		(GinPostingList *) ((char *) list + GinDataLeafPageGetPostingListSize(page));

	while (list < end && fvw_position_of(&list->first) < fvw_tally_end(tally))
	{
		GinPostingList *next = GinNextPostingListSegment(list);

		if (next >= end || fvw_position_of(&next->first) > fvw_tally_start(tally))
			read_list(postings, list, weight, tally);
		list = next;
	}
}

/* Reads from this locked leaf to the end of the range, and releases it. */
static void
read_posting_leaves(FvwPostings *postings, Buffer buffer, uint32 weight, FvwTally *tally)
{
	const FvwIndexColumn *column = &postings->column;

	while (buffer != InvalidBuffer)
	{
		Page page = BufferGetPage(buffer);
		bool goes_on = GinPageIsDeleted(page) ||
					   fvw_position_of(GinDataPageGetRightBound(page)) < fvw_tally_end(tally);
		Buffer next =
			goes_on ? pin_ahead(column, GinPageGetOpaque(page)->rightlink) : InvalidBuffer;

		if (!GinPageIsDeleted(page))
			read_posting_leaf(postings, page, weight, tally);
		buffer = step_to(column, buffer, next);
	}
}

/* Both trees */

/*
 * A primary reuses a deleted page only when none of its own snapshots can have seen a link to it.
 * It does not know a standby's snapshots. So on a standby, a page that has changed since the pass
 * began may now belong to another tree, and the term must start again from its root.
 */
static bool
may_be_reused(const FvwPostings *postings, const Term *term, Page page)
{
	return postings->replayed != InvalidXLogRecPtr && term->page != term->start &&
		   !term->keeps_left && PageGetLSN(page) > postings->replayed;
}

/* Takes the terms that wait for this pinned page one step on, and releases it. */
static void
visit_page(FvwPostings *postings, Buffer buffer, Term **terms, int count, FvwTally *tally)
{
	Page page = lock_buffer(&postings->column, buffer);
	Term *term = terms[0];

	if (may_be_reused(postings, term, page))
	{
		term->page = term->start;
		term->keeps_left = true;
	}
	else if (!GinPageIsData(page) && !GinPageIsDeleted(page))
		visit_entry_page(postings, page, terms, count, tally);
	else
	{
		if (term->page == term->start)
			lock_predicate(&postings->column, term->start);
		if (GinPageIsLeaf(page))
		{
			term->page = InvalidBlockNumber;
			read_posting_leaves(postings, buffer, term->weight, tally);
			return;
		}
		term->page = descend_posting_tree(page, term->keeps_left ? 0 : fvw_tally_start(tally));
	}
	UnlockReleaseBuffer(buffer);
}

/* The end of the run of terms that wait for the same entry page as the first. */
static int
end_of_run(Term *const *terms, int first, int count)
{
	BlockNumber page = terms[first]->page;
	int end = first + 1;

	while (end < count && page == terms[first]->start && page == terms[end]->start)
		end++;
	return end;
}

/*
 * All terms go down the trees together, by one page in each round. The next page to visit is then
 * known early, and the CPU can load it while this one is read.
 */
void
fvw_postings_read(FvwPostings *postings, FvwTally *tally)
{
	const FvwIndexColumn *column = &postings->column;
	int count = postings->term_count;
	Term **terms = palloc(sizeof(Term *) * count);

	for (int i = 0; i < count; i++)
	{
		terms[i] = &postings->terms[i];
		terms[i]->page = terms[i]->start;
		terms[i]->keeps_left = fvw_tally_start(tally) == 0;
	}
	postings->replayed = RecoveryInProgress() ? GetXLogReplayRecPtr(NULL) : InvalidXLogRecPtr;
	while (count > 0)
	{
		Buffer next = pin_ahead(column, terms[0]->page);
		int unfinished = 0;

		for (int first = 0; first < count;)
		{
			int end = end_of_run(terms, first, count);
			Buffer buffer = next;

			CHECK_FOR_INTERRUPTS();
			next = pin_ahead(column, end < count ? terms[end]->page : InvalidBlockNumber);
			visit_page(postings, buffer, terms + first, end - first, tally);
			for (; first < end; first++)
			{
				if (terms[first]->page != InvalidBlockNumber)
					terms[unfinished++] = terms[first];
			}
		}
		count = unfinished;
	}
	pfree(terms);
}

/* The pending list */

/* Scores the tuples of one row, from *offset on, and moves *offset past them. */
static FvwScoredRow
score_pending_row(
	FvwPostings *postings, Page page, OffsetNumber *offset, FvwRanker *ranker, uint32 null_score)
{
	const FvwIndexColumn *column = &postings->column;
	FvwScoredRow row = {fvw_position_of(&tuple_at(page, *offset)->t_tid), 0};
	OffsetNumber last = PageGetMaxOffsetNumber(page);
	int32 words[MaxIndexTuplesPerPage];
	int count = 0;

	for (; *offset <= last; ++*offset)
	{
		IndexTuple tuple = tuple_at(page, *offset);
		Key key = tuple_key(column, tuple);

		if (fvw_position_of(&tuple->t_tid) != row.position)
			break;
		postings->postings_read++;
		if (key == make_key(column->number, GIN_CAT_NULL_ITEM, 0))
			row.score = null_score;
		else if (key != word_key(column, key_value(key)))
			continue;
		else if (key_value(key) >= 0)
			words[count++] = key_value(key);
		else if (key_value(key) != ranker->query->tag)
			row.score = FVW_FOREIGN_SCORE;
	}
	row.score += fvw_ranker_rank(ranker, (FvwWords){ranker->query->tag, count, words});
	return row;
}

static void
read_pending_list(FvwPostings *postings, FvwRanker *ranker, uint32 null_score)
{
	const FvwIndexColumn *column = &postings->column;
	Buffer buffer = lock_page(column, GIN_METAPAGE_BLKNO);
	FvwScoredRows *pending = &postings->pending;

	/* Under SERIALIZABLE, a lock on the metapage covers the whole list, even an empty one. */
	lock_predicate(column, GIN_METAPAGE_BLKNO);
	buffer =
		step_to(column, buffer, pin_ahead(column, GinPageGetMeta(BufferGetPage(buffer))->head));
	while (buffer != InvalidBuffer)
	{
		Page page = BufferGetPage(buffer);
		Buffer next = pin_ahead(column, GinPageGetOpaque(page)->rightlink);

		for (OffsetNumber offset = FirstOffsetNumber; offset <= PageGetMaxOffsetNumber(page);)
		{
			FvwScoredRow row = score_pending_row(postings, page, &offset, ranker, null_score);

			fvw_scored_rows_reserve(pending, 1);
			/* A long row goes on over several pages. */
			if (pending->count > 0 && pending->rows[pending->count - 1].position == row.position)
				pending->rows[pending->count - 1].score += row.score;
			else if (row.score > 0)
				pending->rows[pending->count++] = row;
		}
		buffer = step_to(column, buffer, next);
	}
	fvw_scored_rows_merge(pending);
}

/* Opening */

/* The tags in the entry tree other than this one, in ascending order. */
static List *
find_foreign_tags(const FvwIndexColumn *column, int32 own_tag)
{
	List *tags = NIL;

	for (Key key = word_key(column, PG_INT32_MIN);; key++)
	{
		IndexTuple tuple;
		Buffer buffer = seek_key(column, key, &tuple);

		key = tuple != NULL ? tuple_key(column, tuple) : PG_UINT64_MAX;
		UnlockReleaseBuffer(buffer);
		if (key >= word_key(column, 0))
			return tags;
		if (key_value(key) != own_tag)
			tags = lappend_int(tags, key_value(key));
		CHECK_FOR_INTERRUPTS();
	}
}

/* The root mean square is large if even a few of the weights are, which the mean is not. */
static uint32
root_mean_square_weight(const FvwQuery *query)
{
	double sum = 0;

	for (int i = 0; i < query->count; i++)
		sum += pow(fvw_query_weights(query)[i], 2);
	return (uint32) sqrt(sum / Max(query->count, 1));
}

static void
add_term(FvwPostings *postings, Key key, uint32 weight)
{
	postings->terms[postings->term_count++] = (Term){key, weight, GIN_ROOT_BLKNO};
}

FvwPostings *
fvw_postings_open(FvwIndexColumn column, FvwRanker *ranker, uint32 null_score)
{
	FvwPostings *postings = palloc0(sizeof(FvwPostings));
	const FvwQuery *query = ranker->query;
	List *foreign_tags;
	ListCell *cell;

	postings->column = column;
	postings->usual_weight = root_mean_square_weight(query);
	postings->decoded = palloc(sizeof(FvwRelativePosition) * FVW_DECODED_CAPACITY);
	read_pending_list(postings, ranker, null_score);

	foreign_tags = find_foreign_tags(&column, query->tag);
	postings->terms = palloc(sizeof(Term) * (list_length(foreign_tags) + query->count + 1));
	foreach (cell, foreign_tags)
		add_term(postings, word_key(&column, lfirst_int(cell)), FVW_FOREIGN_SCORE);
	for (int i = 0; i < query->count; i++)
		add_term(postings, word_key(&column, query->words[i]), fvw_query_weights(query)[i]);
	if (null_score > 0)
		add_term(postings, make_key(column.number, GIN_CAT_NULL_ITEM, 0), null_score);
	return postings;
}

/* Estimating */

/* Supposes that the leaf's lists are all as dense as its first. */
static double
estimate_posting_leaf(Page page)
{
	const GinPostingList *list = GinDataLeafPageGetPostingList(page);
	Size size = GinDataLeafPageGetPostingListSize(page);
	int count = 1;

	if (size == 0)
		return 0;
	for (int i = 0; i < list->nbytes; i++)
		count += !IS_HIGHBIT_SET(list->bytes[i]);
	return (double) count * size / SizeOfGinPostingList(list);
}

/* Supposes that the pages on each level are like the first. */
static double
estimate_posting_tree(const FvwIndexColumn *column, BlockNumber block)
{
	for (double count = 1;;)
	{
		Buffer buffer = lock_page(column, block);
		Page page = BufferGetPage(buffer);
		bool is_leaf = GinPageIsLeaf(page);

		count *= is_leaf ? estimate_posting_leaf(page) : GinPageGetOpaque(page)->maxoff;
		block = PostingItemGetBlockNumber(GinDataPageGetPostingItem(page, FirstOffsetNumber));
		UnlockReleaseBuffer(buffer);
		if (is_leaf || count == 0)
			return count;
	}
}

double
fvw_postings_estimate(FvwIndexColumn column, int32 word)
{
	IndexTuple tuple;
	Buffer buffer = seek_key(&column, word_key(&column, word), &tuple);
	bool found = tuple != NULL && tuple_key(&column, tuple) == word_key(&column, word);
	BlockNumber root =
		found && GinIsPostingTree(tuple) ? GinGetPostingTree(tuple) : InvalidBlockNumber;
	double count = found ? GinGetNPosting(tuple) : 0;

	UnlockReleaseBuffer(buffer);
	return root != InvalidBlockNumber ? estimate_posting_tree(&column, root) : count;
}
