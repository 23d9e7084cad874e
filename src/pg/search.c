/* facevw_search: reads its arguments, encodes the probe once, and runs the query. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "executor/tstoreReceiver.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "base/host.h"
#include "method/sift_words.h"
#include "pg/embedding.h"
#include "pg/encoder.h"
#include "pg/frame.h"
#include "pg/plans.h"
#include "pg/search_query.h"
#include "pg/sift_type.h"
#include "pg/words.h"

/* Their words all join the probe, and each is compared with the whole short list. */
#define MOST_CONFIRMED 1000

enum
{
	RELATION_ARGUMENT,
	CODEBOOK_ARGUMENT,
	PROBE_ARGUMENT,
	CANDIDATES_ARGUMENT,
	SHORTLIST_ARGUMENT,
	CONFIRMED_ARGUMENT,
	TRACK_COLUMN_ARGUMENT,
	WORDS_COLUMN_ARGUMENT,
	SIGNATURE_COLUMN_ARGUMENT,
	SIFT_COLUMN_ARGUMENT,

	MIN_RANK_ARGUMENT, /* with frames */

	PROBE_SIGNATURE_ARGUMENT = MIN_RANK_ARGUMENT, /* with a facequery */
	PROBE_SIFT_ARGUMENT
};

/* The parameters that search_query.h describes. */
enum
{
	QUERY,
	SIGNATURE,
	SIFT,
	CONFIRMED,
	PARAMETER_COUNT
};

/* Fills in the probe's parameters and the columns that they are compared with. */
typedef void (*ReadProbe)(FunctionCallInfo fcinfo, FvwSearch *search, NullableDatum *probe);

PG_FUNCTION_INFO_V1(facevw_search_by_frames);
PG_FUNCTION_INFO_V1(facevw_search_by_query);

static Oid
own_type(FunctionCallInfo fcinfo, const char *name)
{
	return GetSysCacheOid2(TYPENAMENSP, Anum_pg_type_oid, CStringGetDatum(name),
		ObjectIdGetDatum(get_func_namespace(fcinfo->flinfo->fn_oid)));
}

static void
require_argument(FunctionCallInfo fcinfo, int argument)
{
	/* An empty list would say that the person is not there. */
	if (PG_ARGISNULL(argument))
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
			errmsg("facevw_search was given a NULL argument"),
			errhint("Check that the codebook is named and the probe was found."));
}

/* The column that an argument names, or else the one with the usual name. */
static const char *
required_column(FunctionCallInfo fcinfo, int argument, const char *usual)
{
	Oid relation = PG_GETARG_OID(RELATION_ARGUMENT);
	const char *name = PG_ARGISNULL(argument) ? usual : NameStr(*PG_GETARG_NAME(argument));

	if (get_attnum(relation, name) == InvalidAttrNumber)
	{
		const char *relation_name = fvw_qualified_name(relation);

		ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
			errmsg("%s has no column \"%s\"", relation_name, name),
			errhint("Name the column with the option %s_column.", usual));
	}
	return name;
}

/* Likewise, or NULL: a column that has the usual name and another type is somebody else's. */
static const char *
optional_column(FunctionCallInfo fcinfo, int argument, const char *usual, const char *type)
{
	Oid relation = PG_GETARG_OID(RELATION_ARGUMENT);
	AttrNumber column = get_attnum(relation, usual);

	if (!PG_ARGISNULL(argument))
		return required_column(fcinfo, argument, usual);
	if (column != InvalidAttrNumber &&
		getBaseType(get_atttype(relation, column)) == own_type(fcinfo, type))
		return usual;
	return NULL;
}

static NullableDatum
result_value(int column)
{
	NullableDatum result = {.isnull = true};

	if (SPI_processed > 0)
		result.value =
			SPI_getbinval(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, column + 1, &result.isnull);
	return result;
}

static NullableDatum
find_keypoints(const FvwSearch *search, Datum probe, bool is_several)
{
	FvwParameters images = {1, {is_several ? BYTEAARRAYOID : BYTEAOID}, {{probe}}};

	fvw_run_planned(psprintf("SELECT %s.%s($1)", search->schema,
						is_several ? "facevw_sharpest_sift" : "facevw_sift"),
		&images, NULL);
	return result_value(0);
}

