/* Asks the CPU to load memory early. Otherwise a search would spend most of its time waiting. */
#ifndef FACEVW_INDEX_PREFETCH_H
#define FACEVW_INDEX_PREFETCH_H

#include "utils/relcache.h"

#include "index/position.h"

/* The most rows in one call of fvw_prefetch_rows. */
#define FVW_PREFETCHED_ROWS 16

#define FVW_CACHE_LINE ((Size) 64)

/* Only a hint: the address need not be valid. */
static inline void
fvw_prefetch(const void *start, Size size)
{
	for (Size at = 0; at < size; at += FVW_CACHE_LINE)
		__builtin_prefetch((const char *) start + at);
}

/*
 * Starts to load rows that a scan is about to fetch.
 *
 * Even a page in shared buffers is seldom in the CPU's cache. Fetching a row from it waits for
 * memory three times in turn: for the buffer's descriptor, the page's header and the row. If it is
 * asked for a group of rows, the CPU waits for them all together. A page that is not in shared
 * buffers is requested from the operating system instead.
 *
 * These are only hints. They take no pin, and no result depends on them.
 */
extern void fvw_prefetch_rows(Relation table, const FvwPosition *rows, int count);

#endif
