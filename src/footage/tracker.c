/*
 * Two kinds of evidence link a face to a track: that it is where the track's motion leads, and that
 * it looks the same. The embedding of a small or half-hidden face says little, so such a face
 * follows a track on its place alone, unless it plainly differs. The better both faces are, the
 * further the face is from the expected place, and the longer the track has gone unseen, the more
 * alike they must look.
 */
#include "footage/tracker.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/host.h"

/* A face may be missed for so many seconds, or for two examined frames if that is longer. */
#define LONGEST_GAP 1.1

/* Distances from the expected place, in the face's own size. The last is for each second. */
#define USUAL_MISS 0.5
#define LARGEST_MISS 1.5
#define LARGEST_DRIFT 3
#define LARGEST_GROWTH 1.8

/* Faces of this quality must look the same even in the same place. */
#define TRUSTED_QUALITY 0.8

/* As shares of the way from the model's lower threshold to its upper one. */
#define STRICTER_AFTER_GAP 0.5
#define LAXER_FOR_MEAN 0.2

/* A frame is not kept if its quality is under this share of the track's best. */
#define LEAST_SHARE_OF_BEST 0.25

/*
 * A track needs a sighting of which the detector is sure. Failing that, it needs several nearly
 * sure ones and must move, which lettering and patches of wall do not.
 */
#define NEARLY_SURE (-0.05)
#define ENOUGH_DOUBTFUL_SIGHTINGS 3

typedef struct Link
{
	int track;
	int face;
	double distance;
} Link;

static FvwPoint
centre_of(FvwBox box)
{
	return box.left + box.width / 2.0 + (box.top + box.height / 2.0) * I;
}

static double
size_of(FvwBox box)
{
	return sqrt((double) box.width * box.height);
}

/* Lower is better. It is infinite if the face cannot continue the track. */
static double
distance_from_track(
	const FvwTracker *tracker, const FvwFaceTrack *track, double time, const FvwDetection *face)
{
	double seconds = time - track->end;
	double size = size_of(face->box), last_size = size_of(track->last_box);
	double growth = fabs(log(size / last_size));
	FvwPoint move = centre_of(face->box) - centre_of(track->last_box);
	double miss = fmin(cabs(move - track->velocity * seconds), cabs(move) + USUAL_MISS * size) /
				  fmax(size, last_size);

	if (growth > log(LARGEST_GROWTH) || miss > fmax(LARGEST_MISS, LARGEST_DRIFT * seconds))
		return INFINITY;

	double low = tracker->thresholds.different, range = tracker->thresholds.same - low;
	double like_last =
		(fvw_likeness(track->last_embedding, face->embedding, face->dimensions) - low) / range;
	double like_mean =
		(fvw_likeness(track->mean_embedding, face->embedding, face->dimensions) - low) / range;
	double alike = fmax(like_last, like_mean);
	double needed = fmin(1, fminf(face->quality, track->last_quality) / TRUSTED_QUALITY +
								fmax(0, miss - USUAL_MISS) +
								(seconds > 1.5 * tracker->period ? STRICTER_AFTER_GAP : 0));

	/* The mean keeps a track from drifting to another person in small steps, as in a dissolve. */
	if (alike < needed || like_mean < needed - LAXER_FOR_MEAN)
		return INFINITY;
	return miss + growth + seconds - alike;
}

/* A frame is worth keeping if it is good, and unlike the others. */
static double
worth(const FvwFaceTrack *track, int frame)
{
	const FvwDetection *face = &track->frames[frame]->face;
	double nearest = -1;

	for (int other = 0; other < track->frame_count; other++)
		if (other != frame)
			nearest = fmax(nearest, fvw_likeness(face->embedding,
										track->frames[other]->face.embedding, face->dimensions));
	return (sqrt(fmax(1 - nearest, 0)) + 0.01) * face->quality * face->quality;
}

static void
drop_frame(FvwFaceTrack *track, int dropped)
{
	fvw_free(track->frames[dropped]);
	track->frame_count--;
	for (int frame = dropped; frame < track->frame_count; frame++)
		track->frames[frame] = track->frames[frame + 1];
}

static void
drop_least_worthy(FvwFaceTrack *track)
{
	int least = 0, best = 0;

	for (int frame = 1; frame < track->frame_count; frame++)
		if (track->frames[frame]->face.quality > track->frames[best]->face.quality)
			best = frame;
	for (int frame = 1; frame < track->frame_count; frame++)
		if (frame != best && (least == best || worth(track, frame) <= worth(track, least)))
			least = frame;
	drop_frame(track, least);
}

