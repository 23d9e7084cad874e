/*
 * The frames of a file, each with its time. A file is a list of streams: its photos, each of which
 * is a video of one frame, and then its video streams. Each stream has its own times. Where
 * recordings were joined, a stream goes on through all of them.
 */
#ifndef FACEVW_FOOTAGE_VIDEO_H
#define FACEVW_FOOTAGE_VIDEO_H

#include "footage/facts.h"
#include "image/image.h"

typedef struct FvwVideo FvwVideo;

/*
 * Keeps facts current, and sets problem whenever something cannot be read at all. Returns NULL if
 * that is the whole file, and this shows at once.
 */
extern FvwVideo *fvw_video_open(int descriptor, FvwVideoFacts *facts, FvwProblem *problem);

/*
 * Goes to a stream, counted from 1, and limits it to a range of time, which photos ignore. A range
 * that starts at 0 or earlier has no lower limit. Returns false if the file is known to have no
 * such stream, as it is once the streams before it have been read.
 */
extern bool fvw_video_start(FvwVideo *video, int stream, FvwSpan range);

/* Moves to the stream's next frame, past any damage. Returns false at the end. */
extern bool fvw_video_next(FvwVideo *video);

/* The current frame, once: upright RGB with square pixels. On failure it counts as unreadable. */
extern bool fvw_video_picture(FvwVideo *video, FvwImage *picture);

extern void fvw_video_close(FvwVideo *video);

#endif
