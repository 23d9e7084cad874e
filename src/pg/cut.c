/* facevw_crop and facevw_align: from a whole photo to a face crop, which any encoder takes. */
#include "postgres.h"

#include "fmgr.h"
#include "utils/geo_decls.h"

#include "image/cut.h"
#include "image/png_writer.h"
#include "pg/frame.h"
#include "pg/varlena.h"

PG_FUNCTION_INFO_V1(facevw_crop);
PG_FUNCTION_INFO_V1(facevw_align);

static FvwPoint
from_point(const Point *point)
{
	return (FvwPoint){point->x, point->y};
}

static Datum
finish_crop(FvwImage photo, FvwImage crop)
{
	FvwWriter file = fvw_varlena_begin();

	pfree(photo.pixels);
	fvw_write_png(&crop, &file);
	return fvw_varlena_finish(&file);
}

Datum
facevw_crop(PG_FUNCTION_ARGS)
{
	FvwImage photo = fvw_crop_of(PG_GETARG_DATUM(0), FVW_RGB);
	const BOX *box = PG_GETARG_BOX_P(1);

	return finish_crop(photo, fvw_cut_box(&photo, from_point(&box->low), from_point(&box->high)));
}

Datum
facevw_align(PG_FUNCTION_ARGS)
{
	FvwImage photo = fvw_crop_of(PG_GETARG_DATUM(0), FVW_RGB);

	return finish_crop(photo, fvw_cut_by_eyes(&photo, from_point(PG_GETARG_POINT_P(1)),
								  from_point(PG_GETARG_POINT_P(2))));
}