static void
drop_far_worse(FvwFaceTrack *track)
{
	float best = 0;

	for (int frame = 0; frame < track->frame_count; frame++)
		best = fmaxf(best, track->frames[frame]->face.quality);
	for (int frame = track->frame_count - 1; frame >= 0; frame--)
		if (track->frames[frame]->face.quality < LEAST_SHARE_OF_BEST * best)
			drop_frame(track, frame);
}

static void
extend(FvwFaceTrack *track, double time, const FvwDetection *face)
{
	FvwSighting *sighting = fvw_alloc(sizeof(FvwSighting));

	*sighting = (FvwSighting){time, *face};
	track->frames[track->frame_count++] = sighting;
	if (track->frame_count > FVW_MAX_TRACK_FRAMES)
		drop_least_worthy(track);

	if (track->sightings++ > 0)
		track->velocity = (centre_of(face->box) - centre_of(track->last_box)) / (time - track->end);
	track->end = time;
	track->best_confidence = fmaxf(track->best_confidence, face->confidence);
	track->last_box = face->box;
	track->last_quality = face->quality;
	track->total_quality += face->quality;
	memcpy(track->last_embedding, face->embedding, sizeof(face->embedding));
	for (int i = 0; i < face->dimensions; i++)
		track->mean_embedding[i] += (face->embedding[i] - track->mean_embedding[i]) *
									(float) (face->quality / track->total_quality);
}

static bool
is_a_face(const FvwTracker *tracker, const FvwFaceTrack *track)
{
	bool has_moved = cabs(centre_of(track->last_box) - centre_of(track->first_box)) >
					 USUAL_MISS * size_of(track->last_box);

	return track->best_confidence >= 0 ||
		   (track->best_confidence >= NEARLY_SURE &&
			   (tracker->keeps_doubtful ||
				   (track->sightings >= ENOUGH_DOUBTFUL_SIGHTINGS && has_moved)));
}

static void
end_tracks_before(FvwTracker *tracker, double time)
{
	int kept = 0;

	for (int i = 0; i < tracker->open_count; i++)
	{
		FvwFaceTrack *track = &tracker->open[i];

		if (track->end >= time)
		{
			tracker->open[kept++] = *track;
			continue;
		}
		drop_far_worse(track);
		if (is_a_face(tracker, track))
			tracker->ended(tracker->state, track);
		for (int frame = 0; frame < track->frame_count; frame++)
			fvw_free(track->frames[frame]);
	}
	tracker->open_count = kept;
}

static int
compare_links(const void *left, const void *right)
{
	const Link *a = left, *b = right;

	if (a->distance != b->distance)
		return a->distance < b->distance ? -1 : 1;
	return a->track != b->track ? a->track - b->track : a->face - b->face;
}

/* Makes the best links first. Times rise, so a track that ends now has its face already. */
static void
continue_tracks(FvwTracker *tracker, double time, const FvwDetection *faces, int count, bool *taken)
{
	Link *links = fvw_alloc(sizeof(Link) * tracker->open_count * count);
	int link_count = 0;

	for (int track = 0; track < tracker->open_count; track++)
		for (int face = 0; face < count; face++)
		{
			double distance =
				distance_from_track(tracker, &tracker->open[track], time, &faces[face]);

			if (isfinite(distance))
				links[link_count++] = (Link){track, face, distance};
		}
	qsort(links, link_count, sizeof(Link), compare_links);

	for (const Link *link = links; link < links + link_count; link++)
		if (!taken[link->face] && tracker->open[link->track].end < time)
		{
			extend(&tracker->open[link->track], time, &faces[link->face]);
			taken[link->face] = true;
		}
	fvw_free(links);
}

void
fvw_tracker_add(FvwTracker *tracker, double time, const FvwDetection *faces, int count)
{
	bool *taken = fvw_alloc_zero(count);

	end_tracks_before(tracker, time - fmax(LONGEST_GAP, 2.5 * tracker->period));
	continue_tracks(tracker, time, faces, count, taken);

	tracker->open =
		fvw_realloc(tracker->open, sizeof(FvwFaceTrack) * (tracker->open_count + count));
	for (int face = 0; face < count; face++)
		if (!taken[face])
		{
			FvwFaceTrack *track = &tracker->open[tracker->open_count++];

			*track = (FvwFaceTrack){
				.start = time, .best_confidence = -INFINITY, .first_box = faces[face].box};
			extend(track, time, &faces[face]);
		}
	fvw_free(taken);
}

void
fvw_tracker_end_all(FvwTracker *tracker)
{
	end_tracks_before(tracker, INFINITY);
	fvw_free(tracker->open);
	tracker->open = NULL;
}
