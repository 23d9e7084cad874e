/* Finds where one recording ends and the next begins, in files that were joined end to end. */
#ifndef FACEVW_FOOTAGE_JOINS_H
#define FACEVW_FOOTAGE_JOINS_H

#include "footage/extent.h"

#define FVW_TS_PACKET 188

/* The size of the recording, or of the other data, with which the extent starts. It is not 0. */
extern int64_t fvw_first_recording_size(FvwExtent extent);

/* Whether a recording states a size in bytes, and is shorter. */
extern bool fvw_is_cut_short(FvwExtent extent);

/* The offset of the first recording's header at or after an offset, or the extent's size. */
extern int64_t fvw_find_header(FvwExtent extent, int64_t from);

/* The size of the MP4 box at an offset, which may overrun the extent, or 0 if none is there. */
extern int64_t fvw_box_size(FvwExtent extent, int64_t offset, char type[5]);

#endif
