/*
 * FFmpeg reads one header, and then stops at the end that it states or misreads what follows. So a
 * file is divided at each header first. A recording that states its size is believed if something
 * sensible lies at that end; it may then hold other files. Otherwise it may have been cut off
 * before the next was appended, and its bytes are searched.
 */
#include "footage/joins.h"

#include <ctype.h>
#include <libavutil/common.h>
#include <libavutil/crc.h>
#include <libavutil/intfloat.h>
#include <libavutil/intreadwrite.h>
#include <string.h>

#include "base/arithmetic.h"

#define CHUNK (256 << 10)

/* Enough to recognise anything that is looked for. */
#define LOOK_AHEAD FVW_TS_PACKET

/* A transport stream's tables come together, within so many bytes. */
#define TABLES_SIZE (8 * FVW_TS_PACKET)

#define ASF_SIZE_OFFSET 40

#define MAGIC(bytes)                                                                               \
	{                                                                                              \
		bytes, sizeof(bytes) - 1                                                                   \
	}

/* A dot stands for any byte but the first. */
static const struct
{
	const char *bytes;
	int length;
} headers[] = {
	MAGIC("\0\0\0.ftyp"),
	MAGIC("RIFF....AVI LIST"),
	MAGIC("\x1a\x45\xdf\xa3.\x42"),                          /* Matroska */
	MAGIC("\x1a\x45\xdf\xa3\1\0\0\0\0\0\0.\x42"),            /* the same, with a long size */
	MAGIC("\x30\x26\xb2\x75\x8e\x66\xcf\x11\xa6\xd9\0\xaa"), /* ASF */
	MAGIC("FLV\1.\0\0\0\x09\0\0\0\0"),
	MAGIC("nut/multimedia container"),
	MAGIC("DKIF\0\0\x20\0"), /* IVF */
	MAGIC("YUV4MPEG2 W"),
};

/* What a search remembers of a transport stream, which has no header but repeats its tables. */
typedef struct Tables
{
	int64_t last_start; /* of the table of programmes */
	int programme;      /* the first that was described, or 0 */
	int first_stream;   /* its kind and its number */
} Tables;

static bool
is_header(const uint8_t *bytes)
{
	for (int i = 0; i < FVW_LENGTH(headers); i++)
	{
		int same = 0;

		while (same < headers[i].length &&
			   (headers[i].bytes[same] == '.' || (uint8_t) headers[i].bytes[same] == bytes[same]))
			same++;
		/* Matroska's signature is short, so its name must follow too. */
		if (same == headers[i].length)
			return bytes[0] != 0x1a || memmem(bytes, 64, "\x42\x82", 2) != NULL;
	}
	return false;
}

/* Whether a packet describes the programme with another codec or stream than before. */
static bool
changes_programme(Tables *tables, const uint8_t *packet, int64_t offset)
{
	const uint8_t *section = packet + 5;

	if (packet[0] != 0x47 || (packet[1] & 0xc0) != 0x40 || (packet[3] & 0xf0) != 0x10 ||
		packet[4] != 0 || (section[0] != 0 && section[0] != 2))
		return false;

	int length = 3 + (AV_RB16(section + 1) & 0xfff);

	if (length > FVW_TS_PACKET - 5 ||
		av_crc(av_crc_get_table(AV_CRC_32_IEEE), UINT32_MAX, section, length) != 0)
		return false;
	if (section[0] == 0)
	{
		tables->last_start = offset;
		return false;
	}

	int streams = 12 + (AV_RB16(section + 10) & 0xfff);

	if (streams + 3 > length)
		return false;
	if (tables->programme == 0)
		*tables = (Tables){tables->last_start, AV_RB16(section + 3), AV_RB24(section + streams)};
	return tables->programme == AV_RB16(section + 3) &&
		   tables->first_stream != AV_RB24(section + streams);
}

/* tables is NULL if only headers count. */
static int64_t
find_start(FvwExtent extent, int64_t from, Tables *tables)
{
	static uint8_t bytes[CHUNK + LOOK_AHEAD];
	bool may_start[UINT8_MAX + 1] = {[0x47] = tables != NULL};

	for (int i = 0; i < FVW_LENGTH(headers); i++)
		may_start[(uint8_t) headers[i].bytes[0]] = true;
	for (; from < extent.size; from += CHUNK)
	{
		size_t got = fvw_extent_read(extent, from, bytes, sizeof(bytes));

		memset(bytes + got, 0, FFMIN(sizeof(bytes) - got, LOOK_AHEAD));
		for (size_t i = 0; i < FFMIN(got, CHUNK); i++)
		{
			int64_t offset = from + (int64_t) i;

			/* Zeros are common, and only MP4's header starts with one. */
			if (!may_start[bytes[i]] || (bytes[i] == 0 && bytes[i + 4] != 'f'))
				continue;
			if (is_header(bytes + i))
				return offset;
			if (tables != NULL && changes_programme(tables, bytes + i, offset))
				return tables->last_start > 0 && offset - tables->last_start <= TABLES_SIZE
						   ? tables->last_start
						   : offset;
		}
	}
	return extent.size;
}

int64_t
fvw_find_header(FvwExtent extent, int64_t from)
{
	return find_start(extent, from, NULL);
}

