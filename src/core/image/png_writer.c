#include "image/png_writer.h"

#include <png.h>

#include "base/problem.h"

void
fvw_write_png(const FvwImage *image, FvwWriter *file)
{
	png_image png = {.version = PNG_IMAGE_VERSION,
		.width = image->width,
		.height = image->height,
		.format = image->channels == FVW_RGB ? PNG_FORMAT_RGB : PNG_FORMAT_GRAY,
		.flags = PNG_IMAGE_FLAG_FAST};
	png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);

	fvw_write_reserve(file, size);
	if (!png_image_write_to_memory(
			&png, file->bytes + file->size, &size, false, image->pixels, 0, NULL))
		fvw_fail(FVW_NO_MEMORY, NULL, "could not write a PNG: %s", png.message);
	file->size += size;
}
