#include "footage/portrait.h"

#include "base/arithmetic.h"
#include "image/image.h"
#include "image/resample.h"

FvwWriter
fvw_face_png(const FvwDetection *face)
{
	/* The margin adds a quarter on each side. */
	int side = fvw_clamp(face->box.width * 3 / 2, FVW_MIN_CROP_SIDE, FVW_CHIP_SIDE);
	uint8_t pixels[sizeof(face->chip)];
	FvwWriter png = {NULL};

	fvw_image_resample(
		&(FvwImage){NULL, FVW_CHIP_SIDE, FVW_CHIP_SIDE, FVW_RGB, (uint8_t *) face->chip}, side,
		side, pixels);
	fvw_write_png(&(FvwImage){NULL, side, side, FVW_RGB, pixels}, &png);
	return png;
}