/* A probe of frames gets a signature and keypoints where the relation has a column for them. */
static void
read_frames(FunctionCallInfo fcinfo, FvwSearch *search, NullableDatum *probe)
{
	Datum frames = PG_GETARG_DATUM(PROBE_ARGUMENT);
	Oid type = get_fn_expr_argtype(fcinfo->flinfo, PROBE_ARGUMENT);
	FvwEncoder encoder = fvw_encoder_begin(fvw_open_for_frames(fcinfo, CODEBOOK_ARGUMENT));

	require_argument(fcinfo, MIN_RANK_ARGUMENT);
	search->by_sift_distance = encoder.codebook->codebook.settings.method == &fvw_sift_method;
	if (search->shortlist > 0)
	{
		const char *sift_column = optional_column(fcinfo, SIFT_COLUMN_ARGUMENT, "sift", "facesift");

		if (sift_column != NULL && !fvw_is_embedding_type(type))
			probe[SIFT] = find_keypoints(search, frames, type == BYTEAARRAYOID);
		if (!probe[SIFT].isnull)
			search->sift_column = sift_column;
		search->signature_column =
			optional_column(fcinfo, SIGNATURE_COLUMN_ARGUMENT, "signature", "facesignature");
	}

	if (type == BYTEAARRAYOID)
		fvw_encoder_add_images(&encoder, frames);
	else if (search->by_sift_distance && !probe[SIFT].isnull)
	{
		/* Keypoints are slow to find, so the same ones give the words. */
		FvwSift keypoints = fvw_sift_from_datum(probe[SIFT].value);

		fvw_sift_words_add(encoder.state, &keypoints);
	}
	else
		fvw_encoder_add(&encoder, frames, 0);

	probe[QUERY] = (NullableDatum){
		PointerGetDatum(fvw_encoder_query(&encoder, PG_GETARG_INT32(MIN_RANK_ARGUMENT)))};
	if (search->signature_column != NULL)
		probe[SIGNATURE] = (NullableDatum){fvw_encoder_signature(&encoder)};
}

static void
read_query(FunctionCallInfo fcinfo, FvwSearch *search, NullableDatum *probe)
{
	const FvwCachedCodebook *codebook =
		fvw_cache_open(fcinfo, PG_GETARG_TEXT_PP(CODEBOOK_ARGUMENT));
	const FvwQuery *query = PG_GETARG_FVW_QUERY(PROBE_ARGUMENT);

	fvw_require_same_codebook(codebook->tag, query->tag);
	search->by_sift_distance = codebook->codebook.settings.method == &fvw_sift_method;
	probe[QUERY] = (NullableDatum){PointerGetDatum(query)};
	probe[SIGNATURE] = fcinfo->args[PROBE_SIGNATURE_ARGUMENT];
	probe[SIFT] = fcinfo->args[PROBE_SIFT_ARGUMENT];
	if (!probe[SIGNATURE].isnull)
		search->signature_column = required_column(fcinfo, SIGNATURE_COLUMN_ARGUMENT, "signature");
	if (!probe[SIFT].isnull)
		search->sift_column = required_column(fcinfo, SIFT_COLUMN_ARGUMENT, "sift");
}

static FvwSearch
read_options(FunctionCallInfo fcinfo)
{
	for (int argument = RELATION_ARGUMENT; argument <= CONFIRMED_ARGUMENT; argument++)
		require_argument(fcinfo, argument);

	FvwSearch search = {
		.schema = quote_identifier(get_namespace_name(get_func_namespace(fcinfo->flinfo->fn_oid))),
		.relation = PG_GETARG_OID(RELATION_ARGUMENT),
		.candidates = PG_GETARG_INT32(CANDIDATES_ARGUMENT),
		.shortlist = PG_GETARG_INT32(SHORTLIST_ARGUMENT)};

	if (search.candidates < 1 || search.shortlist < 0)
		fvw_fail(FVW_BAD_ARGUMENT,
			"The search re-ranks a shortlist of tracks, and returns the best candidates.", "%s",
			search.candidates < 1 ? "candidates must be positive"
								  : "shortlist must not be negative");

	ArrayType *confirmed = PG_GETARG_ARRAYTYPE_P(CONFIRMED_ARGUMENT);

	if (ArrayGetNItems(ARR_NDIM(confirmed), ARR_DIMS(confirmed)) > MOST_CONFIRMED)
		fvw_fail(FVW_OVER_LIMIT, "Choose those that differ most from each other.",
			"a search takes at most %d confirmed tracks", MOST_CONFIRMED);
	search.track_column = required_column(fcinfo, TRACK_COLUMN_ARGUMENT, "track");
	search.words_column = required_column(fcinfo, WORDS_COLUMN_ARGUMENT, "words");
	return search;
}

