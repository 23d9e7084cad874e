/*
 * The photos with which a file starts: one picture, the pages of a scan, the pictures that a camera
 * appended, or the frames of an animation. Whatever follows them is left to the video reader.
 */
#ifndef FACEVW_FOOTAGE_PHOTO_H
#define FACEVW_FOOTAGE_PHOTO_H

#include "footage/extent.h"
#include "footage/facts.h"
#include "image/image.h"

typedef struct FvwPhotos FvwPhotos;

/*
 * Sets count, which is 0 for a video, and the offset at which the photos end. Returns NULL if the
 * file must be refused. Facts are kept current, and problem says why a photo could not be read.
 */
extern FvwPhotos *fvw_photos_open(
	FvwExtent file, int *count, int64_t *end, FvwVideoFacts *facts, FvwProblem *problem);

/* As fvw_video_start, with a number from 0. A smaller copy of an earlier photo has no frames. */
extern void fvw_photos_start(FvwPhotos *photos, int number);

/* As fvw_video_next and fvw_video_picture. */
extern bool fvw_photos_next(FvwPhotos *photos);
extern bool fvw_photos_picture(FvwPhotos *photos, FvwImage *picture);

extern void fvw_photos_close(FvwPhotos *photos);

#endif
