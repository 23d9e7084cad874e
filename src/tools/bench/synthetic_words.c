/*
 * Synthetic tracks and probes for the search benchmark, and the plain loop that is its limit.
 *
 *   synthetic-words tracks TRACKS         rows (id, camera, camera again, words) as binary COPY
 *   synthetic-words probes DRAWS COUNT    one array a line
 *   synthetic-words loop TRACKS COUNT     reads so many such lines; then, for each further line
 * with a probe's number, prints its time and best ranks
 *
 * There are 16 regions of 32,768 words, whose frequencies follow Zipf's law with exponent 0.5. A
 * person has five tracks, and a pool of 600 words from which tracks and probes take 30 % of theirs.
 */
#include <arpa/inet.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/host.h"
#include "base/random.h"
#include "base/word.h"

#define TAG (-1)
#define REGIONS 16
#define REGION_WORDS 32768
#define VOCABULARY (REGIONS * REGION_WORDS)
#define TRACKS_PER_PERSON 5
#define POOL_WORDS 600
#define POOL_PERCENT 30
#define CAMERAS 1000
#define PROBED_PEOPLE 2000

/* Track lengths are log-normal, with a mean of about 292 words. */
#define MEDIAN_DRAWS 241
#define DRAWS_SIGMA 0.65
#define MAX_DRAWS 2600

#define TOP 10
#define SCAN_RUN 64
#define INT4_OID 23

/* Words are numbered from 0 to VOCABULARY - 1 here. */
typedef struct WordSet
{
	int count;
	int words[MAX_DRAWS];
} WordSet;

typedef struct PostingList
{
	uint32_t *tracks;
	size_t count;
	size_t capacity;
} PostingList;

static int
draw_word(FvwRandom *random)
{
	double uniform = fvw_random_between(random, 0, 1);
	int rarity = (int) (uniform * uniform * REGION_WORDS);

	/* An odd factor scatters the common words, as k-means does not sort its centres. */
	return (int) fvw_random_below(random, REGIONS) * REGION_WORDS + rarity * 12345 % REGION_WORDS;
}

static int
compare_words(const void *left, const void *right)
{
	return *(const int *) left - *(const int *) right;
}

static void
draw_set(FvwRandom *random, uint64_t person, int draws, WordSet *set)
{
	for (int i = 0; i < draws; i++)
	{
		FvwRandom pool = {fvw_mix(~(person * POOL_WORDS + fvw_random_below(random, POOL_WORDS)))};

		set->words[i] = draw_word(fvw_random_below(random, 100) < POOL_PERCENT ? &pool : random);
	}
	qsort(set->words, draws, sizeof(int), compare_words);
	set->count = 0;
	for (int i = 0; i < draws; i++)
	{
		if (set->count == 0 || set->words[i] != set->words[set->count - 1])
			set->words[set->count++] = set->words[i];
	}
}

static void
draw_track(uint32_t track, WordSet *set)
{
	FvwRandom random = {fvw_mix(track)};
	double radius = sqrt(-2 * log(1 - fvw_random_between(&random, 0, 1)));
	double normal = radius * cos(fvw_random_between(&random, 0, 2 * M_PI));

	draw_set(&random, track / TRACKS_PER_PERSON,
		(int) fmin(MEDIAN_DRAWS * exp(DRAWS_SIGMA * normal), MAX_DRAWS), set);
}

static int32_t
stored_word(int word)
{
	return fvw_word(word / REGION_WORDS, word % REGION_WORDS);
}

static void
put_integers(const int32_t *values, int count)
{
	for (int i = 0; i < count; i++)
	{
		uint32_t value = htonl(values[i]);

		fwrite_unlocked(&value, sizeof(value), 1, stdout);
	}
}

static void
write_tracks(uint32_t tracks)
{
	WordSet set;

	fwrite("PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0", 19, 1, stdout);
	for (uint32_t track = 0; track < tracks; track++)
	{
		int32_t camera = (int32_t) (fvw_mix(~(uint64_t) track << 32) % CAMERAS);

		draw_track(track, &set);
		fwrite("\0\4", 2, 1, stdout);
		put_integers((int32_t[]){4, track, 4, camera, 4, camera}, 6);
		put_integers((int32_t[]){28 + 8 * set.count, 1, 0, INT4_OID, set.count + 1, 1, 4, TAG}, 8);
		for (int i = 0; i < set.count; i++)
			put_integers((int32_t[]){4, stored_word(set.words[i])}, 2);
	}
	fwrite("\377\377", 2, 1, stdout);
}

