#include "vocabulary/kmeans.h"

#include <string.h>

#include "base/arithmetic.h"
#include "base/host.h"
#include "base/random.h"
#include "vocabulary/vectors.h"

#define MAX_ROUNDS 25

/* A round that lowers the error by less than this fraction is the last. */
#define LEAST_GAIN_DIVISOR 1000

typedef struct Clusters
{
	const FvwKmeans *job;
	int count;
	uint8_t *centres;
	uint32_t *sums;      /* [count][dimensions] */
	int32_t *members;    /* [count] */
	FvwNearest *nearest; /* for each point */
	FvwRandom random;
} Clusters;

size_t
fvw_kmeans_centre_bytes(int dimensions)
{
	/* Its sums and member count, and its packed copy with the norm. */
	return (dimensions + 1) * sizeof(uint32_t) + dimensions + sizeof(int32_t);
}

static void
move_centre_to_point(Clusters *clusters, size_t centre, size_t point)
{
	int dimensions = clusters->job->dimensions;

	fvw_check_cancel();
	memcpy(clusters->centres + centre * dimensions, clusters->job->points + point * dimensions,
		dimensions);
}

/* Selection sampling: every set of points is as likely as any other. */
static void
choose_first_centres(Clusters *clusters)
{
	int points = clusters->job->count;

	for (int point = 0, chosen = 0; chosen < clusters->count; point++)
		if (fvw_random_below(&clusters->random, points - point) < clusters->count - chosen)
			move_centre_to_point(clusters, chosen++, point);
}

/* Returns the sum of the squared distances. */
static int64_t
assign_points(Clusters *clusters)
{
	const FvwKmeans *job = clusters->job;
	FvwVectors table = fvw_vectors_pack(clusters->centres, clusters->count, job->dimensions);
	int64_t error = 0;

	fvw_vectors_nearest(&table, job->points, job->dimensions, job->count, clusters->nearest);
	fvw_vectors_free(&table);
	for (int point = 0; point < job->count; point++)
		error += clusters->nearest[point].distance;
	return error;
}

/* Moves each centre to the mean of its points, and returns the number that have none. */
static int
move_centres(Clusters *clusters)
{
	const FvwKmeans *job = clusters->job;
	size_t dimensions = job->dimensions;
	int empty = 0;

	for (int centre = 0; centre < clusters->count; centre++)
	{
		fvw_check_cancel();
		clusters->members[centre] = 0;
		memset(clusters->sums + centre * dimensions, 0, dimensions * sizeof(uint32_t));
	}
	for (int point = 0; point < job->count; point++)
	{
		int centre = clusters->nearest[point].index;
		uint32_t *restrict sums = clusters->sums + centre * dimensions;
		const uint8_t *values = job->points + point * dimensions;

		fvw_check_cancel();
		clusters->members[centre]++;
		for (size_t i = 0; i < dimensions; i++)
			sums[i] += values[i];
	}

	for (int centre = 0; centre < clusters->count; centre++)
	{
		uint32_t members = clusters->members[centre];

		fvw_check_cancel();
		if (members == 0)
			empty++;
		else
			for (size_t i = centre * dimensions; i < (centre + 1) * dimensions; i++)
				clusters->centres[i] = (clusters->sums[i] + members / 2) / members;
	}
	return empty;
}

/* Puts empty centres on points, each drawn with a chance in proportion to its error. */
static void
revive_empty_centres(Clusters *clusters, int empty, int64_t error)
{
	int64_t step = fvw_max(error / empty, 1);
	int64_t until_next = (int64_t) (fvw_random_bits(&clusters->random) % step);
	int centre = 0;

	for (int point = 0; point < clusters->job->count && empty > 0; point++)
	{
		until_next -= clusters->nearest[point].distance;
		if (until_next >= 0 || clusters->nearest[point].distance == 0)
			continue;
		while (clusters->members[centre] > 0)
			centre++;
		move_centre_to_point(clusters, centre++, point);
		until_next += step;
		empty--;
	}
}

static int
drop_empty_centres(Clusters *clusters)
{
	size_t dimensions = clusters->job->dimensions;
	int kept = 0;

	for (int centre = 0; centre < clusters->count; centre++)
		if (clusters->members[centre] > 0)
			memmove(clusters->centres + kept++ * dimensions,
				clusters->centres + centre * dimensions, dimensions);
	return kept;
}

int
fvw_kmeans(const FvwKmeans *job, uint8_t *centres)
{
	if (job->count == 0)
		return 0;

	Clusters clusters = {job, fvw_min(job->wanted, job->count), centres, .random = {job->seed}};
	int64_t last_error = INT64_MAX;

	clusters.sums = fvw_alloc((size_t) clusters.count * job->dimensions * sizeof(uint32_t));
	clusters.members = fvw_alloc(clusters.count * sizeof(int32_t));
	clusters.nearest = fvw_alloc(job->count * sizeof(FvwNearest));
	choose_first_centres(&clusters);

	for (int round = 1;; round++)
	{
		int64_t error = assign_points(&clusters);
		int empty = move_centres(&clusters);
		bool settled = empty == 0 && last_error - error <= error / LEAST_GAIN_DIVISOR;

		fvw_report_progress(
			"clustering, round", job->run * MAX_ROUNDS + round, job->runs * MAX_ROUNDS);
		if (settled || error == 0 || round == MAX_ROUNDS)
			break;
		if (empty > 0)
			revive_empty_centres(&clusters, empty, error);
		last_error = error;
	}

	int found = drop_empty_centres(&clusters);

	fvw_free(clusters.sums);
	fvw_free(clusters.members);
	fvw_free(clusters.nearest);
	return found;
}
