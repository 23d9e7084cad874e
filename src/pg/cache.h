/*
 * Each backend's opened codebooks.
 *
 * Every use looks the name up afresh and the cache is keyed by digest, so nothing needs
 * invalidating: privileges, rollback, retraining and replay on a standby all take effect at once.
 */
#ifndef FACEVW_PG_CACHE_H
#define FACEVW_PG_CACHE_H

#include "pg/store.h"

typedef struct FvwCachedCodebook
{
	FvwCodebook codebook;
	FvwDigest digest;
	int32 tag;
} FvwCachedCodebook;

extern void fvw_cache_init(void);

/* The codebook stays in memory until the current memory context is reset. */
extern const FvwCachedCodebook *fvw_cache_open(FunctionCallInfo fcinfo, const text *name);

/* Keeps an open codebook in memory until the context that is now current is reset too. */
extern void fvw_cache_hold(const FvwCachedCodebook *codebook);

#endif
