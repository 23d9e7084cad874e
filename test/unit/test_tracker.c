/* Where the tracker joins sightings, and where it must not. */
#include <stdio.h>
#include <string.h>

#include "base/arithmetic.h"
#include "check.h"
#include "footage/tracker.h"

#define PERIOD 0.25
#define POOR 0.1F

/* Looks are angles. Faces are the same within 0.5 of each other, and different beyond 0.8. */
#define THRESHOLDS .thresholds = {cos(0.8), cos(0.5)}

typedef struct Step
{
	double time;
	int left;
	float look;
	float confidence;
	float quality; /* 0 for the best */
} Step;

static char outcome[200];

static void
note_track(void *state, const FvwFaceTrack *track)
{
	sprintf(strchr(outcome, '\0'), "[%g %g]", track->start, track->end);
}

static void
note_places(void *state, const FvwFaceTrack *track)
{
	sprintf(strchr(outcome, '\0'), "[%d %d]", track->first_box.left, track->last_box.left);
}

static void
note_frames(void *state, const FvwFaceTrack *track)
{
	for (int i = 0; i < track->frame_count; i++)
		sprintf(strchr(outcome, '\0'), "%g ", track->frames[i]->time);
}

#define STEPS(...) (Step[]){__VA_ARGS__}, FVW_LENGTH(((Step[]){__VA_ARGS__}))

/* Steps of one time are faces in one frame. */
static void
follow(void (*note)(void *, const FvwFaceTrack *), const Step *steps, int count)
{
	static FvwDetection faces[2];
	FvwTracker tracker = {PERIOD, note, THRESHOLDS};
	int in_frame = 0;

	*outcome = '\0';
	for (const Step *step = steps; step < steps + count; step++)
	{
		faces[in_frame++] = (FvwDetection){{step->left, 0, 50, 50}, step->confidence,
			step->quality ? step->quality : 1, .dimensions = 2,
			.embedding = {cosf(step->look), sinf(step->look)}};
		if (step + 1 < steps + count && step[1].time == step->time)
			continue;
		fvw_tracker_add(&tracker, step->time, faces, in_frame);
		in_frame = 0;
	}
	fvw_tracker_end_all(&tracker);
}

static void
expect(const char *name, const char *tracks, const Step *steps, int count)
{
	follow(note_track, steps, count);
	check(strcmp(outcome, tracks) == 0, "%s: %s", name, outcome);
}

static void
test_choice_of_frames(void)
{
	static Step steps[1000];

	for (int frame = 0; frame < FVW_LENGTH(steps); frame++)
		steps[frame] = (Step){
			frame * PERIOD, .look = frame == 100 ? 0.3F : 0, .quality = frame == 800 ? 1 : 0.9F};
	follow(note_frames, steps, FVW_LENGTH(steps));
	check(strcmp(outcome, "0 0.25 0.5 0.75 1 1.25 25 200 ") == 0,
		"of a thousand frames a few are kept, with the best and the one that differs: %s", outcome);

	follow(note_frames, STEPS({0, .quality = POOR}, {0.25}, {0.5, .quality = POOR}));
	check(strcmp(outcome, "0.25 ") == 0, "poor frames make way for a good one: %s", outcome);
	follow(note_frames, STEPS({0, .quality = POOR}, {0.25, .quality = POOR}));
	check(strcmp(outcome, "0 0.25 ") == 0, "but stay if there is none: %s", outcome);
}

int
main(void)
{
	expect("a moving face, missed for a moment", "[0 1]", STEPS({0}, {0.25, 30, 0.2F}, {1, 120}));
	expect("a long absence", "[0 0][2 2]", STEPS({0}, {2}));
	expect("a look-alike elsewhere", "[0 0][0.25 0.25]", STEPS({0}, {0.25, 200}));
	expect("another face in the same place", "[0 0][0.25 0.25]", STEPS({0}, {0.25, 0, 0.6F}));
	expect("a dissolve to another face", "[0 0.5][0.75 0.75]",
		STEPS({0}, {0.25}, {0.5, 0, 0.35F}, {0.75, 0, 0.7F}));

	expect("a face that is half hidden for a moment", "[0 0.5]",
		STEPS({0}, {0.25, 0, 0.7F, 0, POOR}, {0.5}));
	expect("a poor face that plainly differs", "[0 0][0.25 0.25]",
		STEPS({0}, {0.25, 0, 0.9F, 0, POOR}));
	expect("an unlike poor face after a gap", "[0 0][0.75 0.75]",
		STEPS({0}, {0.75, 0, 0.7F, 0, POOR}));
	follow(note_places, STEPS({0, 0}, {0, 150}, {0.25, 30}, {0.25, 120}, {0.5, 60}, {0.5, 90},
							{0.75, 60}, {0.75, 90}, {1, 30}, {1, 120}));
	check(strcmp(outcome, "[0 120][150 30]") == 0, "twins who cross keep their ways: %s", outcome);

	expect("a doubtful face, once", "", STEPS({0, 0, 0, -0.02F}));
	expect("a doubtful face that walks", "[0 0.5]",
		STEPS({0, 0, 0, -0.02F}, {0.25, 20, 0, -0.02F}, {0.5, 40, 0, -0.02F}));
	expect("a doubtful patch of wall", "",
		STEPS({0, 0, 0, -0.02F}, {0.25, 1, 0, -0.02F}, {0.5, 0, 0, -0.02F}));
	test_choice_of_frames();
	return check_finish();
}
