/* Notices what a picture shows that is new since the last one that had changed as a whole. */
#ifndef FACEVW_FOOTAGE_CHANGES_H
#define FACEVW_FOOTAGE_CHANGES_H

#include "footage/finder.h"

/* Starts zeroed. The owner frees the levels. */
typedef struct FvwChanges
{
	float *levels; /* the mean of each block of the last picture that had changed */
	int columns;
	int rows;
	int unchanged; /* pictures since then */
} FvwChanges;

/*
 * Takes every examined picture in turn. The first one has changed, and so has one after a cut. If a
 * picture has not, part is set to a box around the little that is new in it, of width 0 if nothing
 * is.
 */
extern bool fvw_has_changed(
	FvwChanges *changes, const FvwFinderTask *task, bool after_cut, FvwBox *part);

#endif
