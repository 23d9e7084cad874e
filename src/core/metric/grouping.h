/* Groups tracks by person: average-link clustering of their signatures. */
#ifndef FACEVW_METRIC_GROUPING_H
#define FACEVW_METRIC_GROUPING_H

#include "method/signature.h"

/* Time grows with the square of this. */
#define FVW_MAX_GROUPED 200000

typedef struct FvwGrouping
{
	const FvwSignature *signatures; /* all of one shape */
	int count;
	double min_similarity;     /* the least mean similarity at which two groups join; above 0 */
	const int32_t (*apart)[2]; /* pairs of positions, from 0, that never share a group */
	int apart_count;
} FvwGrouping;

/* Gives each track the position of the first track in its group. */
extern void fvw_group(const FvwGrouping *job, int32_t *leaders);

#endif
