/* Runs queries that facevw writes, and keeps the plans of the last few. */
#ifndef FACEVW_PG_PLANS_H
#define FACEVW_PG_PLANS_H

#include "tcop/dest.h"

#define FVW_MAX_PARAMETERS 6

typedef struct FvwParameters
{
	int count;
	Oid types[FVW_MAX_PARAMETERS];
	NullableDatum values[FVW_MAX_PARAMETERS];
} FvwParameters;

/*
 * Call it between SPI_connect and SPI_finish. The query only reads. Its rows go to the receiver, or
 * without one to SPI_tuptable.
 */
extern void fvw_run_planned(const char *query, const FvwParameters *parameters, DestReceiver *rows);

/* A value of SPI_tuptable, or NULL beyond its last row. Rows and columns count from 0. */
extern NullableDatum fvw_planned_value(uint64 row, int column);

#endif
