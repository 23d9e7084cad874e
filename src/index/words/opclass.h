/* The GIN operator class facevw_ops. Its keys are a row's tag and its words. */
#ifndef FACEVW_INDEX_WORDS_OPCLASS_H
#define FACEVW_INDEX_WORDS_OPCLASS_H

#include "fmgr.h"

/* GIN takes quadratic time to start a scan, so a larger query rechecks every row instead. */
#define FVW_MAX_BITMAP_WORDS 10000

/* GIN does not answer cancel while it inserts one row's words. */
#define FVW_MAX_INDEXED_WORDS 100000

/* The planner recognises the operator class by this function's address. */
extern PGDLLEXPORT Datum facevw_gin_extract_value(PG_FUNCTION_ARGS);

#endif
