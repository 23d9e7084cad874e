/* Follows faces from one examined frame to the next. In doubt, it ends a track. */
#ifndef FACEVW_FOOTAGE_TRACKER_H
#define FACEVW_FOOTAGE_TRACKER_H

#include <stdbool.h>

#include "footage/recogniser.h"

#define FVW_MAX_TRACK_FRAMES 8

typedef struct FvwSighting
{
	double time;
	FvwDetection face;
} FvwSighting;

typedef struct FvwFaceTrack
{
	double start;
	double end;
	long sightings;
	float best_confidence;
	FvwBox first_box;
	FvwBox last_box;
	FvwPoint velocity; /* in pixels a second */
	float last_quality;
	float last_embedding[FVW_MAX_EMBEDDING_SIZE];
	float mean_embedding[FVW_MAX_EMBEDDING_SIZE]; /* weighted by quality */
	double total_quality;
	int frame_count;
	FvwSighting *frames[FVW_MAX_TRACK_FRAMES + 1]; /* in order; the last place is for choosing */
} FvwFaceTrack;

/* The caller sets the first five fields, and zeroes the rest. */
typedef struct FvwTracker
{
	double period; /* the seconds between examined frames */
	void (*ended)(void *state, const FvwFaceTrack *track);
	void *state;
	FvwThresholds thresholds;
	bool keeps_doubtful; /* faces too, though they do not recur */
	FvwFaceTrack *open;
	int open_count;
} FvwTracker;

extern void fvw_tracker_add(FvwTracker *tracker, double time, const FvwDetection *faces, int count);

/* At a scene cut, and at the end. */
extern void fvw_tracker_end_all(FvwTracker *tracker);

#endif
