/* Frames that an MP4 holds after the last one in its index, as when its writer was killed. */
#ifndef FACEVW_FOOTAGE_SALVAGE_H
#define FACEVW_FOOTAGE_SALVAGE_H

#include "footage/container.h"

/* Zero it. */
typedef struct FvwSalvage
{
	int64_t position;
	int64_t box_end;
	int64_t largest_slice;
} FvwSalvage;

/*
 * Reads the stream's next frame at or after an offset, or returns false. It has no time stamp, and
 * is marked as corrupt, since it was only recognised by its first bytes.
 */
extern bool fvw_salvage_packet(FvwSalvage *salvage, const FvwContainer *container, AVStream *stream,
	int64_t from, AVPacket *packet);

#endif
