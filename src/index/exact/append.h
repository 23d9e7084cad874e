/*
 * Adds pairs of pages at the end of the index. A build and an insert both do it here, so an index
 * that was filled row by row is the same as one that was built.
 *
 * Only one backend may append at a time.
 */
#ifndef FACEVW_INDEX_EXACT_APPEND_H
#define FACEVW_INDEX_EXACT_APPEND_H

#include "index/exact/storage.h"

typedef struct FvwAppender FvwAppender;

extern FvwAppender *fvw_appender_begin(Relation index);

/* If the embedding has another length than the index's rows so far, that becomes the index's. */
extern void fvw_append_row(FvwAppender *appender, FvwEmbedding embedding, ItemPointer tid);

/* Makes this the length that new rows must have. */
extern void fvw_append_length(FvwAppender *appender, int dimensions);

/* Writes the last rows, and frees the appender. */
extern void fvw_appender_end(FvwAppender *appender);

/* Raises the error for a row whose length is not that of the index's other rows. */
extern void fvw_refuse_length(Relation index, int found, int expected) __attribute__((noreturn));

#endif
