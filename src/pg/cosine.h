#ifndef FACEVW_PG_COSINE_H
#define FACEVW_PG_COSINE_H

#include "fmgr.h"

/* The function of <=>. The planner recognises it by its address, whatever its schema and name. */
extern PGDLLEXPORT Datum facevw_cosine_distance(PG_FUNCTION_ARGS);

#endif
