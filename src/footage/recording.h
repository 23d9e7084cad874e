/* Decodes one video stream of one recording, and names every span that is lost or damaged. */
#ifndef FACEVW_FOOTAGE_RECORDING_H
#define FACEVW_FOOTAGE_RECORDING_H

#include "footage/extent.h"
#include "footage/facts.h"
#include "image/image.h"

/* For whatever states no frame rate. */
#define FVW_USUAL_FRAME_RATE 25

typedef struct FvwRecording FvwRecording;

/*
 * stream counts from 1, and start is the time at which the recording starts in its file. Returns
 * NULL if the stream cannot be read; one that the recording lacks merely has no frames. Facts are
 * kept current, and by the end streams has been raised to the number of video streams.
 */
extern FvwRecording *fvw_recording_open(FvwExtent extent, int stream, double start,
	FvwVideoFacts *facts, int *streams, FvwProblem *problem);

/*
 * Before the first frame: skips to some point before a time, if there is an index. Returns false if
 * that failed, and the recording must then be opened again.
 */
extern bool fvw_recording_skip_towards(FvwRecording *recording, double time);

/* As fvw_video_next and fvw_video_picture. */
extern bool fvw_recording_next(FvwRecording *recording);
extern bool fvw_recording_picture(FvwRecording *recording, FvwImage *picture);

/* The share of its bytes that has been read. */
extern double fvw_recording_progress(const FvwRecording *recording);

/* Returns the time at which it ends, if it was read that far. */
extern double fvw_recording_close(FvwRecording *recording);

#endif
