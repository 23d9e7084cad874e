/*
 * In an MP4, a frame of H.264 or HEVC is a run of slices, each after its length in four bytes.
 * Sound may lie between frames, so each is searched for.
 */
#include "footage/salvage.h"

#include <libavutil/intreadwrite.h>

#include "footage/joins.h"

#define LENGTH_BYTES 4

/* The length, the unit's header, and the bit that says whether a frame starts. */
#define HEAD_BYTES 7

/* Sound can look like a slice, which would swallow true ones. A bound on the size makes it rare. */
#define LEAST_BOUND (256 << 10)
#define MOST_FRAME_BYTES (64 << 20)

typedef enum Slice
{
	NO_SLICE,
	FIRST_SLICE,
	LATER_SLICE
} Slice;

static Slice
slice_at(const FvwSalvage *salvage, enum AVCodecID codec, const uint8_t *head)
{
	const uint8_t *unit = head + LENGTH_BYTES;
	bool is_h264 = codec == AV_CODEC_ID_H264;
	int type = is_h264 ? unit[0] & 0x9f : unit[0] >> 1;
	bool is_slice = is_h264 ? type == 1 || type == 5
							: (type <= 9 || (type >= 16 && type <= 21)) && (unit[0] & 1) == 0 &&
								  unit[1] >= 1 && unit[1] <= 7;

	if (!is_slice || AV_RB32(head) < HEAD_BYTES - LENGTH_BYTES ||
		AV_RB32(head) > salvage->largest_slice)
		return NO_SLICE;
	return (unit[is_h264 ? 1 : 2] & 0x80) != 0 ? FIRST_SLICE : LATER_SLICE;
}

static int64_t
bound_on_slices(AVStream *stream)
{
	const AVIndexEntry *entry;
	int64_t bound = LEAST_BOUND;

	for (int n = 0; (entry = avformat_index_get_entry(stream, n)) != NULL; n++)
		bound = FFMAX(bound, 4 * (int64_t) entry->size);
	return FFMIN(bound, MOST_FRAME_BYTES);
}

/* Frames lie in boxes of the type mdat, or after the last box if its size was never brought up to
 * date. */
static bool
move_into_data(FvwSalvage *salvage, FvwExtent extent)
{
	char type[5];

	while (salvage->position + HEAD_BYTES > salvage->box_end && salvage->box_end < extent.size)
	{
		int64_t start = salvage->box_end, size = fvw_box_size(extent, start, type);
		bool is_data = size == 0 || strcmp(type, "mdat") == 0;

		salvage->box_end = size == 0 ? extent.size : FFMIN(start + size, extent.size);
		salvage->position = FFMAX(salvage->position, is_data ? start : salvage->box_end);
	}
	return salvage->position + HEAD_BYTES <= salvage->box_end;
}

static bool
move_to_frame(FvwSalvage *salvage, FvwExtent extent, enum AVCodecID codec)
{
	uint8_t bytes[4096];

	while (move_into_data(salvage, extent))
	{
		size_t got = fvw_extent_read(
			fvw_extent_part(extent, 0, salvage->box_end), salvage->position, bytes, sizeof(bytes));

		if (got < HEAD_BYTES)
			break;
		for (size_t i = 0; i + HEAD_BYTES <= got; i++, salvage->position++)
			if (slice_at(salvage, codec, bytes + i) == FIRST_SLICE &&
				salvage->position + LENGTH_BYTES + AV_RB32(bytes + i) <= salvage->box_end)
				return true;
	}
	return false;
}

bool
fvw_salvage_packet(FvwSalvage *salvage, const FvwContainer *container, AVStream *stream,
	int64_t from, AVPacket *packet)
{
	enum AVCodecID codec = stream->codecpar->codec_id;
	const AVStream *other = fvw_container_video(container, 2);
	uint8_t head[HEAD_BYTES];

	/* Nothing tells the frames of two streams apart. */
	if (!fvw_container_is(container, "mov") || (other != NULL && !fvw_is_cover(other)) ||
		(codec != AV_CODEC_ID_H264 && codec != AV_CODEC_ID_HEVC))
		return false;
	if (salvage->largest_slice == 0)
		*salvage = (FvwSalvage){from, 0, bound_on_slices(stream)};
	if (!move_to_frame(salvage, container->extent, codec))
		return false;

	int64_t start = salvage->position;

	while (
		salvage->position - start < MOST_FRAME_BYTES &&
		fvw_extent_read(container->extent, salvage->position, head, HEAD_BYTES) == HEAD_BYTES &&
		slice_at(salvage, codec, head) == (salvage->position == start ? FIRST_SLICE : LATER_SLICE))
		salvage->position += LENGTH_BYTES + AV_RB32(head);
	if (salvage->position == start || av_new_packet(packet, (int) (salvage->position - start)) < 0)
		return false;
	av_shrink_packet(
		packet, (int) fvw_extent_read(container->extent, start, packet->data, packet->size));
	packet->stream_index = stream->index;
	packet->flags = AV_PKT_FLAG_CORRUPT;
	return packet->size > 0;
}
