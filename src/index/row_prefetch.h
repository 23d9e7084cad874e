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
#ifndef FACEVW_INDEX_ROW_PREFETCH_H
#define FACEVW_INDEX_ROW_PREFETCH_H

#include "utils/relcache.h"

#include "index/position.h"

/* The most rows in one call. */
#define FVW_PREFETCHED_ROWS 16

extern void fvw_prefetch_rows(Relation table, const FvwPosition *rows, int count);

#endif
