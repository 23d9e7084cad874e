/* A stretch of an open file, and what its bytes look like when nothing says what they are. */
#ifndef FACEVW_FOOTAGE_EXTENT_H
#define FACEVW_FOOTAGE_EXTENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct FvwExtent
{
	int descriptor;
	int64_t start;
	int64_t size;
} FvwExtent;

/* Offsets count from the extent's start. Returns the number of bytes read, or 0 after an error. */
extern size_t fvw_extent_read(FvwExtent extent, int64_t offset, void *bytes, size_t size);

/* The bytes from one offset up to another, as far as the extent has them. */
extern FvwExtent fvw_extent_part(FvwExtent extent, int64_t from, int64_t to);

/* A sum over any number of stretches. It starts zeroed. */
typedef struct FvwContent
{
	int64_t compressed; /* bytes that look like compressed data, unlike text, tables and padding */
	int64_t varied;     /* bytes that are not padding */
	int64_t zeros;      /* bytes in long runs of zeros */
} FvwContent;

extern void fvw_add_content(FvwContent *content, const uint8_t *bytes, size_t size);
extern FvwContent fvw_content_of(FvwExtent extent);

/*
 * Whether bytes that nothing has claimed could hold a picture. A container's own tables and
 * attachments lie among such bytes, and expected says how large they may be.
 */
extern bool fvw_may_hold_picture(FvwContent content, int64_t expected);

#endif