int64_t
fvw_box_size(FvwExtent extent, int64_t offset, char type[5])
{
	uint8_t head[16] = {0};

	fvw_extent_read(extent, offset, head, sizeof(head));
	for (int i = 0; i < 4; i++)
		if (!isalnum(type[i] = (char) head[4 + i]) && type[i] != ' ')
			return 0;
	type[4] = '\0';

	uint64_t size = AV_RB32(head) == 1 ? AV_RB64(head + 8) : AV_RB32(head);

	return size >= 8 && size < INT64_MAX / 2 ? (int64_t) size : 0;
}

/* These give the size that a recording states, or 0. */
static int64_t
size_of_boxes(FvwExtent extent)
{
	char type[5];
	int64_t end = 0, size;

	while ((size = fvw_box_size(extent, end, type)) > 0 && (end == 0 || strcmp(type, "ftyp") != 0))
	{
		if (size > extent.size - end)
			return strcmp(type, "mdat") == 0 || strcmp(type, "moov") == 0 ? 0 : end;
		end += size;
	}
	return end;
}

static int64_t
size_of_riff(FvwExtent extent)
{
	uint8_t head[12];
	int64_t end = 0;

	while (fvw_extent_read(extent, end, head, sizeof(head)) == sizeof(head) &&
		   memcmp(head, "RIFF", 4) == 0 && (end == 0 || memcmp(head + 8, "AVIX", 4) == 0))
	{
		/* A writer that was killed, or could not go back, leaves a placeholder. */
		if (AV_RL32(head + 4) == 0 || AV_RL32(head + 4) == UINT32_MAX)
			return 0;
		end += 8 + FFALIGN((int64_t) AV_RL32(head + 4), 2);
	}
	return end;
}

/* Two elements, each a name of four bytes and a size whose first set bit gives its length. */
static int64_t
size_of_matroska(FvwExtent extent)
{
	uint8_t head[12];
	int64_t end = 0;

	for (int element = 0; element < 2; element++)
	{
		if (fvw_extent_read(extent, end, head, sizeof(head)) < sizeof(head) || head[4] == 0)
			return 0;

		int length = 8 - av_log2(head[4]);
		int64_t size = (int64_t) (AV_RB64(head + 4) << length >> (64 - 7 * length));

		/* All ones stand for a size that is not known. */
		if (size == (INT64_C(1) << 7 * length) - 1)
			return 0;
		end += 4 + length + size;
	}
	return end;
}

/* The size stands in the header's object of file properties. A live stream gives 0. */
static int64_t
size_of_asf(FvwExtent extent)
{
	uint8_t head[4096];
	size_t got = fvw_extent_read(extent, 0, head, sizeof(head));
	const uint8_t *properties = memmem(head, got, "\xa1\xdc\xab\x8c\x47\xa9\xcf\x11", 8);

	if (properties == NULL || properties + ASF_SIZE_OFFSET + 8 > head + got)
		return 0;
	return (int64_t) (AV_RL64(properties + ASF_SIZE_OFFSET) & (INT64_MAX / 2));
}

/* FLV's metadata may state the size, as a floating-point number. */
static int64_t
size_of_flv(FvwExtent extent)
{
	static const char name[] = "\0\010filesize";
	uint8_t head[4096];
	size_t got = fvw_extent_read(extent, 0, head, sizeof(head));
	const uint8_t *found = memmem(head, got, name, sizeof(name));
	double size = found == NULL || found + sizeof(name) + 8 > head + got
					  ? 0
					  : av_int2double(AV_RB64(found + sizeof(name)));

	return size > 0 && size < 0x1p60 ? (int64_t) size : 0;
}

static int64_t
stated_size(FvwExtent extent)
{
	uint8_t head[8] = {0};

	fvw_extent_read(extent, 0, head, sizeof(head));
	if (memcmp(head + 4, "ftyp", 4) == 0)
		return size_of_boxes(extent);
	if (memcmp(head, "\x1a\x45\xdf\xa3", 4) == 0)
		return size_of_matroska(extent);
	if (memcmp(head, "\x30\x26\xb2\x75", 4) == 0)
		return size_of_asf(extent);
	return memcmp(head, "FLV", 3) == 0 ? size_of_flv(extent) : size_of_riff(extent);
}

/* An odd number of bytes may lack its padding. */
bool
fvw_is_cut_short(FvwExtent extent)
{
	return stated_size(extent) > extent.size + 1;
}

/* Whether a recording without a header starts here: a stream of packets, or of pictures. */
static bool
is_stream_start(const uint8_t *bytes)
{
	return (bytes[0] == 0x47 && bytes[FVW_TS_PACKET] == 0x47) || AV_RB24(bytes) == 0xffd8ff ||
		   AV_RB32(bytes) == 0x1ba || memcmp(bytes, "OggS", 4) == 0 ||
		   (AV_RB32(bytes) == 1 && (bytes[4] & 0x80) == 0 && bytes[4] != 0);
}

int64_t
fvw_first_recording_size(FvwExtent extent)
{
	int64_t stated = stated_size(extent);
	uint8_t next[LOOK_AHEAD + 1] = {0};

	fvw_extent_read(extent, stated, next, sizeof(next));
	if (stated == extent.size || (stated > 0 && is_header(next)))
		return stated;

	int64_t found = find_start(extent, 1, &(Tables){0});

	if (stated > 0 && stated < found && is_stream_start(next))
		return stated;

	/* FFmpeg refuses a whole MP4 that is cut off in a fragment's index, so that is left out. */
	FvwExtent first = fvw_extent_part(extent, 0, found);
	int64_t whole = stated_size(first);
	char type[5];

	return whole > 0 && fvw_box_size(first, whole, type) > 0 && strcmp(type, "moof") == 0 ? whole
																						  : found;
}
