/* Checking, cutting and shrinking images. */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/geo_decls.h"

#include "base/arithmetic.h"
#include "base/host.h"
#include "image/cut.h"
#include "image/image.h"
#include "image/quality.h"
#include "image/resample.h"
#include "pg/calls.h"
#include "pg/values.h"
#include "pg/varlena.h"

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

/* Says whether an image can serve as a face crop, without raising an error on bad bytes. */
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

PG_FUNCTION_INFO_V1(facevw_crop);
PG_FUNCTION_INFO_V1(facevw_align);

static FvwPoint
from_point(const Point *point)
{
	return (FvwPoint){point->x, point->y};
}

static Datum
as_png(FvwImage photo, FvwImage crop)
{
	FvwWriter file = fvw_varlena_begin();

	pfree(photo.pixels);
	fvw_write_png(&crop, &file);
	return fvw_varlena_finish(&file);
}

/* This and facevw_align go from a whole photo to a face crop, which any encoder takes. */
Datum
facevw_crop(PG_FUNCTION_ARGS)
{
	FvwImage photo = fvw_crop_of(PG_GETARG_DATUM(0), FVW_RGB);
	const BOX *box = PG_GETARG_BOX_P(1);

	return as_png(photo, fvw_cut_box(&photo, from_point(&box->low), from_point(&box->high)));
}

Datum
facevw_align(PG_FUNCTION_ARGS)
{
	FvwImage photo = fvw_crop_of(PG_GETARG_DATUM(0), FVW_RGB);

	return as_png(photo, fvw_cut_by_eyes(&photo, from_point(PG_GETARG_POINT_P(1)),
							 from_point(PG_GETARG_POINT_P(2))));
}

/* Even noise of this size stays under 32,766 characters as a data URI. */
#define LONGEST_SIDE 88

/* A picture small enough for a cell of a BI tool. */
PG_FUNCTION_INFO_V1(facevw_thumbnail);
Datum
facevw_thumbnail(PG_FUNCTION_ARGS)
{
	const bytea *bytes = PG_GETARG_BYTEA_PP(0);
	FvwImage image;
	FvwProblem problem;

	if (!fvw_image_decode((const uint8 *) VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes), FVW_RGB,
			&image, &problem))
		fvw_raise(&problem);

	int side = fvw_max(fvw_max(image.width, image.height), LONGEST_SIDE);
	FvwImage small = {"png", fvw_max(image.width * LONGEST_SIDE / side, 1),
		fvw_max(image.height * LONGEST_SIDE / side, 1), FVW_RGB,
		palloc(LONGEST_SIDE * LONGEST_SIDE * FVW_RGB)};

	fvw_image_resample(&image, small.width, small.height, small.pixels);
	return as_png(image, small);
}