static void
write_probes(int draws, int count)
{
	FvwRandom random = {draws};
	WordSet set;

	for (int probe = 0; probe < count; probe++)
	{
		draw_set(&random, fvw_random_below(&random, PROBED_PEOPLE), draws, &set);
		printf("{%d", TAG);
		for (int i = 0; i < set.count; i++)
			printf(",%d", stored_word(set.words[i]));
		puts("}");
	}
}

static WordSet *
read_probes(int count)
{
	WordSet *probes = fvw_alloc_zero(sizeof(WordSet) * count);
	char *line = NULL;
	size_t size;

	for (WordSet *set = probes; set < probes + count && getline(&line, &size, stdin) > 0; set++)
	{
		for (char *at = strchr(line, ','); at && set->count < MAX_DRAWS; at = strchr(at + 1, ','))
		{
			int32_t word = (int32_t) strtol(at + 1, NULL, 10);

			set->words[set->count++] = fvw_word_region(word) * REGION_WORDS + word % REGION_WORDS;
		}
	}
	free(line);
	return probes;
}

/* Only the probes' words get a list. */
static PostingList *
invert(uint32_t tracks, const WordSet *probes, int probe_count)
{
	PostingList *lists = fvw_alloc_zero(sizeof(PostingList) * VOCABULARY);
	WordSet set;

	for (const WordSet *probe = probes; probe < probes + probe_count; probe++)
	{
		for (int i = 0; i < probe->count; i++)
			lists[probe->words[i]].capacity = 1;
	}
	for (uint32_t track = 0; track < tracks; track++)
	{
		draw_track(track, &set);
		for (int i = 0; i < set.count; i++)
		{
			PostingList *list = &lists[set.words[i]];

			if (list->capacity == 0)
				continue;
			if (list->count + 1 == list->capacity)
				list->tracks = fvw_realloc(list->tracks, sizeof(uint32_t) * (list->capacity *= 2));
			list->tracks[list->count++] = track;
		}
	}
	return lists;
}

/* The counters are a whole number of runs, zero before and after. */
static void
search(const PostingList *lists, const WordSet *probe, int16_t *counters, size_t size, int *best)
{
	for (int i = 0; i < probe->count; i++)
	{
		const PostingList *list = &lists[probe->words[i]];

		for (size_t posting = 0; posting < list->count; posting++)
			counters[list->tracks[posting]]++;
	}

	memset(best, 0, sizeof(int) * TOP);
	for (const int16_t *run = counters; run < counters + size; run += SCAN_RUN)
	{
		int16_t highest = 0;

		for (int i = 0; i < SCAN_RUN; i++)
			highest = run[i] > highest ? run[i] : highest;
		for (int i = 0; highest > best[TOP - 1] && i < SCAN_RUN; i++)
		{
			int place = TOP;

			for (; place > 0 && run[i] > best[place - 1]; place--)
			{
				if (place < TOP)
					best[place] = best[place - 1];
			}
			if (place < TOP)
				best[place] = run[i];
		}
	}
	memset(counters, 0, sizeof(int16_t) * size);
}

static double
milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static void
time_loop(uint32_t tracks, int probe_count)
{
	WordSet *probes = read_probes(probe_count);
	PostingList *lists = invert(tracks, probes, probe_count);
	size_t size = (tracks / SCAN_RUN + 1) * SCAN_RUN;
	int16_t *counters = fvw_alloc_zero(sizeof(int16_t) * size);
	int best[TOP];
	char line[32];

	while (fgets(line, sizeof(line), stdin) != NULL)
	{
		unsigned long probe = strtoul(line, NULL, 10) % probe_count;
		double start = milliseconds();

		search(lists, &probes[probe], counters, size, best);
		printf("%f", milliseconds() - start);
		for (int place = 0; place < TOP; place++)
			printf(" %d", best[place]);
		putchar('\n');
		fflush(stdout);
	}
}

int
main(int argc, char **argv)
{
	long number = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
	int count = argc == 4 ? (int) strtol(argv[3], NULL, 10) : 0;

	if (argc == 3 && strcmp(argv[1], "tracks") == 0)
		write_tracks(number);
	else if (count > 0 && strcmp(argv[1], "probes") == 0 && number > 0 && number <= MAX_DRAWS)
		write_probes((int) number, count);
	else if (count > 0 && strcmp(argv[1], "loop") == 0)
		time_loop(number, count);
	else
	{
		fputs("usage: synthetic-words tracks TRACKS | probes DRAWS COUNT | loop TRACKS COUNT\n",
			stderr);
		return 2;
	}
	return fflush(stdout) != 0;
}
