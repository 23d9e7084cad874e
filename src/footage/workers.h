/* Threads that find faces. Results come back in the order of the jobs, whatever their number. */
#ifndef FACEVW_FOOTAGE_WORKERS_H
#define FACEVW_FOOTAGE_WORKERS_H

#include <stdbool.h>

#include "footage/finder.h"

#define FVW_MAX_WORKERS 256

typedef struct FvwJob
{
	FvwFinderTask task;  /* without pixels, the job only holds a place in the order */
	bool is_unchanged;   /* it shows what the last job did of which this is false, */
	FvwBox changed_part; /* but for this part, if that has a width */

	FvwDetection *faces;
	int face_count; /* -1 after a problem */
	FvwProblem problem;
	bool awaits_original; /* the job whose picture it repeats is not done yet */
	bool is_skipped;      /* that job found no face, so this one looks only at its changed part */
	bool is_done;
	struct FvwJob *next;
} FvwJob;

typedef struct FvwWorkers FvwWorkers;

/* finished runs in the caller's thread, during the two calls below. */
extern FvwWorkers *fvw_workers_start(
	const FvwFinder *finder, int count, void (*finished)(FvwJob *));

extern const FvwFinder *fvw_workers_finder(const FvwWorkers *workers);

/* Waits until there is room for the job. */
extern void fvw_workers_submit(FvwWorkers *workers, FvwJob *job);

/* Waits for all jobs, and frees the workers. */
extern void fvw_workers_finish(FvwWorkers *workers);

#endif
