/* From SQL values to frames. */
#ifndef FACEVW_PG_FRAME_H
#define FACEVW_PG_FRAME_H

#include "method/method.h"

/* These allocate in the current memory context. On false, the problem says why. */
extern bool fvw_crop_from_datum(
	Datum image, FvwChannels channels, FvwImage *crop, FvwProblem *problem);

/* The same, but a bad image is an error. */
extern FvwImage fvw_crop_of(Datum image, FvwChannels channels);

/* The value is what the settings' method takes. Unset dimensions allow any embedding's length. */
extern bool fvw_frame_from_datum(
	const FvwSettings *settings, Datum value, FvwFrame *frame, FvwProblem *problem);

/* Raises a problem, saying where it was met: "frame 3". */
extern void fvw_raise_at(const char *place, const FvwProblem *problem) __attribute__((noreturn));

#endif
