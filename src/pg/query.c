/* The type facequery. method/query_forms.h describes its text and binary forms. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "libpq/pqformat.h"
#include "utils/builtins.h"

#include "base/host.h"
#include "method/query_forms.h"
#include "pg/calls.h"
#include "pg/compat.h"
#include "pg/query.h"
#include "pg/words.h"

/* The rules that a query's parts must keep. It also adds their weights to the total. */
static bool
check_parts(const FvwQuery *query, int64 *total_weight, FvwProblem *problem)
{
	const int32 *weights = fvw_query_weights(query);

	if (!fvw_words_check((FvwWords){query->tag, query->count, query->words}, problem))
		return false;
	if (query->min_rank < 1)
		return fvw_problem(problem, FVW_BAD_ARGUMENT,
			"Leave out the @@ condition to get rows that share no word as well.",
			"min_rank must be at least 1, not %d", query->min_rank);
	for (int i = 0; i < query->count; i++)
	{
		if (weights[i] < 1)
			return fvw_problem(problem, FVW_BAD_ARGUMENT, NULL,
				"weights must be positive, but word %d has weight %d", query->words[i], weights[i]);
		*total_weight += weights[i];
	}
	return true;
}

static Size
query_size(int count)
{
	return offsetof(FvwQuery, words) + 2 * sizeof(int32) * count;
}

FvwQuery *
fvw_query_make(int32 tag, const int32 *words, const int32 *weights, int count, int32 min_rank)
{
	FvwQuery *query = palloc(query_size(count));
	int64 total_weight = 0;
	FvwProblem problem;

	*query = (FvwQuery){.tag = tag, .min_rank = min_rank, .count = count};
	SET_VARSIZE(query, query_size(count));
	for (int i = 0; i < count; i++)
	{
		query->words[i] = words[i];
		query->words[count + i] = weights != NULL ? weights[i] : 1;
	}
	if (!check_parts(query, &total_weight, &problem))
		fvw_raise(&problem);
	if (total_weight > PG_INT32_MAX)
		ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
			errmsg("weights must add up to at most %d, not %lld", PG_INT32_MAX,
				(long long) total_weight),
			errhint("Scale the weights down."));
	query->total_weight = (int32) total_weight;
	return query;
}

FvwQuery *
fvw_query_checked(struct varlena *value)
{
	FvwQuery *query = (FvwQuery *) value;
	int64 total_weight = 0;
	FvwProblem problem;

	if (VARSIZE(query) < query_size(0) || query->count < 0 ||
		VARSIZE(query) != query_size(query->count) ||
		!check_parts(query, &total_weight, &problem) || total_weight != query->total_weight)
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED), errmsg("facequery is damaged"),
			errhint("Make it again with facevw_query."));
	return query;
}

bool
fvw_query_ranks_alike(const FvwQuery *left, const FvwQuery *right)
{
	return left->tag == right->tag && left->count == right->count &&
		   memcmp(left->words, right->words, 2 * sizeof(int32) * left->count) == 0;
}

static const int32 *
read_weights(ArrayType *array, int word_count)
{
	int count = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));

	if (ARR_NDIM(array) > 1 || array_contains_nulls(array))
		fvw_fail(FVW_BAD_ARGUMENT, NULL, "weights must have one dimension and no nulls");
	if (count != word_count)
		fvw_fail(FVW_BAD_ARGUMENT, "Give one weight for each word, and none for the tag.",
			"expected %d weights, not %d", word_count, count);
	return (const int32 *) ARR_DATA_PTR(array);
}

PG_FUNCTION_INFO_V1(facevw_query_from_words);
Datum
facevw_query_from_words(PG_FUNCTION_ARGS)
{
	FvwWords words;
	const int32 *weights = NULL;

	if (PG_ARGISNULL(0) || PG_ARGISNULL(2))
		PG_RETURN_NULL();
	words = fvw_words_read(PG_GETARG_ARRAYTYPE_P(0));
	if (!PG_ARGISNULL(1))
		weights = read_weights(PG_GETARG_ARRAYTYPE_P(1), words.count);
	PG_RETURN_POINTER(
		fvw_query_make(words.tag, words.words, weights, words.count, PG_GETARG_INT32(2)));
}

