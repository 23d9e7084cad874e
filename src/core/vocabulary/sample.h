/*
 * A random sample of training records, in bounded memory.
 *
 * It keeps the records whose seeded hashes are lowest. So the sample, and its order, depend on
 * which records were offered but not on their order or on repeats: no query plan can change it.
 */
#ifndef FACEVW_VOCABULARY_SAMPLE_H
#define FACEVW_VOCABULARY_SAMPLE_H

#include <stddef.h>
#include <stdint.h>

/*
 * Either may be NULL. A frame without a track counts as a track of its own, and a track without a
 * person as a person of its own.
 */
typedef struct FvwLabels
{
	const char *person;
	const char *track;
} FvwLabels;

typedef struct FvwSampleEntry
{
	uint64_t person;
	uint64_t track;
	uint64_t hash;
	uint8_t *record;
} FvwSampleEntry;

typedef struct FvwSample
{
	FvwSampleEntry *entries;
	int count;
	int limit;
	int track_limit;
	size_t record_size;
	uint64_t seed;

	int slots; /* entries that own a record's worth of memory; at least count */
	uint64_t last_person;
} FvwSample;

/* The memory that a sample takes for each record of its limit. */
extern size_t fvw_sample_bytes(size_t record_size);

/*
 * With a track_limit, the sample keeps or drops people as a whole, and holds at most that many
 * records of each track. With 0, it ignores the labels.
 */
extern FvwSample fvw_sample_begin(size_t record_size, int limit, int track_limit, uint64_t seed);
extern void fvw_sample_offer(FvwSample *sample, const uint8_t *record, FvwLabels labels);

/* After this, entries holds count distinct records in random order, grouped by person and track. */
extern void fvw_sample_finish(FvwSample *sample);

/* The index just past the last record of the track that starts at first. */
extern int fvw_sample_track_end(const FvwSample *sample, int first);

#endif
