/*
 * Average-link clustering: two groups join while the mean similarity of their tracks is high
 * enough, the most similar first. The mean cosine between two groups is the dot product of their
 * mean directions, so no matrix of similarities is kept.
 *
 * The joins are found with a nearest-neighbour chain. Start at any group, and go on to its most
 * similar neighbour, and to that one's, until two groups are each other's best; join those. This
 * works because a joined group is never more like a third than the better of its two parts was. For
 * the same reason, a group without a good enough neighbour is final.
 *
 * Two groups can join only if a track of one is similar enough to a track of the other. So one pass
 * over all pairs, in an order that suits the CPU's cache, first divides the tracks into islands
 * that no such pair connects. A chain then looks for neighbours on its own island alone.
 */
#include "metric/grouping.h"

#include <math.h>
#include <string.h>

#include "base/cpu.h"
#include "base/host.h"

/* The length of a direction. Dot products are integers, and so the same on every CPU. */
#define UNIT 32767
#define NONE (-1)

/* The tracks that stay in the cache while all later ones are compared with them, four at a time. */
#define TILE 64

/* There is one for each track. A group is known by its first track, the leader. */
typedef struct Group
{
	int size;
	int next_member; /* a list that starts at the leader */
	int last_member;
	int island; /* an earlier track of its island, or itself; in the end, the first */
	int next_on_island;
	int first_rival; /* in rivals, for this one track */
	int barred_at;   /* the last step in which this group could not be chosen */
	bool is_open;    /* it leads a group that may still join another */
	bool in_chain;
} Group;

/* An entry in the list of the tracks that one track must be kept apart from. */
typedef struct Rival
{
	int track;
	int next;
} Rival;

typedef struct State
{
	int count;
	int values;
	int16_t *means; /* [count][values] */
	Group *groups;
	Rival *rivals;
	int32_t *leaders;
	int step;
} State;

static int16_t *
mean_of(const State *state, int group)
{
	return state->means + (size_t) group * state->values;
}

static void
set_direction(const FvwSignature *signature, int16_t *direction)
{
	for (int region = 0; region < signature->regions; region++)
	{
		const int8_t *values = signature->values + region * signature->dimensions;
		int32_t squares = 0;

		for (int i = 0; i < signature->dimensions; i++)
			squares += values[i] * values[i];

		double scale = squares > 0 ? UNIT / sqrt((double) squares * signature->regions) : 0;

		for (int i = 0; i < signature->dimensions; i++)
			*direction++ = (int16_t) lround(values[i] * scale);
	}
}

static int32_t
dot_product(const int16_t *left, const int16_t *right, int count)
{
	int32_t sum = 0;

	for (int i = 0; i < count; i++)
		sum += left[i] * right[i];
	return sum;
}

static int
island_of(Group *groups, int track)
{
	while (groups[track].island != track)
		track = groups[track].island = groups[groups[track].island].island;
	return track;
}

static void
connect_tracks(Group *groups, int track, int other)
{
	int left = island_of(groups, track), right = island_of(groups, other);

	groups[left > right ? left : right].island = left < right ? left : right;
}

/* The means are padded with zeros to whole tiles, which are like nothing. */
static inline __attribute__((always_inline)) void
compare_with_tile(const State *state, int first, int32_t least)
{
	const int values = state->values;

	for (int other = first; other < state->count; other++)
	{
		const int16_t *mean = mean_of(state, other);

		fvw_check_cancel();
		for (int track = first; track < first + TILE; track += 4)
		{
			const int16_t *a = mean_of(state, track), *b = a + values;
			const int16_t *c = b + values, *d = c + values;
			int32_t sums[4] = {0};

			for (int i = 0; i < values; i++)
			{
				sums[0] += a[i] * mean[i];
				sums[1] += b[i] * mean[i];
				sums[2] += c[i] * mean[i];
				sums[3] += d[i] * mean[i];
			}
			for (int j = 0; j < 4; j++)
				if (sums[j] >= least)
					connect_tracks(state->groups, track + j, other);
		}
	}
}

#ifdef __x86_64__
FVW_TARGET_AVX2 static void
compare_with_tile_avx2(const State *state, int first, int32_t least)
{
	compare_with_tile(state, first, least);
}
#endif

