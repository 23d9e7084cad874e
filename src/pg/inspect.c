/* facevw_inspect: says whether an image can serve as a face crop, without raising on bad bytes. */
#include "postgres.h"

#include "utils/builtins.h"

#include "image/quality.h"
#include "pg/frame.h"
#include "pg/results.h"

enum
{
	COLUMN_FORMAT,
	COLUMN_WIDTH,
	COLUMN_HEIGHT,
	COLUMN_USABLE,
	COLUMN_PROBLEM,
	COLUMN_SHARPNESS,
	COLUMN_CONTRAST,
	COLUMN_COUNT
};

static bool
is_usable(Datum image, FvwImage *crop, FvwQuality *quality, FvwProblem *problem)
{
	FvwFace face;

	if (!fvw_crop_from_datum(image, FVW_GREY, crop, problem))
		return false;

	fvw_face_from_crop(crop, &face);
	*quality = fvw_crop_quality(crop, &face);
	pfree(crop->pixels);
	if (fvw_face_is_wholly_blank(&face))
		return fvw_problem(problem, FVW_BAD_DATA, NULL, "image is blank");
	if (quality->sharpness < FVW_LEAST_SHARPNESS)
		return fvw_problem(problem, FVW_BAD_DATA, NULL,
			"image is blurred or enlarged: its sharpness is %d, and the minimum is %d",
			quality->sharpness, FVW_LEAST_SHARPNESS);
	return true;
}

PG_FUNCTION_INFO_V1(facevw_inspect);
Datum
facevw_inspect(PG_FUNCTION_ARGS)
{
	Datum values[COLUMN_COUNT] = {0};
	bool nulls[COLUMN_COUNT] = {0};
	FvwProblem problem;
	FvwImage crop;
	FvwQuality quality = {.sharpness = -1};
	bool usable = is_usable(PG_GETARG_DATUM(0), &crop, &quality, &problem);

	nulls[COLUMN_FORMAT] = crop.format == NULL;
	if (crop.format != NULL)
		values[COLUMN_FORMAT] = CStringGetTextDatum(crop.format);
	nulls[COLUMN_WIDTH] = nulls[COLUMN_HEIGHT] = crop.width == 0 || crop.height == 0;
	values[COLUMN_WIDTH] = Int32GetDatum(crop.width);
	values[COLUMN_HEIGHT] = Int32GetDatum(crop.height);
	values[COLUMN_USABLE] = BoolGetDatum(usable);
	nulls[COLUMN_PROBLEM] = usable;
	if (!usable)
		values[COLUMN_PROBLEM] = CStringGetTextDatum(problem.message);
	nulls[COLUMN_SHARPNESS] = nulls[COLUMN_CONTRAST] = quality.sharpness < 0;
	values[COLUMN_SHARPNESS] = Int32GetDatum(quality.sharpness);
	values[COLUMN_CONTRAST] = Int32GetDatum(quality.contrast);

	return fvw_row_of(fcinfo, values, nulls);
}
