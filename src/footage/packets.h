/* The packets of one video stream in order, each marked if data was lost at it. */
#ifndef FACEVW_FOOTAGE_PACKETS_H
#define FACEVW_FOOTAGE_PACKETS_H

#include "footage/container.h"
#include "footage/salvage.h"

/* How far one can look ahead. That covers a Matroska cluster, whose frames share a stamp. */
#define FVW_MOST_PACKETS_AHEAD 512

/* A flag of packets beside AV_PKT_FLAG_CORRUPT: this one is whole, but data before it was lost. */
#define FVW_PACKET_FOLLOWS_LOSS 0x40000000

/* Set container and number, and zero the rest. */
typedef struct FvwPackets
{
	FvwContainer *container;
	int number;       /* of the stream, as fvw_container_video takes it */
	AVStream *stream; /* NULL until its first packet has been read */

	/* Of the packets of all streams so far. */
	long count;
	int64_t first_position;
	int64_t end_position;
	double end_stamp;      /* the latest, in seconds */
	int64_t unknown_bytes; /* in streams of no known kind */
	bool has_sought;
	bool ends_badly; /* there is damage after the stream's last packet */

	/* The rest is private. */
	AVPacket *ahead[FVW_MOST_PACKETS_AHEAD];
	int first_ahead;
	int ahead_count;
	int64_t ahead_bytes;
	bool is_at_end;
	bool is_out_of_order; /* the demuxer follows an index back and forth */
	int64_t last_position;
	double last_stamp;
	double last_step;
	FvwExtent skipped; /* the most that the demuxer passed over since the stream's last packet */
	int index_entry;
	int64_t index_shift;
	FvwSalvage salvage;
} FvwPackets;

/* The next packet, or a later one. NULL at the end, or too far ahead. */
extern AVPacket *fvw_packets_peek(FvwPackets *packets, int ahead);

/* Passes the next packet, which must have been peeked at. */
extern void fvw_packets_drop(FvwPackets *packets);

/* When a packet is shown, in seconds, or NAN. */
extern double fvw_packet_stamp(const FvwPackets *packets, const AVPacket *packet);

/*
 * Moves to a key frame so early that all frames from a stamp on decode as they do when read from
 * the start. Returns false if there is none, and the container must then be opened again.
 */
extern bool fvw_packets_seek(FvwPackets *packets, double stamp);

extern void fvw_packets_free(FvwPackets *packets);

#endif
