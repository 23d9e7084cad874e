/*
 * Ranks rows against a probe.
 *
 * A row shares few of its words with the probe, so the work is in ruling words out. Each call site
 * keeps its last probe and a hashed bitset of that probe's words, whose size depends on their
 * number and not on their values. Only words that pass the bitset are searched for.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "base/word.h"
#include "pg/calls.h"
#include "pg/query.h"
#include "pg/rank.h"
#include "pg/words.h"

/*
 * A sparse bitset lets few wrong words through. It is kept sparse while it fits the CPU's
 * first-level cache, and grows past that only to keep DENSE_BITS_PER_WORD.
 */
#define SPARSE_BITS_PER_WORD 512
#define DENSE_BITS_PER_WORD 64
#define CACHED_BITS (1 << 18)

/*
 * The first row is ranked without a bitset, which would be wasted if the probe changed with each
 * row.
 */
#define ROWS_BEFORE_BITSET 1

/* What a call site remembers. */
typedef struct Probe
{
	FvwRanker ranker;
	struct varlena *toasted; /* the argument as it came, if that was not the plain value */
	bool is_constant;        /* then later arguments need no comparing */
} Probe;

/* Where the word is among the query's, or -1. The query must have a word. */
static inline int
find_word(const FvwQuery *query, int32 word)
{
	int place = 0;

	for (int span = query->count; span > 1; span -= span / 2)
		place += query->words[place + span / 2] <= word ? span / 2 : 0;
	return query->words[place] == word ? place : -1;
}

static inline int32
weight_of(const FvwQuery *query, int32 word)
{
	int place = query->count > 0 ? find_word(query, word) : -1;

	return place >= 0 ? fvw_query_weights(query)[place] : 0;
}

static inline uint32
hash_word(int32 word, int shift)
{
	return (uint32) word * 0x9e3779b1 >> shift;
}

static void
build_bitset(FvwRanker *ranker)
{
	const FvwQuery *query = ranker->query;
	int words = query->count + 1;
	uint32 bits = pg_nextpower2_32(
		Max(Min(words * SPARSE_BITS_PER_WORD, CACHED_BITS), words * DENSE_BITS_PER_WORD));

	ranker->bitset = MemoryContextAllocZero(ranker->memory, bits / BITS_PER_BYTE);
	ranker->hash_shift = 32 - pg_leftmost_one_pos32(bits);
	for (int i = 0; i < query->count; i++)
	{
		uint32 bit = hash_word(query->words[i], ranker->hash_shift);

		ranker->bitset[bit / 64] |= UINT64CONST(1) << bit % 64;
	}
}

static int32
rank_by_bitset(const FvwRanker *ranker, FvwWords row)
{
	const uint64 *bitset = ranker->bitset;
	int shift = ranker->hash_shift;
	int32 rank = 0;

#pragma GCC unroll 4
	for (int i = 0; i < row.count; i++)
	{
		uint32 bit = hash_word(row.words[i], shift);

		if (unlikely(bitset[bit / 64] >> bit % 64 & 1))
			rank += weight_of(ranker->query, row.words[i]);
	}
	return rank;
}

static int32
rank_by_merge(const FvwQuery *query, FvwWords row)
{
	const int32 *weights = fvw_query_weights(query);
	int32 rank = 0;

	for (int in_query = 0, in_row = 0; in_query < query->count && in_row < row.count;)
	{
		int32 query_word = query->words[in_query];
		int32 row_word = row.words[in_row];

		rank += query_word == row_word ? weights[in_query] : 0;
		in_query += query_word <= row_word;
		in_row += row_word <= query_word;
	}
	return rank;
}

int32
fvw_ranker_rank(FvwRanker *ranker, FvwWords row)
{
	fvw_require_same_codebook(row.tag, ranker->query->tag);
	if (ranker->bitset == NULL && ++ranker->rows_ranked > ROWS_BEFORE_BITSET)
		build_bitset(ranker);
	return ranker->bitset != NULL ? rank_by_bitset(ranker, row) : rank_by_merge(ranker->query, row);
}

List *
fvw_call_arguments(Expr *call)
{
	if (IsA(call, OpExpr))
		return ((OpExpr *) call)->args;
	return IsA(call, FuncExpr) ? ((FuncExpr *) call)->args : NIL;
}

