/*
 * Pins the index's pages without PostgreSQL's hash table of buffers. Every look-up there waits for
 * memory several times, which would be a quarter of a search.
 */
#ifndef FACEVW_INDEX_EXACT_RECENT_H
#define FACEVW_INDEX_EXACT_RECENT_H

#include "storage/block.h"
#include "storage/buf.h"
#include "utils/relcache.h"

/* Makes room to remember the buffers of so many blocks, in the index's relcache entry. */
extern void fvw_remember_buffers(Relation index, BlockNumber blocks);

/* As ReadBuffer, but it first tries the buffer in which this backend last found the block. */
extern Buffer fvw_read_recent(Relation index, BlockNumber block);

/* Has the CPU fetch what fvw_read_recent will need. Returns the block's likely address, or NULL. */
extern const char *fvw_prefetch_recent(Relation index, BlockNumber block);

#endif
