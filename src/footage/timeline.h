/* From the time stamps of frames, which may be damaged or start again, to times that only rise. */
#ifndef FACEVW_FOOTAGE_TIMELINE_H
#define FACEVW_FOOTAGE_TIMELINE_H

#include "footage/packets.h"

/* All in seconds. */
typedef struct FvwTimeline
{
	FvwPackets *packets; /* to look ahead in */
	double period;       /* between two frames; the owner may change it */
	double start;        /* the time at which this recording starts in its file */
	double origin;       /* the stamp of time 0 */
	double time;         /* of the last frame, or the start */
	long frames;
	double former_origin; /* before the stamps last jumped */
	int stalled_frames;
	double pause_start; /* of the last pause */
	long pause_frame;   /* the number of frames before it, or 0 */
} FvwTimeline;

/* The stream's first packet must be the next. */
extern FvwTimeline fvw_timeline_start(FvwPackets *packets, double period, double start);

/*
 * Takes every frame in turn, and returns its time. Without a stamp, which is then NAN, that follows
 * from the number of frames lost since the last one.
 */
extern double fvw_timeline_add(FvwTimeline *timeline, double stamp, long lost_frames);

/*
 * Damage that shows at some time may have begun unnoticed in the packet before, whose frame may be
 * shown earlier still. Returns the earliest time that it can have reached.
 */
extern double fvw_timeline_earliest_hurt(const FvwTimeline *timeline, double time);

#endif
