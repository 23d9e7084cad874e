/* facevw_train: checks the options, trains a codebook on a query's frames, and stores it. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "executor/spi.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "base/host.h"
#include "pg/calls.h"
#include "pg/store.h"
#include "pg/values.h"
#include "pg/varlena.h"

#define MOST_LABEL_BYTES_SHOWN 80

#define QUERY_HINT                                                                                 \
	"Give one SELECT with a column \"image\" of type bytea or \"embedding\" of type real[]."

/* The query while it runs. A column that it lacks has the number 0. */
typedef struct Source
{
	Portal portal;
	int frame_column;
	ExprState *frame_cast; /* to real[], or NULL */
	ExprContext *cast_context;
	int track_column;
	int person_column;
	int64 rows;
	SPITupleTable *row;
} Source;

static const char *const frame_columns[] = {[FVW_IMAGES] = "image", [FVW_EMBEDDINGS] = "embedding"};

static Portal
open_portal(const char *query)
{
	SPIPlanPtr plan = SPI_prepare_cursor(query, 0, NULL, CURSOR_OPT_NO_SCROLL);

	if (plan == NULL || !SPI_is_cursor_plan(plan))
		fvw_fail(
			FVW_BAD_ARGUMENT, QUERY_HINT, "training query is not one statement that returns rows");

	Portal portal = SPI_cursor_open(NULL, plan, NULL, NULL, true);

	/* The query may call functions that could otherwise close it. */
	PinPortal(portal);
	return portal;
}

static int
find_column(Portal portal, const char *name)
{
	int found = 0;

	for (int i = 0; i < portal->tupDesc->natts; i++)
		if (namestrcmp(&TupleDescAttr(portal->tupDesc, i)->attname, name) == 0)
		{
			if (found > 0)
				ereport(ERROR, errcode(ERRCODE_AMBIGUOUS_COLUMN),
					errmsg("training query has two columns \"%s\"", name), errhint(QUERY_HINT));
			found = i + 1;
		}
	return found;
}

static const FvwMethod *
default_method(Portal portal)
{
	bool has_embedding = find_column(portal, frame_columns[FVW_EMBEDDINGS]) > 0;

	if (has_embedding && find_column(portal, frame_columns[FVW_IMAGES]) > 0)
		ereport(ERROR, errcode(ERRCODE_AMBIGUOUS_COLUMN),
			errmsg("training query has both \"image\" and \"embedding\""),
			errhint("Select only one of them, or name a method."));
	return fvw_default_method(has_embedding ? FVW_EMBEDDINGS : FVW_IMAGES);
}

/*
 * The cast to real[] for a type such as pgvector's. The executor checks the user's right to the
 * cast's function.
 */
static ExprState *
cast_to_embedding(Oid type)
{
	CaseTestExpr *value = makeNode(CaseTestExpr);

	value->typeId = type;
	value->typeMod = -1;
	value->collation = get_typcollation(type);

	Node *cast = coerce_to_target_type(NULL, (Node *) value, type, FLOAT4ARRAYOID, -1,
		COERCION_ASSIGNMENT, COERCE_IMPLICIT_CAST, -1);

	return cast == NULL ? NULL : ExecInitExpr(expression_planner((Expr *) cast), NULL);
}

static void
find_frame_column(Source *source, FvwInput input)
{
	Portal portal = source->portal;
	const char *name = frame_columns[input];
	int column = find_column(portal, name);

	if (column == 0)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
			errmsg("training query has no column \"%s\"", name), errhint(QUERY_HINT));

	Oid type = getBaseType(SPI_gettypeid(portal->tupDesc, column));

	source->frame_column = column;
	if (input == FVW_IMAGES ? type == BYTEAOID : fvw_is_embedding_type(type))
		return;

	source->frame_cast = input == FVW_EMBEDDINGS ? cast_to_embedding(type) : NULL;
	if (source->frame_cast == NULL)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg("training query's column \"%s\" has type %s", name, format_type_be(type)),
			errhint(QUERY_HINT));
	source->cast_context = CreateStandaloneExprContext();
}

static Datum
frame_in_row(const Source *source, bool *is_null)
{
	ExprContext *context = source->cast_context;
	Datum value =
		SPI_getbinval(source->row->vals[0], source->row->tupdesc, source->frame_column, is_null);

	if (source->frame_cast == NULL)
		return value;
	ResetExprContext(context);
	context->caseValue_datum = value;
	context->caseValue_isNull = *is_null;
	return ExecEvalExprSwitchContext(source->frame_cast, context, is_null);
}

/* One row at a time, since a single image may be large. Rows whose frame is NULL are skipped. */
static bool
next_frame(Source *source, Datum *value)
{
	MemoryContext outer = CurrentMemoryContext;
	bool is_null = true;

	while (is_null)
	{
		SPI_freetuptable(source->row);
		SPI_cursor_fetch(source->portal, true, 1);
		MemoryContextSwitchTo(outer);
		source->row = SPI_tuptable;
		if (SPI_processed == 0)
			return false;
		if (++source->rows % 1000 == 0)
			fvw_report_progress("reading frames", source->rows, 0);
		*value = frame_in_row(source, &is_null);
	}
	return true;
}

static const char *
label_in(const Source *source, int column)
{
	return column == 0 ? NULL : SPI_getvalue(source->row->vals[0], source->row->tupdesc, column);
}

