/* facevw_search and facevw_search_among: they read their arguments and encode the probe once. */
#include "postgres.h"

#include "access/relation.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "executor/tstoreReceiver.h"
#include "funcapi.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "base/host.h"
#include "method/sift_words.h"
#include "pg/calls.h"
#include "pg/encoder.h"
#include "pg/names.h"
#include "pg/search_run.h"
#include "pg/words.h"

/* Their words all join the probe, and each is compared with the whole short list. */
#define MOST_CONFIRMED 1000

static const NullableDatum absent = {.isnull = true};

/* The forms of the search differ in their arguments, so these go by name. -1 if there is none. */
static int
place_of(const FvwSearch *search, const char *name)
{
	int place = search->call->nargs - 1;

	while (place >= 0 && strcmp(search->argument_names[place], name) != 0)
		place--;
	return place;
}

static NullableDatum
argument(const FvwSearch *search, const char *name)
{
	int place = place_of(search, name);

	return place >= 0 ? search->call->args[place] : absent;
}

/* InvalidOid if there is no such argument. */
static Oid
type_of(const FvwSearch *search, const char *name)
{
	return get_fn_expr_argtype(search->call->flinfo, place_of(search, name));
}

static Oid
own_type(FunctionCallInfo fcinfo, const char *name)
{
	return GetSysCacheOid2(TYPENAMENSP, Anum_pg_type_oid, CStringGetDatum(name),
		ObjectIdGetDatum(fvw_own_schema(fcinfo)));
}

/* The column that an argument such as "words_column" names, or NULL. */
static const char *
named_column(const FvwSearch *search, const char *usual)
{
	NullableDatum name = argument(search, psprintf("%s_column", usual));

	return name.isnull ? NULL : NameStr(*DatumGetName(name.value));
}

/* That column, or else the one with the usual name. */
static const char *
required_column(const FvwSearch *search, const char *usual)
{
	const char *name = named_column(search, usual) != NULL ? named_column(search, usual) : usual;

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
key_column(const FvwSearch *search)
{
	Oid constraint;
	int member;

	if (named_column(search, "track") == NULL &&
		get_attnum(search->relation, "track") == InvalidAttrNumber &&
		bms_get_singleton_member(
			get_primary_key_attnos(search->relation, true, &constraint), &member))
		return get_attname(
			search->relation, (AttrNumber) (member + FirstLowInvalidHeapAttributeNumber), false);
	return required_column(search, "track");
}

/* The column that an argument names, or else the type's one column, or its usual one, or NULL. */
static const char *
typed_column(const FvwSearch *search, const char *usual, const char *type)
{
	if (named_column(search, usual) != NULL)
		return required_column(search, usual);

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
	bool are_several = frames.kind == FVW_SEVERAL_IMAGES;
	FvwParameters images = {1, {are_several ? BYTEAARRAYOID : BYTEAOID}, {{frames.value}}};

	fvw_run_planned(
		psprintf("SELECT %s($1)", are_several ? fvw_internal_routine(search->call, "sharpest_sift")
											  : psprintf("%s.facevw_sift", search->schema)),
		&images, NULL);
	return fvw_planned_value(0, 0);
}

/* A probe of frames gets a signature and keypoints where the relation has a column for them. */
static void
read_frames(FvwSearch *search, const FvwCachedCodebook *codebook, NullableDatum *probe)
{
	FvwFrames frames = fvw_frames_for(codebook, DatumGetTextPP(argument(search, "codebook").value),
		argument(search, "probe").value, type_of(search, "probe"));
	FvwEncoder encoder = fvw_encoder_begin(codebook);
	NullableDatum min_rank = argument(search, "min_rank");

	if (!probe[FVW_SIGNATURE_PARAMETER].isnull || !probe[FVW_SIFT_PARAMETER].isnull)
		fvw_fail(FVW_BAD_ARGUMENT, "A probe of frames brings its own.",
			"probe_signature and probe_sift go only with a facequery");
	if (search->shortlist > 0)
	{
		const char *sift_column = codebook->codebook.settings.method->input == FVW_IMAGES
									  ? typed_column(search, "sift", "facesift")
									  : NULL;

		if (sift_column != NULL)
			probe[FVW_SIFT_PARAMETER] = find_keypoints(search, frames);
		if (!probe[FVW_SIFT_PARAMETER].isnull)
			search->sift_column = sift_column;
		search->signature_column = typed_column(search, "signature", "facesignature");
	}

	/* Keypoints are slow to find, so the same ones give the words. */
	if (search->by_sift_distance && search->sift_column != NULL && frames.kind == FVW_ONE_FRAME)
		frames = (FvwFrames){probe[FVW_SIFT_PARAMETER].value, FVW_KEYPOINTS};
	fvw_encoder_add_frames(&encoder, frames);

	probe[FVW_QUERY_PARAMETER] = (NullableDatum){PointerGetDatum(
		fvw_encoder_query(&encoder, min_rank.isnull ? 1 : DatumGetInt32(min_rank.value)))};
	if (search->signature_column != NULL)
		probe[FVW_SIGNATURE_PARAMETER] = (NullableDatum){fvw_encoder_signature(&encoder)};
	search->needs_hits |= !min_rank.isnull;
}

/* The column that a part of a facequery probe is compared with, if the part was given. */
static const char *
column_for(const FvwSearch *search, NullableDatum part, const char *usual, const char *type)
{
	if (part.isnull)
		return NULL;

	const char *column = typed_column(search, usual, type);

	return column != NULL ? column : required_column(search, usual);
}

static void
read_query(FvwSearch *search, const FvwCachedCodebook *codebook, NullableDatum *probe)
{
	const FvwQuery *query = DatumGetFvwQuery(argument(search, "probe").value);

	fvw_require_same_codebook(codebook->tag, query->tag);
	if (!argument(search, "min_rank").isnull)
		fvw_fail(
			FVW_BAD_ARGUMENT, "Give it to facevw_query.", "a facequery brings its own min_rank");
	probe[FVW_QUERY_PARAMETER] = (NullableDatum){PointerGetDatum(query)};
	search->signature_column =
		column_for(search, probe[FVW_SIGNATURE_PARAMETER], "signature", "facesignature");
	search->sift_column = column_for(search, probe[FVW_SIFT_PARAMETER], "sift", "facesift");
	search->needs_hits |= query->min_rank > 1;
}

static FvwSearch
read_options(FunctionCallInfo fcinfo)
{
	FvwSearch search = {
		fcinfo, .schema = quote_identifier(get_namespace_name(fvw_own_schema(fcinfo)))};
	Oid *types;
	char *modes;

	get_func_arg_info(SearchSysCacheCopy1(PROCOID, ObjectIdGetDatum(fcinfo->flinfo->fn_oid)),
		&types, &search.argument_names, &modes);

	Oid keys_type = type_of(&search, "tracks"), rows_type = type_of(&search, "gallery");
	bool has_rows = OidIsValid(rows_type);
	NullableDatum shortlist = argument(&search, "shortlist");

	/* An empty list would say that the person is not there. */
	if ((argument(&search, "relation").isnull && !has_rows) ||
		argument(&search, "codebook").isnull || argument(&search, "probe").isnull ||
		argument(&search, "candidates").isnull || argument(&search, "confirmed").isnull)
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
			errmsg("facevw_search was given a NULL argument"),
			errhint("Check that the codebook is named and the probe was found."));
	if (OidIsValid(keys_type) && argument(&search, "tracks").isnull)
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
			errmsg("the tracks to search among must not be NULL"),
			errhint("Where no row passes, ARRAY(SELECT ...) is empty, while array_agg is NULL."));

	search.relation = has_rows ? get_typ_typrelid(get_element_type(rows_type))
							   : DatumGetObjectId(argument(&search, "relation").value);
	search.key_type = OidIsValid(keys_type) ? get_base_element_type(keys_type) : TEXTOID;
	search.is_among = OidIsValid(keys_type) && !has_rows;
	search.needs_hits = !shortlist.isnull;
	search.is_complete = shortlist.isnull;
	search.candidates = DatumGetInt32(argument(&search, "candidates").value);
	search.shortlist = shortlist.isnull ? PG_INT32_MAX : DatumGetInt32(shortlist.value);
	if (search.candidates < 1 || search.shortlist < 0)
		fvw_fail(FVW_BAD_ARGUMENT,
			"The search re-ranks a shortlist of tracks, and returns the best candidates.", "%s",
			search.candidates < 1 ? "candidates must be positive"
								  : "shortlist must not be negative");

	ArrayType *confirmed = DatumGetArrayTypeP(argument(&search, "confirmed").value);

	if (ArrayGetNItems(ARR_NDIM(confirmed), ARR_DIMS(confirmed)) > MOST_CONFIRMED)
		fvw_fail(FVW_OVER_LIMIT, "Choose those that differ most from each other.",
			"a search takes at most %d confirmed tracks", MOST_CONFIRMED);
	search.track_column = has_rows ? "track" : key_column(&search);
	search.words_column = required_column(&search, "words");
	return search;
}

