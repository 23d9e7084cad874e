#include "postgres.h"

#include "pg/search_run.h"

#include <math.h>

#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/names.h"
#include "pg/query.h"
#include "pg/values.h"

/*
 * The default short list of the method "whitened": a share of the tracks, with a least length in
 * all and a least length for each candidate. docs/performance.md gives what it loses.
 */
#define SHORTLIST_SHARE 0.05
#define SHORTLIST_A_CANDIDATE 500.0
#define FEWEST_CANDIDATES 10

/* One track of a short list takes about as long as this many in a scan of all signatures. */
#define SHORTLIST_COST 10

/* Up to this many keys are looked up one by one. More become a filter on an index scan. */
#define FEW_KEYS 10000

/* For up to this many tracks, reading the tag of each adds little to a search. */
#define FEW_TRACKS 1000

/* Where there is no signature to re-rank by, the keypoints of this many tracks are compared. */
#define SIFT_SHORTLIST 100

static List *
find_shards(const FvwSearch *search)
{
	FvwParameters relation = {1, {REGCLASSOID}, {{ObjectIdGetDatum(search->relation)}}};
	List *shards = NIL;

	if (get_rel_relkind(search->relation) != RELKIND_PARTITIONED_TABLE)
		return NIL;
	fvw_run_planned(
		psprintf("SELECT %s($1)", fvw_internal_routine(search->call, "shards")), &relation, NULL);
	for (uint64 row = 0; row < SPI_processed; row++)
		shards = lappend_oid(shards, DatumGetObjectId(fvw_planned_value(row, 0).value));
	return shards;
}

/* Counted rather than estimated, so that an answer does not depend on the last ANALYZE. */
static int64
count_tracks(const FvwSearch *search, const FvwParameters *parameters)
{
	int64 tracks = 0;

	if (search->is_among)
	{
		ArrayType *keys = DatumGetArrayTypeP(parameters->values[FVW_AMONG_PARAMETER].value);

		return ArrayGetNItems(ARR_NDIM(keys), ARR_DIMS(keys));
	}
	fvw_run_planned(fvw_count_query(search), parameters, NULL);
	for (uint64 row = 0; row < SPI_processed; row++)
		tracks += DatumGetInt64(fvw_planned_value(row, 0).value);
	return tracks;
}

/* Raises an error that names the row which the query gives, if it gives one. */
static void
refuse_row(const FvwSearch *search, const char *query, const FvwParameters *parameters)
{
	if (query == NULL)
		return;
	fvw_run_planned(query, parameters, NULL);
	if (SPI_processed == 0)
		return;

	NullableDatum key = fvw_planned_value(0, 0);
	NullableDatum words_tag = fvw_planned_value(0, 1);
	const char *row = psprintf("track \"%s\" of %s",
		key.isnull ? "NULL" : TextDatumGetCString(key.value), fvw_qualified_name(search->relation));
	bool has_other_words = !words_tag.isnull && DatumGetInt32(words_tag.value) != search->tag;

	if (words_tag.isnull || (!has_other_words && DatumGetBool(fvw_planned_value(0, 2).value)))
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
			errmsg("%s has no %s, so the search would miss it", row,
				words_tag.isnull ? "words" : "signature"),
			errhint("Fill it in, or leave such rows out with facevw_search_among. "
					"facevw_attach keeps a table filled."));
	ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
		errmsg("the probe and the %s of %s are from different codebooks",
			has_other_words ? "words" : "signature", row),
		errhint("Search with that row's codebook, or encode it again. "
				"facevw_codebooks lists the codebooks' tags, and words[1] is a row's."));
}

/*
 * The default search compares every signature, or enough of them. Returns whether it has also made
 * sure that no row's words are missing.
 */
static bool
choose_reach(FvwSearch *search, const FvwMethod *method, const FvwParameters *parameters)
{
	bool reads_tags;

	if (search->signature_column == NULL)
	{
		search->shortlist = SIFT_SHORTLIST;
		reads_tags = false;
	}
	else if (method->input == FVW_EMBEDDINGS)
	{
		/* The index compares bare directions, so it would not notice another codebook's. */
		bool suits_index =
			search->tags_signatures && !search->fetches_by_key &&
			ARR_NDIM(DatumGetArrayTypeP(parameters->values[FVW_CONFIRMED_PARAMETER].value)) == 0;

		search->reach = suits_index ? FVW_EVERY_TRACK_BY_INDEX : FVW_EVERY_TRACK;
		reads_tags = true;
	}
	else
	{
		int64 tracks = count_tracks(search, parameters);
		double length = fmax((double) tracks * SHORTLIST_SHARE,
			SHORTLIST_A_CANDIDATE * Max(search->candidates, FEWEST_CANDIDATES));

		/* The papers' methods have so few words that many a mate shares none with the probe. */
		if (method == &fvw_whitened_method && length * SHORTLIST_COST < (double) tracks)
			search->shortlist = (int) fmin(length, PG_INT32_MAX);
		else
		{
			search->reach = FVW_EVERY_TRACK;
			search->fetches_by_key = search->is_among;
		}
		reads_tags = tracks <= FEW_TRACKS;
	}

	/* A query that reads every row anyway checks them as it goes. A shard cannot do that for it. */
	search->checks_each_row = reads_tags && search->reach == FVW_EVERY_TRACK &&
							  search->tags_signatures && !search->needs_hits &&
							  search->shards == NIL;
	if (!search->checks_each_row)
		refuse_row(search,
			reads_tags ? fvw_unfit_row_query(search) : fvw_unfilled_row_query(search), parameters);
	return reads_tags || fvw_unfilled_row_query(search) != NULL;
}

