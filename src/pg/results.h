/* Building what SQL functions return: an array, a row, or a set of rows. */
#ifndef FACEVW_PG_RESULTS_H
#define FACEVW_PG_RESULTS_H

#include "fmgr.h"
#include "nodes/execnodes.h"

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
