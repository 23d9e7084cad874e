/* facevw_search and facevw_search_among: they read their arguments and encode the probe once. */
#include "postgres.h"

#include "access/relation.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "executor/tstoreReceiver.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "base/host.h"
#include "method/sift_words.h"
#include "pg/encoder.h"
#include "pg/names.h"
#include "pg/results.h"
#include "pg/search_run.h"
#include "pg/sift_type.h"
#include "pg/words.h"

/* Their words all join the probe, and each is compared with the whole short list. */
#define MOST_CONFIRMED 1000

/* In the order of facevw_search_among's, after its first. Each facevw_search lacks one or two. */
typedef struct Arguments
{
	NullableDatum relation;
	NullableDatum codebook;
	NullableDatum probe;
	NullableDatum candidates;
	NullableDatum shortlist;
	NullableDatum confirmed;
	NullableDatum track_column;
	NullableDatum words_column;
	NullableDatum signature_column;
	NullableDatum sift_column;
	NullableDatum min_rank;
	NullableDatum probe_signature;
	NullableDatum probe_sift;
	NullableDatum keys;
	NullableDatum rows;
	Oid probe_type;
	Oid keys_type; /* InvalidOid if there are none; so for rows_type */
	Oid rows_type;
} Arguments;

#define PROBE_PLACE 2
#define SHARED_ARGUMENTS 10

PG_FUNCTION_INFO_V1(facevw_search_by_frames);
PG_FUNCTION_INFO_V1(facevw_search_by_query);
PG_FUNCTION_INFO_V1(facevw_search_among);
PG_FUNCTION_INFO_V1(facevw_search_rows);

static const NullableDatum absent = {.isnull = true};

static Arguments
shared_arguments(FunctionCallInfo fcinfo, int first)
{
	const NullableDatum *given = fcinfo->args + first;

	return (Arguments){given[0], given[1], given[2], given[3], given[4], given[5], given[6],
		given[7], given[8], given[9], absent, absent, absent, absent, absent,
		get_fn_expr_argtype(fcinfo->flinfo, first + PROBE_PLACE)};
}

static Oid
own_type(FunctionCallInfo fcinfo, const char *name)
{
	return GetSysCacheOid2(TYPENAMENSP, Anum_pg_type_oid, CStringGetDatum(name),
		ObjectIdGetDatum(fvw_own_schema(fcinfo)));
}

/* The column that an argument names, or else the one with the usual name. */
static const char *
required_column(const FvwSearch *search, NullableDatum argument, const char *usual)
{
	const char *name = argument.isnull ? usual : NameStr(*DatumGetName(argument.value));

	if (get_attnum(search->relation, name) == InvalidAttrNumber)
	{
		const char *relation_name = fvw_qualified_name(search->relation);

		ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
			errmsg("%s has no column \"%s\"", relation_name, name),
			errhint("Name the column with the option %s_column.", usual));
	}
	return name;
}

/* Likewise, but a primary key of one column stands in for a missing column "track". */
static const char *
key_column(const FvwSearch *search, NullableDatum argument)
{
	Oid constraint;
	int member;

	if (argument.isnull && get_attnum(search->relation, "track") == InvalidAttrNumber &&
		bms_get_singleton_member(
			get_primary_key_attnos(search->relation, true, &constraint), &member))
		return get_attname(
			search->relation, (AttrNumber) (member + FirstLowInvalidHeapAttributeNumber), false);
	return required_column(search, argument, "track");
}

/* The column that an argument names, or else the type's one column, or its usual one, or NULL. */
static const char *
typed_column(const FvwSearch *search, NullableDatum argument, const char *usual, const char *type)
{
	if (!argument.isnull)
		return required_column(search, argument, usual);

	Oid wanted = own_type(search->call, type);
	Relation relation = relation_open(search->relation, AccessShareLock);
	List *names = NIL;
	bool has_usual = false;

	for (int i = 0; i < RelationGetNumberOfAttributes(relation); i++)
	{
		Form_pg_attribute column = TupleDescAttr(RelationGetDescr(relation), i);

		if (!column->attisdropped && getBaseType(column->atttypid) == wanted)
		{
			names = lappend(names, pstrdup(NameStr(column->attname)));
			has_usual |= strcmp(llast(names), usual) == 0;
		}
	}
	relation_close(relation, NoLock);
	if (has_usual)
		return usual;
	if (list_length(names) > 1)
		ereport(ERROR, errcode(ERRCODE_AMBIGUOUS_COLUMN),
			errmsg("%s has several columns of type %s", get_rel_name(search->relation), type),
			errhint("Name one with the option %s_column.", usual));
	return names == NIL ? NULL : linitial(names);
}