/* Adds the confirmed tracks' words, signatures and keypoints to the probe's. */
static void
add_confirmed(FvwSearch *search, FvwParameters *parameters)
{
	fvw_run_planned(psprintf("SELECT * FROM %s($1, $2, $3, $4, %u::pg_catalog.regclass,"
							 " %s::pg_catalog.name, %s::pg_catalog.text)",
						fvw_internal_routine(search->call, "add_confirmed"), search->relation,
						quote_literal_cstr(search->track_column),
						quote_literal_cstr(fvw_search_columns(search))),
		parameters, NULL);
	for (int i = FVW_QUERY_PARAMETER; i <= FVW_SIFT_PARAMETER; i++)
	{
		parameters->types[i] = SPI_gettypeid(SPI_tuptable->tupdesc, i + 1);
		parameters->values[i] = fvw_planned_value(0, i);
	}
	search->confirmed_rows = DatumGetInt64(fvw_planned_value(0, FVW_CONFIRMED_PARAMETER).value);
}

/* An operator that meets mixed codebooks cannot tell which row it was given, so this looks it up.
 */
static void
run_naming_rows(
	const FvwSearch *search, const char *query, const FvwParameters *parameters, DestReceiver *rows)
{
	MemoryContext memory = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(memory);
	PG_TRY();
	{
		fvw_run_planned(query, parameters, rows);
		ReleaseCurrentSubTransaction();
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(memory);
		error = CopyErrorData();
		FlushErrorState();
		RollbackAndReleaseCurrentSubTransaction();
	}
	PG_END_TRY();
	MemoryContextSwitchTo(memory);
	CurrentResourceOwner = owner;
	if (error == NULL)
		return;
	if (error->sqlerrcode == ERRCODE_DATA_EXCEPTION ||
		(error->sqlerrcode == ERRCODE_NULL_VALUE_NOT_ALLOWED && search->checks_each_row))
		refuse_row(search, fvw_unfit_row_query(search), parameters);
	ReThrowError(error);
}

static void
refuse_missing_words(const FvwSearch *search, const FvwParameters *parameters)
{
	const char *query = fvw_missing_words_query(search);

	if (query == NULL)
		return;
	run_naming_rows(search, query, parameters, NULL);
	if (SPI_processed > 0)
		refuse_row(search, fvw_unfit_row_query(search), parameters);
}

void
fvw_run_search(
	FvwSearch *search, const FvwMethod *method, FvwParameters *parameters, DestReceiver *rows)
{
	const FvwQuery *query = DatumGetFvwQuery(parameters->values[FVW_QUERY_PARAMETER].value);
	NullableDatum signature = parameters->values[FVW_SIGNATURE_PARAMETER];
	bool has_confirmed =
		ARR_NDIM(DatumGetArrayTypeP(parameters->values[FVW_CONFIRMED_PARAMETER].value)) > 0;
	bool is_blank = query->count == 0;
	bool has_checked_words = false;

	search->tag = query->tag;
	if (!signature.isnull)
	{
		FvwSignature probe = fvw_signature_from_datum(signature.value);

		/* A raw signature belongs to no codebook, and 0.1.0's catalog has no facevw_tag. */
		search->tags_signatures =
			probe.tag == query->tag && OidIsValid(get_namespace_oid("facevw_internal", true));
		is_blank |= fvw_signature_is_blank(&probe);
	}
	if (is_blank)
		ereport(WARNING, errmsg("the probe has nothing usable in it, so no track can match it"),
			errhint("facevw_inspect says what is wrong with an image."));
	if (is_blank && !has_confirmed)
		return;

	search->shards = find_shards(search);
	search->fetches_by_key = search->is_among && count_tracks(search, parameters) <= FEW_KEYS;
	if (search->is_complete)
		has_checked_words = choose_reach(search, method, parameters);
	if (!has_checked_words)
		refuse_missing_words(search, parameters);
	if (has_confirmed)
		add_confirmed(search, parameters);
	run_naming_rows(search, fvw_search_query(search), parameters, rows);
}