static const char *
describe_row(int64 number, const char *track)
{
	char *place = psprintf("training row " INT64_FORMAT, number);

	if (track == NULL)
		return place;
	return psprintf("%s (track \"%.*s\")", place,
		pg_mbcliplen(track, strlen(track), MOST_LABEL_BYTES_SHOWN), track);
}

/*
 * Runs the user's query, with the user's rights, and feeds a new trainer every frame. Without a
 * method in the settings, the query's columns choose.
 */
static FvwTrainer
read_training_query(const char *query, FvwSettings settings)
{
	MemoryContext outer = CurrentMemoryContext;
	MemoryContext row_context =
		AllocSetContextCreate(outer, "facevw training row", ALLOCSET_DEFAULT_SIZES);
	Portal portal = open_portal(query);

	if (settings.method == NULL)
		settings.method = default_method(portal);

	Source source = {portal, .track_column = find_column(portal, "track"),
		.person_column = find_column(portal, "person")};

	find_frame_column(&source, settings.method->input);

	FvwTrainer trainer = fvw_trainer_begin(settings, (size_t) maintenance_work_mem * 1024);
	Datum value;

	while (next_frame(&source, &value))
	{
		MemoryContextSwitchTo(row_context);

		FvwLabels labels = {
			label_in(&source, source.person_column), label_in(&source, source.track_column)};
		FvwFrame frame;
		FvwProblem problem;

		if (!fvw_frame_from_datum(&trainer.settings, value, &frame, &problem))
			fvw_raise_at(describe_row(source.rows, labels.track), &problem);
		MemoryContextSwitchTo(outer);
		fvw_trainer_add(&trainer, &frame, labels);
		MemoryContextReset(row_context);
	}
	if (source.cast_context != NULL)
		FreeExprContext(source.cast_context, true);
	UnpinPortal(portal);
	SPI_cursor_close(portal);
	return trainer;
}

#define MAX_NAME_BYTES 255
#define USAGE "Call facevw_train(name, query)."

enum
{
	NAME_ARGUMENT,
	QUERY_ARGUMENT,
	METHOD_ARGUMENT,
	VOCABULARY_ARGUMENT,
	SEED_ARGUMENT,
	GRID_ARGUMENT,
	GLOBAL_INDEX_ARGUMENT
};

PG_FUNCTION_INFO_V1(facevw_train);

static int32
optional_count(FunctionCallInfo fcinfo, int argument, const char *name)
{
	if (PG_ARGISNULL(argument))
		return FVW_UNSET;
	if (PG_GETARG_INT32(argument) < 1)
		fvw_fail(FVW_BAD_ARGUMENT, "Leave it out to get a default that suits the data.",
			"%s must be positive, not %d", name, PG_GETARG_INT32(argument));
	return PG_GETARG_INT32(argument);
}

static FvwSettings
settings_from_arguments(FunctionCallInfo fcinfo)
{
	return (FvwSettings){
		.method = PG_ARGISNULL(METHOD_ARGUMENT)
					  ? NULL
					  : fvw_method_named(text_to_cstring(PG_GETARG_TEXT_PP(METHOD_ARGUMENT))),
		.seed = PG_ARGISNULL(SEED_ARGUMENT) ? 0 : PG_GETARG_INT32(SEED_ARGUMENT),
		.vocabulary = optional_count(fcinfo, VOCABULARY_ARGUMENT, "vocabulary"),
		.grid = optional_count(fcinfo, GRID_ARGUMENT, "grid"),
		.global_index =
			!PG_ARGISNULL(GLOBAL_INDEX_ARGUMENT) && PG_GETARG_BOOL(GLOBAL_INDEX_ARGUMENT),
		.dimensions = FVW_UNSET,
	};
}

static void
check_new_name(FunctionCallInfo fcinfo, const text *name)
{
	if (VARSIZE_ANY_EXHDR(name) == 0 || VARSIZE_ANY_EXHDR(name) > MAX_NAME_BYTES)
		fvw_fail(FVW_BAD_ARGUMENT, USAGE, "a codebook's name must have from 1 to %d bytes",
			MAX_NAME_BYTES);
	if (fvw_store_has(fcinfo, name))
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_OBJECT),
			errmsg("codebook \"%s\" already exists", text_to_cstring(name)),
			errhint("A codebook never changes. Choose another name, or drop this one with "
					"facevw_drop_codebook."));
}

Datum
facevw_train(PG_FUNCTION_ARGS)
{
	const text *name = DatumGetTextPP(fvw_required_argument(fcinfo, NAME_ARGUMENT, "name", USAGE));
	const char *query =
		TextDatumGetCString(fvw_required_argument(fcinfo, QUERY_ARGUMENT, "query", USAGE));
	FvwSettings settings = settings_from_arguments(fcinfo);
	FvwWriter stored = fvw_varlena_begin();

	PreventCommandIfReadOnly("facevw_train()");
	check_new_name(fcinfo, name);

	/*
	 * SPI_finish frees the sample, which makes room for the copies that storing a codebook takes.
	 */
	SPI_connect();

	FvwTrainer trainer = read_training_query(query, settings);

	fvw_trainer_finish(&trainer, &stored);
	SPI_finish();
	return fvw_store_insert(fcinfo, name, &trainer.settings, trainer.sample.count,
		DatumGetByteaP(fvw_varlena_finish(&stored)));
}