/* Adds the confirmed tracks' words, signatures and keypoints to the probe's. */
static void
add_confirmed(FvwSearch *search, FvwParameters *parameters)
{
	fvw_run_planned(
		psprintf("SELECT * FROM %s.facevw_add_confirmed($1, $2, $3, $4, %u::pg_catalog.regclass,"
				 " %s::pg_catalog.name, %s::pg_catalog.text)",
			search->schema, search->relation, quote_literal_cstr(search->track_column),
			quote_literal_cstr(fvw_search_columns(search))),
		parameters, NULL);
	for (int i = QUERY; i <= SIFT; i++)
	{
		parameters->types[i] = SPI_gettypeid(SPI_tuptable->tupdesc, i + 1);
		parameters->values[i] = result_value(i);
	}
	search->confirmed_rows = DatumGetInt64(result_value(CONFIRMED).value);
}

/* The rows go to a tuplestore, so that a list of any length stays within work_mem. */
static DestReceiver *
begin_result(FunctionCallInfo fcinfo)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;

	if (result == NULL || !IsA(result, ReturnSetInfo) || !(result->allowedModes & SFRM_Materialize))
		elog(ERROR, "facevw_search called where no set can be returned");

	DestReceiver *rows = CreateDestReceiver(DestTuplestore);
	MemoryContext query_memory = result->econtext->ecxt_per_query_memory;
	MemoryContext outer = MemoryContextSwitchTo(query_memory);

	result->returnMode = SFRM_Materialize;
	result->setDesc = CreateTupleDescCopy(result->expectedDesc);
	result->setResult =
		tuplestore_begin_heap(result->allowedModes & SFRM_Materialize_Random, false, work_mem);
	MemoryContextSwitchTo(outer);
	SetTuplestoreDestReceiverParams(rows, result->setResult, query_memory, false, NULL, NULL);
	return rows;
}

static Datum
find_candidates(FunctionCallInfo fcinfo, ReadProbe read_probe)
{
	DestReceiver *rows = begin_result(fcinfo);

	SPI_connect();

	FvwSearch search = read_options(fcinfo);
	FvwParameters parameters = {PARAMETER_COUNT,
		{own_type(fcinfo, "facequery"), own_type(fcinfo, "facesignature"),
			own_type(fcinfo, "facesift"), TEXTARRAYOID},
		{[SIGNATURE].isnull = true,
			[SIFT].isnull = true,
			[CONFIRMED] = fcinfo->args[CONFIRMED_ARGUMENT]}};

	read_probe(fcinfo, &search, parameters.values);
	if (DatumGetFvwQuery(parameters.values[QUERY].value)->count == 0)
		ereport(WARNING, errmsg("the probe has nothing usable in it, so no track can match it"),
			errhint("facevw_inspect says what is wrong with an image."));
	if (ARR_NDIM(PG_GETARG_ARRAYTYPE_P(CONFIRMED_ARGUMENT)) > 0)
		add_confirmed(&search, &parameters);
	fvw_run_planned(fvw_search_query(&search), &parameters, rows);
	SPI_finish();
	return (Datum) 0;
}

Datum
facevw_search_by_frames(PG_FUNCTION_ARGS)
{
	return find_candidates(fcinfo, read_frames);
}

Datum
facevw_search_by_query(PG_FUNCTION_ARGS)
{
	return find_candidates(fcinfo, read_query);
}
