/* Raw intensities: a region's grey levels, row by row, as they are. */
#include <string.h>

#include "feature/grid.h"
#include "vocabulary/vectors.h"

static int
intensity_dimensions(int grid)
{
	int size = fvw_grid_region(grid, 0).size;

	return fvw_padded(size * size);
}

static void
intensity_describe(const FvwFace *face, int grid, uint8_t *descriptors)
{
	size_t dimensions = intensity_dimensions(grid);

	memset(descriptors, 0, dimensions * grid * grid);
	for (int region = 0; region < grid * grid; region++)
	{
		FvwSquare square = fvw_grid_region(grid, region);

		for (int y = 0; y < square.size; y++)
			memcpy(descriptors + region * dimensions + y * square.size,
				&face->pixels[square.top + y][square.left], square.size);
	}
}

const FvwGridFeature fvw_intensity_feature = {intensity_dimensions, intensity_describe};
