/*
 * Stamps that jump forward and stay there mean that the recorder paused, and the pause is kept.
 * Stamps that jump and come back are damaged, and those that jump back have started again. In both
 * of these cases time runs on by one period, and the origin moves to suit.
 */
#include "footage/timeline.h"

#include <math.h>

/* Stamps that stray by less are taken as they are. */
#define LEAST_JUMP 0.5

/* At either end of a stream nothing shows whether a jump lasts. One of this size is damage. */
#define LONG_JUMP 10

/* Stamps that do not rise for more frames than this have stopped or started again. */
#define MOST_STALLED_FRAMES 4

/* A stream whose first packet is among so many starts with its recording, whatever its stamp. */
#define FIRST_PACKETS 100

/* Frames may be stored so many places away from where they are shown. */
#define MOST_REORDERING 16

/* What seemed a pause was a loss if damage shows within so many frames. */
#define RECENT_FRAMES 16

#define MICROSECOND 1e-6

/* Formats for transmission, in which any bit of a stamp may have flipped. */
static bool
has_fragile_stamps(const FvwPackets *packets)
{
	return fvw_container_is(packets->container, "mpegts,mpeg,flv,live_flv,dhav");
}

FvwTimeline
fvw_timeline_start(FvwPackets *packets, double period, double start)
{
	int64_t stated = packets->container->format->start_time;
	double first = fvw_packet_stamp(packets, fvw_packets_peek(packets, 0));
	double origin = stated == AV_NOPTS_VALUE ? 0 : (double) stated / AV_TIME_BASE;

	/* What an edit list hides lies before 0. After another recording there is no room for it. */
	if (fvw_container_is(packets->container, "mov"))
		origin = start > 0 && first < 0 ? first : fmax(origin, 0);
	if (has_fragile_stamps(packets) && packets->count < FIRST_PACKETS && first > origin + LONG_JUMP)
		origin = first;
	origin -= start;
	return (FvwTimeline){packets, period, start, origin, start, .former_origin = origin};
}

static double
least_jump(const FvwTimeline *timeline)
{
	return fmax(LEAST_JUMP, 2 * timeline->period);
}

/* Whether stamps that have jumped from where they were expected come back there. */
static bool
comes_back(const FvwTimeline *timeline, double expected, double stamp)
{
	const AVPacket *packet;

	for (int i = 0; (packet = fvw_packets_peek(timeline->packets, i)) != NULL; i++)
	{
		double later = fvw_packet_stamp(timeline->packets, packet);

		if (later < stamp - least_jump(timeline))
			return later > expected - least_jump(timeline) &&
				   later < expected + 2 * (i + MOST_REORDERING) * timeline->period + LEAST_JUMP;
	}
	return false;
}

static bool
is_false_jump(const FvwTimeline *timeline, double next, double stamp)
{
	bool is_at_an_end = fvw_packets_peek(timeline->packets, 0) == NULL ||
						(timeline->frames == 1 && !timeline->packets->has_sought);

	if (is_at_an_end && has_fragile_stamps(timeline->packets) &&
		stamp - timeline->origin > next + fmax(LONG_JUMP, LONG_JUMP * timeline->period))
		return true;
	return comes_back(timeline, next + timeline->origin, stamp);
}

static double
run_on(FvwTimeline *timeline, double next, double stamp)
{
	timeline->former_origin = timeline->origin;
	timeline->origin = stamp - next;
	return next;
}

static double
first_time(FvwTimeline *timeline, double stamp)
{
	double time = stamp - timeline->origin;

	if (time > timeline->start + least_jump(timeline) &&
		comes_back(timeline, timeline->start + timeline->origin, stamp))
		return run_on(timeline, timeline->start, stamp);
	return fvw_container_is(timeline->packets->container, "mov") ? time
																 : fmax(time, timeline->start);
}

static double
later_time(FvwTimeline *timeline, double next, double stamp)
{
	double time = stamp - timeline->origin, just_after = timeline->time + timeline->period / 100;

	if (fabs(time - next) > least_jump(timeline) &&
		fabs(stamp - timeline->former_origin - next) <= least_jump(timeline))
	{
		timeline->origin = timeline->former_origin;
		return fmax(stamp - timeline->origin, just_after);
	}
	if (time > next + least_jump(timeline) && is_false_jump(timeline, next, stamp))
		return run_on(timeline, next, stamp);

	timeline->stalled_frames =
		time > timeline->time + MICROSECOND ? 0 : timeline->stalled_frames + 1;
	if (timeline->stalled_frames == 0)
		return time;
	if (time > timeline->time - LEAST_JUMP && timeline->stalled_frames <= MOST_STALLED_FRAMES)
		return just_after;
	return run_on(timeline, next, stamp);
}

double
fvw_timeline_add(FvwTimeline *timeline, double stamp, long lost_frames)
{
	double next =
		timeline->time + (double) (lost_frames + (timeline->frames > 0)) * timeline->period;
	double last = timeline->time;

	if (isnan(stamp))
		timeline->time = next;
	else if (timeline->frames == 0)
		timeline->time = first_time(timeline, stamp);
	else
		timeline->time = later_time(timeline, next, stamp);
	if (timeline->time > last + 1.5 * timeline->period)
	{
		timeline->pause_start = last;
		timeline->pause_frame = timeline->frames;
	}
	timeline->frames++;
	return round(timeline->time * 1e6) / 1e6;
}

double
fvw_timeline_earliest_hurt(const FvwTimeline *timeline, double time)
{
	int frames = 2 + 2 * timeline->packets->stream->codecpar->video_delay;

	if (timeline->pause_frame > 0 && timeline->frames - timeline->pause_frame <= RECENT_FRAMES)
		time = fmin(time, timeline->pause_start);
	return fmax(time - frames * timeline->period, fmin(time, timeline->start));
}
