#include "footage/video.h"

#include <libavutil/avutil.h>
#include <sys/stat.h>

#include "base/host.h"
#include "footage/joins.h"
#include "footage/photo.h"
#include "footage/recording.h"

/* Each stream costs a pass over the file. */
#define MAX_VIDEO_STREAMS 64

#define MAX_RECORDINGS 10000

struct FvwVideo
{
	FvwExtent file;
	FvwVideoFacts *facts;
	FvwProblem *problem;
	FvwPhotos *photos;
	int photo_count;
	int64_t photos_end;
	int video_streams; /* as far as they are known */
	bool has_read_video;
	bool has_motion; /* some frame was not a photo */

	/* Of the current stream. */
	FvwSpan range;
	FvwRecording *recording;
	FvwExtent part; /* of the file, which holds that recording */
	int parts;      /* so far */
	double time;    /* at which that starts */
};

FvwVideo *
fvw_video_open(int descriptor, FvwVideoFacts *facts, FvwProblem *problem)
{
	struct stat status;

	*facts = (FvwVideoFacts){.frame_rate = FVW_USUAL_FRAME_RATE};
	if (fstat(descriptor, &status) != 0 || status.st_size == 0)
	{
		fvw_problem(problem, FVW_BAD_DATA, NULL, "the file is empty");
		return NULL;
	}

	FvwVideo *video = fvw_alloc(sizeof(FvwVideo));

	*video = (FvwVideo){{descriptor, 0, status.st_size}, facts, problem};
	video->photos =
		fvw_photos_open(video->file, &video->photo_count, &video->photos_end, facts, problem);
	if (video->photos != NULL)
		return video;
	fvw_free(video);
	return NULL;
}

static void
close_recording(FvwVideo *video)
{
	if (video->recording != NULL)
		video->time = fvw_recording_close(video->recording);
	video->recording = NULL;
}

static int
video_stream(const FvwVideo *video)
{
	return video->facts->stream - video->photo_count;
}

bool
fvw_video_start(FvwVideo *video, int stream, FvwSpan range)
{
	FvwVideoFacts *facts = video->facts;
	int number = stream - video->photo_count;

	close_recording(video);
	if (number > 0 && (video->photos_end == video->file.size ||
						  (video->has_read_video && number > video->video_streams)))
		return false;
	if (number > MAX_VIDEO_STREAMS)
	{
		facts->left_out = "is over the limit of " AV_STRINGIFY(MAX_VIDEO_STREAMS) " video streams";
		return false;
	}
	facts->stream = stream;
	video->range = (FvwSpan){range.start > 0 ? range.start : -INFINITY, range.end};
	video->part = (FvwExtent){video->file.descriptor, video->photos_end, 0};
	video->time = 0;
	video->parts = 0;
	video->has_read_video |= number > 0;
	if (number <= 0)
		fvw_photos_start(video->photos, stream - 1);
	return true;
}

static FvwRecording *
open_part(FvwVideo *video)
{
	return fvw_recording_open(video->part, video_stream(video), video->time, video->facts,
		&video->video_streams, video->problem);
}

/* A span without an end, at the end of a recording, ends where the next recording starts. */
static void
end_open_span(FvwVideo *video)
{
	FvwVideoFacts *facts = video->facts;

	if (facts->unreadable_count > 0 && isinf(facts->unreadable[facts->unreadable_count - 1].end))
		facts->unreadable[facts->unreadable_count - 1].end = video->time;
}

/* Padding between recordings is nothing to report. */
static void
note_unreadable_part(FvwVideo *video)
{
	if (video->part.size < video->file.size &&
		!fvw_may_hold_picture(fvw_content_of(video->part), 0))
		return;
	video->facts->left_out = "holds a recording or other data that could not be read";
	fvw_note_unreadable(video->facts, video->time, INFINITY);
	video->time += 1 / video->facts->frame_rate;
}

/* Returns false after the last. */
static bool
open_next_recording(FvwVideo *video)
{
	close_recording(video);
	while (video->recording == NULL && video->part.start + video->part.size < video->file.size)
	{
		if (video->parts++ == MAX_RECORDINGS)
		{
			video->facts->left_out =
				"is over the limit of " AV_STRINGIFY(MAX_RECORDINGS) " joined recordings";
			fvw_note_unreadable(video->facts, video->time, INFINITY);
			return false;
		}

		FvwExtent rest =
			fvw_extent_part(video->file, video->part.start + video->part.size, video->file.size);

		video->part = fvw_extent_part(rest, 0, fvw_first_recording_size(rest));
		video->recording = open_part(video);
		if (video->recording == NULL)
			note_unreadable_part(video);
		else if (video->time > 0)
			end_open_span(video);
	}
	/* The time of a later recording is known only from reading all before it. */
	if (video->recording != NULL && video->part.start + video->part.size == video->file.size &&
		!fvw_recording_skip_towards(video->recording, video->range.start))
	{
		close_recording(video);
		video->recording = open_part(video);
	}
	return video->recording != NULL;
}

static bool
next_frame(FvwVideo *video)
{
	if (video_stream(video) <= 0)
		return fvw_photos_next(video->photos);
	while (video->recording == NULL || !fvw_recording_next(video->recording))
		if (!open_next_recording(video))
			return false;
	video->facts->share_read =
		((double) video->part.start +
			fvw_recording_progress(video->recording) * (double) video->part.size) /
		(double) video->file.size;
	return true;
}

bool
fvw_video_next(FvwVideo *video)
{
	FvwVideoFacts *facts = video->facts;
	bool starts_scene = false;

	while (next_frame(video))
	{
		video->has_motion |= !facts->is_photo;
		facts->starts_scene = starts_scene |= facts->starts_scene;
		if (facts->is_photo || facts->time >= video->range.start)
			return facts->is_photo || facts->time <= video->range.end;
	}
	return false;
}

bool
fvw_video_picture(FvwVideo *video, FvwImage *picture)
{
	return video_stream(video) <= 0 ? fvw_photos_picture(video->photos, picture)
									: fvw_recording_picture(video->recording, picture);
}

void
fvw_video_close(FvwVideo *video)
{
	/* The facts now stand for the file, and a video whose last stream is a cover is no photo. */
	video->facts->is_photo &= !video->has_motion;
	close_recording(video);
	fvw_photos_close(video->photos);
	fvw_free(video);
}