static NullableDatum
find_keypoints(const FvwSearch *search, FvwFrames frames)
{
	FvwParameters images = {1, {frames.are_several ? BYTEAARRAYOID : BYTEAOID}, {{frames.value}}};

	fvw_run_planned(psprintf("SELECT %s($1)",
						frames.are_several ? fvw_internal_routine(search->call, "sharpest_sift")
										   : psprintf("%s.facevw_sift", search->schema)),
		&images, NULL);
	return fvw_planned_value(0, 0);
}

/* A probe of frames gets a signature and keypoints where the relation has a column for them. */
static void
read_frames(const Arguments *given, const FvwCachedCodebook *codebook, FvwSearch *search,
	NullableDatum *probe)
{
	FvwFrames frames = fvw_frames_for(
		codebook, DatumGetTextPP(given->codebook.value), given->probe.value, given->probe_type);
	FvwEncoder encoder = fvw_encoder_begin(codebook);

	if (!given->probe_signature.isnull || !given->probe_sift.isnull)
		fvw_fail(FVW_BAD_ARGUMENT, "A probe of frames brings its own.",
			"probe_signature and probe_sift go only with a facequery");
	if (search->shortlist > 0)
	{
		const char *sift_column = codebook->codebook.settings.method->input == FVW_IMAGES
									  ? typed_column(search, given->sift_column, "sift", "facesift")
									  : NULL;

		if (sift_column != NULL)
			probe[FVW_SIFT_PARAMETER] = find_keypoints(search, frames);
		if (!probe[FVW_SIFT_PARAMETER].isnull)
			search->sift_column = sift_column;
		search->signature_column =
			typed_column(search, given->signature_column, "signature", "facesignature");
	}

	if (search->by_sift_distance && search->sift_column != NULL && !frames.are_several)
	{
		/* Keypoints are slow to find, so the same ones give the words. */
		FvwSift keypoints = fvw_sift_from_datum(probe[FVW_SIFT_PARAMETER].value);

		fvw_sift_words_add(encoder.state, &keypoints);
	}
	else
		fvw_encoder_add_frames(&encoder, frames);

	probe[FVW_QUERY_PARAMETER] = (NullableDatum){PointerGetDatum(fvw_encoder_query(
		&encoder, given->min_rank.isnull ? 1 : DatumGetInt32(given->min_rank.value)))};
	if (search->signature_column != NULL)
		probe[FVW_SIGNATURE_PARAMETER] = (NullableDatum){fvw_encoder_signature(&encoder)};
	search->needs_hits |= !given->min_rank.isnull;
}

/* The column that a part of a facequery probe is compared with, if the part was given. */
static const char *
column_for(const FvwSearch *search, NullableDatum part, NullableDatum argument, const char *usual,
	const char *type)
{
	if (part.isnull)
		return NULL;

	const char *column = typed_column(search, argument, usual, type);

	return column != NULL ? column : required_column(search, argument, usual);
}

static void
read_query(const Arguments *given, const FvwCachedCodebook *codebook, FvwSearch *search,
	NullableDatum *probe)
{
	const FvwQuery *query = DatumGetFvwQuery(given->probe.value);

	fvw_require_same_codebook(codebook->tag, query->tag);
	if (!given->min_rank.isnull)
		fvw_fail(
			FVW_BAD_ARGUMENT, "Give it to facevw_query.", "a facequery brings its own min_rank");
	probe[FVW_QUERY_PARAMETER] = (NullableDatum){PointerGetDatum(query)};
	probe[FVW_SIGNATURE_PARAMETER] = given->probe_signature;
	probe[FVW_SIFT_PARAMETER] = given->probe_sift;
	search->signature_column = column_for(
		search, given->probe_signature, given->signature_column, "signature", "facesignature");
	search->sift_column =
		column_for(search, given->probe_sift, given->sift_column, "sift", "facesift");
	search->needs_hits |= query->min_rank > 1;
}