static void
find_islands(State *state, int32_t least)
{
	Group *groups = state->groups;

	for (int first = 0; first < state->count; first += TILE)
#ifdef __x86_64__
		if (fvw_instructions() >= FVW_AVX2)
			compare_with_tile_avx2(state, first, least);
		else
#endif
			compare_with_tile(state, first, least);

	for (int track = state->count - 1; track >= 0; track--)
	{
		int island = groups[track].island = island_of(groups, track);

		if (island != track)
		{
			groups[track].next_on_island = groups[island].next_on_island;
			groups[island].next_on_island = track;
		}
	}
}

/*
 * The most similar group that this one may join, or NONE. The previous group in the chain wins
 * ties, or the chain might never end.
 */
static int
best_neighbour(State *state, int group, int previous, int32_t least)
{
	const int16_t *mean = mean_of(state, group);
	int best = previous;
	int32_t best_score =
		previous == NONE ? least - 1 : dot_product(mean, mean_of(state, previous), state->values);

	state->step++;
	for (int member = group; member != NONE; member = state->groups[member].next_member)
		for (int i = state->groups[member].first_rival; i != NONE; i = state->rivals[i].next)
		{
			fvw_check_cancel();
			state->groups[state->leaders[state->rivals[i].track]].barred_at = state->step;
		}

	for (int other = state->groups[group].island; other != NONE;
		 other = state->groups[other].next_on_island)
	{
		const Group *candidate = &state->groups[other];

		if (!candidate->is_open || candidate->in_chain || candidate->barred_at == state->step)
			continue;

		int32_t score = dot_product(mean, mean_of(state, other), state->values);

		if (score > best_score)
		{
			best = other;
			best_score = score;
		}
	}
	return best;
}

static void
join(State *state, int leader, int other)
{
	Group *kept = &state->groups[leader], *gone = &state->groups[other];
	int16_t *mean = mean_of(state, leader);
	const int16_t *other_mean = mean_of(state, other);

	for (int i = 0; i < state->values; i++)
		mean[i] =
			(int16_t) lround(((double) mean[i] * kept->size + (double) other_mean[i] * gone->size) /
							 (kept->size + gone->size));
	for (int member = other; member != NONE; member = state->groups[member].next_member)
		state->leaders[member] = leader;
	state->groups[kept->last_member].next_member = other;
	kept->last_member = gone->last_member;
	kept->size += gone->size;
	kept->in_chain = false;
	gone->is_open = false;
}

/* Runs until the chain that starts at the group is used up. */
static void
follow_chain(State *state, int *chain, int start, int32_t least)
{
	int length = 0;

	chain[length++] = start;
	while (length > 0)
	{
		int top = chain[length - 1];
		int previous = length > 1 ? chain[length - 2] : NONE;

		fvw_check_cancel();
		state->groups[top].in_chain = true;

		int best = best_neighbour(state, top, previous, least);

		if (best == NONE)
			state->groups[chain[--length]].is_open = false;
		else if (best != previous)
			chain[length++] = best;
		else
		{
			join(state, top < best ? top : best, top < best ? best : top);
			length -= 2;
		}
	}
}

void
fvw_group(const FvwGrouping *job, int32_t *leaders)
{
	if (job->count == 0)
		return;

	State state = {job->count, job->signatures->regions * job->signatures->dimensions,
		.groups = fvw_alloc(job->count * sizeof(Group)),
		.rivals = fvw_alloc(2 * sizeof(Rival) * job->apart_count), .leaders = leaders};
	int *chain = fvw_alloc(job->count * sizeof(int));

	state.means = fvw_alloc((size_t) (job->count + TILE) * state.values * sizeof(int16_t));
	memset(mean_of(&state, job->count), 0, (size_t) TILE * state.values * sizeof(int16_t));
	for (int i = 0; i < job->count; i++)
	{
		fvw_check_cancel();
		set_direction(&job->signatures[i], mean_of(&state, i));
		state.groups[i] = (Group){1, NONE, i, i, NONE, NONE, .is_open = true};
		leaders[i] = i;
	}
	for (int i = 0; i < 2 * job->apart_count; i++)
	{
		const int32_t *pair = job->apart[i / 2];
		Group *own = &state.groups[pair[i % 2]];

		fvw_check_cancel();
		state.rivals[i] = (Rival){pair[1 - i % 2], own->first_rival};
		own->first_rival = i;
	}

	int32_t least = (int32_t) ceil(job->min_similarity * UNIT * UNIT);

	find_islands(&state, least);
	for (int i = 0; i < job->count; i++)
		while (state.groups[i].is_open)
			follow_chain(&state, chain, i, least);

	fvw_free(chain);
	fvw_free(state.means);
	fvw_free(state.rivals);
	fvw_free(state.groups);
}
