/* Tells photos from videos, and says where in a file each photo lies. */
#ifndef FACEVW_FOOTAGE_PHOTO_LIST_H
#define FACEVW_FOOTAGE_PHOTO_LIST_H

#include "base/problem.h"
#include "footage/extent.h"

typedef struct FvwPhotoPlace
{
	const char *format; /* a name from fvw_format_of */
	size_t start;
	size_t size;
	int page;
	int orientation; /* that the file states for a picture which states none, or 0 */
} FvwPhotoPlace;

typedef struct FvwPhotoList
{
	uint8_t *bytes; /* the whole file */
	FvwPhotoPlace *places;
	int count;
	size_t end;         /* of the photos */
	FvwContent between; /* what lies between and after them */

	/* Formats whose pictures are not found by their bytes explain these by their pixels alone. */
	int64_t unparsed_bytes;
} FvwPhotoList;

/* A video gives a count of 0. The list must be freed even after a failure. */
extern bool fvw_list_photos(FvwExtent file, FvwPhotoList *list, FvwProblem *problem);

extern void fvw_photo_list_free(FvwPhotoList *list);

#endif
