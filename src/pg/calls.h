/* What SQL functions share: checks of their call, and building an array, a row or a set. */
#ifndef FACEVW_PG_CALLS_H
#define FACEVW_PG_CALLS_H

#include "fmgr.h"
#include "nodes/execnodes.h"

/* The script of 0.1.0 names this C function, which pg_upgrade and an old catalog look for. */
#define FVW_RELEASED_NAME(name, function)                                                          \
	PG_FUNCTION_INFO_V1(name);                                                                     \
	Datum name(PG_FUNCTION_ARGS)                                                                   \
	{                                                                                              \
		return function(fcinfo);                                                                   \
	}

/* The argument, or an error if it is NULL. */
extern Datum fvw_required_argument(
	FunctionCallInfo fcinfo, int place, const char *name, const char *hint);

/* The memory in which an aggregate's step keeps its state. */
extern MemoryContext fvw_group_memory(FunctionCallInfo fcinfo);

/* A one-dimensional array from a C array of numbers of that SQL type. */
extern Datum fvw_array_of(Oid type, const void *numbers, int count);

/* The one row of a function that has OUT parameters. */
extern Datum fvw_row_of(FunctionCallInfo fcinfo, Datum *values, bool *nulls);

/*
 * Prepares a set-returning function to give all its rows in one call, and then to return 0. They go
 * to a tuplestore, so that any number of them stays within work_mem.
 */
extern ReturnSetInfo *fvw_begin_rows(FunctionCallInfo fcinfo);

/* Adds a row without NULLs. */
extern void fvw_add_row(ReturnSetInfo *rows, Datum *values);

#endif