static FvwSearch
read_options(FunctionCallInfo fcinfo, const Arguments *given)
{
	bool has_keys = OidIsValid(given->keys_type);
	bool has_rows = OidIsValid(given->rows_type);

	/* An empty list would say that the person is not there. */
	if (given->relation.isnull || given->codebook.isnull || given->probe.isnull ||
		given->candidates.isnull || given->confirmed.isnull)
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
			errmsg("facevw_search was given a NULL argument"),
			errhint("Check that the codebook is named and the probe was found."));
	if (has_keys && given->keys.isnull)
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
			errmsg("the tracks to search among must not be NULL"),
			errhint("Where no row passes, ARRAY(SELECT ...) is empty, while array_agg is NULL."));

	FvwSearch search = {.call = fcinfo,
		.schema = quote_identifier(get_namespace_name(fvw_own_schema(fcinfo))),
		.relation = DatumGetObjectId(given->relation.value),
		.key_type = has_keys ? get_base_element_type(given->keys_type) : TEXTOID,
		.is_among = has_keys && !has_rows,
		.needs_hits = !given->shortlist.isnull,
		.is_complete = given->shortlist.isnull,
		.candidates = DatumGetInt32(given->candidates.value),
		.shortlist =
			given->shortlist.isnull ? PG_INT32_MAX : DatumGetInt32(given->shortlist.value)};

	if (search.candidates < 1 || search.shortlist < 0)
		fvw_fail(FVW_BAD_ARGUMENT,
			"The search re-ranks a shortlist of tracks, and returns the best candidates.", "%s",
			search.candidates < 1 ? "candidates must be positive"
								  : "shortlist must not be negative");

	ArrayType *confirmed = DatumGetArrayTypeP(given->confirmed.value);

	if (ArrayGetNItems(ARR_NDIM(confirmed), ARR_DIMS(confirmed)) > MOST_CONFIRMED)
		fvw_fail(FVW_OVER_LIMIT, "Choose those that differ most from each other.",
			"a search takes at most %d confirmed tracks", MOST_CONFIRMED);
	search.track_column = has_rows ? "track" : key_column(&search, given->track_column);
	search.words_column = required_column(&search, given->words_column, "words");
	return search;
}

static Datum
find_candidates(FunctionCallInfo fcinfo, const Arguments *given)
{
	DestReceiver *rows = CreateDestReceiver(DestTuplestore);

	SetTuplestoreDestReceiverParams(
		rows, fvw_begin_rows(fcinfo)->setResult, CurrentMemoryContext, false, NULL, NULL);
	SPI_connect();

	FvwSearch search = read_options(fcinfo, given);
	const FvwCachedCodebook *codebook =
		fvw_cache_open(fcinfo, DatumGetTextPP(given->codebook.value));
	const FvwMethod *method = codebook->codebook.settings.method;
	FvwParameters parameters = {FVW_SEARCH_PARAMETERS,
		{own_type(fcinfo, "facequery"), own_type(fcinfo, "facesignature"),
			own_type(fcinfo, "facesift"), TEXTARRAYOID,
			OidIsValid(given->keys_type) ? given->keys_type : TEXTARRAYOID,
			OidIsValid(given->rows_type) ? given->rows_type : TEXTARRAYOID},
		{absent, absent, absent, given->confirmed, given->keys, given->rows}};

	search.by_sift_distance = method == &fvw_sift_method;
	if (getBaseType(given->probe_type) == parameters.types[FVW_QUERY_PARAMETER])
		read_query(given, codebook, &search, parameters.values);
	else
		read_frames(given, codebook, &search, parameters.values);
	fvw_run_search(&search, method, &parameters, rows);
	SPI_finish();
	return (Datum) 0;
}

Datum
facevw_search_by_frames(PG_FUNCTION_ARGS)
{
	Arguments given = shared_arguments(fcinfo, 0);

	given.min_rank = fcinfo->args[SHARED_ARGUMENTS];
	return find_candidates(fcinfo, &given);
}

Datum
facevw_search_by_query(PG_FUNCTION_ARGS)
{
	Arguments given = shared_arguments(fcinfo, 0);

	given.probe_signature = fcinfo->args[SHARED_ARGUMENTS];
	given.probe_sift = fcinfo->args[SHARED_ARGUMENTS + 1];
	return find_candidates(fcinfo, &given);
}

Datum
facevw_search_among(PG_FUNCTION_ARGS)
{
	Arguments given = shared_arguments(fcinfo, 1);
	const NullableDatum *last = fcinfo->args + 1 + SHARED_ARGUMENTS;

	given.keys = fcinfo->args[0];
	given.keys_type = get_fn_expr_argtype(fcinfo->flinfo, 0);
	given.min_rank = last[0];
	given.probe_signature = last[1];
	given.probe_sift = last[2];
	return find_candidates(fcinfo, &given);
}

/* For evaluations, which may run where no table can be made. */
Datum
facevw_search_rows(PG_FUNCTION_ARGS)
{
	const NullableDatum *args = fcinfo->args;
	Oid rows_type = get_fn_expr_argtype(fcinfo->flinfo, 1);
	Arguments given = {.keys = args[0],
		.keys_type = INT8ARRAYOID,
		.rows = args[1],
		.rows_type = rows_type,
		.relation = {ObjectIdGetDatum(get_typ_typrelid(get_element_type(rows_type)))},
		.codebook = args[2],
		.probe = args[3],
		.probe_type = get_fn_expr_argtype(fcinfo->flinfo, 3),
		.probe_signature = args[4],
		.candidates = args[5],
		.shortlist = args[6],
		.confirmed = {PointerGetDatum(construct_empty_array(TEXTOID))}};

	given.track_column = given.words_column = given.signature_column = given.sift_column = absent;
	given.min_rank = given.probe_sift = absent;
	return find_candidates(fcinfo, &given);
}
