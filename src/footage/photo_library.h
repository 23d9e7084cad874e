/* TIFF, WebP, HEIC, AVIF, JPEG 2000 and JPEG XL through libvips, which is started on first use. */
#ifndef FACEVW_FOOTAGE_PHOTO_LIBRARY_H
#define FACEVW_FOOTAGE_PHOTO_LIBRARY_H

#include "image/image.h"

/* A page of a document, a picture of a collection, or all frames of an animation. */
typedef struct FvwPage
{
	int pages; /* in the whole file */
	int frames;
	int64_t pixels;      /* of a frame */
	int64_t plain_bytes; /* that all its frames and its colour profile take without compression */
	const char *format;
	struct _VipsImage *image; /* NOLINT(bugprone-reserved-identifier): libvips chose the name. */
} FvwPage;

/* format is a name from fvw_format_of. */
extern bool fvw_library_reads(const char *format);

/* Reads the header of a page, counted from 0. The bytes must stay until the page is closed. */
extern bool fvw_page_open(FvwPage *page, const char *format, const uint8_t *bytes, size_t size,
	int number, FvwProblem *problem);

/* Upright RGB, as a viewer shows it. An animation's frames must be taken in order. */
extern bool fvw_page_picture(
	const FvwPage *page, int frame, FvwImage *picture, FvwProblem *problem);

/* For how many seconds a frame of an animation is shown. */
extern double fvw_page_delay(const FvwPage *page, int frame);

/* Accepts a zeroed or closed page. */
extern void fvw_page_close(FvwPage *page);

#endif
