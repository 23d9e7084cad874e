#include "method/regions.h"

#include "base/host.h"

void
fvw_check_vocabulary(int vocabulary, int regions, int least)
{
	if (vocabulary == FVW_UNSET)
		return;
	if (vocabulary > FVW_MAX_VOCABULARY)
		fvw_fail(FVW_OVER_LIMIT, "The vocabulary is the total over all regions.",
			"vocabulary %d is over the limit of %d words", vocabulary, FVW_MAX_VOCABULARY);
	if (vocabulary < least * regions)
		fvw_fail(FVW_BAD_ARGUMENT, "The vocabulary is the total over all regions.",
			"vocabulary must be at least %d, %d words a region, not %d", least * regions, least,
			vocabulary);
}

void
fvw_settle_grid(FvwSettings *settings)
{
	if (settings->grid == FVW_UNSET)
		settings->grid = FVW_DEFAULT_GRID;
	if (settings->grid < 1 || settings->grid > FVW_MAX_GRID)
		fvw_fail(FVW_BAD_ARGUMENT, "The grid is the number of regions along each side of the face.",
			"grid must be from 1 to %d, not %d", FVW_MAX_GRID, settings->grid);
}

void
fvw_refuse_grid(const FvwSettings *settings)
{
	if (settings->grid != FVW_UNSET || settings->global_index)
		fvw_fail(FVW_BAD_ARGUMENT, "Leave it out, or choose a method that has it, such as lbp.",
			"method %s has no option %s", settings->method->name,
			settings->global_index ? "global_index" : "grid");
}

size_t
fvw_regions_bytes(int regions, int words, int dimensions)
{
	return (size_t) words * ((regions + 1) * dimensions + fvw_kmeans_centre_bytes(dimensions));
}

int
fvw_region_train(const FvwKmeans *job, FvwWriter *model)
{
	size_t most_bytes = (size_t) job->wanted * job->dimensions;
	uint8_t *centres = fvw_alloc(most_bytes);
	int found = fvw_kmeans(job, centres);

	fvw_write_reserve(model, (job->runs - job->run) * (sizeof(int32_t) + most_bytes));
	fvw_write_integer(model, found);
	fvw_write_bytes(model, centres, (size_t) found * job->dimensions);
	fvw_free(centres);
	return found;
}

void
fvw_regions_load(FvwReader *model, int count, int dimensions, FvwRegions *regions)
{
	regions->words = 0;
	for (int i = 0; i < count; i++)
	{
		int words = fvw_read_integer(model, 0, FVW_MAX_VOCABULARY);

		regions->vocabularies[i] =
			fvw_vectors_pack(fvw_read_bytes(model, (size_t) words * dimensions), words, dimensions);
		regions->first_word[i] = regions->words;
		regions->words += words;
	}
}
