/* The queries run under the caller's search_path, which views may need, so they qualify names. */
#include "postgres.h"

#include "pg/search_query.h"

#include "access/htup_details.h"
#include "catalog/pg_class.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "pg/names.h"

/* No two SIFT descriptors are further apart than 255 times the square root of 128. */
#define GREATEST_SIFT_DISTANCE "2884.9957"

/* Keypoints are slow to compare, so by default only the best tracks by signature get that far. */
#define FUSED_TRACKS 100

/* This many tracks beyond the last place are fetched too, to see all those that tie for it. */
#define ROOM_FOR_TIES 16

/* Writes the query for one relation: the one that is searched, or a shard of it. */
typedef const char *(*PartQuery)(const FvwSearch *search, Oid part, const char *condition);

const char *
fvw_qualified_name(Oid relation)
{
	const char *name = get_rel_name(relation);

	if (name == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
			errmsg("relation with OID %u does not exist", relation));
	return quote_qualified_identifier(get_namespace_name(get_rel_namespace(relation)), name);
}

/* Without the cast, another role's overload for a column's domain would be the closer match. */
static const char *
column_or_null(const char *column, const char *schema, const char *type)
{
	return psprintf("%s::%s.%s", column != NULL ? quote_identifier(column) : "NULL", schema, type);
}

const char *
fvw_search_columns(const FvwSearch *search)
{
	return psprintf("%s AS key, %s AS words, %s AS signature, %s AS sift",
		quote_identifier(search->track_column),
		column_or_null(search->words_column, "pg_catalog", "int4[]"),
		column_or_null(search->signature_column, search->schema, "facesignature"),
		column_or_null(search->sift_column, search->schema, "facesift"));
}

static const char *
table_of(const FvwSearch *search, Oid part)
{
	/* Unnested in the select list, an array is read in place rather than copied. */
	const char *rows =
		get_rel_relkind(part) != RELKIND_COMPOSITE_TYPE
			? fvw_qualified_name(part)
			: "(SELECT track, (r).* FROM (SELECT pg_catalog.unnest($5) AS track,"
			  " pg_catalog.unnest($6) AS r) pairs WHERE track IS NOT NULL OFFSET 0) rows";

	return psprintf("(SELECT %s FROM %s) t", fvw_search_columns(search), rows);
}

/* A FROM list and a WHERE clause for the tracks that are searched. */
static const char *
tracks_of(const FvwSearch *search, Oid part)
{
	const char *listed = "key OPERATOR(pg_catalog.=) ANY (SELECT pg_catalog.unnest($5))";
	const char *listed_in_order =
		"key OPERATOR(pg_catalog.=) ANY (SELECT DISTINCT pg_catalog.unnest($5) ORDER BY 1)";
	const char *table = table_of(search, part);

	if (!search->is_among)
		return psprintf("%s WHERE true", table);

	/* A shard can apply only this form. */
	if (search->shards != NIL)
		return psprintf("%s WHERE key OPERATOR(pg_catalog.=) ANY ($5)", table);

	/* OFFSET 0 keeps later conditions from the other rows, which may be of other codebooks. */
	if (search->fetches_by_key)
		return psprintf(
			"(SELECT * FROM %s WHERE %s OFFSET 0) t WHERE true", table, listed_in_order);

	/* IS TRUE makes it a hashed filter, which an ordered index scan can apply, and not a join. */
	return psprintf("%s WHERE (%s) IS TRUE", table, listed);
}

/* Unless the union is materialized, the planner merges the shards, and asks one by one. */
static const char *
from_every_part(const FvwSearch *search, PartQuery query, const char *condition)
{
	StringInfoData parts;
	ListCell *shard;

	if (search->shards == NIL)
		return query(search, search->relation, condition);
	initStringInfo(&parts);
	foreach (shard, search->shards)
		appendStringInfo(&parts, "%s(%s)", parts.len > 0 ? " UNION ALL " : "",
			query(search, lfirst_oid(shard), condition));
	return psprintf("WITH parts AS MATERIALIZED (%s) SELECT * FROM parts", parts.data);
}

static const char *
count_rows(const FvwSearch *search, Oid part, const char *condition)
{
	return psprintf("SELECT pg_catalog.count(*) FROM %s", table_of(search, part));
}

const char *
fvw_count_query(const FvwSearch *search)
{
	return from_every_part(search, count_rows, NULL);
}

static const char *
first_row(const FvwSearch *search, Oid part, const char *condition)
{
	return psprintf("SELECT key::pg_catalog.text, words[1], signature IS NULL"
					" FROM (SELECT * FROM %s AND (%s) OFFSET 0) unfit ORDER BY unfit.key LIMIT 1",
		tracks_of(search, part), condition);
}

/* A foreign table's constraints are not enforced. */
static bool
may_be_null(const FvwSearch *search, const char *column)
{
	if (column == NULL)
		return false;

	HeapTuple row = SearchSysCacheCopyAttName(search->relation, column);

	return row == NULL || !((Form_pg_attribute) GETSTRUCT(row))->attnotnull ||
		   search->shards != NIL || get_rel_relkind(search->relation) == RELKIND_FOREIGN_TABLE;
}