/* get_fn_expr_arg_stable also accepts PL/pgSQL's variables and ANY's arrays, whose values vary. */
static bool
has_constant_probe(const FmgrInfo *function)
{
	List *arguments =
		function->fn_expr != NULL ? fvw_call_arguments((Expr *) function->fn_expr) : NIL;

	return arguments != NIL && IsA(llast(arguments), Const);
}

static bool
is_same_probe(const Probe *probe, const struct varlena *argument)
{
	const struct varlena *last = VARATT_IS_EXTENDED(argument)
									 ? probe->toasted
									 : (const struct varlena *) probe->ranker.query;

	return last != NULL && VARSIZE_ANY(argument) == VARSIZE_ANY(last) &&
		   memcmp(argument, last, VARSIZE_ANY(argument)) == 0;
}

/* The second argument. One that was read from a table is detoasted once, not once a row. */
static Probe *
cached_probe(FunctionCallInfo fcinfo)
{
	Probe *probe = fcinfo->flinfo->fn_extra;
	struct varlena *argument = PG_GETARG_RAW_VARLENA_P(1);
	MemoryContext caller_memory;

	if (probe == NULL)
	{
		probe = MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof(Probe));
		probe->ranker.memory =
			AllocSetContextCreate(fcinfo->flinfo->fn_mcxt, "facevw probe", ALLOCSET_SMALL_SIZES);
		fcinfo->flinfo->fn_extra = probe;
	}
	/* A pointer into memory may be reused for another value, so it is followed. */
	if (VARATT_IS_EXTERNAL(argument) && !VARATT_IS_EXTERNAL_ONDISK(argument))
		argument = pg_detoast_datum(argument);
	if (probe->is_constant || is_same_probe(probe, argument))
		return probe;

	*probe = (Probe){.ranker.memory = probe->ranker.memory};
	MemoryContextReset(probe->ranker.memory);
	caller_memory = MemoryContextSwitchTo(probe->ranker.memory);
	probe->ranker.query = fvw_query_checked(pg_detoast_datum_copy(argument));
	if (VARATT_IS_EXTENDED(argument))
		probe->toasted =
			(struct varlena *) DatumGetPointer(datumCopy(PointerGetDatum(argument), false, -1));
	probe->is_constant = has_constant_probe(fcinfo->flinfo);
	MemoryContextSwitchTo(caller_memory);
	return probe;
}

/* The rank of the first argument. */
static int32
rank_argument(FunctionCallInfo fcinfo, Probe *probe)
{
	ArrayType *array = PG_GETARG_ARRAYTYPE_P(0);
	int32 rank = fvw_ranker_rank(&probe->ranker, fvw_words_read(array));

	PG_FREE_IF_COPY(array, 0);
	return rank;
}

PG_FUNCTION_INFO_V1(facevw_rank);
Datum
facevw_rank(PG_FUNCTION_ARGS)
{
	PG_RETURN_INT32(rank_argument(fcinfo, cached_probe(fcinfo)));
}

PG_FUNCTION_INFO_V1(facevw_distance);
Datum
facevw_distance(PG_FUNCTION_ARGS)
{
	PG_RETURN_INT32(-rank_argument(fcinfo, cached_probe(fcinfo)));
}

PG_FUNCTION_INFO_V1(facevw_matches);
Datum
facevw_matches(PG_FUNCTION_ARGS)
{
	Probe *probe = cached_probe(fcinfo);

	PG_RETURN_BOOL(rank_argument(fcinfo, probe) >= probe->ranker.query->min_rank);
}

/* One row for each region in which the probe has a word. Words ascend, and so do their regions. */
PG_FUNCTION_INFO_V1(facevw_explain);
Datum
facevw_explain(PG_FUNCTION_ARGS)
{
	FvwWords row = fvw_words_read(PG_GETARG_ARRAYTYPE_P(0));
	const FvwQuery *query = PG_GETARG_FVW_QUERY(1);

	fvw_require_same_codebook(row.tag, query->tag);

	ReturnSetInfo *rows = fvw_begin_rows(fcinfo);

	for (int in_query = 0, in_row = 0; in_query < query->count;)
	{
		int region = fvw_word_region(query->words[in_query]);
		int32 hits = 0;

		while (in_query < query->count && fvw_word_region(query->words[in_query]) == region)
			in_query++;
		for (; in_row < row.count && fvw_word_region(row.words[in_row]) <= region; in_row++)
			hits += weight_of(query, row.words[in_row]);
		fvw_add_row(rows, (Datum[]){Int32GetDatum(region), Int32GetDatum(hits)});
	}
	return 0;
}
