#include "image/image.h"

#include <string.h>

#include "base/host.h"
#include "image/decoder.h"
#include "image/format.h"
#include "image/orientation.h"

static bool
decode_as_stored(FvwDecoding *decoding)
{
	FvwFormat format = fvw_format_of(decoding->bytes, decoding->size);

	decoding->image->format = format.name;
	if (format.refusal != NULL)
		return fvw_problem(decoding->problem, format.kind, format.hint, "%s", format.refusal);
	return strcmp(format.name, "png") == 0 ? fvw_decode_png(decoding) : fvw_decode_jpeg(decoding);
}

bool
fvw_image_decode(
	const uint8_t *bytes, size_t size, FvwChannels channels, FvwImage *image, FvwProblem *problem)
{
	FvwDecoding decoding = {bytes, size, image, FVW_UPRIGHT, problem};

	*image = (FvwImage){.channels = channels};

	bool decoded = decode_as_stored(&decoding);

	if (!decoded)
	{
		fvw_free(image->pixels);
		image->pixels = NULL;
	}
	fvw_image_turn_upright(image, decoding.orientation);

	/* The decoders stop at such a header, and it outweighs whatever else they found. */
	if (!fvw_image_within_limits(image))
		return fvw_problem(problem, FVW_OVER_LIMIT, "Crop the face, or scale the image down.",
			"image of %d x %d pixels is over the limit of %d megapixels and %d pixels a side",
			image->width, image->height, FVW_MAX_IMAGE_PIXELS / 1000000, FVW_MAX_IMAGE_SIDE);
	return decoded;
}

bool
fvw_crop_decode(
	const uint8_t *bytes, size_t size, FvwChannels channels, FvwImage *image, FvwProblem *problem)
{
	if (!fvw_image_decode(bytes, size, channels, image, problem))
		return false;
	if (image->width >= FVW_MIN_CROP_SIDE && image->height >= FVW_MIN_CROP_SIDE)
		return true;

	fvw_free(image->pixels);
	image->pixels = NULL;
	return fvw_problem(problem, FVW_BAD_DATA, "Use a frame in which the face is larger.",
		"image of %d x %d pixels is too small to hold a face: the minimum is %d x %d", image->width,
		image->height, FVW_MIN_CROP_SIDE, FVW_MIN_CROP_SIDE);
}
