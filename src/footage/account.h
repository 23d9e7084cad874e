/*
 * The check at the end of every recording: do the packets that were read account for its stated
 * duration and for its bytes? It needs no knowledge of how a demuxer came to miss something.
 */
#ifndef FACEVW_FOOTAGE_ACCOUNT_H
#define FACEVW_FOOTAGE_ACCOUNT_H

#include "footage/facts.h"
#include "footage/timeline.h"

/*
 * Notes in facts what is missing, given the time at which the last frame ends. Returns the time at
 * which the recording ends, as far as that is known.
 */
extern double fvw_account_for_recording(
	const FvwTimeline *timeline, double end, FvwVideoFacts *facts);

#endif
