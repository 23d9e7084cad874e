/* Writing and reading stored formats: little-endian, and never past the end. */
#ifndef FACEVW_BASE_BYTES_H
#define FACEVW_BASE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts zeroed. */
typedef struct FvwWriter
{
	uint8_t *bytes;
	size_t size;
	size_t capacity;
} FvwWriter;

typedef struct FvwReader
{
	const uint8_t *next;
	size_t remaining;
	const char *subject; /* what the bytes are, for errors */
	bool from_user;      /* bad bytes are then a fault of the input, and not of storage */
} FvwReader;

/* Makes room for so many more bytes at once, so that a large value is not grown by doubling. */
extern void fvw_write_reserve(FvwWriter *writer, size_t size);
extern void fvw_write_bytes(FvwWriter *writer, const void *bytes, size_t size);
extern void fvw_write_integer(FvwWriter *writer, int32_t value);

/* These raise an error if the bytes run out, are left over, or give a value out of range. */
extern const uint8_t *fvw_read_bytes(FvwReader *reader, size_t size);
extern int32_t fvw_read_integer(FvwReader *reader, int32_t least, int32_t most);
extern void fvw_read_end(const FvwReader *reader);

/* Reads a format's version, and tells a later one from damage. */
extern int fvw_read_version(FvwReader *reader, int latest);
extern void fvw_refuse_later_format(const FvwReader *reader) __attribute__((noreturn));

#endif
