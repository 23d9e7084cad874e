#include "footage/examine.h"

#include <libavutil/macros.h>
#include <stdlib.h>

#include "base/arithmetic.h"
#include "base/host.h"
#include "footage/workers.h"

/* The embeddings of smaller faces are alike whoever they show, and would crowd the lists. */
#define USUAL_SMALLEST_FACE 20

/* Small pictures, which cost little, are enlarged, and huge ones are shrunk. */
#define LARGEST_USUAL_SCALE 2
#define CHEAP_PIXELS (640 * 480)
#define MOST_USUAL_PIXELS 50e6
#define MOST_PIXELS 200e6

/* A stream that states no rate may be a recorder's time lapse, so it is sampled as a slow one. */
#define SLOW_FRAME_RATE 4

/* Times are rounded to this. */
#define MICROSECOND 1e-6

#define TOO_MANY_FACES                                                                             \
	"reaches the limit of " AV_STRINGIFY(                                                          \
		FVW_MAX_FACES) " faces in a picture, and any others "                                      \
					   "were left out; examine it in parts with --region"

typedef struct FrameJob
{
	FvwJob job;
	FvwExamination *examination;
	double time;
	bool starts_scene;
	int stream;
	bool is_photo;
} FrameJob;

/* The tracker needs the plain embeddings, or it would break a poor face's track into pieces. */
static void
pass_track_on(void *state, const FvwFaceTrack *track)
{
	FvwExamination *examination = state;

	for (int i = 0; i < track->frame_count; i++)
		fvw_keep_off_centre(examination->recogniser, track->frames[i]->face.embedding);
	examination->track_found(examination, track);
}

static void
take_result(FvwJob *job)
{
	FrameJob *frame = (FrameJob *) job;
	FvwExamination *examination = frame->examination;

	if (job->face_count < 0)
		fvw_fail(job->problem.kind, NULL, "a face model failed: %s", job->problem.message);
	if (job->face_count == FVW_MAX_FACES)
		examination->facts.left_out = TOO_MANY_FACES;
	/* No face can recur in a single picture, and a false one does less harm than a missed one. */
	if (job->task.pixels == NULL && examination->frames_examined == 1)
		examination->tracker.keeps_doubtful = true;
	if (frame->starts_scene)
		fvw_tracker_end_all(&examination->tracker);
	examination->stream = frame->stream;
	examination->tracker.keeps_doubtful = frame->is_photo;
	if (job->task.pixels != NULL)
		fvw_tracker_add(&examination->tracker, frame->time, job->faces, job->face_count);
	else
	{
		fvw_free(examination->changes.levels);
		if (examination->finished != NULL)
			examination->finished(examination);
	}
	free(job->faces);
	fvw_free((void *) job->task.pixels);
	fvw_free(frame);
}

FvwWorkers *
fvw_examiners_start(const FvwFinder *finder, int count)
{
	return fvw_workers_start(finder, count, take_result);
}

static FvwBox
region_within(FvwBox region, const FvwImage *picture)
{
	if (region.width == 0)
		return (FvwBox){0, 0, picture->width, picture->height};
	region.width = fvw_min(region.width, picture->width - region.left);
	region.height = fvw_min(region.height, picture->height - region.top);
	return region;
}

FvwSearchArea
fvw_search_area(const FvwExamination *examination, FvwBox region)
{
	const FvwExamineSettings *settings = &examination->settings;
	double pixels = (double) region.width * region.height, smallest = settings->smallest_face;
	double most = settings->most_pixels > 0 ? settings->most_pixels : MOST_USUAL_PIXELS;
	double cheap = sqrt(CHEAP_PIXELS / pixels);
	/* Shrinking a picture that is cheap as it is would only lose detail. */
	double scale =
		smallest > 0
			? fmin(fmax(FVW_DETECTOR_FACE / smallest, fmin(cheap, 1)), sqrt(MOST_PIXELS / pixels))
			: fmin(fmin(fmax(cheap, 1), LARGEST_USUAL_SCALE), sqrt(most / pixels));

	return (FvwSearchArea){region, scale,
		fmax(smallest > 0 ? smallest : USUAL_SMALLEST_FACE, FVW_DETECTOR_FACE / scale),
		examination->facts.is_photo};
}