const char *
fvw_unfilled_row_query(const FvwSearch *search)
{
	if (!may_be_null(search, search->signature_column))
		return NULL;
	return from_every_part(search, first_row, "words IS NULL OR signature IS NULL");
}

/* The index knows which rows are NULL, and a probe without words reads nothing else of it. */
static const char *
row_without_words(const FvwSearch *search, Oid part, const char *condition)
{
	return psprintf("SELECT 1 FROM (SELECT words FROM %s ORDER BY words OPERATOR(%s.<#>)"
					" %s.facevw_query('{%d}'::pg_catalog.int4[]) NULLS FIRST LIMIT 1) first"
					" WHERE words IS NULL",
		tracks_of(search, part), search->schema, search->schema, search->tag);
}

const char *
fvw_missing_words_query(const FvwSearch *search)
{
	if (!may_be_null(search, search->words_column))
		return NULL;
	return from_every_part(search, row_without_words, NULL);
}

/* An index on facevw_tag gives the least and the greatest at once, and spares the scan. */
static const char *
first_row_of_other_tag(const FvwSearch *search, Oid part, const char *differs)
{
	const char *tag = psprintf("%s.facevw_tag(words, signature)", search->schema);
	const char *condition = psprintf("%s %s", tag, differs);

	if (!search->fetches_by_key)
		condition =
			psprintf("(SELECT pg_catalog.min(%s) %s OR pg_catalog.max(%s) %s FROM %s) AND %s", tag,
				differs, tag, differs, table_of(search, part), condition);
	return first_row(search, part, condition);
}

const char *
fvw_unfit_row_query(const FvwSearch *search)
{
	const char *differs = psprintf("OPERATOR(pg_catalog.<>) (%d)", search->tag);

	if (search->tags_signatures)
		return from_every_part(search, first_row_of_other_tag, differs);
	return from_every_part(search, first_row,
		psprintf("(words[1] %s) IS NOT FALSE%s", differs,
			search->signature_column != NULL ? " OR signature IS NULL" : ""));
}

static bool
reranks(const FvwSearch *search)
{
	return search->shortlist > 0 &&
		   (search->signature_column != NULL || search->sift_column != NULL);
}

static bool
fuses(const FvwSearch *search)
{
	return search->signature_column != NULL && search->sift_column != NULL;
}

/* The similarity of the row "t" to one example's signature and keypoints. */
static const char *
similarity_to(const FvwSearch *search, const char *signature, const char *sift)
{
	const char *schema = search->schema;
	const char *by_signature = psprintf("%s.facevw_similarity(%s, t.signature)", schema, signature);
	const char *by_sift = psprintf("%s.facevw_sift_similarity(%s, t.sift)", schema, sift);

	if (search->sift_column == NULL)
		return by_signature;

	/* Fused and plain scores differ in scale, so a list has only one kind. */
	if (fuses(search))
		return psprintf("CASE WHEN all_have_sift THEN %s.facevw_fuse(%s, %s) ELSE %s END", schema,
			by_signature, by_sift, by_signature);
	if (search->by_sift_distance)
		return psprintf("1 OPERATOR(pg_catalog.-) (%s.facevw_sift_distance(%s, t.sift)"
						" OPERATOR(pg_catalog./) " GREATEST_SIFT_DISTANCE ")",
			schema, sift);
	return by_sift;
}

static const char *
similarity(const FvwSearch *search)
{
	if (search->confirmed_rows == 0)
		return similarity_to(search, "$2", "$3");
	return psprintf("(SELECT pg_catalog.avg(%s)::real FROM ROWS FROM (pg_catalog.unnest($2),"
					" pg_catalog.unnest($3)) example (signature, sift))",
		similarity_to(search, "example.signature", "example.sift"));
}

static const char *
signature_similarity(const FvwSearch *search)
{
	FvwSearch without_sift = *search;

	without_sift.sift_column = NULL;
	return similarity(&without_sift);
}

static const char *
refusal(const FvwSearch *search)
{
	return psprintf(
		"%s(key::pg_catalog.text)", fvw_internal_routine(search->call, "refuse_unscored"));
}

static const char *
checked_similarity(const FvwSearch *search)
{
	if (!search->checks_each_row)
		return signature_similarity(search);
	return psprintf("CASE WHEN %s.facevw_tag(words, signature) OPERATOR(pg_catalog.=) (%d)"
					" THEN %s ELSE %s END",
		search->schema, search->tag, signature_similarity(search), refusal(search));
}

static int
kept_by_hits(const FvwSearch *search)
{
	return Max(search->candidates, reranks(search) ? search->shortlist : 0);
}

static int
kept_by_signature(const FvwSearch *search)
{
	return Max(search->candidates, fuses(search) ? FUSED_TRACKS : 0);
}

/*
 * This and best_by_signature give key, distance, signature and sift. They give a row more for each
 * confirmed track, since a shard would hold back its LIMIT if it had to leave those out.
 */
