/* Tells from its first bytes what a value holds. */
#ifndef FACEVW_IMAGE_FORMAT_H
#define FACEVW_IMAGE_FORMAT_H

#include <stddef.h>
#include <stdint.h>

#include "base/problem.h"

typedef struct FvwFormat
{
	const char *name;    /* NULL if the bytes are of no known format */
	const char *refusal; /* why they cannot be decoded; NULL for PNG and JPEG */
	const char *hint;
	FvwProblemKind kind;
} FvwFormat;

extern FvwFormat fvw_format_of(const uint8_t *bytes, size_t size);

#endif
