/* Finds faces and their landmarks with YuNet. Any thread may, and a failure ends the program. */
#ifndef FACEVW_FOOTAGE_DETECTOR_H
#define FACEVW_FOOTAGE_DETECTOR_H

#include "footage/face.h"
#include "footage/network.h"
#include "footage/view.h"

#define FVW_DETECTOR_OUTPUTS 3

/* The width of the smallest face that is found reliably without enlarging. */
#define FVW_DETECTOR_FACE 20

/* From this score on, a box is taken for a face. */
#define FVW_SURE_SCORE 0.7

typedef struct FvwSearchArea
{
	FvwBox region; /* inside the picture */
	double scale;  /* by which it is enlarged for the finest pass */
	double smallest_face;
	bool may_be_turned; /* on its side or upside down, as a photo without a tag */
} FvwSearchArea;

/* In the picture's coordinates. */
typedef struct FvwOutline
{
	FvwPoint centre;
	double width;
	double height;
	FvwPoint landmarks[FVW_LANDMARKS];
	double score; /* from 0 to 1 */
} FvwOutline;

/* Starts zeroed. The items are from malloc. */
typedef struct FvwOutlines
{
	FvwOutline *items;
	int count;
	int room;
} FvwOutlines;

extern FvwBox fvw_outline_box(const FvwOutline *outline);

/* Gives the faces with the best score first. The caller frees their items. */
extern FvwOutlines fvw_detect(
	const FvwNetwork *detector, FvwPyramid *picture, const FvwSearchArea *area);

#endif