static void
submit(FvwWorkers *workers, FrameJob frame)
{
	FrameJob *copy = fvw_alloc(sizeof(FrameJob));

	*copy = frame;
	fvw_workers_submit(workers, &copy->job);
}

static bool
submit_picture(FvwWorkers *workers, FvwExamination *examination, FvwImage picture, bool after_cut)
{
	FvwBox region = region_within(examination->settings.region, &picture);
	double time = examination->facts.time;

	if (region.width <= 0 || region.height <= 0)
	{
		fvw_free(picture.pixels);
		return fvw_problem(&examination->problem, FVW_BAD_ARGUMENT, NULL,
			"the region is outside the picture of %d x %d pixels", picture.width, picture.height);
	}

	FvwFinderTask task = {
		picture.pixels, picture.width, picture.height, fvw_search_area(examination, region)};
	FvwBox changed_part = {0};
	bool is_unchanged = !examination->facts.is_photo && !examination->settings.scans_unchanged &&
						!fvw_has_changed(&examination->changes, &task, after_cut, &changed_part);

	if (examination->frames_examined++ == 0)
	{
		examination->width = picture.width;
		examination->height = picture.height;
	}
	examination->smallest_face =
		fvw_max(examination->smallest_face, lround(task.area.smallest_face));
	submit(workers, (FrameJob){{task, is_unchanged, changed_part}, examination, time, after_cut,
						examination->facts.stream, examination->facts.is_photo});
	return true;
}

/* Examines the first frame in each period, so a variable frame rate needs no care. */
static void
sample_frames(FvwWorkers *workers, FvwVideo *video, FvwExamination *examination)
{
	const FvwExamineSettings *settings = &examination->settings;
	const FvwVideoFacts *facts = &examination->facts;
	double last_period = -INFINITY;
	bool after_cut = false;

	while (fvw_video_next(video))
	{
		double time =
			facts->rate_is_assumed ? (double) (facts->frames - 1) / SLOW_FRAME_RATE : facts->time;
		double period = floor((time + MICROSECOND) * settings->rate);
		FvwImage picture;

		after_cut |= facts->starts_scene;
		if (examination->advanced != NULL)
			examination->advanced(examination);
		examination->tracker.period = 1 / fmin(settings->rate, facts->frame_rate);
		if (examination->frames_examined == 0)
			examination->examined = (FvwSpan){facts->time, facts->time};
		examination->examined.start = fmin(examination->examined.start, facts->time);
		examination->examined.end = fmax(examination->examined.end, facts->time);
		if ((period > last_period || facts->is_photo) && fvw_video_picture(video, &picture) &&
			submit_picture(workers, examination, picture, after_cut))
		{
			last_period = period;
			after_cut = false;
		}
	}
}

void
fvw_examine(FvwWorkers *workers, int descriptor, FvwExamination *examination)
{
	const FvwExamineSettings *settings = &examination->settings;
	FvwVideo *video = fvw_video_open(descriptor, &examination->facts, &examination->problem);

	examination->recogniser = &fvw_workers_finder(workers)->recogniser;
	examination->tracker = (FvwTracker){.ended = pass_track_on,
		.state = examination,
		.thresholds = examination->recogniser->thresholds};
	if (video != NULL)
	{
		fvw_problem(&examination->problem, FVW_BAD_DATA, NULL, "no frame could be read%s",
			settings->from > 0 || isfinite(settings->to)
				? " in the time range"
				: ": it is damaged, or its pictures are too large");
		for (int stream = 1;
			 fvw_video_start(video, stream, (FvwSpan){settings->from, settings->to}); stream++)
			sample_frames(workers, video, examination);
		fvw_video_close(video);
	}
	submit(workers, (FrameJob){.examination = examination, .starts_scene = true});
}
