/*
 * Blurs every face in a clip but that of one track, the subject. A face counts as the subject's
 * only where an unbroken and unshared chain of boxes leads to it from a stored frame of the track.
 * In doubt it is blurred.
 */
#ifndef FACEVW_FOOTAGE_BYSTANDERS_H
#define FACEVW_FOOTAGE_BYSTANDERS_H

#include "footage/detector.h"
#include "footage/facts.h"
#include "image/image.h"

/* A face in a stored frame, of the subject or of another track. */
typedef struct FvwKnownFace
{
	double time;
	FvwBox box;
	bool is_subject;
} FvwKnownFace;

typedef struct FvwShot FvwShot;

typedef struct FvwBystanders
{
	/* The caller sets these and zeroes the rest. */
	const FvwNetwork *detector;
	double smallest_face; /* that an examination of the source has looked for, or 0 */
	FvwSpan track;
	const FvwKnownFace *known;
	int known_count;

	FvwShot *shots; /* the faces of each picture, in order */
	int shot_count;
	int next_shot;
} FvwBystanders;

/*
 * The clip is read twice: each picture is noted, the subject is followed, and each is blurred. The
 * state is the FvwBystanders.
 */
extern void fvw_bystanders_note(void *state, FvwImage *picture, const FvwVideoFacts *facts);
extern void fvw_bystanders_follow_subject(FvwBystanders *bystanders);
extern void fvw_bystanders_blur(void *state, FvwImage *picture, const FvwVideoFacts *facts);

extern void fvw_bystanders_free(FvwBystanders *bystanders);

#endif
