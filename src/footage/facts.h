/* What is known of a file so far, and above all what of it was not examined. */
#ifndef FACEVW_FOOTAGE_FACTS_H
#define FACEVW_FOOTAGE_FACTS_H

#include <stdbool.h>
#include <stdint.h>

/* A frame is found again by its time, which may have been rounded by so many seconds. */
#define FVW_SAME_TIME 1e-5

/* In seconds from the start that a player shows. An end that nothing states is infinite. */
typedef struct FvwSpan
{
	double start;
	double end;
} FvwSpan;

typedef struct FvwVideoFacts
{
	/* Of the first stream that could be read. */
	char format[64];
	char codec[32];

	/* Of the current stream. */
	int stream;
	bool is_photo;
	double frame_rate;
	bool times_are_counted; /* the stream has no time stamps, so times follow from the frame rate */
	bool rate_is_assumed;   /* nor does it state that rate */

	/* Of the current frame. */
	double time;
	bool starts_scene; /* it follows a cut or damage */

	/* Of the whole file. */
	long frames;
	double share_read;   /* of its bytes */
	FvwSpan *unreadable; /* from fvw_alloc; the caller frees it */
	int unreadable_count;
	const char *left_out; /* a static remark on anything else that was not examined, or NULL */
} FvwVideoFacts;

/* Names a span in which frames are missing or damaged. */
extern void fvw_note_unreadable(FvwVideoFacts *facts, double start, double end);

/* Says that the file has bytes which no examined picture explains, and which could hold one. */
extern void fvw_note_unexplained_bytes(FvwVideoFacts *facts);

/* Why the file is not complete, or NULL if what was read accounts for its duration and its bytes.
 */
extern const char *fvw_why_partial(const FvwVideoFacts *facts);

#endif
