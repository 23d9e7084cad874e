#include "cli/export/excerpt.h"

#include <math.h>
#include <unistd.h>

#include "base/host.h"
#include "cli/support/message.h"
#include "footage/video.h"
#include "image/image.h"

FvwExcerptCopy
fvw_copy_excerpt(
	const FvwExcerpt *excerpt, const char *clip_path, FvwPictureVisitor *visit, void *state)
{
	FvwVideoFacts facts;
	FvwProblem problem;
	FvwVideo *video = fvw_video_open(excerpt->descriptor, &facts, &problem);
	FvwClip *clip = NULL;
	FvwExcerptCopy copy = {.has_clip = false};

	if (video == NULL)
		fvw_fatal("the source: %s", problem.message);

	FvwSpan range = {excerpt->span.start - FVW_SAME_TIME, excerpt->span.end + FVW_SAME_TIME};
	bool has_stream = fvw_video_start(video, excerpt->stream, range);

	while (has_stream && fvw_video_next(video))
	{
		FvwImage picture;

		if (facts.time < range.start || !fvw_video_picture(video, &picture))
			continue;
		if (visit != NULL)
			visit(state, &picture, &facts);
		if (clip == NULL && !facts.is_photo)
		{
			clip = fvw_clip_start(clip_path, picture.width, picture.height, facts.frame_rate);
			copy.clip_start = facts.time;
			copy.has_clip = true;
		}
		if (clip != NULL)
			fvw_clip_add(clip, &picture, facts.time - copy.clip_start);
		if (copy.frame.size == 0 && fabs(facts.time - excerpt->time) <= FVW_SAME_TIME)
			fvw_write_png(&picture, &copy.frame);
		fvw_free(picture.pixels);
	}
	if (clip != NULL)
		fvw_clip_finish(clip);
	copy.is_irregular = copy.has_clip && (facts.times_are_counted || facts.unreadable_count > 0);
	fvw_free(facts.unreadable);
	fvw_video_close(video);
	if (copy.frame.size == 0)
	{
		unlink(clip_path);
		fvw_fatal("the source has no frame at %.3f s, so nothing was written of it", excerpt->time);
	}
	return copy;
}