static const char *
best_by_hits(const FvwSearch *search, Oid part, const char *matches)
{
	int64 limit = kept_by_hits(search) + search->confirmed_rows;
	const char *tracks = tracks_of(search, part);
	const char *best = psprintf("SELECT key, words OPERATOR(%s.<#>) $1 AS distance, signature, sift"
								" FROM %s AND %s ORDER BY distance, key LIMIT " INT64_FORMAT,
		search->schema, tracks, matches, limit);

	if (search->needs_hits)
		return best;

	/* Tracks that share no word fill the list up. They are read only if it is short. */
	return psprintf("(%s) UNION ALL (SELECT key, 0, signature, sift FROM %s AND NOT %s"
					" AND words[2] IS NOT NULL ORDER BY key LIMIT " INT64_FORMAT ")"
					" LIMIT " INT64_FORMAT,
		best, tracks, matches, limit, limit);
}

/*
 * Hits decide between equal similarities, but are too costly to count for every track. So the
 * nearest tracks are fetched first, and only if the tie for the last place goes on beyond them does
 * a second pass fetch all of it. Blank tracks have no similarity, and drop out.
 */
static const char *
best_by_signature(const FvwSearch *search, Oid part, const char *matches)
{
	int64 places = kept_by_signature(search) + search->confirmed_rows;
	const char *schema = search->schema;
	const char *scored = psprintf("SELECT *, %s AS score FROM %s AND %s",
		checked_similarity(search), tracks_of(search, part), search->needs_hits ? matches : "true");
	const char *order = search->reach == FVW_EVERY_TRACK
							? "score DESC NULLS LAST"
							: psprintf("%s.facevw_direction(signature) OPERATOR(%s.<=>)"
									   " (SELECT %s.facevw_direction($2))",
								  schema, schema, schema);

	return psprintf(
		"WITH nearest AS MATERIALIZED (%s ORDER BY %s LIMIT " INT64_FORMAT "),"
		" tie AS MATERIALIZED (SELECT pg_catalog.min(score) AS score"
		" FROM (SELECT score FROM nearest ORDER BY score DESC NULLS LAST OFFSET " INT64_FORMAT
		") last"
		" HAVING pg_catalog.count(score) OPERATOR(pg_catalog.>) %d"
		" AND pg_catalog.min(score) OPERATOR(pg_catalog.=) pg_catalog.max(score))"
		" SELECT key, words OPERATOR(%s.<#>) $1 AS distance, signature, sift"
		" FROM (SELECT * FROM nearest WHERE score IS NOT NULL AND NOT EXISTS (TABLE tie)"
		" UNION ALL SELECT * FROM (%s) scored"
		" WHERE EXISTS (TABLE tie) AND score OPERATOR(pg_catalog.>=) (TABLE tie)) best",
		scored, order, places + ROOM_FOR_TIES, places - 1, ROOM_FOR_TIES, schema, scored);
}

/* The tracks that get their final score, without the confirmed ones. */
static const char *
finalists(const FvwSearch *search)
{
	bool by_hits = search->reach == FVW_BEST_BY_HITS;
	const char *query = from_every_part(search, by_hits ? best_by_hits : best_by_signature,
		psprintf("words OPERATOR(%s.@@) $1", search->schema));

	if (search->confirmed_rows > 0)
		query =
			psprintf("SELECT * FROM (%s) t"
					 " WHERE (key::pg_catalog.text OPERATOR(pg_catalog.=) ANY ($4)) IS NOT TRUE",
				query);
	if (by_hits && (search->confirmed_rows > 0 || search->shards != NIL))
		query = psprintf(
			"SELECT * FROM (%s) t ORDER BY distance, key LIMIT %d", query, kept_by_hits(search));
	if (search->is_complete && fuses(search))
		query = psprintf("SELECT * FROM (%s) t ORDER BY %s DESC, distance, key LIMIT %d", query,
			signature_similarity(search), kept_by_signature(search));
	return query;
}

const char *
fvw_search_query(const FvwSearch *search)
{
	const char *score = reranks(search)
							? psprintf("coalesce(%s, %s)", similarity(search), refusal(search))
							: "NULL";

	return psprintf(
		"SELECT pg_catalog.row_number() OVER (ORDER BY similarity DESC, distance, key)::integer"
		" AS place, key::%s AS track, OPERATOR(pg_catalog.-) distance AS hits, similarity"
		" FROM (SELECT key, distance, (%s)::real AS similarity"
		" FROM (SELECT *%s FROM (%s) best) t OFFSET 0) scored"
		" ORDER BY similarity DESC, distance, key LIMIT %d",
		format_type_extended(
			search->key_type, -1, FORMAT_TYPE_TYPEMOD_GIVEN | FORMAT_TYPE_FORCE_QUALIFY),
		score,
		fuses(search) ? ", pg_catalog.bool_and(sift IS NOT NULL) OVER () AS all_have_sift" : "",
		finalists(search), search->candidates);
}
