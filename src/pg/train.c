/* facevw_train: checks the options, trains a codebook on a query's frames, and stores it. */
#include "postgres.h"

#include "executor/spi.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "pg/store.h"
#include "pg/training_query.h"
#include "pg/varlena.h"

#define MAX_NAME_BYTES 255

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

static text *
required_text(FunctionCallInfo fcinfo, int argument, const char *name)
{
	if (PG_ARGISNULL(argument))
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("%s must not be NULL", name),
			errhint("Call facevw_train(name, query)."));
	return PG_GETARG_TEXT_PP(argument);
}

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
		fvw_fail(FVW_BAD_ARGUMENT, "Call facevw_train(name, query).",
			"a codebook's name must have from 1 to %d bytes", MAX_NAME_BYTES);
	if (fvw_store_has(fcinfo, name))
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_OBJECT),
			errmsg("codebook \"%s\" already exists", text_to_cstring(name)),
			errhint("A codebook never changes. Choose another name, or drop this one with "
					"facevw_drop_codebook."));
}

Datum
facevw_train(PG_FUNCTION_ARGS)
{
	const text *name = required_text(fcinfo, NAME_ARGUMENT, "name");
	const char *query = text_to_cstring(required_text(fcinfo, QUERY_ARGUMENT, "query"));
	FvwSettings settings = settings_from_arguments(fcinfo);
	FvwWriter stored = fvw_varlena_begin();

	PreventCommandIfReadOnly("facevw_train()");
	check_new_name(fcinfo, name);

	/*
	 * SPI_finish frees the sample, which makes room for the copies that storing a codebook takes.
	 */
	SPI_connect();

	FvwTrainer trainer = fvw_read_training_query(query, settings);

	fvw_trainer_finish(&trainer, &stored);
	SPI_finish();
	return fvw_store_insert(fcinfo, name, &trainer.settings, trainer.sample.count,
		DatumGetByteaP(fvw_varlena_finish(&stored)));
}
