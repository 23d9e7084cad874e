/* One recording as FFmpeg sees it. FFmpeg gets no name and can open nothing else. */
#ifndef FACEVW_FOOTAGE_CONTAINER_H
#define FACEVW_FOOTAGE_CONTAINER_H

#include <libavformat/avformat.h>

#include "base/problem.h"
#include "footage/extent.h"

/* FFmpeg at times only logs damage. Whoever takes note of it clears these two. */
typedef struct FvwComplaints
{
	int64_t position;  /* up to which the demuxer has met damage, or 0 */
	bool from_decoder; /* of any decoder whose opaque field points here */
	bool is_key_frame; /* set while one is decoded */
	char first[120];   /* the demuxer's first words */
} FvwComplaints;

typedef struct FvwContainer
{
	AVFormatContext *format;
	AVIOContext *input;
	FvwExtent extent;
	int64_t position;
	FvwComplaints complaints;
	unsigned int streams_at_start;
} FvwContainer;

/* The container must stay where it is, and be closed even after a failure. */
extern bool fvw_container_open(FvwContainer *container, FvwExtent extent, FvwProblem *problem);

/* Whether its format is among some of FFmpeg's names, separated by commas. */
extern bool fvw_container_is(const FvwContainer *container, const char *formats);

/* Whether it is a bare stream of pictures, without time stamps. */
extern bool fvw_container_is_raw(const FvwContainer *container);

/* Whether a stream is one picture that is attached to the recording. */
extern bool fvw_is_cover(const AVStream *stream);

/*
 * A video stream by its number, or NULL. The largest is 1. Covers, and streams that turn up only
 * while the recording is read, come last.
 */
extern AVStream *fvw_container_video(const FvwContainer *container, int number);

/* Leaves the descriptor open. */
extern void fvw_container_close(FvwContainer *container);

#endif
