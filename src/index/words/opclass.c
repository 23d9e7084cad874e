/*
 * GIN support functions, through which "words @@ query" runs as a bitmap scan.
 *
 * The matched keys give a row's exact rank, so it needs no recheck. Two keys come before the words:
 *
 * - RECHECK_KEY is a partial match on the tags of all other codebooks. It brings in their rows, so
 *   that the recheck raises the same error as a sequential scan would.
 * - ABSENT_KEY is a null, which no row has. GIN applies gin_fuzzy_search_limit, which drops rows at
 *   random, only if every key is common.
 */
#include "postgres.h"

#include "access/gin.h"
#include "miscadmin.h"

#include "index/words/opclass.h"
#include "pg/query.h"
#include "pg/words.h"

enum
{
	RECHECK_KEY,
	ABSENT_KEY,
	FIRST_WORD_KEY
};

static bool
rechecks_every_row(const FvwQuery *query)
{
	return query->count > FVW_MAX_BITMAP_WORDS;
}

PG_FUNCTION_INFO_V1(facevw_gin_extract_value);
Datum
facevw_gin_extract_value(PG_FUNCTION_ARGS)
{
	ArrayType *array = PG_GETARG_ARRAYTYPE_P(0);
	int32 *key_count = (int32 *) PG_GETARG_POINTER(1);
	FvwWords row = fvw_words_read(array);

	if (row.count > FVW_MAX_INDEXED_WORDS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("a track of %d words is over the limit of %d for an index", row.count,
				FVW_MAX_INDEXED_WORDS),
			errhint("Split the track, or train a smaller vocabulary."));

	Datum *keys = palloc(sizeof(Datum) * (row.count + 1));

	keys[0] = Int32GetDatum(row.tag);
	for (int i = 0; i < row.count; i++)
		keys[i + 1] = Int32GetDatum(row.words[i]);
	*key_count = row.count + 1;
	PG_FREE_IF_COPY(array, 0);
	PG_RETURN_POINTER(keys);
}

PG_FUNCTION_INFO_V1(facevw_gin_extract_query);
Datum
facevw_gin_extract_query(PG_FUNCTION_ARGS)
{
	FvwQuery *query = PG_GETARG_FVW_QUERY(0);
	int count = FIRST_WORD_KEY + (rechecks_every_row(query) ? 0 : query->count);
	Datum *keys = palloc0(sizeof(Datum) * count);
	bool *is_partial = palloc0(sizeof(bool) * count);
	bool *is_null = palloc0(sizeof(bool) * count);
	Pointer *extra = palloc(sizeof(Pointer) * count);

	keys[RECHECK_KEY] = Int32GetDatum(PG_INT32_MIN);
	is_partial[RECHECK_KEY] = true;
	is_null[ABSENT_KEY] = true;
	for (int key = FIRST_WORD_KEY; key < count; key++)
		keys[key] = Int32GetDatum(query->words[key - FIRST_WORD_KEY]);
	/* Giving every key extra data also spares GIN its quadratic search for duplicates. */
	for (int key = 0; key < count; key++)
		extra[key] = (Pointer) query;

	*(int32 *) PG_GETARG_POINTER(1) = count;
	*(bool **) PG_GETARG_POINTER(3) = is_partial;
	*(Pointer **) PG_GETARG_POINTER(4) = extra;
	*(bool **) PG_GETARG_POINTER(5) = is_null;
	PG_RETURN_POINTER(keys);
}

/* Zero takes the key's rows, a negative result skips them, and a positive one ends the search. */
PG_FUNCTION_INFO_V1(facevw_gin_compare_partial);
Datum
facevw_gin_compare_partial(PG_FUNCTION_ARGS)
{
	int32 key = PG_GETARG_INT32(1);
	const FvwQuery *query = (const FvwQuery *) PG_GETARG_POINTER(3);

	if (key >= 0)
		PG_RETURN_INT32(1);
	PG_RETURN_INT32(key == query->tag && !rechecks_every_row(query) ? -1 : 0);
}

PG_FUNCTION_INFO_V1(facevw_gin_consistent);
Datum
facevw_gin_consistent(PG_FUNCTION_ARGS)
{
	const GinTernaryValue *has_key = (const GinTernaryValue *) PG_GETARG_POINTER(0);
	int word_count = PG_GETARG_INT32(3) - FIRST_WORD_KEY;
	const FvwQuery *query = *(const FvwQuery **) PG_GETARG_POINTER(4);
	const GinTernaryValue *has_word = has_key + FIRST_WORD_KEY;
	const int32 *weights = fvw_query_weights(query);
	int32 certain = 0;
	int32 possible = 0;

	CHECK_FOR_INTERRUPTS();
	if (has_key[RECHECK_KEY] != GIN_FALSE)
		PG_RETURN_GIN_TERNARY_VALUE(GIN_MAYBE);
	for (int i = 0; i < word_count && certain < query->min_rank; i++)
	{
		if (likely(has_word[i] == GIN_FALSE))
			continue;
		possible += weights[i];
		certain += has_word[i] == GIN_TRUE ? weights[i] : 0;
	}
	if (certain >= query->min_rank)
		PG_RETURN_GIN_TERNARY_VALUE(GIN_TRUE);
	PG_RETURN_GIN_TERNARY_VALUE(possible >= query->min_rank ? GIN_MAYBE : GIN_FALSE);
}