/* Serves every form, also the one for evaluations, whose tracks are in the array "gallery". */
PG_FUNCTION_INFO_V1(facevw_search);
Datum
facevw_search(PG_FUNCTION_ARGS)
{
	DestReceiver *rows = CreateDestReceiver(DestTuplestore);

	SetTuplestoreDestReceiverParams(
		rows, fvw_begin_rows(fcinfo)->setResult, CurrentMemoryContext, false, NULL, NULL);
	SPI_connect();

	FvwSearch search = read_options(fcinfo);
	const FvwCachedCodebook *codebook =
		fvw_cache_open(fcinfo, DatumGetTextPP(argument(&search, "codebook").value));
	const FvwMethod *method = codebook->codebook.settings.method;
	Oid keys_type = type_of(&search, "tracks"), rows_type = type_of(&search, "gallery");
	FvwParameters parameters = {FVW_SEARCH_PARAMETERS,
		{own_type(fcinfo, "facequery"), own_type(fcinfo, "facesignature"),
			own_type(fcinfo, "facesift"), TEXTARRAYOID,
			OidIsValid(keys_type) ? keys_type : TEXTARRAYOID,
			OidIsValid(rows_type) ? rows_type : TEXTARRAYOID},
		{absent, argument(&search, "probe_signature"), argument(&search, "probe_sift"),
			argument(&search, "confirmed"), argument(&search, "tracks"),
			argument(&search, "gallery")}};

	search.by_sift_distance = method == &fvw_sift_method;
	if (getBaseType(type_of(&search, "probe")) == parameters.types[FVW_QUERY_PARAMETER])
		read_query(&search, codebook, parameters.values);
	else
		read_frames(&search, codebook, parameters.values);
	fvw_run_search(&search, method, &parameters, rows);
	SPI_finish();
	return (Datum) 0;
}

FVW_RELEASED_NAME(facevw_search_by_frames, facevw_search)
FVW_RELEASED_NAME(facevw_search_by_query, facevw_search)