PG_FUNCTION_INFO_V1(facevw_query_tag);
Datum
facevw_query_tag(PG_FUNCTION_ARGS)
{
	PG_RETURN_INT32(PG_GETARG_FVW_QUERY(0)->tag);
}

PG_FUNCTION_INFO_V1(facevw_query_min_rank);
Datum
facevw_query_min_rank(PG_FUNCTION_ARGS)
{
	PG_RETURN_INT32(PG_GETARG_FVW_QUERY(0)->min_rank);
}

PG_FUNCTION_INFO_V1(facevw_query_words);
Datum
facevw_query_words(PG_FUNCTION_ARGS)
{
	const FvwQuery *query = PG_GETARG_FVW_QUERY(0);

	PG_RETURN_ARRAYTYPE_P(fvw_words_make(query->tag, query->words, query->count));
}

PG_FUNCTION_INFO_V1(facevw_query_weights);
Datum
facevw_query_weights(PG_FUNCTION_ARGS)
{
	const FvwQuery *query = PG_GETARG_FVW_QUERY(0);

	return fvw_array_of(INT4OID, fvw_query_weights(query), query->count);
}

static void __attribute__((noreturn)) reject(int sqlstate, const FvwProblem *problem)
{
	ereport(ERROR, errcode(sqlstate), errmsg("%s", problem->message),
		problem->hint != NULL ? errhint("%s", problem->hint) : 0);
}

static Datum
query_of(FvwQueryParts parts)
{
	FvwQuery *query =
		fvw_query_make(parts.tag, parts.words, parts.weights, parts.count, parts.min_rank);

	pfree(parts.words);
	return PointerGetDatum(query);
}

PG_FUNCTION_INFO_V1(facequery_in);
Datum
facequery_in(PG_FUNCTION_ARGS)
{
	FvwQueryParts parts;
	FvwProblem problem;

	if (!fvw_query_parse_text(PG_GETARG_CSTRING(0), &parts, &problem))
		reject(ERRCODE_INVALID_TEXT_REPRESENTATION, &problem);
	return query_of(parts);
}

static void
append_integer(StringInfo output, char prefix, int32 value)
{
	char digits[sizeof("-2147483648")];

	appendStringInfoChar(output, prefix);
	appendBinaryStringInfo(output, digits, pg_ltoa(value, digits));
}

PG_FUNCTION_INFO_V1(facequery_out);
Datum
facequery_out(PG_FUNCTION_ARGS)
{
	const FvwQuery *query = PG_GETARG_FVW_QUERY(0);
	const int32 *weights = fvw_query_weights(query);
	StringInfoData output;

	initStringInfo(&output);
	if (query->min_rank != 1)
		appendStringInfo(&output, "%d of ", query->min_rank);
	append_integer(&output, '{', query->tag);
	for (int i = 0; i < query->count; i++)
	{
		append_integer(&output, ',', query->words[i]);
		if (weights[i] != 1)
			append_integer(&output, ':', weights[i]);
	}
	appendStringInfoChar(&output, '}');
	PG_RETURN_CSTRING(output.data);
}

PG_FUNCTION_INFO_V1(facequery_recv);
Datum
facequery_recv(PG_FUNCTION_ARGS)
{
	StringInfo message = (StringInfo) PG_GETARG_POINTER(0);
	int size = message->len - message->cursor;
	FvwQueryParts parts;
	FvwProblem problem;

	if (!fvw_query_parse_binary(
			(const uint8 *) pq_getmsgbytes(message, size), size, &parts, &problem))
		reject(ERRCODE_INVALID_BINARY_REPRESENTATION, &problem);
	return query_of(parts);
}

PG_FUNCTION_INFO_V1(facequery_send);
Datum
facequery_send(PG_FUNCTION_ARGS)
{
	const FvwQuery *query = PG_GETARG_FVW_QUERY(0);
	StringInfoData message;

	pq_begintypsend(&message);
	pq_sendint32(&message, FVW_QUERY_BINARY_VERSION);
	pq_sendint32(&message, query->tag);
	pq_sendint32(&message, query->min_rank);
	pq_sendint32(&message, query->count);
	for (int i = 0; i < 2 * query->count; i++)
		pq_sendint32(&message, query->words[i]);
	PG_RETURN_BYTEA_P(pq_endtypsend(&message));
}
