#include "base/bytes.h"

#include <string.h>

#include "base/arithmetic.h"
#include "base/host.h"

void
fvw_write_reserve(FvwWriter *writer, size_t size)
{
	if (writer->bytes != NULL && writer->capacity - writer->size >= size)
		return;
	writer->capacity = fvw_max(writer->size + size, 2 * writer->capacity);
	writer->bytes = fvw_realloc(writer->bytes, writer->capacity);
}

void
fvw_write_bytes(FvwWriter *writer, const void *bytes, size_t size)
{
	fvw_write_reserve(writer, size);
	memcpy(writer->bytes + writer->size, bytes, size);
	writer->size += size;
}

void
fvw_write_integer(FvwWriter *writer, int32_t value)
{
	uint32_t bits = value;
	uint8_t bytes[] = {bits, bits >> 8, bits >> 16, bits >> 24};

	fvw_write_bytes(writer, bytes, sizeof(bytes));
}

static FvwProblemKind
kind_of_fault(const FvwReader *reader)
{
	return reader->from_user ? FVW_BAD_DATA : FVW_CORRUPT;
}

static const char *
hint_for_fault(const FvwReader *reader)
{
	return reader->from_user ? "A client may have cut it short. Compute it again."
							 : "Restore it from a backup.";
}

const uint8_t *
fvw_read_bytes(FvwReader *reader, size_t size)
{
	const uint8_t *bytes = reader->next;

	if (size > reader->remaining)
		fvw_fail(kind_of_fault(reader), hint_for_fault(reader), "%s is damaged: it ends early",
			reader->subject);
	reader->next += size;
	reader->remaining -= size;
	return bytes;
}

int32_t
fvw_read_integer(FvwReader *reader, int32_t least, int32_t most)
{
	const uint8_t *bytes = fvw_read_bytes(reader, 4);
	int32_t value =
		(int32_t) (bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t) bytes[3] << 24);

	if (value < least || value > most)
		fvw_fail(kind_of_fault(reader), hint_for_fault(reader),
			"%s is damaged: it holds %d where %d to %d belongs", reader->subject, value, least,
			most);
	return value;
}

void
fvw_read_end(const FvwReader *reader)
{
	if (reader->remaining > 0)
		fvw_fail(kind_of_fault(reader), hint_for_fault(reader),
			"%s is damaged: it has %zu bytes too many", reader->subject, reader->remaining);
}

int
fvw_read_version(FvwReader *reader, int latest)
{
	int version = fvw_read_integer(reader, 1, UINT8_MAX);

	if (version > latest)
		fvw_refuse_later_format(reader);
	return version;
}

void
fvw_refuse_later_format(const FvwReader *reader)
{
	fvw_fail(FVW_UNSUPPORTED, "Upgrade facevw.", "%s was made by a later release of facevw",
		reader->subject);
}
