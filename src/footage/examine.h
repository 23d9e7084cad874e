/* From a file to its face tracks, with a record of what was looked at. */
#ifndef FACEVW_FOOTAGE_EXAMINE_H
#define FACEVW_FOOTAGE_EXAMINE_H

#include "footage/changes.h"
#include "footage/tracker.h"
#include "footage/video.h"

typedef struct FvwExamineSettings
{
	double smallest_face; /* in pixels; 0 to suit the picture's size */
	double rate;          /* examined frames a second */
	double from;
	double to;            /* may be infinite */
	FvwBox region;        /* of width 0 for the whole picture */
	double most_pixels;   /* that are scanned in a frame unless smallest_face is set; 0 if usual */
	bool scans_unchanged; /* frames too, though the same picture showed no face before */
} FvwExamineSettings;

typedef struct FvwExamination FvwExamination;

struct FvwExamination
{
	/* The caller sets these and zeroes the rest. The callbacks run in the caller's thread. */
	FvwExamineSettings settings;
	void (*track_found)(FvwExamination *examination, const FvwFaceTrack *track);
	void (*advanced)(FvwExamination *examination); /* may be NULL, and so may finished */
	void (*finished)(FvwExamination *examination);

	FvwVideoFacts facts;
	FvwProblem problem; /* why no frame was examined, if none was */
	long frames_examined;
	int stream; /* of the track that is passed to track_found */
	FvwSpan examined;
	int width; /* of the first examined picture */
	int height;
	int smallest_face; /* that could be found in every examined frame */
	const FvwRecogniser *recogniser;
	FvwTracker tracker;
	FvwChanges changes;
};

/* How finely a region of the current picture is searched, under the examination's settings. */
extern FvwSearchArea fvw_search_area(const FvwExamination *examination, FvwBox region);

typedef struct FvwWorkers FvwWorkers;

/* fvw_workers_finish completes the examinations. */
extern FvwWorkers *fvw_examiners_start(const FvwFinder *finder, int count);

/* Returns when the file has been read. Its last tracks, and its end, come during later calls. */
extern void fvw_examine(FvwWorkers *workers, int descriptor, FvwExamination *examination);

#endif
