/* Carries a search out: chooses how far it reaches, refuses rows that it would miss, and runs it.
 */
#ifndef FACEVW_PG_SEARCH_RUN_H
#define FACEVW_PG_SEARCH_RUN_H

#include "method/method.h"
#include "pg/plans.h"
#include "pg/search_query.h"

/* The places of the parameters that search_query.h describes. */
enum
{
	FVW_QUERY_PARAMETER,
	FVW_SIGNATURE_PARAMETER,
	FVW_SIFT_PARAMETER,
	FVW_CONFIRMED_PARAMETER,
	FVW_AMONG_PARAMETER,
	FVW_ROWS_PARAMETER,
	FVW_SEARCH_PARAMETERS
};

/* Call it between SPI_connect and SPI_finish. */
extern void fvw_run_search(
	FvwSearch *search, const FvwMethod *method, FvwParameters *parameters, DestReceiver *rows);

#endif
