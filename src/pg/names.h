/* Where the library finds the extension's own tables and SQL routines. */
#ifndef FACEVW_PG_NAMES_H
#define FACEVW_PG_NAMES_H

#include "fmgr.h"

/* The schema that facevw was installed in. The caller may be a public or an internal routine. */
extern Oid fvw_own_schema(FunctionCallInfo fcinfo);

/* The qualified and quoted name of an internal routine, such as "facevw_internal.shards". */
extern const char *fvw_internal_routine(FunctionCallInfo fcinfo, const char *name);

#endif
