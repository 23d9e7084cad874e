#include "vocabulary/sample.h"

#include <string.h>

#include "base/arithmetic.h"
#include "base/host.h"
#include "base/random.h"

/* Records are allocated in pieces of about this size, so that growing never copies them. */
#define PIECE_BYTES (1024 * 1024)

/* The sample overshoots its limit by this fraction before it is cut back. */
#define SLACK_DIVISOR 8

size_t
fvw_sample_bytes(size_t record_size)
{
	/* Growing the list of entries may take a second copy of it. */
	size_t bytes = record_size + 2 * sizeof(FvwSampleEntry);

	return bytes + bytes / SLACK_DIVISOR + 1;
}

FvwSample
fvw_sample_begin(size_t record_size, int limit, int track_limit, uint64_t seed)
{
	return (FvwSample){.limit = limit,
		.track_limit = track_limit,
		.record_size = record_size,
		.seed = seed,
		.last_person = UINT64_MAX};
}

static uint64_t
hash_bytes(const uint8_t *bytes, size_t size, uint64_t seed)
{
	uint64_t hash = fvw_mix(seed + size);

	for (size_t start = 0; start < size; start += 8)
	{
		uint64_t piece = 0;

		for (size_t i = start; i < start + 8 && i < size; i++)
			piece = piece << 8 | bytes[i];
		hash = fvw_mix(hash ^ piece);
	}
	return hash;
}

static uint64_t
hash_label(const FvwSample *sample, const char *label, uint64_t otherwise)
{
	if (label == NULL || sample->track_limit == 0)
		return otherwise;
	return hash_bytes((const uint8_t *) label, strlen(label), sample->seed);
}

static int
compare_entries(const void *left, const void *right)
{
	const FvwSampleEntry *a = left;
	const FvwSampleEntry *b = right;

	if (a->person != b->person)
		return a->person < b->person ? -1 : 1;
	if (a->track != b->track)
		return a->track < b->track ? -1 : 1;
	return (a->hash > b->hash) - (a->hash < b->hash);
}

static bool
same_track(const FvwSampleEntry *a, const FvwSampleEntry *b)
{
	return a->person == b->person && a->track == b->track;
}

/* Dropped entries move behind the others, where their records wait to be reused. */
void
fvw_sample_finish(FvwSample *sample)
{
	FvwSampleEntry *entries = sample->entries;
	int kept = 0;
	int kept_of_track = 0;

	if (sample->count == 0)
		return;
	fvw_sort(entries, sample->count, sizeof(FvwSampleEntry), compare_entries);
	for (int i = 0; i < sample->count && kept < sample->limit; i++)
	{
		FvwSampleEntry entry = entries[i];

		if (kept == 0 || !same_track(&entry, &entries[kept - 1]))
			kept_of_track = 0;
		else if (entry.hash == entries[kept - 1].hash || kept_of_track == sample->track_limit)
			continue;
		entries[i] = entries[kept];
		entries[kept++] = entry;
		kept_of_track++;
	}
	sample->count = kept;
	if (kept == sample->limit)
		sample->last_person = entries[kept - 1].person;
}

int
fvw_sample_track_end(const FvwSample *sample, int first)
{
	int end = first + 1;

	while (end < sample->count && same_track(&sample->entries[first], &sample->entries[end]))
		end++;
	return end;
}

static void
make_room(FvwSample *sample)
{
	int most_slots = sample->limit + sample->limit / SLACK_DIVISOR + 1;

	if (sample->slots == most_slots)
	{
		fvw_sample_finish(sample);
		return;
	}

	int added = fvw_clamp(PIECE_BYTES / sample->record_size, 1, most_slots - sample->slots);
	uint8_t *piece = fvw_alloc(added * sample->record_size);

	sample->entries =
		fvw_realloc(sample->entries, (sample->slots + added) * sizeof(FvwSampleEntry));
	for (int i = 0; i < added; i++)
		sample->entries[sample->slots++].record = piece + i * sample->record_size;
}

void
fvw_sample_offer(FvwSample *sample, const uint8_t *record, FvwLabels labels)
{
	FvwSampleEntry entry = {.hash = hash_bytes(record, sample->record_size, sample->seed)};

	entry.track = hash_label(sample, labels.track, entry.hash);
	entry.person = hash_label(sample, labels.person, entry.track);
	if (entry.person > sample->last_person)
		return;
	if (sample->count == sample->slots)
		make_room(sample);
	entry.record = memcpy(sample->entries[sample->count].record, record, sample->record_size);
	sample->entries[sample->count++] = entry;
}
